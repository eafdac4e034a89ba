"""The command line. Only this package prints, and it turns errors into exit statuses."""

import errno
import gc
import os
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from wekapriori.base.errors import InputError, MissingExtraError, handing_notices_to, import_extra
from wekapriori.base.names import printable
from wekapriori.cli.parser import COMMANDS, parse, with_flags
from wekapriori.options import ExploreOptions
from wekapriori.write.files import encoded

BAD_INPUT, OUT_OF_MEMORY, INTERRUPTED = 2, 3, 130


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    notices: list[str] = []
    command, status = "", 0
    try:
        command, options = parse(sys.argv[1:] if argv is None else argv)
        if command == "explore":
            import_extra("shiny", "app")
            from wekapriori.explorer import serve

            serve(options.get("data"), ExploreOptions.among(options), _say)
            return 0
        with handing_notices_to(notices.append):
            from wekapriori.cli.run import run

            run(COMMANDS[command], options, _print, notices)
    except SystemExit:  # argparse has printed the help or the version
        return 0
    except (InputError, MissingExtraError) as error:
        status, notices = BAD_INPUT, [str(error)]
    except MemoryError as error:
        problem = str(error) or "out of memory; try a higher support"
        status, notices = OUT_OF_MEMORY, [". Note: ".join([problem, *dict.fromkeys(notices)])]
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        return 0
    for notice in dict.fromkeys(notices):
        _say(with_flags(notice, command))
    return status


def program() -> int:
    """`main` in a process of its own, which can be tuned to start and end fast."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # we use none, and they are slow to start
    gc.set_threshold(200_000)  # imports make many objects and no garbage
    status = main()
    if "distributed" not in sys.modules:  # only a cluster has anything to tidy up
        with suppress(OSError):
            for stream in filter(None, (sys.stdout, sys.stderr)):
                stream.flush()
        os._exit(status)
    return status


def _print(pieces: Iterable[Any]) -> None:
    """Write UTF-8 with \\n line ends, whatever the console's own settings."""
    if sys.stdout is None:
        raise InputError("cannot write the output: standard output is closed; try -o")
    if not hasattr(sys.stdout, "buffer"):
        sys.stdout.writelines(pieces)
        return
    try:
        sys.stdout.flush()
        sys.stdout.buffer.writelines(map(encoded, pieces))
        sys.stdout.buffer.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python fails at exit
        if error.errno == errno.EPIPE or (error.errno == errno.EINVAL and sys.platform == "win32"):
            raise BrokenPipeError from None
        raise InputError(f"cannot write the output: {error.strerror}") from None


def _say(message: str) -> None:
    if sys.stderr is not None:
        print("wekapriori:", printable(" ".join(message.splitlines())), file=sys.stderr)
