"""What must hold of the items before a figure rests on them, whatever their benchmark, harness and container."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple, cast

from benchlint.core.errors import UsageError
from benchlint.core.findings import Findings
from benchlint.core.wording import counted, quoted
from benchlint.metrics.choice import ROTATION_STEP, Circular, ReadingMetric, is_letter
from benchlint.metrics.evaluation import AnswerMetric
from benchlint.reading.references import unusable
from benchlint.rules.keys import AMBIGUOUS_ANSWER, choice_of_key
from benchlint.schema.annotations import ReferencesType
from benchlint.schema.columns import Column
from benchlint.schema.fields import ANSWER_TYPE
from benchlint.schema.items import Items

if TYPE_CHECKING:
    from benchlint.core.texts import TextLists

FEWEST_TO_SUSPECT = 20
PLACEHOLDERS = {"N/A", "None", "null", "nan"}


class Spelling(NamedTuple):
    """Of a list as text. Any one answer may look so, but not this share of them."""

    words: str
    pattern: str
    share: float
    fewest: int = 5


BRACKETS = (
    Spelling("in brackets and quotes", r"""[({]['"][^:]*['"],?[)}]""", share=1, fewest=2),
    Spelling("in brackets, as databases spell them", r"\[.*\]|\{(?!\s*\"\w+\"\s*:).*\}", share=0.9),
    Spelling("as R spells them", r'c\(".*"\)', share=0.101),
)
BARS = Spelling("joined by |", r"[^|]*\|.*", share=0.101)


def require_usable_truth(truth: Items) -> None:
    """Of the items that are scored. An empty set of concepts is a truth, while an empty answer is none."""
    if not isinstance(cast(Column, truth.column("references")).type, ReferencesType):
        return
    references = truth.references
    blank = (~references.holds(str.strip)).nonzero()[0]
    if len(blank) == len(truth):
        raise _unusable(truth, 0, "it has no answers, as they are all empty; is it a test split?")
    if len(blank):
        raise _unusable(
            truth, int(blank[0]), f"this record has no answers ({len(blank):,} of {len(truth):,} have none)"
        )
    if references[0][0] in PLACEHOLDERS and set(references.texts()) <= PLACEHOLDERS:
        raise _unusable(truth, 0, f"it has no answers, as they are all {quoted(references[0][0])}; is it a test split?")
    lone = (references.sizes == 1).nonzero()[0]
    packing = packing_of(references.take(lone).texts(), len(truth))
    if packing:
        first, message = packing
        raise _unusable(truth, int(lone[first]), f"{message}; write one answer bare, and several as a JSON list")


def _unusable(truth: Items, index: int, message: str) -> UsageError:
    return unusable("truth", truth.locator.place(index, "references"), message)


def require_separate_options(items: Items) -> None:
    """Options that were joined into one text would all be A's, and no other letter could be read."""
    options = items.texts("options")
    if options is None:
        return
    lone = ((options.sizes == 1) & items.references.holds(is_letter)).nonzero()[0]
    if len(lone):
        message = f"the question has only one option, {quoted(options[lone[0]][0])}"
        remedy = "write the options as a JSON list, or in columns A, B and so on"
        raise unusable("truth", items.locator.place(int(lone[0]), "options"), f"{message}; {remedy}")


def require_whole_rotations(items: Items, truth: Items, metric: object) -> None:
    """A question would be right by fewer rotations than it has, which is easier."""
    if not isinstance(metric, Circular) or len(items) == len(truth):
        return
    asked = {key % ROTATION_STEP for key in items.ids if type(key) is int}
    for key in truth.scored:
        if type(key) is int and key % ROTATION_STEP in asked and key not in items.positions:
            raise UsageError(
                f"the run has only some rotations of question {key % ROTATION_STEP}: it lacks {key} of {truth.name}. "
                "Complete or drop such questions, or pass --benchmark choice to score each row alone"
            )


def refuse_other_spellings(run: Items, items: Items, metric: object) -> None:
    """Answers that would be wrong only for how a program wrote them. The two are in one order."""
    if isinstance(metric, ReadingMetric):
        _refuse_class_numbers(run, items, metric)
    elif isinstance(metric, AnswerMetric):
        _refuse_floats(run, items, metric)


def _refuse_class_numbers(run: Items, items: Items, metric: ReadingMetric) -> None:
    """Whether they count from 0 or from 1 cannot be told, and some may happen to be an option's text."""
    answers = set(run.answers)
    if len(answers) < 2 or not all(re.fullmatch(r"\d(\.0)?|True|False", answer) for answer in answers):
        return
    table = items.with_columns({cast(Column, run.column("prediction")): run.predictions})
    unread = metric.marks(table, ["standard"])["standard"].unread
    if unread is not None and unread.mean() > 1 / 4:
        raise UsageError(
            f"{run.name}: every answer is a class's number or a truth value, such as {quoted(run.answers[0])}; "
            "write the option's letter, or yes or no"
        )


def _refuse_floats(run: Items, items: Items, metric: AnswerMetric) -> None:
    """In a column of numbers, one gap makes pandas write every whole one with .0, which no model does."""
    from benchlint.core.texts import TextLists

    prediction, references = cast(Column, run.column("prediction")), cast(Column, items.column("references"))
    for side in (side for side in (run, items) if side.format in ("csv", "tsv")):
        texts = set(run.answers if side is run else items.references.texts())
        are_floats = all(re.fullmatch(r"(-?\d+\.\d+)?", text) for text in texts)
        whole = {text: text[:-2] for text in texts if are_floats and text.endswith(".0")}
        if not whole:
            continue
        table = items.with_columns({prediction: run.predictions})
        if side is run:
            mended = table.with_predictions([whole.get(text, text) for text in run.answers])
        else:
            lists = [[whole.get(text, text) for text in each] for each in items.references]
            mended = table.with_columns({references: TextLists.of(lists)})
        protocol = metric.protocol_named(None)
        before, after = (metric.marks(it, [protocol])[protocol].earned for it in (table, mended))
        if (after > before).any():
            raise UsageError(
                f"{side.name}: every whole number is written like {quoted(min(whole))}, as pandas does, and so misses "
                "its match; read the column with dtype=str and save it again. If that is meant, save it as JSON"
            )


def refuse_packed_answers(run: Items, findings: Findings) -> None:
    """For a harness that writes each answer in a list, which another program may have spelt in its own way."""
    packing = packing_of([answer for answer in run.predictions if isinstance(answer, str)], len(run), BRACKETS)
    if packing:
        first, message = packing
        remedy = "Pass the log as it was written. If the model really answered so, name their key with --answer-key."
        findings.add(ANSWER_TYPE, message, run.locator.place(first, "prediction"), remedy=remedy)


def packing_of(
    texts: Sequence[str], items: int, spellings: Sequence[Spelling] = (*BRACKETS, BARS)
) -> tuple[int, str] | None:
    """The first of a column's lists that were made into texts in a way that cannot be read back, and the fault."""
    times = Counter(texts)
    for spelling in spellings:
        packed = list(filter(re.compile(spelling.pattern, re.DOTALL).fullmatch, times))
        if packed and items >= spelling.fewest and sum(map(times.__getitem__, packed)) >= spelling.share * items:
            return texts.index(packed[0]), f"the answers seem to be lists {spelling.words}, such as {quoted(packed[0])}"
    return None


def refuse_the_truth_as_run(run: Items, truth: Items, suspects: Sequence[str], findings: Findings) -> None:
    """No model is right every time, so then another key of any name probably holds its output."""
    if not suspects or len(run) < FEWEST_TO_SUSPECT or not truth.column("references"):
        return
    references = truth.references
    for key, prediction in zip(run.ids, run.predictions, strict=True):
        if not _is_right(prediction, references[truth.positions[key]]):
            return
    own, other = cast(Column, run.column("prediction")).name, suspects[0]
    message = (
        f"{quoted(own)} is among the references every time, so the model's output may be under {quoted(other)}; "
        f"{choice_of_key(other, own)}"
    )
    findings.add(AMBIGUOUS_ANSWER, message, run.locator.place(0, "prediction"))


def _is_right(prediction: object, references: list[str]) -> bool:
    if isinstance(prediction, list):
        return set(prediction) == set(references)
    return str(prediction).strip().casefold() in [text.strip().casefold() for text in references]


def notes_on_gaps(items: Items) -> Iterator[str]:
    """Of the items that are scored: the columns that only some of them have."""
    for column, values in items.columns.items():
        if column.role == "image" and isinstance(values, list) and None in values:
            gaps, loss = values.count(None), "the intervals take the items as their sample, not the images"
        elif column.role == "category" and values is not None:
            gaps, loss = int((cast("TextLists", values).sizes == 0).sum()), "its breakdown leaves them out"
        else:
            continue
        if gaps:
            yield f"{gaps:,} of {counted(len(items), 'item')} have no readable {column.name}, so {loss}"
