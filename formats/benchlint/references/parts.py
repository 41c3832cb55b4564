"""The files of a reference that comes in several: their names, and their order where items go by row."""

import re
from collections.abc import Sequence
from pathlib import PurePath
from typing import NamedTuple

from benchlint.containers.base import Container
from benchlint.containers.source import without_suffixes
from benchlint.schema.columns import Schema
from benchlint.schema.ids import RowNumberType

_NUMBERING = re.compile(r"\b[0-9a-f]{16}\b|\d+")
"""Hugging Face's shards may have a hash beside their number."""


class Order(NamedTuple):
    containers: Sequence[Container]
    is_known: bool


def names_of(containers: Sequence[Container]) -> dict[Container, str]:
    """With as many of their folders as it takes to tell them apart."""
    paths = [PurePath(without_suffixes(container.name)).parts for container in containers]
    depth = 1
    while len({path[-depth:] for path in paths}) < len(set(paths)):
        depth += 1
    return {container: "/".join(path[-depth:]) for container, path in zip(containers, paths, strict=True)}


def goes_by_position(container: Container, schema: Schema) -> bool:
    has_ids = not container.has_keys or container.find(schema.id.name) is not None
    return isinstance(schema.id.type, RowNumberType) and not has_ids


def in_order(containers: Sequence[Container], schema: Schema) -> Order:
    """Rows are numbered across files, so one of them must be named as the first, or all be numbered."""
    numbering = schema.id.type
    if not isinstance(numbering, RowNumberType):
        return Order(containers, is_known=True)
    names = names_of(containers)
    firsts = [container for container in containers if numbering.first_file in names[container].casefold()]
    others = [container for container in containers if container not in firsts]
    is_known = True
    for part in (firsts, others):
        series = {_NUMBERING.sub("", names[it]) for it in part if goes_by_position(it, schema)}
        if len(series) > 1:
            is_known = False
        else:  # part-2 before part-10
            part.sort(key=lambda container: _numbers_in(names[container]))
    return Order(firsts + others, is_known)


def _numbers_in(name: str) -> list[int]:
    return list(map(int, re.findall(r"[0-9]+", name)))
