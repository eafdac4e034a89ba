"""A source as its parts: each file or object, opened but not yet understood."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

from wekapriori.base.data import Baskets, Column, Data, Table
from wekapriori.base.names import as_list
from wekapriori.read import columns, sources
from wekapriori.read.settings import Settings
from wekapriori.read.text.chunks import Chunk, chunks_of, composed


class TextPart:
    """Lines of text. Chunks that were looked at are held until they are read."""

    def __init__(self, chunks: Iterator[Chunk], separator: str | None = None) -> None:
        self.separator = separator  # where it is known beforehand
        self._held: list[Chunk] = []
        self._rest = chunks

    def peek(self) -> Iterator[Chunk]:
        yield from list(self._held)
        for chunk in self._rest:
            self._held.append(chunk)
            yield chunk

    def chunks(self) -> Iterator[Chunk]:
        while self._held:
            yield composed(self._held.pop(0))
        yield from map(composed, self._rest)


class ColumnsPart(ABC):
    """Named columns that have types of their own."""

    names: list[str]
    n_rows: int
    is_declared = False  # then nothing about it is guessed
    ids: tuple[Column, ...] = ()

    @property
    def heading(self) -> list[str]:
        """The names, without those that pandas makes up."""
        return ["" if name.startswith("Unnamed: ") else name for name in self.names]

    @abstractmethod
    def column(self, position: int, as_labels: bool) -> Column: ...

    @abstractmethod
    def values(self, position: int, rows: slice) -> list[Any]:
        """Some cells as Python's values."""

    def is_marks(self, position: int) -> bool:
        """Whether the column's type says that it marks an item."""
        return False

    def has_integer_names(self) -> bool:
        return False

    def holds_lists(self, position: int) -> bool:
        return False

    def marks(self, position: int) -> Column:
        """The column in the form that is quickest to read as marks."""
        return self.column(position, False)


class TablePart(ColumnsPart):
    is_declared = True

    def __init__(self, table: Table) -> None:
        self.table, self.names, self.n_rows = table, list(table.names), len(table)
        self.ids = table.ids

    def column(self, position: int, as_labels: bool) -> Column:
        column = self.table.columns[position]
        return columns.as_labels(column) if as_labels else column

    def values(self, position: int, rows: slice) -> list[Any]:
        return self.table.columns[position].texts(self.n_rows, rows)


Part = TextPart | ColumnsPart | Baskets


class Parts:
    """The parts of a source, each with the file or object that it came from, opened one by one."""

    def __init__(self, source: Any, origins: list[Any], settings: Settings) -> None:
        self.source, self.origins, self._opened = source, origins, list[tuple[Any, Part]]()
        self._rest = ((origin, open_part(origin, settings)) for origin in origins)

    def peek(self) -> Iterator[tuple[Any, Part]]:
        yield from list(self._opened)
        for entry in self._rest:
            self._opened.append(entry)
            yield entry

    def __iter__(self) -> Iterator[tuple[Any, Part]]:
        while self._opened:
            yield self._opened.pop(0)
        yield from self._rest

    def ready(self, settings: Settings) -> Data | None:
        """The data, if it is one part that declares its own shape, and no option changes it."""
        origin, part = next(self.peek())
        data = part.table if isinstance(part, TablePart) else part
        recalled = settings.like and origin is not data and settings.like.reading.get("where")
        if len(self.origins) > 1 or not isinstance(data, Table | Baskets) or as_list(recalled):
            return None
        if isinstance(data, Baskets) and settings.layout == "baskets":
            settings = settings._replace(layout=None)
        if not settings.changes_nothing:
            return None
        return (
            data
            if origin is data
            else replace(data, reading={**settings.remembered(), **data.reading})
        )


def all_parts(source: Any, settings: Settings) -> Parts:
    return Parts(source, sources.files_of(source) or [source], settings)


def open_part(origin: Any, settings: Settings) -> Part:
    if isinstance(origin, Table | Baskets):
        return TablePart(origin) if isinstance(origin, Table) else origin
    with sources.naming(origin):
        suffix = sources.suffix_of(origin)
        if not sources.is_file(origin) or suffix in sources.PARQUET_SUFFIXES:
            from wekapriori.read.memory import open_object

            return open_object(origin, settings)
        if suffix in sources.WORKBOOK_SUFFIXES:
            from wekapriori.read.text.workbooks import sheet_as_text

            return TextPart(sheet_as_text(origin, settings), separator=",")

        from wekapriori.read import arff

        chunks = chunks_of(origin, settings.encoding)
        first = next((chunk for chunk in chunks if not chunk.text.isspace()), Chunk("\n", 1))
        if suffix == ".arff" or arff.looks_like_arff(first.text):
            return TablePart(arff.read_arff(chain([first], chunks)))
        return TextPart(chain([first], chunks))


def stem_of(source: object) -> str:
    return os.path.basename(sources.name_of(source).rstrip("/")).partition(".")[0] or "data"
