import io
import itertools
import json
import os
import time

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import benchlint
from strategies import cell_texts, imageclef_lines, vqa_runs
from support import CONCEPTS, GOOD_LINES, RECORDS, put, records, text_of, truth

SCORES = np.array([[0.9, 0.2, 0.5], [0.1, 0.8, 0.3]])
MATRIX = {"ids": ["a", "-b"], "concepts": CONCEPTS}


def converted(inputs, name="out.txt", **options):
    benchlint.convert(inputs, name, **options)
    return text_of(name)


@pytest.mark.parametrize(
    "name", ["run.json", "run.jsonl", "run.csv", "run.tsv", "run.xlsx", "run.parquet", "run.csv.gz", "run.json.zip"]
)
@given(run=vqa_runs, guard=st.booleans())
def test_a_vqa_round_trip_is_the_identity(name, run, guard):
    benchlint.write(run, name, guard=guard)
    assert benchlint.check(name, guard=guard).errors == 0
    assert json.loads(converted(name, "back.json", guard=guard)) == run


def test_text_is_not_written_under_the_name_of_parquet():
    with pytest.raises(benchlint.UsageError, match="could not be read back"):
        benchlint.convert(put("run.txt", "a 0.5 1\n"), "table.parquet", to="imageclef")


@pytest.mark.parametrize(
    ("to", "name"),
    [("imageclef", "table"), *itertools.product(["csv", "csv-long"], ["table", "table.xlsx", "table.parquet"])],
)
@given(text=imageclef_lines(), data=st.data())
def test_an_imageclef_round_trip_keeps_every_bit(to, name, text, data):
    def exact(lines):
        return [[row[0], *(float(cell).hex() for cell in row[1:])] for row in map(str.split, lines.splitlines())]

    size = len(text.split("\n")[0].split()) // 2
    concepts = data.draw(st.none() | st.lists(cell_texts, min_size=size, max_size=size, unique=True))
    benchlint.convert(put("run.txt", text), name, to=to, concepts=concepts)
    assert exact(converted(name, "back.txt", concepts=concepts)) == exact(text)


def test_what_is_written():
    run = records('a "b"', "é")
    assert (
        converted(run, "a.json")
        == '[\n{"question_id": 1, "answer": "a \\"b\\""},\n{"question_id": 2, "answer": "\\u00e9"}\n]\n'
    )
    assert converted(run, "a.csv") == '"question_id","answer"\n1,"a ""b"""\n2,"é"\n'
    assert (
        converted(put("a.txt", "x -0.50 1\n"), "b.csv")
        == '"image_id","concept_1_score","concept_1_decision"\n"x",-0.5,1\n'
    )


@pytest.mark.parametrize("name", ["a.xlsx", "a.json.gz", "a.json.zip"])
def test_output_does_not_depend_on_the_time(name, monkeypatch):
    contents = []
    for now in (1e9, 2e9):
        monkeypatch.setattr(time, "time", lambda now=now: now)
        benchlint.write(RECORDS, name)
        with open(name, "rb") as file:
            contents.append(file.read())
    assert contents[0] == contents[1]


@pytest.mark.parametrize("start", ["=", "+", "-", "@", "\t", "\r", "'=", "''@"])
def test_the_guard_keeps_formulas_text(start):
    run = [{"question_id": -1, "answer": start + "x"}, {"question_id": 2, "answer": "'twas"}]
    assert "put ' before 1 cell" in benchlint.write(run, "a.csv").notes[0]
    assert text_of("a.csv") == f'"question_id","answer"\n-1,"\'{start}x"\n2,"\'twas"\n'
    assert "off 1 cell" in benchlint.convert("a.csv", "b.json").notes[0]
    assert f'-1,"{start}x"' in converted(run, "a.csv", guard=False)


def test_the_guard_covers_ids_and_headers_and_a_workbook_types_its_cells():
    run = put("run.txt", "-a -1.0 1\n")
    assert converted(run, "a.csv", concepts=["=c"]) == '"image_id","\'=c_score","\'=c_decision"\n"\'-a",-1.0,1\n'
    benchlint.convert(run, "a.xlsx", concepts=["=c"])
    cells = [(cell.value, cell.data_type) for row in openpyxl.load_workbook("a.xlsx").active for cell in row]
    assert cells[1:] == [("=c_score", "s"), ("=c_decision", "s"), ("-a", "s"), (-1, "n"), (1, "n")]


def test_merging_keeps_order_and_names_both_places_of_a_conflict():
    shards = [
        put("0.json", [RECORDS[1], RECORDS[0] | {"logit": 1}]),
        put("1.csv", "question_id,answer\n1,yes\n2,two\n"),
    ]
    with pytest.raises(benchlint.InvalidRunError, match=r"1.csv:3:1: conflicting-id: .* at 0.json:1:18"):
        benchlint.convert(shards, "out.json")
    for keep, answer in (("first", "2"), ("last", "two")):
        notes = benchlint.convert(shards, "out.json", on_conflict=keep).notes
        assert json.loads(text_of("out.json")) == [{"question_id": 2, "answer": answer}, RECORDS[0]]
        assert '"logit"' in notes[-1]


def test_merged_tables_match_concepts_by_name():
    first = put("0.csv", "image_id,x_score,x_decision,y_score,y_decision\na,1,1,2,0\n")
    second = put("1.csv", "image_id,concept,score,decision\nb,y,4,1\nb,x,3,0\n")
    assert converted([first, second]) == "a 1.0 1 2.0 0\nb 3.0 0 4.0 1\n"
    with pytest.raises(benchlint.UsageError, match="--concepts"):
        benchlint.convert([first, put("2.txt", "c 5 1 6 0")], "out.txt")


def test_padding_says_both_counts_and_never_hides_a_lost_shard():
    answered = truth()[:2]
    done = benchlint.convert(RECORDS[:2], "out.json", questions=answered, pad=truth())
    assert json.loads(text_of("out.json")) == records("yes", "2", "")
    assert done.notes == ('2 answered, 1 padded with ""; the padded part scores 0',)
    with pytest.raises(benchlint.InvalidRunError, match="missing-id"):
        benchlint.convert(RECORDS[:1], "out.json", questions=answered, pad=truth())
    with pytest.raises(benchlint.UsageError, match="lost shard"):
        benchlint.convert(RECORDS[:1], "out.json", pad=truth())


def test_matrices_and_the_ways_to_decide():
    np.save("scores.npy", np.asfortranarray(SCORES))
    np.save("decisions.npy", (SCORES >= 0.5).astype(float))
    assert converted("scores.npy", decisions="decisions.npy", **MATRIX) == GOOD_LINES
    assert converted("scores.npy", threshold=0.5, **MATRIX) == GOOD_LINES
    zeros = "a 0.0 1 0.0 0 0.0 1\n-b 0.0 0 0.0 1 0.0 0\n"
    assert converted("decisions.npy", **MATRIX) == converted([], decisions="decisions.npy", **MATRIX) == zeros
    assert converted(put("tied.txt", "a 1 0 2 0 1 1\n"), top_k=2) == "a 1.0 1 2.0 1 1.0 0\n"


@pytest.mark.parametrize(
    ("matrix", "options", "reason"),
    [
        (SCORES.T, {"top_k": 1}, "transposed"),
        (SCORES, {}, "scores alone"),
        (SCORES, {"top_k": 4}, "from 1 to the 3"),
        (SCORES, {"top_k": 1, "threshold": 0}, "only one"),
        (SCORES, {"decisions": SCORES}, "row 1, column 1 is 0.9"),
        (np.array([{}], object), {}, "pickles are never loaded"),
    ],
)
def test_a_matrix_that_cannot_be_used(matrix, options, reason):
    np.save("scores.npy", matrix)
    with pytest.raises(benchlint.UsageError, match=reason):
        benchlint.convert("scores.npy", "out.txt", **MATRIX, **options)


def test_between_the_two_benchmarks():
    assert converted(records("sea", "sky"), concepts=CONCEPTS) == "1 0.0 0 1.0 1 0.0 0\n2 1.0 1 0.0 0 0.0 0\n"
    lines = put("run.txt", "1 9 0 2 1 3 1\n2 1 0 5 0 5 0\n3 0 0 0 0 0 1\n")
    done = benchlint.convert(lines, "out.json", concepts=CONCEPTS)
    assert json.loads(text_of("out.json")) == records("sun", "sea", "sun")
    assert "1 other selection; took the first of a tie on 1 line" in done.notes[0]


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.json", records("sky", "moon"), '"moon" is not in the concept list'),
        ("a.txt", "1 9 1 2 1 3 1\n1 9 1 2 1 3 1\n007 1 1 0 0 0 0\n", 'a.txt:3:1: id-type: the id "007"'),
        ("a.txt", "1 2 0 2 0 2 0\n", "has no answer"),
    ],
)
def test_what_cannot_cross_is_an_error(name, content, reason):
    with pytest.raises(benchlint.InvalidRunError, match=reason):
        benchlint.convert(put(name, content), "out.txt" if name == "a.json" else "out.json", concepts=CONCEPTS)


def test_a_typed_run_is_validated_before_it_is_written():
    stream = io.BytesIO()
    benchlint.write(benchlint.read(put("run.txt", GOOD_LINES)), stream)
    assert stream.getvalue().decode() == GOOD_LINES
    with pytest.raises(benchlint.InvalidRunError, match="answer-type"):
        benchlint.write(benchlint.VqaRun([1], [None]), stream)
    with pytest.raises(benchlint.UsageError, match="is no image id"):
        benchlint.write(benchlint.ImageClefRun(["a b"], [bytes(9)], 1), stream)


def test_a_matrix_of_decisions_follows_the_ids_not_the_lines():
    run = put("run.txt", "-b 0.1 1 0.8 1 0.3 1\na 0.9 1 0.2 1 0.5 1\n")
    assert converted(run, decisions=SCORES >= 0.5, **MATRIX).splitlines() == GOOD_LINES.splitlines()[::-1]


def test_read_and_score_decide_again_too():
    run = put("run.txt", GOOD_LINES)
    assert benchlint.read(run, top_k=1).decisions.sum() == 2
    assert benchlint.score(run, {"a": ["sky"], "-b": ["sea"]}, concepts=CONCEPTS, threshold=0.6)["mf_samples"] == 100


@pytest.mark.parametrize(
    ("run", "name", "options", "reason"),
    [
        (RECORDS, "a.json", {"on_conflict": "Last"}, 'did you mean "last"'),
        (RECORDS, "a.xlsx.gz", {}, "compressed already"),
        (RECORDS, "a.txt", {"pad": truth(), "questions": truth()}, "--pad does not apply"),
        (
            RECORDS[:1],
            "a.json",
            {"tidy": True, "questions": [{"question_id": 1, "multiple_choices": ["yes"]}]},
            "verbatim",
        ),
        (pd.DataFrame(SCORES), "a.txt", {"top_k": 1, **MATRIX}, "data frame"),
        (
            SCORES,
            "a.txt",
            {"top_k": 1, "ids": ["a", "b"], "concepts": {"sky": 1, "sea": 0, "sun": 2}},
            "must be a list",
        ),
    ],
)
def test_what_would_give_a_wrong_file_is_refused(run, name, options, reason):
    with pytest.raises(benchlint.UsageError, match=reason):
        benchlint.write(run, name, **options)
    assert os.listdir() == []


@pytest.mark.parametrize("name", ["a.json.gz", "a.json.zip"])
def test_what_packs_too_well_is_still_read_back(name, monkeypatch):
    monkeypatch.setattr("benchlint.core.limits.ARCHIVE_BYTES", 2**17)
    run = records(*["a" * 2000] * 9000)
    benchlint.write(run, name)
    assert benchlint.read(name).records() == run
