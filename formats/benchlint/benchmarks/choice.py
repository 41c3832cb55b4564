"""Multiple choice: ScienceQA, SEED-Bench, AI2D, MMStar, RealWorldQA, and any table like them."""

from typing import Annotated, NotRequired

from typing_extensions import TypedDict

from benchlint.benchmarks.declaration import Benchmark, Clues, Split
from benchlint.benchmarks.harnesses import LMMS_EVAL, VLMEVALKIT, Usage
from benchlint.metrics import scorers
from benchlint.metrics.choice import ROTATION_STEP, Choice, is_letter
from benchlint.metrics.letters import read_letter
from benchlint.rules.answers import FAILURES
from benchlint.schema.annotations import Category, Image, Question, SoleReference
from benchlint.schema.fields import Alias, Answer
from benchlint.schema.ids import AnyId
from benchlint.schema.items import Items
from benchlint.schema.options import OptionTexts


class Result(TypedDict):
    """A model's answer to one question, under the id that its copy of the benchmark has."""

    question_id: AnyId
    answer: Answer


Key = Annotated[AnyId, Alias("index", "id")]


class Annotation(TypedDict):
    question_id: Key
    answer: SoleReference
    question: NotRequired[Question]
    options: NotRequired[OptionTexts]
    image: NotRequired[Image]
    category: NotRequired[Annotated[Category, Alias("average.l2_category", "gpt_eval_score.category")]]


def has_options(clues: Clues) -> bool:
    is_mmmu = clues.record.get("question_type") in ("multiple-choice", "open")
    return not is_mmmu and ("options" in clues.record or "choices" in clues.record or {"A", "B"} <= set(clues.keys))


def doubt(items: Items) -> str | None:
    numbers = [key % ROTATION_STEP for key in items.ids if type(key) is int]
    if len(set(numbers)) < len(numbers):
        return "its index shows rotations of one question: pass --benchmark mmbench, or choice to score each row alone"
    if 0.5 <= items.references.holds(is_letter).mean() < 1:  # with fewer, it is no truth of choices at all
        return "some answers of its truth are no letters: to count those as wrong, pass --benchmark choice"
    return None


READERS = {"standard": read_letter, "vlmevalkit": scorers.vlmevalkit, "vlmevalkit-2024": scorers.vlmevalkit_2024}

CHOICE = Benchmark(
    name="choice",
    title="Multiple choice",
    record=Result,
    truth=Annotation,
    metric=Choice(READERS),
    splits={
        "scienceqa-img": Split(2_017),
        "seed-img": Split(14_232),
        "seed": Split(17_990),
        "ai2d-test": Split(3_088),
        "mmstar": Split(1_500),
        "realworldqa": Split(765),
    },
    recognizes=has_options,
    doubt=doubt,
    harnesses={
        LMMS_EVAL: Usage(
            {"scienceqa_img": "scienceqa-img", "seedbench": "seed", "ai2d": "ai2d-test", "mmstar": "mmstar"},
            verdict=Alias("exact_match", "average.score"),
            leads=("average", "seed_all"),
        ),
        VLMEVALKIT: Usage(
            {
                "ScienceQA_TEST": "scienceqa-img",
                "SEEDBench_IMG": "seed-img",
                "AI2D_TEST": "ai2d-test",
                "MMStar": "mmstar",
                "RealWorldQA": "realworldqa",
            },
            logs_fractions=True,
        ),
    },
    habits=FAILURES,
)
