import csv
import io
import re
from xml.etree import ElementTree

import pytest

from benchlint.jobs.table.result import Cell, Heading, PassedOver, Remark, Table
from benchlint.metrics.contrast import Contrast
from benchlint_cli.reports.layout import folded
from benchlint_cli.reports.plot import _table_figure, write_table_plot
from benchlint_cli.reports.table import write_table

TASKS = ["gqa-testdev", "mme", "mmstar", "ocrbench", "pope", "scienceqa-img", "textvqa-val", "vizwiz-val"]
SETTINGS = [f"qwen2_5_vl_idea4_k{k}_rho{rho}_lambda0.5" for k in (64, 128, 192) for rho in (0.0, 0.5, 1.0)]
SETTINGS = ["qwen2_5_vl_vanilla", *SETTINGS, *(f"_invalid_pre_fix_0718/{name}" for name in SETTINGS[:2])]
ODD = ["ours_&_50%", "[a]", "*b", "::error::c", "=1+1", "$x^$ <i>|", "d\n::e\x1b[31m", "##[f]", "caf\udce9"]


def contrast(difference, p_holm):
    return Contrast(difference, p_holm / 2, 1, 1, 1, (difference - 1, difference + 1), p_holm, False)


def small():
    columns = {"gqa": Heading("gqa", "accuracy", "scored", is_averaged=True), "pope": Heading(None, "f1", "logged")}
    cells = {
        "base": {"gqa": Cell(77.8, "a", (76, 79)), "pope": Cell(80.001, "b")},
        "ours": {"gqa": Cell(70.125, "c", versus_baseline=contrast(-7.675, 0.01)), "pope": Cell(80.004, "d")},
        "trial": {"gqa": Cell(9, "e", partial=True, is_doubtful=True, versus_baseline=contrast(-68.8, 0.05))},
        "empty": {},
    }
    return Table(columns, cells, {"base": 77.8, "ours": 70.125, "trial": 9}, {"base": 100, "ours": 90.13}, "base")


def large(rows, tasks):
    columns = {task: Heading(task, "accuracy", "logged" if task == "pope" else "scored", 100, True) for task in tasks}
    cells = {row: {} for row in rows}
    for down, row in enumerate(rows):
        for across, task in enumerate(tasks):
            value = (2247.77 if task == "mme" else 80 - across / 100) - down
            versus = contrast(-down, 0.5 / down**2) if down and task != "pope" else None
            cells[row][task] = Cell(value, f"{row}/{task}", (value - 1, value + 1), versus_baseline=versus)
    average = {row: 60 - down for down, row in enumerate(rows)}
    return Table(columns, cells, average, {row: value + 40 for row, value in average.items()}, rows[0])


@pytest.fixture
def shown(capfd):
    def show(table, output_format="text"):
        write_table(table, output_format)
        return capfd.readouterr()

    return show


def test_text_tells_the_best_and_the_marks_without_colour(shown):
    out, err = shown(small())
    assert out.splitlines()[:5] == [
        "setting      gqa   pope†  average  relative",
        "base    [77.80]  [80.00] [77.80]   [100.00]",
        "ours     70.13*  [80.00]  70.13      90.13",
        "trial     9.00‡?      -    9.00‡?        -",
        "empty        -        -       -          -",
    ]
    caption = " ".join(out.split())
    for words in ("permutation test", "Holm", "†: as logged", "‡: from", "?: a warning", "in: pope.", "of gqa, each"):
        assert words in caption
    assert not err


def test_one_row_has_no_best_and_no_marks_to_explain(shown):
    table = Table({"gqa": Heading("gqa", "accuracy", "scored")}, {"only": {"gqa": Cell(50, "a")}})
    assert shown(table).out.split() == ["setting", "gqa", "only", "50.00"]
    assert "caption" not in shown(table, "latex").out


@pytest.mark.parametrize(
    ("rows", "tasks"),
    [(SETTINGS, TASKS), (["a", "b"], [*TASKS, "OCRVQA_TESTCORE", "realworldqa", "MMT-Bench_VAL", "seed-img"])],
)
def test_a_wide_table_continues_below_and_loses_no_figure(shown, rows, tasks):
    table = large(rows, tasks)
    out = shown(table).out
    assert max(map(len, out.splitlines())) <= 80
    assert out.count("setting") == 2
    assert " \n" not in out
    assert shown(table, "latex").out.count("toprule") == 2
    assert all(f"{cell.value:.2f}" in out for cells in table.cells.values() for cell in cells.values())


def test_the_test_is_named_when_it_marks_nothing(shown):
    out = shown(large(["a", "b"], ["gqa"]), "markdown").out
    assert "| b | 79.00 |" in out
    assert "paired permutation test" in out


def test_latex_warns_of_a_letter_that_stops_pdflatex(shown):
    assert shown(large(["k≥64", "b"], ["gqa"]), "latex").out.startswith("% pdflatex cannot set ≥")


def test_what_names_share_is_said_once(shown):
    out = shown(large(SETTINGS, TASKS)).out
    assert "\n_invalid_pre_fix_0718/\n idea4_k64_rho0.5_lambda0.5 " in out
    assert "\nidea4_k64_rho0.5_lambda0.5 " in out
    assert "name: qwen2_5_vl_" in out


@pytest.mark.parametrize("name", ["_" * 70, "/" + "a" * 70, "-" + "b" * 40 + "/", SETTINGS[-1], "a b:c"])
def test_folding_loses_nothing(name):
    assert "".join(folded(name, 8)) == name


def test_markdown_and_latex_have_bold_marks_and_a_caption(shown):
    markdown, latex = shown(small(), "markdown").out, shown(small(), "latex").out
    assert "| ours | 70.13\\* | **80.00** | 70.13 | 90.13 |\n" in markdown
    assert "\n\nIn bold: " in markdown
    assert r"base & \textbf{77.80} & " in latex
    assert r"70.13\rlap{\textsuperscript{{*}}}" in latex
    assert "\n\\caption{In bold: " in latex
    assert "pdflatex" not in latex


def test_csv_has_plain_figures_and_says_which_are_not_ours(shown):
    assert list(csv.reader(io.StringIO(shown(small(), "csv").out))) == [
        ["setting", "gqa", "pope", "average", "relative", "logged", "partial", "doubtful"],
        ["base", "77.8", "80.001", "77.8", "100", '["pope"]', "[]", "[]"],
        ["ours", "70.125", "80.004", "70.125", "90.13", '["pope"]', "[]", "[]"],
        ["trial", "9", "", "9", "", "[]", '["gqa"]', '["gqa"]'],
        ["empty", "", "", "", "", "[]", "[]", "[]"],
    ]


@pytest.mark.parametrize(
    ("output_format", "escaped"),
    [("text", "'::error"), ("markdown", r"&lt;i&gt;\|"), ("latex", r"ours\_\&\_50\%"), ("csv", '"\'=1+1"')],
)
def test_names_stay_text(shown, output_format, escaped):
    table = large(ODD, ODD)
    findings = [Remark("rule", "error", name, f"{'x' * 70} {name}") for name in ODD]
    passed_over = [PassedOver(name, f"{'x' * 70} {name}") for name in ODD]
    out, err = shown(Table(table.columns, table.cells, findings=findings, passed_over=passed_over), output_format)
    assert escaped in out
    assert not re.search(r"^\s*::|##\[|\x1b", out + err, re.MULTILINE)


def test_errors_come_first_and_files_share_their_reason(shown):
    findings = [Remark("limited-run", "warning", "a", "Only 8."), Remark("record-count", "error", "b", "Cut.")]
    paths = ["logs/m/1.jsonl", "logs/n/1.jsonl", "logs/n/2.jsonl"]
    table = Table({}, {"m": {}}, findings=findings, passed_over=[PassedOver(path, "older") for path in paths])
    assert shown(table).err.replace("\\", "/").splitlines()[1:] == [
        "error[record-count] Cut.",
        "warning[limited-run] Only 8.",
        "Passed over:",
        "- m/1.jsonl, n/1.jsonl, n/2.jsonl: older",
    ]


def test_a_long_audit_is_counted(shown):
    findings = [Remark("limited-run", "warning", "a", "Only 8.")] * 30
    passed_over = [*(PassedOver(f"{number}.jsonl", "older") for number in range(99)), PassedOver("x.pkl", "a pickle")]
    err = shown(Table({}, {"m": {}}, findings=findings, passed_over=passed_over)).err
    assert len(err.splitlines()) < 15
    for words in ("27 more findings", "and 98 more: older", "x.pkl: a pickle", "--output-format json"):
        assert words in err


def test_many_findings_of_a_rule_name_their_columns(shown):
    findings = [Remark("logged-differs", "warning", "a", f"{name} of m: 1 here", name) for name in "abcd"]
    err = shown(Table({}, {"m": {}}, findings=findings)).err
    assert err.splitlines()[1] == "warning[logged-differs] a of m: 1 here; also in b, c, d"


def test_a_partial_figure_is_never_the_best(shown):
    cells = {"a": {"gqa": Cell(50, "a")}, "b": {"gqa": Cell(60, "b")}, "trial": {"gqa": Cell(100, "c", partial=True)}}
    out = shown(Table({"gqa": Heading("gqa", "accuracy", "scored")}, cells)).out
    assert re.findall(r"\[(.*)]", out) == ["60.00"]


def test_the_plot_has_differences_with_a_baseline_and_scores_without():
    table = small()
    for baseline, points, interval in (
        ("base", [0, -7.675, -68.8], [-8.675, -6.675]),
        (None, [77.8, 70.125, 9], [76, 79]),
    ):
        gqa, pope = _table_figure(Table(table.columns, table.cells, baseline=baseline)).axes
        assert [line.get_xdata()[0] for line in gqa.lines[:3]] == points
        assert gqa.collections[0].get_segments()[0][:, 0] == pytest.approx(interval)
        assert pope.get_title() == "pope (logged)"
        assert not pope.collections


def test_names_stay_text_in_the_plot(tmp_path):
    write_table_plot(large(ODD, ODD[:2]), str(tmp_path / "table.svg"), "svg")
    assert "$x^$ <i>|" in ElementTree.parse(tmp_path / "table.svg").getroot().itertext()
