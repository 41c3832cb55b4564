"""The flags that several commands share."""

from collections.abc import Callable, Iterable, Sequence
from typing import Annotated, Any, cast

import typer

from benchlint import Options, registry
from benchlint.config import Configs
from benchlint.metrics.normalizer import PROTOCOLS


def completing(names: Iterable[str]) -> Callable[[str], list[str]]:
    return lambda incomplete: [name for name in names if name.startswith(incomplete)]


def switch(name: str, **more: Any) -> Any:
    """Without a metavar, the help would show <bool>, as if the flag took a value."""
    return typer.Option(name, metavar="", **more)


def _reference(help_text: str, metavar: str = "FILE", **more: Any) -> Any:
    return typer.Option(help=help_text, metavar=metavar, rich_help_panel="References", **more)


def _reading(*names: str, help_text: str, metavar: str = "NAME", **more: Any) -> Any:
    return typer.Option(*names, help=help_text, metavar=metavar, rich_help_panel="Reading a run", **more)


Split = Annotated[
    str | None,
    _reference(
        f"A split of known size: {', '.join(registry.SPLITS)}.", "NAME", autocompletion=completing(registry.SPLITS)
    ),
]
Questions = Annotated[str | None, _reference("VQA questions or annotations: the ids to answer.")]
Concepts = Annotated[str | None, _reference("ImageCLEF concept names, one a line or as a JSON array.")]
Ids = Annotated[str | None, _reference("ImageCLEF image ids, one a line.")]
From = Annotated[
    str | None,
    _reading(
        "--from",
        help_text=f"The format, if name and content mislead: {', '.join(registry.FORMATS)}.",
        metavar="FORMAT",
        autocompletion=completing(registry.FORMATS),
    ),
]
IdKey = Annotated[str | None, _reading("--id-key", help_text="The key or column that holds the id.")]
AnswerKey = Annotated[
    str | None, _reading("--answer-key", help_text="The key or column that holds the model's answer.")
]
Encoding = Annotated[
    str | None, _reading("--encoding", help_text="The codec of a run that is not Unicode, such as cp1252.")
]
NoGuard = Annotated[
    bool, _reading("--no-guard", help_text="In CSV, neither add nor remove the ' before = + - @.", metavar="")
]
Protocol = Annotated[
    str,
    typer.Option(
        help=f"How VQA answers are normalized: {', '.join(PROTOCOLS)}.",
        metavar="NAME",
        autocompletion=completing(PROTOCOLS),
    ),
]


def given_options(context: typer.Context) -> Options:
    """The library's options among a command's flags, as far as the user gave them."""
    given = {
        key: value for key, value in context.params.items() if key in Options.__optional_keys__ and value is not None
    }
    return cast(Options, given | ({"guard": False} if context.params.get("no_guard") else {}))


def configured_options(context: typer.Context, runs: Sequence[str]) -> Options:
    """The flags, over the configuration of the runs."""
    return Configs().reading_options(runs, given_options(context))
