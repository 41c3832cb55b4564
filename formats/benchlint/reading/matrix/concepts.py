"""Which concepts a run must have, and matching its own to them by name."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from benchlint.containers.rules import LIMIT
from benchlint.containers.table.sheet import column_name
from benchlint.core import limits
from benchlint.core.errors import UnreadableError, UsageError
from benchlint.core.findings import Place
from benchlint.core.runs import ImageClefRun, packed_rows
from benchlint.core.wording import counted, listed, quoted
from benchlint.reading.shelf import References
from benchlint.schema.concepts import CONCEPT_COUNT


class ConceptDemand(NamedTuple):
    """The concepts that each line must have."""

    size: int
    names: tuple[str, ...] | None
    source: str
    """Who says so, with a verb."""

    def label(self, index: int) -> str:
        return quoted(self.names[index]) if self.names else f"concept {index + 1}"


def concept_demand(references: References) -> ConceptDemand | None:
    names, split = references.concepts, references.settings.split
    count = references.benchmark.splits[split].concepts if split else None
    if names and count and len(names) != count:
        raise UsageError(f"the concept list has {len(names):,} concepts, but {split} has {count}")
    if names:
        return ConceptDemand(len(names), names, "the concept list has")
    return ConceptDemand(count, None, f"{split} has") if count else None


def concept_order(
    found: list[str], demand: ConceptDemand | None, place: Place
) -> tuple[list[int], tuple[str, ...] | None]:
    """Each concept's position among those found, and their names unless they are only numbered."""
    if len(found) > limits.CONCEPTS:
        raise UnreadableError(LIMIT, f"the table has more than {limits.CONCEPTS:,} concepts", place)
    names = demand.names if demand else None
    numbered = [f"concept_{number}" for number in range(1, len(found) + 1)]
    is_numbered = set(map(column_name, found)) == set(numbered) and not set(found).intersection(names or ())
    if demand and demand.size != len(found) and (is_numbered or not names):
        message = f"the table has {counted(len(found), 'concept')}, but {demand.source} {demand.size:,}"
        raise UnreadableError(CONCEPT_COUNT, message, place)
    if is_numbered:
        return positions_by_name(numbered, found, place), names
    return positions_by_name(names or found, found, place), names or tuple(found)


def positions_by_name(wanted: Sequence[str], found: Sequence[str], place: Place) -> list[int]:
    """Names match exactly or, failing that, whatever their case and spacing."""
    exact = {name: position for position, name in enumerate(found)}
    loose = {column_name(found[exact[name]]): exact[name] for name in exact.keys() - set(wanted)}
    positions = [exact[name] if name in exact else loose.pop(column_name(name), -1) for name in wanted]
    missing = [name for name, position in zip(wanted, positions, strict=True) if position < 0]
    surplus = [found[position] for position in sorted(set(range(len(found))) - set(positions))]
    if missing or surplus:
        faults = [f"{what}: {listed(names)}" for what, names in (("missing", missing), ("unknown", surplus)) if names]
        message = f"{counted(len(found), 'concept')} where {len(wanted):,} are expected; {'; '.join(faults)}"
        raise UnreadableError(CONCEPT_COUNT, message, place, "Give every run the same concepts, by name.")
    return positions


def in_order(run: ImageClefRun, order: list[int], names: tuple[str, ...] | None) -> ImageClefRun:
    if order == list(range(run.concept_count)):
        return replace(run, concepts=names)
    scores, decisions = run.matrices()
    return replace(run, predictions=packed_rows(scores[:, order], decisions[:, order]), concepts=names)
