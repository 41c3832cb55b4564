"""Finding the benchmark's ids for a run that lacks them. An inferred join counts only once it is proved."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from benchlint.core.errors import UsageError
from benchlint.core.reading import IdKind, Reading
from benchlint.core.wording import quoted
from benchlint.fields.annotations import TextsType
from benchlint.references.reference import Reference
from benchlint.schema import Schema

Rows = Sequence[int | None]
"""For each record, its item's position in the reference."""


class Evidence:
    """What a run says of its items: their prompts, and their references."""

    def __init__(self, reading: Reading, schema: Schema) -> None:
        question = next(schema.with_role("question"), None)
        self._answers = next(schema.with_role("references"))
        self._carried = reading.carried
        self.prompts = [_folded(text) for text in reading.carried.get(question.name, ())] if question else []
        self.has_references = self._answers.name in reading.carried

    @cached_property
    def references(self) -> list[list[str]]:
        field = self._answers.type
        lists = map(field.as_list, self._carried.get(self._answers.name, ())) if isinstance(field, TextsType) else ()
        return [_comparable(texts) if isinstance(texts, list) else [] for texts in lists]

    def can_test(self, reference: Reference) -> bool:
        has_questions = bool(self.prompts) and reference.with_role("question") is not None
        return has_questions or (self.has_references and reference.has_answers)

    def unproved(self, rows: Rows, reference: Reference) -> list[int]:
        """The records whose prompt lacks their item's question, and whose references are not the item's either."""
        questions = reference.with_role("question") if self.prompts else None
        doubtful = []
        for index, row in enumerate(rows):
            question = _folded(questions[row]) if questions and row is not None else ""
            if not question or question not in self.prompts[index]:
                doubtful.append(index)
        return self.differing(doubtful, rows, reference) if self.has_references and reference.has_answers else doubtful

    def differing(self, indexes: Sequence[int], rows: Rows, reference: Reference) -> list[int]:
        """Those of these records whose own references are not the reference's."""
        pairs = ((index, rows[index]) for index in indexes)
        return [
            index
            for index, row in pairs
            if row is None or self.references[index] != _comparable(reference.answers[row])
        ]


def _folded(text: object) -> str:
    return text.strip().casefold() if isinstance(text, str) else ""


def _comparable(texts: Sequence[object]) -> list[str]:
    return sorted(map(_folded, texts))


def joined(reading: Reading, references: Sequence[Reference]) -> Reading:
    """The reading under the ids of the first reference to which a join can be proved."""
    evidence = Evidence(reading, references[0].schema)
    closest: tuple[list[int], Rows, Reference] | None = None
    for reference in filter(evidence.can_test, references):
        for rows in _candidates(reading, reference):
            unproved = evidence.unproved(rows, reference)
            if not unproved:
                return replace(
                    reading, ids=[reference.ids[row] for row in rows if row is not None], id_kind=IdKind.REAL
                )
            if closest is None or len(unproved) < len(closest[0]):
                closest = unproved, rows, reference
    raise UsageError(_untestable(reading, references) if closest is None else _disproved(reading, *closest))


def _candidates(reading: Reading, reference: Reference) -> Iterator[Rows]:
    if reading.id_kind is IdKind.REAL:
        yield [None if key is None else reference.positions.get(key) for key in reading.ids]
    else:
        yield _by_row(reading, reference, first=0)


def _by_row(reading: Reading, reference: Reference, first: int) -> Rows:
    """A harness counts only the items that are scored."""
    scored = reference.scored
    rows = [key - first if type(key) is int and first <= key < first + len(scored) else None for key in reading.ids]
    if scored is reference.ids:
        return rows
    return [None if row is None else reference.positions[scored[row]] for row in rows]


def _untestable(reading: Reading, references: Sequence[Reference]) -> str:
    names = " or ".join(reference.name for reference in references)
    return (
        f"{reading.locator.name} has {reading.id_kind.value}, and nothing in {names} can prove which item each record "
        "is for; pass --questions with a file that has the questions' texts"
    )


def _disproved(reading: Reading, unproved: list[int], rows: Rows, reference: Reference) -> str:
    index, questions = unproved[0], reference.with_role("question")
    row = rows[index]
    if row is None:
        cause = "this one has no counterpart there"
    elif questions:
        cause = f"this one is not about the question {quoted(questions[row])} of {reference.place(row)}"
    else:
        cause = f"this one has other references than the question at {reference.place(row)}"
    return (
        f"{reading.locator.place(index, 'id')}: {len(unproved):,} of {len(reading):,} records cannot be matched to a "
        f"question of {reference.name}: {cause}. Is it the same split, whole and in the same order?"
    )
