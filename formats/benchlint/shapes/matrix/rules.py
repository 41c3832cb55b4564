"""The rules for ImageCLEF runs."""

from benchlint.core.rules import Rule

CONCEPT_COUNT = Rule(
    "concept-count",
    "error",
    finds="Another number of pairs than there are concepts, or, with no reference, than most lines have.",
    why="Concepts are known only by their position, so every later pair goes to the wrong one.",
    example="a 0.9 1 0.2 0 0.5 1\nb 0.1 0 0.8 1",
    remedy="Give each line a score and a decision for every concept.",
    stops_fixes=True,
)
SCORE_VALUE = Rule(
    "score-value",
    "error",
    finds="A score that is not a finite decimal number.",
    why="It stops the scorer, or ranks the concept at random.",
    example="a 0,9 1 nan 0",
    remedy="Write a finite number with a decimal point; 0 stands for no score.",
    fix="Safe for `0,5`. None for `nan`, `inf`, `1_0` and words.",
    stops_fixes=True,
)
DECISION_VALUE = Rule(
    "decision-value",
    "error",
    finds="A decision that is not `0` or `1`.",
    why="The task allows nothing else; `numpy.savetxt` writes `1.000000e+00`.",
    example="a 0.9 1.0 0.2 False",
    remedy="Write 1 for a selected concept and 0 for the others.",
    fix="Safe for `1.0` and `True`. None for `2` and `0.7`.",
    stops_fixes=True,
)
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
    finds="A line of column names.",
    why="The scorer takes it for an image.",
    example="id sky_score sky_decision\na 0.9 1",
    remedy="Remove the line.",
    fix="Safe: removes it if it says nothing (`id s1 d1`), or if `--concepts` has its names in the same order.",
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
    finds="Commas or semicolons between the fields.",
    why="The scorer splits lines at spaces and tabs only.",
    example="a,0.9,1,0.2,0",
    remedy="Separate fields with spaces.",
    fix="Safe: puts spaces in their place.",
)
RUN_QUOTA = Rule(
    "run-quota",
    "error",
    finds="With `--submission`: more than 6 runs of 95 concepts (development) or of 116 (test).",
    why="The task takes at most six runs for each set.",
    example="benchlint check run[1-7].txt --split imageclef2013-test --submission",
    remedy="Choose six runs for each set.",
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
    why="Both F-measures are then 0.",
    example="a 0.9 0 0.2 0",
    remedy="Select concepts, for instance with `benchlint convert --top-k` or `--threshold`.",
)

RULES = (
    CONCEPT_COUNT,
    SCORE_VALUE,
    DECISION_VALUE,
    SWAPPED_COLUMNS,
    NOT_ASCII,
    HEADER_LINE,
    BLANK_LINE,
    LINE_ENDING,
    SEPARATOR,
    RUN_QUOTA,
    UNKNOWN_CONCEPT_COUNT,
    INVERTED_SCORES,
    NO_DECISIONS,
)
