"""Metrics that first read a letter, or a yes or a no, out of each answer, and OCRBench's, which seeks a text in it."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import repeat
from typing import TYPE_CHECKING, ClassVar, cast

from benchlint.core.errors import UsageError
from benchlint.core.wording import counted, quoted
from benchlint.metrics.contrast import Measure
from benchlint.metrics.evaluation import (
    AnswerMetric,
    Cause,
    Evaluation,
    Insight,
    ItemColumns,
    Marked,
    Marks,
    Method,
    Steps,
)
from benchlint.metrics.insights import unread_answers
from benchlint.metrics.pairs import strip_and_lower_case
from benchlint.metrics.scorers import contains_reference, is_right_open_answer
from benchlint.rules.wrappers import reply, unwrapped
from benchlint.schema.items import IdKind, Items
from benchlint.schema.options import by_letter

if TYPE_CHECKING:
    from benchlint.core.texts import Integers, TextLists

Reader = Callable[[str, Sequence[str]], str | None]
"""From an answer and its question's options; None if it is unread."""

ROTATION_STEP = 1_000_000
COGNITION = {"commonsense", "calculation", "translation", "code"}
"""A word of each such category's name."""


def is_letter(text: object) -> bool:
    return isinstance(text, str) and re.fullmatch("[A-Za-z]", text.strip()) is not None


class ReadingMetric(AnswerMetric):
    """Each protocol is a reader. An answer that it cannot read is wrong."""

    labels: ClassVar[Mapping[str, str]] = {"accuracy": "accuracy"}
    detail_types: ClassVar[Mapping[str, object]] = {"unread": int}
    insights: Sequence[Insight] = (unread_answers,)

    def __init__(self, protocols: Mapping[str, Reader]) -> None:
        self.protocols: Mapping[str, Reader] = protocols

    def steps(self, protocol: str) -> Steps:
        def read(answer: str) -> str:
            return self.protocols[protocol](answer, ()) or ""

        return (read,)

    def readings(self, items: Items, protocols: Sequence[str]) -> Iterator[list[str | None]]:
        options = list(items.texts("options") or repeat((), len(items)))
        return (list(map(self.protocols[protocol], items.answers, options)) for protocol in protocols)

    def marks(self, items: Items, protocols: Sequence[str]) -> Mapping[str, Marks]:
        truths = _first_texts(items.references)
        marks = {}
        for protocol, readings in zip(protocols, self.readings(items, protocols), strict=True):
            is_right = [
                read is not None and read.lower() == truth for read, truth in zip(readings, truths, strict=True)
            ]
            marks[protocol] = Marks.of(is_right, [read is None for read in readings])
        return marks

    def workings(self, items: Items, protocol: str) -> ItemColumns:
        return {"read": next(self.readings(items, [protocol])), "references": list(items.references)}


def _lacking_options(run: Marked) -> Iterator[Cause]:
    items, options = run.items, run.items.texts("options")
    wrong = (run.marks.earned == 0).nonzero()[0].tolist()
    if options is None and run.marks.unread is not None and run.marks.unread.any():
        remedy = 'Give them as a list under "options" or "choices", or in columns A, B and so on.'
        yield Cause(None, f"No options are known, so an answer that only quotes one is unread. {remedy}")
    rows = [
        row
        for row in wrong
        if items.references[row][0].strip().upper() not in by_letter(options[row] if options else ())
    ]
    if rows:
        points, example = run.gain_if(rows, 100), quoted(items.references[rows[0]][0])
        count = f"such as {example}: {len(rows):,} of {len(items):,}"
        yield Cause(points, f"Some truths are no option of their question, {count}. No answer can match them.")


class Choice(ReadingMetric):
    insights: Sequence[Insight] = (unread_answers, _lacking_options)

    def evaluate(self, items: Items, method: Method) -> Evaluation:
        """A truth that is not among the options stands, as tables lose options such as None."""
        strays = ~items.references.holds(is_letter)
        if 2 * strays.sum() > len(items):
            raise _wrong_truth(items, int(strays.argmax()), "most answers are no options' letters")
        return super().evaluate(items, method)


class Circular(Choice):
    """A question is asked with its options in several rotations, and all must be right."""

    labels: ClassVar = {"accuracy": "accuracy", "accuracy_by_row": "accuracy by row"}

    def sample(self, items: Items) -> None:
        return None

    def evaluate(self, items: Items, method: Method) -> Evaluation:
        if items.id_kind in (IdKind.ROW, IdKind.POSITION) or set(map(type, items.ids)) != {int}:
            raise UsageError(
                f"{items.name} lacks the integer index that tells which rows are rotations of one question; "
                f"{_way_out(items)}"
            )
        evaluation = super().evaluate(items, method)
        if max(cast(Sequence[int], items.ids)) >= ROTATION_STEP:
            return evaluation
        remark = f"No index is over {ROTATION_STEP:,}, as a rotation's is, so this accuracy is not circular."
        return evaluation._replace(remarks=[remark])

    def measures(self, marks: Marks, items: Items, clusters: "Integers | None" = None) -> Mapping[str, Measure]:
        import numpy as np

        from benchlint.metrics.measures import Mean

        _, questions = np.unique(np.array(items.ids) % ROTATION_STEP, return_inverse=True)
        all_right = np.where(np.bincount(questions, 100 - marks.earned), 0.0, 100.0)
        return {"accuracy": Mean(all_right, unit_of=questions), "accuracy_by_row": Mean(marks.earned, questions)}


class ChoiceOrOpen(Choice):
    """A question of any type but multiple-choice is open, and is marked alike under every protocol."""

    insights = (unread_answers,)

    def evaluate(self, items: Items, method: Method) -> Evaluation:
        open_rows = self._open_rows(items)
        if len(open_rows) == len(items) > 1 and items.references.holds(is_letter).mean() > 0.5:
            raise UsageError(
                f'{items.name}: most answers are letters, but no question_type is "multiple-choice", so all would be '
                "marked as open; name the type so, or pass --benchmark choice"
            )
        types = _category(items, "question_type")
        others = [row for row in open_rows if types[row] not in ("open", "short_answer")]
        lettered = [row for row in others if is_letter(items.references[row][0])]
        if 2 * len(lettered) > len(others):
            raise UsageError(
                f"{items.locator.place(lettered[0])}: the type {quoted(types[lettered[0]])} would be marked as open, "
                'though its answers are letters; name it "multiple-choice" or "open"'
            )
        return super().evaluate(items, method)

    def marks(self, items: Items, protocols: Sequence[str]) -> Mapping[str, Marks]:
        marks, rows = dict(super().marks(items, protocols)), self._open_rows(items)
        for protocol in protocols if rows else ():
            answers = [items.answers[row] for row in rows]
            if protocol == self.protocol_named(None):
                answers = [unwrapped(reply(answer)) for answer in answers]
            is_right = list(map(is_right_open_answer, answers, map(items.references.__getitem__, rows)))
            marks[protocol] = marks[protocol].replaced(rows, Marks.of(is_right))
        return marks

    def workings(self, items: Items, protocol: str) -> ItemColumns:
        columns, rows = super().workings(items, protocol), set(self._open_rows(items))
        return columns | {"read": [None if row in rows else read for row, read in enumerate(columns["read"])]}

    def _open_rows(self, items: Items) -> list[int]:
        return [row for row, name in enumerate(_category(items, "question_type")) if name != "multiple_choice"]


class YesOrNo(ReadingMetric):
    def __init__(self, protocols: Mapping[str, Callable[[str], str | None]]) -> None:
        super().__init__({name: partial(_without_options, reader) for name, reader in protocols.items()})

    def evaluate(self, items: Items, method: Method) -> Evaluation:
        strays = ~items.references.holds(lambda text: text.strip().lower() in ("yes", "no"))
        if strays.any():
            raise _wrong_truth(items, int(strays.argmax()), "an answer is neither yes nor no")
        return super().evaluate(items, method)


def _without_options(reader: Callable[[str], str | None], answer: str, options: Sequence[str]) -> str | None:
    return reader(answer)


class F1OfYes(YesOrNo):
    """Pooled over the items, of which each counts once for each of its categories. An unread answer is no yes."""

    labels: ClassVar = {
        "f1": "F1",
        "accuracy": "accuracy",
        "precision": "precision",
        "recall": "recall",
        "yes_share": "share of yes",
    }

    def evaluate(self, items: Items, method: Method) -> Evaluation:
        evaluation = super().evaluate(items, method)
        once = replace(items, columns={it: values for it, values in items.columns.items() if it.role != "category"})
        return evaluation._replace(
            in_category=self.measures(evaluation.by_protocol[evaluation.setting.value], once)["f1"]
        )

    def measures(self, marks: Marks, items: Items, clusters: "Integers | None" = None) -> Mapping[str, Measure]:
        import numpy as np

        from benchlint.metrics.measures import Ratio

        categories = _lists(items, "category")
        weights = np.ones(len(items)) if categories is None else np.maximum(categories.sizes, 1.0)
        is_yes, is_right = items.references.holds(lambda text: text.strip().lower() == "yes"), marks.earned > 0
        says_yes = (is_yes == is_right) & (True if marks.unread is None else ~marks.unread)
        hits, said, true = weights * (is_yes & is_right), weights * says_yes, weights * is_yes
        return {
            "f1": Ratio(2 * hits, said + true, clusters),
            "accuracy": Ratio(weights * is_right, weights, clusters),
            "precision": Ratio(hits, said, clusters),
            "recall": Ratio(hits, true, clusters),
            "yes_share": Ratio(said, weights, clusters),
        }


class PairedSums(YesOrNo):
    """Each category earns its accuracy, plus the share of its images with both of their questions right."""

    labels: ClassVar = {"total": "total", "perception": "perception", "cognition": "cognition"}
    scales: ClassVar = {"total": 2800, "perception": 2000, "cognition": 800}
    detail_types: ClassVar = {"unread": int, "perception": float | None, "cognition": float | None}

    def sample(self, items: Items) -> "Integers":
        from benchlint.core.texts import Coded

        categories, images = _category(items, "category"), items.values("image")
        if images is None or None in images:
            raise _lacking(items, "image")
        return Coded().numbers([f"{category}/{image}" for category, image in zip(categories, images, strict=True)])

    def evaluate(self, items: Items, method: Method) -> Evaluation:
        import numpy as np

        images = self.sample(items)
        sizes = np.bincount(images)[images]
        odd = np.flatnonzero(sizes > 2 if method.partial else sizes != 2)
        if len(odd):
            questions = counted(int(sizes[odd[0]]), "question")
            raise UsageError(
                f"{items.locator.place(int(odd[0]))}: this image has {questions}, and each must have two; "
                "if the run was cut short, --partial counts an image by the question that it has"
            )
        evaluation = super().evaluate(items, method)
        return evaluation._replace(details={**evaluation.details, "perception": None, "cognition": None})

    def measures(self, marks: Marks, items: Items, clusters: "Integers | None" = None) -> Mapping[str, Measure]:
        import numpy as np

        from benchlint.core.texts import Coded
        from benchlint.metrics.measures import CategorySum

        categories, images = _category(items, "category"), self.sample(items)
        both_right = np.where(np.bincount(images, 100 - marks.earned), 0, 100)[images]
        total = CategorySum(marks.earned + both_right, Coded().numbers(categories), images)
        is_cognition = np.array([not COGNITION.isdisjoint(category.split("_")) for category in categories])
        parts = {"perception": np.flatnonzero(~is_cognition), "cognition": np.flatnonzero(is_cognition)}
        return {"total": total, **{name: total.subset(rows) for name, rows in parts.items() if len(rows)}}


class Containment(AnswerMetric):
    """An answer is right if a reference stands in it."""

    labels: ClassVar = {"accuracy": "accuracy"}
    protocols: Mapping[str, object] = {"official": contains_reference}

    def steps(self, protocol: str) -> Steps:
        return (strip_and_lower_case,)

    def evaluate(self, items: Items, method: Method) -> Evaluation:
        blank = items.references.holds(lambda text: not text.strip())
        if blank.any():
            place = items.locator.place(int(blank.argmax()), "references")
            raise UsageError(f"{place}: cannot be used as the truth: a reference is blank, so any answer contains it")
        return super().evaluate(items, method)

    def marks(self, items: Items, protocols: Sequence[str]) -> Mapping[str, Marks]:
        categories = _category(items, "category")
        return dict.fromkeys(
            protocols, Marks.of(list(map(contains_reference, items.answers, items.references, categories)))
        )


def _lists(items: Items, name: str) -> "TextLists | None":
    return next((cast("TextLists", values) for column, values in items.columns.items() if column.name == name), None)


def _category(items: Items, name: str) -> list[str]:
    """One that the figure depends on, in small letters, with underscores between the words."""
    lists = _lists(items, name)
    if lists is None or not lists.sizes.all():
        raise _lacking(items, name)
    return _first_texts(replace(lists, vocabulary=[re.sub(r"[ -]", "_", it.strip()) for it in lists.vocabulary]))


def _first_texts(lists: "TextLists") -> list[str]:
    """As they are compared. They repeat, so each distinct one is folded once."""
    folded = [text.strip().lower() for text in lists.vocabulary]
    return list(map(folded.__getitem__, lists.codes[lists.starts].tolist()))


def _lacking(items: Items, what: str) -> UsageError:
    return UsageError(
        f"{items.name} does not give every question's {what}, on which the score depends; {_way_out(items)}"
    )


def _way_out(items: Items) -> str:
    if "doc_id" in items.locator.keys:
        return "a log has it unless it was written with --predict_only. Pass --truth with a file that has it"
    return "add it, or pass --truth with a file that has it"


def _wrong_truth(items: Items, row: int, fault: str) -> UsageError:
    place, example = items.locator.place(row, "references"), quoted(items.references[row][0])
    return UsageError(f"{place}: cannot be used as the truth: {fault}, such as {example}; is it for another benchmark?")
