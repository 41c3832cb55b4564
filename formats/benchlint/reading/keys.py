"""Under which keys a file holds the fields of a run, and what else it says of its items."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Annotated, NamedTuple, NotRequired

from benchlint.benchmarks.declaration import Benchmark
from benchlint.benchmarks.harnesses import Harness, Usage
from benchlint.containers.base import Container, Keys, reach
from benchlint.core.errors import UsageError
from benchlint.core.options import flag_of
from benchlint.core.wording import quoted, unknown
from benchlint.reading.driver import keys_of, reaching_texts
from benchlint.reading.gates import PLACEHOLDERS
from benchlint.reading.options import Settings
from benchlint.rules.key_names import reads_like_output
from benchlint.schema.annotations import LoggedType
from benchlint.schema.columns import Column, Schema
from benchlint.schema.fields import Alias
from benchlint.schema.ids import HarnessId, IntegerId, RowType, integer_in
from benchlint.schema.items import IdKind
from benchlint.schema.options import PromptedOptions

HARNESS_ID = Column("id", HarnessId)
ROW_AS_ID = Column("id", IntegerId)
ROW = Column("row", NotRequired[Annotated[int, RowType()]])
PROMPTED_OPTIONS = Column("options", NotRequired[PromptedOptions])
PROMPT_KEYS = ("prompt", "input")
NO_REFERENCES = ("answer", "", None, *PLACEHOLDERS)
"""What harnesses write where they have none."""


class FileKeys(NamedTuple):
    fields: dict[Column, str]
    """The key of each field of the run's format, the id's and the prediction's first."""
    carried: dict[Column, Keys]
    """The keys of what it says of its items as a reference would."""
    id_kind: IdKind
    may_be_truth: bool = False
    """The answer's key is one under which files also keep the truth, and the user has not vouched for it."""
    expects_context: bool = True
    """What it carries is no stray key."""

    def spells(self, schema: Schema) -> bool:
        """Whether the fields stand under the keys of the schema."""
        return all(self.fields.get(column) == column.name for column in schema.columns if column.is_required)


def keys_in(
    container: Container, benchmark: Benchmark, settings: Settings, harness: Harness | None, *, is_named: bool
) -> FileKeys:
    """`is_named`: the file's name gives its task."""
    if harness:
        return _harness_keys(container, benchmark, settings, harness, is_named=is_named)
    schema, truth = benchmark.schema, benchmark.truth_schema
    wanted = {schema.id: settings.id_key, schema.prediction: settings.answer_key} | dict.fromkeys(
        schema.with_role("other")
    )
    fields = {column: _spelt(container, key or column.name) for column, key in wanted.items()}
    carried = _context(container, truth, fields, PROMPT_KEYS)
    carried |= _options(container, truth, settings, carried)
    if settings.truth_key:
        key = _truth_key(container, settings.truth_key, fields[schema.prediction])
        carried[truth.references] = (reaching_texts(key, truth.references, container),)
    expects_context = bool(settings.truth_key or benchmark.goes_by_row)
    has_proof = any(column.role in ("question", "references") for column in carried)
    lacks_ids = not settings.id_key and container.has_keys and container.find(schema.id.name) is None
    id_kind = IdKind.REAL
    has_reference = settings.truth is not None or settings.questions is not None
    if lacks_ids and has_proof and (expects_context or has_reference):
        id_kind, expects_context = IdKind.POSITION, True
        del fields[schema.id]
    may_be_truth = schema.prediction.name in (*truth.references.keys, "answer") and not settings.answer_key
    return FileKeys(fields, carried, id_kind, may_be_truth, expects_context)


def _harness_keys(
    container: Container, benchmark: Benchmark, settings: Settings, harness: Harness, *, is_named: bool
) -> FileKeys:
    truth, usage = benchmark.truth_schema, benchmark.harnesses.get(harness, Usage())
    real_id = first_key_of(container, usage.ids)
    if real_id and not is_named and settings.truth is None and settings.questions is None:
        # A frame with its index reset has VLMEvalKit's columns too. With a reference, the ids are tested there.
        first = integer_in(str(reach(container.first_record, real_id)))
        real_id = None if first is not None and 0 <= first < usage.least_id else real_id
    if settings.id_key:
        id_column, id_key, id_kind = benchmark.schema.id, settings.id_key, IdKind.REAL
    elif real_id:
        id_column, id_key, id_kind = HARNESS_ID, real_id, IdKind.CLAIMED
    else:
        id_column = ROW_AS_ID if harness.id_kind is IdKind.ROW else HARNESS_ID
        id_key, id_kind = harness.own_id, harness.id_kind
    answer_key = _spelt(container, settings.answer_key or harness.answer)
    fields = {id_column: _spelt(container, id_key), benchmark.schema.prediction: answer_key}

    carried = _context(container, truth, fields, ())
    if prompt := first_key_of(container, harness.prompt):
        carried |= dict.fromkeys(truth.with_role("question"), (prompt,))
    carried |= _options(container, truth, settings, carried)
    references = first_key_of(container, harness.references)
    if settings.truth_key:
        references = _truth_key(container, settings.truth_key, answer_key)
    if references == answer_key:
        raise UsageError(f"{container.name}: --answer-key names the key where {harness.name} keeps the truth")
    if references and not all(reach(record, references) in NO_REFERENCES for record in container.head):
        carried[truth.references] = (reaching_texts(references, truth.references, container),)
    if harness.id_kind is IdKind.ROW:
        carried[ROW] = (_spelt(container, harness.own_id),)
    if usage.verdict and keys_of(logged := _logged_column(usage.verdict), container):
        carried[logged] = keys_of(logged, container)
    return FileKeys(fields, carried, id_kind)


@cache
def _logged_column(verdict: Alias) -> Column:
    return Column("logged", NotRequired[Annotated[float, LoggedType(), verdict]])


def _options(
    container: Container, truth: Schema, settings: Settings, carried: Mapping[Column, Keys]
) -> dict[Column, Keys]:
    """As a list or in columns, or else in the prompt."""
    for column in truth.with_role("options"):
        if settings.options_key:
            return {column: (_named_key(container, "options_key", settings.options_key),)}
        if keys_of(column, container):
            return {column: keys_of(column, container)}
        prompts = [keys for other, keys in carried.items() if other.role == "question"]
        return {PROMPTED_OPTIONS: prompts[0]} if prompts else {}
    return {}


def _context(
    container: Container, truth: Schema, fields: Mapping[Column, str], prompts: Sequence[str]
) -> dict[Column, Keys]:
    found = {
        column: keys_of(column, container) for column in truth.with_role("question", "image", "category", "scored")
    }
    for column in truth.with_role("question"):
        if not found[column] or reads_like_output(found[column][0]):  # `text` is the question only in a reference
            found[column] = tuple(filter(None, [first_key_of(container, prompts)]))
    return {column: keys for column, keys in found.items() if keys and keys[0] not in fields.values()}


def _spelt(container: Container, key: str) -> str:
    return container.find(key) or key


def first_key_of(container: Container, keys: Iterable[str]) -> str | None:
    return next(filter(None, map(container.find, keys)), None)


def _named_key(container: Container, option: str, name: str) -> str:
    key = container.find(name)
    if key is None:
        raise UsageError(
            f"{container.name}: {flag_of(option)}: {unknown('key', name, map(str, container.first_record))}"
        )
    return key


def _truth_key(container: Container, truth_key: str, answer_key: str) -> str:
    key = _named_key(container, "truth_key", truth_key)
    if key == answer_key:
        raise UsageError(
            f"--truth-key {quoted(key)} is the answer's own key; name the model's output with --answer-key"
        )
    return key
