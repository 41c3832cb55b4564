"""From paths or data in memory to a reading that has been held against its references: the one way in."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from benchlint import benchmarks
from benchlint.benchmarks import BENCHMARKS
from benchlint.benchmarks.declaration import Benchmark
from benchlint.containers.base import Container, TextContainer
from benchlint.containers.document import Document
from benchlint.containers.rules import EMPTY_FILE, ENCODING, LIMIT, TOO_DEEP
from benchlint.containers.source import Source
from benchlint.containers.table.sheet import Table
from benchlint.core.errors import InvalidRunError, UnreadableError, UsageError
from benchlint.core.findings import Findings
from benchlint.core.options import Data, Settings, as_path
from benchlint.core.reading import ROW_KEY, IdKind, Reading
from benchlint.core.runs import RecordRun, Run
from benchlint.core.wording import counted
from benchlint.reading import identify
from benchlint.reading.harnesses import HARNESSES
from benchlint.reading.joining import identified
from benchlint.reading.matrix.fields import looks_like_lines
from benchlint.reading.opening import Expectation, Fit, Opened, open_input
from benchlint.reading.references import References, Shelf
from benchlint.rules import ids
from benchlint.rules.answers import check_choices
from benchlint.rules.upload import in_order_of
from benchlint.shapes import shape_of

RunInput = Data | Run[Any, Any]


class Shard(NamedTuple):
    """One input, as it was read."""

    reading: Reading
    references: References
    source: Source | None
    document: Document | None
    """Its text, if that is in a format that `check --fix` edits."""


class Loaded(NamedTuple):
    reading: Reading
    """With one record for each id."""
    as_written: Reading
    references: References
    source: Source | None
    document: Document | None

    @property
    def benchmark(self) -> Benchmark:
        return self.references.benchmark

    @property
    def is_editable(self) -> bool:
        return self.document is not None and self.source is not None and self.source.is_plain_file

    def run(self) -> Run[Any, Any]:
        return shape_of(self.benchmark).run(self.reading, self.references)


def input_name(*runs: RunInput) -> str:
    if len(runs) > 1:
        return "<merged>"
    path = as_path(runs[0])
    return "<memory>" if path is None else Source(path).name


def load(
    runs: Sequence[RunInput], settings: Settings, shelf: Shelf, findings: Findings, edited: bytes | None = None
) -> Loaded | None:
    """Read a run from one or more shards, or report why that cannot be done. `edited` stands in for a file's text."""
    parts = [findings] if len(runs) == 1 else [Findings(input_name(run)) for run in runs]
    read = [_read(run, settings, shelf, part, edited) for run, part in zip(runs, parts, strict=True)]
    shards = [shard for shard in read if shard]
    if len(runs) > 1:
        for part in parts:
            findings.absorb(part)
    if len(shards) < len(runs) or (len(runs) > 1 and findings.blocking):
        return None
    first = shards[0]
    try:
        as_written = _merged(shards, findings)
    except UnreadableError as error:
        error.report_to(findings)
        return None
    reading = as_written
    if reading.id_kind is not IdKind.OWN_OR_IMAGE and not _has_image_ids(reading, first.references, findings):
        reading = ids.without_repeats(reading, findings, settings.on_conflict)
        reading = held_against(reading, first.references, findings, first.document)
    return Loaded(reading, as_written, first.references, first.source, first.document)


def load_for_use(runs: Sequence[RunInput], settings: Settings, shelf: Shelf, findings: Findings) -> Loaded:
    """Any run whose errors all have a safe fix stands for the fixed run. The others raise InvalidRunError."""
    loaded = load(runs, settings, shelf, findings)
    if loaded is None or findings.blocking:
        raise refusal(findings)
    fixed = {rule.name: findings.counts[rule.name] for rule, fix in findings.tally if fix == "safe"}
    repeats = findings.counts[ids.DUPLICATE_ID.name]
    if repeats and (len(runs) > 1 or ids.DUPLICATE_ID.name not in fixed):
        fixed.pop(ids.DUPLICATE_ID.name, None)
        findings.note(f"collapsed {counted(repeats, 'identical repeat')}")
    if fixed:
        counts = ", ".join(f"{name} ({count:,})" for name, count in fixed.items())
        findings.note(f"{findings.path}: read as if fixed, with no change to the input: {counts}")
    return loaded


def refusal(findings: Findings) -> InvalidRunError:
    return InvalidRunError([findings.report(hidden=findings.counts.keys() - findings.blocking)])


def _read(run: RunInput, settings: Settings, shelf: Shelf, findings: Findings, edited: bytes | None) -> Shard | None:
    try:
        opened = open_input(run, findings.path, _expectation(settings), edited)
        if isinstance(run, RecordRun):  # it has the format's own keys
            settings = settings.without(["id_key", "answer_key", "truth_key"])
        references = identify.resolve(findings.path, opened.content, getattr(run, "benchmark", None), settings, shelf)
        reading = shape_of(references.benchmark).read(opened.content, references, findings)
    except UnreadableError as error:
        error.report_to(findings)
        return None
    except RecursionError:  # Python's own JSON parser gives up a little before orjson does
        findings.add(LIMIT, TOO_DEEP)
        return None
    document = _editable_text(opened, reading, references.benchmark)
    if reading.whole and not len(reading):
        findings.clear()
        findings.add(EMPTY_FILE, "there are no records")
    elif document and document.codec != "utf-8":
        fault = "begins with a byte-order mark" if document.codec == "utf-8-sig" else f"is {document.codec.upper()}"
        findings.add(ENCODING, f"the file {fault}; it must be plain UTF-8", fix="safe")
    return Shard(reading, references, opened.source, document)


def _expectation(settings: Settings) -> Expectation:
    def header_fit(table: Table) -> Fit:
        if any(set(harness.marks) <= set(table.names) for harness in HARNESSES):
            return Fit.EXACT
        fit = max(shape_of(benchmark).fit(table.names, settings) for benchmark in BENCHMARKS.values())
        # With bare tabs, a matrix's table could as well be lines under a header line.
        return Fit.FAINT if fit == Fit.GOOD and table.sheet.plain_tabs else fit

    id_keys = {benchmark.schema.id.name for benchmark in BENCHMARKS.values() if not benchmark.is_matrix}
    return Expectation(
        id_keys={settings.id_key} if settings.id_key else id_keys | {harness.own_id for harness in HARNESSES},
        header_fit=header_fit,
        implied_header=benchmarks.implied_header,
        looks_like_lines=looks_like_lines,
        container=None if settings.format is None else benchmarks.container_of_format(settings.format),
        encoding=settings.encoding,
        is_encoding_a_default="encoding" in settings.lenient,
        guard=settings.guard,
    )


def _editable_text(opened: Opened, reading: Reading, benchmark: Benchmark) -> Document | None:
    if reading.harness:
        return None
    if isinstance(opened.content, Container):
        is_edited = reading.format in ("json", "jsonl", benchmark.upload.container)
        return opened.content.document if is_edited and isinstance(opened.content, TextContainer) else None
    return opened.content if isinstance(opened.content, Document) else None


def _merged(shards: Sequence[Shard], findings: Findings) -> Reading:
    references, readings = shards[0].references, [shard.reading for shard in shards]
    if any(shard.references.benchmark is not references.benchmark for shard in shards):
        raise UsageError("the inputs are runs for different benchmarks; convert them one at a time")
    if len(readings) > 1 and any(reading.id_kind is IdKind.POSITION for reading in readings):
        raise UsageError("runs without ids cannot be merged: nothing tells where each belongs")
    shape, known = shape_of(references.benchmark), [it for it in (references.questions, references.truth) if it]
    # Shards of one kind are joined as one, because an image's questions may be spread over them.
    if len(readings) > 1 and len({(reading.harness, reading.id_kind) for reading in readings}) == 1:
        readings = [shape.merged(readings)]
    if not findings.blocking:
        readings = [identified(reading, known, references.benchmark, findings) for reading in readings]
    if len({reading.id_kind for reading in readings}) > 1:
        require_real_ids(next(reading for reading in readings if reading.id_kind is not IdKind.REAL))
    return readings[0] if len(readings) == 1 else shape.merged(readings)


def require_real_ids(reading: Reading) -> None:
    if reading.id_kind is not IdKind.REAL:
        raise UsageError(f"{reading.locator.name} has {reading.id_kind.value}; pass --questions to find the real ids")


def _has_image_ids(reading: Reading, references: References, findings: Findings) -> bool:
    """Then its repeats are real answers, and every other finding about ids would mislead."""
    for reference in filter(None, (references.truth, references.questions)):
        if reading.id_kind is IdKind.REAL and reference.takes_for_images(reading.ids):
            message = f"the ids are those of the images in {reference.name}, not of its questions"
            remedy = "Write each question's own id. An image has several questions, so do not drop the repeats."
            findings.add(ids.UNKNOWN_ID, message, reading.locator.place(0, "id"), covers=len(reading), remedy=remedy)
            findings.why_unfixable = findings.why_unfixable or "the ids must be corrected first"
            return True
    return False


def held_against(
    reading: Reading, references: References, findings: Findings, document: Document | None = None
) -> Reading:
    """Check a run without repeats against its references. It comes back in their order, if the upload needs that."""
    if references.questions and references.questions.choices:
        check_choices(reading, references.questions.choices, findings)
    if not reading.whole or not len(reading):
        return reading
    _check_ids(reading, references, findings)
    if references.benchmark.upload.in_order and references.ids and references.ids.positions.keys() == set(reading.ids):
        return in_order_of(reading, references.ids, document.data if document else b"", findings)
    return reading


def _check_ids(reading: Reading, references: References, findings: Findings) -> None:
    """One cause gives one finding."""
    settings = references.settings
    split_size = references.benchmark.splits[settings.split].records if settings.split else None
    is_explained = False
    known = (references.truth, references.questions, references.ids) if reading.id_kind is IdKind.REAL else ()
    for expected in filter(None, known):
        required = expected.ids if settings.submission else expected.scored
        is_explained = is_explained or split_size in (len(expected.ids), len(expected.scored))
        if not ids.check_against(reading, expected, [] if settings.partial else required, findings):
            break
    if settings.split and not is_explained and ids.CONFLICTING_ID.name not in findings.blocking:
        sizes = {name: split.records for it in BENCHMARKS.values() for name, split in it.splits.items()}
        ids.check_count(len(reading), settings.split, sizes, findings, partial=settings.partial)
    if ROW_KEY in reading.carried and not settings.partial and not findings.blocking:
        ids.check_rows(reading.carried[ROW_KEY], findings)
