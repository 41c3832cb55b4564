"""The rules about ids, which are the same for every benchmark."""

import os
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any, Literal, NamedTuple

from benchlint.core import rules
from benchlint.core.findings import Edit, Findings, Fix, Place
from benchlint.core.rules import Rule
from benchlint.core.runs import Locator, Reading, RunType
from benchlint.core.wording import counted, listed, quoted

OnConflict = Literal["first", "last"]


class Split(NamedTuple):
    records: int
    concepts: int | None = None


class ExpectedIds(NamedTuple):
    source: str
    ids: Collection[Any]
    """A set or a dict, for quick look-ups."""


def check_repeats(
    reading: Reading[RunType], findings: Findings, on_conflict: OnConflict | None = None
) -> Reading[RunType]:
    """Report repeated ids, and return the reading with one record for each id."""
    ids, locator = reading.run.ids, reading.locator
    if not reading.unreadable_ids and len(set(ids)) == len(ids):
        return reading
    _report_repeats(reading, findings, conflicts_waived=on_conflict is not None)
    chosen: dict[Any, int] = {}
    for index, key in enumerate(ids):
        if key not in chosen or on_conflict == "last":
            chosen[(None, index) if key is None else key] = index
    kept = list(chosen.values())
    return replace(reading, run=reading.run.take(kept), locator=Locator(lambda at, part: locator.place(kept[at], part)))


def _report_repeats(reading: Reading[Any], findings: Findings, *, conflicts_waived: bool) -> None:
    ids, predictions, locator = reading.run.ids, reading.run.predictions, reading.locator
    first: dict[Any, int] = {}
    same, annotated, conflicts = list[int](), list[int](), list[int]()
    for index, (key, prediction) in enumerate(zip(ids, predictions, strict=True)):
        if key is None or prediction is None or (earlier := first.setdefault(key, index)) == index:
            continue
        if prediction != predictions[earlier]:
            conflicts.append(index)
        elif locator.other_content and locator.other_content(index) != locator.other_content(earlier):
            annotated.append(index)
        else:
            same.append(index)

    def removal(index: int) -> list[Edit]:
        # From the end of the record before, so that the separator goes too.
        return [(locator.span(index - 1)[1], locator.span(index)[1], b"")] if locator.span else []

    def report(rule: Rule, indexes: list[int], relation: str, fix: Fix | None, harmless: bool) -> None:
        def describe(index: int) -> tuple[str, Place]:
            earlier = locator.place(first[ids[index]], "id")
            return f"id {quoted(ids[index])} {relation} {earlier}", locator.place(index, "id")

        findings.add_each(rule, indexes, describe, fix=fix, edits=removal, harmless=harmless)

    report(rules.DUPLICATE_ID, same, "repeats", "safe", harmless=True)
    report(rules.DUPLICATE_ID, annotated, "repeats, with other keys that differ,", "unsafe", harmless=True)
    report(rules.CONFLICTING_ID, conflicts, "has another prediction at", None, harmless=conflicts_waived)


def check_against(reading: Reading[Any], expected: ExpectedIds, findings: Findings, *, partial: bool = False) -> bool:
    """Report missing and unknown ids in a reading without repeats, and say whether there were any."""
    ids, known = reading.run.ids, expected.ids
    if len(ids) == len(known) and (ids == list(known) or all(map(known.__contains__, ids))):
        return False
    id_type = type(next(iter(known)))
    places = {key: i for i, key in reversed(list(enumerate(ids))) if type(key) is id_type}
    strangers = sorted((key for key in places if key not in known), key=places.__getitem__)
    respelt = _respelt(strangers, known)
    if strangers:
        findings.add(
            rules.UNKNOWN_ID,
            f"{counted(len(strangers), 'id')} not in {expected.source}: {listed(strangers)}"
            + _likely_cause(strangers, respelt, len(places)),
            reading.locator.place(places[strangers[0]], "id"),
            covers=len(strangers),
        )
    meant = set(respelt.values())
    missing = [] if partial else [key for key in known if key not in places and key not in meant]
    # A record whose id is unreadable may well be a missing one, and has its finding already.
    if len(missing) <= reading.unreadable_ids:
        return bool(strangers)
    cause = "" if strangers else "; is a shard lost, or did the job stop early?"
    message = f"{len(missing):,} of the {counted(len(known), 'id')} in {expected.source} missing: "
    findings.add(rules.MISSING_ID, message + listed(missing) + cause, covers=len(missing))
    return True


def _respelt(strangers: list[Any], known: Collection[Any]) -> dict[str, str]:
    """Unknown ids that are known ones with quotes, a folder or a suffix, or without leading zeros."""
    if not strangers or not isinstance(strangers[0], str):
        return {}

    def bare(key: str) -> str:
        return os.path.splitext(os.path.basename(key.strip("\"'")))[0].lstrip("0")

    by_bare_form = {bare(key): key for key in known}
    return {key: by_bare_form[bare(key)] for key in strangers if bare(key) in by_bare_form}


def _likely_cause(strangers: list[Any], respelt: dict[str, str], total: int) -> str:
    for written, meant in respelt.items():
        suffix = written.removeprefix(meant) if written.startswith(meant) else ""
        return f"; the reference has {quoted(meant)}" + (f", without the {suffix} suffix" if suffix else "")
    return "; is the run for another split?" if 2 * len(strangers) > total else ""


def check_count(count: int, name: str, splits: Mapping[str, Split], findings: Findings) -> None:
    if count == splits[name].records:
        return
    matching = " and ".join(other for other, split in splits.items() if split.records == count)
    message = f"the run has {counted(count, 'id')}, but {name} has {splits[name].records:,}"
    findings.add(rules.RECORD_COUNT, message + (f"; that is the size of {matching}" if matching else ""))
