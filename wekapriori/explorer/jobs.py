"""Run a command away from the page, so that it shows progress and can be stopped."""

import os
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from wekapriori.base import job
from wekapriori.base.errors import InputError, MissingExtraError
from wekapriori.cli import handlers
from wekapriori.cli.parser import COMMANDS, FPGROWTH, command_line
from wekapriori.explorer.forms import Form
from wekapriori.write.output import render

_FUNCTIONS = {"": "apriori", FPGROWTH: "fpgrowth", "best": "best_rules", "rules": "find_rules"}
_notices: ContextVar[list[str]] = ContextVar("notices")


class File(NamedTuple):
    path: str
    name: str  # as commands and messages call it


class StoppedError(Exception):
    pass


@dataclass
class Run:
    form: Form
    file: File
    given: Mapping[str, Any]
    state: str = "starting"
    is_stopped: bool = False
    notices: list[str] = field(default_factory=list)
    error: str = ""
    text: str = ""
    result: Any = None

    @property
    def command(self) -> str:
        return command_line(self.form.command, self.file.name, self.given)

    @property
    def python(self) -> str:
        keywords = "".join(f", {name}={value!r}" for name, value in self.given.items())
        function = _FUNCTIONS.get(self.form.command, self.form.command)
        by = ", by='confidence'" * (function == "find_rules" and "by" not in self.given)
        return f"import wekapriori as wa; print(wa.{function}({self.file.name!r}{keywords}{by}))"

    def reworded(self, message: str) -> str:
        return self.form.reworded(message.replace(self.file.path, self.file.name))

    def perform(self, work: "Callable[[Run], None]") -> "Run":
        """It runs on a thread of its own."""
        _notices.set(self.notices)
        try:
            with job.running(listener=self._report):
                work(self)
        except StoppedError:
            self.error = "The run was stopped."
        except (InputError, MissingExtraError, MemoryError) as error:
            self.error = str(error) or "The memory ran out; try a higher support."
        return self

    def _report(self, state: str) -> None:
        if self.is_stopped:
            raise StoppedError
        self.state = state


def run_command(run: Run) -> None:
    """Its text is a report or, for findings, the rules page."""
    command = COMMANDS[run.form.command]
    call = handlers.Call(run.file.path, run.file.name, "text", "graph", run.notices, is_saved=False)
    pieces = getattr(handlers, command.handler)(call, command.groups[0].among(run.given))
    if run.form.command in ("best", "rules"):
        run.result = call.result
        pieces = render(call.result._listing(), "html")
    run.text = "".join(pieces)


def stored(folder: str, name: str, content: bytes) -> File:
    """A file in a visit's own folder. Its name counts, since the suffix says how to read it."""
    name = os.path.basename(name.replace("\\", "/")).strip(". ") or "data"
    with open(path := os.path.join(folder, name), "wb") as file:
        file.write(content)
    return File(path, name)


def keep_notice(notice: str) -> None:
    """Python's warnings are shared by all threads, so this hands each run its own."""
    _notices.get([]).append(notice)
