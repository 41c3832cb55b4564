"""Finding the benchmark's ids for a run that lacks them. An inferred join counts only once it is proved."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import repeat
from operator import eq, itemgetter
from typing import NotRequired, TypeVar, cast

from benchlint.benchmarks.declaration import Benchmark
from benchlint.benchmarks.harnesses import LLAVA
from benchlint.core.errors import UsageError
from benchlint.core.findings import Findings, Place
from benchlint.core.runs import Id
from benchlint.core.wording import quoted
from benchlint.schema.annotations import Image
from benchlint.schema.columns import Column
from benchlint.schema.ids import ID_TYPE, RowNumberType
from benchlint.schema.items import IdKind, Items

Key = TypeVar("Key")
Rows = Sequence[int | None]
"""For each record, its item's position in the reference."""
SHORTEST_QUESTION = 8
_LLAVAS_COUNTER = Column(LLAVA.own_id, NotRequired[Image])


class Evidence:
    """What a run says of its items, beside what a reference does: questions, images and references."""

    def __init__(self, run: Items, reference: Items) -> None:
        self.run = run
        self.reference = reference
        self.has_questions = bool(run.column("question") and reference.column("question"))
        self.has_references = bool(run.column("references") and reference.column("references"))
        self.can_test = self.has_questions or self.has_references

    @cached_property
    def prompts(self) -> list[str]:
        return list(map(folded, self.run.values("question") or ())) if self.has_questions else []

    @cached_property
    def questions(self) -> list[str]:
        return list(map(folded, self.reference.values("question") or ())) if self.has_questions else []

    def holds_question(self, index: int, row: int | None) -> bool:
        question = self.questions[row] if self.questions and row is not None else ""
        if not question or question in self.prompts[index]:
            return bool(question)
        # Two harnesses go on in their own ways after the question itself.
        lead = "".join(self.prompts[index].partition("?")[:2])
        return len(lead) >= SHORTEST_QUESTION and lead in question

    def unproved(self, rows: Rows) -> list[int]:
        """The records whose prompt lacks their item's question, and whose references are not the item's either."""
        doubtful = [index for index, row in enumerate(rows) if not self.holds_question(index, row)]
        # Yes and no often take turns, and would then prove any join.
        if self.has_references and not (self.has_questions and len(self.run.references.vocabulary) == 2 < len(rows)):
            doubtful = self.differing(doubtful, rows)
        return sorted({*doubtful, *self.misplaced(rows)})

    def misplaced(self, rows: Rows) -> list[int]:
        """The records that name the image of another item. An image that is spelt otherwise shows nothing."""
        own_images, images = self.run.values("image"), self.reference.values("image")
        if not own_images or not images:
            return []
        known = set(images) - {None}
        pairs = enumerate(zip(own_images, rows, strict=True))
        return [index for index, (image, row) in pairs if row is not None and image in known and image != images[row]]

    def leaves_order_open(self, rows: Rows) -> bool:
        """Most records ask what the one before does, and neither their images nor their references agree throughout."""
        if 2 * sum(map(eq, self.prompts, self.prompts[1:])) <= len(rows):
            return False
        if self.has_references and not self.differing(range(len(rows)), rows):
            return False
        images = self.reference.values("image")
        return not images or self.run.values("image") != [images[row] for row in rows if row is not None]

    def differing(self, indexes: Sequence[int], rows: Rows) -> list[int]:
        """Those of these records whose own references are not the reference's."""
        ours, theirs = self.run.references, self.reference.references
        pairs = ((index, rows[index]) for index in indexes)
        return [index for index, row in pairs if row is None or _comparable(ours[index]) != _comparable(theirs[row])]


def folded(text: object) -> str:
    return text.strip().casefold() if isinstance(text, str) else ""


def _comparable(texts: Sequence[object]) -> tuple[str, ...]:
    return tuple(sorted(map(folded, texts)))


def identified(run: Items, references: Sequence[Items], benchmark: Benchmark, findings: Findings) -> Items:
    """The run under the benchmark's ids, if it has them or the references give them."""
    column = benchmark.truth_schema.id
    if run.id_kind is IdKind.CLAIMED:
        return _confirmed(run, references, column, findings)
    if not references:
        return run
    if isinstance(column.type, RowNumberType):
        return _tested_rows(run, references, column, column.type.first_file)
    return run if run.id_kind is IdKind.REAL else joined(run, references, column)


def _tested_rows(run: Items, references: Sequence[Items], column: Column, first_file: str) -> Items:
    """Rows fit any reference of their number, in whatever order, so they are put to the test where they can be."""
    # A join to the questions says nothing of the order of the truth, which comes last.
    proved = [joined(run, [reference], column) for reference in references if Evidence(run, reference).can_test]
    if proved:
        return proved[-1]
    if run.id_kind is not IdKind.REAL:
        return joined(run, references, column)
    for reference in references:
        evidence = Evidence(run, reference)
        rows = _looked_up(run.ids, reference.positions)
        misplaced = evidence.misplaced(rows)
        if misplaced:
            raise UsageError(_disproved(evidence, misplaced, rows))
        if reference.id_kind is not IdKind.REAL:
            raise UsageError(
                f"{run.name} goes by row, but nothing tells which part of the reference comes first; put the "
                f"{quoted(first_file)} questions first, or in a file with that word in its name"
            )
    return run


def _confirmed(run: Items, references: Sequence[Items], column: Column, findings: Findings) -> Items:
    """Ids that are known to be real need no proof. If they turn out not to be, a join may still be proved."""
    ids = _as_ids(run.ids, column)
    if references and not references[0].has_all(ids):
        with suppress(UsageError):
            return joined(run, references, column)

    def describe(index: int) -> tuple[str, Place]:
        written = run.ids[index]
        return column.type.complaint("the id", written, column.demand(written)), run.locator.place(index, "id")

    unreadable = [index for index, key in enumerate(ids) if key is None]
    findings.add_each(ID_TYPE, unreadable, describe, remedy="Is it a run for another benchmark? See --benchmark.")
    return replace(run, ids=ids, id_kind=IdKind.REAL)


def _as_ids(written: Sequence[Id | None], column: Column) -> list[Id | None]:
    """None for those that cannot be one. lmms-eval writes OK-VQA's ids as file names."""
    values: list[object] = column.type.meant(list(written))
    for index in column.refused(values):
        value = values[index]
        values[index] = column.type.repaired(value.removesuffix(".jpg") if isinstance(value, str) else value)
    for index in column.refused(values):
        values[index] = None
    return cast(list[Id | None], values)


def joined(run: Items, references: Sequence[Items], column: Column) -> Items:
    """The run under the ids of the first reference to which a join can be proved. `column` is that of those ids."""
    closest: tuple[Evidence, list[int], Rows] | None = None
    for reference in references:
        evidence = Evidence(run, reference)
        proved: list[tuple[int, Rows]] = []
        for rows in _candidates(evidence, column) if evidence.can_test else ():
            unproved = evidence.unproved(rows)
            if unproved:
                if closest is None or len(unproved) < len(closest[1]):
                    closest = evidence, unproved, rows
                continue
            # Questions repeat, so several joins may pass. The references then tell which is meant.
            differing = evidence.differing(range(len(rows)), rows) if evidence.has_references else []
            proved.append((len(differing), rows))
            if not differing:
                break
        if proved:
            _, rows = min(proved, key=itemgetter(0))
            if run.id_kind is IdKind.POSITION and evidence.leaves_order_open(rows):
                raise UsageError(
                    f"{run.name} has no ids, and most of its records ask the same as the one before, so "
                    f"{reference.name} cannot prove their order; write each record's id or image"
                )
            return replace(run, ids=[reference.ids[row] for row in rows if row is not None], id_kind=IdKind.REAL)
    if closest is not None:
        raise UsageError(_disproved(*closest))

    ids = _as_ids(run.ids, column)
    is_inferred = run.id_kind is not IdKind.OWN_OR_IMAGE or isinstance(column.type, RowNumberType)
    if is_inferred or not references[0].has_all(ids):
        raise UsageError(_untestable(run, references))
    return replace(run, ids=ids, id_kind=IdKind.REAL)  # all of them are the reference's own: nothing is inferred


def _candidates(evidence: Evidence, column: Column) -> Iterator[Rows]:
    """Each way in which the records may stand for the reference's items, the most direct first."""
    run, reference = evidence.run, evidence.reference
    goes_by_row = run.id_kind in (IdKind.ROW, IdKind.POSITION)
    if goes_by_row:
        yield _by_row(run, reference, first=0)
    if run.id_kind is IdKind.POSITION:
        yield from _without_ids(evidence)
        return
    yield _looked_up(_as_ids(run.ids, column), reference.positions)
    if goes_by_row or run.id_kind is IdKind.REAL:
        return
    has_counters = column.name != LLAVA.own_id and LLAVA.own_id in reference.locator.keys
    if has_counters and (counters := reference.fetch(_LLAVAS_COUNTER)):
        yield _looked_up(map(str, run.ids), {str(key): row for row, key in enumerate(counters)})
    if reference.column("image") and evidence.has_questions:
        yield _by_question(run.ids, evidence)
    if run.id_kind is not IdKind.CLAIMED:
        yield _by_row(run, reference, first=0)
        yield _by_row(run, reference, first=1)
    if run.id_kind is IdKind.OWN and len(run) == len(reference):
        yield range(len(run))
    if run.id_kind is IdKind.OWN and evidence.has_questions:
        yield _by_text(evidence)


def _without_ids(evidence: Evidence) -> Iterator[Rows]:
    """By row in the whole, with the items that are not scored, or in one of its files; else by what the records say."""
    run, reference = evidence.run, evidence.reference
    for first in reference.locator.starts:
        if first + len(run) <= len(reference):
            yield range(first, first + len(run))
    if evidence.has_questions and run.column("image") and reference.column("image"):
        yield _by_question(run.values("image") or (), evidence)
    if evidence.has_questions:
        yield _by_text(evidence)


def _looked_up(keys: Iterable[Key], rows: Mapping[Key, int]) -> Rows:
    return list(map(rows.get, keys))


def _by_question(own_images: Iterable[object], evidence: Evidence) -> Rows:
    """The longest of its image's questions that a prompt holds. Equal ones are taken in turn."""
    questions = evidence.questions
    of_image: dict[str, list[int]] = {}
    for row, image in enumerate(evidence.reference.values("image") or ()):
        of_image.setdefault(str(image), []).append(row)
    rows, taken = list[int | None](), set[int]()
    for image, prompt in zip(own_images, evidence.prompts, strict=True):
        held = [row for row in of_image.get(str(image), ()) if questions[row] in prompt]
        if not held:
            rows.append(None)
            continue
        length = max(len(questions[row]) for row in held)
        longest = [row for row in held if len(questions[row]) == length]
        chosen = next((row for row in longest if row not in taken), longest[0])
        rows.append(chosen)
        taken.add(chosen)
    return rows


def _by_text(evidence: Evidence) -> Rows:
    """By the question alone, and its references if both sides have them. One that is asked twice matches nothing."""
    theirs = map(_comparable, evidence.reference.references) if evidence.has_references else repeat(())
    ours = map(_comparable, evidence.run.references) if evidence.has_references else repeat(())
    items = list(zip(evidence.questions, theirs, strict=False))
    times = Counter(items)
    unique = {item: row for row, item in enumerate(items) if times[item] == 1}
    return _looked_up(zip(evidence.prompts, ours, strict=False), unique)


def _by_row(run: Items, reference: Items, first: int) -> Rows:
    """A harness counts only the items that are scored."""
    scored = reference.scored
    rows = [key - first if type(key) is int and first <= key < first + len(scored) else None for key in run.ids]
    if scored is reference.ids:
        return rows
    return [None if row is None else reference.positions[scored[row]] for row in rows]


def has_ids_of_images(run: Items, reference: Items) -> bool:
    """Whether most of a run's ids are no ids of the reference's questions, but of its images."""
    if not reference.column("image") or run.ids[:1] == reference.ids[:1] or reference.has_all(run.ids[:100]):
        return False
    names = set(map(str, reference.values("image") or ()))
    return 2 * sum(key not in reference.positions and str(key) in names for key in run.ids) > len(run)


def has_one_id_an_image(run: Items, reference: Items) -> bool:
    """Whether each of a run's ids comes just as often as its image has questions."""
    if not reference.column("image") or run.ids == reference.ids:
        return False
    times, images = Counter(run.ids), reference.values("image") or []
    if len(times) == len(run) or not reference.has_all(list(times)):
        return False
    questions, own = Counter(images), [images[reference.positions[key]] for key in times]
    return len(set(own)) == len(own) and list(map(questions.__getitem__, own)) == list(times.values())


def _untestable(run: Items, references: Sequence[Items]) -> str:
    names = " or ".join(reference.name for reference in references)
    are_images = any(has_ids_of_images(run, reference) for reference in references)
    return (
        f"{run.name} has {'the ids of images' if are_images else run.id_kind.value}, and nothing in "
        f"{names} can prove which question each record is for; pass --questions with a file that has their texts"
    )


def _disproved(evidence: Evidence, unproved: list[int], rows: Rows) -> str:
    run, reference, index = evidence.run, evidence.reference, unproved[0]
    row, questions = rows[index], reference.values("question")
    if row is None:
        cause = "this one has no counterpart there"
    elif index in evidence.misplaced(rows):
        cause = f"this one is about another image than the question at {reference.locator.place(row)}"
    elif questions:
        cause = f"this one is not about the question {quoted(questions[row])} of {reference.locator.place(row)}"
    else:
        cause = f"this one has other references than the question at {reference.locator.place(row)}"
    return (
        f"{run.locator.place(index, 'id')}: {len(unproved):,} of {len(run):,} records cannot be matched to a "
        f"question of {reference.name}: {cause}. Is it the same split, whole and in the same order?"
    )
