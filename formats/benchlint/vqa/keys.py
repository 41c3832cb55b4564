"""Which keys or columns hold the id and the answer, and what to say of the others."""

import re
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from benchlint.core.findings import Findings, Place
from benchlint.core.options import Job
from benchlint.core.wording import closest, counted, quoted
from benchlint.vqa import rules

RIVAL_ANSWER_KEYS = ("prediction", "text")
_LOOKALIKES = {
    "--id-key": ("questionid", "qid", "quesid", "id", "index"),
    "--answer-key": ("answer", "prediction", "text", "pred", "predanswer", "response", "output", "answers", "ans"),
}


class Keys(NamedTuple):
    id: str
    answer: str
    rivals: tuple[str, ...]
    """Keys beside which `answer` may hold the truth; none once the user has chosen."""

    @classmethod
    def of(cls, job: Job) -> "Keys":
        answer = job.options.get("answer_key")
        rivals = () if answer else RIVAL_ANSWER_KEYS
        return cls(job.options.get("id_key") or "question_id", answer or "answer", rivals)

    def absence(self, present: Collection[str], noun: str) -> str:
        """Which of the two are absent, each with a lookalike and the flag for it."""
        others = {re.sub(r"[\W_]", "", key.lower()): key for key in present if key not in (self.id, self.answer)}
        parts = []
        for key, flag in ((self.id, "--id-key"), (self.answer, "--answer-key")):
            if key not in present:
                alike = next((name for name in _LOOKALIKES[flag] if name in others), None) or closest(key, others)
                advice = f"; if {quoted(others[alike])} holds it, pass {flag} {others[alike]}" if alike else ""
                parts.append(f"no {noun} {quoted(key)}{advice}")
        return ", and ".join(parts)


def ambiguity(rival: str) -> str:
    return (
        f'"answer" stands beside {quoted(rival)} and may hold the truth; '
        f"pass --answer-key {rival} or --answer-key answer"
    )


def report_unknown_keys(records_with: Mapping[str, int], place: Callable[[str], Place], findings: Findings) -> None:
    findings.left_out += records_with
    findings.add_each(
        rules.UNKNOWN_KEY,
        list(records_with),
        lambda key: (f"{quoted(key)} is no part of the format ({counted(records_with[key], 'record')})", place(key)),
    )
