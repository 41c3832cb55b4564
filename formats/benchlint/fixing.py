"""`check --fix`: editing a file where its findings point."""

from typing import NamedTuple

from benchlint.checking import Inspection, Policy, inspect
from benchlint.containers.output import WatchedFile
from benchlint.core.collector import collection_paused
from benchlint.core.edits import Diff, apply_edits
from benchlint.core.errors import UsageError
from benchlint.core.findings import Edit, Findings, Fix, Report
from benchlint.core.options import Job
from benchlint.core.rules import ENCODING, Rule
from benchlint.rules.ids import check_repeats

MOST_PASSES = 32


class Outcome(NamedTuple):
    """A file's report, with what was repaired in it or, for a diff, would be."""

    report: Report
    fixed: dict[str, int]
    diff: str = ""


@collection_paused()
def fix(path: str, job: Job, policy: Policy, *, unsafe: bool = False, diff: bool = False) -> Outcome:
    """Repair one rule at a time and read the result again, so that no two edits can clash."""
    file = WatchedFile(path)
    original = current = inspect(path, job, policy, keep_edits=True)
    if not original.loaded or not original.loaded.document or original.findings.why_unfixable:
        return Outcome(original.report, {})
    document = original.loaded.document
    data, tracker = document.data, Diff(document.data) if diff else None
    fixed: dict[str, int] = {}
    for _ in range(MOST_PASSES):
        if not (step := _next_step(current, unsafe)):
            break
        rule, kind, edits = step
        before, data = current, apply_edits(data, edits)
        current = inspect(path, job, policy, keep_edits=True, content=data)
        _verify(path, before, current, same_run=kind == "safe")
        fixed.setdefault(rule.name, before.report.counts[rule.name])
        if tracker:
            tracker.follow(edits)
    else:
        raise UsageError(f"{path} was left as it is: its fixes do not come to an end")
    if ENCODING.name in original.report.counts:  # any pass mends it, as documents are held in UTF-8
        fixed[ENCODING.name] = 1
    fixed = {name: count - current.report.counts.get(name, 0) for name, count in fixed.items()}
    if tracker:
        return Outcome(original.report, fixed, tracker.unified(path, data))
    if fixed:
        file.replace(data if ENCODING.name in fixed else data.decode().encode(document.codec))
    return Outcome(current.report, fixed)


def _next_step(inspection: Inspection, unsafe: bool) -> tuple[Rule, Fix, list[Edit]] | None:
    """The first rule that is wanted and has something to edit. Safe fixes go first, unless they rest on a guess."""
    steps = sorted(inspection.findings.edits.items(), key=lambda item: item[0][1])
    guesses = [step for step in steps if step[0][0].stops_fixes and step[0][1] == "unsafe"]
    for (rule, kind), makers in guesses or steps:
        if rule.name in inspection.report.counts and (unsafe or kind == "safe"):
            edits = sorted(edit for make in makers for edit in make())
            if edits or rule is ENCODING:
                return rule, kind, edits
    return None


def _verify(path: str, before: Inspection, after: Inspection, *, same_run: bool) -> None:
    if after.loaded and before.loaded and not after.findings.why_unfixable:
        runs = [check_repeats(it.reading, Findings(path)).run for it in (before.loaded, after.loaded)]
        if runs[0] == runs[1] if same_run else runs[0].ids == runs[1].ids:
            return
    raise UsageError(f"{path} was left as it is: the fixed text does not read back as the same run")
