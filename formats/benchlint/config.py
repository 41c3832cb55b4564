"""The configuration: `[tool.benchlint]` in the nearest pyproject.toml, or benchlint.toml."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple, Required, get_args

from benchlint.benchmarks import BUILT_IN
from benchlint.containers.document import decode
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


def _choices() -> dict[str, Sequence[str]]:
    return {
        "benchmark": list(BUILT_IN.benchmarks),
        "split": list(BUILT_IN.splits),
        "from": BUILT_IN.formats,
    }


@cache
def config_schema() -> type:
    """Keys are named like the flags."""
    rule_names = list_of(Literal[tuple(RULES)])
    policy = {"select": rule_names, "ignore": rule_names, "strict": bool}
    run_keys = {
        "files": Required[Annotated[list[str], Constraints(min_length=1)]],
        **dict.fromkeys([*PATH_KEYS, "id-key", "answer-key", "truth-key", "options-key", "encoding"], str),
        "questions": str | list[str],
        **{key: Literal[tuple(names)] for key, names in _choices().items()},
        **dict.fromkeys(("submission", "no-guard"), bool),
    }
    return _table("Configuration", policy | {"exclude": list[str], "runs": list_of(_table("Runs", run_keys | policy))})


def _table(name: str, keys: Mapping[str, object]) -> type:
    from pydantic import ConfigDict, with_config

    return with_config(ConfigDict(strict=True, extra="forbid"))(typed_dict(name, keys, total=False))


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
                settings[key] = self._path(value) if isinstance(value, str) else tuple(map(self._path, value))
            elif key == "no-guard":
                settings["guard"] = not value
            elif key != "files":
                settings["format" if key == "from" else key.replace("-", "_")] = value
        return settings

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

    def reading_settings(self, paths: Sequence[str], flags: Mapping[str, Any]) -> Settings:
        """How to read runs for scoring or converting. Which ids they must have is left to the flags."""
        each = [self.of(path).settings(path) for path in paths]
        configured: dict[str, Any] = {key: each[0][key] for key in ("select", "ignore") if key in each[0]}
        for key in (key for key in READING_KEYS if key not in flags):
            values = {settings.get(key) for settings in each}
            if len(values) > 1:
                flag = flag_of(key)
                raise UsageError(f"the configuration gives these runs different values of {flag[2:]}; pass {flag}")
            if None not in values:
                configured[key] = values.pop()
        return Settings(**configured, **flags, lenient=frozenset(configured))

    def _in_folder(self, folder: str) -> Config:
        if folder not in self._found:
            table, parent = _read_table(folder), os.path.dirname(folder)
            is_final = table is not None or parent == folder
            self._found[folder] = Config(folder, table or {}) if is_final else self._in_folder(parent)
        return self._found[folder]


def shortest_path(path: str) -> str:
    try:
        return os.path.relpath(path)
    except ValueError:  # on Windows, it lies on another drive
        return path


def _read_table(folder: str) -> dict[str, Any] | None:
    for name in ("benchlint.toml", "pyproject.toml"):
        path = os.path.join(folder, name)
        table = _parse(path, is_shared=name == "pyproject.toml") if os.path.isfile(path) else None
        if table is not None:
            return _validated(table, path)
    return None


def _validated(table: Any, path: str) -> dict[str, Any]:
    from pydantic_core import ValidationError

    try:
        adapter(config_schema()).validate_python(table)
    except ValidationError as error:
        raise UsageError(f"{shortest_path(path)}: {_explain(error.errors()[0])}") from None
    return dict(table)


def _parse(path: str, *, is_shared: bool) -> Any:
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
        schema = get_args(schema.__annotations__["runs"])[0] if len(keys) > 1 else schema
        return unknown("key", keys[-1], schema.__annotations__)
    if error["type"] == "literal_error":
        kind = {"from": "format", "select": "rule", "ignore": "rule"}.get(keys[-1], keys[-1])
        return unknown(kind, str(error["input"]), _choices().get(keys[-1], RULES))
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
