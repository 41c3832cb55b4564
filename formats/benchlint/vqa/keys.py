"""Which keys or columns hold the id and the answer, and what to say of the others."""

from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from benchlint.core.findings import Findings, Place
from benchlint.core.options import Job
from benchlint.core.wording import counted, quoted
from benchlint.rules.key_names import is_text, likely_answer_key, likely_id_key, reads_like_output
from benchlint.vqa import rules


class Keys(NamedTuple):
    id: str
    answer: str
    is_chosen: bool
    """The user has said which key holds the answer."""

    @classmethod
    def of(cls, job: Job) -> "Keys":
        answer = job.options.get("answer_key")
        return cls(job.options.get("id_key") or "question_id", answer or "answer", bool(answer))

    def is_rival(self, key: str, values: list[object]) -> bool:
        """Whether `answer` may hold the truth, beside this key with these values."""
        if self.is_chosen or key in (self.id, self.answer):
            return False
        return key in ("prediction", "text") or (reads_like_output(key) and any(map(is_text, values)))

    def absence(self, present: Collection[str], noun: str) -> str:
        """Which of the two are absent, each with a lookalike and the flag for it."""
        others = [key for key in present if key not in (self.id, self.answer)]
        parts = []
        for key, flag, likely in (
            (self.id, "--id-key", likely_id_key),
            (self.answer, "--answer-key", likely_answer_key),
        ):
            if key not in present:
                alike = likely(key, others)
                advice = f"; if {quoted(alike)} holds it, pass {flag} {alike}" if alike else ""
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
