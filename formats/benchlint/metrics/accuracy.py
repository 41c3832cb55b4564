"""VQA accuracy, and the protocols under which scorers compute it."""

from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from benchlint.metrics.evaluation import AnswerMetric, ItemColumns
from benchlint.metrics.normalizer import (
    Steps,
    apply_steps,
    marks,
    marks_sparing_numbers,
    page_marks,
    page_words,
    tokens,
    trim,
    vizwiz_words,
    words,
)

if TYPE_CHECKING:
    from benchlint.core.texts import TextLists
    from benchlint.metrics.statistics import Floats


class Treatment(NamedTuple):
    prediction: Steps
    references: Steps
    if_unanimous: "Treatment | None" = None
    """Used instead for a question whose references, so treated, are all identical."""


_USUAL = (trim, marks, words)
STANDARD = Treatment(_USUAL, _USUAL)
DOCUMENTED = Treatment((page_marks, page_words), (page_marks,))
OFFICIAL_2017 = Treatment(_USUAL, (marks,), if_unanimous=Treatment(_USUAL, ()))
OFFICIAL_2021 = Treatment(_USUAL, _USUAL, if_unanimous=Treatment((trim,), (trim,)))
MMF = Treatment((tokens, *_USUAL), (tokens, *_USUAL))
VLMEVALKIT = Treatment((trim, marks_sparing_numbers, words), (trim, marks_sparing_numbers, words))
VIZWIZ = Treatment((trim, marks, vizwiz_words), ())


class VqaAccuracy(AnswerMetric):
    """The mean of min(1, matches / 3) over all ways to leave one person out."""

    labels: ClassVar = {"accuracy": "accuracy"}

    def __init__(self, protocols: Mapping[str, Treatment]) -> None:
        self.protocols: Mapping[str, Treatment] = protocols

    def steps(self, protocol: str) -> Steps:
        return self.protocols[protocol].prediction

    def scores(self, answers: list[str], references: "TextLists") -> Mapping[str, "Floats"]:
        from benchlint.metrics.matching import Matcher

        matcher = Matcher(answers, references)
        return {name: matcher.accuracy(treatment) for name, treatment in self.protocols.items()}

    def workings(self, answers: list[str], references: "TextLists", protocol: str) -> ItemColumns:
        from benchlint.metrics.matching import Matcher

        matcher, usual = Matcher(answers, references), self.protocols[protocol]
        steps = [usual.prediction] * len(answers)
        if usual.if_unanimous:
            for row in matcher.unanimous(usual.if_unanimous).tolist():
                steps[row] = usual.if_unanimous.prediction
        return {
            "normalized": list(map(cache(apply_steps), steps, answers)),
            "references": list(references),
            "matches": matcher.matches(usual).tolist(),
        }
