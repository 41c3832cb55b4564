"""What a file is, decided once from its name, its head, the heads of the references and the options.

Every sign must agree, or the user has to say.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from benchlint.benchmarks.catalog import Catalog, Task
from benchlint.benchmarks.declaration import Benchmark, Clues
from benchlint.benchmarks.harnesses import HARNESSES, LLAVA, VLMEVALKIT, Harness
from benchlint.containers.base import Container
from benchlint.containers.table.sheet import column_name
from benchlint.core.errors import UnknownTaskError, UsageError
from benchlint.core.runs import Id
from benchlint.core.wording import listed, quoted
from benchlint.metrics.evaluation import AnswerMetric
from benchlint.reading.keys import FileKeys, keys_in
from benchlint.reading.opening import Content, Fit, fit_of
from benchlint.reading.options import Settings
from benchlint.reading.side_files import Account, account_of
from benchlint.schema.annotations import ImageType


@dataclass(frozen=True)
class Plan:
    name: str
    benchmark: Benchmark
    settings: Settings
    """Without the options that are meant for other runs."""
    split: str | None = None
    rows: int | None = None
    """How many records a whole run has."""
    harness: Harness | None = None
    task: Task | None = None
    keys: FileKeys | None = None
    """None for a matrix."""
    signs: Sequence["Sign"] = ()
    """Those that hold against whatever the references show once they are read."""
    account: Account = field(default_factory=Account)

    @property
    def kind_of_prompt(self) -> tuple[str, ...] | None:
        """Harnesses wrap a question in their own ways, and some of their versions log only the question."""
        keys = [keys for column, keys in self.keys.carried.items() if column.role == "question"] if self.keys else []
        return (self.harness.name, *keys[0]) if self.harness and keys else None


class Sign(NamedTuple):
    source: str
    benchmarks: Sequence[Benchmark]
    """Those that it agrees with."""

    def __str__(self) -> str:
        return f"{self.source} is for {' or '.join(benchmark.name for benchmark in self.benchmarks[:3])}"


def identify(
    name: str, content: Content, settings: Settings, references: Iterable[Container] = (), known: str | None = None
) -> Plan:
    """Nothing is read beyond the heads. A typed run may know its own benchmark."""
    catalog, container = settings.catalog, content if isinstance(content, Container) else None
    harness = harness_of(container, catalog) if container else None
    shape = _sign_of_shape(name, None if harness else container, settings, is_matrix=container is None)
    kind = "a run of scores and decisions" if shape.benchmarks[0].is_matrix else "a run of records"
    foreign = settings.foreign_options(shape.benchmarks)
    settings.refuse(foreign - settings.lenient, f"{name}, {kind}")
    settings = settings.without(foreign)

    task = catalog.task_of_file(harness, name) if harness else None
    signs = _signs_of_flags(settings)
    signs += [Sign(f"the name of {name}", [task.benchmark])] if task else []
    signs += [Sign(name, [catalog.named(known)])] if known and not settings.benchmark else []
    heads = [] if shape.benchmarks[0].is_matrix else [(it.name, clues_of(it, settings)) for it in references]
    by_heads = signs_of_references(heads, settings, is_harness_run=harness is not None)
    by_keys = []
    if container and not harness:
        by_keys = _signs_of_keys(container, shape, settings, has_signs=bool(signs or by_heads))
    if container and harness is VLMEVALKIT and not signs and not by_heads:  # its tables hold their own truth
        own = signs_of_references([(name, clues_of(container, settings))], settings)
        by_heads = [sign for sign in own if sign.benchmarks[0].doubt]
    if harness and not signs and not by_heads and not _is_spelt_out(harness, settings):
        raise UnknownTaskError(_unknown_task(name, harness))
    benchmark = choose([shape, *signs, *by_heads, *by_keys], settings)
    if benchmark not in shape.benchmarks:
        raise UsageError(
            f"{name} is {kind}, which {benchmark.title} does not take; "
            f"to make one of it, use `benchlint convert --to {benchmark.name}` without --benchmark"
        )
    plan = Plan(name, benchmark, settings, harness=harness, task=task, signs=signs + by_keys)
    return _for_benchmark(replace(plan, account=account_of(name, harness)), content)


def confirmed(plan: Plan, content: Content, clues: Iterable[tuple[str, Clues]]) -> Plan:
    """The one look after reading: TextVQA's references may differ from VQA's only in their ids."""
    settings = plan.settings
    alike = Sign(plan.name, [it for it in settings.catalog.benchmarks.values() if it.truth is plan.benchmark.truth])
    if len(alike.benchmarks) == 1:
        return plan
    benchmark = choose([alike, *plan.signs, *signs_of_references(clues, settings, is_harness_run=True)], settings)
    return plan if benchmark is plan.benchmark else _for_benchmark(replace(plan, benchmark=benchmark), content)


def _for_benchmark(plan: Plan, content: Content) -> Plan:
    """With all that follows from its benchmark."""
    benchmark, task = plan.benchmark, plan.task if plan.task and plan.task.benchmark is plan.benchmark else None
    foreign = plan.settings.foreign_options([benchmark])
    # Among benchmarks of one shape, a split of the wrong one is a mistake even in a configuration.
    passed_over = (foreign & plan.settings.lenient) - {"split"}
    plan.settings.refuse(foreign - passed_over, f"{benchmark.title} runs")
    settings = plan.settings.without(passed_over)
    if isinstance(benchmark.metric, AnswerMetric):
        benchmark.metric.protocol_named(settings.protocol)

    split, rows = settings.split, benchmark.splits[settings.split].records if settings.split else None
    if task and settings.split in (None, task.split):
        split, rows = task.split, task.rows
    configured = settings.truths.get(split or "") or settings.truths.get(benchmark.name)
    if settings.truth is None and configured:
        settings = replace(settings, truth=configured, lenient=settings.lenient | {"truth"})
    keys = None
    if isinstance(content, Container) and not benchmark.is_matrix:
        keys = keys_in(content, benchmark, settings, plan.harness, is_named=plan.task is not None)
    return replace(plan, settings=settings, split=split, rows=rows or plan.account.size, keys=keys)


def choose(signs: Iterable[Sign], settings: Settings) -> Benchmark:
    if settings.benchmark is not None:
        return settings.catalog.named(settings.benchmark)
    agreeing, narrowest = list(settings.catalog.benchmarks.values()), None
    for sign in signs:
        still = [benchmark for benchmark in agreeing if benchmark in sign.benchmarks]
        if not still:
            wanted = f"A run for {agreeing[0].name} has the keys {listed(agreeing[0].schema.required_keys)}"
            raise UsageError(f"{narrowest}, but {sign}. {wanted}; or say with --benchmark which it is")
        if len(still) < len(agreeing):
            agreeing, narrowest = still, sign
    is_default = agreeing[0] is settings.catalog.default
    if not is_default and len({benchmark.record for benchmark in agreeing}) > 1:
        raise UsageError(f"{narrowest}; say with --benchmark which it is")
    return agreeing[0]


def harness_of(container: Container, catalog: Catalog) -> Harness | None:
    for harness in HARNESSES:
        if all(map(container.find, harness.marks)):
            # Any table may have an index; beside a question's id, it is only that of pandas.
            has_other_id = harness is VLMEVALKIT and any(map(container.find, ("question_id", "questionId")))
            return None if has_other_id and catalog.task_of_file(harness, container.name) is None else harness
    return None


def _is_spelt_out(harness: Harness, settings: Settings) -> bool:
    """With key flags for what VQA's keys do not cover, the file is read as any other."""
    return bool(settings.benchmark or (settings.answer_key and (settings.id_key or harness is LLAVA)))


def _unknown_task(name: str, harness: Harness) -> str:
    tasks = harness.task_names(name)
    if not tasks:
        return f"{name} is a file of {harness.name}, but nothing tells its benchmark: pass --benchmark"
    return (
        f"{name} is {harness.name}'s run of {quoted(tasks[0])}, a task that benchlint does not score. Only if that is "
        "a variant of one that it does, with the same measure, pass --benchmark or name it under [tasks]"
    )


def _sign_of_shape(name: str, container: Container | None, settings: Settings, *, is_matrix: bool) -> Sign:
    """Lines and arrays are matrices, and so are tables whose header fits one best."""
    if container and container.has_header:
        fits = _fits(container, settings)
        is_matrix = max(fits, key=fits.__getitem__).is_matrix
    return Sign(name, [it for it in settings.catalog.benchmarks.values() if it.is_matrix == is_matrix])


def _fits(container: Container, settings: Settings) -> dict[Benchmark, Fit]:
    names = [column_name(str(key)) for key in container.first_record]
    return {benchmark: fit_of(benchmark, names, settings) for benchmark in settings.candidates}


def _signs_of_flags(settings: Settings) -> list[Sign]:
    catalog, signs = settings.catalog, []
    if settings.split is not None:
        signs.append(Sign(f"--split {settings.split}", [catalog.of_split(settings.split)]))
    if settings.format and settings.format in catalog.benchmarks:
        signs.append(Sign(f"--from {settings.format}", catalog.sharing_format(catalog.named(settings.format))))
    return signs


def _signs_of_keys(container: Container, shape: Sign, settings: Settings, *, has_signs: bool) -> list[Sign]:
    if settings.id_key or settings.answer_key:
        # Only a respelling of the usual id tells anything: any script may say `id` or `image`.
        usual = settings.catalog.default.schema.id.name
        own_keys = [] if container.find(usual) else list(container.first_record)
        keys = [settings.id_key] if settings.id_key else own_keys
        spellings = {key for key in keys if key != usual and key.lower() == usual.replace("_", "")}
        having = [benchmark for benchmark in shape.benchmarks if benchmark.schema.id.name in spellings]
        having = [it for it in having if it.truth_schema.references.name == settings.truth_key] or having
        return [Sign(f"a run with the key {listed(list(spellings))}", having)] if having and not has_signs else []
    for benchmark in () if has_signs else shape.benchmarks:
        if benchmark.upload.id_pattern and re.fullmatch(benchmark.upload.id_pattern, str(container.first_id)):
            return [Sign(f"an object with the key {quoted(container.first_id)}", [benchmark])]
    fits = _fits(container, settings.without(["truth_key"]))
    fitting = [benchmark for benchmark in shape.benchmarks if fits.get(benchmark, Fit.NONE) >= Fit.GOOD]
    # Beside another id, an image is only context.
    fitting = [benchmark for benchmark in fitting if benchmark.schema.id.name not in ImageType.aliases] or fitting
    keys = list(dict.fromkeys(key for benchmark in fitting for key in benchmark.schema.required_keys))
    return [Sign(f"a run with the keys {listed(keys)}", fitting)] if fitting else []


def clues_of(container: Container, settings: Settings, ids: Sequence[Id | None] = ()) -> Clues:
    keys = {key for it in settings.catalog.inferred for column in it.truth_schema.columns for key in column.keys}
    spellings, record = {key: container.find(key) or "" for key in keys}, container.first_record
    return Clues(
        {key: record[found] for key, found in spellings.items() if found in record},
        container.metadata,
        list(map(str, record)),
        ids,
    )


def signs_of_references(
    clues_by_file: Iterable[tuple[str, Clues]], settings: Settings, *, is_harness_run: bool = False
) -> list[Sign]:
    """In LLaVA's question files, a textual question_id is no sign of VQA: they have one for any benchmark."""
    inferred, signs = settings.catalog.inferred, []
    usual_id = settings.catalog.default.schema.id.name
    for name, clues in clues_by_file:
        recognizing = [it for it in inferred if it.recognizes and it.recognizes(clues)]
        signs += [Sign(name, recognizing)] if recognizing else []
        key = clues.record.get(usual_id)
        may_be_llavas = is_harness_run or "text" in clues.record
        is_doubtful = may_be_llavas and isinstance(key, str) and "answers" not in clues.record
        if not recognizing and key is not None and not is_doubtful:
            signs.append(
                Sign(name, [it for it in settings.catalog.benchmarks.values() if it.schema.id.name == usual_id])
            )
    return signs
