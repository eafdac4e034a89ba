"""Split text at commas, semicolons or tabs, by the quoting rules of CSV."""

import csv
import io
import re
from collections.abc import Iterator

import numpy as np

from wekapriori.base.arrays import Array
from wekapriori.base.errors import LineError
from wekapriori.read.fields import Fields, inside_quotes
from wekapriori.read.text import Chunk

SEPARATORS = "\t;,"  # the less likely inside a cell, the earlier

_QUOTED = r'"(?:[^"]++|"")*+"'
_QUOTED_CELL = re.compile(f" *{_QUOTED} *")


def whole_records(chunks: Iterator[Chunk], separator: str) -> Iterator[Chunk]:
    """The chunks, joined wherever one ends inside a quoted cell that has line breaks."""
    up_to_open_quote = re.compile(rf'(?:[^"]++|(?<=[^\n{separator} ])"|{_QUOTED})*+')
    for chunk in chunks:
        while True:
            last_quote = chunk.text.rfind('"')
            if last_quote < 0 or chunk.text[last_quote - 1] not in f'\n{separator} "':
                break  # such a quote opens no cell
            closed = up_to_open_quote.match(chunk.text)
            open_length = len(chunk.text) - closed.end() if closed else 0
            if not 0 < open_length <= csv.field_size_limit() or not (more := next(chunks, None)):
                break
            chunk = chunk._replace(text=chunk.text + more.text)
        yield chunk


def split(chunk: Chunk, separator: str, empty_rows: bool = False) -> Fields:
    """The trimmed cells of each row that is not blank or, with `empty_rows`, has separators."""
    fields = _in_bulk(chunk, separator) or _row_by_row(chunk, separator)
    texts = list(map(str.strip, fields.texts))
    fields = fields._replace(texts=texts)
    if "" not in texts:
        return fields.where(fields.lengths > 0)
    return fields.where((filled_lengths(fields) > 0) | (empty_rows & (fields.lengths > 1)))


def filled_lengths(fields: Fields) -> Array:
    """How many cells of each row are not empty."""
    is_filled = np.fromiter(map(bool, fields.texts), bool, len(fields.texts)).take(fields.codes)
    before = np.append(0, is_filled.cumsum())
    return before.take(fields.starts + fields.lengths) - before.take(fields.starts)


def records(text: str, separator: str, strict: bool) -> Iterator[tuple[int, list[str]]]:
    """Each row of some text, with the number of lines before it."""
    if '" ' in text:  # blanks after a closing quote, which the csv module keeps or refuses
        text = re.sub(rf"(?<![^\n{separator}])( *{_QUOTED}) *", r"\1", text)
    reader = csv.reader(
        io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict
    )
    lines_before = 0
    try:
        for row in reader:
            yield lines_before, row
            lines_before = reader.line_num
    except csv.Error as error:
        raise csv.Error(lines_before, str(error)) from None


def _row_by_row(chunk: Chunk, separator: str) -> Fields:
    try:
        rows = list(records(chunk.text, separator, strict=True))
    except csv.Error as error:
        lines_before, cause = error.args
        problem = f"a quote is not closed at the end of its cell, or a cell is too long ({cause})"
        raise LineError(
            chunk.first_line + lines_before, f'{problem}; write " as "" in quotes'
        ) from None
    return Fields.of_rows([row for _, row in rows], (chunk.first_line + line for line, _ in rows))


def _in_bulk(chunk: Chunk, separator: str) -> Fields | None:
    """Split as though quotes stood only around cells; None if that proves wrong."""
    raw = chunk.encoded()
    byte = np.frombuffer(raw, np.uint8)
    is_line_end = byte == ord("\n")
    ends_cell = is_line_end | (byte == ord(separator))
    has_quotes = b'"' in raw
    if has_quotes:
        ends_cell &= ~inside_quotes(byte == ord('"'))
        if not ends_cell[-1]:
            return None

    ends = ends_cell.nonzero()[0]
    line_ends = is_line_end.nonzero()[0]
    ends_row = ends_cell.take(line_ends).nonzero()[0]
    lines = chunk.first_line + np.append(0, ends_row + 1)[:-1]
    row_ends = ends.searchsorted(line_ends.take(ends_row)) + 1
    fields = Fields.of_spans(raw, np.append(0, ends + 1)[:-1], ends, row_ends, lines)
    for position, text in enumerate(fields.texts) if has_quotes else ():
        if '"' in text:
            if not _QUOTED_CELL.fullmatch(text):
                return None
            fields.texts[position] = text.strip()[1:-1].replace('""', '"')
    return fields
