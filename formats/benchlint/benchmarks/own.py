"""A benchmark of one's own: other keys, with the measure, protocols and warnings of one that is built in."""

from collections.abc import Sequence
from typing import Annotated, Literal, NotRequired

from benchlint.benchmarks import BUILT_IN
from benchlint.benchmarks.declaration import Benchmark
from benchlint.benchmarks.harnesses import LMMS_EVAL, VLMEVALKIT, Usage
from benchlint.core.errors import UsageError
from benchlint.core.wording import listed, unknown
from benchlint.schema.annotations import Category, Image
from benchlint.schema.columns import typed_dict
from benchlint.schema.fields import Alias, Answer, Role
from benchlint.schema.ids import IntegerId, TextId

_ID_TYPES = {"text": TextId, "integer": IntegerId}


def declare(
    name: str,
    *,
    like: str,
    id: str = "question_id",
    id_type: Literal["text", "integer"] = "text",
    answer: str = "answer",
    references: str | None = None,
    question: str | None = None,
    options: str | None = None,
    image: str | None = None,
    groups: Sequence[str] = (),
) -> Benchmark:
    """For `benchmark=`. `answer` is a key of the run, `id` of the run and the truth, and the others of the truth."""
    models = {benchmark.name: benchmark for benchmark in BUILT_IN.inferred if benchmark.unit == "question"}
    if like not in models:
        raise UsageError(f"like: {unknown('benchmark of questions', like, models)}")
    if id_type not in _ID_TYPES:
        raise UsageError(f"id-type: {unknown('type', id_type, _ID_TYPES)}")
    model, groups = models[like], [groups] if isinstance(groups, str) else groups
    if options and not model.truth_schema.with_role("options"):
        raise UsageError(f"options: {like} has none; for multiple choice, make it like choice")
    named: dict[Role, str | None] = {"references": references, "question": question, "options": options, "image": image}
    in_truth = [id, *filter(None, named.values()), *groups]
    for keys in ([id, answer], in_truth):
        if len(set(keys)) < len(keys) or not all(keys):
            raise UsageError(f"each field needs a key of its own, but they are {listed(keys, 9)}")

    truth: dict[str, object] = {id: _ID_TYPES[id_type]}
    for column in model.truth_schema.with_role("references", "question", "options", "image", "category"):
        key = named.get(column.role)
        hint = Annotated[column.hint, Alias(is_exact=True)] if key else column.hint
        if key or column.name not in in_truth or column.is_required:
            truth[key or column.name] = hint if column.is_required else NotRequired[hint]
    truth |= dict.fromkeys(groups, NotRequired[Category])
    if image and image not in truth:
        truth[image] = NotRequired[Annotated[Image, Alias(is_exact=True)]]
    own_ids = Usage(ids=(f"doc.{id}", f"submission.{id}"))
    logs_fractions = model.harnesses.get(VLMEVALKIT, Usage()).logs_fractions
    benchmark = Benchmark(
        name=name,
        title=name,
        record=typed_dict("Result", {id: _ID_TYPES[id_type], answer: Answer}),
        truth=typed_dict("Annotation", truth),
        metric=model.metric,
        habits=model.habits,
        harnesses={LMMS_EVAL: own_ids, VLMEVALKIT: Usage(ids=(id,), logs_fractions=logs_fractions)},
        like=like,
        needs=in_truth[1:],
    )
    BUILT_IN.including([benchmark])  # which refuses a name that is taken
    return benchmark
