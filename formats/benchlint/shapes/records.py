"""One prediction for each id: reading and writing any such schema, in any container."""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any, cast

from benchlint.containers.base import Container, TextContainer
from benchlint.containers.guard import Guard
from benchlint.containers.json_spans import value_end, value_starts
from benchlint.containers.opening import Content, Fit
from benchlint.containers.table import column_name
from benchlint.containers.table_writer import Tabulation, table_chunks
from benchlint.core.findings import Edit, Findings, Place, Span
from benchlint.core.options import Settings
from benchlint.core.reading import Locator, Part, Reading
from benchlint.core.runs import Id, RecordRun, Run, VqaRun
from benchlint.references import References
from benchlint.rules.keys import KeyReview
from benchlint.rules.values import ColumnReader
from benchlint.schema import Schema, adapter, list_of
from benchlint.shapes.base import Likeness, Shape

LONGEST_CUT_RECORD = 1024


class Records(Shape):
    def fit(self, names: Collection[str], settings: Settings) -> Fit:
        keys = self._keys(settings)
        present = [column_name(keys[name]) in names for name in self.benchmark.schema.required_keys]
        return Fit.EXACT if all(present) else Fit(any(present))

    def likeness(self, name: str, head: str) -> Likeness:
        """A first record or a header with exactly the required keys."""
        text = head.lstrip().removeprefix("[").lstrip().encode()
        if not text.startswith(b"{"):
            keys = {cell.strip('" ') for cell in re.split("[,;\t]", re.split("[\r\n]", head, maxsplit=1)[0])}
        elif value_end(text, 0) is None and len(text) > LONGEST_CUT_RECORD:
            return Likeness.NONE  # further keys may follow
        else:
            keys = {key for key, _ in value_starts(text)}
        return Likeness.CERTAIN if keys == set(self.benchmark.schema.required_keys) else Likeness.NONE

    def _keys(self, settings: Settings) -> dict[str, str]:
        """The key of each field in the file, the id's and the prediction's first."""
        schema = self.benchmark.schema
        keys = {
            schema.id.name: settings.id_key or schema.id.name,
            schema.prediction.name: settings.answer_key or schema.prediction.name,
        }
        return keys | {column.name: column.name for column in schema.columns if column.name not in keys}

    def read(self, content: Content, references: References, findings: Findings) -> Reading:
        container, schema, settings = cast(Container, content), self.benchmark.schema, references.settings
        keys = {name: container.find(key) or key for name, key in self._keys(settings).items()}
        may_be_truth = schema.prediction.name == "answer" and not settings.answer_key
        review = KeyReview(container, schema, keys, may_be_truth=may_be_truth)
        review.require_columns()
        readers = {
            column.name: ColumnReader(column, keys[column.name], container, findings) for column in schema.columns
        }
        if review.begins_with_rival():  # what may be the truth is not judged as an answer
            name = schema.prediction.name
            readers[name] = ColumnReader(schema.prediction, keys[name], container, Findings(container.name))
        values: dict[str, list[object]] = {name: [] for name in readers}
        distinct: dict[object, object] = {}
        for batch in container.batches((*keys.values(), *review.keys_to_watch()), findings):
            for name, reader in readers.items():
                column = reader.read(batch)
                # Answers repeat, and one object for each distinct text saves a fifth of the memory.
                is_answers = reader.column is schema.prediction and reader.column.base is str
                values[name] += map(distinct.setdefault, column, column) if is_answers else column
            review.follow(batch, sorted({index for reader in readers.values() for index in reader.absent}), findings)
        review.report(findings)
        ids, predictions = values.pop(schema.id.name), values.pop(schema.prediction.name)
        return Reading(
            ids=cast(list[Id | None], ids),
            predictions=[None] * len(ids) if review.rival() else predictions,
            locator=_RecordLocator(container, schema, keys, has_other_keys=review.has_unknown_keys),
            format=container.format,
            further=values,
            whole=container.whole,
            unreadable_ids=readers[schema.id.name].unreadable,
            suspects=review.suspects(),
        )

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
        values = cast(RecordRun[object], run).columns()
        columns = [column for column in self.benchmark.schema.columns if column.name in values]
        if container in ("csv", "tsv", "xlsx"):
            for column in (column for column in columns if column.base not in (str, int)):
                values[column.name] = list(map(column.type.to_cell, values[column.name]))
        optional = [column.name for column in columns if not column.is_required]
        table = Tabulation.of({column.name: values[column.name] for column in columns}, optional)
        return table_chunks(table, container, guard)

    def json_schema(self, references: References) -> dict[str, Any]:
        record = self.benchmark.record
        items = adapter(list_of(record)).json_schema()["$defs"][record.__name__]
        return {"title": f"{self.benchmark.title} results", "type": "array", "minItems": 1, "items": items}


class _RecordLocator(Locator):
    def __init__(self, container: Container, schema: Schema, keys: Mapping[str, str], *, has_other_keys: bool) -> None:
        super().__init__(container.name)
        self._container = container
        self._keys = {"id": keys.get(schema.id.name), "prediction": keys[schema.prediction.name]}
        self._used = set(keys.values())
        self._has_other_keys = has_other_keys

    def place(self, index: int, part: Part) -> Place:
        return self._container.place(index, self._keys[part])

    def span(self, index: int) -> Span:
        return cast(TextContainer, self._container).span(index)

    def replacement(self, index: int, prediction: object) -> Edit:
        return cast(TextContainer, self._container).replacement(index, str(self._keys["prediction"]), prediction)

    def other_content(self, index: int) -> object:
        return self._container.other_content(index, self._used) if self._has_other_keys else None
