"""A score and a decision for every image and concept: as lines, as a wide or a long table, or as arrays."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any, cast

from benchlint.containers.column_sheet import ColumnSheet
from benchlint.containers.document import Document
from benchlint.containers.table.guard import Guard
from benchlint.containers.table.records import TableRecords
from benchlint.core.errors import UnreadableError, UsageError
from benchlint.core.findings import Findings
from benchlint.core.options import Settings
from benchlint.core.reading import Reading, concatenated
from benchlint.core.runs import ImageClefRun, Run
from benchlint.core.wording import counted
from benchlint.reading.matrix.concepts import concept_demand, in_order, positions_by_name
from benchlint.reading.matrix.table_columns import LONG_COLUMNS, id_column_name
from benchlint.reading.opening import Array, Content, Fit
from benchlint.reading.references import References
from benchlint.rules.lines import CONCEPT_COUNT, UNKNOWN_CONCEPT_COUNT
from benchlint.schema.columns import adapter
from benchlint.shapes.base import Likeness, Shape


class Matrix(Shape):
    """Its parts are imported on demand, as a command for another benchmark should not wait for them."""

    def fit(self, names: Collection[str], settings: Settings) -> Fit:
        has_id = id_column_name(self.benchmark.schema, settings) in names
        if set(LONG_COLUMNS).issubset(names):
            return Fit.EXACT if has_id else Fit.FAINT
        if any(name.endswith("_decision") for name in names):
            return Fit.GOOD if has_id else Fit.FAINT
        return Fit(self.benchmark.schema.id.name in names)

    def likeness(self, name: str, head: str) -> Likeness:
        from benchlint.shapes.matrix import sniffing

        return sniffing.likeness(head, [split.concepts for split in self.benchmark.splits.values()])

    def read(self, content: Content, references: References, findings: Findings) -> Reading:
        if isinstance(content, Document):
            from benchlint.reading.matrix.lines import read_lines

            return read_lines(content, references, findings)
        if isinstance(content, Array):
            from benchlint.reading.matrix.arrays import read_array

            return read_array(content.data, references, findings)
        if isinstance(content, TableRecords):
            table, guard = content.table, content.guard
        else:
            table, guard = ColumnSheet(content).table(), Guard(enabled=False)
        if len(set(LONG_COLUMNS).intersection(table.names)) < 2:
            from benchlint.reading.matrix.wide_table import read_wide

            return read_wide(table, guard, references, findings)
        from benchlint.reading.matrix.long_table import LongReader

        return LongReader(table, guard, references, findings).read()

    def merged(self, readings: Sequence[Reading]) -> Reading:
        """Concepts are matched by name."""
        first, aligned = _as_run(readings[0]), []
        for reading in readings:
            run, place = _as_run(reading), reading.locator.place(0, "id")
            if (run.concepts is None) != (first.concepts is None):
                raise UsageError("only some of the runs name their concepts; pass --concepts to match them")
            if run.concept_count != first.concept_count:
                message = f"the run has {run.concept_count:,} concepts, but the first has {first.concept_count:,}"
                raise UnreadableError(CONCEPT_COUNT, message, place)
            order = positions_by_name(first.labels(), run.labels(), place)
            aligned.append(replace(reading, predictions=in_order(run, order, first.concepts).predictions))
        return concatenated(aligned)

    def review(self, reading: Reading, references: References, findings: Findings) -> None:
        if concept_demand(references):
            return
        findings.unchecked.append("concepts not checked: pass --concepts or --split")
        sizes = [split.concepts for split in self.benchmark.splits.values()]
        if sizes and reading.concept_count not in sizes and not reading.concepts and any(reading.predictions):
            message = f"the run has {counted(reading.concept_count, 'concept')}; the task has "
            findings.add(UNKNOWN_CONCEPT_COUNT, message + " or ".join(map(str, sizes)))

    def run(self, reading: Reading, references: References) -> ImageClefRun:
        run = _as_run(reading)
        # A matrix was decided as it was read, in its own precision.
        if reading.format == "npy" or references.settings.given().isdisjoint(("decisions", "threshold", "top_k")):
            return run
        from benchlint.reading.matrix.arrays import decided_again

        return decided_again(run, references)

    def chunks(self, run: Run[Any, Any], container: str, guard: Guard, *, is_long: bool) -> Iterable[bytes]:
        from benchlint.containers.writer import table_chunks
        from benchlint.shapes.matrix import writer

        lines, id_key = cast(ImageClefRun, run), self.benchmark.schema.id.name
        if container == "lines":
            return writer.line_chunks(lines)
        table = writer.long_table(lines, id_key) if is_long else writer.wide_table(lines, id_key)
        return table_chunks(table, container, guard)

    def json_schema(self, references: References) -> dict[str, Any]:
        from benchlint.reading.matrix.rows import counted_schema

        demand = concept_demand(references)
        line = counted_schema(self.benchmark.schema, demand.size) if demand else self.benchmark.record
        return adapter(line).json_schema() | {"title": f"{self.benchmark.title} line"}


def _as_run(reading: Reading) -> ImageClefRun:
    ids, rows = cast(list[str], reading.ids), cast(list[bytes], reading.predictions)
    return ImageClefRun(ids, rows, reading.concept_count, reading.concepts)
