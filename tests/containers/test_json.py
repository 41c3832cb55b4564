import json
from unittest import mock

import pytest

from benchlint.containers.json import cursor as json_cursor
from benchlint.containers.json.layout import Expected
from benchlint.containers.json.records import JsonRecords
from benchlint.containers.memory import RecordBatch
from benchlint.containers.source import Source
from benchlint.core.findings import Findings
from support import put

RECORDS = [{"id": f"k{number}", "more": {"value": f'{number} }}, "7": {{'}} for number in range(300)]
LAYOUTS = {
    "array": json.dumps(RECORDS),
    "wrapper": json.dumps({"licenses": [{"name": "x"}], "rows": RECORDS, "name": "n"}, indent=1),
    "lines": "\n".join(map(json.dumps, RECORDS)),
    "objects": "".join(json.dumps(record, indent=1) for record in RECORDS),
    "mapping": json.dumps({record["id"]: {"more": record["more"]} for record in RECORDS}),
}


def opened(text):
    return JsonRecords(Source(put("a.json", text)), Expected({"id"}, is_run=False))


@pytest.mark.parametrize("size", [40, 2**15])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_columns_with_true_places(layout, size):
    with mock.patch.object(json_cursor, "SLICE_BYTES", size):
        container, findings = opened(LAYOUTS[layout]), Findings("a.json")
        batches = list(container.batches(("id", "more.value"), findings))
    assert [key for batch in batches for key in batch.column("id")] == [record["id"] for record in RECORDS]
    assert (batches[-1].column("more.value")[-1], findings.counts) == (RECORDS[-1]["more"]["value"], {})
    for key, value in (("id", '"k250"'), ("more.value", '"250 }')):
        place = container.place(250, key)
        assert LAYOUTS[layout].split("\n")[place.line - 1][place.column - 1 :].startswith(value)


def test_a_mapping_keeps_both_members_of_a_repeated_key():
    batches = opened('{"1": {"a": 1}, "1": {"a": 2}, "2": {"a": 3}}').batches(("id", "a"), Findings("a.json"))
    assert [record["a"] for batch in batches for record in batch.records] == [1, 2, 3]


@pytest.mark.parametrize(
    "odd",
    [
        {"more": [{"other": 1}]},
        {"more": [], "more.value": 2},
        {"id": 1},
        {"more": 7},
        {"more": [{"value": 1}, "x"]},
        {"more.value": 2},
        {"more": {"value": 2**63}},
        [],
        None,
    ],
)
def test_skipping_a_references_other_keys_changes_no_value(odd):
    usual = [{"id": 1, "more": [{"value": "a", "other": 1}, {"value": 2}], "other": 1}] * 50
    records = [*usual, odd, *usual]
    batches = list(opened(json.dumps(records)).batches(("id", "more.value"), Findings("a.json")))
    whole = RecordBatch(0, records, ())
    for key in ("id", "more.value"):
        assert [value for batch in batches for value in batch.column(key)] == whole.column(key)


def test_a_message_sees_the_keys_that_were_skipped():
    batch = next(opened(LAYOUTS["array"]).batches(("id",), Findings("a.json")))
    assert (batch.records[0], batch.record(0)) == ({"id": "k0"}, RECORDS[0])
