"""For long jobs: saying how far they are to whoever shows a progress bar, and pausing the garbage collector."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

listener: ContextVar[Callable[[str, int, int], None] | None] = ContextVar("listener", default=None)


def advance(task: str, done: int, total: int) -> None:
    if listen := listener.get():
        listen(task, done, total)


@contextmanager
def collection_paused() -> Iterator[None]:
    """So that it does not rescan millions of fresh objects."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def collect_recent() -> None:
    """Free what the last job left in cycles, even while collection is off."""
    gc.collect(0)
