"""Parquet, Arrow tables and data frames, with the real libraries."""

import gzip
import json
import os
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import benchlint
from support import CONCEPTS, GOOD_LINES, LABELS, RECORDS, only_finding, process, put, truth

HUB = [
    {
        "image": {"bytes": os.urandom(2**16), "path": None},
        "question_id": record["question_id"],
        "answer_type": "other",
        "answers": [{"answer": text, "answer_id": at} for at, text in enumerate(record["answers"])],
    }
    for record in truth()
]


def parquet(name, records, **options):
    pq.write_table(pa.Table.from_pylist(records), name, **options)
    return name


@pytest.mark.parametrize(
    "keep",
    [
        lambda records: parquet("t.parquet", records, row_group_size=2),
        lambda records: put("t.gz", gzip.compress(Path(parquet("t", records)).read_bytes())),
        lambda records: pd.read_parquet(parquet("t.parquet", records)),
        pa.Table.from_pylist,
        pd.DataFrame,
        lambda records: pd.DataFrame(records).set_index("question_id"),
    ],
)
def test_a_truth_and_a_run_as_they_are(keep):
    plain, result = benchlint.score(RECORDS, truth()), benchlint.score(RECORDS, keep(HUB))
    assert (result.measures, result.signature) == (plain.measures, plain.signature)
    assert result["per_answer_type"] == {"other": pytest.approx(plain["accuracy"])}
    assert benchlint.read(keep(RECORDS)).records() == RECORDS


def test_answers_as_one_object_of_lists():
    records = [record | {"answers": {"answer": record["answers"]}} for record in truth()]
    for kept in (records, parquet("t.parquet", records)):
        assert benchlint.score(RECORDS, kept).measures == benchlint.score(RECORDS, truth()).measures


def test_images_are_never_read():
    content = bytearray(Path(parquet("t.parquet", HUB, compression="none")).read_bytes())
    content[10:100_000] = bytes(99_990)  # within the images' column
    assert benchlint.score(RECORDS, put("t.parquet", bytes(content))).items == 3


def test_a_damaged_file_gets_a_clear_error():
    benchlint.write(RECORDS, "a.parquet")
    content = Path("a.parquet").read_bytes()
    for damaged in (content[:-20], content.replace(b"t-shirt", b"t-skirt", 1)):
        assert "cut off or damaged" in only_finding("a.parquet", damaged).message


def test_damage_in_the_footer_of_a_later_group_does_not_abort():
    content = Path(parquet("a.parquet", RECORDS, row_group_size=1)).read_bytes()
    # In the last chunk, the histogram of definition levels [0, 1] becomes one of repetition levels.
    before, histograms, after = content.rpartition(b"\x19\x06\x19\x26\x00\x02")
    if not histograms:
        pytest.skip("this pyarrow writes no histograms")
    put("a.parquet", before + b"\x19\x26\x00\x02\x19\x06" + after)
    done = process("check a.parquet")
    assert (done.code, "cut off or damaged" in done.out) == (1, True)


def test_a_damaged_truth_is_no_fault_of_the_run():
    content = Path(parquet("t.parquet", truth(), compression="none", write_page_checksum=True)).read_bytes()
    with pytest.raises(benchlint.UsageError, match=r"t\.parquet.*cut off or damaged"):
        benchlint.score(RECORDS, put("t.parquet", content.replace(b"t-shirt", b"t-skirt")))


@pytest.mark.parametrize("text", ["version https://git-lfs.github.com/spec/v1\nsize 12\n", "<!DOCTYPE html>"])
def test_what_a_failed_download_leaves(text):
    assert "no Parquet or Arrow file" in only_finding("a.parquet", text).message
    with pytest.raises(benchlint.UsageError, match="no Parquet or Arrow file"):
        benchlint.score(RECORDS, "a.parquet")


def test_the_limit_applies_to_what_it_unpacks_to():
    answers = pa.DictionaryArray.from_arrays(np.zeros(20_000, np.int32), ["x" * 900_000])
    pq.write_table(pa.table({"question_id": range(20_000), "answer": answers}), "a.parquet", store_schema=False)
    assert benchlint.check("a.parquet").counts == {"limit": 1}


def test_without_pyarrow_one_line_says_what_to_install():
    parquet("a.parquet", RECORDS), put("pyarrow.py", "raise ImportError")  # `python -m` looks in this folder first
    done = process("check a.parquet")
    assert (done.code, done.err.count("\n")) == (2, 1)
    assert "pip install pyarrow" in done.err
    assert "additional_dependencies: [pyarrow]" in done.err


@pytest.mark.parametrize(
    ("column", "values", "rule"),
    [
        ("answer", pd.to_datetime(["2026-07-11"] * 3), "answer-type"),
        ("answer", [None, pd.NA, np.nan], "answer-type"),
        ("question_id", np.array([262148001, 262148033, 262148065], np.float32), "id-type"),
    ],
)
def test_what_a_frame_has_spoilt_is_never_guessed(column, values, rule):
    frame = pd.DataFrame(RECORDS).assign(**{column: values})
    for data in (frame, pa.Table.from_pandas(frame)):
        report = benchlint.check(data)
        assert (report.counts, {finding.fix for finding in report.findings}) == ({rule: 3}, {None})


def test_frames_of_scores_and_of_flags():
    benchlint.convert(put("run.txt", GOOD_LINES), "run.parquet", concepts=CONCEPTS)
    flags = pd.DataFrame(
        {"image_id": list(LABELS), **{name: [name in it for it in LABELS.values()] for name in CONCEPTS}}
    )
    assert benchlint.score(pd.read_parquet("run.parquet"), flags)["mf_samples"] == 75


def test_class_labels_of_the_hub_are_read_as_their_names():
    def labelled(columns, **features):
        return pa.table(columns, metadata={"huggingface": json.dumps({"info": {"features": features}})})

    label = {"_type": "ClassLabel", "names": ["no", "yes"]}
    run = labelled({"question_id": [1, 2], "answer": [1, 0]}, answer=label)
    assert benchlint.read(run).answers == ["yes", "no"]
    for lists in ({"_type": "List", "feature": label}, [label]):
        pq.write_table(labelled({"question_id": [1, 2], "answers": [[1] * 10] * 2}, answers=lists), "t.parquet")
        assert benchlint.score(run, "t.parquet")["accuracy"] == 50
    assert benchlint.check(labelled({"question_id": [1], "answer": [-1]}, answer=label)).counts == {"answer-type": 1}


def test_a_lazy_frame_is_told_to_be_collected():
    with pytest.raises(benchlint.UsageError, match=r"pass its \.collect\(\)"):
        benchlint.check(SimpleNamespace(collect_schema=dict))


@pytest.mark.parametrize("encoding", ["DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"])
def test_texts_in_a_delta_encoding(encoding):
    table = pa.Table.from_pylist(RECORDS)
    pq.write_table(table, "run.parquet", use_dictionary=False, column_encoding={"answer": encoding})
    assert benchlint.read("run.parquet").records() == RECORDS


def test_a_field_that_is_only_named_binary_is_read():
    flagged = [it | {"answers": [{"answer": text, "is_binary": True} for text in it["answers"]]} for it in truth()]
    assert (
        benchlint.score(RECORDS, pa.Table.from_pylist(flagged)).measures == benchlint.score(RECORDS, truth()).measures
    )


def test_a_column_of_bytes_is_named_as_such():
    (finding,) = benchlint.check(pa.table({"question_id": [1], "answer": [b"yes"]})).findings
    assert finding.message == "answer is of the type bytes; it must be a string"
    assert not benchlint.check(pa.table({"image_id": [b"a"], "sky_score": [0.5], "sky_decision": [1]})).ok


@pytest.mark.parametrize(
    "run",
    [
        pd.DataFrame({"question_id": pd.array([262148001.0], dtype="float32[pyarrow]"), "answer": "a"}),
        pd.DataFrame({"question_id": np.array([2049], np.float16), "answer": "a"}),
        pd.DataFrame({"question_id": np.array([2**24 + 1], np.float32), "answer": "a"}),
        pa.table({"question_id": pa.array([262148001.0], pa.float32()).dictionary_encode(), "answer": ["a"]}),
    ],
)
def test_ids_in_any_narrow_float_may_have_been_rounded(run):
    assert "may have been rounded" in benchlint.check(run).findings[0].message


def test_a_threshold_decides_on_float32_scores_as_in_a_matrix():
    scores = np.array([[0.7], [0.6]], np.float32)
    table = pa.table({"image_id": ["a", "b"], "sky_score": scores[:, 0], "sky_decision": [0, 0]})
    for run in (table, scores):
        decided = benchlint.read(run, ids=["a", "b"], concepts=["sky"], threshold=0.7)
        assert decided.decisions.tolist() == [[True], [False]]


def json_truth(nesting):
    """The references as one JSON text, as a list of them, or as a list of objects that hold one."""
    answers = [record["answers"] for record in HUB]
    if nesting == "whole":
        column = pa.array(map(json.dumps, answers), pa.json_())
    else:
        items = [item for items in answers for item in items]
        flat = pa.array([json.dumps(it if nesting == "list" else it["answer"]) for it in items], pa.json_())
        flat = flat if nesting == "list" else pa.StructArray.from_arrays([flat], ["answer"])
        column = pa.ListArray.from_arrays([0, 10, 20, 30], flat)
    return pa.table({"question_id": [1, 2, 3], "answers": column})


def arrow_file(name, table, writer=pa.ipc.new_stream):
    Path(name).parent.mkdir(exist_ok=True)
    with writer(name, table.schema) as file:
        file.write_table(table)
    return name


@pytest.mark.parametrize("nesting", ["whole", "list", "struct"])
def test_the_json_type_is_decoded(nesting):
    table = json_truth(nesting)
    pq.write_table(table, "t.parquet")
    columns = {name: table[name] for name in table.column_names}
    for kept in (table, columns, "t.parquet", arrow_file("t.arrow", table)):
        assert benchlint.score(RECORDS, kept).measures == benchlint.score(RECORDS, truth()).measures


def test_a_key_reaches_into_the_json_type():
    replies = pa.array([json.dumps({"text": record["answer"]}) for record in RECORDS], pa.json_())
    pq.write_table(pa.table({"question_id": [1, 2, 3], "reply": replies}), "run.parquet")
    assert benchlint.read("run.parquet", answer_key="reply.text").records() == RECORDS


def test_ids_that_pandas_keeps_only_in_the_metadata():
    frame = pd.DataFrame({"answer": list("abc")}, pd.RangeIndex(10, 16, 2, name="question_id"))
    frame.to_parquet("run.parquet", row_group_size=2)
    assert pq.read_schema("run.parquet").names == ["answer"]
    run = benchlint.read("run.parquet")
    assert (run.ids, run.answers) == ([10, 12, 14], list("abc"))
    pq.write_table(pq.read_table("run.parquet").slice(1), "cut.parquet")
    assert not benchlint.check("cut.parquet").ok


@pytest.mark.parametrize("writer", [pa.ipc.new_stream, pa.ipc.new_file])
def test_arrow_files(writer):
    content = Path(arrow_file("run.arrow", pa.Table.from_pylist(RECORDS), writer)).read_bytes()
    for path in ("run.arrow", put("run.arrow.gz", gzip.compress(content))):
        assert benchlint.read(path).records() == RECORDS
    assert only_finding("cut.arrow", content[:-30]).rule == "invalid-table"


def test_a_folder_of_save_to_disk():
    table = pa.Table.from_pylist(HUB)
    arrow_file("saved/data-00000-of-00002.arrow", table[:1])
    arrow_file("saved/data-00001-of-00002.arrow", table[1:])
    arrow_file("saved/cache-0f3a.arrow", pa.table({"indices": [0]}))
    put("saved/state.json", {"_split": None})
    put("saved/dataset_info.json", {"license": ""})
    assert benchlint.score(RECORDS, "saved").measures == benchlint.score(RECORDS, truth()).measures
    put("splits/dataset_dict.json", {"splits": ["val"]})
    with pytest.raises(benchlint.UsageError, match="a folder for each split"):
        benchlint.score(RECORDS, "splits")


def test_a_dictionary_of_string_views():
    answers = pa.DictionaryArray.from_arrays([0, 1, 2], pa.array([it["answer"] for it in RECORDS], pa.string_view()))
    assert benchlint.read(pa.table({"question_id": [1, 2, 3], "answer": answers})).records() == RECORDS


def test_a_dict_of_the_columns_of_a_data_set():
    table = pytest.importorskip("datasets").Dataset.from_list(truth())
    columns = {name: table[name] for name in table.column_names}
    assert benchlint.score(RECORDS, columns).measures == benchlint.score(RECORDS, truth()).measures


def test_a_dict_of_the_columns_of_polars():
    polars = pytest.importorskip("polars")
    run, references = polars.DataFrame(RECORDS).to_dict(), polars.DataFrame(truth()).to_dict()
    assert benchlint.score(run, references).measures == benchlint.score(RECORDS, truth()).measures
