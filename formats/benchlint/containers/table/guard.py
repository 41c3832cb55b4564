"""The apostrophe that keeps a spreadsheet from running a CSV cell as a formula."""

import re

from benchlint.core.errors import UsageError
from benchlint.core.findings import Findings
from benchlint.core.wording import counted, quoted

_RISKY = r"'*[=+\-@\t\r]"
_is_risky = re.compile(_RISKY).match
_any_risky = re.compile("\0" + _RISKY).search


def has_guard(cell: str) -> bool:
    return cell.startswith("'") and _is_risky(cell) is not None


class Guard:
    """Puts guards on or takes them off, and counts them."""

    def __init__(self, enabled: bool, *, is_foreign: bool = False) -> None:
        self.enabled = enabled
        self._is_foreign = is_foreign
        self.count = 0

    def on(self, cells: list[str]) -> list[str]:
        for index in (indexes := self._risky(cells)):
            cells[index] = "'" + cells[index]
        self.count += len(indexes)
        return cells

    def off(self, cells: list[str]) -> list[str]:
        if "\0'" not in "\0" + "\0".join(cells):
            return cells
        for index in (indexes := [index for index in self._risky(cells) if self._is_guarded(cells[index])]):
            cells[index] = cells[index][1:]
        self.count += len(indexes)
        return cells

    def refuse_risky(self, cells: list[str]) -> None:
        risky = self._risky(cells)
        if risky:
            raise UsageError(
                f"a spreadsheet would run {quoted(cells[risky[0]])} as a formula, and an upload can have no guard "
                "against that; pass --no-guard to write it all the same"
            )

    def notes_of_writing(self) -> list[str]:
        note = f"put ' before {counted(self.count, 'cell')} that a spreadsheet would run as a formula"
        return [f"{note} (--no-guard does not)"] if self.count else []

    def note_removed(self, name: str, findings: Findings) -> None:
        if self.count:
            findings.note(f"{name}: took the guarding ' off {counted(self.count, 'cell')} (--no-guard keeps it)")

    def _is_guarded(self, cell: str) -> bool:
        """In another program's file, '-' is a dash in quotes. Two opening apostrophes are still ours."""
        is_quotation = cell.endswith("'") and not cell.startswith("''")
        return has_guard(cell) and not (self._is_foreign and is_quotation)

    def _risky(self, cells: list[str]) -> list[int]:
        if not self.enabled or not _any_risky("\0" + "\0".join(cells)):
            return []
        risky = set(filter(_is_risky, set(cells)))
        return [index for index, cell in enumerate(cells) if cell in risky]
