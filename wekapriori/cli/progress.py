"""A line of progress, for runs that take a while."""

import time
from typing import Self, TextIO

_QUIET_SECONDS = 1.0
_SECONDS_BETWEEN = 0.1


class ProgressLine:
    """Shows each state in place of the last, and only on a terminal."""

    def __init__(self, stream: TextIO) -> None:
        self._stream, self._width = stream, 0
        self._due = time.monotonic() + _QUIET_SECONDS if stream.isatty() else float("inf")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def __call__(self, state: str) -> None:
        if time.monotonic() >= self._due:
            self._show(state[:79])
            self._due = time.monotonic() + _SECONDS_BETWEEN

    def stop(self) -> None:
        self._due = float("inf")
        if self._width:
            self._show("")

    def _show(self, state: str) -> None:
        self._stream.write(f"\r{state:<{self._width}}\r")
        self._stream.flush()
        self._width = len(state)
