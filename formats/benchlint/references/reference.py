"""Questions and annotations, read by a benchmark's schema from any containers."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Literal, cast

from benchlint.containers.base import ABSENT, Batch, Container, Keys, reach
from benchlint.containers.memory import RecordBatch
from benchlint.core.errors import UnreadableError, UsageError
from benchlint.core.findings import Findings, Place
from benchlint.core.runs import Id
from benchlint.core.wording import listed, quoted
from benchlint.metrics.evaluation import Metric
from benchlint.references.parts import goes_by_position, in_order, names_of
from benchlint.rules.ids import IdList
from benchlint.rules.values import ColumnReader
from benchlint.schema.annotations import TextsType, is_packed_text
from benchlint.schema.columns import Column, Schema
from benchlint.schema.fields import FILE_NAME, Role

if TYPE_CHECKING:
    from benchlint.core.texts import Integers, TextLists, TextListsBuilder
    from benchlint.references.sorted_ids import SortedIds

Purpose = Literal["truth", "questions", "ids"]
_ONLY_FOR_SCORING = ("references", "category")
_RAW_ANSWERS = "answers.raw_answer"


class Reference(IdList):
    """Its faults raise UsageError, with their place. As questions, its answers are not read."""

    def __init__(
        self,
        containers: Sequence[Container],
        schema: Schema,
        purpose: Purpose,
        ids: list[Id] | None = None,
        *,
        defers_questions: bool = False,
    ) -> None:
        """With `ids`, the one container needs none of its own."""
        containers, self.is_order_known = in_order(containers, schema)
        name = containers[0].name if len(containers) == 1 else f"{containers[0].name} and {len(containers) - 1:,} more"
        super().__init__(name, ids or [])
        self._reads_ids = ids is None
        self._defers_questions = defers_questions
        self._size = 0
        self.containers = containers
        self.schema = schema
        self._purpose = purpose
        self._starts: list[int] = []
        self._digests: dict[type, str] = {}
        self._columns: dict[str, list[object] | None] = {}
        self._values: dict[str, list[object]] = {}
        self._lists: dict[str, TextListsBuilder] = {}
        for container in containers:
            self._starts.append(self._size)
            self._read(container)
        self._refuse_repeats()
        if purpose == "truth":
            self._refuse_unusable(self.answers.vocabulary)

    def with_role(self, role: Role) -> list[object] | None:
        """That field of every item, or None if no item has it."""
        column = next(self.schema.with_role(role), None)
        if column is None:
            return None
        return self._questions if role == "question" and self._defers_questions else self._values.get(column.name)

    @cached_property
    def _questions(self) -> list[object] | None:
        """Their texts outweigh all else that is kept, and a job that shows none needs them only to prove a join."""
        column, texts = next(self.schema.with_role("question")), list[object]()
        for container in self.containers:
            reader = ColumnReader(column, key_in(container, column), container, Findings(container.name))
            if container.find(reader.key) is None:
                texts += [None] * self._size_of(container)
                continue
            for batch in self._batches_again(container, reader.key):
                texts += reader.read(batch)
        return texts if texts.count(None) < len(texts) else None

    @cached_property
    def scored(self) -> list[Id]:
        flags = self.with_role("scored")
        if flags is None or False not in flags:
            return self.ids
        return [key for key, flag in zip(self.ids, flags, strict=True) if flag is not False]

    @property
    def has_answers(self) -> bool:
        return self._purpose == "truth"

    @cached_property
    def answers(self) -> "TextLists":
        return self._lists[self.schema.references.name].finished()

    @cached_property
    def categories(self) -> "dict[str, TextLists]":
        return {column.name: self._lists[column.name].finished() for column in self.schema.with_role("category")}

    @cached_property
    def choices(self) -> Mapping[Id | None, list[str]]:
        lists = cast(list[list[str] | None], self.with_role("choices") or [])
        return {key: choices for key, choices in zip(self.ids, lists, strict=False) if choices}

    @cached_property
    def unstemmed(self) -> "TextLists | None":
        """OK-VQA keeps what its people wrote beside the stems that are scored."""
        from benchlint.core.texts import TextLists

        first = reach(self.containers[0].first_record, _RAW_ANSWERS)
        lists = self.column(_RAW_ANSWERS) if isinstance(first, list) and ABSENT not in first else None
        if lists is None or not all(isinstance(texts, list) and set(map(type, texts)) == {str} for texts in lists):
            return None
        return TextLists.of(cast(list[list[str]], lists))

    def has_all(self, ids: Sequence[Id | None]) -> bool:
        if self._sorted_ids is None:
            return super().has_all(ids)
        return ids == self.ids or self._sorted_ids.rows_of(ids) is not None

    def rows_of(self, ids: Sequence[Id | None]) -> "Integers":
        """For ids that it is known to have."""
        import numpy as np

        if self._sorted_ids is None:
            return np.array([self.positions[key] for key in ids if key is not None], np.intp)
        return cast("Integers", self._sorted_ids.rows_of(ids))

    @cached_property
    def _sorted_ids(self) -> "SortedIds | None":
        if not self.has_answers:  # then nothing else needs numpy
            return None
        from benchlint.references.sorted_ids import SortedIds

        return SortedIds.of(self.ids)

    def takes_for_images(self, ids: Sequence[Id | None]) -> bool:
        """Whether most of a run's ids are no ids of this reference's questions, but of its images."""
        images = self.with_role("image")
        if images is None or ids[:1] == self.ids[:1] or self.has_all(ids[:100]):
            return False
        names = set(map(str, images))
        return 2 * sum(key not in self.positions and str(key) in names for key in ids) > len(ids)

    def column(self, key: str) -> list[object] | None:
        """Any key's values as they are written, or None if the reference lacks it. This reads the files again."""
        if key not in self._columns:
            values: list[object] = []
            for container in self.containers:
                spelling = container.find(key) or key
                for batch in self._batches_again(container, spelling):
                    values += batch.peek(spelling)
            self._columns[key] = values if values.count(ABSENT) < len(values) else None
        return self._columns[key]

    def _batches_again(self, container: Container, key: str) -> Iterator[Batch]:
        size = 0
        try:
            for batch in _batches(container, (key_in(container, self.schema.id), key), Findings(container.name)):
                size += batch.size
                yield batch
        except UnreadableError as error:
            raise self.refusal(error.place, error.message) from None
        if size != self._size_of(container):
            raise UsageError(f"{self.name} has changed since it was read")

    def _size_of(self, container: Container) -> int:
        number = self.containers.index(container)
        return [*self._starts, self._size][number + 1] - self._starts[number]

    def digest(self, metric: Metric) -> str:
        if type(metric) not in self._digests:
            self._digests[type(metric)] = metric.digest(self.ids, self.answers)
        return self._digests[type(metric)]

    def place(self, index: int) -> Place:
        number = bisect_right(self._starts, index) - 1
        return self.containers[number].place(index - self._starts[number] + self.containers[number].has_preamble)

    def refusal(self, place: Place, message: str) -> UsageError:
        return UsageError(f"{place}: cannot be used as the {self._purpose}: {message}")

    def _read(self, container: Container) -> None:
        findings = Findings(container.name, cap=1)
        columns = [self.schema.id, *self.schema.with_role("references")]
        columns += [column for column in self.schema.columns if column not in columns]
        if self._defers_questions:
            columns = [column for column in columns if column.type.role != "question"]
        if not self.has_answers:
            columns = [column for column in columns if column.type.role not in _ONLY_FOR_SCORING]
        is_numbered = goes_by_position(container, self.schema)
        if is_numbered or not self._reads_ids:
            columns.remove(self.schema.id)
        readers = [
            ColumnReader(column, key_in(container, column), container, findings, is_lenient=True) for column in columns
        ]
        keys = tuple(reader.key for reader in readers)
        try:
            for batch in _batches(container, (self.schema.id.name, *keys) if is_numbered else keys, findings):
                for reader in readers:
                    self._add(reader, batch, container)
                    self._raise_first(findings)
                    if reader.absent:
                        raise self._lack(reader, batch, container)
                self._size += batch.size
        except UnreadableError as error:
            raise self.refusal(error.place, error.message) from None
        self._raise_first(findings)
        if is_numbered and self._reads_ids:
            self.ids += range(self._starts[-1], self._size)
        if self._size == self._starts[-1]:
            raise self.refusal(Place(container.name), "it has no records")

    def _add(self, reader: ColumnReader, batch: Batch, container: Container) -> None:
        column = reader.column
        if column.type.role == "id":
            self.ids += cast(list[Id], reader.read(batch))
        elif column.type.role in _ONLY_FOR_SCORING:
            from benchlint.core.texts import TextListsBuilder

            if column.name not in self._lists:
                self._lists[column.name] = TextListsBuilder()
            if FILE_NAME in column.keys and len(self.containers) > 1 and container.find(reader.key) is None:
                self._lists[column.name].extend([1] * batch.size, [names_of(self.containers)[container]] * batch.size)
            else:
                reader.read_lists(batch, self._lists[column.name])
        else:
            values = reader.read(batch)
            if column.name in self._values or values.count(None) < len(values):
                if column.name not in self._values:
                    self._values[column.name] = [None] * self._size
                self._values[column.name] += values

    def _raise_first(self, findings: Findings) -> None:
        for finding in findings.listed:
            if finding.rule in findings.blocking and finding.fix is None:
                raise self.refusal(Place(finding.path, finding.line, finding.column), finding.message)

    def _lack(self, reader: ColumnReader, batch: Batch, container: Container) -> UsageError:
        index = reader.absent[0]
        record = batch.record(index)
        record = container.first_record if isinstance(record, Mapping) and not record else record
        keys = list(record) if isinstance(record, Mapping) else []
        place = container.place(batch.first + index)
        if reader.column.type.role == "id":
            return self.refusal(place, f"the record has no id ({quoted(reader.key)}), only {listed(keys, 8)}")
        if isinstance(reach(record, "label"), Mapping):
            message = 'its "label" holds soft scores, as LXMERT writes them, from which the answers cannot be recovered'
            return self.refusal(place, f"{message}. Pass the annotations; this file serves as --questions")
        if self._size + index == self._starts[-1]:
            return self.refusal(place, f"it has no answers, only {listed(keys, 8)}; is it a test or question file?")
        return self.refusal(place, "this record has no answers")

    def _refuse_unusable(self, answers: Sequence[str]) -> None:
        if not "".join(answers).strip():
            raise self.refusal(self.place(0), "it has no answers, as they are all empty; is it a test split?")
        if len(answers) > 1 and all(map(is_packed_text, answers)):
            message = f"every answer stands in brackets and quotes, such as {quoted(answers[0])}"
            raise self.refusal(self.place(0), f"{message}; write one answer bare, and several as a list in [ ]")

    def _refuse_repeats(self) -> None:
        has_repeats = self._sorted_ids.has_repeats() if self._sorted_ids else len(set(self.ids)) < len(self.ids)
        if not has_repeats:
            return
        first: dict[Id, int] = {}
        for index, key in enumerate(self.ids):
            if first.setdefault(key, index) != index:
                raise self.refusal(self.place(index), f"the id {quoted(key)} is repeated from {self.place(first[key])}")


def _batches(container: Container, keys: Keys, findings: Findings) -> Iterator[Batch]:
    for batch in container.batches(keys, findings):
        if container.has_preamble and batch.first == 0 and isinstance(batch, RecordBatch):
            batch.drop_first()
        if batch.size:
            yield batch


def key_in(container: Container, column: Column) -> str:
    """The first of a field's keys that the container has. For a list of objects, it reaches to their texts."""
    for key in filter(None, map(container.find, column.keys)):
        value = reach(container.first_record, key)
        if isinstance(column.type, TextsType):
            is_objects = isinstance(value, list) and bool(value) and isinstance(value[0], dict)
            # Hugging Face keeps a Sequence of objects as one object of lists.
            if is_objects or (isinstance(value, dict) and isinstance(value.get(column.type.inner_key), list)):
                return f"{key}.{column.type.inner_key}"
        if not isinstance(value, dict):
            return key
    return column.name
