"""Figures by question type, or any other grouping of the items."""

from collections.abc import Iterable

import numpy as np

from benchlint.core.texts import TextLists
from benchlint.metrics.evaluation import Group
from benchlint.metrics.statistics import Floats


def groups_of(names: TextLists, values: Floats) -> list[Group]:
    """An item counts under each of its names. Spellings that differ in case or outer spaces are one name."""
    times = np.bincount(names.codes, minlength=len(names.vocabulary))
    commonest: dict[str, int] = {}
    for code in np.argsort(-times, kind="stable").tolist():
        commonest.setdefault(names.vocabulary[code].strip().casefold(), code)
    meant = np.array([commonest[name.strip().casefold()] for name in names.vocabulary], np.int64)
    owners, codes = names.owners(), meant[names.codes]
    if names.sizes.max() > 1:  # an item may have one name twice
        owners, codes = np.divmod(np.unique(owners * np.int64(len(meant)) + codes), len(meant))
    totals, sizes = np.bincount(codes, values[owners]).tolist(), np.bincount(codes).tolist()
    return sorted(Group(names.vocabulary[code], totals[code] / size, size) for code, size in enumerate(sizes) if size)


def values_of(groups: Iterable[Group]) -> dict[str, float]:
    return {group.name: group.value for group in groups}
