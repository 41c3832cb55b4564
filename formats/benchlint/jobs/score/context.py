"""What is known of the scored items beside their answers: images, questions, and any column to group them by."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import cast

import numpy as np

from benchlint.containers.base import ABSENT
from benchlint.core.errors import UsageError
from benchlint.core.reading import BY_PREFIX
from benchlint.core.runs import taken
from benchlint.core.texts import Coded, Integers, TextLists
from benchlint.core.wording import quoted, unknown
from benchlint.jobs.score.entries import Aligned
from benchlint.references.reference import Reference
from benchlint.schema.annotations import CategoryType
from benchlint.schema.fields import Role

FEWEST_CLUSTERS = 20
NO_VALUE = "(none)"


class Context:
    """Of runs with the same items in the same order. The truth is asked first, then the questions, then the runs."""

    def __init__(self, runs: Sequence[Aligned], *, shows_questions: bool) -> None:
        self._shows_questions = shows_questions
        self._first = runs[0]
        self._readings = [run.entry.reading for run in runs]
        self._references = list(filter(None, (self._first.truth, self._first.entry.references.questions)))

    @cached_property
    def questions(self) -> Sequence[object] | None:
        return self._with_role("question") if self._shows_questions else None

    @cached_property
    def clusters(self) -> Integers | None:
        """Each item's image, numbered from 0; None if too few are named."""
        is_image = self._first.entry.references.benchmark.unit == "image"
        images = self._readings[0].ids if is_image else self._with_role("image")
        types = set(map(type, images or ()))
        if not images or not types <= {int, str}:
            return None
        numbers = np.array(images) if types == {int} else Coded().numbers(cast(Sequence[str], images))
        distinct, clusters = np.unique(numbers, return_inverse=True)
        return None if len(distinct) < FEWEST_CLUSTERS else clusters

    def names_under(self, key: str, run: Aligned) -> TextLists:
        """The groups that each item is in."""
        if key in run.truth.categories and len(run.truth.categories[key].codes):
            return TextLists.of([names or [NO_VALUE] for names in run.of_items(run.truth.categories[key])])
        values = next(self._columns(key, run), None)
        if values is None:
            known = [str(name) for it in self._references for name in it.containers[0].first_record]
            known = [name for name in (*known, *run.entry.reading.keys) if not name.startswith("<")]
            raise UsageError(f"--by: {unknown('key or column', key, dict.fromkeys(known))}")
        return TextLists.of([_names_in(value, key) for value in values])

    def _columns(self, key: str, run: Aligned) -> Iterator[Sequence[object]]:
        for reference in self._references:
            values = reference.column(key)
            if values is not None:
                yield self._of_items(values, reference)
        for reading in (run.entry.reading, *self._readings):
            if BY_PREFIX + key in reading.carried:
                yield reading.carried[BY_PREFIX + key]

    def _with_role(self, role: Role) -> Sequence[object] | None:
        for reference in self._references:
            values = reference.with_role(role)
            if values is not None:
                return self._of_items(values, reference)
        for column in self._first.truth.schema.with_role(role):
            for reading in self._readings:
                if column.name in reading.carried:
                    return [value if type(value) in (int, str) else None for value in reading.carried[column.name]]
        return None

    def _of_items(self, values: list[object], reference: Reference) -> Sequence[object]:
        if reference is self._first.truth:
            return values if self._first.rows is None else taken(values, self._first.rows.tolist())
        return [values[reference.positions[key]] for key in self._readings[0].ids if key is not None]


def _names_in(value: object, key: str) -> list[str]:
    listed = None if value is ABSENT else CategoryType().as_list(value)
    if listed is None or listed == []:
        return [NO_VALUE]
    names = listed if isinstance(listed, list) else [listed]
    if any(isinstance(name, dict | list | bytes) for name in names):
        raise UsageError(f"--by: {quoted(key)} holds records, not names; a dot reaches into one, as in {key}.name")
    return list(map(_as_name, names))


def _as_name(value: object) -> str:
    if isinstance(value, float) and value.is_integer():  # as pandas has a column of integers with a gap
        return str(int(value))
    return str(value).lower() if isinstance(value, bool) else str(value)
