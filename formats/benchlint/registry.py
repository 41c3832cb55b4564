"""The benchmarks, and what follows from them: their rules, splits and formats."""

from typing import Any

from benchlint.benchmark import Benchmark
from benchlint.core.errors import UsageError
from benchlint.core.rules import SHARED_RULES, Rule
from benchlint.core.wording import unknown
from benchlint.shapes.matrix import ImageClef
from benchlint.vqa import Vqa

BENCHMARKS: tuple[Benchmark[Any], ...] = (Vqa(), ImageClef())

RULES = {rule.name: rule for rules in (SHARED_RULES, *(b.rules for b in BENCHMARKS)) for rule in rules}
SPLITS = {name: split for benchmark in BENCHMARKS for name, split in benchmark.splits.items()}
TEXT_FORMATS = {name: benchmark for benchmark in BENCHMARKS for name in benchmark.suffixes.values()}
TABLE_SUFFIXES = {".csv": "csv", ".tsv": "csv", ".xlsx": "xlsx"}
SUFFIXES = {suffix: name for b in BENCHMARKS for suffix, name in b.suffixes.items()} | TABLE_SUFFIXES
FORMATS = (*TEXT_FORMATS, *dict.fromkeys(form for b in BENCHMARKS for form in b.table_forms), "xlsx")


def rule_named(name: str) -> Rule:
    if name not in RULES:
        raise UsageError(unknown("rule", name, RULES))
    return RULES[name]
