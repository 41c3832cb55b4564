"""What the organisers' server demands beyond the records themselves."""

from collections.abc import Callable, Iterator, Sequence
from typing import Literal

from benchlint.core.findings import Edit, Findings, Rule
from benchlint.core.wording import counted, quoted
from benchlint.rules.answers import NOT_AN_ANSWER, WRAPPED_ANSWER, Occurrence
from benchlint.schema.items import Items

WORTHLESS_SHARE = 0.2
Purpose = Literal["check", "upload", "score"]
"""Why a run is looked at."""

NOT_UPLOADABLE = Rule(
    "not-uploadable",
    "error",
    finds="With `--submission`: a working format, other keys, the wrong packing, VQA v2 test-dev or GQA's balanced "
    "ids alone, or over a fifth of the answers wrapped, no answers, or on GQA with capitals.",
    why="The server takes only the organisers' own format, and a refused or worthless file may still cost an upload.",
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
ROW_ORDER = Rule(
    "row-order",
    "error",
    finds="ImageCLEFmedical rows that are not in the order of `--ids`.",
    why="The organisers' checker compares the two lists line by line.",
    example="ID,CUIs\nimg_1,C0040405\nimg_10,C1306645\nimg_2,",
    remedy="Put the rows in the order of the organisers' list.",
    fix="Safe: puts them in order.",
)


def check_worth_uploading(run: Items, found: Sequence[Occurrence], findings: Findings, *, minds_capitals: bool) -> None:
    """The server would take these answers, and give them nothing."""
    given = [answer for answer in run.predictions if isinstance(answer, str) and answer]
    unusable = sum(it.answers for it in found if it.habit.rule.name in (WRAPPED_ANSWER.name, NOT_AN_ANSWER.name))
    capitals = sum(map(str.__ne__, given, map(str.lower, given))) if minds_capitals else 0
    faults = {"are wrapped in markup, or are no answers": unusable, "have capitals, which the server gives 0": capitals}
    for fault, count in faults.items():
        if count > WORTHLESS_SHARE * len(given):
            message = f"{count:,} of {counted(len(given), 'answer')} {fault}"
            findings.add(NOT_UPLOADABLE, message, remedy="`benchlint convert --tidy` repairs what can be repaired.")


def in_order_of(items: Items, expected: Items, text: bytes, findings: Findings) -> Items:
    """For a run that has exactly the expected ids."""
    if items.ids == expected.ids:
        return items
    index_of = {key: index for index, key in enumerate(items.ids)}
    order = [index_of[key] for key in expected.ids]

    def edits() -> Iterator[Edit]:
        spans = list(map(items.locator.span, range(len(items))))
        return ((*span, text[slice(*spans[index])]) for span, index in zip(spans, order, strict=True))

    misplaced = [position for position, index in enumerate(order) if position != index]
    first = misplaced[0]
    message = f"{quoted(items.ids[first])} stands where {expected.name} has {quoted(expected.ids[first])}"
    findings.add(ROW_ORDER, message, items.locator.place(first, "id"), covers=len(misplaced), fix="safe", edits=edits)
    return items.take(order)


def whole_test_set(test_dev: int, test: int) -> Callable[[Items, Purpose, Findings], None]:
    """For a server that wants every test question, even to score test-dev."""

    def check(items: Items, purpose: Purpose, findings: Findings) -> None:
        if len(items) == test_dev and purpose != "score":
            rule = NOT_UPLOADABLE if purpose == "upload" else TEST_DEV_ONLY
            message = f"{test_dev:,} records are test-dev alone; the server wants all {test:,}"
            findings.add(rule, message, remedy=TEST_DEV_ONLY.remedy)

    return check
