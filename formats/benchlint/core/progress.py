"""Long jobs say how far they are; whoever shows a progress bar listens."""

from collections.abc import Callable
from contextvars import ContextVar

listener: ContextVar[Callable[[str, int, int], None] | None] = ContextVar("listener", default=None)


def advance(task: str, done: int, total: int) -> None:
    if listen := listener.get():
        listen(task, done, total)
