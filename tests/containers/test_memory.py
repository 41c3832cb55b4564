import datetime

import numpy as np
import pandas as pd
import pytest

import benchlint
from benchlint.containers.base import ABSENT, Numeral
from benchlint.containers.memory import Columns, MemoryRecords
from benchlint.core.findings import Findings


def columns(container, *keys):
    (batch,) = container.batches(keys, Findings("x"))
    return [batch.column(key) for key in keys]


def test_numpy_values_become_plain_and_dates_stay():
    day = datetime.date(2026, 7, 11)
    records = [{"a": np.int64(1), "b": np.str_("x")}, {"a": np.float32(262148001), "b": day}, {"b": ("y",)}]
    ids, values = columns(MemoryRecords("x", records), "a", "b")
    assert (ids, values) == ([1, Numeral("2.6214800000000000E+08"), ABSENT], ["x", day, ["y"]])
    assert (type(ids[0]), type(values[0])) == (int, str)


def test_a_dot_reaches_into_records_and_their_lists():
    record = {"item": {"id": 1}, "answers": [{"text": "a"}, {"text": "b"}]}
    for container in (MemoryRecords("x", [record]), Columns("x", {key: [value] for key, value in record.items()})):
        assert columns(container, "item.id", "answers.text", "item.no") == [[1], [["a", "b"]], [ABSENT]]
        assert next(container.batches((), Findings("x"))).lists("answers.text") == ([2], ["a", "b"], None)


def test_a_mapping_stands_for_records():
    assert columns(MemoryRecords("x", {"a": "yes", "b": {"value": "no"}}), "id", "value") == [["a", "b"], ["yes", "no"]]


def test_a_rounded_number_where_any_number_would_do():
    record = {"image": "VizWiz_val_00000000.jpg", "answer": "yes", "answerable": np.float32(3e9)}
    assert benchlint.check([record]).counts == {"field-value": 1}


@pytest.mark.parametrize(
    ("run", "truth"),
    [
        ({"questionId": ["1", "2"], "prediction": ["a", "b"]}, {"id": ["1", "2"], "answer": ["a", "c"]}),
        ({"ID": ["x", "y"], "CUIs": [["C1"], ["C2"]]}, {"ID": ["x", "y"], "CUIs": [["C1"], ["C3"]]}),
        ({"question_id": [0, 1], "answer": ["1", "2"]}, {"imgname": ["a.png", "b.png"], "label": ["1", "3"]}),
    ],
)
def test_a_truth_may_be_a_dict_of_columns(run, truth):
    assert list(benchlint.score(run, truth).measures.values()) == [50]


@pytest.mark.parametrize("kind", [tuple, np.array, lambda values: pd.Series(values, index=[9, 0])])
def test_columns_of_any_kind_of_sequence(kind):
    run = benchlint.read({"question_id": kind([1, 2]), "answer": kind(["a", "b"])})
    assert (run.ids, run.answers) == ([1, 2], ["a", "b"])
