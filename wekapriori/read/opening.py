"""What a source's first rows settle: the dialect and the header. All else is judged on all rows."""

from typing import Any, NamedTuple

from wekapriori.base.data import Data, Table
from wekapriori.base.errors import InputError, LineError
from wekapriori.base.items import Items
from wekapriori.read import sources
from wekapriori.read.guess.evidence import SAMPLED_ROWS
from wekapriori.read.guess.header import Header, find_header
from wekapriori.read.guess.saved import share_known
from wekapriori.read.objects import BasketSegment, ColumnSegment, Declared
from wekapriori.read.parts import Parts
from wekapriori.read.request import MAX_COLUMNS, Request
from wekapriori.read.text.delimited import BLANKS, EXERCISE, WHOLE_LINES, Dialect
from wekapriori.read.text.dialect import Row, are_words_items, find_dialect, has_separator
from wekapriori.read.text.parts import SheetPart, TextPart


class Opening(NamedTuple):
    """What it takes to read any part of a source alike."""

    header: Header
    dialect: Dialect | None = None  # none for frames
    says_baskets: bool = False  # its suffix or its notation does
    origin: Any = None  # the part that the header was found in

    @property
    def separator(self) -> str:
        return self.dialect.separator if self.dialect else ""


def find_opening(parts: Parts, request: Request) -> Opening:
    origin, first = next(parts.peek())
    if not isinstance(first, TextPart):
        segments = (as_segment(part) for _, part in parts.peek() if not isinstance(part, TextPart))
        segment = next((each for each in segments if each.n_rows), as_segment(first))
        with sources.naming(origin):
            if not segment.names:
                raise InputError(f"there are no {'attributes' if segment.n_rows else 'data rows'}")
        return Opening(Header(tuple(segment.heading), 1))
    return _of_text(parts, request)


def _of_text(parts: Parts, request: Request) -> Opening:
    texts = _first_texts(parts)
    origin, says_baskets = texts[0][0], sources.suffix_of(texts[0][0]) in sources.BASKET_SUFFIXES
    with sources.naming(origin):
        dialect = _dialect(parts, [part for _, part in texts], says_baskets, request)
        rows, *later = (part.first_rows(dialect, SAMPLED_ROWS) for _, part in texts)
        if dialect.is_spmf or dialect.separator == EXERCISE:
            return Opening(Header((), 1), dialect, True, origin)
        if rows and len(rows[0].cells) > MAX_COLUMNS and not says_baskets:
            raise LineError(rows[0].line, f"the columns pass the limit of {MAX_COLUMNS:,}")
        if dialect.separator == BLANKS:  # a comment is no more than one cell
            rows = [Row(row.line, ["#"]) if row.cells[:1] == ["#"] else row for row in rows]
        further = [row.cells for each in later for row in each if any(row.cells)]
        header = find_header(rows, further, request, says_baskets)
        return Opening(header, dialect, says_baskets, origin)


def as_segment(part: ColumnSegment | Data) -> ColumnSegment:
    if isinstance(part, ColumnSegment):
        return part
    return Declared(part) if isinstance(part, Table) else BasketSegment(part)


def _first_texts(parts: Parts) -> list[tuple[Any, TextPart]]:
    """As many parts as have the first rows, without empty ones."""
    texts, n_lines = [], 0
    for origin, part in parts.peek():
        if isinstance(part, TextPart):
            with sources.naming(origin):
                n_lines += part.first_chunk.text.count("\n")
            texts.append((origin, part))
            if n_lines >= SAMPLED_ROWS or isinstance(part, SheetPart):
                break
    return [each for each in texts if not each[1].first_chunk.text.isspace()] or texts


def _dialect(parts: Parts, first: list[TextPart], says_baskets: bool, request: Request) -> Dialect:
    text = "".join(part.first_chunk.text for part in first)
    if isinstance(first[0], SheetPart):
        return Dialect(",")
    dialect, lines = find_dialect(text, says_baskets), text.split("\n", 200)[:200]
    if request.like and lines[0].strip() in (a.name for a in request.like.attributes):
        return Dialect(WHOLE_LINES)  # a single column
    is_plain = dialect.separator in (BLANKS, ",", ";") and not dialect.is_spmf
    if request.like and is_plain and not has_separator(text):
        return Dialect(_saved_separator(request.like, lines))
    is_in_doubt = dialect == Dialect(BLANKS) and not are_words_items(lines, True)
    if is_in_doubt and (parted := _first_with_a_separator(parts)):
        dialect = find_dialect(text + parted, says_baskets)
    is_literal = request.options.as_is and dialect.separator != EXERCISE
    return Dialect(dialect.separator) if is_literal else dialect


def _first_with_a_separator(parts: Parts) -> str:
    """The text of that chunk, if there is one. The only separator may stand in the last line."""
    texts = (part for _, part in parts.peek() if isinstance(part, TextPart))
    chunks = (chunk for part in texts for chunk in part.peek())
    return next((chunk.text for chunk in chunks if has_separator(chunk.text)), "")


def _saved_separator(items: Items, lines: list[str]) -> str:
    """For new data that shows none. Blanks part its items only if they parted those of the rules,
    or if the lines are no items and their words are."""
    saved, words = items.schema, " ".join(lines).split()
    if not items.are_baskets or (saved.layout == "slots" and saved.separator == BLANKS):
        return saved.separator or ","
    are_apart = share_known(items, words) > share_known(items, map(str.strip, lines))
    was_parted = saved.layout == "slots" and saved.separator
    may_be_names = was_parted and not all(map(str.isdecimal, words))
    return BLANKS if are_apart and not may_be_names else ","
