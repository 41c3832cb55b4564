"""What a metric is given, the whole item table, and what it hands over: measures, from which every figure comes."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, ClassVar, NamedTuple, cast

from benchlint.core.errors import UsageError
from benchlint.core.options import Ties
from benchlint.core.wording import unknown
from benchlint.metrics.contrast import Measure
from benchlint.schema.items import Items

if TYPE_CHECKING:
    from benchlint.core.texts import Integers, TextLists
    from benchlint.metrics.statistics import Booleans, Floats

Step = Callable[[str], str]
Steps = tuple[Step, ...]
ItemColumns = dict[str, Sequence[object]]


class Treatment(NamedTuple):
    prediction: Steps
    references: Steps
    if_unanimous: "Treatment | None" = None
    """Used instead for a question whose references, so treated, are all identical."""


def apply_steps(steps: Steps, text: str) -> str:
    for step in steps:
        text = step(text)
    return text


class Method(NamedTuple):
    """The choices that decide the figures."""

    protocol: str | None = None
    ties: Ties = "expected"
    seed: int = 0
    seen: Sequence[str] | None = None
    clusters: "Integers | None" = None
    """Each item's image, if the images are the sample."""
    partial: bool = False
    compares_protocols: bool = True


class Marks(NamedTuple):
    """What each answer earns under one protocol."""

    earned: "Floats"
    """From 0 to 100."""
    unread: "Booleans | None" = None
    """Where an answer has to be read before it is compared: those that could not be."""

    @classmethod
    def of(cls, is_right: Sequence[bool], unread: Sequence[bool] | None = None) -> "Marks":
        import numpy as np

        return cls(100 * np.array(is_right, np.float64), None if unread is None else np.array(unread, np.bool_))

    def replaced(self, rows: Sequence[int], new: "Marks") -> "Marks":
        earned, unread = self.earned.copy(), None if self.unread is None else self.unread.copy()
        earned[rows] = new.earned
        if unread is not None:
            unread[rows] = False if new.unread is None else new.unread
        return Marks(earned, unread)


class Cause(NamedTuple):
    """Something that costs points, or wins undue ones."""

    points: float | None
    """Under the protocol in use, or the most that it may cost; None if that cannot be measured."""
    remark: str
    rule: str | None = None
    """That of the warning, if there is one."""
    warning: str = ""
    items: int = 0
    """How many the warning is about, if `check` does not give it."""

    def in_words(self) -> str:
        if not self.rule:
            return self.remark
        found = f"{self.warning}. " if self.warning else ""
        return f"warning[{self.rule}] {found}{self.remark}"


class Group(NamedTuple):
    """The result for one question type, answer type or concept."""

    name: str
    value: float
    items: int
    scale: float = 100


class Breakdown(NamedTuple):
    title: str
    measure: str
    groups: Sequence[Group]


class Setting(NamedTuple):
    """The choice that the signature names, such as the protocol."""

    option: str
    value: str


class Evaluation(NamedTuple):
    setting: Setting
    measures: Mapping[str, Measure]
    values: "Floats"
    """What each item earns under the first measure."""
    item_columns: Callable[[], ItemColumns]
    by_protocol: Mapping[str, Marks] = {}
    breakdowns: Sequence[Breakdown] = ()
    details: Mapping[str, object] = {}
    """The metric's own keys in the JSON report."""
    remarks: Sequence[str] = ()
    in_category: Measure | None = None
    """The headline within one category, if the whole counts an item once for each that it has."""
    signature: Sequence[str] = ()
    """What else the figures depend on."""

    @property
    def headline(self) -> Measure:
        return next(iter(self.measures.values()))


class Metric(ABC):
    labels: ClassVar[Mapping[str, str]]
    """The key of each measure, with the name that papers give it. The first is the headline."""
    scales: ClassVar[Mapping[str, float]] = {}
    """The best value of each measure on a whole split, where that is not 100."""
    options: ClassVar[tuple[str, ...]]
    detail_types: ClassVar[Mapping[str, object]] = {}
    protocols: Mapping[str, object] = {}
    sorts_items = False
    """Items are scored in the order of their ids, not that of the truth."""

    @property
    def measure(self) -> str:
        return next(iter(self.labels))

    @abstractmethod
    def evaluate(self, items: Items, method: Method) -> Evaluation:
        """`items` has the predictions beside all that is known of the items."""

    def sample(self, items: Items) -> "Integers | None":
        """Each item's image, numbered from 0; None if the items are the sample."""
        from benchlint.metrics.statistics import clusters_of

        return clusters_of(items.values("image"))

    def digest(self, ids: Sequence[object], references: "TextLists") -> str:
        from benchlint.core.texts import digest_of_lists

        return digest_of_lists(ids, references)


class AnswerMetric(Metric):
    """Marks each answer under each of several protocols. The first of them is the default."""

    options = ("protocol",)
    insights: Sequence["Insight"] = ()

    @abstractmethod
    def marks(self, items: Items, protocols: Sequence[str]) -> Mapping[str, Marks]:
        """An answer's mark depends on its own item alone."""

    def measures(self, marks: Marks, items: Items, clusters: "Integers | None" = None) -> Mapping[str, Measure]:
        from benchlint.metrics.measures import Mean

        return {self.measure: Mean(marks.earned, clusters)}

    @abstractmethod
    def steps(self, protocol: str) -> Steps:
        """What an answer goes through before it is compared."""

    def workings(self, items: Items, protocol: str) -> ItemColumns:
        """The per-item columns that stand between the prediction and the score."""
        steps = self.steps(protocol)
        return {
            "normalized": [apply_steps(steps, answer) for answer in items.answers],
            "references": list(items.references),
        }

    def protocol_named(self, name: str | None) -> str:
        if name is not None and name not in self.protocols:
            raise UsageError(unknown("protocol", name, self.protocols))
        return name or next(iter(self.protocols))

    def evaluate(self, items: Items, method: Method) -> Evaluation:
        protocol = self.protocol_named(method.protocol)
        by_protocol = self.marks(items, list(self.protocols) if method.compares_protocols else [protocol])
        marks = by_protocol[protocol]
        return Evaluation(
            setting=Setting("protocol", protocol),
            measures=self.measures(marks, items, method.clusters),
            values=marks.earned,
            item_columns=partial(self._item_columns, items, protocol, marks),
            by_protocol=by_protocol,
            details={} if marks.unread is None else {"unread": int(marks.unread.sum())},
        )

    def _item_columns(self, items: Items, protocol: str, marks: Marks) -> ItemColumns:
        name = self.measure if len(self.labels) == 1 else "score"
        return {"prediction": items.answers, **self.workings(items, protocol), name: marks.earned.tolist()}


class Marked(NamedTuple):
    """A run under one protocol. It tells what the headline would be if some answers were others."""

    metric: AnswerMetric
    items: Items
    protocol: str
    marks: Marks

    def value(self) -> float:
        return self.metric.measures(self.marks, self.items)[self.metric.measure].value

    def gain_if(self, rows: Sequence[int], earned: "Floats | float") -> float:
        """If these items earned that."""
        return self._replace(marks=self.marks.replaced(rows, Marks(cast("Floats", earned)))).value() - self.value()

    def earned_by(self, items: Items) -> "Floats":
        return self.metric.marks(items, [self.protocol])[self.protocol].earned


Insight = Callable[[Marked], Iterable[Cause]]
"""Finds where points go, once the habits have been repaired."""
