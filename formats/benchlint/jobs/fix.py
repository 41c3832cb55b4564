"""`check --fix`: editing a file where its findings point."""

from typing import NamedTuple

from benchlint.containers.output import WatchedFile
from benchlint.containers.rules import ENCODING
from benchlint.core.edits import Diff, apply_edits
from benchlint.core.errors import UsageError
from benchlint.core.findings import Edit, Fix, Report, Rule
from benchlint.core.progress import collection_paused
from benchlint.jobs.check import Inspection, inspect
from benchlint.reading.options import Settings
from benchlint.reading.shelf import Shelf
from benchlint.rules.lines import SEPARATOR
from benchlint.schema.items import Items

MOST_PASSES = 32


class Outcome(NamedTuple):
    """A file's report, with what was repaired in it or, for a diff, would be."""

    report: Report
    fixed: dict[str, int]
    diff: str = ""


@collection_paused()
def fix(
    path: str, file: WatchedFile, original: Inspection, settings: Settings, shelf: Shelf, *, unsafe: bool, diff: bool
) -> Outcome:
    """Repair one rule at a time and read the result again, so that no two edits can clash."""
    if not original.loaded or not original.loaded.document or original.findings.why_unfixable:
        return Outcome(original.report, {})
    document, current = original.loaded.document, original
    data, tracker = document.data, Diff(document.data) if diff else None
    fixed: dict[str, int] = {}
    for _ in range(MOST_PASSES):
        step = _next_step(current, unsafe)
        if step is None:
            break
        rule, kind, edits = step
        before, data = current, apply_edits(data, edits)
        current = inspect(path, settings, shelf, keep_edits=True, edited=data)
        _verify(path, before, current, same_run=kind == "safe")
        fixed.setdefault(rule.name, before.report.counts[rule.name])
        if tracker:
            tracker.follow(edits)
    else:
        raise UsageError(f"{path} was left as it is: its fixes do not come to an end")
    is_recoded = document.codec != "utf-8" and ENCODING.name not in settings.hidden_rules()
    if is_recoded:  # any pass does that, as documents are held in UTF-8
        fixed[ENCODING.name] = 1
    fixed = {name: count - current.report.counts.get(name, 0) for name, count in fixed.items()}
    if tracker:
        return Outcome(original.report, fixed, tracker.unified(path, data))
    if fixed:
        file.replace(data if is_recoded else data.decode().encode(document.codec))
    return Outcome(current.report, fixed)


def _next_step(inspection: Inspection, unsafe: bool) -> tuple[Rule, Fix, list[Edit]] | None:
    """The first rule that is wanted and has something to edit. Safe fixes go first, unless they rest on a guess."""
    makers = inspection.findings.edits
    safe, unsafe_steps = ([step for step in makers if step[1] == kind] for kind in ("safe", "unsafe"))
    safe.sort(key=lambda step: step[0] is SEPARATOR)  # semicolons may be all that shows commas to be decimal
    guesses = [(rule, kind) for rule, kind in unsafe_steps if rule.stops_fixes]
    for rule, kind in guesses or safe + unsafe_steps:
        if rule.name in inspection.report.counts and (unsafe or kind == "safe"):
            edits = sorted(edit for make in makers[rule, kind] for edit in make())
            if edits or rule is ENCODING:
                return rule, kind, edits
    return None


def _verify(path: str, before: Inspection, after: Inspection, *, same_run: bool) -> None:
    if after.loaded and before.loaded and not after.findings.why_unfixable:
        old, new = before.loaded.items, after.loaded.items
        is_same = _content(old) == _content(new) if same_run else old.ids == new.ids
        if is_same:
            return
    raise UsageError(f"{path} was left as it is: the fixed text does not read back as the same run")


def _content(run: Items) -> object:
    return run.ids, run.predictions, run.further, run.concepts
