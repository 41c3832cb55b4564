"""What a rule is, and the rules that hold for every benchmark."""

from typing import Literal, NamedTuple

Severity = Literal["error", "warning"]


class Rule(NamedTuple):
    """A rule with its documentation, from which `benchlint rule` and docs/rules.md are made."""

    name: str
    severity: Severity
    finds: str
    why: str
    example: str
    remedy: str
    fix: str = "None."
    # Unless it has a safe fix, such a finding leaves in doubt what the file says, and holds up all other fixes.
    stops_fixes: bool = False


ENCODING = Rule(
    "encoding",
    "error",
    finds="A byte-order mark, UTF-16, or bytes that cannot be decoded.",
    why="The organisers' loaders read plain UTF-8 and crash on anything else.",
    example="python predict.py > results.json    (Windows PowerShell writes UTF-16)",
    remedy="Save the file as UTF-8 without a byte-order mark.",
    fix="Safe: saves the text as UTF-8. None for undecodable bytes until `--encoding` names their codec.",
    stops_fixes=True,
)
EMPTY_FILE = Rule(
    "empty-file",
    "error",
    finds="A file with no records.",
    why="The job that should have written the run failed, or has not finished.",
    example="[]",
    remedy="Write the run again.",
    stops_fixes=True,
)
DUPLICATE_ID = Rule(
    "duplicate-id",
    "error",
    finds="The same id and prediction twice.",
    why="Distributed samplers repeat items to fill the last batch, and a repeat may be counted twice.",
    example='[{"question_id": 1, "answer": "yes"}, {"question_id": 1, "answer": "yes"}]',
    remedy="Keep one record for each id.",
    fix="Safe: keeps the first. Unsafe if the records differ in other keys.",
)
CONFLICTING_ID = Rule(
    "conflicting-id",
    "error",
    finds="One id with different predictions.",
    why="Scorers silently keep one of them. Often the field holds something else, such as the image's id.",
    example='[{"question_id": 1, "answer": "yes"}, {"question_id": 1, "answer": "no"}]',
    remedy="Make sure that these are the right ids. If so, `benchlint convert --on-conflict` keeps one.",
    stops_fixes=True,
)
MISSING_ID = Rule(
    "missing-id",
    "error",
    finds="Ids of the reference that the run lacks.",
    why="Servers demand exactly the ids of the split, and do not say which are missing.",
    example="A run merged from seven of eight shards.",
    remedy="Add the missing records; `benchlint score --partial` scores a run without them.",
)
UNKNOWN_ID = Rule(
    "unknown-id",
    "error",
    finds="Ids of the run that the reference lacks.",
    why="The run is for another split, or its ids are spelt in another way.",
    example="Zx3kQ9.jpg 0.9 1 0.2 0    (the id list has Zx3kQ9)",
    remedy="Use exactly the ids of the reference.",
)
RECORD_COUNT = Rule(
    "record-count",
    "error",
    finds="Another number of ids than `--split` has.",
    why="A shard is lost, or the run is for another split.",
    example="214,354 answers checked with --split vqa2-test",
    remedy="Predict every item of the split, and no others.",
)
INVALID_TABLE = Rule(
    "invalid-table",
    "error",
    finds="An unclosed quote, a row of the wrong width, a missing column or cell, or a swallowed row.",
    why="A lenient reader would shift, merge or drop cells without a word.",
    example="question_id,answer\n1,red, white",
    remedy="Correct the table, or export it again with every text cell in quotes.",
    stops_fixes=True,
)
NOT_UPLOADABLE = Rule(
    "not-uploadable",
    "error",
    finds="With `--submission`: a working format, an archive, or VQA v2 test-dev alone.",
    why="The server takes only the organisers' own format, and a refused file may still cost an upload.",
    example="benchlint check results.jsonl --split vqa2-test --submission",
    remedy="Write the file to upload with `benchlint convert`.",
)
LIMIT = Rule(
    "limit",
    "error",
    finds="Input past a documented limit on size, length, nesting or concept count.",
    why="No real run comes near the limits, and reading on could exhaust time or memory.",
    example="A 1 MB archive that unpacks to 1 GB.",
    remedy="Make sure that this is the right file, and that it is whole.",
    stops_fixes=True,
)

SHARED_RULES = (
    ENCODING,
    EMPTY_FILE,
    DUPLICATE_ID,
    CONFLICTING_ID,
    MISSING_ID,
    UNKNOWN_ID,
    RECORD_COUNT,
    INVALID_TABLE,
    NOT_UPLOADABLE,
    LIMIT,
)
