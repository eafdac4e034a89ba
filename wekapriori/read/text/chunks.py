"""A text file as chunks of whole lines."""

import io
import os
import re
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import count
from typing import IO, Any, NamedTuple

import numpy as np

from wekapriori.base import budget, progress
from wekapriori.base.errors import InputError, LineError, shown
from wekapriori.read.sources import file_name

CHUNK_SIZE = 2**18
MAX_LINE_LENGTH = 2**25

_BYTES_PER_CHARACTER = 64  # while a line is split into its fields


class Chunk(NamedTuple):
    text: str  # every line ends with \n
    first_line: int

    def line_at(self, offset: int) -> int:
        return self.first_line + self.text.count("\n", 0, offset)

    def after(self, offset: int) -> "Chunk":
        return Chunk(self.text[offset:], self.line_at(offset))

    def encoded(self) -> bytes:
        """The text as UTF-8. Bytes that the file's encoding did not decode are an error here."""
        try:
            return self.text.encode()
        except UnicodeEncodeError as error:
            before = re.split(r"[\s,;]", self.text[max(error.start - 20, 0) : error.start])[-1]
            word = re.split(r"[\s,;]", before + self.text[error.start : error.start + 20])[0]
            raise LineError(
                self.line_at(error.start),
                f"{shown(word.encode(errors='replace').decode())} does not fit the encoding; "
                "name the file's own with `encoding`, such as cp1252 for Western Europe, cp1251 "
                "for Cyrillic, gb18030 for Chinese or shift_jis for Japanese",
            ) from None


def chunks_of(source: str | os.PathLike[str] | IO[Any], encoding: str) -> Iterator[Chunk]:
    """The chunks of a path or an open file, which stays open."""
    try:
        "".encode(encoding)
    except LookupError:
        problem = f"`encoding` {shown(encoding)} is unknown"
        raise InputError(f"{problem}; try latin-1 or utf-16") from None
    try:
        with ExitStack() as stack:
            stream: Any = source
            if isinstance(source, str | os.PathLike):
                stream = stack.enter_context(open(source, "rb"))
            if not isinstance(stream.read(0), str):
                if file_name(source).lower().endswith(".gz") and not hasattr(stream, "mtime"):
                    import gzip

                    stream = stack.enter_context(gzip.open(stream))
                stream = io.TextIOWrapper(stream, encoding, errors="surrogateescape", newline="")
                stack.callback(stream.detach)
            yield from _chunks(stream)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot be read: {getattr(error, 'strerror', None) or error}") from None
    except UnicodeError as error:
        raise InputError(f"cannot be decoded: {error}; try another `encoding`") from None


def composed(chunk: Chunk) -> Chunk:
    """The chunk with é as one character, whether it was saved as one or as e and an accent."""
    return chunk._replace(text=unicodedata.normalize("NFC", chunk.text))


def _n_lines(text: str) -> int:
    """NumPy counts several times faster than `str.count`."""
    byte = np.frombuffer(text.encode(errors="replace"), np.uint8)
    return int(np.count_nonzero(byte == ord("\n")))


def _chunks(stream: IO[str]) -> Iterator[Chunk]:
    line_ends = io.IncrementalNewlineDecoder(None, translate=True)
    line, unfinished = 1, [""]
    read = stream.read(CHUNK_SIZE).removeprefix("\ufeff")
    for n_read in count(1):
        text = line_ends.decode(read, final=not read)
        if "\0" in text:
            raise LineError(
                line + text.count("\n", 0, text.index("\0")),
                "there is a zero byte, so this is not text or it needs `encoding`, such as utf-16",
            )
        end = text.rfind("\n") + 1
        if end:
            yield Chunk("".join([*unfinished, text[:end]]), line)
            line, unfinished = line + _n_lines(text), []
            progress.report(f"loading: line {line:,}")
        unfinished.append(text[end:])
        length = sum(map(len, unfinished))
        if length > CHUNK_SIZE and not budget.has_room(length * _BYTES_PER_CHARACTER):
            purpose = f"line {line:,}, of over {length:,} characters,"
            raise budget.refusal(purpose, lines="shorter lines")
        if length > MAX_LINE_LENGTH:
            raise LineError(line, f"the line passes the limit of {MAX_LINE_LENGTH:,} characters")
        if not read:
            break
        read = stream.read(CHUNK_SIZE * (1 if n_read < 16 else 4))  # large files suit threads
    if last := "".join(unfinished):
        yield Chunk(last + "\n", line)
