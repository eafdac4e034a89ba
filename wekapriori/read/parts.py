"""A source as its parts: each file or object, opened but not yet understood."""

import re
from collections import deque
from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np

from wekapriori.base.data import Baskets, Table
from wekapriori.read import sources
from wekapriori.read.objects import ColumnSegment, open_object
from wekapriori.read.request import Request
from wekapriori.read.text.chunks import Chunk, chunks_of, composed
from wekapriori.read.text.delimited import Dialect
from wekapriori.read.text.dialect import Row, first_rows
from wekapriori.read.text.fields import Fields


class TextPart:
    """Lines of text. Chunks that were looked at are held until they are read."""

    def __init__(self, chunks: Iterator[Chunk]) -> None:
        self._held: list[Chunk] = []
        self._rest = map(composed, chunks)

    def peek(self) -> Iterator[Chunk]:
        yield from list(self._held)
        for chunk in self._rest:
            self._held.append(chunk)
            yield chunk

    @property
    def first_chunk(self) -> Chunk:
        return next(self.peek(), Chunk("\n", 1))

    def first_rows(self, dialect: Dialect, most: int) -> list[Row]:
        return first_rows(self.first_chunk, dialect, most)

    def blocks(self, dialect: Dialect) -> Iterator[Chunk | Fields]:
        held, self._held = self._held, []
        return dialect.whole_records(chain(held, self._rest))


class SheetPart(TextPart):
    """A workbook's sheet: rows like those of a text, whose cells are apart already."""

    def __init__(self, rows: list[list[Any]]) -> None:
        super().__init__(iter(()))
        self._fields = Fields.of_rows(rows, range(1, len(rows) + 1))

    def first_rows(self, dialect: Dialect, most: int) -> list[Row]:
        rows = self._fields.rows(np.arange(min(most, len(self._fields.lines))))
        return [Row(line, cells) for line, cells in enumerate(rows, 1)]

    def blocks(self, dialect: Dialect) -> Iterator[Chunk | Fields]:
        return iter([self._fields])


Part = TextPart | ColumnSegment | Table | Baskets


class Parts:
    """The parts of a source, each with the file or object that it came from, opened one by one."""

    def __init__(self, source: Any, request: Request) -> None:
        self.origins: list[Any] = sources.files_of(source) or [source]
        self._opened: deque[tuple[Any, Part]] = deque()
        self._rest = ((origin, open_part(origin, request)) for origin in self.origins)

    def peek(self) -> Iterator[tuple[Any, Part]]:
        yield from list(self._opened)
        for entry in self._rest:
            self._opened.append(entry)
            yield entry

    def __iter__(self) -> Iterator[tuple[Any, Part]]:
        while self._opened:
            yield self._opened.popleft()
        yield from self._rest


def open_part(origin: Any, request: Request) -> Part:
    if isinstance(origin, Table | Baskets):
        return origin
    with sources.naming(origin):
        suffix = sources.suffix_of(origin)
        if suffix in sources.PARQUET_SUFFIXES or sources.is_frame(origin):
            from wekapriori.read.frames import Frame, read_parquet

            return Frame(read_parquet(origin, request) if suffix else origin, request)
        if not sources.is_file(origin):
            return open_object(origin, request)
        if suffix in sources.WORKBOOK_SUFFIXES:
            from wekapriori.read.workbooks import read_sheet

            return SheetPart(read_sheet(origin, request))
        return _open_text(chunks_of(origin, request.options.encoding), suffix, request)


def _open_text(chunks: Iterator[Chunk], suffix: str, request: Request) -> Part:
    first = next((chunk for chunk in chunks if not chunk.text.isspace()), Chunk("\n", 1))
    chunks = chain([first], chunks)
    if suffix == ".arff" or re.match(r"(?:\s++|%.*+)*+@relation\s", first.text, re.IGNORECASE):
        from wekapriori.read.arff import read_arff

        return read_arff(chunks)
    if suffix in sources.JSON_SUFFIXES or (not suffix and _JSON_START.match(first.text)):
        from wekapriori.read.documents import read_json

        return read_json(chunks, request)
    return TextPart(chunks)


_JSON_START = re.compile(r"""\s*(?:\[\s*[\[{]|\{\s*"[^"\n]*"\s*:)""")
