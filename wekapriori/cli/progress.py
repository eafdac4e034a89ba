"""A line of progress, for runs that take a while."""

import threading
from typing import Self, TextIO

_QUIET_SECONDS = 1.0
_SECONDS_BETWEEN = 0.1


class ProgressLine:
    """Shows the latest state in place of the one before, and only on a terminal.

    A thread of its own draws it, so that it also appears in the middle of a long step.
    """

    def __init__(self, stream: TextIO) -> None:
        self._stream, self._state = stream, "starting"
        self._stopped = threading.Event()
        self._painter = threading.Thread(target=self._paint, daemon=True)

    def __enter__(self) -> Self:
        if self._stream and self._stream.isatty():
            self._painter.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def __call__(self, state: str) -> None:
        self._state = state

    def stop(self) -> None:
        self._stopped.set()
        if self._painter.is_alive():
            self._painter.join()

    def _paint(self) -> None:
        shown, pause = "", _QUIET_SECONDS
        while not self._stopped.wait(pause):
            shown, pause = self._replace(shown, self._state[:79]), _SECONDS_BETWEEN
        self._replace(shown, "")

    def _replace(self, old: str, new: str) -> str:
        if new != old:
            self._stream.write(f"\r{new:<{len(old)}}\r")
            self._stream.flush()
        return new
