"""What a harness leaves beside a run: its own account of it, and the truth in Hugging Face's cache."""

import csv
import json
import math
import os
import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from benchlint.benchmarks.declaration import Benchmark, Split
from benchlint.benchmarks.harnesses import LMMS_EVAL, VLMEVALKIT, Harness, Usage
from benchlint.containers.source import Source, without_suffixes
from benchlint.core.errors import BenchlintError

LOG_NAME = re.compile(r"(?P<stamp>(?:.*?_)??)samples_(?P<task>.+)\.jsonl(?:\.gz)?")
RESULTS_NAMES = ("results.json", "results.json.gz")
FIGURE_SUFFIXES = ("_acc.csv", "_score.csv", "_score.json")
WHOLE_ROWS = ("Overall", "validation", "ALL")
NO_FIGURE, IN_PERCENT = "bypass", "gpt_eval_score"
HUB_OWNERS = ("lmms-lab-encoder", "lmms-lab")
_FAULTS = (BenchlintError, ValueError, TypeError, LookupError, AttributeError, RecursionError, csv.Error)


class Account(NamedTuple):
    """What a side file says of one run."""

    path: str = ""
    figures: Mapping[str, float] = {}
    lead: str | None = None
    """The figure that stands for the task, where that is clear."""
    size: int | None = None
    """How many items the task has."""
    done: int | None = None
    """How many of them were run."""
    generation: Mapping[str, object] | None = None
    is_unreadable: bool = False
    lower_is_better: Collection[str] = ()
    """Of these figures."""
    uncounted_limit: object = None
    """The harness's `--limit`, for a task whose items it does not count, such as a group."""
    model_args: frozenset[str] = frozenset()
    """Less those that only place it on a device."""

    @property
    def limit(self) -> str | None:
        """In words, if only a part of the task was run."""
        if self.uncounted_limit:
            return f"it was run with --limit {self.uncounted_limit}"
        is_limited = self.size and self.done and self.done < self.size
        return f"only {self.done:,} of {self.size:,} items were run" if is_limited else None

    def figure(self, harness: Harness, benchmark: Benchmark, measure: str) -> float | None:
        """On our scale."""
        usage = benchmark.harnesses.get(harness, Usage())
        leads = (*usage.leads, *(usage.verdict.keys if usage.verdict else ()))
        lead = next((key for key in leads if key in self.figures), self.lead)
        keys = usage.figures.get(measure, [lead] if lead and measure == benchmark.metric.measure else [])
        if not keys or any(key not in self.figures or key in self.lower_is_better for key in keys):
            return None
        value = sum(self.figures[key] for key in keys)
        is_fraction = (harness == LMMS_EVAL or usage.logs_fractions) and IN_PERCENT not in keys and value <= 1
        value *= 100 if is_fraction else 1
        return value if 0 <= value <= benchmark.metric.scales.get(measure, 100) else None


def account_of(path: str, harness: Harness | None) -> Account:
    """An empty one if the run has no side file."""
    folder, name = os.path.split(path)
    if harness is VLMEVALKIT:
        return account_of_table(without_suffixes(path))
    log = LOG_NAME.fullmatch(name) if harness is LMMS_EVAL else None
    results = log and _first_file(os.path.join(folder, log["stamp"] + name) for name in RESULTS_NAMES)
    if not log or not results:
        return Account()
    accounts = accounts_in(results)
    if accounts is None:  # with no stamp, a results.json may be anything
        return Account(results, is_unreadable=True) if log["stamp"] else Account()
    return accounts.get(log["task"], Account())


def accounts_in(path: str) -> dict[str, Account] | None:
    """Of lmms-eval's results file, by task. None if it is unreadable."""
    with suppress(*_FAULTS):
        content = json.loads(Source(path).read())
        return {task: _account_of_task(path, content, task) for task in content["results"].keys()}  # noqa: SIM118
    return None


def _account_of_task(path: str, content: Mapping[str, Any], task: str) -> Account:
    config, counts = (content.get(part, {}).get(task, {}) for part in ("configs", "n-samples"))
    by_metric: dict[str, set[float]] = {}
    for key, value in _numbers(content["results"][task]).items():
        metric = key.partition(",")[0]
        if metric != NO_FIGURE and "_stderr" not in metric:
            by_metric.setdefault(metric, set()).add(value)
    # A metric has a figure for each filter, and nothing tells which of several is meant.
    figures = {metric: min(values) for metric, values in by_metric.items() if len(values) == 1}
    metrics = config.get("metric_list") or ()
    listed = [entry["metric"] for entry in metrics]
    if not listed and len(by_metric) == 1:
        listed = list(by_metric)
    lead = next((metric for metric in listed if metric in by_metric), None)
    size, done = (int(counts.get(key) or 0) or None for key in ("original", "effective"))
    generation = dict(config.get("generation_kwargs") or {}) or None
    directions = {entry["metric"]: entry.get("higher_is_better") for entry in metrics}
    directions |= (content.get("higher_is_better") or {}).get(task) or {}
    lower = [metric for metric, is_higher in directions.items() if is_higher is False]
    command = content.get("config") or {}
    limit = None if done else command.get("limit")
    arguments = map(str.strip, str(command.get("model_args") or "").strip("{}").split(","))
    model_args = frozenset(it for it in arguments if it and not it.lstrip("'").startswith("device"))
    lead = lead if lead in figures else None
    return Account(
        path, figures, lead, size, done, generation, lower_is_better=lower, uncounted_limit=limit, model_args=model_args
    )


def account_of_table(stem: str) -> Account:
    """VLMEvalKit's, from the side file that is named after it."""
    path = _first_file(stem + suffix for suffix in FIGURE_SUFFIXES)
    if path is None:
        return Account()
    with suppress(*_FAULTS):
        text = Source(path).read().decode("utf-8-sig")
        row = json.loads(text) if path.endswith(".json") else _row_of_the_whole(text)
        figures = _numbers(row)
        leads = ("Overall", "acc") if "Overall" in row.values() else ("Overall",)
        return Account(path, figures, next((key for key in leads if key in figures), None))
    return Account(path, is_unreadable=True)


def _row_of_the_whole(text: str) -> dict[str, str]:
    header, *rows = filter(None, csv.reader(text.splitlines()))
    labelled = ([row for row in rows if label in row] for label in WHOLE_ROWS)
    whole = next(filter(None, labelled), rows)
    return dict(zip(header, whole[0], strict=True)) if len(whole) == 1 else {}


def _numbers(values: Mapping[str, Any]) -> dict[str, float]:
    numbers = {}
    for key, value in values.items():
        with suppress(TypeError, ValueError, OverflowError):
            numbers[key] = math.nan if isinstance(value, bool) else float(value)
    return {key: number for key, number in numbers.items() if math.isfinite(number)}


def _first_file(paths: Iterable[str]) -> str | None:
    return next(filter(os.path.isfile, paths), None)


def cached_truth(split: Split) -> tuple[str, ...]:
    """Its files, if the harness has downloaded them all."""
    if split.on_hub is None:
        return ()
    name, part = split.on_hub
    home = os.environ.get("HF_HOME") or os.path.join(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "huggingface")
    cache = os.path.expanduser(os.environ.get("HF_HUB_CACHE") or os.path.join(home, "hub"))
    for owner in HUB_OWNERS:
        with suppress(OSError, ValueError):
            data_set = Path(cache, f"datasets--{owner}--{name}")
            snapshots = list((data_set / "snapshots").iterdir())
            if len(snapshots) != 1:
                snapshots = [data_set / "snapshots" / (data_set / "refs/main").read_text("ascii").strip()]
            files = sorted(str(file) for file in snapshots[0].rglob(f"{part}-*.parquet") if file.is_file())
            numbering = re.search(r"-of-(\d+)", os.path.basename(files[0])) if files else None
            if files and (numbering is None or int(numbering[1]) == len(files)):
                return tuple(files)
    return ()
