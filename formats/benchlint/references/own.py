"""The references that a run carries itself."""

from functools import partial
from typing import cast

from benchlint.containers.memory import Columns
from benchlint.core.reading import Reading
from benchlint.core.runs import Id
from benchlint.references.reference import Reference
from benchlint.schema.columns import Schema


def has_own_references(reading: Reading, schema: Schema) -> bool:
    return schema.references.name in reading.carried


def own_truth(reading: Reading, schema: Schema) -> Reference:
    """From a reading without repeats. Its items are in the order of their ids, which may be rows of the split."""
    ids = cast(list[Id], reading.ids)
    if len(set(map(type, ids))) == 1:
        reading = reading.take(sorted(range(len(ids)), key=ids.__getitem__))
    columns = Columns(reading.locator.name, reading.carried, partial(reading.locator.place, part="id"))
    return Reference([columns], schema, "truth", cast(list[Id], reading.ids))
