"""`normalize`: an answer as a benchmark's scorer compares it."""

from benchlint.benchmarks import benchmark_named
from benchlint.core.errors import UsageError
from benchlint.metrics.evaluation import AnswerMetric


def normalize(text: str, protocol: str | None = None, *, benchmark: str = "vqa") -> str:
    """Under the benchmark's default protocol unless one is named, on a question whose references are not unanimous."""
    return explain(text, protocol, benchmark)[-1][1]


def explain(text: str, protocol: str | None, benchmark: str) -> list[tuple[str, str]]:
    """The input, and then the name of each step with the text after it."""
    metric = benchmark_named(benchmark).metric
    if not isinstance(metric, AnswerMetric):
        raise UsageError(f"{benchmark} has no answers to normalize")
    stages = [("input", text)]
    for step in metric.steps(metric.protocol_named(protocol)):
        stages.append((step.__name__.replace("_", " "), step(stages[-1][1])))
    return stages
