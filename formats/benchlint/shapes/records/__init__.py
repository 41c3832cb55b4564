"""One prediction for each id: reading and writing any such schema, in any container."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import chain, repeat
from typing import Any, cast

from benchlint.benchmarks import implied_header
from benchlint.benchmarks.declaration import Clues
from benchlint.containers.base import Container
from benchlint.containers.source import content_suffix
from benchlint.containers.table.csv import CsvSheet
from benchlint.containers.table.guard import Guard
from benchlint.containers.table.records import TableRecords
from benchlint.containers.table.sheet import column_name
from benchlint.core.findings import Findings
from benchlint.core.options import Settings
from benchlint.core.reading import Reading
from benchlint.core.runs import Id, RecordRun, Run, VqaRun
from benchlint.reading.opening import Content, Fit
from benchlint.reading.references import References
from benchlint.schema.annotations import ImageType
from benchlint.schema.columns import adapter, list_of
from benchlint.shapes.base import Likeness, Shape
from benchlint.shapes.records.keys import chosen_keys, keys_in

LONGEST_CUT_RECORD = 1024


class Records(Shape):
    """Its parts are imported on demand, as a command for a matrix should not wait for them."""

    def fit(self, names: Collection[str], settings: Settings) -> Fit:
        keys = chosen_keys(self.benchmark.schema, settings)
        if settings.truth_key:  # such a run needs no ids
            keys[self.benchmark.schema.id.name] = settings.id_key or settings.truth_key
        present = [column_name(keys[name]) in names for name in self.benchmark.schema.required_keys]
        return Fit.EXACT if all(present) else Fit(any(present))

    def likeness(self, name: str, head: str) -> Likeness:
        """A first record or a header with exactly the required keys."""
        benchmark, record = self.benchmark, _first_record(head)
        if benchmark.upload.zipped_as:  # its truth looks the same, so only the name tells
            rows = (
                [re.split("[,|\t]", line, maxsplit=1) for line in head.splitlines()[:20]]
                if name == benchmark.upload.zipped_as
                else []
            )
            has_header = bool(rows) and self.fit(list(map(column_name, record)), Settings()) >= Fit.GOOD
            return Likeness.CERTAIN if has_header or implied_header(rows) else Likeness.NONE
        if record.keys() != set(benchmark.schema.required_keys):
            return Likeness.NONE
        # Any data set may have an image and an answer.
        needs_sign = benchmark.schema.id.name in ImageType.aliases and benchmark.recognizes
        return Likeness.NONE if needs_sign and not needs_sign(Clues(record, {}, [])) else Likeness.CERTAIN

    def read(self, content: Content, references: References, findings: Findings) -> Reading:
        from benchlint.rules.csv_layout import CsvLayout
        from benchlint.shapes.records.reader import read_records

        container, benchmark = cast(Container, content), self.benchmark
        keys = keys_in(container, benchmark, references.settings)
        if benchmark.upload.container != "csv" or not isinstance(container, TableRecords):
            return read_records(container, benchmark, keys, findings)
        sheet = container.table.sheet
        if not isinstance(sheet, CsvSheet):
            return read_records(container, benchmark, keys, findings)
        if content_suffix(container.name) == ".tsv" and not container.table.implied:
            return replace(read_records(container, benchmark, keys, findings), format="tsv")
        container.guard.enabled = False  # the organisers would take it for a part of the id
        reading = read_records(container, benchmark, keys, findings)
        CsvLayout(container.table, sheet, benchmark.schema.required_keys, findings).report()
        return reading

    def run(self, reading: Reading, references: References) -> RecordRun[Any]:
        schema = self.benchmark.schema
        kind = VqaRun if schema.prediction.base is str else RecordRun
        return kind(
            cast(list[Id], reading.ids),
            cast(list[Any], reading.predictions),
            (schema.id.name, schema.prediction.name),
            {name: values for name, values in reading.further.items() if values.count(None) < len(values)},
        )

    def chunks(self, run: Run[Any, Any], container: str, guard: Guard, *, is_long: bool) -> Iterable[bytes]:
        from benchlint.containers.writer import Tabulation, table_chunks

        values = cast(RecordRun[object], run).columns()
        columns = [column for column in self.benchmark.schema.columns if column.name in values]
        if container == "csv" == self.benchmark.upload.container:
            container = "bare-csv"
        if container in ("csv", "bare-csv", "tsv", "xlsx"):
            for column in (column for column in columns if column.base not in (str, int)):
                values[column.name] = list(map(column.type.to_cell, values[column.name]))
        optional = [column.name for column in columns if not column.is_required]
        table = Tabulation.of({column.name: values[column.name] for column in columns}, optional)
        return table_chunks(table, container, guard)

    def json_schema(self, references: References) -> dict[str, Any]:
        record = self.benchmark.record
        items = adapter(list_of(record)).json_schema()["$defs"][record.__name__]
        return {"title": f"{self.benchmark.title} results", "type": "array", "minItems": 1, "items": items}


def _first_record(head: str) -> dict[str, str]:
    """Its keys, each with the beginning of its value."""
    from benchlint.containers.json.spans import value_end, value_starts

    text = head.lstrip().removeprefix("[").lstrip().encode()
    if not text.startswith(b"{"):
        header, first = [*re.split("[\r\n]+", head, maxsplit=2), ""][:2]
        keys, values = ([cell.strip('" ') for cell in re.split("[,;\t]", line)] for line in (header, first))
        return dict(zip(keys, chain(values, repeat("")), strict=False))
    if value_end(text, 0) is None and len(text) > LONGEST_CUT_RECORD:
        return {}  # further keys may follow
    return {key: text[start + 1 : start + 40].decode(errors="ignore") for key, start in value_starts(text)}
