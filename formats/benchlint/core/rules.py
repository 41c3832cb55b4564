"""What a rule is, and the rules that hold for every benchmark."""

from benchlint.core.findings import Rule
from benchlint.rules.files import EMPTY_FILE, ENCODING, INVALID_TABLE, LIMIT

__all__ = ["EMPTY_FILE", "ENCODING", "INVALID_TABLE", "LIMIT", "Rule"]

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
NOT_UPLOADABLE = Rule(
    "not-uploadable",
    "error",
    finds="With `--submission`: a working format, an archive, or VQA v2 test-dev alone.",
    why="The server takes only the organisers' own format, and a refused file may still cost an upload.",
    example="benchlint check results.jsonl --split vqa2-test --submission",
    remedy="Write the file to upload with `benchlint convert`.",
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
