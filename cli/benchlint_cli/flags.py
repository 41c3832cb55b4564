"""The flags that several commands share, each described once."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import Annotated, Any, Literal, TypeVar, get_args

import typer

from benchlint import UsageError
from benchlint.benchmarks import BUILT_IN
from benchlint.core.options import flag_of

Command = TypeVar("Command", bound=Callable[..., None])
REFERENCES, READING, OUTPUT, IMAGECLEF = "References", "Reading a run", "Output", "Only for ImageCLEF"
MOST_CHOICES = 14


def completing(names: Iterable[str]) -> Callable[[str], list[str]]:
    def complete(incomplete: str) -> list[str]:
        return [name for name in names if name.startswith(incomplete)]

    return complete


def switch(name: str, help_text: str, panel: str | None = None) -> Any:
    """Without a metavar, the help would show <bool>, as if the flag took a value."""
    return typer.Option(name, help=help_text, metavar="", rich_help_panel=panel)


def one_of(name: str, help_text: str, names: Iterable[str], panel: str | None = None) -> Any:
    choices = list(names)
    shown = ", ".join(choices) if len(choices) <= MOST_CHOICES else f"{', '.join(choices[:3])} and so on"
    text = f"{help_text}: {shown}."
    return typer.Option(name, help=text, metavar="NAME", autocompletion=completing(choices), rich_help_panel=panel)


def option(help_text: str, metavar: str, panel: str | None = None, *, least: int | None = None) -> Any:
    return typer.Option(help=help_text, metavar=metavar, rich_help_panel=panel, min=least)


File = list[str] | None
"""A list even where one file is taken, so that a second never replaces the first unnoticed."""
Benchmark = Annotated[str | None, one_of("--benchmark", "If the files do not tell", BUILT_IN.benchmarks)]
Split = Annotated[str | None, one_of("--split", "A split of known size", BUILT_IN.splits, REFERENCES)]
Concepts = Annotated[File, option("Concept names, one a line or as a JSON array.", "FILE", IMAGECLEF)]
Protocol = Annotated[
    str | None,
    one_of(
        "--protocol",
        "How answers are compared; each benchmark has some of",
        dict.fromkeys(name for benchmark in BUILT_IN.inferred for name in benchmark.metric.protocols),
    ),
]
OnConflict = Annotated[
    Literal["first", "last"] | None,
    typer.Option(help="Which of two predictions for one id to keep.", rich_help_panel=READING),
]
_READING_FLAGS = {
    "benchmark": Benchmark,
    "split": Split,
    "partial": Annotated[bool | None, switch("--partial", "The run may lack some of the ids.", REFERENCES)],
    "questions": Annotated[
        File,
        option(
            "Questions or annotations: the ids to answer. Several, a pattern or a folder will do.", "FILE", REFERENCES
        ),
    ],
    "concepts": Concepts,
    "ids": Annotated[File, option("Image ids, one a line.", "FILE", IMAGECLEF)],
    "format": Annotated[
        str | None, one_of("--from", "The format, if name and content mislead", BUILT_IN.formats, READING)
    ],
    "id_key": Annotated[str | None, option("The key or column that holds the id.", "NAME", READING)],
    "answer_key": Annotated[str | None, option("The key or column that holds the model's answer.", "NAME", READING)],
    "truth_key": Annotated[str | None, option("The run's own key that holds the references.", "NAME", READING)],
    "options_key": Annotated[str | None, option("The run's own key that holds the options.", "NAME", READING)],
    "encoding": Annotated[
        str | None, option("The codec of a run that is not Unicode, such as cp1252.", "NAME", READING)
    ],
    "no_guard": Annotated[
        bool | None, switch("--no-guard", "In CSV, neither add nor remove the ' before = + - @.", READING)
    ],
}
_SEVERAL_FILES = ("truth", "questions", "manual", "pad")
_ONE_FILE = ("concepts", "ids", "seen", "decisions")


def reads_runs(command: Command) -> Command:
    """Give a command the flags that say how to read a run. They reach it as further keywords."""
    own = [it for it in inspect.signature(command).parameters.values() if it.kind is not it.VAR_KEYWORD]
    shared = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for name, annotation in _READING_FLAGS.items()
    ]
    # The help shows its panels in the order of their first flags.
    flags = sorted([it.replace(kind=it.KEYWORD_ONLY) for it in own] + shared, key=_place_in_help)
    command.__signature__ = inspect.Signature(flags)  # type: ignore[attr-defined]
    return command


def _place_in_help(parameter: inspect.Parameter) -> int:
    panel = getattr(get_args(parameter.annotation)[-1], "rich_help_panel", None)
    return [None, REFERENCES, READING, OUTPUT, IMAGECLEF].index(panel)


def given(flags: Mapping[str, Any]) -> dict[str, Any]:
    """The flags that the user gave, as the library's settings."""
    settings = {
        name: value for name, value in flags.items() if value is not None and value is not False and value != []
    }
    for name in settings.keys() & _SEVERAL_FILES:
        settings[name] = tuple(settings[name])
    for name in settings.keys() & _ONE_FILE:
        if len(settings[name]) > 1:
            raise UsageError(f"{flag_of(name)} takes one file, but was given {len(settings[name])}")
        settings[name] = settings[name][0]
    if settings.pop("no_guard", False):
        settings["guard"] = False
    return settings
