"""VQA accuracy, and the protocols under which scorers compute it."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import ClassVar

from benchlint.metrics.evaluation import AnswerMetric, ItemColumns, Marks
from benchlint.metrics.insights import references_in_sentences, stemmed_references
from benchlint.metrics.normalizer import (
    Steps,
    Treatment,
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
from benchlint.schema.items import Items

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
    insights = (references_in_sentences, stemmed_references)

    def __init__(self, protocols: Mapping[str, Treatment]) -> None:
        self.protocols: Mapping[str, Treatment] = protocols

    def steps(self, protocol: str) -> Steps:
        return self.protocols[protocol].prediction

    def marks(self, items: Items, protocols: Sequence[str]) -> Mapping[str, Marks]:
        from benchlint.metrics.matching import Matcher

        matcher = Matcher(items.answers, items.references)
        return {name: Marks(matcher.accuracy(self.protocols[name])) for name in protocols}

    def workings(self, items: Items, protocol: str) -> ItemColumns:
        from benchlint.metrics.matching import Matcher

        answers, references = items.answers, items.references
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
