"""The one way in, for every command: open, identify, read, join, and hold against the references."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from benchlint.benchmarks.declaration import Benchmark
from benchlint.containers.base import Container, TextContainer
from benchlint.containers.document import Document
from benchlint.containers.rules import EMPTY_FILE, ENCODING, LIMIT, TOO_DEEP
from benchlint.containers.source import Source
from benchlint.core.errors import InvalidRunError, UnreadableError, UsageError
from benchlint.core.findings import Findings
from benchlint.core.options import Data, as_path
from benchlint.core.runs import ImageClefRun, RecordRun, VqaRun
from benchlint.core.wording import counted
from benchlint.reading.contradictions import refuse_contradictions
from benchlint.reading.gates import refuse_the_truth_as_run
from benchlint.reading.identify import Plan, confirmed, identify
from benchlint.reading.joining import has_ids_of_images, has_one_id_an_image, identified
from benchlint.reading.opening import Content, expecting_a_run, open_input
from benchlint.reading.options import Settings
from benchlint.reading.runs import Shard, read_run
from benchlint.reading.shelf import References, Shelf
from benchlint.rules import ids
from benchlint.rules.answers import check_choices
from benchlint.rules.folders import LIMITED_RUN
from benchlint.rules.ids import Repeats
from benchlint.rules.upload import in_order_of
from benchlint.schema.items import IdKind, Items, concatenated

RunInput = Data | ImageClefRun | RecordRun[object] | VqaRun


@dataclass(frozen=True)
class Loaded:
    plan: Plan
    references: References
    items: Items
    """With one record for each id, once the shards have been merged."""
    as_written: Items
    shard: Shard
    """The first, as are the source and the document."""
    source: Source | None = None
    document: Document | None = None
    """Its text, if that is in a format that `check --fix` edits."""
    repeats: Repeats = field(default_factory=Repeats)

    @property
    def benchmark(self) -> Benchmark:
        return self.plan.benchmark

    @property
    def is_editable(self) -> bool:
        return self.document is not None and self.source is not None and self.source.is_plain_file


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
    if first.items.id_kind is IdKind.POSITION:
        ids.check_repeated_records(first.items, findings)
    loaded = replace(first, items=as_written, as_written=as_written)
    if as_written.id_kind is IdKind.OWN_OR_IMAGE or _has_image_ids(as_written, first.references, findings):
        return loaded
    truth = first.references.truth
    if truth is None or as_written.ids != truth.ids:  # a truth has no repeats
        items, repeats = ids.without_repeats(as_written, findings, settings.on_conflict)
        loaded = replace(loaded, items=items, repeats=repeats)
    return held_against_references(loaded, findings)


def load_for_use(runs: Sequence[RunInput], settings: Settings, shelf: Shelf, findings: Findings) -> Loaded:
    """Any run whose errors all have a safe fix stands for the fixed run. The others raise InvalidRunError."""
    loaded = load(runs, settings, shelf, findings)
    if loaded and loaded.shard.suspects and not findings.blocking:
        refuse_the_truth_as_run(loaded.items, _best_truth(loaded), loaded.shard.suspects, findings)
    if loaded and LIMITED_RUN.name in findings.counts:
        findings.add(ids.RECORD_COUNT, f"its results file says that {loaded.plan.account.limit}")
    if loaded is None or findings.blocking:
        raise refusal(findings)
    fixed = {rule.name: findings.counts[rule.name] for rule, fix in findings.tally if fix == "safe"}
    if loaded.repeats.identical:
        fixed.pop(ids.DUPLICATE_ID.name, None)
        findings.note(f"collapsed {counted(loaded.repeats.identical, 'identical repeat')}")
    if loaded.repeats.conflicting:
        findings.note(
            f"kept the {settings.on_conflict} prediction in {counted(loaded.repeats.conflicting, 'conflict')}"
        )
    if fixed:
        counts = ", ".join(f"{name} ({count:,})" for name, count in fixed.items())
        findings.note(f"{findings.path}: read as if fixed, with no change to the input: {counts}")
    return loaded


def _best_truth(loaded: Loaded) -> Items:
    """For a test of the run, annotations that are given as the questions serve too."""
    references = loaded.references
    if references.truth is None and references.questions and not loaded.items.column("references"):
        with suppress(UsageError):
            return references.read(references.settings.questions, "truth")
    return references.truth or loaded.items


def refusal(findings: Findings) -> InvalidRunError:
    return InvalidRunError([findings.report(hidden=findings.counts.keys() - findings.blocking)])


def _read(run: RunInput, settings: Settings, shelf: Shelf, findings: Findings, edited: bytes | None) -> Loaded | None:
    if isinstance(run, RecordRun):  # it has the format's own keys
        settings = settings.without(["id_key", "answer_key", "truth_key", "options_key"])
    try:
        content, source = open_input(run, findings.path, expecting_a_run(settings), edited)
        plan = identify(findings.path, content, settings, shelf.containers(settings), getattr(run, "benchmark", None))
        plan = confirmed(plan, content, References(plan.benchmark, plan.settings, shelf).clues())
        references = References(plan.benchmark, plan.settings, shelf)
        shard = read_run(plan, content, references, findings)
    except UnreadableError as error:
        error.report_to(findings)
        return None
    except RecursionError:  # Python's own JSON parser gives up a little before orjson does
        findings.add(LIMIT, TOO_DEEP)
        return None
    opened = [content, *shelf.containers(plan.settings)]
    for note in (note for it in opened if isinstance(it, Container) for note in it.notes):
        findings.note(note)
    if plan.account.is_unreadable:
        findings.note(f"{plan.account.path} cannot be read, so what it logged is not used")
    document = None if plan.harness else _editable_text(content, shard.items.format, plan.benchmark)
    if shard.items.whole and not shard.items:
        findings.clear()
        findings.add(EMPTY_FILE, "there are no records")
    elif document and document.codec != "utf-8":
        fault = "begins with a byte-order mark" if document.codec == "utf-8-sig" else f"is {document.codec.upper()}"
        findings.add(ENCODING, f"the file {fault}; it must be plain UTF-8", fix="safe")
    return Loaded(plan, references, shard.items, shard.items, shard, source, document)


def _editable_text(content: Content, format_name: str, benchmark: Benchmark) -> Document | None:
    if isinstance(content, TextContainer):
        return content.document if format_name in ("json", "jsonl", benchmark.upload.container) else None
    return content if isinstance(content, Document) else None


def _merged(shards: Sequence[Loaded], findings: Findings) -> Items:
    references, parts = shards[0].references, [shard.items for shard in shards]
    if any(shard.benchmark is not references.benchmark for shard in shards):
        raise UsageError("the inputs are runs for different benchmarks; convert them one at a time")
    known = [it for it in (references.questions, references.truth) if it]
    lacks_ids = any(part.id_kind is IdKind.POSITION for part in parts)
    if len(parts) > 1 and lacks_ids and not known:
        raise UsageError("runs without ids cannot be merged until --questions tells where each belongs")
    if references.benchmark.is_matrix:
        from benchlint.reading.matrix.runs import with_concepts_of

        parts[1:] = [with_concepts_of(parts[0], part) for part in parts[1:]]
    # Shards of one kind are joined as one, because an image's questions may be spread over them.
    if len({(shard.plan.harness, shard.items.id_kind) for shard in shards}) == 1 and not lacks_ids:
        parts = [concatenated(findings.path, parts)]
    if not findings.blocking:
        parts = [identified(part, known, references.benchmark, findings) for part in parts]
    if len({part.id_kind for part in parts}) > 1:
        require_real_ids(next(part for part in parts if part.id_kind is not IdKind.REAL))
    return concatenated(findings.path, parts)


def require_real_ids(run: Items) -> None:
    if run.id_kind is not IdKind.REAL:
        raise UsageError(f"{run.name} has {run.id_kind.value}; pass --questions to find the real ids")


def _has_image_ids(run: Items, references: References, findings: Findings) -> bool:
    """Then its repeats are real answers, and every other finding about ids would mislead."""
    for reference in filter(None, (references.truth, references.questions)) if run.id_kind is IdKind.REAL else ():
        if has_ids_of_images(run, reference):
            message = f"the ids are those of the images in {reference.name}, not of its questions"
        elif has_one_id_an_image(run, reference):
            message = f"all the records about an image have the id of one of its questions in {reference.name}"
        else:
            continue
        remedy = "Write each question's own id. An image has several questions, so do not drop the repeats."
        findings.add(ids.UNKNOWN_ID, message, run.locator.place(0, "id"), covers=len(run), remedy=remedy)
        findings.why_unfixable = findings.why_unfixable or "the ids must be corrected first"
        return True
    return False


def held_against_references(loaded: Loaded, findings: Findings) -> Loaded:
    """Check a run without repeats. It comes back in the order of its list of ids, if the upload needs that."""
    run, references = loaded.items, loaded.references
    if references.questions and references.questions.column("choices"):
        check_choices(run, references.questions, findings)
    if not run.whole or not run:
        return loaded
    _check_ids(loaded, findings)
    if run.id_kind is IdKind.REAL and not findings.blocking:
        for reference in filter(None, (references.truth, references.questions)):
            refuse_contradictions(run, reference)
    if loaded.benchmark.upload.in_order and references.ids and references.ids.positions.keys() == set(run.ids):
        text = loaded.document.data if loaded.document else b""
        return replace(loaded, items=in_order_of(run, references.ids, text, findings))
    return loaded


def _check_ids(loaded: Loaded, findings: Findings) -> None:
    """One cause gives one finding."""
    run, plan, references, settings = loaded.items, loaded.plan, loaded.references, loaded.plan.settings
    is_explained = bool(loaded.repeats.conflicting) and not settings.on_conflict
    is_partial = settings.partial
    if plan.account.limit and len(run) == plan.account.done and not is_partial and not settings.submission:
        findings.add(LIMITED_RUN, plan.account.limit)
        is_partial = True
    known = (references.truth, references.questions, references.ids) if run.id_kind is IdKind.REAL else ()
    for expected in filter(None, known):
        required = expected.ids if settings.submission else expected.scored
        is_explained = is_explained or plan.rows in (len(expected), len(expected.scored))
        if not ids.check_against(run, expected, [] if is_partial else required, findings):
            break
    if plan.rows and not is_explained and not (is_partial and len(run) < plan.rows):
        sizes = {name: benchmark.splits[name].records for name, benchmark in settings.catalog.splits.items()}
        ids.check_count(len(run), plan.split or "its task", plan.rows, sizes, findings)
    if not is_partial and not findings.blocking:
        ids.check_rows(run.values("row") or (), findings)
