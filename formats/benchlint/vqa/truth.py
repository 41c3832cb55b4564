"""The people's answers to each question, held as numbers into one vocabulary."""

import hashlib
import zlib
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from benchlint.core.coded import Coded, Integers
from benchlint.core.columns import column_of, rejected
from benchlint.core.options import Data
from benchlint.rules.ids import ExpectedIds
from benchlint.vqa.references import ReferenceFile
from benchlint.vqa.schema import Annotation, HumanAnswer, PlainAnnotation
from benchlint.vqa.values import described


class VqaTruth:
    def __init__(self, data: Data) -> None:
        file = ReferenceFile(data, "truth")
        self.ids: list[int] = []
        self.answers, self.question_types, self.answer_types = Coded(), Coded(), Coded()
        sizes: list[int] = []
        for records in file.records():
            sizes += self._add(records, file)
        self.sizes: Integers = np.array(sizes, np.intc)
        """How many people answered each question."""
        self.starts: Integers = self.sizes.cumsum() - self.sizes
        self.expected = ExpectedIds(file.name, dict.fromkeys(self.ids))
        if len(self.expected.ids) < len(self.ids):
            file.refuse_repeats(self.ids)
        self._validate_texts(file)
        if self.sizes.min() < 2:
            message = "a question needs two or more answers, as accuracy leaves each out in turn"
            raise file.fault_in(int(self.sizes.argmin()), message)

    def _add(self, records: list[Any], file: ReferenceFile) -> list[int]:
        """Take the records apart into columns, and return how many answers each has.

        Validating columns and distinct texts is quicker than validating records.
        """
        schema: type = Annotation
        try:
            ids, lists = [record["question_id"] for record in records], [record["answers"] for record in records]
            if rejected(column_of(Annotation, "question_id"), ids) or set(map(type, lists)) != {list}:
                raise TypeError
            if isinstance(next(chain.from_iterable(lists), None), str):
                schema = PlainAnnotation
                self.answers.extend(list(chain.from_iterable(lists)))
            else:
                self.answers.extend([given["answer"] for answers in lists for given in answers])
            self.question_types.extend([record.get("question_type") for record in records])
            self.answer_types.extend([record.get("answer_type") for record in records])
        except (KeyError, TypeError):
            file.validated(schema, records)  # which says what is wrong, and where
            raise
        self.ids += ids
        return list(map(len, lists))

    def _validate_texts(self, file: ReferenceFile) -> None:
        for schema, key, column in (
            (HumanAnswer, "answer", self.answers),
            (Annotation, "question_type", self.question_types),
            (Annotation, "answer_type", self.answer_types),
        ):
            for code in rejected(column_of(schema, key), column.texts):
                at = int(np.argmax(column.codes == code))
                question = int(np.searchsorted(self.starts, at, "right")) - 1 if column is self.answers else at
                raise file.fault_in(question, f'"{key}" is {described(column.texts[code])}; it must be a string')

    def references_of(self, questions: Integers) -> tuple[Integers, Integers]:
        """The answers to some questions, given in rising order, and where each question's answers start."""
        if len(questions) == len(self.ids):
            return self.answers.codes, self.starts
        sizes = self.sizes[questions]
        starts = sizes.cumsum() - sizes
        return self.answers.codes[np.repeat(self.starts[questions] - starts, sizes) + np.arange(sizes.sum())], starts

    def references(self, question: int) -> list[str]:
        start = self.starts[question]
        return [self.answers.texts[code] for code in self.answers.codes[start : start + self.sizes[question]].tolist()]

    @cached_property
    def digest(self) -> str:
        checksums = np.array(list(map(zlib.crc32, map(str.encode, self.answers.texts))), np.uint32)
        sums = np.add.reduceat(checksums[self.answers.codes], self.starts, dtype=np.uint32)
        ids = np.array(self.ids, "<i8")
        order = ids.argsort()
        return hashlib.sha256(ids[order].tobytes() + sums[order].astype("<u4").tobytes()).hexdigest()[:8]
