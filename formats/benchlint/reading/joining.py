"""Finding the benchmark's ids for a run that lacks them. An inferred join counts only once it is proved."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import repeat
from operator import itemgetter
from typing import Any, cast

from benchlint.benchmarks.declaration import Benchmark
from benchlint.core.errors import UsageError
from benchlint.core.findings import Findings, Place
from benchlint.core.reading import IdKind, Reading
from benchlint.core.runs import Id
from benchlint.core.wording import quoted
from benchlint.reading.harnesses import LLAVA
from benchlint.references.reference import Reference
from benchlint.schema.annotations import TextsType
from benchlint.schema.columns import Column, Schema
from benchlint.schema.ids import ID_TYPE, RowNumberType

Rows = Sequence[int | None]
"""For each record, its item's position in the reference."""


class Evidence:
    """What a run says of its items: their prompts, and their references."""

    def __init__(self, reading: Reading, schema: Schema) -> None:
        question = next(schema.with_role("question"), None)
        self._answers = schema.references
        self._carried = reading.carried
        image = next(schema.with_role("image"), None)
        self._images = reading.carried.get(image.name, ()) if image else ()
        self._prompts = reading.carried.get(question.name, ()) if question else ()
        self.has_references = self._answers.name in reading.carried

    @cached_property
    def prompts(self) -> list[str]:
        return list(map(_folded, self._prompts))

    @cached_property
    def references(self) -> list[tuple[str, ...]]:
        field = self._answers.type
        lists = map(field.as_list, self._carried.get(self._answers.name, ())) if isinstance(field, TextsType) else ()
        return [_comparable(texts) if isinstance(texts, list) else () for texts in lists]

    def can_test(self, reference: Reference) -> bool:
        has_questions = bool(self._prompts) and reference.with_role("question") is not None
        return has_questions or self.can_compare(reference)

    def unproved(self, rows: Rows, reference: Reference) -> list[int]:
        """The records whose prompt lacks their item's question, and whose references are not the item's either."""
        questions = reference.with_role("question") if self.prompts else None
        doubtful = []
        for index, row in enumerate(rows):
            question = _folded(questions[row]) if questions and row is not None else ""
            if not question or question not in self.prompts[index]:
                doubtful.append(index)
        if self.can_compare(reference):
            doubtful = self.differing(doubtful, rows, reference)
        return sorted({*doubtful, *self.misplaced(rows, reference)})

    def can_compare(self, reference: Reference) -> bool:
        return self.has_references and reference.has_answers

    def misplaced(self, rows: Rows, reference: Reference) -> list[int]:
        """The records that name the image of another item. An image that is spelt otherwise shows nothing."""
        images = list(map(str, reference.with_role("image") or ())) if self._images else []
        known = set(images)
        return [
            index
            for index, (image, row) in enumerate(zip(map(str, self._images), rows, strict=False))
            if row is not None and image in known and image != images[row]
        ]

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


def _comparable(texts: Sequence[object]) -> tuple[str, ...]:
    return tuple(sorted(map(_folded, texts)))


def identified(reading: Reading, references: Sequence[Reference], benchmark: Benchmark, findings: Findings) -> Reading:
    """The reading under the benchmark's ids, if it has them or the references give them."""
    if reading.id_kind is IdKind.CLAIMED:
        return _confirmed(reading, references, benchmark.truth_schema.id, findings)
    if not references:
        return reading
    if benchmark.goes_by_row:
        return _tested_rows(reading, references, benchmark.truth_schema)
    return reading if reading.id_kind is IdKind.REAL else joined(reading, references)


def _tested_rows(reading: Reading, references: Sequence[Reference], schema: Schema) -> Reading:
    """Rows fit any reference of their number, in whatever order, so they are put to the test where they can be."""
    evidence = Evidence(reading, schema)
    # A join to the questions says nothing of the order of the truth, which comes last.
    proved = [joined(reading, [reference]) for reference in filter(evidence.can_test, references)]
    if proved:
        return proved[-1]
    if reading.id_kind is not IdKind.REAL:
        return joined(reading, references)
    for reference in references:
        rows = _looked_up(reading.ids, reference.positions)
        misplaced = evidence.misplaced(rows, reference)
        if misplaced:
            raise UsageError(_disproved(reading, misplaced, rows, reference))
        if isinstance(schema.id.type, RowNumberType) and not reference.is_order_known:
            raise UsageError(
                f"{reading.locator.name} goes by row, but nothing tells which file of the reference comes first; "
                f"give that one a name with {quoted(schema.id.type.first_file)} in it"
            )
    return reading


def _confirmed(reading: Reading, references: Sequence[Reference], column: Column, findings: Findings) -> Reading:
    """Ids that are known to be real need no proof. If they turn out not to be, a join may still be proved."""
    ids = _as_ids(reading.ids, column)
    if references and not references[0].has_all(ids):
        with suppress(UsageError):
            return joined(reading, references)

    def describe(index: int) -> tuple[str, Place]:
        written = reading.ids[index]
        return column.type.complaint("the id", written, column.demand(written)), reading.locator.place(index, "id")

    unreadable = [index for index, key in enumerate(ids) if key is None]
    findings.add_each(ID_TYPE, unreadable, describe, remedy="Is it a run for another benchmark? See --benchmark.")
    return replace(reading, ids=ids, id_kind=IdKind.REAL, unreadable_ids=len(unreadable))


def _as_ids(written: Sequence[Id | None], column: Column) -> list[Id | None]:
    """None for those that cannot be one. lmms-eval writes OK-VQA's ids as file names."""
    values: list[object] = list(written)
    for index in column.refused(values):
        value = values[index]
        values[index] = column.type.repaired(value.removesuffix(".jpg") if isinstance(value, str) else value)
    for index in column.refused(values):
        values[index] = None
    return cast(list[Id | None], values)


def joined(reading: Reading, references: Sequence[Reference]) -> Reading:
    """The reading under the ids of the first reference to which a join can be proved."""
    evidence = Evidence(reading, references[0].schema)
    closest: tuple[list[int], Rows, Reference] | None = None
    for reference in filter(evidence.can_test, references):
        proved: list[tuple[int, Rows]] = []
        for rows in _candidates(reading, reference, evidence):
            unproved = evidence.unproved(rows, reference)
            if unproved:
                if closest is None or len(unproved) < len(closest[0]):
                    closest = unproved, rows, reference
                continue
            # Questions repeat, so several joins may pass. The references then tell which is meant.
            differing = evidence.differing(range(len(rows)), rows, reference) if evidence.can_compare(reference) else []
            proved.append((len(differing), rows))
            if not differing:
                break
        if proved:
            _, rows = min(proved, key=itemgetter(0))
            return replace(reading, ids=[reference.ids[row] for row in rows if row is not None], id_kind=IdKind.REAL)
    if closest is not None:
        raise UsageError(_disproved(reading, *closest))
    ids, id_type = _as_ids(reading.ids, references[0].schema.id), references[0].schema.id.type
    is_inferred = reading.id_kind is not IdKind.OWN_OR_IMAGE or isinstance(id_type, RowNumberType)
    if is_inferred or not references[0].has_all(ids):
        raise UsageError(_untestable(reading, references))
    return replace(reading, ids=ids, id_kind=IdKind.REAL)  # all of them are the reference's own: nothing is inferred


def _candidates(reading: Reading, reference: Reference, evidence: Evidence) -> Iterator[Rows]:
    """Each way in which the records may stand for the reference's items, the most direct first."""
    goes_by_row = reading.id_kind in (IdKind.ROW, IdKind.POSITION)
    if goes_by_row:
        yield _by_row(reading, reference, first=0)
    if reading.id_kind is IdKind.POSITION and len(reading) == len(reference.ids):
        yield range(len(reading))  # with the items that are not scored
    yield _looked_up(_as_ids(reading.ids, reference.schema.id), reference.positions)
    if goes_by_row or reading.id_kind is IdKind.REAL:
        return
    own_ids = reference.column(LLAVA.own_id) if reference.schema.id.name != LLAVA.own_id else None
    if own_ids:
        yield _looked_up(map(str, reading.ids), {str(key): row for row, key in enumerate(own_ids)})
    images = reference.with_role("image")
    if images and evidence.prompts:
        yield _by_question(map(str, reading.ids), map(str, images), reference, evidence)
    if reading.id_kind is not IdKind.CLAIMED:
        yield _by_row(reading, reference, first=0)
        yield _by_row(reading, reference, first=1)
    if reading.id_kind is IdKind.OWN and evidence.prompts:
        yield _by_text(reference, evidence)


def _looked_up(keys: Iterable[object], rows: Mapping[Any, int]) -> Rows:
    return list(map(rows.get, keys))


def _by_question(own_images: Iterable[str], images: Iterable[str], reference: Reference, evidence: Evidence) -> Rows:
    """The longest of its image's questions that a prompt holds. Equal ones are taken in turn."""
    questions = list(map(_folded, reference.with_role("question") or [None] * len(reference.ids)))
    of_image: dict[str, list[int]] = {}
    for row, image in enumerate(images):
        of_image.setdefault(image, []).append(row)
    rows, taken = list[int | None](), set[int]()
    for image, prompt in zip(own_images, evidence.prompts, strict=True):
        held = [row for row in of_image.get(image, ()) if questions[row] in prompt]
        if not held:
            rows.append(None)
            continue
        length = max(len(questions[row]) for row in held)
        longest = [row for row in held if len(questions[row]) == length]
        chosen = next((row for row in longest if row not in taken), longest[0])
        rows.append(chosen)
        taken.add(chosen)
    return rows


def _by_text(reference: Reference, evidence: Evidence) -> Rows:
    """By the question alone, and its references if both sides have them. One that is asked twice matches nothing."""
    questions = map(_folded, reference.with_role("question") or ())
    has_references = evidence.can_compare(reference)
    theirs = map(_comparable, reference.answers) if has_references else repeat(())
    ours = evidence.references if has_references else repeat(())
    items = list(zip(questions, theirs, strict=False))
    times = Counter(items)
    return _looked_up(
        zip(evidence.prompts, ours, strict=False), {it: row for row, it in enumerate(items) if times[it] == 1}
    )


def _by_row(reading: Reading, reference: Reference, first: int) -> Rows:
    """A harness counts only the items that are scored."""
    scored = reference.scored
    rows = [key - first if type(key) is int and first <= key < first + len(scored) else None for key in reading.ids]
    if scored is reference.ids:
        return rows
    return [None if row is None else reference.positions[scored[row]] for row in rows]


def _untestable(reading: Reading, references: Sequence[Reference]) -> str:
    names = " or ".join(reference.name for reference in references)
    are_images = any(reference.takes_for_images(reading.ids) for reference in references)
    return (
        f"{reading.locator.name} has {'the ids of images' if are_images else reading.id_kind.value}, and nothing in "
        f"{names} can prove which question each record is for; pass --questions with a file that has their texts"
    )


def _disproved(reading: Reading, unproved: list[int], rows: Rows, reference: Reference) -> str:
    index, questions = unproved[0], reference.with_role("question")
    row = rows[index]
    if row is None:
        cause = "this one has no counterpart there"
    elif index in Evidence(reading, reference.schema).misplaced(rows, reference):
        cause = f"this one is about another image than the question at {reference.place(row)}"
    elif questions:
        cause = f"this one is not about the question {quoted(questions[row])} of {reference.place(row)}"
    else:
        cause = f"this one has other references than the question at {reference.place(row)}"
    return (
        f"{reading.locator.place(index, 'id')}: {len(unproved):,} of {len(reading):,} records cannot be matched to a "
        f"question of {reference.name}: {cause}. Is it the same split, whole and in the same order?"
    )
