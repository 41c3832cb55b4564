"""The rules for VQA results."""

from benchlint.core.findings import Rule
from benchlint.rules.files import DUPLICATE_KEY, INVALID_JSON, NOT_AN_ARRAY

__all__ = ["DUPLICATE_KEY", "INVALID_JSON", "NOT_AN_ARRAY"]

MISSING_KEY = Rule(
    "missing-key",
    "error",
    finds="A record without `question_id` or `answer`.",
    why="Model harnesses often use other names, which the server does not know.",
    example='{"question_id": 1, "text": "yes"}',
    remedy="Give each record both keys, or name the ones in use with --id-key and --answer-key.",
    stops_fixes=True,
)
AMBIGUOUS_ANSWER = Rule(
    "ambiguous-answer",
    "error",
    finds="`answer` beside a key that reads like a model's output, such as `prediction`, `pred` or `response`.",
    why="`answer` may then hold the ground truth, and scoring it would give a false, near-perfect figure.",
    example='{"question_id": 1, "answer": "yes", "prediction": "no"}',
    remedy="Say with --answer-key which one holds the model's output.",
    stops_fixes=True,
)
ID_TYPE = Rule(
    "id-type",
    "error",
    finds="A `question_id` that is not an integer.",
    why="It matches no question, and the server's error names no record.",
    example='{"question_id": "12", "answer": "yes"}',
    remedy="Write the question's id as an integer.",
    fix='Safe for `"12"` and `12.0`. None for `true`, `"007"`, `"a1"` and `2.62E+08`.',
    stops_fixes=True,
)
ANSWER_TYPE = Rule(
    "answer-type",
    "error",
    finds="An `answer` that is not a string, or a cell that a spreadsheet has retyped.",
    why="The organisers' scorer crashes on it.",
    example='{"question_id": 1, "answer": 2}',
    remedy='Write the answer as one string; "" stands for no answer.',
    fix='Safe for `2` and `["yes"]`. None for `null`, `true`, `1.50` and two answers.',
    stops_fixes=True,
)
NOT_A_CHOICE = Rule(
    "not-a-choice",
    "error",
    finds="An answer that is not, to the letter, among the question's `multiple_choices`.",
    why="The multiple-choice task refuses the whole file.",
    example='{"question_id": 1, "answer": "maybe"}    (the choices are yes and no)',
    remedy="Answer with one of the choices, spelt as in the questions file.",
)
UNKNOWN_KEY = Rule(
    "unknown-key",
    "warning",
    finds="Keys beyond `question_id` and `answer`.",
    why="They are ignored, but swell the upload, and may hold things that you did not mean to send.",
    example='{"question_id": 1, "answer": "yes", "logit": 0.25}',
    remedy="`benchlint convert` writes a copy without them.",
)
EMPTY_ANSWER = Rule(
    "empty-answer",
    "warning",
    finds="Empty answers, unless the others are exactly as many as a test-dev split has questions.",
    why="They score 0, and padding with them can hide a lost shard.",
    example='{"question_id": 1, "answer": ""}',
    remedy="Make sure that every shard was merged and that generation did not fail.",
)
TEST_DEV_ONLY = Rule(
    "test-dev-only",
    "warning",
    finds="Exactly 107,394 records, the size of VQA v2 test-dev.",
    why="The VQA v2 server wants all 447,793 test questions, even for test-dev.",
    example="A run made from the test-dev questions file.",
    remedy="Pad it: benchlint convert RUN --split vqa2-test-dev --pad TEST_QUESTIONS -o OUT.",
)
ANSWER_STYLE = Rule(
    "answer-style",
    "warning",
    finds="Capitals or a closing period in over 1% of the answers.",
    why="Under `official-2021` such an answer scores 0 on every question whose references are unanimous.",
    example='{"question_id": 1, "answer": "Yes."}',
    remedy="Lower-case the answers and drop closing periods.",
    fix="Unsafe: lower-cases the answers and drops closing periods.",
)
MODEL_TOKEN = Rule(
    "model-token",
    "warning",
    finds="A tokenizer's special tokens, such as `</s>` and `<|im_end|>`.",
    why="The answer then matches no reference.",
    example='{"question_id": 1, "answer": "yes</s>"}',
    remedy="Decode with skip_special_tokens=True.",
    fix="Unsafe: removes the tokens.",
)
SENTENCE_ANSWER = Rule(
    "sentence-answer",
    "warning",
    finds="Four or more words in over 30% of the answers.",
    why="References are short, and only an exact match counts.",
    example='{"question_id": 1, "answer": "there are two dogs in the picture"}',
    remedy="Prompt the model for a single word or phrase.",
)

RULES = (
    INVALID_JSON,
    NOT_AN_ARRAY,
    MISSING_KEY,
    AMBIGUOUS_ANSWER,
    DUPLICATE_KEY,
    ID_TYPE,
    ANSWER_TYPE,
    NOT_A_CHOICE,
    UNKNOWN_KEY,
    EMPTY_ANSWER,
    TEST_DEV_ONLY,
    ANSWER_STYLE,
    MODEL_TOKEN,
    SENTENCE_ANSWER,
)
