"""A text or a sheet that is open, and whose first rows can be looked at before it is read."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from wekapriori.read.sources import Peekable
from wekapriori.read.text.chunks import Chunk, composed
from wekapriori.read.text.delimited import Dialect
from wekapriori.read.text.dialect import Row, first_rows
from wekapriori.read.text.fields import Fields


class TextPart(Peekable[Chunk]):
    """Lines of text."""

    def __init__(self, chunks: Iterator[Chunk]) -> None:
        super().__init__(map(composed, chunks))

    @property
    def first_chunk(self) -> Chunk:
        return next(self.peek(), Chunk("\n", 1))

    def first_rows(self, dialect: Dialect, most: int) -> list[Row]:
        return first_rows(self.first_chunk, dialect, most)

    def blocks(self, dialect: Dialect) -> Iterator[Chunk | Fields]:
        return dialect.whole_records(iter(self))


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
