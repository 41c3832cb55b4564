"""The configuration: `[tool.benchlint]` in the nearest pyproject.toml, or benchlint.toml."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from types import GenericAlias
from typing import TYPE_CHECKING, Annotated, Any, Literal, Required, cast, get_args

from benchlint.benchmarks import BUILT_IN
from benchlint.benchmarks.catalog import Catalog
from benchlint.benchmarks.own import declare
from benchlint.containers.document import decode, read_document
from benchlint.containers.source import Source, split_member
from benchlint.core.errors import UnreadableError, UsageError
from benchlint.core.options import flag_of
from benchlint.core.wording import quoted, unknown
from benchlint.reading.options import Settings
from benchlint.rules.catalog import RULES
from benchlint.schema.columns import adapter, list_of, typed_dict
from benchlint.schema.fields import Constraints

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails

Toml = dict[str, Any]

READING_KEYS = (
    "benchmark",
    "format",
    "id_key",
    "answer_key",
    "truth_key",
    "options_key",
    "encoding",
    "guard",
    "concepts",
)
PATH_KEYS = ("questions", "concepts", "ids")


@cache
def config_schema() -> type:
    """Keys are named like the flags."""
    rule_names = list_of(Literal[tuple(RULES)])
    policy = {"select": rule_names, "ignore": rule_names, "strict": bool}
    run_keys = {
        "files": Required[Annotated[list[str], Constraints(min_length=1)]],
        **dict.fromkeys(
            [*PATH_KEYS, "benchmark", "from", "id-key", "answer-key", "truth-key", "options-key", "encoding"], str
        ),
        "questions": str | list[str],
        "split": Literal[tuple(BUILT_IN.splits)],
        **dict.fromkeys(("submission", "no-guard"), bool),
    }
    benchmark_keys = {
        "like": Required[str],
        **dict.fromkeys(("id", "id-type", "answer", "references", "question", "options", "image"), str),
        "groups": list[str],
    }
    top_keys = {
        "exclude": list[str],
        "runs": list_of(_table("Runs", run_keys | policy)),
        "benchmarks": GenericAlias(dict, (str, _table("Benchmark", benchmark_keys))),
        "truth": dict[str, str | list[str]],
        "tasks": dict[str, str],
    }
    return _table("Configuration", policy | top_keys)


def _table(name: str, keys: Mapping[str, object]) -> type:
    from pydantic import ConfigDict, with_config

    return with_config(ConfigDict(strict=True, extra="forbid"))(typed_dict(name, keys, total=False))


class Config:
    def __init__(self, folder: str, table: Toml, file: str = "") -> None:
        self.folder = folder
        self.table = table
        self._file = file
        self.catalog = self._catalog()
        self.truths = {name: self._paths(paths) for name, paths in table.get("truth", {}).items()}
        """By split or benchmark."""

    def _catalog(self) -> Catalog:
        declared = []
        for name, keys in self.table.get("benchmarks", {}).items():
            with self._placed(f"benchmarks.{name}"):
                declared.append(declare(name, **{key.replace("-", "_"): value for key, value in keys.items()}))
        tasks = self.table.get("tasks", {})
        catalog = BUILT_IN.including(declared, tasks) if declared or tasks else BUILT_IN
        for section, names in (("truth", self.table.get("truth", {})), ("tasks", tasks.values())):
            for name in (name for name in names if name not in catalog.splits and name not in catalog.benchmarks):
                with self._placed(section):
                    raise UsageError(unknown("benchmark or split", name, [*catalog.benchmarks, *catalog.splits]))
        for entry in self.table.get("runs", ()):
            with self._placed("runs"):
                catalog.named(entry.get("benchmark", catalog.default.name))
                catalog.container_of_format(entry.get("from", "json"))
        return catalog

    @contextmanager
    def _placed(self, section: str) -> Iterator[None]:
        try:
            yield
        except UsageError as error:
            lines = read_document(Source(self._file)).lines()
            line = next((f":{number}" for number, text in lines if f"{section}]" in text), "")
            raise UsageError(f"{shortest_path(self._file)}{line}: {section}: {error}") from None

    def disputed(self, other: "Config", *, with_truths: bool) -> list[str]:
        """The names that both configure, each in its own way."""
        sections = [(self.table.get(key, {}), other.table.get(key, {})) for key in ("benchmarks", "tasks")]
        if with_truths:
            sections.append((self.truths, other.truths))
        return [name for ours, theirs in sections for name in ours if name in theirs and ours[name] != theirs[name]]

    def excludes(self, path: str) -> bool:
        """A pattern excludes what it names, and all that is inside."""
        patterns = [pattern.rstrip("/") for pattern in self.table.get("exclude", ())]
        anywhere = [pattern if "/" in pattern else f"**/{pattern}" for pattern in patterns]
        return self._matches(path, anywhere + [f"{pattern}/**" for pattern in anywhere])

    def entries(self, path: str) -> list[Toml]:
        return [entry for entry in self.table.get("runs", ()) if self._matches(path, entry["files"])]

    def unmatched(self, paths: Sequence[str]) -> list[list[str]]:
        """The globs of each entry that names none of these files."""
        globs = [entry["files"] for entry in self.table.get("runs", ())]
        return [patterns for patterns in globs if not any(self._matches(path, patterns) for path in paths)]

    def settings(self, path: str) -> Toml:
        """What holds for one file, under the names of the library. A later entry wins over an earlier."""
        settings = {key: value for key, value in self.table.items() if key in ("select", "ignore", "strict")}
        settings["catalog"] = self.catalog
        for key, value in (item for entry in self.entries(path) for item in entry.items()):
            if key in PATH_KEYS:
                settings[key] = self._path(value) if isinstance(value, str) else self._paths(value)
            elif key == "no-guard":
                settings["guard"] = not value
            elif key != "files":
                settings["format" if key == "from" else key.replace("-", "_")] = value
        return settings

    def _paths(self, configured: str | list[str]) -> tuple[str, ...]:
        return tuple(map(self._path, [configured] if isinstance(configured, str) else configured))

    def _path(self, configured: str) -> str:
        return shortest_path(os.path.join(self.folder, os.path.expanduser(configured)))

    def _matches(self, path: str, patterns: list[str]) -> bool:
        if not patterns:
            return False
        names = {path, split_member(path)[0]}  # what holds for a file holds for its sheets and members
        relative = [os.path.relpath(os.path.abspath(name), self.folder).replace(os.sep, "/") for name in names]
        return any(_glob(pattern)(name) for pattern in patterns for name in relative)


class Configs:
    """Finds the configuration of each file, reading each folder's only once."""

    def __init__(self) -> None:
        self._found: dict[str, Config] = {}

    def of(self, path: str) -> Config:
        return self._in_folder(os.path.dirname(os.path.abspath(split_member(path)[0])))

    def within(self, top: str) -> list[Config]:
        """Those met so far that lie in this folder or below."""
        prefix = os.path.join(os.path.abspath(top), "")
        return [
            it for folder, it in self._found.items() if it.folder == folder and f"{folder}{os.sep}".startswith(prefix)
        ]

    def reading_settings(self, paths: Sequence[str], flags: Toml, *, finds_truth: bool = False) -> Settings:
        """How to read runs for scoring or converting. Which ids they must have is left to the flags."""
        each = [self.of(path).settings(path) for path in paths]
        configured: Toml = {key: each[0][key] for key in ("select", "ignore") if key in each[0]}
        for key in (key for key in READING_KEYS if key not in flags):
            values = {settings.get(key) for settings in each}
            if len(values) > 1:
                flag = flag_of(key)
                raise UsageError(f"the configuration gives these runs different values of {flag[2:]}; pass {flag}")
            if None not in values:
                configured[key] = values.pop()
        config = self.of(paths[0])
        for path in paths[1:]:
            for name in config.disputed(self.of(path), with_truths=finds_truth and "truth" not in flags):
                raise UsageError(f"{paths[0]} and {path} have configurations that give {name} different meanings")
        truths = dict(config.truths) if finds_truth else {}
        split = each[0].get("split", "")
        if split in truths and "split" not in flags:  # a plain run does not tell its split
            benchmark = config.catalog.of_split(split).name
            truths[benchmark] = truths[split]
            configured.setdefault("benchmark", benchmark)
        return Settings(
            **(configured | flags), catalog=config.catalog, truths=truths, lenient=frozenset(configured.keys() - flags)
        )

    def _in_folder(self, folder: str) -> Config:
        if folder not in self._found:
            config, parent = _read_config(folder), os.path.dirname(folder)
            self._found[folder] = config or (Config(folder, {}) if parent == folder else self._in_folder(parent))
        return self._found[folder]


def shortest_path(path: str) -> str:
    try:
        return os.path.relpath(path)
    except ValueError:  # on Windows, it lies on another drive
        return path


def _read_config(folder: str) -> Config | None:
    for name in ("benchlint.toml", "pyproject.toml"):
        path = os.path.join(folder, name)
        table = _parse(path, is_shared=name == "pyproject.toml") if os.path.isfile(path) else None
        if table is not None:
            return Config(folder, _validated(table, path), path)
    return None


def _validated(table: object, path: str) -> Toml:
    from pydantic_core import ValidationError

    try:
        adapter(config_schema()).validate_python(table)
    except ValidationError as error:
        raise UsageError(f"{shortest_path(path)}: {_explain(error.errors()[0])}") from None
    return cast(Toml, table)


def _parse(path: str, *, is_shared: bool) -> object:
    import tomllib

    try:
        raw = Source(path).read()
        if is_shared and b"benchlint" not in raw.replace(b"\0", b""):  # in UTF-16 too
            return None
        table = tomllib.loads(decode(shortest_path(path), raw).data.decode())
    except UnreadableError as error:
        raise UsageError(str(error)) from None
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{shortest_path(path)}: {error}") from None
    if not is_shared:
        return table
    tools = table.get("tool")
    return tools.get("benchlint") if isinstance(tools, dict) else None


def _explain(error: "ErrorDetails") -> str:
    keys = [key for key in error["loc"] if isinstance(key, str)]
    if error["type"] == "extra_forbidden":
        schema = config_schema()
        schema = get_args(schema.__annotations__[keys[0]])[-1] if len(keys) > 1 else schema
        where = f"{'.'.join(keys[:-1])}: " if keys[0] == "benchmarks" and keys[1:] else ""
        return where + unknown("key", keys[-1], schema.__annotations__)
    if error["type"] == "literal_error":
        kind, known = ("split", BUILT_IN.splits) if keys[-1] == "split" else ("rule", RULES)
        return unknown(kind, str(error["input"]), known)
    return f"{'.'.join(keys) or 'tool.benchlint'}: {error['msg'].lower()}"


@cache
def _glob(pattern: str) -> Callable[[str], bool]:
    """As in a shell, with braces: * stays within a folder, and ** crosses folders even inside a name."""
    from wcmatch import glob

    crossing = re.sub(r"(?<=[^/{,])\*\*|\*\*(?=[^/},])", "{*,*/**/*}", pattern.removeprefix("./").removeprefix("/"))
    try:
        return glob.compile(crossing, flags=glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB | glob.FORCEUNIX).match
    except Exception:  # wcmatch has no public class for it
        raise UsageError(f"the configured glob {quoted(pattern)} stands for too many patterns") from None
