"""Hypothesis strategies for answers and runs."""

from hypothesis import strategies as st

import naive
from benchlint.metrics.accuracy import CONTRACTIONS

_PIECES = [
    *naive.MARKS,
    *naive.NUMBERS,
    *"..  \t\n'’:$%&#*°0159",
    "a",
    "An",
    "THE",
    "none",
    "'s",
    "dog",
    "İ",
    "٣",
    "\xa0",
]
_contractions = st.sampled_from([*CONTRACTIONS.split(), "somebody'd", "i'm", "i'd've"])
_damaged = st.builds(lambda word, count: word.replace("'", "", count), _contractions, st.integers(0, 2))
tricky_answers = st.lists(st.sampled_from(_PIECES) | _damaged | st.just(" "), max_size=8).map("".join)
answers = st.text(max_size=20) | tricky_answers

_CELL_TRAPS = [
    "",
    "000",
    "1.00",
    "None",
    "NA",
    "nan",
    "=1+1",
    "'=1",
    "''-",
    "'",
    "\r",
    "a\n2,b",
    " a ",
    "11-Jul",
    "#NAME?",
]
_MORE_TRAPS = ["_x000D_", "_x005F_", "\ufeff", "\0", "\u2028", '"', '}, {"question_id": 1', "answer", "2.62E+08"]
cell_texts = st.text(max_size=12) | st.lists(st.sampled_from(_CELL_TRAPS + _MORE_TRAPS), max_size=2).map("".join)
question_ids = st.integers(-(2**63) + 1, 2**63 - 1) | st.integers(0, 99)
vqa_runs = st.dictionaries(question_ids, cell_texts, min_size=1, max_size=6).map(
    lambda run: [{"question_id": key, "answer": answer} for key, answer in run.items()]
)

image_ids = st.text(st.characters(min_codepoint=0x21, max_codepoint=0x7E), min_size=1, max_size=6) | st.sampled_from(
    ["007", "-a", "'-a", "1E+5", "nan", "image_id"]
)
scores = st.floats(allow_nan=False, allow_infinity=False)


@st.composite
def imageclef_lines(draw):
    """Rows of an id, then scores and decisions in turn."""
    concepts = draw(st.integers(1, 4))
    pairs = st.lists(st.tuples(scores, st.integers(0, 1)), min_size=concepts, max_size=concepts)
    rows = draw(st.dictionaries(image_ids, pairs, min_size=1, max_size=4))
    return "".join(" ".join([key, *(f"{s!r} {d}" for s, d in row)]) + "\n" for key, row in rows.items())
