"""TextVQA: questions about the text in an image. Its files are VQA's, and its organisers' scorer is MMF's."""

from benchlint.benchmarks import vqa
from benchlint.benchmarks.declaration import NOT_PUBLIC, Benchmark, Clues, Split
from benchlint.benchmarks.harnesses import LMMS_EVAL, VLMEVALKIT, Usage
from benchlint.metrics import accuracy
from benchlint.rules.answers import SHORT_ANSWER_HABITS

VALIDATION_IDS = range(34_602, 39_602)


def is_textvqa(clues: Clues) -> bool:
    has_its_ids = len(clues.ids) >= 20 and all(type(key) is int and key in VALIDATION_IDS for key in clues.ids)
    return has_its_ids or clues.metadata.get("dataset_name") == "textvqa"


TEXTVQA = Benchmark(
    name="textvqa",
    title="TextVQA",
    record=vqa.Result,
    truth=vqa.Annotation,
    metric=accuracy.VqaAccuracy({"mmf": accuracy.MMF, **vqa.PROTOCOLS}),
    splits={
        "textvqa-val": Split(5_000, on_hub=("textvqa", "validation")),
        "textvqa-test": Split(5_734, truth=NOT_PUBLIC),
    },
    recognizes=is_textvqa,
    harnesses={
        LMMS_EVAL: vqa.IN_LMMS_EVAL._replace(tasks={"textvqa_val": "textvqa-val", "textvqa_test": "textvqa-test"}),
        VLMEVALKIT: Usage(
            {"TextVQA_VAL": "textvqa-val", "TextVQA_TEST": "textvqa-test"}, ids=("index",), least_id=VALIDATION_IDS[0]
        ),
    },
    habits=SHORT_ANSWER_HABITS,
)
