"""The rules about a record's keys: those that it lacks, and those that the schema does not have."""

import shlex
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from benchlint.containers.base import ABSENT, Batch, Container, reach
from benchlint.containers.rules import INVALID_TABLE
from benchlint.core.errors import UnreadableError
from benchlint.core.findings import Findings, Place, Rule
from benchlint.core.wording import counted, quoted
from benchlint.rules.answers import is_question
from benchlint.rules.key_names import (
    is_filled,
    is_text,
    key_of_text,
    likely_answer_key,
    likely_id_key,
    likely_truth_key,
    reads_like_context,
    reads_like_output,
)
from benchlint.schema.annotations import TextsType
from benchlint.schema.columns import Column, Schema
from benchlint.schema.fields import described

MISSING_KEY = Rule(
    "missing-key",
    "error",
    finds="A record without a key that the benchmark requires, such as `question_id` or `answer`.",
    why="Model harnesses often use other names, which the server does not know.",
    example='{"question_id": 1, "text": "yes"}',
    remedy="Give each record every key, or name the ones in use with --id-key and --answer-key.",
    stops_fixes=True,
)
AMBIGUOUS_ANSWER = Rule(
    "ambiguous-answer",
    "error",
    finds="`answer` or `CUIs` beside a key named like an output (`pred`, `my_ans`), or always right beside other text.",
    why="It may then hold the ground truth, and scoring it would give a false, near-perfect figure.",
    example='{"question_id": 1, "answer": "yes", "prediction": "no"}',
    remedy="Say with --answer-key which one holds the model's output.",
    stops_fixes=True,
)
UNKNOWN_KEY = Rule(
    "unknown-key",
    "warning",
    finds="Keys that the benchmark's format does not have.",
    why="They are ignored, but swell the upload, and may hold things that you did not mean to send.",
    example='{"question_id": 1, "answer": "yes", "logit": 0.25}',
    remedy="`benchlint convert` writes a copy without them.",
)

SMALLEST_PANEL = 4


class KeyReview:
    """Follows a run batch by batch. `keys` gives, for each field of the schema, its key in this file."""

    def __init__(
        self,
        container: Container,
        schema: Schema,
        keys: Mapping[Column, str],
        carried: Collection[str],
        *,
        may_be_truth: bool,
        lacks_truth: bool,
        is_default: bool,
    ) -> None:
        """`is_default`: nothing has told the benchmark."""
        self._lacks_truth = lacks_truth
        self._is_default = is_default
        self._container = container
        self._schema = schema
        self._keys = keys
        self._may_be_truth = may_be_truth
        used = [*keys.values(), *carried]
        self._known = {*used, *(key.partition(".")[0] for key in used)}
        self._carried = list(carried)
        self._required = [key for column, key in keys.items() if column.is_required]
        self._unknown: Counter[str] = Counter()
        self._first_with: dict[str, int] = {}
        self._first_value: dict[str, object] = {}
        self._holding_text: set[str] = set()
        self._filled: set[str] = set()
        self._varying: set[str] = set()

    @property
    def has_unknown_keys(self) -> bool:
        return bool(self._unknown)

    def keys_to_watch(self) -> list[str]:
        """Keys of the first record that might hold the model's output."""
        unknown = [key for key in self._container.first_record if key not in self._known]
        return [key for key in unknown if self._may_be_truth and not _is_context(key)]

    def require_columns(self) -> None:
        if self._container.has_header and any(self._container.find(key) is None for key in self._required):
            message = f"the table has {self._absence(self._container.first_record, 'column')}"
            remedy = "Rename the columns, or name the ones in use with --id-key and --answer-key."
            raise UnreadableError(INVALID_TABLE, message, self._container.key_place(0, ""), remedy)

    def follow(self, batch: Batch, lacking: Sequence[int], findings: Findings) -> None:
        def describe(index: int) -> tuple[str, Place]:
            record = batch.record(index)
            fault = f"has {self._absence(record, 'key')}" if isinstance(record, dict) else f"is {described(record)}"
            return f"the record {fault}", self._container.place(batch.first + index)

        findings.add_each(MISSING_KEY, lacking, describe)
        if len(lacking) == batch.size:
            return
        skipped, present = set(lacking), set[str]()
        for keys, indexes in batch.key_sets().items():
            unknown = [key for key in keys if key not in self._known and indexes[0] not in skipped]
            present.update(unknown)
            for key in unknown:
                self._unknown[key] += len(indexes)
                self._first_with.setdefault(key, batch.first + indexes[0])
        if self._may_be_truth:
            for key in present - (self._holding_text & self._varying):
                self._watch(key, batch)

    def _watch(self, key: str, batch: Batch) -> None:
        if _is_context(key):
            return
        values = [value for value in batch.peek(key) if value is not ABSENT]
        if key not in self._holding_text and any(map(is_text, values)):
            self._holding_text.add(key)
        if key not in self._filled and any(map(is_filled, values)):
            self._filled.add(key)
        if values and values.count(self._first_value.setdefault(key, values[0])) < len(values):
            self._varying.add(key)

    def begins_with_rival(self) -> bool:
        record = self._container.first_record
        return any(reads_like_output(key) and is_filled(record[key]) for key in self.keys_to_watch())

    def rival(self) -> str | None:
        """A key beside which the answer's key may hold the truth."""
        named = (key for key in self._unknown if key in ("prediction", "text") or key in self._filled)
        return next(filter(reads_like_output, map(str, named)), None) if self._may_be_truth else None

    def suspects(self) -> list[str]:
        return [self._to_text(key) for key in self._unknown if key in self._holding_text and key in self._varying]

    def _to_text(self, key: str) -> str:
        return key_of_text(key, self._container.first_record.get(key))

    def report(self, findings: Findings, *, are_unknown_keys_expected: bool) -> None:
        def describe(key: str) -> tuple[str, Place]:
            message = f"{quoted(key)} is no part of the format ({counted(self._unknown[key], 'record')})"
            return message, self._container.key_place(self._first_with[key], key)

        findings.left_out += [*(key for key in self._carried if key not in self._keys.values()), *self._unknown]
        rival = self.rival()
        if rival is None:
            is_forbidden = self._schema.config.get("extra") == "forbid"
            rule = UNKNOWN_KEY._replace(severity="error") if is_forbidden else UNKNOWN_KEY
            findings.add_each(rule, [] if are_unknown_keys_expected else list(self._unknown), describe, harmless=True)
            return
        own = self._schema.prediction.name
        choice = choice_of_key(self._to_text(rival), own)
        message = f"{quoted(own)} stands beside {quoted(rival)} and may hold the truth; {choice}"
        record = self._container.first_record
        if self._lacks_truth:
            others = sorted((key for key in map(str, record) if key != rival), key=own.__eq__)
            advice = self._advice({"--answer-key": self._to_text(rival)}, others, record)
            message += f". To score it by its own references: {advice}"
        findings.add(AMBIGUOUS_ANSWER, message, describe(rival)[1], covers=self._unknown[rival])

    def _absence(self, record: Mapping[str, object], noun: str) -> str:
        """Which keys are absent, and all the flags that would name their lookalikes."""
        # LLaVA's question files have the question under "text", as its answer files have the answer.
        others = [str(key) for key in record if key not in self._known and not (key == "text" and _asks(record[key]))]
        absent = [key for key in self._required if reach(record, key) is ABSENT]
        id_key, answer_key = self._keys.get(self._schema.id), self._keys[self._schema.prediction]
        flags = {}
        if id_key and id_key in absent:
            flags["--id-key"] = likely_id_key(id_key, others)
        if answer_key in absent and (alike := likely_answer_key(answer_key, others)):
            flags["--answer-key"] = key_of_text(alike, record[alike])
        advice = self._advice(flags, [key for key in others if key not in flags.values()], record)
        return ", and ".join(f"no {noun} {quoted(key)}" for key in absent) + (f"; try {advice}" if advice else "")

    def _advice(self, flags: Mapping[str, str | None], others: Sequence[str], record: Mapping[str, object]) -> str:
        """With the flags for a run's own references, if nothing else gives a truth."""
        truth_key = likely_truth_key(others) if self._lacks_truth else None
        named = {flag: key for flag, key in {**flags, "--truth-key": truth_key}.items() if key}
        advice = shlex.join(word for pair in named.items() for word in pair)
        return f"{advice}{benchmark_advice(record[truth_key])}" if truth_key and self._is_default else advice


def _is_context(key: object) -> bool:
    return reads_like_context(str(key)) and not reads_like_output(str(key))


def _asks(value: object) -> bool:
    return isinstance(value, str) and is_question(value)


def choice_of_key(other: str, own: str) -> str:
    return f"pass --answer-key {other} or --answer-key {own}"


def benchmark_advice(references: object) -> str:
    """VQA is the default, but its accuracy needs a panel of answers."""
    texts = TextsType().as_list(references)
    if isinstance(texts, list) and len(texts) >= SMALLEST_PANEL:
        return ""
    return " --benchmark docvqa, or another whose measure is meant"
