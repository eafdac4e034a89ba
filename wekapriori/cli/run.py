"""Run one command: check its files, open its job, call its handler and write what that returns."""

import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import Any

from wekapriori.base import job
from wekapriori.base.errors import InputError
from wekapriori.base.progress import ProgressLine
from wekapriori.cli import handlers
from wekapriori.cli.handlers import Call, Pieces
from wekapriori.cli.parser import Command
from wekapriori.options import CommandOptions, RuleOutputOptions
from wekapriori.read.sources import files_of, with_sheet
from wekapriori.write import files, output


def run(
    command: Command, given: dict[str, Any], show: Callable[[Pieces], None], notices: list[str]
) -> None:
    """`show` prints to standard output. The command adds to the `notices`."""
    common, extra = CommandOptions.among(given), RuleOutputOptions.among(given)
    options, file = command.groups[0].among(given), common.output or "-"
    format = common.format or output.format_of(file, command.formats.split())
    _check_format(format, file, extra.plot)
    _check_files(given, [file, *filter(None, [extra.save])])
    with ExitStack() as stack:
        line = stack.enter_context(ProgressLine()) if _is_terminal(sys.stderr) else None
        stack.enter_context(job.running(common.max_memory, common.threads, line))
        path = given["data"]
        source: Any = getattr(sys.stdin, "buffer", sys.stdin) if path == "-" else path
        if "cluster" in given:
            from wekapriori.cluster.connect import files_on_cluster

            source = stack.enter_context(files_on_cluster(path, given["cluster"]))
        call = Call(source, path, format, extra.plot or "graph", notices, bool(extra.save))
        pieces = getattr(handlers, command.handler)(call, options)
        if extra.save:
            stack.enter_context(files.drafted(extra.save, call.result._as_json()))
        if line and file == "-" and _is_terminal(sys.stdout):
            line.stop()
        try:
            show(pieces) if file == "-" else files.replace_file(file, pieces)
        except BrokenPipeError:  # the reader has seen enough, which is no failure
            notices.clear()


def _is_terminal(stream: Any) -> bool:
    return bool(stream and stream.isatty())


def _check_format(format: str, file: str, plot: str | None) -> None:
    if plot and format not in output.PICTURES:
        raise InputError("--plot needs a picture to write, as in -o rules.png")
    if format in ("xlsx", "parquet", *output.PICTURES) and file == "-" and _is_terminal(sys.stdout):
        raise InputError(f"{format} is not for a terminal; name a file with -o")


def _check_files(given: dict[str, Any], outputs: list[str]) -> None:
    if given["data"] == "-" and sys.stdin is None:
        raise InputError("standard input is closed; name a file with -t")
    inputs = [given[name] for name in ("data", "test", "model", "rules") if name in given]
    inputs += [with_sheet(table)[0] for table in given.get("join", ())]
    files.check_outputs(_behind(outputs, sys.stdout), _behind(inputs, sys.stdin, expand=True))


def _behind(paths: list[str], stream: Any, expand: bool = False) -> list[str | int]:
    """The files behind some options: a folder's own, and for - the standard stream's."""
    found: list[str | int] = []
    for path in paths:
        if path != "-":
            found += [part.path for part in (expand and files_of(path)) or ()] or [path]
        elif stream is not None:
            with suppress(OSError):  # it is no real file
                found.append(stream.fileno())
    return found
