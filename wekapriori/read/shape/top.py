"""Gather the first rows of a whole source, over as many of its parts as that takes."""

from collections.abc import Iterable
from itertools import chain
from typing import Any, NamedTuple

from wekapriori.base.names import name_of
from wekapriori.read import sources
from wekapriori.read.memory.values import COLLECTIONS
from wekapriori.read.parts import ColumnsPart, Part, TextPart
from wekapriori.read.shape import dialect as dialects
from wekapriori.read.shape.dialect import Row
from wekapriori.read.shape.sample import FEWEST_ROWS, MOST_CELLS, MOST_ROWS
from wekapriori.read.text.chunks import Chunk, composed
from wekapriori.read.text.delimited import BLANKS, Dialect


class TextTop(NamedTuple):
    part: TextPart  # the first that has any rows
    dialect: Dialect
    rows: list[Row]  # its own, blank ones too
    later: list[list[list[str]]]  # the filled rows of each further part
    is_basket_file: bool
    is_spmf: bool


def text_top(parts: Iterable[tuple[Any, Part]], as_is: bool) -> TextTop:
    texts = ((origin, part) for origin, part in parts if isinstance(part, TextPart))
    seen: list[tuple[Any, TextPart, Chunk]] = []
    n_lines = 0
    for origin, part in texts:
        with sources.naming(origin):
            seen.append((origin, part, composed(next(part.peek(), Chunk("\n", 1)))))
        if (n_lines := n_lines + seen[-1][2].text.count("\n")) >= MOST_ROWS:
            break
    seen = [entry for entry in seen if not entry[2].text.isspace()] or seen
    origin, first, top = seen[0]
    is_spmf = dialects.is_spmf(top.text)
    is_basket_file = is_spmf or sources.suffix_of(origin) in sources.BASKET_SUFFIXES
    chunks = [
        c._replace(text=dialects.SPMF_NOTE.sub("", c.text)) if is_spmf else c for _, _, c in seen
    ]
    text = "".join(chunk.text for chunk in chunks)

    dialect = Dialect(first.separator or BLANKS) if is_spmf or first.separator else None
    dialect = dialect or dialects.find_dialect(text, is_basket_file)
    is_open = not is_spmf and not dialects.are_words_items(text.split("\n", 200)[:200], True)
    if dialect.separator == BLANKS and is_open:  # the only separator may stand in the last line
        for origin, part in chain([entry[:2] for entry in seen], texts):
            with sources.naming(origin):
                parted = next((c.text for c in part.peek() if dialects.has_separator(c.text)), None)
            if parted:
                dialect = dialects.find_dialect(text + parted, is_basket_file)
                break
    dialect = Dialect(dialect.separator) if as_is else dialect
    own, *others = (dialects.first_rows(chunk, dialect, MOST_ROWS) for chunk in chunks)
    later = [[row.cells for row in rows if any(row.cells)] for rows in others]
    return TextTop(first, dialect, own, later, is_basket_file, is_spmf)


def frame_rows(part: ColumnsPart, rows: slice | None = None) -> list[list[str]]:
    """Some rows, by default the first, as they would be written."""
    rows = rows or slice(min(MOST_ROWS, max(FEWEST_ROWS, MOST_CELLS // max(len(part.names), 1))))
    columns = [list(map(_text, part.values(at, rows))) for at in range(len(part.names))]
    return list(map(list, zip(*columns)))


def _text(value: Any) -> str:
    if type(value) in (str, int, float):
        return str(value).strip() if value == value else ""
    if isinstance(value, COLLECTIONS):
        return str([name_of(item) for item in value])
    return name_of(value) or ""
