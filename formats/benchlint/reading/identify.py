"""Which benchmark a run is for. Every sign must agree, or the user has to say."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from benchlint import benchmarks
from benchlint.benchmarks import BENCHMARKS
from benchlint.benchmarks.declaration import Benchmark, Clues
from benchlint.benchmarks.vqa import VQA
from benchlint.containers.base import Container
from benchlint.containers.table.sheet import column_name
from benchlint.core.errors import UsageError
from benchlint.core.options import Settings, flag_of
from benchlint.core.wording import listed
from benchlint.metrics.evaluation import AnswerMetric
from benchlint.reading.harnesses import LLAVA, Harness, data_set_of, harness_of
from benchlint.reading.matrix.labels import check_names
from benchlint.reading.opening import Content, Fit
from benchlint.reading.references import References, Shelf
from benchlint.schema.annotations import ImageType
from benchlint.shapes import shape_of


class Sign(NamedTuple):
    source: str
    benchmarks: Sequence[Benchmark]
    """Those that it agrees with."""

    def __str__(self) -> str:
        return f"{self.source} is for {' or '.join(benchmark.name for benchmark in self.benchmarks)}"


def resolve(name: str, content: Content, known: str | None, settings: Settings, shelf: Shelf) -> References:
    """Choose the benchmark, and with it what the settings mean for this run. A typed run may know its own."""
    shape = _sign_of_shape(name, content, settings)
    kind = "a run of scores and decisions" if shape.benchmarks[0].is_matrix else "a run of records"
    foreign = foreign_options(settings, shape.benchmarks)
    refuse_options(foreign - settings.lenient, settings, f"{name}, {kind}")
    settings = settings.without(foreign)
    harness = harness_of(content) if isinstance(content, Container) else None
    data_set = data_set_of(harness, name) if harness else None
    first = _signs_of_flags(settings)
    if data_set:
        first.append(Sign(f"the name of {name}", [benchmarks.benchmark_of_split(data_set.split)]))
    if known:
        first.append(Sign(name, [benchmarks.benchmark_named(known)]))
    keys = [] if harness else _signs_of_keys(content, shape, settings)

    clues_by_file = [] if shape.benchmarks[0].is_matrix else shelf.clues(settings)
    signs = [*first, *signs_of_references(clues_by_file, is_harness_run=harness is not None), *keys]
    if harness and not signs and not _is_spelt_out(harness, settings):
        raise UsageError(f"{name} is a file of {harness.name}, but nothing tells its benchmark: pass --benchmark")
    benchmark = choose([shape, *signs], settings)
    if benchmark not in shape.benchmarks:
        raise UsageError(
            f"{name} is {kind}, which {benchmark.title} does not take; "
            f"to make one of it, use `benchlint convert --to {benchmark.name}` without --benchmark"
        )
    if not benchmark.is_matrix:
        later = signs_of_references(_references(benchmark, settings, shelf).all_clues())
        benchmark = choose([Sign(name, benchmarks.sharing_format(benchmark)), *first, *later, *keys], settings)
    if data_set and data_set.is_whole and data_set.split in benchmark.splits:
        settings = replace(settings, split=settings.split or data_set.split)
    return _references(benchmark, settings, shelf)


def _is_spelt_out(harness: Harness, settings: Settings) -> bool:
    """With key flags for what VQA's keys do not cover, the file is read as any other."""
    return bool(settings.benchmark or (settings.answer_key and (settings.id_key or harness is LLAVA)))


def _references(benchmark: Benchmark, settings: Settings, shelf: Shelf) -> References:
    foreign = foreign_options(settings, [benchmark])
    # Among benchmarks of one shape, a split of the wrong one is a mistake even in a configuration.
    passed_over = (foreign & settings.lenient) - {"split"}
    refuse_options(foreign - passed_over, settings, f"{benchmark.title} runs")
    references = References(benchmark, settings.without(passed_over), shelf)
    if isinstance(benchmark.metric, AnswerMetric):
        benchmark.metric.protocol_named(settings.protocol)
    if benchmark.is_matrix and references.concepts and references.truth:
        check_names(references.truth, references.concepts)  # so that a wrong truth is named before the run is blamed
    return references


def choose(signs: Iterable[Sign], settings: Settings) -> Benchmark:
    if settings.benchmark is not None:
        return benchmarks.benchmark_named(settings.benchmark)
    agreeing, narrowest = list(BENCHMARKS.values()), None
    for sign in signs:
        still = [benchmark for benchmark in agreeing if benchmark in sign.benchmarks]
        if not still:
            wanted = f"A run for {agreeing[0].name} has the keys {listed(agreeing[0].schema.required_keys)}"
            raise UsageError(f"{narrowest}, but {sign}. {wanted}; or say with --benchmark which it is")
        if len(still) < len(agreeing):
            agreeing, narrowest = still, sign
    if agreeing[0] is not VQA and len({benchmark.record for benchmark in agreeing}) > 1:
        raise UsageError(f"{narrowest}; say with --benchmark which it is")
    return agreeing[0]


def _sign_of_shape(name: str, content: Content, settings: Settings) -> Sign:
    """Lines and arrays are matrices, and so are tables whose header fits one best."""
    is_matrix = not isinstance(content, Container)
    if isinstance(content, Container) and content.has_header and harness_of(content) is None:
        fits = _fits(content, settings)
        is_matrix = max(fits, key=fits.__getitem__).is_matrix
    return Sign(name, [benchmark for benchmark in BENCHMARKS.values() if benchmark.is_matrix == is_matrix])


def _fits(container: Container, settings: Settings) -> dict[Benchmark, Fit]:
    names = [column_name(str(key)) for key in container.first_record]
    return {benchmark: shape_of(benchmark).fit(names, settings) for benchmark in BENCHMARKS.values()}


def _signs_of_flags(settings: Settings) -> list[Sign]:
    signs = []
    if settings.split is not None:
        signs.append(Sign(f"--split {settings.split}", [benchmarks.benchmark_of_split(settings.split)]))
    if settings.format in BENCHMARKS:
        signs.append(Sign(f"--from {settings.format}", benchmarks.sharing_format(BENCHMARKS[settings.format])))
    return signs


def signs_of_references(clues_by_file: Iterable[tuple[str, Clues]], *, is_harness_run: bool = False) -> list[Sign]:
    """In LLaVA's question files, a textual question_id is no sign of VQA: they have one for any benchmark."""
    signs = []
    for name, clues in clues_by_file:
        recognizing = [it for it in BENCHMARKS.values() if it.recognizes and it.recognizes(clues)]
        signs += [Sign(name, [benchmark]) for benchmark in recognizing]
        key = clues.record.get(VQA.schema.id.name)
        may_be_llavas = is_harness_run or "text" in clues.record
        is_doubtful = may_be_llavas and isinstance(key, str) and "answers" not in clues.record
        if not recognizing and key is not None and not is_doubtful:
            signs.append(Sign(name, benchmarks.sharing_format(VQA)))
    return signs


def _signs_of_keys(content: Content, shape: Sign, settings: Settings) -> list[Sign]:
    if not isinstance(content, Container) or settings.id_key or settings.answer_key:
        return []
    fits = _fits(content, settings.without(["truth_key"]))
    fitting = [benchmark for benchmark in shape.benchmarks if fits[benchmark] >= Fit.GOOD]
    # Beside another id, an image is only context.
    fitting = [benchmark for benchmark in fitting if benchmark.schema.id.name not in ImageType.aliases] or fitting
    keys = list(dict.fromkeys(key for benchmark in fitting for key in benchmark.schema.required_keys))
    return [Sign(f"a run with the keys {listed(keys)}", fitting)] if fitting else []


def foreign_options(settings: Settings, candidates: Sequence[Benchmark]) -> set[str]:
    """The given options that none of these benchmarks takes."""
    special = {option for benchmark in BENCHMARKS.values() for option in benchmark.options}
    foreign = settings.given() & (special - {option for benchmark in candidates for option in benchmark.options})
    if settings.split is not None and benchmarks.benchmark_of_split(settings.split) not in candidates:
        foreign.add("split")
    return foreign


def refuse_options(options: Iterable[str], settings: Settings, subject: str) -> None:
    flags = [f"--split {settings.split}" if option == "split" else flag_of(option) for option in sorted(options)]
    if flags:
        raise UsageError(f"{' and '.join(flags)} {'do' if flags[1:] else 'does'} not apply to {subject}")
