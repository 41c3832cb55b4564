"""ImageCLEF 2013 annotation runs: a line for each image, with a score and a decision for each concept."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from benchlint.benchmark import Adjustments, Benchmark, Fit
from benchlint.containers.document import Document
from benchlint.containers.table import Table
from benchlint.containers.table_writer import Tabulation
from benchlint.core.columns import adapter
from benchlint.core.errors import UnreadableError, UsageError
from benchlint.core.findings import Findings, Place
from benchlint.core.options import Data, Job
from benchlint.core.runs import Reading
from benchlint.core.wording import listed
from benchlint.metrics.evaluation import Evaluation, Method, Truth
from benchlint.rules.ids import ExpectedIds
from benchlint.shapes.matrix import fields, sniffing, table_columns, writer
from benchlint.shapes.matrix.line_reader import read_lines
from benchlint.shapes.matrix.references import concept_demand, read_ids
from benchlint.shapes.matrix.review import review
from benchlint.shapes.matrix.rules import CONCEPT_COUNT, RULES
from benchlint.shapes.matrix.run import ImageClefRun, packed_rows
from benchlint.shapes.matrix.schema import SPLITS, Line, line_schema
from benchlint.shapes.matrix.wide_reader import read_wide


class ImageClef(Benchmark[ImageClefRun]):
    name = "imageclef"
    title = "ImageCLEF"
    rules = RULES
    splits = SPLITS
    suffixes: Mapping[str, str] = {".txt": "imageclef", ".res": "imageclef"}
    table_forms = ("csv", "csv-long")
    adjustments = ("decisions", "threshold", "top-k")
    reference_options = ("ids", "concepts")

    def text_fit(self, head: str, suffix: str) -> Fit:
        """The format has no mark of its own, so it also takes whatever nothing else does."""
        cells = fields.split_fields(head.lstrip().partition("\n")[0].partition("\r")[0])[:41]
        return Fit.EXACT if len(cells) > 2 and fields.has_pairs(cells, (len(cells) - 1) // 2) else Fit.FAINT

    def table_fit(self, table: Table, job: Job) -> Fit:
        has_id = table_columns.id_column_name(job) in table.names
        if set(table_columns.LONG_COLUMNS).issubset(table.names):
            return Fit.EXACT if has_id else Fit.FAINT
        if any(name.endswith("_decision") for name in table.names):
            # With bare tabs it could as well be a run under a header line.
            return Fit.GOOD if has_id and not table.sheet.plain_tabs else Fit.FAINT
        return Fit.FAINT if "image_id" in table.names else Fit.NONE

    def begins_like_run(self, head: str) -> bool:
        return sniffing.begins_like_run(head)

    def is_certainly_run(self, head: str) -> bool:
        return sniffing.is_certainly_run(head)

    def read_text(self, document: Document, named: str | None, job: Job, findings: Findings) -> Reading[ImageClefRun]:
        return read_lines(document, job, findings)

    def read_table(self, table: Table, job: Job, findings: Findings) -> Reading[ImageClefRun]:
        if len(set(table_columns.LONG_COLUMNS).intersection(table.names)) < 2:
            return read_wide(table, job, findings)
        from benchlint.shapes.matrix.long_reader import LongReader

        return LongReader(table, job, findings).read()

    def read_memory(self, data: object, job: Job, findings: Findings) -> Reading[ImageClefRun] | None:
        if not isinstance(data, bytes | ImageClefRun) and not hasattr(data, "__array__"):
            return None
        from benchlint.shapes.matrix.matrices import read_matrix

        if not isinstance(data, ImageClefRun):
            return read_matrix(data, job, findings)
        run = _in_order(data, *table_columns.concept_order(data.labels(), job, Place(findings.path)))
        labelled = Job({"ids": run.ids, "concepts": run.concepts, "decisions": run.decisions})
        return replace(read_matrix(run.scores, labelled, findings), format=self.name)

    def expected_ids(self, job: Job) -> ExpectedIds | None:
        return job.reference("ids", read_ids)

    def review(self, reading: Reading[ImageClefRun], distinct: int, job: Job, findings: Findings) -> None:
        review(reading, job, findings)

    def aligned(self, readings: Sequence[Reading[ImageClefRun]]) -> list[ImageClefRun]:
        first, runs = readings[0].run, []
        for reading in readings:
            run, place = reading.run, reading.locator.place(0, "id")
            if (run.concepts is None) != (first.concepts is None):
                raise UsageError("only some of the runs name their concepts; pass --concepts to match them")
            if run.concept_count != first.concept_count:
                message = f"the run has {run.concept_count:,} concepts, but the first has {first.concept_count:,}"
                raise UnreadableError(CONCEPT_COUNT, message, place)
            runs.append(
                _in_order(run, table_columns.positions_by_name(first.labels(), run.labels(), place), first.concepts)
            )
        return runs

    def adjusted(self, reading: Reading[ImageClefRun], adjustments: Adjustments, job: Job) -> ImageClefRun:
        if reading.format == "npy" or adjustments.asked(job.options).isdisjoint(self.adjustments):
            return reading.run  # a matrix was decided as it was read, in its own precision
        from benchlint.shapes.matrix.matrices import decided_again

        return decided_again(reading.run, job)

    def text_chunks(self, run: ImageClefRun, format_name: str, job: Job) -> Iterable[bytes]:
        if run.concepts and job.options.get("concepts") is None:
            job.note(f"lines cannot hold the names of the concepts; their order is {listed(run.concepts)}")
        return writer.line_chunks(run)

    def tabulate(self, run: ImageClefRun, form: str) -> Tabulation:
        return writer.long_table(run) if form == "csv-long" else writer.wide_table(run)

    def read_truth(self, truth: Data, job: Job) -> Truth:
        from benchlint.shapes.matrix.truth import read_truth

        return read_truth(truth, job)

    def evaluate(self, reading: Reading[ImageClefRun], truth: Any, method: Method, job: Job) -> Evaluation:
        from benchlint.shapes.matrix.scoring import evaluate

        return evaluate(reading.run, truth, method, job)

    def json_schema(self, job: Job) -> dict[str, Any]:
        demand = concept_demand(job)
        return adapter(line_schema(demand.size) if demand else Line).json_schema() | {"title": "ImageCLEF line"}

    def score_keys(self) -> dict[str, Any]:
        return {
            "ties": str,
            **dict.fromkeys(("mf_samples", "mf_concepts", "map"), float),
            "mf_concepts_unseen": float | None,
            "per_concept": dict[str, dict[str, float]],
            **dict.fromkeys(("images_without_truth", "concepts_without_truth"), int),
        }


def _in_order(run: ImageClefRun, order: list[int], names: tuple[str, ...] | None) -> ImageClefRun:
    if order == list(range(run.concept_count)):
        return replace(run, concepts=names)
    return replace(run, predictions=packed_rows(*(matrix[:, order] for matrix in run.matrices())), concepts=names)
