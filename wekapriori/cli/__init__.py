"""The command line. Only this package prints, and it turns errors into exit statuses."""

import gc
import os
import sys
from collections.abc import Iterable, Sequence

from wekapriori.cli.parser import parse
from wekapriori.cli.progress import ProgressLine
from wekapriori.errors import InputError, MissingExtraError

BAD_INPUT, OUT_OF_MEMORY, INTERRUPTED = 2, 3, 130


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    try:
        command, options = parse(sys.argv[1:] if argv is None else argv)
        with ProgressLine(sys.stderr) as progress:
            from wekapriori.cli.commands import run

            notices = run(command, options, progress, _print)
    except SystemExit:  # argparse has printed the help or the version
        return 0
    except (InputError, MissingExtraError) as error:
        return _fail(str(error), BAD_INPUT)
    except MemoryError as error:
        return _fail(str(error) or "out of memory; try a higher support", OUT_OF_MEMORY)
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        return 0
    for notice in notices:
        _say(notice)
    return 0


def program() -> int:
    """`main` in a process of its own, which can be tuned to start and end fast."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # we use none, and they are slow to start
    gc.set_threshold(200_000)  # imports make many objects and no garbage
    status = main()
    gc.freeze()  # spares the last collection
    return status


def _print(pieces: Iterable[str]) -> None:
    """Write UTF-8 with \\n line ends, whatever the console's own settings."""
    if not hasattr(sys.stdout, "buffer"):
        sys.stdout.writelines(pieces)
        return
    try:
        sys.stdout.flush()
        sys.stdout.buffer.writelines(piece.encode(errors="replace") for piece in pieces)
        sys.stdout.buffer.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python fails at exit
        if isinstance(error, BrokenPipeError):
            raise
        raise InputError(f"cannot write the output: {error.strerror}") from None


def _say(message: str) -> None:
    print("wekapriori:", " ".join(message.splitlines()), file=sys.stderr)


def _fail(message: str, status: int) -> int:
    _say(message)
    return status
