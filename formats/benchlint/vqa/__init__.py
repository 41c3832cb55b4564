"""VQA results: a JSON array of question ids with answers."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from benchlint.benchmark import Adjustments, Benchmark, Fit
from benchlint.containers.document import Document
from benchlint.containers.json_spans import members, value_end
from benchlint.containers.table import Table
from benchlint.containers.table_writer import Tabulation
from benchlint.core.columns import adapter
from benchlint.core.findings import Findings
from benchlint.core.options import Data, Job
from benchlint.core.runs import Reading
from benchlint.metrics.evaluation import Evaluation, Method, Truth
from benchlint.rules.ids import ExpectedIds
from benchlint.vqa import adjusting, review, writer
from benchlint.vqa.json_reader import JsonReader
from benchlint.vqa.memory import json_document
from benchlint.vqa.references import read_questions
from benchlint.vqa.rules import RULES
from benchlint.vqa.run import VqaRun
from benchlint.vqa.schema import SPLITS, Result
from benchlint.vqa.table_reader import TableReader, column_keys

LONGEST_CUT_RECORD = 1024


class Vqa(Benchmark[VqaRun]):
    name = "vqa"
    title = "VQA"
    rules = RULES
    splits = SPLITS
    suffixes: Mapping[str, str] = {".json": "vqa", ".jsonl": "jsonl", ".ndjson": "jsonl"}
    adjustments = ("pad", "tidy")
    reference_options = ("questions",)

    def text_fit(self, head: str, suffix: str) -> Fit:
        return Fit.GOOD if suffix in self.suffixes or head.lstrip().startswith(("[", "{")) else Fit.NONE

    def table_fit(self, table: Table, job: Job) -> Fit:
        keys = column_keys(job)
        return (Fit.NONE, Fit.FAINT, Fit.EXACT)[len({keys.id, keys.answer}.intersection(table.names))]

    def begins_like_run(self, head: str) -> bool:
        text = head.lstrip().removeprefix("[").lstrip().encode()
        if text.startswith(b"{"):
            if value_end(text, 0) is None and len(text) > LONGEST_CUT_RECORD:
                return False  # further keys may follow
            keys = {member.key for member in members(text, 0)}
        else:
            keys = {cell.strip('" ') for cell in re.split("[,;\t]", re.split("[\r\n]", head, maxsplit=1)[0])}
        return keys == {"question_id", "answer"}

    def read_text(self, document: Document, named: str | None, job: Job, findings: Findings) -> Reading[VqaRun]:
        return JsonReader(document, named, job, findings).read()

    def read_table(self, table: Table, job: Job, findings: Findings) -> Reading[VqaRun]:
        return TableReader(table, job, findings).read()

    def read_memory(self, data: object, job: Job, findings: Findings) -> Reading[VqaRun] | None:
        if isinstance(data, VqaRun):
            data, job = data.records(), Job({}, parent=job)
        if not isinstance(data, list | tuple | Mapping):
            return None
        return self.read_text(json_document(findings.path, data), None, job, findings)

    def expected_ids(self, job: Job) -> ExpectedIds | None:
        questions = job.reference("questions", read_questions)
        return questions.expected if questions else None

    def check_references(self, reading: Reading[VqaRun], job: Job, findings: Findings) -> None:
        review.check_choices(reading, job, findings)

    def review(self, reading: Reading[VqaRun], distinct: int, job: Job, findings: Findings) -> None:
        review.review_size(distinct, job, findings)
        review.AnswerReview(reading, findings).report(job)

    def adjusted(self, reading: Reading[VqaRun], adjustments: Adjustments, job: Job) -> VqaRun:
        run = adjusting.tidied(reading.run, job) if adjustments.tidy else reading.run
        return run if adjustments.pad is None else adjusting.padded(run, adjustments.pad, job)

    def text_chunks(self, run: VqaRun, format_name: str, job: Job) -> Iterable[bytes]:
        return writer.json_chunks(run, lines=format_name == "jsonl")

    def tabulate(self, run: VqaRun, form: str) -> Tabulation:
        return writer.tabulate(run)

    def read_truth(self, truth: Data, job: Job) -> Truth:
        from benchlint.vqa.truth import VqaTruth

        return job.load(truth, VqaTruth)

    def evaluate(self, reading: Reading[VqaRun], truth: Any, method: Method, job: Job) -> Evaluation:
        from benchlint.vqa.scoring import evaluate

        return evaluate(reading, truth, method, job)

    def json_schema(self, job: Job) -> dict[str, Any]:
        array = adapter(list[Result]).json_schema()
        return {"title": "VQA results", "type": "array", "minItems": 1, "items": array["$defs"]["Result"]}

    def score_keys(self) -> dict[str, Any]:
        figures = dict[str, float]
        tables = dict.fromkeys(("per_answer_type", "per_question_type", "other_protocols"), figures)
        return {"protocol": str, "accuracy": float, **tables, "points_lost": dict[str, figures]}
