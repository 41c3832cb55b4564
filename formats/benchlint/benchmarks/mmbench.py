"""MMBench and CCBench: multiple choice, with each question asked in every rotation of its options."""

from benchlint.benchmarks import choice
from benchlint.benchmarks.declaration import PUBLISHED, Benchmark, Split
from benchlint.benchmarks.harnesses import LMMS_EVAL, VLMEVALKIT, Usage
from benchlint.metrics.choice import Circular
from benchlint.rules.answers import FAILURES

SPLITS = {
    "mmbench-dev-en": Split(4_329),
    "mmbench-dev-cn": Split(4_329),
    "mmbench-test-en": Split(6_666, truth=PUBLISHED),
    "mmbench-test-cn": Split(6_666, truth=PUBLISHED),
    "ccbench": Split(2_040),
}
_PARTS = [(part, language) for part in ("dev", "test") for language in ("en", "cn")]
_IN_LMMS_EVAL = {f"mmbench_{language}_{part}": f"mmbench-{part}-{language}" for part, language in _PARTS}
_IN_VLMEVALKIT = {
    f"MMBench_{part.upper()}_{language.upper()}": f"mmbench-{part}-{language}" for part, language in _PARTS
}

MMBENCH = Benchmark(
    name="mmbench",
    title="MMBench",
    record=choice.Result,
    truth=choice.Annotation,
    metric=Circular(choice.READERS),
    splits=SPLITS,
    recognizes=choice.has_options,
    harnesses={
        LMMS_EVAL: Usage(_IN_LMMS_EVAL, ids=("gpt_eval_score.index", "submission.index", "doc.index")),
        VLMEVALKIT: Usage(
            {
                **_IN_VLMEVALKIT,
                **{f"{task}_V11": None for task in _IN_VLMEVALKIT},
                **{f"{task}_results": split for task, split in _IN_LMMS_EVAL.items()},  # lmms-eval's upload
                "CCBench": "ccbench",
            },
            ids=("index",),
            logs_fractions=True,
        ),
    },
    habits=FAILURES,
)
