"""What can be wrong with a file, whatever it is for. The containers find these."""

from benchlint.core import limits
from benchlint.core.findings import Rule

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
INVALID_JSON = Rule(
    "invalid-json",
    "error",
    finds="Text that is not JSON: cut off, a trailing comma, single quotes, `NaN`, a comment.",
    why="The server cannot read the file.",
    example="[{'question_id': 1, 'answer': 'yes'}]",
    remedy="Mend it by hand, or write it again with json.dump(..., allow_nan=False).",
    stops_fixes=True,
)
NOT_AN_ARRAY = Rule(
    "not-an-array",
    "error",
    finds="JSON Lines saved as `.json`, several arrays, a wrapper object, or `{id: answer}`.",
    why="The organisers' loader takes one array of records and nothing else.",
    example='{"results": [{"question_id": 1, "answer": "yes"}]}',
    remedy='Write one array: [{"question_id": 1, "answer": "yes"}, ...].',
    fix="Safe: makes one array of the records. None if a sibling key or a repeated key would be lost.",
    stops_fixes=True,
)
DUPLICATE_KEY = Rule(
    "duplicate-key",
    "error",
    finds="A key twice in one record.",
    why="JSON parsers silently keep only one of the values.",
    example='{"question_id": 1, "answer": "yes", "answer": "no"}',
    remedy="Keep one of the two.",
    stops_fixes=True,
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
LIMIT = Rule(
    "limit",
    "error",
    finds="Input past a documented limit on size, length, nesting or concept count.",
    why="No real run comes near the limits, and reading on could exhaust time or memory.",
    example="A 1 MB archive that unpacks to 1 GB.",
    remedy="Make sure that this is the right file, and that it is whole.",
    stops_fixes=True,
)
TOO_DEEP = f"JSON is nested more than {limits.NESTING} levels deep"
