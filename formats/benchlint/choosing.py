"""Which benchmark a run is for. Every sign must agree, or the user has to say."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from benchlint import benchmarks
from benchlint.benchmark import Benchmark, Clues
from benchlint.benchmarks import BENCHMARKS
from benchlint.containers.base import Container
from benchlint.containers.opening import Content, Fit
from benchlint.containers.table import column_name
from benchlint.core.errors import UsageError
from benchlint.core.options import Settings, flag_of
from benchlint.core.wording import listed
from benchlint.fields.annotations import ImageType
from benchlint.shapes import shape_of


class Sign(NamedTuple):
    source: str
    benchmarks: Sequence[Benchmark]
    """Those that it agrees with."""

    def __str__(self) -> str:
        return f"{self.source} is for {' or '.join(benchmark.name for benchmark in self.benchmarks)}"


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
    if agreeing[0] is not next(iter(BENCHMARKS.values())) and len({it.record for it in agreeing}) > 1:
        raise UsageError(f"{narrowest}; say with --benchmark which it is")
    return agreeing[0]


def sign_of_shape(name: str, content: Content, settings: Settings) -> Sign:
    """Lines and arrays are matrices, and so are tables whose header fits one best."""
    is_matrix = not isinstance(content, Container)
    if isinstance(content, Container) and content.has_header:
        fits = fits_of(content, settings)
        is_matrix = max(fits, key=fits.__getitem__).is_matrix
    return Sign(name, [benchmark for benchmark in BENCHMARKS.values() if benchmark.is_matrix == is_matrix])


def fits_of(container: Container, settings: Settings) -> dict[Benchmark, Fit]:
    names = [column_name(str(key)) for key in container.first_record]
    return {benchmark: shape_of(benchmark).fit(names, settings) for benchmark in BENCHMARKS.values()}


def signs_of_flags(settings: Settings) -> list[Sign]:
    signs = []
    if settings.split is not None:
        signs.append(Sign(f"--split {settings.split}", [benchmarks.benchmark_of_split(settings.split)]))
    if settings.format in BENCHMARKS:
        signs.append(Sign(f"--from {settings.format}", benchmarks.sharing_format(BENCHMARKS[settings.format])))
    return signs


def signs_of_reference(name: str, clues: Clues) -> list[Sign]:
    recognizing = [it for it in BENCHMARKS.values() if it.recognizes and it.recognizes(clues)]
    if recognizing:
        return [Sign(name, [benchmark]) for benchmark in recognizing]
    usual = next(iter(BENCHMARKS.values()))
    return [Sign(name, benchmarks.sharing_format(usual))] if usual.schema.id.name in clues.record else []


def signs_of_keys(content: Content, shape: Sign, settings: Settings) -> list[Sign]:
    if not isinstance(content, Container) or settings.id_key or settings.answer_key:
        return []
    fits = fits_of(content, settings)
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
