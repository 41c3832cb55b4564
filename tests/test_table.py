"""A results folder in, an audited table out, from made-up files."""

import json
import os
import pickle
import tracemalloc

import jsonschema
import pandas as pd
import pytest

import benchlint
from benchlint.jobs.table import cell, tabulate
from benchlint.jobs.table.column import Request
from support import cli, cli_json, put

needs_links = pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
SIZES = {"chartqa_lite": 200, "chartqa": 2500, "textvqa_val": 5000, "counting": 200}
TEXTVQA = [{"question_id": 34602 + row, "answers": ["cat"] * 10} for row in range(5000)]


def results(folder, task, figures, stamp="1", done=None, **config):
    size = SIZES.get(task)
    content = {
        "results": {task: {f"{name},none": value for name, value in figures.items()}},
        "configs": {task: {"metric_list": [{"metric": name} for name in figures], **config}},
        "n-samples": {task: {"original": size, "effective": done or size}},
    }
    return put(f"{folder}/{stamp}_results.json", content)


def log(folder, task="chartqa_lite", share=0.5, stamp="1", done=None, kept=None, prompt="", right="cat", **config):
    """With its results file. The first `share` of its answers are right, and the last item is written first."""
    size, records = done or SIZES[task], []
    metric = "relaxed_overall" if task.startswith("chartqa") else "exact_match"
    for row in range(kept or size):
        is_right = row < share * size
        record = {"doc_id": row, "target": "cat", "filtered_resps": [right if is_right else f"dog {row % 7}"]}
        record |= {"input": f"What is number {row}?{prompt}", metric: float(is_right)}
        if task == "textvqa_val":
            record |= {"target": "answer", "submission": {"question_id": 34602 + row}}
        records.append(json.dumps(record) + "\n")
    results(folder, task, {metric: share}, stamp, done, **config)
    return put(f"{folder}/{stamp}_samples_{task}.jsonl", "".join(reversed(records)))


def workbook(path, right=50, size=100, **columns):
    rows = [
        {"index": row, "question": f"Which is {row}?", "A": "cat", "B": "dog", "answer": "A"} for row in range(size)
    ]
    frame = pd.DataFrame(rows).assign(prediction=["AB"[row >= right] for row in range(size)], **columns)
    frame.to_excel(put(path, b""), index=False)
    return path


def values(table):
    return {row: {name: round(it.value, 2) for name, it in cells.items()} for row, cells in table.cells.items()}


def rules(table):
    return [finding.rule for finding in table.findings]


def reasons(table):
    return {os.path.basename(entry.path): entry.reason for entry in table.passed_over}


def test_settings_by_tasks_with_tests_against_the_baseline():
    for name, share in {"base": 0.5, "k2": 0.504, "k10": 0.75}.items():
        log(f"logs/{name}/model", "chartqa", share)
        log(f"logs/{name}/model", "counting", share, stamp="2")
    table = benchlint.table("logs", baseline="as")
    assert values(table)["k10"] == {"chartqa-test": 75, "counting": 75}
    assert list(table.cells) == ["base", "k2", "k10"]
    assert [heading.source for heading in table.columns.values()] == ["scored", "logged"]
    assert (table.average["k10"], table.relative["k10"], table.ok, rules(table)) == (75, 150, True, [])
    compared = benchlint.compare([cells["chartqa-test"].path for cells in table.cells.values()])
    for row, score in zip(["k2", "k10"], compared[1:], strict=True):
        ours = table.cells[row]["chartqa-test"]
        assert (ours.versus_baseline, ours.signature) == (score.versus_first["accuracy"], score.signature)
    assert table.cells["k10"]["counting"].versus_baseline.won == 50
    assert table.cells["k2"]["counting"].interval is None  # its items do not give the logged figure
    assert pd.DataFrame(table.rows()).set_index("row").loc["k10", "average"] == 75
    assert "75.00*" in repr(table)
    assert pickle.loads(pickle.dumps(table)) == table == tabulate("logs", (), Request("base"), processes=2)
    jsonschema.validate(cli_json("table logs --baseline base"), json.loads(cli("schema table-report").out))


def test_rows_can_be_named_and_names_are_only_text():
    log("lr=0.1", share=0.25)
    log("other", "counting")
    assert list(benchlint.table("lr=0.1").cells) == ["lr=0.1"]
    table = benchlint.table(["<b>=lr=0.1", "<b>=other"])
    assert values(table) == {"<b>": {"chartqa_lite": 25, "counting": 50}}
    assert table == benchlint.table({"<b>": ["lr=0.1", "other"]})
    assert "<th>&lt;b&gt;</th><td>25.00</td>" in table._repr_html_()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("logs --baseline k", "several rows"),
        ("logs --columns chartqa_light", 'did you mean "chartqa_lite"'),
        ("logs --columns chartqa_lite:f1", "unknown measure"),
        ("logs --truth truth.json", "SPLIT=PATH"),
        ("logs --truth textvqa-val=gone.json", "cannot read gone.json"),
        ("gone", "cannot read gone"),
        ("empty", "found no run"),
    ],
)
def test_what_cannot_be_done_is_refused(flags, cause):
    log("logs/k1")
    log("logs/k2")
    put("empty/notes.md", "")
    done = cli(f"table {flags}")
    assert (done.code, cause in done.err) == (2, True)


def test_the_newest_whole_and_sound_run_wins():
    log("logs/a", share=0.1, stamp="20260101_090000", kept=20)
    log("logs/a", share=0.2, stamp="20260102_090000")
    log("logs/a", share=0.3, stamp="20260103_090000")
    log("logs/a", share=0.5, stamp="20260104_090000", done=8)
    log("logs/b", share=0.75, done=8)
    table = benchlint.table("logs")
    assert (values(table), rules(table)) == ({"a": {"chartqa_lite": 30}, "b": {}}, ["limited-run"])
    assert reasons(table)["20260102_090000_samples_chartqa_lite.jsonl"] == "an older run; it logged 20.00"
    cells = benchlint.table("logs", partial=True).cells
    assert [(row["chartqa_lite"].value, row["chartqa_lite"].partial) for row in cells.values()] == [
        (30, False),
        (75, True),
    ]
    log("logs/a", stamp="20260105_090000", kept=20)
    table = benchlint.table("logs")
    assert (values(table)["a"], rules(table)[0], table.ok) == ({"chartqa_lite": 30}, "record-count", False)


@pytest.mark.parametrize("task", ["chartqa_lite", "counting"])
@pytest.mark.parametrize("damage", [b"", b'{"doc_id": 0, "filtered', b"\x80\x04K\x01.", b"[1, 2]", None])
def test_one_bad_file_costs_one_cell(task, damage):
    log("logs/a", task)
    bad = log("logs/b", task, kept=150)
    if damage is not None:
        put(bad, damage)
    table = benchlint.table("logs")
    assert (values(table), table.ok) == ({"a": {task: 50}, "b": {}}, False)
    assert "internal fault" not in table.findings[0].message
    assert cli("table logs").code == 1


def test_so_does_an_internal_fault(monkeypatch):
    log("logs/a")
    log("logs/b")
    scored = cell.scored
    monkeypatch.setattr(
        cell, "scored", lambda entry, *rest, **more: scored(entry, *rest, **more) if "b" in entry.path[:6] else 1 / 0
    )
    table = benchlint.table("logs")
    assert (values(table), rules(table)) == ({"a": {}, "b": {"chartqa_lite": 50}}, ["unscored-run"])


@pytest.mark.parametrize("content", ['{"results": ', "[]", '{"results": {"chartqa_lite": 3}}'])
def test_an_unreadable_side_file_costs_only_a_note(content):
    run = log("logs")
    put("logs/1_results.json", content)
    table = benchlint.table("logs")
    assert (values(table), table.ok, list(reasons(table))) == ({"logs": {"chartqa_lite": 50}}, True, ["1_results.json"])
    assert "cannot be read" in benchlint.score(run).notes[0]


def test_a_run_with_no_log_takes_its_column_to_the_logged_figures():
    log("logs/a", right="cat.")
    table = benchlint.table("logs")
    assert (table.cells["a"]["chartqa_lite"].is_doubtful, rules(table)) == (True, ["logged-differs", "answer-style"])
    assert "0.00 here, but 50.00 logged" in table.findings[0].message
    assert values(benchlint.table("logs", tidy=True)) == values(benchlint.table("logs", figures="logged"))
    results("logs/b", "chartqa_lite", {"relaxed_overall": 0.25})
    table = benchlint.table("logs")
    assert (values(table), rules(table)) == ({"a": {"chartqa_lite": 50}, "b": {"chartqa_lite": 25}}, [])


@pytest.mark.parametrize(
    ("task", "figures", "column", "value"),
    [
        ("pope", {"pope_accuracy": 0.9, "pope_f1_score": 0.8}, "pope", 80),
        ("pope", {"pope_accuracy": 0.9, "pope_f1_score": 0.8}, "pope:accuracy", 90),
        ("mmstar", {"math": 0.9, "average": 0.8}, "mmstar", 80),
        ("mme", {"mme_perception_score": 1000, "mme_cognition_score": 400}, "mme", 1400),
        ("mme", {"mme_perception_score": 1000, "mme_cognition_score": 400}, "mme:cognition", 400),
        ("mmbench_en_dev", {"gpt_eval_score": 0.5}, "mmbench-dev-en", 0.5),
        ("gqa", {"bypass": 999}, "gqa-testdev", None),
        ("captions", {"submission": None, "cider": 1.2, "bleu": 0.3}, "captions", 1.2),
        ("captions", {"submission": None, "cider": 1.2, "bleu": 0.3}, "captions:bleu", 30),
    ],
)
def test_the_figure_of_a_results_file(task, figures, column, value):
    results("m", task, figures)
    assert values(benchlint.table("m", columns=column))["m"].get(column) == value


def test_the_average_takes_each_common_column_as_a_share_of_its_scale():
    for row in "abc":
        results(row, "mme", {"mme_perception_score": 1000, "mme_cognition_score": 400})
        results(row, "captions", {"cider": 0.1}, stamp="2")
    results("a", "pope", {"pope_f1_score": 0.1}, stamp="3")
    for row in "ab":
        results(row, "gqa", {"exact_match": 0.7}, stamp="4")
    assert benchlint.table(".").average == pytest.approx({"a": 60, "b": 60})


def amend(path, **parts):
    with open(path) as file:
        put(path, json.load(file) | parts)


def test_the_lowest_is_best_where_the_results_file_says_so():
    for row, rate in {"a": 0.1, "b": 0.3}.items():
        amend(results(row, "speech", {"wer": rate}), higher_is_better={"speech": {"wer": False}})
        results(row, "ocr", {"cer": rate}, "2", metric_list=[{"metric": "cer", "higher_is_better": False}])
        results(row, "quiz", {"acc": rate}, "3")
    out = cli("table . --output-format markdown").out
    assert "| setting | ocr†↓ | quiz† | speech†↓ |" in out
    assert "| a | **10.00** | 10.00 | **10.00** |" in out
    assert "wer for speech" in out
    assert "pdflatex" not in cli("table . --output-format latex").out
    assert cli_json("table .")["columns"]["speech"]["lower_is_better"]


@pytest.mark.parametrize(
    ("task", "figures", "parts"),
    [
        ("gqa", {"wer": 0.5}, {"higher_is_better": {"gqa": {"wer": False}}}),
        ("gqa", {"exact_match": 0.5}, {"n-samples": {"gqa": {"original": 500, "effective": 500}}}),
        ("group", {"acc": 0.5}, {"config": {"limit": 8}}),
        ("quiz", {"acc": True}, {}),
        ("gqa", {"exact_match": -1}, {}),
        ("gqa", {"exact_match": 999}, {}),
    ],
)
def test_a_figure_that_is_not_the_tasks_fills_no_cell(task, figures, parts):
    amend(results("m", task, figures), **parts)
    table = benchlint.table("m")
    assert (values(table), list(reasons(table))) == ({"m": {}}, ["1_results.json"])


def test_a_side_file_that_costs_a_cell_is_an_error():
    log("m", "counting", 0.25)
    log("m", "counting", stamp="2")
    put("m/2_results.json", '{"results": ')
    table = benchlint.table("m")
    assert (values(table), rules(table), table.ok) == ({"m": {"counting": 25}}, ["unscored-run"], False)


def test_what_is_passed_over_is_told_truly():
    log("x", "counting", 0.25)
    log("x", "counting", stamp="2")
    log("y", "counting", 0.75, stamp="2")
    assert set(reasons(benchlint.table({"m": ["x", "y"]})).values()) == {
        "an older run; it logged 25.00",
        "nothing tells if it is older than the run that is shown; it logged 75.00",
    }
    workbook("out/m/T20260101_Gfff/m_Quiz.xlsx", 10)
    workbook("out/m/T20260101-120000/m_Quiz.xlsx", 20)
    assert values(benchlint.table("out")) == {"m": {"Quiz": 20}}


def test_other_references_or_items_are_reported_and_not_tested():
    log("logs/a")
    for row, change in {"b": lambda text: text.replace("cat", "cow"), "c": str}.items():
        with open(path := log(f"logs/{row}", share=0.75)) as file:
            put(path, "".join(sorted(map(change, file))))
    for row, size in {"a": 100, "b": 120, "c": 100}.items():
        counts = {"n-samples": {"quiz": {"original": size, "effective": size}}}
        amend(results(f"logs/{row}", "quiz", {"acc": 0.5}, "2"), **counts)
    table = benchlint.table("logs", baseline="a")
    assert [finding.message for finding in table.findings] == [
        "chartqa_lite of b: its items or references are not those of a",
        "quiz of b: it has 120 items, but a has 100",
    ]
    b, c = (table.cells[row]["chartqa_lite"] for row in "bc")
    assert (b.value, b.is_doubtful, b.versus_baseline) == (75, True, None)
    assert (c.is_doubtful, c.versus_baseline.difference) == (False, 25)


def test_of_two_judges_neither_is_taken():
    essays = pd.DataFrame({"index": [0], "question": ["Why?"], "prediction": ["So."]})
    essays.to_excel(put("m/m_Essay.xlsx", b""), index=False)
    for judge, figure in {"kind": 60, "harsh": 30}.items():
        essays.assign(score=1).to_excel(f"m/m_Essay_{judge}.xlsx", index=False)
        put(f"m/m_Essay_{judge}_score.csv", f"Category,acc\nOverall,{figure}\n")
    table = benchlint.table("m")
    assert values(table) == {"m": {}}
    assert "no clear figure" in reasons(table)["m_Essay.xlsx"]


def test_check_of_a_folder_only_counts_the_habits_of_logs():
    run = log("logs/a", right="cat.")
    done = cli("check logs")
    assert ("answer-style" in done.out, "answer-style in 1 log" in done.err) == (False, True)
    for flags in (run, "logs --strict", "logs --select answer-style"):
        assert "warning[answer-style]" in cli(f"check {flags}").out.replace("error[", "warning[")


def test_vlmevalkits_side_files_copies_and_pickles():
    run = workbook("out/m_7b/m_7b_Quiz_VAL.xlsx")
    workbook("out/m_7b/m_7b_Quiz_VAL_openai_result.xlsx", hit=1)
    put("out/m_7b/m_7b_Quiz_VAL_acc.csv", "split,Overall\ndev,0.9\nvalidation,0.505\n")
    put("out/m_7b/m_7b_Quiz_VAL_openai_result.pkl", b"cos\nmkdir\n(Vopened\ntR.")
    essays = pd.DataFrame({"index": [0], "question": ["Why?"], "prediction": ["So."]})
    essays.to_excel("out/m_7b/m_7b_Essay.xlsx", index=False)
    essays.assign(score=1).to_excel("out/m_7b/m_7b_Essay_gpt-4.xlsx", index=False)
    put("out/m_7b/m_7b_Essay_gpt-4_score.csv", "Category,tot,acc\nocr,5,20\nOverall,9,31.5\n")
    put("out/m_7b/m_7b_OCRBench_score.json", {"Final Score": 438, "Final Score Norm": 43.8})
    table = benchlint.table("out")
    assert values(table) == {"m_7b": {"ocrbench": 43.8, "Essay": 31.5, "Quiz_VAL": 50}}
    assert (set(reasons(table).values()), os.path.exists("opened")) == ({"a judge's copy"}, False)
    assert table.cells["m_7b"]["Quiz_VAL"].logged == 50.5
    assert benchlint.score(run)["logged"] == {"value": 50.5, "differing": None}


def test_files_that_are_only_named_like_runs_are_no_rows():
    log("out/m")
    pd.DataFrame({"model": ["m"], "mean": [50]}).to_excel("out/out_summary.xlsx")
    put("out/out_best_acc.csv", "model,mean\nm,50\n")
    put("out/random_samples_seen.jsonl", '{"text": "cat"}\n')
    put("out/submissions/m_MME.xlsx", "")
    table = benchlint.table("out")
    assert (values(table), table.ok) == ({"m": {"chartqa_lite": 50}}, True)


def test_models_that_share_a_folder_are_rows():
    put("flat/one_MMStar_acc.csv", "split,Overall\nnone,0.25\n")
    put("flat/two_b_MMStar_acc.csv", "split,Overall\nnone,0.5\n")
    assert values(benchlint.table("flat")) == {"one": {"mmstar": 25}, "two_b": {"mmstar": 50}}


@needs_links
def test_stamps_and_links():
    workbook("out/m/T20250101_Gfff/m_Quiz.xlsx", 10)
    workbook("out/m/T20260101_Gaaa/m_Quiz.xlsx", 20)
    workbook("out/m/T20260101_Gbbb/m_Quiz.xlsx", 30)
    workbook("elsewhere/n_Quiz.xlsx", 40)
    links = {"m/m_Quiz.xlsx": "T20260101_Gaaa/m_Quiz.xlsx", "m/m_MME.xlsx": "gone", "m/up": "../..", "latest": "m"}
    for link, target in (links | {"n": "../elsewhere", "self": "self"}).items():
        os.symlink(target, f"out/{link}")
    table = benchlint.table("out")
    assert (values(table), rules(table)) == ({"m": {"Quiz": 20}, "n": {"Quiz": 40}}, [])
    assert reasons(table)["m_MME.xlsx"] == "a link that leads nowhere"


def test_the_same_answers_and_other_prompts_are_reported():
    runs = [log("logs/a"), log("logs/b", prompt="\nBe brief.")]
    log("logs/a", "counting", stamp="2", generation_kwargs={"max_new_tokens": 16})
    log("logs/b", "counting", stamp="2", generation_kwargs={"max_new_tokens": 8})
    identical, prompts, generation = (finding.message for finding in benchlint.table("logs").findings)
    assert identical == "a and b gave the same answer to every item of chartqa_lite, counting"
    assert "Be brief." in prompts
    assert generation == "counting of b: max_new_tokens is 8, but 16 in a"
    assert benchlint.compare(runs)[1]["warnings"] == {"identical-runs": 1, "different-prompts": 1}
    assert "identical-runs" in cli("check logs").out
    assert "identical-runs" not in cli(f"check {' '.join(runs)}").out
    put("benchlint.toml", 'ignore = ["identical-runs", "different-prompts"]')
    assert cli_json("table logs")["findings"] == []


def test_check_of_a_folder_and_limited_runs():
    limited, cut = log("logs/a", "chartqa", done=8), log("logs/b", kept=50)
    log("logs/c", "counting")
    counts = {file["path"].replace(os.sep, "/"): file["counts"] for file in cli_json("check logs")["files"]}
    assert counts == {limited: {"limited-run": 1}, cut: {"record-count": 1}}
    assert 'left out as an unknown task: "counting"' in cli("check logs").err
    assert (cli(f"score {limited}").code, cli(f"score {limited} --partial").code) == (1, 0)
    assert cli(f"check --only-runs {cut}").code == 0
    put("benchlint.toml", '[[runs]]\nfiles = ["**/*.jsonl"]')
    assert (cli("check logs/c").code, cli("check logs/c/1_samples_counting.jsonl").code) == (0, 2)


def test_other_runs_come_in_through_globs():
    put("truth.json", TEXTVQA[:4])
    for name, answer in {"old": "dog", "new": "cat"}.items():
        put(f"runs/{name}.json", [{"question_id": it["question_id"], "answer": answer} for it in TEXTVQA[:4]])
    put("benchlint.toml", '[[runs]]\nfiles = ["runs/*"]\nbenchmark = "textvqa"\n[truth]\ntextvqa = "truth.json"')
    assert [(row, it["textvqa"]["value"]) for row, it in cli_json("table .")["cells"].items()] == [
        ("new", 100),
        ("old", 0),
    ]
    assert benchlint.table(".").to_dict() == cli_json("table .")


def test_other_runs_that_differ_only_in_their_suffix_are_two_rows():
    put("truth.json", TEXTVQA[:1])
    put("runs/m.json", [{"question_id": 34602, "answer": "cat"}])
    put("runs/m.csv", "question_id,answer\n34602,dog\n")
    put("benchlint.toml", '[[runs]]\nfiles = ["runs/*"]\nbenchmark = "textvqa"\n[truth]\ntextvqa = "truth.json"')
    cells = cli_json("table .")["cells"]
    assert {row: it["textvqa"]["value"] for row, it in cells.items()} == {"m.csv": 0, "m.json": 100}


def test_the_truth_is_found():
    run = log("logs/a", "textvqa_val")

    def truth():
        return cli_json("table logs")["columns"]["textvqa-val"]["truth"]

    def cache(commit, name):
        path = put(f".hub/datasets--lmms-lab--textvqa/snapshots/{commit}/data/{name}.parquet", b"")
        pd.DataFrame(TEXTVQA).to_parquet(path)

    cache("old", "validation-00000-of-00002")
    assert truth() is None
    cache("new", "validation-00000-of-00001")
    put(".hub/datasets--lmms-lab--textvqa/refs/main", "new")
    assert "new" in truth()
    assert "datasets--lmms-lab--textvqa" in benchlint.score(run).sources[0]

    rows = [{"index": 34602 + row, "question": f"What is number {row}?", "prediction": "cat"} for row in range(5000)]
    beside = put(
        "logs/b/b_TextVQA_VAL.tsv", pd.DataFrame(rows).assign(answer=str(["cat"] * 10)).to_csv(sep="\t", index=False)
    )
    assert truth() == os.path.normpath(beside)
    assert benchlint.table("logs", baseline="a").cells["b"]["textvqa-val"].versus_baseline.difference == 50
    put("benchlint.toml", f'[truth]\ntextvqa-val = "{put("truth.json", TEXTVQA)}"')
    assert truth() == "truth.json"


def test_memory_does_not_grow_with_the_texts_of_further_runs():
    def peak(rows):
        for row in range(rows):
            log(f"logs/{row}", prompt="Be brief. " * 200)
        tracemalloc.start()
        benchlint.table("logs")
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    peak(1)  # for the imports
    # Any one call may happen to hold the moment when a table of the interpreter doubles.
    assert peak(3) * 1.5 > min(peak(20), peak(20))


def test_a_plain_run_named_results_is_no_side_file():
    row = {"doc_id": 0, "input": "How many?", "target": "2", "filtered_resps": ["2"]}
    put("samples_chartqa_lite.jsonl", json.dumps(row))
    put("results.json", [{"question_id": 1, "answer": "yes"}])
    for command in ("score samples_chartqa_lite.jsonl", "check ."):
        code, out, err = cli(command)
        assert code == 0
        assert "cannot be read" not in out + err


def test_a_name_before_or_for_the_stamp_makes_a_row():
    for stamp, share in {"base": 0.5, "k64_20260102_1": 0.25, "k64_20260101_1": 0.1, "20260103_1": 0.75}.items():
        log("logs", share=share, stamp=stamp)
    found = {row: cells["chartqa_lite"] for row, cells in values(benchlint.table("logs")).items()}
    assert found == {"logs": 75, "logs/base": 50, "logs/k64": 25}


def test_a_named_row_does_not_swallow_another():
    log("one/model")
    log("two/model")
    with pytest.raises(benchlint.UsageError, match="two rows would be called model"):
        benchlint.table(["model=one", "two"])


def test_a_row_that_mixes_model_args_is_reported():
    for stamp, arguments in {"1": "name=x,k=64", "2": "k=128,name=x,device_map=auto"}.items():
        content = {"results": {f"task{stamp}": {"acc,none": 0.5}}, "config": {"model_args": arguments}}
        put(f"logs/{stamp}_results.json", content)
    (finding,) = benchlint.table("logs").findings
    assert finding.message == "logs mixes runs whose model_args differ in k"


def test_a_column_is_not_scored_by_two_measures():
    for like in ("gqa", "chartqa"):
        log(f"logs/{like}", "counting")
        put(f"logs/{like}/benchlint.toml", f'[benchmarks.own]\nlike = "{like}"\n[tasks]\ncounting = "own"\n')
    done = cli("table logs")
    assert done.code == 2
    assert "like chartqa and like gqa" in done.err


def test_the_cache_yields_to_the_truth_of_any_rows_configuration(monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", "hub")
    pd.DataFrame(TEXTVQA).to_parquet(put("hub/datasets--lmms-lab--textvqa/snapshots/c/validation-0.parquet", b""))
    log("logs/a", "textvqa_val")
    log("logs/b", "textvqa_val", 0.6)
    put("logs/b/truth.json", [{**item, "answers": ["cow"] * 10} for item in TEXTVQA])
    put("logs/b/benchlint.toml", '[truth]\ntextvqa = "truth.json"\n')
    cell = cli_json("table logs")["cells"]["b"]["textvqa-val"]
    assert (cell["value"], cell["doubtful"]) == (0, True)


def test_a_known_tasks_figure_is_found_wherever_it_is_listed():
    results("logs", "chartqa", {"relaxed_human_split": 0.3, "relaxed_overall": 0.5})
    assert values(benchlint.table("logs")) == {"logs": {"chartqa-test": 50}}


def test_a_fraction_among_percentages_is_doubtful():
    results("logs/a", "counting", {"acc": 0.5})
    results("logs/b", "counting", {"acc": 60})
    table = benchlint.table("logs")
    assert [cells["counting"].is_doubtful for cells in table.cells.values()] == [True, False]
    assert rules(table) == ["logged-differs"]


def test_vlmevalkits_tables_may_be_json():
    frame = pd.read_excel(workbook("made.xlsx", 300, 1500), engine="openpyxl")
    frame.to_json(put("logs/m/m_MMStar.json", b""), orient="records")
    put("logs/m/notes_MMStar.json", {"seen": 1})
    assert values(benchlint.table("logs")) == {"m": {"mmstar": 20}}


def test_relative_bears_the_baselines_marks():
    log("logs/base", "chartqa", done=10)
    log("logs/other", "chartqa", 0.6)
    assert "120.00‡" in cli("table logs --partial --baseline base").out


def test_logged_figures_are_not_called_tidied():
    log("logs")
    assert "tidied" in cli("table logs --tidy").out
    assert "tidied" not in cli("table logs --tidy --figures logged").out


def test_a_table_with_no_figure_fails():
    log("logs", done=10)
    assert cli("table logs").code == 1


@pytest.mark.parametrize(("like", "truth"), [("docvqa", "../t.json"), ("gqa", "t.json")])
def test_runs_whose_configurations_disagree_are_not_compared(like, truth):
    template = """[benchmarks.own]\nlike = "{}"\n[truth]\nown = "{}"\n"""
    put("a/benchlint.toml", template.format("gqa", "../t.json"))
    put("b/benchlint.toml", template.format(like, truth))
    for row in "ab":
        put(f"{row}/run.json", [{"question_id": "1", "answer": "x"}])
    code, _, err = cli("compare a/run.json b/run.json --benchmark own")
    assert code == 2
    assert "give own different meanings" in " ".join(err.split())


def test_a_results_file_is_a_run_under_any_name():
    results("logs/a", "gqa", {"exact_match": 0.5})
    results("logs/b", "gqa", {"exact_match": 0.25}, "k64_20260101_090000")
    os.rename(results("logs/c", "gqa", {"exact_match": 0.75}), "logs/c/results.json")
    put("logs/d/my_results.json", {"results": {"gqa": {"mean": 0.1}}})
    found = {row: cells["gqa-testdev"] for row, cells in values(benchlint.table("logs")).items()}
    assert found == {"a": 50, "b": 25, "c": 75}


def test_an_unreadable_results_file_with_no_log_is_an_error():
    log("logs/a")
    put("logs/b/1_results.json", '{"results": ')
    table = benchlint.table("logs")
    assert (rules(table), table.ok) == (["unscored-run"], False)


@pytest.mark.parametrize("name", ["20260101_090000_{}", "api-{}_20260101_090000"])
def test_a_name_may_follow_the_stamp_or_hold_a_date(name):
    log("logs", share=0.25, stamp=name.format("v20240620"))
    log("logs", share=0.75, stamp=name.format("v20241022"))
    assert [cells["chartqa_lite"] for cells in values(benchlint.table("logs")).values()] == [25, 75]


@needs_links
def test_a_link_does_not_outweigh_the_time_of_a_stamp():
    older = log("logs/a", share=0.25, stamp="20260101_090000")
    log("logs/a", share=0.75, stamp="20260101_170000")
    os.symlink(os.path.abspath(older), f"logs/{os.path.basename(older)}")
    assert values(benchlint.table("logs")) == {"a": {"chartqa_lite": 75}}


@needs_links
def test_a_lost_folder_or_side_file_is_listed():
    log("logs/a")
    for name in ("keep0.5", "a/2_results.json"):
        os.symlink("gone", f"logs/{name}")
    assert set(reasons(benchlint.table("logs"))) == {"keep0.5", "2_results.json"}


def test_the_second_format_of_a_table_is_listed():
    frame = pd.read_excel(workbook("out/m/m_Quiz.xlsx"), engine="openpyxl")
    frame.assign(prediction="A").to_csv("out/m/m_Quiz.tsv", sep="\t", index=False)
    (reason,) = reasons(benchlint.table("out")).values()
    assert "nothing tells" in reason


@pytest.mark.parametrize(("baseline", "doubtful"), [(None, "a"), ("c", "a"), ("a", "bc")])
def test_the_odd_run_is_marked_wherever_it_stands(baseline, doubtful):
    for row, size in {"a": 120, "b": 100, "c": 100}.items():
        amend(results(row, "quiz", {"acc": 0.5}), **{"n-samples": {"quiz": {"original": size, "effective": size}}})
    cells = benchlint.table(".", baseline=baseline).cells
    assert "".join(row for row in cells if cells[row]["quiz"].is_doubtful) == doubtful


def test_a_figure_below_minus_one_is_no_fraction():
    results("m", "reward", {"mean": -3.2})
    assert values(benchlint.table("m")) == {"m": {"reward": -3.2}}


def test_a_column_is_not_averaged_twice():
    results("m", "mme", {"mme_perception_score": 1000, "mme_cognition_score": 400})
    with pytest.raises(benchlint.UsageError, match="the same column"):
        benchlint.table("m", columns="mme,mme:total")


def test_an_unknown_task_in_a_renamed_folder_is_listed():
    log("out/base")
    put("out/k64/m_Quiz_acc.csv", "split,Overall\nnone,0.4\n")
    workbook("out/k32/m_Quiz.xlsx")
    assert set(reasons(benchlint.table("out"))) == {"m_Quiz_acc.csv", "m_Quiz.xlsx"}


def test_a_trial_that_lost_its_results_file_is_still_partial():
    log("m", share=0.25)
    log("m", share=1, stamp="2", done=8)
    os.remove("m/2_results.json")
    table = benchlint.table("m")
    assert (values(table), rules(table)) == ({"m": {"chartqa_lite": 25}}, ["limited-run"])


def test_generation_settings_are_compared_without_logs():
    for row, tokens in {"a": 16, "b": 1}.items():
        results(row, "gqa", {"exact_match": 0.5}, generation_kwargs={"max_new_tokens": tokens})
    assert rules(benchlint.table(".")) == ["different-prompts"]


def test_of_several_rows_for_the_whole_none_is_taken():
    log("out/a")
    put("out/m/m_Quiz_acc.csv", "split,level,Overall\nvalidation,easy,0.9\nvalidation,hard,0.1\n")
    put("out/m/m_Sight_score.csv", "split,aAcc\nOverall,50\n")
    table = benchlint.table("out")
    assert (list(table.columns), set(reasons(table))) == (["chartqa_lite"], {"m_Quiz_acc.csv", "m_Sight_score.csv"})
