"""The people's answers to each question, held as numbers into one vocabulary."""

import hashlib
import re
import zlib
from functools import cached_property
from itertools import chain
from operator import itemgetter

import numpy as np

from benchlint.core.coded import Coded, Integers
from benchlint.core.ids import ExpectedIds
from benchlint.core.options import Data
from benchlint.vqa.references import ReferenceFile
from benchlint.vqa.schema import Annotation, PlainAnnotation


class VqaTruth:
    def __init__(self, data: Data) -> None:
        file = ReferenceFile(data, "truth")
        self.ids: list[int] = []
        self.answers, self.question_types, self.answer_types = Coded(), Coded(), Coded()
        self._are_objects = True
        sizes: list[int] = []
        for records in file.records(self._schema_for):
            self.ids += map(itemgetter("question_id"), records)
            self.question_types.extend([record.get("question_type") for record in records])
            self.answer_types.extend([record.get("answer_type") for record in records])
            lists = list(map(itemgetter("answers"), records))
            sizes += map(len, lists)
            answers = chain.from_iterable(lists)
            self.answers.extend(map(itemgetter("answer"), answers) if self._are_objects else answers)
        self.sizes: Integers = np.array(sizes, np.intc)
        """How many people answered each question."""
        self.starts: Integers = self.sizes.cumsum() - self.sizes
        self.expected = ExpectedIds(file.name, dict.fromkeys(self.ids))
        if len(self.expected.ids) < len(self.ids):
            file.refuse_repeats(self.ids)
        if self.sizes.min() < 2:
            message = "a question needs two or more answers, as accuracy leaves each out in turn"
            raise file.fault_in(int(self.sizes.argmin()), message)

    def _schema_for(self, start: bytes) -> type:
        self._are_objects = not re.search(rb'"answers"\s*:\s*\[\s*"', start)
        return Annotation if self._are_objects else PlainAnnotation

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
