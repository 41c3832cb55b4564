import json
import zipfile

import numpy as np
import pytest

import benchlint
from support import ROOT, cli, found, put, text_of

CLEAN = "ID,CUIs\nimg_1,C0040405\nimg_2,C0817096\nimg_10,C1306645\n"


def vectors(name):
    return [json.loads(line) for line in (ROOT / f"tests/vectors/medical-{name}.jsonl").read_bytes().splitlines()]


def test_the_organisers_scores():
    assert len(vectors("scores")) == 29
    swapped = 0
    for case in vectors("scores"):
        run, truth, manual = (put(f"{name}.csv", case[name]) for name in ("run", "truth", "manual"))
        expected = {"f1": case["f1"], "f1_manual": case["f1_manual"]}
        try:
            assert benchlint.score(run, truth, manual=manual).measures == pytest.approx(expected)
        except benchlint.UsageError:  # its truth has only manual concepts, and its manual truth has others
            swapped += 1
    assert swapped == 1


@pytest.mark.parametrize("case", vectors("verdicts"), ids=lambda case: case["note"])
def test_the_organisers_verdicts_and_that_a_fixed_file_passes(case):
    put("run.csv", case["run"].encode(case["encoding"])), put("ids.csv", case["truth"])
    report = benchlint.check("run.csv", ids="ids.csv")
    assert report.ok == case["accepted"]
    if not report.why_unfixable and all(finding.fix for finding in report.findings):
        before = benchlint.score("run.csv", "ids.csv")["f1"]
        assert cli("check run.csv --ids ids.csv --fix").code == 0
        assert benchlint.score("run.csv", "ids.csv")["f1"] == before


@pytest.mark.parametrize(
    "text",
    [
        "img_10|C1306645\nimg_1|C0040405;\nimg_2|C0817096;C0817096\n",
        "\nid\tcuis\nimg_1\tc0040405\n\nimg_2\t C0817096\nimg_10\t['C1306645']\n\n",
        "Image,Concepts\nimg_1,C0040405,\nimg_2,C0817096\nimg_1,C0040405\nimg_10,C1306645\n",
        "\ufeffID, CUIs\nimg_1, C0040405\nID, CUIs\nimg_2, C0817096\nimg_10, C1306645\n",
    ],
)
def test_an_earlier_years_file_is_fixed_in_place(text):
    put("run.csv", text), put("ids.txt", "img_1\nimg_2\nimg_10\n")
    assert cli("convert run.csv --ids ids.txt -o -").out == CLEAN
    assert (cli("check run.csv --ids ids.txt --fix").code, text_of("run.csv")) == (0, CLEAN)


def test_a_word_is_no_concept():
    assert found("run.csv", CLEAN.replace("C0817096", "nan")) == [("concept-value", 3, 7, None)]


def test_from_a_matrix_to_the_upload_and_back():
    np.save("scores.npy", [[0.9, 0.2], [0.4, 0.6]])
    put("ids.csv", "ID,CUIs\nimg_2,\nimg_1,\n"), put("cuis.txt", "C1\nC2\n")
    done = cli("convert scores.npy --ids ids.csv --concepts cuis.txt --threshold 0.3 -o upload.zip")
    assert "rows were named by ids.csv" in done.err
    assert zipfile.ZipFile("upload.zip").read("submission.csv") == b"ID,CUIs\nimg_2,C1\nimg_1,C1;C2\n"
    assert benchlint.check("upload.zip", ids="ids.csv", submission=True).ok
    cli("convert scores.npy --ids ids.csv --concepts cuis.txt --threshold 0.3 -o submission.csv")
    assert text_of("submission.csv") == "ID,CUIs\nimg_2,C1\nimg_1,C1;C2\n"
    assert cli("convert upload.zip --concepts cuis.txt --to imageclef -o -").out.startswith("img_2 1.0 1 0.0 0\n")


def test_lines_are_put_in_the_order_of_the_ids():
    put("run.txt", "b 0.9 1\na 0.1 0\n")
    benchlint.convert("run.txt", "out.csv", to="imageclef-medical", concepts=["C1"], ids=["a", "b"])
    assert text_of("out.csv") == "ID,CUIs\na,\nb,C1\n"


def test_what_the_upload_cannot_hold_is_refused():
    names = [f"C{number}" for number in range(101)]
    with pytest.raises(benchlint.InvalidRunError, match="101 concepts; it must have at most 100"):
        benchlint.write(np.ones((1, 101)), "a.zip", ids=["a"], concepts=names)
    with pytest.raises(benchlint.UsageError, match='"sky" is no CUI'):
        benchlint.write(np.ones((1, 1)), "a.zip", ids=["a"], concepts=["sky"])
    with pytest.raises(benchlint.UsageError, match="--no-guard"):
        benchlint.write([{"ID": "=1+1", "CUIs": []}], "a.zip")


def test_only_the_submission_refuses_a_macs_entries():
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.writestr("submission.csv", CLEAN), archive.writestr("__MACOSX/._submission.csv", "x")
    assert benchlint.check("a.zip").ok
    assert benchlint.check("a.zip", ids=put("ids.csv", CLEAN), submission=True).counts == {"not-uploadable": 1}


def test_a_folder_has_a_run_only_under_the_uploads_name():
    put("truth.csv", CLEAN), put("a/submission.csv", CLEAN[8:]), put("b/submission.csv", "id,label\n1,0\n")
    assert [file["path"] for file in json.loads(cli("check . --output-format json").out)["files"]] == [
        "a/submission.csv"
    ]


def test_joined_concepts_outside_a_table_are_told_to_be_a_list():
    (finding,) = benchlint.check([{"ID": "a", "CUIs": "C1;C2"}]).findings
    assert (finding.message, finding.fix) == ('CUIs is the string "C1;C2"; it must be a list of CUIs', "safe")


def test_a_run_without_any_concept_is_warned_of():
    assert benchlint.check(put("submission.csv", "ID,CUIs\na,\nb,\n")).counts == {"no-decisions": 1}
    assert benchlint.check(put("submission.csv", "ID,CUIs\na,\nb,C1\n")).counts == {}
