"""What shows only in a whole VQA run: its size, its habits, and answers outside the choices."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator

from benchlint.core.findings import Edit, Findings
from benchlint.core.options import Job
from benchlint.core.rules import NOT_UPLOADABLE, Rule
from benchlint.core.runs import Reading
from benchlint.core.wording import listed, quoted
from benchlint.vqa import rules
from benchlint.vqa.keys import Keys
from benchlint.vqa.references import has_choices, read_questions
from benchlint.vqa.run import VqaRun
from benchlint.vqa.schema import V1_TEST_DEV, V2_TEST, V2_TEST_DEV
from benchlint.vqa.style import restyled, without_tokens

STYLED_SHARE = 0.01
SENTENCE_WORDS, SENTENCE_SHARE = 4, 0.3


def check_choices(reading: Reading[VqaRun], job: Job, findings: Findings) -> None:
    questions = job.reference("questions", read_questions)
    if not questions or not questions.choices:
        return
    ids, answers, choices = reading.run.ids, reading.run.answers, questions.choices
    findings.add_each(
        rules.NOT_A_CHOICE,
        [i for i, answer in enumerate(answers) if answer is not None and answer not in choices.get(ids[i], [answer])],
        lambda i: (
            f"{quoted(answers[i])} is not among the choices {listed(choices[ids[i]])}",
            reading.locator.place(i, "prediction"),
        ),
    )


def review_size(distinct: int, job: Job, findings: Findings) -> None:
    keys = Keys.of(job)
    if job.submission and (keys.id, keys.answer) != ("question_id", "answer"):
        findings.add(NOT_UPLOADABLE, 'the server reads only the keys "question_id" and "answer"')
    if distinct == V2_TEST_DEV and "record-count" not in findings.counts:
        message = f"{V2_TEST_DEV:,} records are test-dev alone; the VQA v2 server wants all {V2_TEST:,}"
        findings.add(
            NOT_UPLOADABLE if job.submission else rules.TEST_DEV_ONLY, message, remedy=rules.TEST_DEV_ONLY.remedy
        )


class AnswerReview:
    """Answers repeat, so each distinct one is looked at once."""

    def __init__(self, reading: Reading[VqaRun], findings: Findings) -> None:
        self._reading, self._findings = reading, findings
        self._times = Counter(reading.run.answers)
        self._times.pop(None, None)  # type: ignore[call-overload]
        self._total = self._times.total()

    def report(self, job: Job) -> None:
        empty = {answer for answer in self._times if not answer.strip()}
        if self._total - self._count(empty) not in (V2_TEST_DEV, V1_TEST_DEV):
            self._warn(rules.EMPTY_ANSWER, empty, "empty answers: {}")
        bare = {answer: text for answer in self._times if (text := without_tokens(answer)) != answer}
        self._warn(rules.MODEL_TOKEN, bare, "answers with a model's special token: {}", without_tokens)
        if has_choices(job):
            return
        styled = {answer for answer in self._times if restyled(text := bare.get(answer, answer)) != text}
        if self._count(styled) > STYLED_SHARE * self._total:
            what = "answers with capitals or a closing period: {}; official-2021 may give them 0"
            self._warn(rules.ANSWER_STYLE, styled, what, lambda text: text if text in bare else restyled(text))
        long = {answer for answer in self._times if len(answer.split(None, SENTENCE_WORDS)) >= SENTENCE_WORDS}
        if self._count(long) > SENTENCE_SHARE * self._total:
            self._warn(rules.SENTENCE_ANSWER, long, f"answers of {SENTENCE_WORDS} or more words: {{}}")

    def _count(self, answers: Collection[str]) -> int:
        return sum(map(self._times.__getitem__, answers))

    def _warn(self, rule: Rule, found: Collection[str], what: str, mend: Callable[[str], str] | None = None) -> None:
        if not found:
            return
        answers, locator, count = self._reading.run.answers, self._reading.locator, self._count(found)

        def edits() -> Iterator[Edit]:
            if mend and locator.replacement:
                mended = {text: new for text in found if (new := mend(text)) != text}
                for index, answer in enumerate(answers):
                    if answer in mended:
                        yield locator.replacement(index, "prediction", mended[answer])

        first = next(index for index, answer in enumerate(answers) if answer in found)
        self._findings.add(
            rule,
            what.format(f"{count:,} of {self._total:,}"),
            locator.place(first, "prediction"),
            covers=count,
            fix="unsafe" if mend else None,
            edits=edits,
        )
