"""Write files without ever leaving half of one behind, or writing over an input."""

import os
import re
import signal
import stat
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import BinaryIO

from wekapriori.base.errors import InputError

_ENDINGS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


def check_outputs(outputs: Iterable[str | int], inputs: Iterable[str | int]) -> None:
    """Find a slip before the work is done. Each is a path, or the descriptor of an open file."""
    read, written = set(map(_identity, inputs)), set()
    for file in outputs:
        name = file if isinstance(file, str) else "standard output"
        if isinstance(file, str) and not os.path.isdir(os.path.dirname(file) or "."):
            raise InputError(f"cannot write {file}: there is no such folder")
        if (identity := _identity(file)) is None:
            continue
        if identity in read and isinstance(identity, tuple):
            raise InputError(f"{name} is an input of this run; write to another file")
        if identity in written:
            raise InputError(f"{name} is named for two outputs; write to another file")
        written.add(identity)


def _identity(file: str | int) -> tuple[int, int] | str | None:
    """The same for all names and links of a file. None for a device or a pipe."""
    try:
        status = os.stat(file)
    except OSError:
        return os.path.realpath(file) if isinstance(file, str) else None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def replace_file(file: str | os.PathLike[str], pieces: Iterable[str | bytes]) -> None:
    """Write to a draft beside the file, which takes its place only when all is written."""
    with drafted(file, pieces):
        pass


@contextmanager
def drafted(file: str | os.PathLike[str], pieces: Iterable[str | bytes]) -> Iterator[None]:
    """`replace_file`, but the draft takes the file's place only if the block succeeds too."""
    path = os.fspath(file)
    try:
        with _opened(path) as stream:
            if path.lower().endswith(".gz"):
                import gzip

                with gzip.GzipFile(path[:-3], "wb", fileobj=stream) as packed:
                    packed.writelines(map(encoded, pieces))
            else:
                stream.writelines(map(encoded, pieces))
            stream.flush()
            yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error


def encoded(piece: str | bytes) -> bytes:
    return piece.encode(errors="replace") if isinstance(piece, str) else piece


@contextmanager
def _opened(path: str) -> Iterator[BinaryIO]:
    try:
        mode = os.stat(path).st_mode
    except FileNotFoundError:
        mode = None
    descriptor = _open_descriptor(path)
    if descriptor is not None or (mode is not None and not stat.S_ISREG(mode)):
        with open(path if descriptor is None else os.dup(descriptor), "wb") as stream:
            yield stream  # a device, a pipe or the shell's own redirection cannot be replaced
        return

    target = os.path.realpath(path)
    draft = os.path.join(os.path.dirname(target), f".wekapriori-{os.urandom(6).hex()}.tmp")
    if mode is not None:
        open(target, "ab").close()  # a file that may not be written is not replaced either
    with _removed_at_any_end(draft):
        with open(draft, "xb") as stream:
            if mode is not None:
                os.chmod(draft, stat.S_IMODE(mode))
            yield stream
        os.replace(draft, target)


def _open_descriptor(path: str) -> int | None:
    """The descriptor behind a name such as /dev/stdout or /dev/fd/3."""
    while True:
        folder, name = os.path.split(os.path.abspath(path))
        if name.isdecimal() and re.fullmatch(r"/dev/fd|/proc/\d+/fd", os.path.realpath(folder)):
            return int(name)
        if not os.path.islink(path):
            return None
        path = os.path.join(folder, os.readlink(path))


@contextmanager
def _removed_at_any_end(draft: str) -> Iterator[None]:
    """Python runs no clean-up when a signal ends it, so those signals are caught meanwhile."""

    def remove() -> None:
        with suppress(FileNotFoundError):
            os.unlink(draft)

    def end(number: int, _: object) -> None:
        remove()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    with ExitStack() as stack:
        for number in _ENDINGS if threading.current_thread() is threading.main_thread() else ():
            if signal.getsignal(number) == signal.SIG_DFL:
                stack.callback(signal.signal, number, signal.signal(number, end))
        stack.callback(remove)
        yield
