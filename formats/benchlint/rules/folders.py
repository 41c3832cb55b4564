"""What shows only beside a harness's own account of a run, or beside other runs."""

import re
from collections.abc import Hashable, Mapping

from benchlint.core.findings import Rule
from benchlint.core.runs import Id
from benchlint.core.wording import quoted
from benchlint.schema.items import Items

FEWEST_TO_BE_IDENTICAL = 100
COMPARED_WORDS = 2_000

LIMITED_RUN = Rule(
    "limited-run",
    "warning",
    finds="A log whose results file says that only a part of the task was run.",
    why="A trial with `--limit` is often the newest run of its task, and its figure is not the benchmark's.",
    example='"n-samples": {"mmmu_val": {"original": 900, "effective": 20}}',
    remedy="Run the whole task; `--partial` scores the part.",
)
IDENTICAL_RUNS = Rule(
    "identical-runs",
    "warning",
    finds="Runs of different settings with the same answer to every one of 100 or more items.",
    why="A setting that changes no answer has probably not taken effect, or its answers came from a cache.",
    example="benchlint compare baseline/1_samples_gqa.jsonl pruned/2_samples_gqa.jsonl",
    remedy="See that the setting reaches the model, and that no file was copied.",
)
DIFFERENT_PROMPTS = Rule(
    "different-prompts",
    "warning",
    finds="Runs of one task and one harness whose prompts or generation settings differ, or runs of one row "
    "whose `model_args` do.",
    why="A prompt can move a figure by more than the method that is being tested.",
    example="Answer with a single word.\nAnswer the question using a single word or phrase.",
    remedy="Run them under one prompt, unless the prompt is what you compare.",
)
DIFFERENT_TRUTHS = Rule(
    "different-truths",
    "warning",
    finds="In `table`: whole runs of one column that were marked on other items or against other references.",
    why="The data set changed between the runs, so their figures cannot be compared.",
    example="Two logs of one task, one with 2,500 items and one with 2,000.",
    remedy="Run them on one version of the data set, or give one truth for all with `--truth`.",
)
LOGGED_DIFFERS = Rule(
    "logged-differs",
    "warning",
    finds="In `table`: our figure and the harness's are over 1% of the scale apart, or a logged figure looks "
    "like a fraction among percentages.",
    why="The harness marked the answers by other rules or with a judge, or its figure is from another run.",
    example="42.12 here, but 69.84 logged",
    remedy="`benchlint score RUN` shows where the points go; `--figures logged` takes the harness's.",
)
UNSCORED_RUN = Rule(
    "unscored-run",
    "error",
    finds="In `table`: a run that cannot be scored for a cause that no other rule names.",
    why="Its cell stays empty, or is filled by an older run.",
    example="A log that cannot be matched to the questions of its truth.",
    remedy="`benchlint score RUN` gives the whole cause.",
)


def fingerprint(run: Items) -> int | None:
    """The same for runs with the same answers, in whatever order. None if they are too few to tell anything."""
    if len(run) < FEWEST_TO_BE_IDENTICAL:
        return None
    return hash(frozenset(zip(run.ids, map(str, run.predictions), strict=True)))


class Prompts:
    """How the runs of one task were asked. Only those that bring new items are kept."""

    def __init__(self) -> None:
        self._prompts: dict[Hashable, list[tuple[str, dict[Id | None, object]]]] = {}
        self._generation: tuple[str, Mapping[str, object]] | None = None

    def difference(
        self, name: str, run: Items | None, kind: Hashable, generation: Mapping[str, object] | None
    ) -> str | None:
        """One, from the runs so far. Prompts are held against those of the same `kind`, if there is one."""
        in_prompts = self._in_prompts(name, run, kind) if run and kind else None
        in_generation = self._in_generation(name, generation) if generation else None
        return in_prompts or in_generation

    def _in_prompts(self, name: str, run: Items, kind: Hashable) -> str | None:
        ours = dict(zip(run.ids, run.values("question") or (), strict=False))
        earlier = self._prompts.setdefault(kind, [])
        for other, theirs in earlier:
            if ours.items() <= theirs.items():
                return None
            for key, prompt in ours.items():
                if prompt and theirs.get(key) and theirs[key] != prompt:
                    here, there = _what_differs(str(prompt), str(theirs[key]))
                    return f"the prompt of item {quoted(key)} has {here} where {other} has {there}"
            if ours.keys() <= theirs.keys():
                return None
        earlier.append((name, ours))
        return None

    def _in_generation(self, name: str, ours: Mapping[str, object]) -> str | None:
        other, theirs = self._generation = self._generation or (name, ours)
        for key in (key for key in {**ours, **theirs} if ours.get(key) != theirs.get(key)):
            return f"{key} is {ours.get(key, 'unset')}, but {theirs.get(key, 'unset')} in {other}"
        return None


def _what_differs(ours: str, theirs: str) -> list[str]:
    """The longest stretch of words that differs, as each has it."""
    from difflib import SequenceMatcher

    here, there = (re.findall(r"\S+\s*|\s+", prompt)[:COMPARED_WORDS] for prompt in (ours, theirs))
    changes = SequenceMatcher(None, here, there).get_opcodes()
    stretches = [("".join(here[a:b]), "".join(there[c:d])) for kind, a, b, c, d in changes if kind != "equal"]
    longest = max(stretches, key=lambda texts: len("".join(texts)), default=(ours[-40:], theirs[-40:]))
    return [quoted(text.replace("\n", "\\n")) if text else "nothing" for text in longest]
