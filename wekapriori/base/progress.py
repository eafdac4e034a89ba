"""Stages say how far they are; the user's function, or a line by tqdm, shows it."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from contextvars import ContextVar
from typing import Any, Self

Progress = Callable[[str], object] | bool | None  # True for a line of our own

_QUIET_SECONDS, _SECONDS_BETWEEN = 1.0, 0.1

_listener: ContextVar[Callable[[str], object] | None] = ContextVar("progress", default=None)


def report(state: str) -> None:
    if listener := _listener.get():
        listener(state)


@contextmanager
def reporting(to: Progress) -> Iterator[None]:
    with ExitStack() as stack:
        if to:
            token = _listener.set(stack.enter_context(ProgressLine()) if to is True else to)
            stack.callback(_listener.reset, token)
        yield


def stage(name: str) -> AbstractContextManager[None]:
    """Put `name` before every report that is made inside."""
    outer = _listener.get()
    return reporting(outer and (lambda state: outer(f"{name}, {state}")))


class ProgressLine:
    """The latest state, once a run has taken a second. A thread draws it, in long steps too."""

    def __init__(self) -> None:
        self._state, self._stopped = "starting", threading.Event()
        self._painter = threading.Thread(target=self._paint, daemon=True)

    def __enter__(self) -> Self:
        self._painter.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def __call__(self, state: str) -> None:
        self._state = state

    def stop(self) -> None:
        self._stopped.set()
        self._painter.join()

    def _paint(self) -> None:
        if self._stopped.wait(_QUIET_SECONDS):
            return
        from tqdm import tqdm

        # By default tqdm makes a lock between processes, which our quick exit would leak.
        line_type: Any = type("Line", (tqdm,), {"_lock": threading.RLock()})
        # Its plain line also works in notebooks, where a widget would need ipywidgets.
        with line_type(desc=self._state, bar_format="{desc}", leave=False, file=sys.stderr) as line:
            while not self._stopped.wait(_SECONDS_BETWEEN):
                line.set_description_str(self._state)
