"""Reading questions and annotations, streamed in slices because they can be very large."""

import json
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

import orjson
from pydantic import ValidationError

from benchlint.containers.document import Document, read_document
from benchlint.containers.json_cursor import JsonCursor
from benchlint.containers.json_spans import item_spans
from benchlint.containers.json_syntax import JsonError
from benchlint.containers.source import Source
from benchlint.core import progress
from benchlint.core.columns import adapter
from benchlint.core.errors import UsageError
from benchlint.core.findings import Span
from benchlint.core.options import Data, Job, as_path
from benchlint.core.wording import quoted
from benchlint.rules.ids import ExpectedIds
from benchlint.vqa.memory import json_document
from benchlint.vqa.schema import Question

ARRAY_KEYS = ("annotations", "questions", "data")
_TELLING_KEYS = {"question", "answers", "answer"}


class Questions(NamedTuple):
    expected: ExpectedIds
    choices: dict[int, list[str]]


class ReferenceFile:
    """The records of a reference in any of its shapes. Its faults raise UsageError, with their place."""

    def __init__(self, data: Data, role: str) -> None:
        path = as_path(data)
        self._role = role
        self._source = None if path is None else Source(path)
        self._document = json_document(f"<{role}>", data) if path is None else None
        self.name = self._source.name if self._source else f"<{role}>"
        self._slices: list[tuple[Span, int]] = []

    def records(self) -> Iterator[list[Any]]:
        """The records as they are written, many at a time."""
        cursor = self._cursor()
        try:
            if cursor.next_byte() == b"[":
                yield from self._array(cursor)
            elif cursor.next_byte() == b"{":
                for key in cursor.object_keys():
                    if key in ARRAY_KEYS and cursor.next_byte() == b"[" and not self._slices:
                        yield from self._array(cursor)
                    else:
                        cursor.value(json.loads)
            elif cursor.next_byte():
                raise cursor.unexpected("it is not JSON")
            if not self._slices:
                raise self._fault(0, 'it has no records under "annotations", "questions" or "data"')
            cursor.expect_end()
        except JsonError as error:
            raise self._fault(error.offset, error.message) from None

    def validated(self, schema: type, records: list[Any]) -> list[Any]:
        """The records that came last, if the schema accepts them."""
        try:
            return list(adapter(list[schema]).validate_python(records))  # type: ignore[valid-type]
        except ValidationError as error:
            first = error.errors(include_input=False)[0]
        index, *field = first["loc"]
        where = quoted(".".join(map(str, field))) if field else "the record"
        passed = sum(size for _, size in self._slices[:-1])
        raise self.fault_in(passed + int(index), f"{where}: {first['msg'].lower()}")

    def fault_in(self, index: int, message: str) -> UsageError:
        for span, size in self._slices:
            if index < size:
                start, _ = next(islice(item_spans(self._whole().data, span), index, None))
                return self._fault(start, message)
            index -= size
        raise IndexError(index)

    def refuse_repeats(self, ids: list[int]) -> None:
        first: dict[int, int] = {}
        for index, key in enumerate(ids):
            if first.setdefault(key, index) != index:
                raise self.fault_in(index, f"question_id {key} is repeated")

    def _cursor(self) -> JsonCursor:
        if self._source:
            chunks = self._source.chunks()
            head = next(chunks, b"")
            if json.detect_encoding(head) == "utf-8":
                return JsonCursor(head, chunks)
        return JsonCursor(self._whole().data)

    def _array(self, cursor: JsonCursor) -> Iterator[list[Any]]:
        for span, _, records in cursor.slices(orjson.loads):
            if not self._slices and isinstance(records[0], dict) and records[0].keys() & _TELLING_KEYS == {"answer"}:
                raise self._fault(span[0], "it looks like a run; are the two the wrong way round?")
            self._slices.append((span, len(records)))
            yield records
            if self._source:
                progress.advance(self.name, self._source.position, self._source.size)

    def _whole(self) -> Document:
        if self._document is None:
            assert self._source
            self._document = read_document(self._source)
        return self._document

    def _fault(self, offset: int, message: str) -> UsageError:
        return UsageError(f"{self._whole().place((offset, offset))}: cannot be used as the {self._role}: {message}")


def read_questions(data: Data) -> Questions:
    file = ReferenceFile(data, "questions")
    ids, choices = [], {}
    for question in chain.from_iterable(file.validated(Question, records) for records in file.records()):
        ids.append(question["question_id"])
        if question.get("multiple_choices"):
            choices[question["question_id"]] = question["multiple_choices"]
    distinct = dict.fromkeys(ids)
    if len(distinct) < len(ids):
        file.refuse_repeats(ids)
    return Questions(ExpectedIds(file.name, distinct), choices)


def has_choices(job: Job) -> bool:
    """Then the choices dictate how answers are spelt."""
    questions = job.reference("questions", read_questions)
    return bool(questions and questions.choices)
