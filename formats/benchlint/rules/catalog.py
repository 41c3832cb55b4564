"""Every rule, gathered from the modules that describe them."""

from collections.abc import Collection
from types import ModuleType

from benchlint.containers import rules as files
from benchlint.core.errors import UsageError
from benchlint.core.findings import Rule
from benchlint.core.wording import unknown
from benchlint.rules import answers, folders, ids, keys, lines, upload
from benchlint.schema import concepts, fields
from benchlint.schema import ids as id_fields

_SECTIONS: dict[str, list[ModuleType]] = {
    "Files": [files],
    "Keys and values": [keys, id_fields, fields],
    "Ids": [ids],
    "Answers": [answers],
    "Concepts": [concepts, lines],
    "Results folders": [folders],
    "Uploads": [upload],
}


def _gathered() -> dict[str, list[Rule]]:
    """A rule that a later module imports stays in the section that had it first."""
    sections: dict[Rule, str] = {}
    for title, modules in _SECTIONS.items():
        for value in (value for module in modules for value in vars(module).values()):
            if isinstance(value, Rule):
                sections.setdefault(value, title)
    return {title: [rule for rule in sections if sections[rule] == title] for title in _SECTIONS}


SECTIONS = _gathered()
RULES = {rule.name: rule for rules in SECTIONS.values() for rule in rules}


def rule_named(name: str) -> Rule:
    if name not in RULES:
        raise UsageError(unknown("rule", name, RULES))
    return RULES[name]


def hidden_rules(select: Collection[str] | None, ignore: Collection[str], *, submission: bool) -> set[str]:
    """No error may be hidden from the question "can I upload this?"."""
    selected = RULES if select is None else _known(select)
    hidden = (RULES.keys() - selected) | _known(ignore)
    return {name for name in hidden if not submission or RULES[name].severity != "error"}


def _known(names: Collection[str]) -> set[str]:
    return {rule_named(name).name for name in (names.split(",") if isinstance(names, str) else names)}
