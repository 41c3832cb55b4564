"""What must hold of the items before a figure rests on them, whatever their benchmark, harness and container."""

from collections.abc import Sequence
from typing import cast

from benchlint.core.findings import Findings
from benchlint.core.wording import quoted
from benchlint.reading.references import unusable
from benchlint.rules.keys import AMBIGUOUS_ANSWER, choice_of_key
from benchlint.schema.annotations import is_packed_text
from benchlint.schema.columns import Column
from benchlint.schema.items import Items

FEWEST_TO_SUSPECT = 20


def require_usable_truth(truth: Items) -> None:
    """Of the items that are scored."""
    answers = truth.references.vocabulary
    if not "".join(answers).strip():
        raise unusable("truth", truth.locator.place(0), "it has no answers, as they are all empty; is it a test split?")
    if len(answers) > 1 and all(map(is_packed_text, answers)):
        message = f"every answer stands in brackets and quotes, such as {quoted(answers[0])}"
        raise unusable(
            "truth", truth.locator.place(0), f"{message}; write one answer bare, and several as a list in [ ]"
        )


def refuse_the_truth_as_run(run: Items, truth: Items, suspects: Sequence[str], findings: Findings) -> None:
    """No model is right every time, so then another key of any name probably holds its output."""
    if not suspects or len(run) < FEWEST_TO_SUSPECT:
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
