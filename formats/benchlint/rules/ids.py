"""The rules about ids, which are the same for every benchmark."""

import os
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from itertools import count, islice
from typing import NamedTuple

from benchlint.core.findings import Edit, Findings, Place, Rule
from benchlint.core.options import OnConflict
from benchlint.core.runs import Id
from benchlint.core.wording import counted, listed, quoted
from benchlint.schema.items import Items, RefusedId

DUPLICATE_ID = Rule(
    "duplicate-id",
    "error",
    finds="The same id and prediction twice.",
    why="Distributed samplers repeat items to fill the last batch, and a repeat may be counted twice.",
    example='[{"question_id": 1, "answer": "yes"}, {"question_id": 1, "answer": "yes"}]',
    remedy="Keep one record for each id.",
    fix="Safe: keeps the first. Unsafe if the records differ in other keys.",
)
CONFLICTING_ID = Rule(
    "conflicting-id",
    "error",
    finds="One id with different predictions.",
    why="Scorers silently keep one of them. Often the field holds something else, such as the image's id.",
    example='[{"question_id": 1, "answer": "yes"}, {"question_id": 1, "answer": "no"}]',
    remedy="Make sure that these are the right ids. If so, `--on-conflict` of score or convert keeps one.",
    stops_fixes=True,
)
MISSING_ID = Rule(
    "missing-id",
    "error",
    finds="Ids of the reference that the run lacks.",
    why="Servers demand exactly the ids of the split, and do not say which are missing.",
    example="A run merged from seven of eight shards.",
    remedy="Add the missing records; `benchlint score --partial` scores a run without them.",
)
UNKNOWN_ID = Rule(
    "unknown-id",
    "error",
    finds="Ids of the run that the reference lacks.",
    why="The run is for another split, or its ids are spelt in another way.",
    example="Zx3kQ9.jpg 0.9 1 0.2 0    (the id list has Zx3kQ9)",
    remedy="Use exactly the ids of the reference.",
)
RECORD_COUNT = Rule(
    "record-count",
    "error",
    finds="Another number of ids than `--split` has.",
    why="A shard is lost, or the run is for another split.",
    example="214,354 answers checked with --split vqa2-test",
    remedy="Predict every item of the split, and no others; `benchlint score --partial` scores a part.",
)


REPEATED_RECORDS = Rule(
    "repeated-records",
    "warning",
    finds="In a run without ids, over 5% of the records the same as an earlier one in every key.",
    why="Each is scored as a question of its own, so a shard that was added twice counts twice.",
    example="cat part-0.jsonl part-0.jsonl part-1.jsonl > run.jsonl",
    remedy="If a key tells the questions apart, name it with --id-key: repeats then count once.",
)
REPEATED_SHARE = 0.05
PAD_REMEDY = "`benchlint convert RUN --questions BALANCED --pad ALL_QUESTIONS -o OUT` adds the others."


class Repeats(NamedTuple):
    identical: int = 0
    conflicting: int = 0


def without_repeats(items: Items, findings: Findings, on_conflict: OnConflict | None = None) -> tuple[Items, Repeats]:
    """Report repeated ids, and keep one record for each."""
    if len(set(items.ids)) == len(items):
        return items, Repeats()
    repeats = _report_repeats(items, findings, conflicts_waived=on_conflict is not None)
    chosen: dict[object, int] = {}
    for index, key in enumerate(items.ids):
        if key is None:
            chosen[key, index] = index
        elif key not in chosen or on_conflict == "last":
            chosen[key] = index
    return items.take(list(chosen.values())), repeats


def _report_repeats(items: Items, findings: Findings, *, conflicts_waived: bool) -> Repeats:
    locator, columns = items.locator, [items.predictions, *items.further.values()]
    first: dict[Id | None, int] = {}
    same, annotated, conflicts = list[int](), list[int](), list[int]()
    strangers, reworded = list[int](), list[int]()
    of_item = [items.values(role) for role in ("references", "image", "category")]
    for index, (key, prediction) in enumerate(zip(items.ids, items.predictions, strict=True)):
        earlier = index if key is None or prediction is None else first.setdefault(key, index)
        if earlier == index:
            continue
        if any(_differ(values, index, earlier) for values in of_item):
            strangers.append(index)
        elif any(column[index] != column[earlier] for column in columns):
            conflicts.append(index)
        elif _differ(items.values("question"), index, earlier):
            reworded.append(index)
        elif locator.other_content(index) != locator.other_content(earlier):
            annotated.append(index)
        else:
            same.append(index)

    def describe(relation: str, index: int) -> tuple[str, Place]:
        key = items.ids[index]
        return f"id {quoted(key)} {relation} {locator.place(first[key], 'id')}", locator.place(index, "id")

    def removal(index: int) -> list[Edit]:
        # From the end of the record before, so that the separator goes too.
        return [(locator.span(index - 1)[1], locator.span(index)[1], b"")]

    findings.add_each(DUPLICATE_ID, same, partial(describe, "repeats"), fix="safe", edits=removal)
    differing = partial(describe, "repeats, with other keys that differ,")
    findings.add_each(DUPLICATE_ID, annotated, differing, fix="unsafe", edits=removal, harmless=True)
    findings.add_each(
        CONFLICTING_ID, conflicts, partial(describe, "has another prediction at"), harmless=conflicts_waived
    )
    findings.add_each(CONFLICTING_ID, reworded, partial(describe, "has another question at"), harmless=conflicts_waived)
    another = partial(describe, "is also that of another item, by its references, image or category, at")
    findings.add_each(CONFLICTING_ID, strangers, another, remedy="Give each item an id of its own.")
    return Repeats(len(same) + len(annotated), len(conflicts) + len(reworded))


def _differ(values: Sequence[object] | None, one: int, other: int) -> bool:
    """A gap says nothing."""
    pair = [] if values is None else [values[one], values[other]]
    return bool(pair) and pair[0] != pair[1] and None not in pair and [] not in pair


def check_repeated_records(run: Items, findings: Findings) -> None:
    """Nothing is dropped, as a benchmark may itself ask a question twice."""
    prompts = run.values("question") or [None] * len(run)
    alike = list(zip(map(str, run.predictions), prompts, strict=True))
    times = Counter(alike)
    first: dict[object, int] = {}
    suspects = (index for index, record in enumerate(alike) if times[record] > 1)
    repeats = [at for at in suspects if first.setdefault((alike[at], str(run.locator.other_content(at))), at) != at]
    if len(repeats) > REPEATED_SHARE * len(run):
        message = f"{len(repeats):,} of {counted(len(run), 'record')} repeat an earlier one"
        findings.add(REPEATED_RECORDS, message, run.locator.place(repeats[0]), covers=len(repeats))


def check_against(
    items: Items, expected: Items, required: Sequence[Id | None], findings: Findings, remedy: str | None = None
) -> bool:
    """Report missing and unknown ids in a reading without repeats, and say whether there were none."""
    if (not required or len(items) == len(expected.ids)) and expected.has_all(items.ids):
        return True
    known = expected.positions
    readable = [key for key in items.ids if key is not None and not isinstance(key, RefusedId)]
    unknown = [key for key in readable if key not in known]
    respelt = _respelt(unknown, known)
    if unknown:
        message = f"{counted(len(unknown), 'id')} not in {expected.name}: {listed(unknown)}"
        place = items.locator.place(items.ids.index(unknown[0]), "id")
        message += _likely_cause(unknown, respelt, len(items))
        findings.add(UNKNOWN_ID, message, place, covers=len(unknown), remedy=remedy)
    present = {*items.ids, *respelt.values()}
    missing = [key for key in required if key not in present]
    # A record whose id is unreadable may well be a missing one, and has its finding already.
    if len(missing) <= len(items) - len(readable):
        return not unknown
    cause = "" if unknown else "; is a shard lost, or did the job stop early?"
    if expected.scored is not expected.ids and set(missing).isdisjoint(expected.scored):
        cause, remedy = "; the run has only the balanced questions", PAD_REMEDY
    message = f"{len(missing):,} of the {counted(len(required), 'id')} in {expected.name} missing: {listed(missing)}"
    findings.add(MISSING_ID, message + cause, covers=len(missing), remedy=remedy)
    return False


def _respelt(unknown: Sequence[Id], known: Collection[Id | None]) -> dict[str, str]:
    """Unknown ids that are known ones with quotes, a folder or a suffix, or without leading zeros."""
    if not unknown or not isinstance(unknown[0], str):
        return {}
    by_bare_form = {_bare(key): key for key in map(str, known)}
    return {key: by_bare_form[_bare(key)] for key in map(str, unknown) if _bare(key) in by_bare_form}


def _bare(key: str) -> str:
    return os.path.splitext(os.path.basename(key.strip("\"'")))[0].lstrip("0")


def _likely_cause(unknown: Sequence[Id], respelt: dict[str, str], total: int) -> str:
    if not respelt:
        return "; is the run for another split?" if 2 * len(unknown) > total else ""
    written, meant = next(iter(respelt.items()))
    cause = f"; the reference has {quoted(meant)}"
    return f"{cause}, without the {written.removeprefix(meant)} suffix" if written.startswith(meant) else cause


def check_count(size: int, whose: str, wanted: int, sizes: Mapping[str, int], findings: Findings) -> None:
    """`sizes` are those of all splits."""
    if size != wanted:
        message = f"the run has {counted(size, 'id')}, but {whose} has {wanted:,}"
        matching = " and ".join(name for name in sizes if sizes[name] == size)
        findings.add(RECORD_COUNT, f"{message}; that is the size of {matching}" if matching else message)


def check_rows(rows: Sequence[object], findings: Findings) -> None:
    """Rows of a split count from 0, so a gap shows that some are lost, even with no reference."""
    present = {row for row in rows if type(row) is int and row >= 0}
    missing = max(present, default=-1) + 1 - len(present)
    if missing:
        first = list(islice((row for row in count() if row not in present), min(3, missing)))
        message = f"{counted(missing, 'row')} of the split missing, such as {listed(first)}; was the log cut short?"
        findings.add(MISSING_ID, message, covers=missing)
