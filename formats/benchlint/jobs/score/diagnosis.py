"""Where points go: check's warnings and other causes, each with what it costs, and the command that wins them back."""

import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import compress
from typing import NamedTuple, cast

from benchlint.containers.source import without_suffixes
from benchlint.core.options import as_path, flag_of
from benchlint.core.wording import as_shown, percent
from benchlint.jobs.score.entries import Entry
from benchlint.metrics.evaluation import Cause, Marked
from benchlint.metrics.statistics import ROUNDING
from benchlint.reading.keys import FileKeys
from benchlint.reading.options import Settings
from benchlint.rules.answers import Occurrence
from benchlint.rules.folders import DIFFERENT_PROMPTS, IDENTICAL_RUNS, Prompts, fingerprint
from benchlint.schema.items import IdKind, Items

NOTABLE_POINTS = 0.05
_READING = ("benchmark", "format", "id_key", "answer_key", "encoding", "guard")
_SCORING = (
    *_READING,
    "truth",
    "truth_key",
    "options_key",
    "questions",
    "split",
    "protocol",
    "partial",
    "on_conflict",
    "by",
)


class Diagnosis(NamedTuple):
    causes: Sequence[Cause] = ()
    """The costliest first."""
    warnings: Mapping[str, int] = {}
    points_lost: Mapping[str, Mapping[str, float]] = {}
    repairable: Sequence[Occurrence] = ()
    """The habits whose repair wins points under some protocol."""
    gain: float = 0
    """What all repairs together win under the protocol in use."""
    advice: str | None = None
    """A command that repairs them."""

    def including(self, warnings: Sequence[Cause]) -> "Diagnosis":
        counts = {cause.rule: 1 for cause in warnings if cause.rule}
        return self._replace(causes=[*warnings, *self.causes], warnings={**self.warnings, **counts})


def warnings_among(entries: Sequence[Entry], runs: Sequence[Items]) -> Iterator[list[Cause]]:
    """For each run of a comparison, what shows only beside the earlier ones."""
    prompts, firsts = Prompts(), dict[int | None, Entry]()
    for entry, run in zip(entries, runs, strict=True):
        plan, found = entry.plan, {}
        if len(entries) > 1:
            answers = fingerprint(run)
            first = entry if answers is None else firsts.setdefault(answers, entry)
            found[IDENTICAL_RUNS] = None if first is entry else f"every answer is that of {first.plan.name}"
            found[DIFFERENT_PROMPTS] = prompts.difference(plan.name, run, plan.kind_of_prompt, plan.account.generation)
        hidden = plan.settings.hidden_rules()
        yield [
            Cause(None, rule.remedy, rule.name, text)
            for rule, text in found.items()
            if text and rule.name not in hidden
        ]


def diagnose(marked: Mapping[str, Marked], protocol: str, entry: Entry) -> Diagnosis:
    """`marked` has the run under each protocol, if it is one of answers. Each habit is repaired on top of the last."""
    report, gain = entry.report, 0.0
    causes, points_lost, repairable = list[Cause](), {}, []
    for occurrence in entry.habits:
        habit, answers = occurrence.habit, marked[protocol].items.answers
        rows = list(compress(range(len(answers)), map(occurrence.changes.__contains__, answers)))
        is_warned = occurrence.is_reported and habit.rule.name in report.counts
        warning = occurrence.message(report.records)
        if not habit.repair:
            missed = marked[protocol].gain_if(rows, 100)
            remark = f"They miss {percent(missed)} points. {habit.rule.remedy}"
            causes += [Cause(missed, remark, habit.rule.name, warning)] if is_warned else []
            continue
        repaired = _repaired(marked, rows, occurrence.changes)
        gains = {name: repaired[name].value() - marked[name].value() for name in marked}
        marked, points = repaired, gains[protocol]
        gain += points
        if losses := {name: loss for name, loss in gains.items() if loss > ROUNDING}:
            points_lost[habit.key] = losses
        if points >= NOTABLE_POINTS:
            repairable.append(occurrence)
        if is_warned and abs(points) < NOTABLE_POINTS:
            causes.append(Cause(points, f"These {_cost(gains, protocol)}.", habit.rule.name))
        elif is_warned:
            causes.append(Cause(points, f"{habit.label} {_cost(gains, protocol)}.", habit.rule.name, warning))
        elif max(gains.values()) >= NOTABLE_POINTS:
            causes.append(Cause(points, f"{habit.label} {_cost(gains, protocol)}."))
    if marked:
        run = marked[protocol]
        found = (cause for insight in (*run.metric.insights, *entry.plan.benchmark.insights) for cause in insight(run))
        causes += (cause for cause in found if cause.rule not in entry.plan.settings.hidden_rules())

    warnings = {finding.rule: finding for finding in reversed(report.findings) if finding.severity == "warning"}
    for rule in sorted(warnings.keys() - {cause.rule for cause in causes}):
        causes.append(Cause(None, warnings[rule].remedy, rule, warnings[rule].message))
    causes.sort(key=lambda cause: -abs(cause.points or 0))
    counts = {rule: report.counts[rule] for rule in sorted(warnings)}
    counts |= {cause.rule: cause.items for cause in causes if cause.rule and cause.items}
    return Diagnosis(causes, counts, points_lost, repairable, as_shown(gain))


def _repaired(marked: Mapping[str, Marked], rows: list[int], changes: Mapping[str, str]) -> Mapping[str, Marked]:
    """Only the answers that change are marked again."""
    if not rows:
        return marked
    metric, items, _, _ = next(iter(marked.values()))
    items = items.with_predictions(list(map(changes.get, items.answers, items.answers)))
    marks = metric.marks(items.take(rows), list(marked))
    return {name: Marked(metric, items, name, run.marks.replaced(rows, marks[name])) for name, run in marked.items()}


def _cost(gains: Mapping[str, float], protocol: str) -> str:
    """Under the protocol in use; and if that is slight, under the worst, as a server may use it."""
    here, worst = gains[protocol], max(gains, key=gains.__getitem__)
    if abs(here) >= NOTABLE_POINTS:
        return f"{'cost' if here > 0 else 'add'} {percent(abs(here))} points under {protocol}"
    slight = f"cost {percent(here) if as_shown(here) else 'nothing'} here"
    return f"{slight}, {percent(gains[worst])} under {worst}" if gains[worst] >= NOTABLE_POINTS else slight


def advice_for(entry: Entry, entries: Sequence[Entry], diagnosis: Diagnosis, asked: Settings) -> str | None:
    """None for what is in memory. `asked` is what the user gave, before the files added to it."""
    if entry.path is None or not diagnosis.repairable:
        return None
    benchmark, catalog, keys = entry.plan.benchmark, asked.catalog, cast(FileKeys, entry.plan.keys)
    # Tidying such a file into a plain run would lose what its score needs.
    needs_context = entry.items.column("references") or keys.id_kind is IdKind.POSITION
    if entry.plan.harness or entry.path == "-" or needs_context:
        return _scoring_again(entries, asked) if diagnosis.gain > 0 else None
    words = [_as_argument(entry.path), *(_flags(asked, _READING) or ())]
    # Without the truth, the run alone has to tell its benchmark.
    told = catalog.told_by_keys(benchmark)
    has_own_habits = told is None or benchmark.habits != told.habits
    if not asked.benchmark and (
        has_own_habits or (benchmark is not catalog.default and not keys.spells(benchmark.schema))
    ):
        words += ["--benchmark", benchmark.name]
    # --fix acts only on what check reports, and --select overrides a configuration that ignores it.
    if entry.is_editable and all(occurrence.is_reported for occurrence in diagnosis.repairable):
        rules = ",".join(occurrence.habit.rule.name for occurrence in entry.habits if occurrence.habit.repair)
        return shlex.join(["benchlint", "check", *words, "--fix", "--unsafe-fixes", "--select", rules])
    stem = without_suffixes(entry.path.partition("::")[0])
    return shlex.join(["benchlint", "convert", *words, "--tidy", "-o", _as_argument(f"{stem}.tidy.json")])


def _scoring_again(entries: Sequence[Entry], asked: Settings) -> str | None:
    paths, flags = [_as_argument(entry.path) for entry in entries if entry.path], _flags(asked, _SCORING)
    if flags is None or len(paths) < len(entries):
        return None
    return shlex.join(["benchlint", "compare" if paths[1:] else "score", *paths, *flags, "--tidy"])


def _flags(asked: Settings, options: Iterable[str]) -> list[str] | None:
    """None if one of them is in memory. What the configuration says, it will say again."""
    words, given = [], asked.given() - asked.lenient
    for option in (option for option in options if option in given):
        value = getattr(asked, option)
        if isinstance(value, bool):
            words.append(flag_of(option))
            continue
        for text in map(as_path, value if isinstance(value, list | tuple) else [value]):
            if text is None:
                return None
            words += [flag_of(option), text]
    return words


def _as_argument(path: str) -> str:
    return f"./{path}" if path.startswith("-") and path != "-" else path
