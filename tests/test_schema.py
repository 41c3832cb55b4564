from typing import Annotated, NotRequired

import pytest
from pydantic import Field
from typing_extensions import TypedDict

from benchlint.benchmarks import BUILT_IN
from benchlint.containers.memory import MemoryRecords
from benchlint.core.findings import Findings
from benchlint.reading.driver import ColumnReader
from benchlint.schema.annotations import list_in
from benchlint.schema.columns import Column, adapter, plain_core_schema, schema_of
from benchlint.schema.fields import Answer
from benchlint.schema.ids import IntegerId


class Record(TypedDict):
    key: Annotated[IntegerId, Field(ge=0)]
    weight: NotRequired[Annotated[float, Field(le=1)]]


def read(name, values):
    container, findings = MemoryRecords("x", [{name: value} for value in values]), Findings("x")
    (column,) = (column for column in schema_of(Record).columns if column.name == name)
    (batch,) = container.batches((name,), findings)
    result = ColumnReader(column, (name,), container, findings).read(batch)
    return result, [(finding.message, finding.fix) for finding in findings.listed]


def test_a_repaired_value_goes_before_the_schema_again():
    assert read("key", [1, "2", "-3"]) == (
        [1, 2, None],
        [
            ('key is the string "2"; it must be an integer', "safe"),
            ("key is the number -3; it must be greater than or equal to 0", None),
        ],
    )


@pytest.mark.parametrize(("is_lenient", "faults"), [(False, 5), (True, 3)])
def test_a_working_format_reads_lists_of_one_as_the_safe_fix_does(is_lenient, faults):
    answers = ["no", ["yes"], [2], [["x"]], ["a", "b"], []]
    container, findings = MemoryRecords("x", [{"answer": answer} for answer in answers]), Findings("x")
    (batch,) = container.batches(("answer",), findings)
    reader = ColumnReader(Column("answer", Answer), ("answer",), container, findings, is_lenient=is_lenient)
    assert reader.read(batch) == ["no", "yes", "2", None, None, None]
    assert findings.counts == {"answer-type": faults}


def test_any_field_is_judged_in_pydantics_words():
    expected = [("weight is the number 7.5; it must be less than or equal to 1", None)]
    assert read("weight", [0.5, 7.5, None]) == ([0.5, None, None], expected)


@pytest.mark.parametrize(
    "text",
    [
        '["a b", "it\'s"]',
        "['a b', \"it's\"]",
        "['a b' \"it's\"]",
        "['a b'\n 'it\\'s']",
        "[np.str_('a b'), np.str_(\"it's\")]",
    ],
)
def test_a_list_in_a_cell_as_json_python_or_numpy_write_it(text):
    assert list_in(text) == ["a b", "it's"]


@pytest.mark.parametrize("benchmark", BUILT_IN.benchmarks.values(), ids=BUILT_IN.benchmarks)
def test_a_plain_core_schema_is_what_pydantic_builds(benchmark):
    hints = [column.hint for column in (*benchmark.schema.columns, *benchmark.truth_schema.columns)]
    plain = list(filter(plain_core_schema, hints))
    assert benchmark.schema.id.hint in plain or benchmark.schema.id.base not in (int, str)
    assert list(map(plain_core_schema, plain)) == [adapter(hint).core_schema for hint in plain]
