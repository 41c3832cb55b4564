from types import SimpleNamespace

import pytest

from benchlint_cli.reports.cells import run_names
from support import cli, put, put_examples, records, truth

NASTY = r"[a]_b & 5% #1 {x} $y$ ~^ \input{z} --"


@pytest.fixture(autouse=True)
def _runs(_empty_folder):
    items = truth({key: ["yes"] * 4 for key in range(1, 61)})
    kinds = ["rare"] * 2 + ["common"] * 58
    pairs = zip(items, kinds, strict=True)
    put(
        "truth.json",
        [it | {"question": f"Is it {it['question_id']}?", "question_type": kind, "tag": NASTY} for it, kind in pairs],
    )
    put("runs/old_model/val.json", records("yes", *["no"] * 59))
    put("runs/new_model/val.json", records("no", "**yes**", *["yes"] * 58))


COMPARE = "compare runs/old_model/val.json runs/new_model/val.json --truth truth.json"


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        (["runs/a/val.json", "runs/b/val.json"], ["a", "b"]),
        (["x/vila_8b_Set_VAL.xlsx", "x/vila_13b_Set_VAL.xlsx"], ["vila_8b", "vila_13b"]),
        (["llava-1.5.json", "llava-2.5.json"], ["llava-1.5", "llava-2.5"]),
        (["/a/run.json", "/a/run_2.json"], ["run", "run_2"]),
        (["run.json", "old/run.json"], ["run", "old/run"]),
        (["a/run.json"], ["run.json"]),
    ],
)
def test_runs_are_named_by_what_differs(paths, names):
    assert run_names([SimpleNamespace(path=path) for path in paths]) == names


def test_a_comparison_fits_a_screen_and_shows_what_flipped():
    lines = cli(COMPARE).out.splitlines()
    assert max(len(line) for line in lines if not line.startswith(("benchlint", "accuracy|"))) <= 80
    shown = ["question Is it 1?", 'old_model "yes"', 'new_model "no"']
    assert set(shown) <= {" ".join(line.split()) for line in lines}
    assert any("<0.0001" in line for line in lines)


def test_small_groups_do_not_count_as_moved():
    assert "rare" not in cli(COMPARE).out
    assert "common" in cli(COMPARE).out
    assert "rare" in cli(f"{COMPARE} --all").out


@pytest.mark.parametrize("output_format", ["markdown", "latex"])
def test_a_paper_gets_the_figures_and_the_user_the_warnings(output_format):
    _, out, err = cli(f"{COMPARE} --output-format {output_format}")
    assert "new\\_model" in out
    assert "96.67" in out
    assert "wrapped-answer" in err
    assert not any(word in out for word in ("wrapped", "runs/", "--fix"))


def test_users_text_stays_text_in_latex():
    escaped = r"{[}a{]}\_b \& 5\% \#1 \{x\} \$y\$ \textasciitilde{}\textasciicircum{} \textbackslash{}input\{z\} -{}-"
    assert f"\n{escaped} & 1.67 & 96.67 & 60 \\\\\n" in cli(f"{COMPARE} --by tag --output-format latex").out


def test_a_remark_on_every_run_stands_once():
    put_examples()
    out = cli("compare good.txt good.txt --truth truth.txt --concepts concepts.txt").out
    assert out.count("MF-concepts has no interval") == 1


def test_a_warning_of_unknown_cost_is_not_called_free():
    put("extra.json", [item | {"seed": 1} for item in records(*["yes"] * 60)])
    out = cli(COMPARE.replace(" --truth", " extra.json --truth")).out
    assert "warning[unknown-key]" in out
    assert "costs nothing" not in out


def test_groups_of_the_runs_own_are_counted_for_each():
    for name, sure in (("a.json", 10), ("b.json", 20)):
        put(name, [item | {"sure": item["question_id"] <= sure} for item in records(*["yes"] * 60)])
    assert "| 10 / 20 |" in cli("compare a.json b.json --truth truth.json --by sure --output-format markdown").out
