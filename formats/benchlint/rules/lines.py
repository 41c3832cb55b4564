"""The rules for runs that score every concept. The readers in reading/matrix find those about single lines."""

from collections.abc import Iterator
from itertools import compress
from typing import cast

from benchlint.core.findings import Findings, Rule
from benchlint.core.runs import score_layout
from benchlint.rules.upload import Purpose
from benchlint.schema.items import Items

SAMPLED_LINES = 200
INVERTED_SHARE = 0.8

SWAPPED_COLUMNS = Rule(
    "swapped-columns",
    "error",
    finds="The decision before the score throughout, or all scores and then all decisions.",
    why="The scorer would read scores as decisions.",
    example="a 1 0.9 0 0.2",
    remedy="Write each concept's score, then its decision.",
    fix="Unsafe: puts the fields in order. Nothing else is fixed until they are.",
    stops_fixes=True,
)
NOT_ASCII = Rule(
    "not-ascii",
    "error",
    finds="A character that is not printable ASCII.",
    why="The task demands plain ASCII text.",
    example="café 0.9 1 0.2 0",
    remedy="Use the ids of the id list, plain spaces and a plain minus sign.",
    stops_fixes=True,
)
HEADER_LINE = Rule(
    "header-line",
    "error",
    finds="A line of column names among ImageCLEF lines; or ImageCLEFmedical's header missing or misspelt.",
    why="The 2013 scorer takes it for an image, and the medical checker wants exactly `ID,CUIs`.",
    example="id sky_score sky_decision\na 0.9 1",
    remedy="Remove the line.",
    fix="Safe: writes `ID,CUIs`; removes a line that says nothing (`id s1 d1`) or that `--concepts` confirms.",
    stops_fixes=True,
)
BLANK_LINE = Rule(
    "blank-line",
    "error",
    finds="Empty lines.",
    why="The format has one line for each image, and no others.",
    example="a 0.9 1\n\nb 0.1 0",
    remedy="Remove them.",
    fix="Safe: removes them.",
)
LINE_ENDING = Rule(
    "line-ending",
    "error",
    finds="Lines that end in CRLF or CR.",
    why="The carriage return sticks to the last decision.",
    example="a 0.9 1\\r\\n",
    remedy="End lines with LF alone.",
    fix="Safe: ends them with LF.",
)
SEPARATOR = Rule(
    "separator",
    "error",
    finds="Commas or semicolons between the fields of a line; in ImageCLEFmedical's CSV, anything but a comma.",
    why="The organisers' tools split at nothing else.",
    example="a,0.9,1,0.2,0",
    remedy="Separate fields with spaces.",
    fix="Safe: puts the right one in their place.",
)
UNKNOWN_CONCEPT_COUNT = Rule(
    "unknown-concept-count",
    "warning",
    finds="With no reference, a concept count that is neither 95 nor 116.",
    why="The 2013 task has 95 development concepts and 116 test concepts.",
    example="a 0.9 1 0.2 0",
    remedy="Pass --concepts if the run has a concept list of its own.",
)
INVERTED_SCORES = Rule(
    "inverted-scores",
    "warning",
    finds="Selected concepts that score lower than the others, on over 80% of the lines.",
    why="A higher score must mean a likelier concept; distances turn the ranking upside down.",
    example="a 0.1 1 0.9 0",
    remedy="If these are distances, negate them.",
)
NO_DECISIONS = Rule(
    "no-decisions",
    "warning",
    finds="No concept selected in the whole run.",
    why="The F-measures are then 0.",
    example="a 0.9 0 0.2 0",
    remedy="Select concepts, for instance with `benchlint convert --top-k` or `--threshold`.",
)


def decides_something(items: Items, purpose: Purpose, findings: Findings) -> None:
    if next(_deciding(items), None) is None and None not in items.predictions:
        findings.add(NO_DECISIONS, "no concept is selected for any image")


def lists_concepts(items: Items, purpose: Purpose, findings: Findings) -> None:
    """The same, for a run that lists each image's concepts."""
    if not any(items.predictions) and None not in items.predictions:
        findings.add(NO_DECISIONS, "no concept is selected for any image")


def ranks_upwards(items: Items, purpose: Purpose, findings: Findings) -> None:
    deciding, rows = list(_deciding(items)), cast(list[bytes], items.predictions)
    sampled = deciding[:: 1 + len(deciding) // SAMPLED_LINES]
    leads = {index: _lead(rows[index], items.concept_count) for index in sampled}
    inverted = [index for index, lead in leads.items() if lead < 0]
    if len(inverted) > INVERTED_SHARE * sum(map(bool, leads.values())):
        place = items.locator.place(inverted[0], "prediction")
        findings.add(INVERTED_SCORES, "the selected concepts have the lowest scores", place)


def _deciding(items: Items) -> Iterator[int]:
    """The lines that select a concept."""
    rows = enumerate(items.predictions)
    return (index for index, row in rows if isinstance(row, bytes) and 1 in row[-items.concept_count :])


def _lead(row: bytes, concepts: int) -> float:
    """How far the selected concepts of a line score above the line's mean."""
    scores, decisions = score_layout(concepts).unpack_from(row), row[-concepts:]
    if 0 not in decisions or min(scores) == max(scores):
        return 0
    return float(sum(compress(scores, decisions)) / sum(decisions) - sum(scores) / len(scores))
