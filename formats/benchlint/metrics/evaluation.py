"""What a metric is given, and what it hands over: per-item values, from which every figure is derived."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Protocol, Self

from benchlint.core.errors import UsageError
from benchlint.core.options import Ties
from benchlint.core.runs import Run
from benchlint.core.wording import unknown
from benchlint.metrics.normalizer import Steps, apply_steps

if TYPE_CHECKING:
    from benchlint.core.texts import Integers, TextLists
    from benchlint.metrics.statistics import Floats

ItemColumns = dict[str, Sequence[object]]


class Sample(NamedTuple):
    """The items to score, and the choices that decide their figures."""

    run: Run[Any, Any]
    references: "TextLists"
    clusters: "Integers | None" = None
    """Each item's image, if the images are the sample."""
    protocol: str | None = None
    ties: Ties = "expected"
    seed: int = 0
    seen: Sequence[str] | None = None
    manual: "TextLists | None" = None


class Contrast(NamedTuple):
    """One measure of a run against the first run."""

    difference: float
    p_value: float
    won: int
    tied: int
    lost: int
    interval: tuple[float, float] | None
    """The 95% interval of the difference; None where the measure has none."""
    p_holm: float
    """`p_value` corrected for the number of runs that are tested against the first."""
    p_is_bound: bool
    """No random swap was as extreme as the runs, so the exact p may be far below `p_value`."""


class Measure(Protocol):
    @property
    def value(self) -> float: ...

    def interval(self) -> tuple[float, float] | None:
        """A 95% interval, or None if the sample is too thin for one that can be trusted."""

    def versus(self, first: Self, seed: int) -> Contrast: ...


class Group(NamedTuple):
    """The result for one question type, answer type or concept."""

    name: str
    value: float
    items: int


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
    by_protocol: Mapping[str, "Floats"] = {}
    breakdowns: Sequence[Breakdown] = ()
    details: Mapping[str, object] = {}
    """The metric's own keys in the JSON report."""
    remarks: Sequence[str] = ()
    signature: Sequence[str] = ()
    """What else the figures depend on."""


class Metric(ABC):
    labels: ClassVar[Mapping[str, str]]
    """The key of each measure, with the name that papers give it. The first is the headline."""
    options: ClassVar[tuple[str, ...]]
    detail_types: ClassVar[Mapping[str, object]] = {}
    protocols: Mapping[str, object] = {}
    sorts_items = False
    """Items are scored in the order of their ids, not that of the truth."""

    @property
    def measure(self) -> str:
        return next(iter(self.labels))

    @abstractmethod
    def evaluate(self, sample: Sample) -> Evaluation: ...

    def digest(self, ids: Sequence[object], references: "TextLists") -> str:
        from benchlint.metrics.digests import digest_of_lists

        return digest_of_lists(ids, references)


class AnswerMetric(Metric):
    """Gives each answer a percentage under each of several protocols. The first of them is the default."""

    options = ("protocol",)

    @abstractmethod
    def scores(self, answers: list[str], references: "TextLists") -> Mapping[str, "Floats"]: ...

    @abstractmethod
    def steps(self, protocol: str) -> Steps:
        """What an answer goes through before it is compared."""

    def protocol_named(self, name: str | None) -> str:
        if name is not None and name not in self.protocols:
            raise UsageError(unknown("protocol", name, self.protocols))
        return name or next(iter(self.protocols))

    @abstractmethod
    def workings(self, answers: list[str], references: "TextLists", protocol: str) -> ItemColumns:
        """The per-item columns that stand between the prediction and the score."""

    def evaluate(self, sample: Sample) -> Evaluation:
        from benchlint.metrics.measures import Mean

        protocol = self.protocol_named(sample.protocol)
        scores = self.scores(sample.run.predictions, sample.references)
        return Evaluation(
            setting=Setting("protocol", protocol),
            measures={self.measure: Mean(scores[protocol], sample.clusters)},
            values=scores[protocol],
            item_columns=partial(self._item_columns, sample, protocol, scores[protocol]),
            by_protocol=scores,
        )

    def _item_columns(self, sample: Sample, protocol: str, values: "Floats") -> ItemColumns:
        answers = sample.run.predictions
        return {
            "prediction": answers,
            **self.workings(answers, sample.references, protocol),
            self.measure: values.tolist(),
        }


class PairMetric(AnswerMetric):
    """An answer earns the best that it gets against any one reference."""

    @abstractmethod
    def credit(self, answer: str, reference: str, protocol: str) -> float:
        """From 0 to 1."""

    def scores(self, answers: list[str], references: "TextLists") -> Mapping[str, "Floats"]:
        import numpy as np

        pairs = zip(map(answers.__getitem__, references.owners().tolist()), references.texts(), strict=True)
        distinct: dict[tuple[str, str], int] = {}
        numbers = np.array([distinct.setdefault(pair, len(distinct)) for pair in pairs], np.intp)
        credits = [self.credit(answer, text, protocol) for answer, text in distinct for protocol in self.protocols]
        by_protocol = np.array(credits, np.float64).reshape(-1, len(self.protocols)).T
        return {
            protocol: 100 * np.maximum.reduceat(earned[numbers], references.starts)
            for protocol, earned in zip(self.protocols, by_protocol, strict=True)
        }

    def workings(self, answers: list[str], references: "TextLists", protocol: str) -> ItemColumns:
        steps = self.steps(protocol)
        return {"normalized": [apply_steps(steps, answer) for answer in answers], "references": list(references)}
