"""The configuration: `[tool.benchlint]` in the nearest pyproject.toml, or benchlint.toml."""

import os
import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Annotated, Any, Literal, NamedTuple, Required, cast, get_args

from pydantic import ConfigDict, Field, ValidationError, with_config
from typing_extensions import TypedDict

from benchlint import registry
from benchlint.containers.document import read_document
from benchlint.containers.source import Source
from benchlint.core.columns import adapter
from benchlint.core.errors import UnreadableError, UsageError
from benchlint.core.options import Options
from benchlint.core.wording import quoted, unknown

READING_KEYS = ("format", "id_key", "answer_key", "encoding", "guard", "concepts")
PATH_KEYS = frozenset(key for benchmark in registry.BENCHMARKS for key in benchmark.reference_options)


@cache
def config_schema() -> type:
    """Keys are named like the flags."""
    rule_names: Any = list[Literal[tuple(registry.RULES)]]  # type: ignore[misc]
    policy = {"select": rule_names, "ignore": rule_names, "strict": bool}
    run_keys = {
        "files": Required[Annotated[list[str], Field(min_length=1)]],
        **dict.fromkeys([*sorted(PATH_KEYS), "id-key", "answer-key", "encoding"], str),
        "split": Literal[tuple(registry.SPLITS)],
        "from": Literal[registry.FORMATS],
        **dict.fromkeys(("submission", "no-guard"), bool),
    }
    runs: Any = _table("Runs", run_keys | policy)
    return _table("Configuration", policy | {"exclude": list[str], "runs": list[runs]})


def _table(name: str, keys: dict[str, Any]) -> type:
    table = TypedDict(name, keys, total=False)  # type: ignore[misc]
    return with_config(ConfigDict(strict=True, extra="forbid"))(table)


class Config(NamedTuple):
    folder: str
    table: dict[str, Any]

    def excludes(self, path: str) -> bool:
        """A pattern excludes what it names, and all that is inside."""
        patterns = [pattern.rstrip("/") for pattern in self.table.get("exclude", ())]
        anywhere = [pattern if "/" in pattern else f"**/{pattern}" for pattern in patterns]
        return self._matches(path, anywhere + [f"{pattern}/**" for pattern in anywhere])

    def entries(self, path: str) -> list[dict[str, Any]]:
        return [entry for entry in self.table.get("runs", ()) if self._matches(path, entry["files"])]

    def unmatched(self, paths: Sequence[str]) -> list[list[str]]:
        """The globs of each entry that names none of these files."""
        globs = [entry["files"] for entry in self.table.get("runs", ())]
        return [patterns for patterns in globs if not any(self._matches(path, patterns) for path in paths)]

    def settings(self, path: str) -> dict[str, Any]:
        """What holds for one file, under the names of the library. A later entry wins over an earlier."""
        settings = {key: value for key, value in self.table.items() if key not in ("exclude", "runs")}
        for key, value in (item for entry in self.entries(path) for item in entry.items()):
            if key in PATH_KEYS:
                settings[key] = os.path.relpath(os.path.join(self.folder, os.path.expanduser(value)))
            elif key == "no-guard":
                settings["guard"] = not value
            elif key != "files":
                settings["format" if key == "from" else key.replace("-", "_")] = value
        return settings

    def _matches(self, path: str, patterns: list[str]) -> bool:
        if not patterns:
            return False
        relative = os.path.relpath(os.path.abspath(path), self.folder).replace(os.sep, "/")
        return any(_glob(pattern)(relative) for pattern in patterns)


class Configs:
    """Finds the configuration of each file, reading each folder's only once."""

    def __init__(self) -> None:
        self._found: dict[str, Config] = {}

    def of(self, path: str) -> Config:
        return self._in_folder(os.path.dirname(os.path.abspath(path)))

    def within(self, top: str) -> list[Config]:
        """Those met so far that lie in this folder or below."""
        prefix = os.path.join(os.path.abspath(top), "")
        return [
            it for folder, it in self._found.items() if it.folder == folder and f"{folder}{os.sep}".startswith(prefix)
        ]

    def reading_options(self, paths: Sequence[str], flags: Options) -> Options:
        """How to read runs for scoring or converting. Which ids they must have is left to the flags."""
        each = [self.of(path).settings(path) for path in paths]
        options: Any = dict(flags)
        for key in (key for key in READING_KEYS if key not in flags):
            if len(values := {settings.get(key) for settings in each}) > 1:
                flag = {"format": "from", "guard": "no-guard"}.get(key, key.replace("_", "-"))
                raise UsageError(f"the configuration gives these runs different values of {flag}; pass --{flag}")
            if None not in values:
                options[key] = values.pop()
        return cast(Options, options)

    def _in_folder(self, folder: str) -> Config:
        if folder not in self._found:
            table, parent = _read_table(folder), os.path.dirname(folder)
            is_final = table is not None or parent == folder
            self._found[folder] = Config(folder, table or {}) if is_final else self._in_folder(parent)
        return self._found[folder]


def _read_table(folder: str) -> dict[str, Any] | None:
    for name in ("benchlint.toml", "pyproject.toml"):
        path = os.path.join(folder, name)
        if os.path.isfile(path) and (table := _parse(path, is_shared=name == "pyproject.toml")) is not None:
            try:
                return dict(adapter(config_schema()).validate_python(table))
            except ValidationError as error:
                raise UsageError(f"{os.path.relpath(path)}: {_explain(error.errors()[0])}") from None
    return None


def _parse(path: str, *, is_shared: bool) -> Any:
    import tomllib

    try:
        text = read_document(Source(path)).data.decode()
        if is_shared and "benchlint" not in text:
            return None
        table = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, UnreadableError) as error:
        raise UsageError(f"{os.path.relpath(path)}: {error}") from None
    if not is_shared:
        return table
    tools = table.get("tool")
    return tools.get("benchlint") if isinstance(tools, dict) else None


def _explain(error: Any) -> str:
    keys = [key for key in error["loc"] if isinstance(key, str)]
    if error["type"] == "extra_forbidden":
        schema = config_schema()
        schema = get_args(schema.__annotations__["runs"])[0] if len(keys) > 1 else schema
        return unknown("key", keys[-1], schema.__annotations__)
    if error["type"] == "literal_error":
        kind, known = {"split": ("split", registry.SPLITS), "from": ("format", registry.FORMATS)}.get(
            keys[-1], ("rule", registry.RULES)
        )
        return unknown(kind, str(error["input"]), known)
    return f"{'.'.join(keys) or 'tool.benchlint'}: {error['msg'].lower()}"


@cache
def _glob(pattern: str) -> Callable[[str], bool]:
    """As in a shell, with braces: * stays within a folder, and ** crosses folders even inside a name."""
    from wcmatch import glob

    crossing = re.sub(r"(?<=[^/])\*\*|\*\*(?=[^/])", "{*,*/**/*}", pattern.removeprefix("./").removeprefix("/"))
    try:
        return glob.compile(crossing, flags=glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB | glob.FORCEUNIX).match
    except Exception:  # wcmatch has no public class for it
        raise UsageError(f"the configured glob {quoted(pattern)} stands for too many patterns") from None
