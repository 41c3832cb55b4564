"""`check --fix` and `--diff`: editing a file where its findings point."""

import os
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from io import BytesIO
from itertools import accumulate, groupby
from typing import NamedTuple

from benchlint.containers.output import WatchedFile
from benchlint.containers.rules import ENCODING
from benchlint.core.errors import UsageError
from benchlint.core.findings import Edit, Fix, Report, Rule
from benchlint.core.progress import collection_paused
from benchlint.jobs.check import Inspection, inspect
from benchlint.reading.options import Settings
from benchlint.reading.shelf import Shelf
from benchlint.rules.lines import SEPARATOR
from benchlint.schema.items import Items

CONTEXT_LINES = 3


def apply_edits(data: bytes, edits: Sequence[Edit]) -> bytes:
    """Apply edits that are in order and do not overlap."""
    result, view, position = BytesIO(), memoryview(data), 0
    for start, end, replacement in edits:
        result.write(view[position:start])
        result.write(replacement)
        position = end
    result.write(view[position:])
    return result.getvalue()


class Diff:
    """Follows each line through the edits. Unlike difflib, this takes linear time on any file."""

    def __init__(self, original: bytes) -> None:
        self._lines = BytesIO(original).readlines()
        self._starts = list(accumulate(map(len, self._lines[:-1]), initial=0))

    def follow(self, edits: Sequence[Edit]) -> None:
        ends = [end for _, end, _ in edits]
        shifts = list(accumulate((len(new) - (end - start) for start, end, new in edits), initial=0))
        for number, offset in enumerate(self._starts[1:], 1):
            passed = bisect_right(ends, offset)
            inside = edits[passed][0] if passed < len(edits) else offset
            self._starts[number] = min(offset, inside) + shifts[passed]

    def unified(self, path: str, result: bytes) -> str:
        blocks = list(self._blocks(result))
        name = _header_name(path)
        lines = [f"--- {name}\n+++ {name}\n".encode()]
        near_change = {
            index + step
            for index, (old, new) in enumerate(blocks)
            if old != new
            for step in range(-CONTEXT_LINES, CONTEXT_LINES + 1)
        }
        old_line = new_line = 1
        for shown, indexes in groupby(range(len(blocks)), near_change.__contains__):
            hunk = [blocks[index] for index in indexes]
            old_size, new_size = (sum(len(block[side]) for block in hunk) for side in (0, 1))
            if shown:
                lines.append(b"@@ -%d,%d +%d,%d @@\n" % (old_line, old_size, new_line, new_size))
                lines += (line for old, new in hunk for line in _block_lines(old, new))
            old_line, new_line = old_line + old_size, new_line + new_size
        return b"".join(lines).decode(errors="surrogateescape") if near_change else ""

    def _blocks(self, result: bytes) -> Iterator[tuple[list[bytes], list[bytes]]]:
        """Each old line, with the new lines that begin in what became of it."""
        stream = BytesIO(result)
        for line, end in zip(self._lines, [*self._starts[1:], len(result)], strict=True):
            new = []
            while stream.tell() < end:
                new.append(stream.readline())
            yield [line], new


def _header_name(path: str) -> str:
    """Spelt as git does, so that `patch` and `git apply` can tell where the name ends."""
    path = path.replace(os.sep, "/")
    if all(map(_is_plain, path)) and path == path.strip():
        return f"{path}\t" if " " in path else path
    return '"' + "".join(map(_in_quotes, path)) + '"'


def _is_plain(character: str) -> bool:
    return character.isprintable() and character not in '"\\'


def _in_quotes(character: str) -> str:
    if _is_plain(character):
        return character
    return "".join(f"\\{byte:03o}" for byte in os.fsencode(character))


def _block_lines(old: list[bytes], new: list[bytes]) -> Iterator[bytes]:
    for sign, lines in [(b" ", old)] if old == new else [(b"-", old), (b"+", new)]:
        for line in lines:
            yield sign + (line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n")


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
