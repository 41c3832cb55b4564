"""What the organisers' server demands beyond the records themselves."""

from collections.abc import Callable

from benchlint.core.findings import Findings, Rule
from benchlint.core.options import Settings
from benchlint.core.reading import Reading

NOT_UPLOADABLE = Rule(
    "not-uploadable",
    "error",
    finds="With `--submission`: a working format, an archive, or VQA v2 test-dev alone.",
    why="The server takes only the organisers' own format, and a refused file may still cost an upload.",
    example="benchlint check results.jsonl --split vqa2-test --submission",
    remedy="Write the file to upload with `benchlint convert`.",
)
TEST_DEV_ONLY = Rule(
    "test-dev-only",
    "warning",
    finds="Exactly 107,394 records, the size of VQA v2 test-dev.",
    why="The VQA v2 server wants all 447,793 test questions, even for test-dev.",
    example="A run made from the test-dev questions file.",
    remedy="Pad it: benchlint convert RUN --split vqa2-test-dev --pad TEST_QUESTIONS -o OUT.",
)
RUN_QUOTA = Rule(
    "run-quota",
    "error",
    finds="With `--submission`: more than 6 runs of 95 concepts (development) or of 116 (test).",
    why="The task takes at most six runs for each set.",
    example="benchlint check run[1-7].txt --split imageclef2013-test --submission",
    remedy="Choose six runs for each set.",
)


def whole_test_set(test_dev: int, test: int) -> Callable[[Reading, Settings, Findings], None]:
    """For a server that wants every test question, even to score test-dev."""

    def check(reading: Reading, settings: Settings, findings: Findings) -> None:
        if len(reading) == test_dev and settings.truth is None:
            rule = NOT_UPLOADABLE if settings.submission else TEST_DEV_ONLY
            message = f"{test_dev:,} records are test-dev alone; the server wants all {test:,}"
            findings.add(rule, message, remedy=TEST_DEV_ONLY.remedy)

    return check
