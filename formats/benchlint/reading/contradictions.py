"""The gate on ids: they may happen to exist, and yet be other items'. What a run says of its items tests them."""

from string import ascii_lowercase
from typing import cast

from benchlint.core.errors import UsageError
from benchlint.core.wording import quoted
from benchlint.metrics.choice import is_letter
from benchlint.reading.joining import Evidence, folded
from benchlint.schema.annotations import ReferencesType
from benchlint.schema.columns import Column
from benchlint.schema.items import Items

SAMPLED_RECORDS = 200


def refuse_contradictions(run: Items, reference: Items) -> None:
    _refuse_other_images(run, reference)
    _refuse_other_options(run, reference)
    _refuse_other_questions(run, reference)


def _refuse_other_questions(run: Items, reference: Items) -> None:
    """A prompt that holds no question proves nothing."""
    if not run.column("question") or not reference.column("question"):
        return
    prompts, questions = run.values("question") or [], reference.values("question") or []
    sampled = _sample_of(run) if prompts and questions else range(0)
    lacking = [
        index
        for index in sampled
        if folded(questions[reference.positions[run.ids[index]]]) not in folded(prompts[index])
    ]
    if not _are_many(len(lacking), len(sampled)):
        return
    known = set(map(folded, questions)) - {""}
    contradicting = [index for index in lacking if any(map(folded(prompts[index]).__contains__, known))]
    if _are_many(len(contradicting), len(sampled)):
        index = contradicting[0]
        row = reference.positions[run.ids[index]]
        raise UsageError(
            f"{run.locator.place(index, 'id')}: many records are about other questions than their ids have in "
            f"{reference.name}: this one is not about {quoted(questions[row])}. Is it the same split?"
        )


def _refuse_other_images(run: Items, reference: Items) -> None:
    if not run.column("image") or not reference.column("image"):
        return
    misplaced = Evidence(run, reference).misplaced(list(map(reference.positions.get, run.ids)))
    if _are_many(len(misplaced), len(run)):
        raise UsageError(
            f"{run.locator.place(misplaced[0], 'id')}: many records are about other images than their ids have in "
            f"{reference.name}. Is it the same split?"
        )


def _refuse_other_options(run: Items, reference: Items) -> None:
    """The run's letters would then stand for other options than the truth's."""
    ours = run.texts("options")
    theirs = ours and reference.texts("options")
    if not ours or not theirs:
        return
    sampled, differing = _sample_of(run), {}
    for index in sampled:
        own, other = (list(filter(None, it)) for it in (ours[index], theirs[reference.positions[run.ids[index]]]))
        if own != other and sorted(own) == sorted(other):
            raise UsageError(
                f"{run.locator.place(index, 'id')}: this record has its options in another order than "
                f"{reference.name}, so their letters differ; score it against a truth in its own order"
            )
        if own and other and not set(own) <= set(other) and not set(other) <= set(own):  # tables lose `None`
            differing[index] = tuple(own)
    known = {tuple(filter(None, each)) for each in theirs} if differing else set()
    misplaced = [index for index, options in differing.items() if options in known]
    if _are_many(len(misplaced), len(sampled)):
        raise UsageError(
            f"{run.locator.place(misplaced[0], 'id')}: many records have the options of other questions than their "
            f"ids have in {reference.name}. Is it the same split?"
        )


def refuse_other_references(run: Items, truth: Items) -> None:
    """Of a run that is scored by another run's references."""
    if not run.column("references") or not isinstance(cast(Column, run.column("references")).type, ReferencesType):
        return
    known = set(map(folded, truth.references.texts()))  # a reference that is spelt otherwise shows nothing
    if all(map(is_letter, known)):
        known.update(ascii_lowercase)
    pairs = zip(run.references, truth.in_order_of(run.ids).references, strict=True)
    comparable = ((known.intersection(map(folded, own)), other) for own, other in pairs)
    others = sum(own.isdisjoint(map(folded, other)) for own, other in comparable if own and other)
    if _are_many(others, len(run)):
        raise UsageError(
            f"{run.name} has other true letters or answers than {truth.name} for {others:,} of {len(run):,} ids, as "
            "when the options or the questions are shuffled; score each run alone, or pass --truth"
        )


def _sample_of(run: Items) -> range:
    return range(0, len(run), 1 + len(run) // SAMPLED_RECORDS)


def _are_many(signs: int, records: int) -> bool:
    """A few may be chance, but a counter that skipped an item is wrong only from there on."""
    return signs > min(records / 2, max(2, records / 10))
