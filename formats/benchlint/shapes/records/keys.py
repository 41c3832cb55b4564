"""Under which keys a file holds the fields of a run."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from benchlint.benchmarks.declaration import Benchmark
from benchlint.containers.base import Container
from benchlint.core.errors import UsageError
from benchlint.core.options import Settings
from benchlint.core.reading import BY_PREFIX, LOGGED_KEY, ROW_KEY, IdKind
from benchlint.core.wording import quoted, unknown
from benchlint.reading.harnesses import Harness, data_set_of, harness_of
from benchlint.references.reference import key_in
from benchlint.schema.columns import Schema
from benchlint.schema.ids import integer_in

_PROOFS = ("question", "references")
_CARRIED_ROLES = ("question", "image", "category", "scored")


class FileKeys(NamedTuple):
    fields: dict[str, str]
    """The key of each field of the schema, the id's and the prediction's first."""
    carried: dict[str, str]
    """The key of each field of the truth that the run carries."""
    id_kind: IdKind
    may_be_truth: bool
    """The answer's key is one under which files also keep the truth, and the user has not vouched for it."""
    harness: Harness | None = None
    breakdowns: Mapping[str, str] = {}
    """The keys that `--by` names."""


def chosen_keys(schema: Schema, settings: Settings) -> dict[str, str]:
    keys = {
        schema.id.name: settings.id_key or schema.id.name,
        schema.prediction.name: settings.answer_key or schema.prediction.name,
    }
    return keys | {column.name: column.name for column in schema.columns if column.name not in keys}


def keys_in(container: Container, benchmark: Benchmark, settings: Settings) -> FileKeys:
    harness = harness_of(container)
    keys = (
        _harness_keys(harness, container, benchmark, settings)
        if harness
        else _plain_keys(container, benchmark, settings)
    )
    found = {BY_PREFIX + name: container.find(name) for name in settings.by}
    return keys._replace(breakdowns={name: key for name, key in found.items() if key})


def _plain_keys(container: Container, benchmark: Benchmark, settings: Settings) -> FileKeys:
    schema = benchmark.schema
    fields = {name: container.find(key) or key for name, key in chosen_keys(schema, settings).items()}
    carried = _context(container, benchmark, fields) if settings.truth_key or benchmark.goes_by_row else {}
    if settings.truth_key:
        references = benchmark.truth_schema.references
        carried[references.name] = _truth_key(container, settings.truth_key, fields[schema.prediction.name])
    has_proof = any(column.name in carried for column in benchmark.truth_schema.columns if column.type.role in _PROOFS)
    id_kind = IdKind.REAL
    if has_proof and not settings.id_key and container.has_keys and container.find(schema.id.name) is None:
        id_kind = IdKind.POSITION
        del fields[schema.id.name]
    is_truths_key = schema.prediction.name in benchmark.truth_schema.references.keys
    may_be_truth = is_truths_key and not settings.answer_key and not settings.truth_key
    return FileKeys(fields, carried, id_kind, may_be_truth)


def _harness_keys(harness: Harness, container: Container, benchmark: Benchmark, settings: Settings) -> FileKeys:
    def first_of(keys: Iterable[str]) -> str | None:
        return next(filter(None, map(container.find, keys)), None)

    schema, truth = benchmark.schema, benchmark.truth_schema
    real_id = settings.id_key or (None if benchmark.goes_by_row else first_of(harness.real_ids))
    wanted = {schema.id.name: real_id or harness.own_id, schema.prediction.name: settings.answer_key or harness.answer}
    fields = {name: container.find(key) or key for name, key in wanted.items()}
    found = {
        **{column.name: first_of(harness.prompt) for column in truth.with_role("question")},
        truth.references.name: first_of(harness.references),
        ROW_KEY: harness.own_id if harness.id_kind is IdKind.ROW else None,
        LOGGED_KEY: first_of(harness.logged),
    }
    if settings.truth_key:
        found[truth.references.name] = _truth_key(container, settings.truth_key, fields[schema.prediction.name])
    if fields[schema.prediction.name] == found[truth.references.name]:
        raise UsageError(f"{container.name}: --answer-key names the key where {harness.name} keeps the truth")
    carried = _context(container, benchmark, fields) | {name: key for name, key in found.items() if key}
    if settings.id_key:
        return FileKeys(fields, carried, IdKind.REAL, may_be_truth=False, harness=harness)
    is_own_id_real = benchmark.name in harness.own_id_is_real_for and not _has_plain_index(harness, container, settings)
    is_claimed = real_id or is_own_id_real
    return FileKeys(fields, carried, IdKind.CLAIMED if is_claimed else harness.id_kind, False, harness)


def _has_plain_index(harness: Harness, container: Container, settings: Settings) -> bool:
    """A frame with its index reset has VLMEvalKit's columns too. With a reference, the ids are tested there."""
    if settings.truth is not None or settings.questions is not None or data_set_of(harness, container.name):
        return False
    first = integer_in(str(container.first_record.get(container.find(harness.own_id) or "")))
    return first is not None and 0 <= first < harness.least_real_id


def _context(container: Container, benchmark: Benchmark, fields: dict[str, str]) -> dict[str, str]:
    columns = [column for column in benchmark.truth_schema.columns if column.type.role in _CARRIED_ROLES]
    keys = {column.name: container.find(key_in(container, column)) for column in columns}
    return {name: key for name, key in keys.items() if key is not None and key not in fields.values()}


def _truth_key(container: Container, truth_key: str, answer_key: str) -> str:
    key = container.find(truth_key)
    if key is None:
        raise UsageError(
            f"{container.name}: --truth-key: {unknown('key', truth_key, map(str, container.first_record))}"
        )
    if key == answer_key:
        raise UsageError(
            f"--truth-key {quoted(key)} is the answer's own key; name the model's output with --answer-key"
        )
    return key
