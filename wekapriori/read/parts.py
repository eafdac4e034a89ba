"""A source as its parts: each file or object, opened but not yet understood."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING, Any, TypeAlias

from wekapriori.base.data import Baskets, Table
from wekapriori.read import sources
from wekapriori.read.request import Request
from wekapriori.read.sources import Peekable
from wekapriori.read.text.chunks import Chunk, chunks_of

if TYPE_CHECKING:  # each kind of part is imported when a source needs it
    from wekapriori.read.objects import ColumnSegment
    from wekapriori.read.text.parts import TextPart

Part: TypeAlias = "TextPart | ColumnSegment | Table | Baskets"


class Parts(Peekable[tuple[Any, Part]]):
    """The parts of a source, each with the file or object that it came from, opened one by one."""

    def __init__(self, source: Any, request: Request) -> None:
        self.origins: list[Any] = sources.files_of(source) or [source]
        super().__init__((origin, open_part(origin, request)) for origin in self.origins)


def open_part(origin: Any, request: Request) -> Part:
    if isinstance(origin, Table | Baskets):
        return origin
    with sources.naming(origin):
        suffix = sources.suffix_of(origin)
        if suffix in sources.PARQUET_SUFFIXES or sources.is_frame(origin):
            from wekapriori.read.frames import Frame, read_parquet

            return Frame(read_parquet(origin, request) if suffix else origin, request)
        if not sources.is_file(origin):
            from wekapriori.read.objects import open_object

            return open_object(origin, request)
        if suffix in sources.WORKBOOK_SUFFIXES:
            from wekapriori.read.text.parts import SheetPart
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
    from wekapriori.read.text.parts import TextPart

    return TextPart(chunks)


_JSON_START = re.compile(r"""\s*(?:\[\s*[\[{]|\{\s*"[^"\n]*"\s*:)""")
