"""How the predictions of a run are laid out: one for each id, or a dense matrix."""

from benchlint.benchmarks.declaration import Benchmark
from benchlint.shapes.base import Shape
from benchlint.shapes.matrix import Matrix
from benchlint.shapes.records import Records


def shape_of(benchmark: Benchmark) -> Shape:
    return Matrix(benchmark) if benchmark.is_matrix else Records(benchmark)
