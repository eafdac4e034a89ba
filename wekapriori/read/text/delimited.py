"""Split text into fields: at a separator by the quoting rules of CSV, or at blanks."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from wekapriori.base.arrays import Array
from wekapriori.base.errors import LineError
from wekapriori.read.text.chunks import Chunk
from wekapriori.read.text.fields import Fields, Spans, inside_quotes, split_on_runs

BLANKS, WHOLE_LINES = " ", "\x1f"  # as separators

_QUOTED = r'"(?:[^"]++|"")*+"'
_QUOTED_CELL = re.compile(f" *{_QUOTED} *")
IN_APOSTROPHES = r"'((?:[^'\\\n]++|\\.)*+)'"


class Dialect(NamedTuple):
    separator: str
    has_apostrophes: bool = False  # Weka and Python quote so
    has_utilities: bool = False  # SPMF's "items:total:utilities"

    def restated(self, chunk: Chunk) -> Chunk:
        """The chunk in plain CSV, and without the fence that a chat puts around it."""
        text = re.sub(r"(?m)^```\w*$", "", chunk.text) if "`" in chunk.text else chunk.text
        if self.has_utilities:
            text = re.sub(":.*", "", text)
        if self.has_apostrophes:
            ends = re.escape(self.separator) + r"\n"
            text = re.sub(rf"(?<![^{ends}]) *{IN_APOSTROPHES}(?= *[{ends}])", _requoted, text)
        return chunk._replace(text=text)

    def split(self, chunk: Chunk) -> Fields:
        """The trimmed fields of every line."""
        if self.separator == BLANKS:
            raw = chunk.encoded()
            for stray in (b",", b";"):
                raw = raw.replace(stray, b" ")
            return split_on_runs(raw, chunk.first_line, np.frombuffer(raw, np.uint8) > ord(" "))
        fields = _in_bulk(chunk, self.separator) or _row_by_row(chunk, self.separator)
        return fields._replace(texts=list(map(str.strip, fields.texts)))

    def split_only(self, chunk: Chunk, columns: Sequence[int], width: int) -> Spans | None:
        """Just some columns, row by row, if each line plainly has `width` fields."""
        raw = chunk.encoded()
        is_line_end, ends_cell = _ends(raw, self.separator)
        ends, n_lines = ends_cell.nonzero()[0], np.count_nonzero(is_line_end)
        is_plain = len(ends) == n_lines * width and is_line_end.take(ends[width - 1 :: width]).all()
        if self.separator == BLANKS or not is_plain:
            return None
        cells = (np.arange(n_lines)[:, None] * width + columns).reshape(-1)
        begins = ends.take(cells - 1) + 1
        begins[: int(columns[0] == 0)] = 0
        ends = ends.take(cells)
        if b'"' in raw:  # leave out the quotes around a cell; any others need the careful way
            byte = np.frombuffer(raw, np.uint8)
            is_quoted = (byte.take(begins) == ord('"')) & (byte.take(ends - 1) == ord('"'))
            begins, ends = begins + is_quoted, ends - is_quoted
        spans = Spans.of(raw, begins, ends)
        return None if b'"' in spans.joined else spans

    def whole_records(self, chunks: Iterator[Chunk]) -> Iterator[Chunk]:
        """The chunks, joined wherever one ends inside a quoted cell that has line breaks."""
        ends = re.escape(self.separator) + r"\n"
        up_to_open_quote = re.compile(rf'(?:[^"]++|(?<=[^{ends} ])"|{_QUOTED})*+')
        chunks = map(self.restated, chunks)
        for chunk in chunks:
            while self.separator != BLANKS:
                last_quote = chunk.text.rfind('"')
                if last_quote < 0 or chunk.text[last_quote - 1] not in f'\n{self.separator} "':
                    break  # such a quote opens no cell
                closed = up_to_open_quote.match(chunk.text)
                open_length = len(chunk.text) - closed.end() if closed else 0
                if not 0 < open_length <= csv.field_size_limit() or not (
                    more := next(chunks, None)
                ):
                    break
                chunk = chunk._replace(text=chunk.text + more.text)
            yield chunk


def _requoted(match: re.Match[str]) -> str:
    escapes = {"n": "\n", "t": "\t", "r": "\r"}
    text = re.sub(r"\\(.)", lambda escape: escapes.get(escape[1], escape[1]), match[1])
    return '"' + text.replace('"', '""') + '"'


def records(text: str, separator: str, strict: bool) -> Iterator[tuple[int, list[str]]]:
    """Each row of some text, with the number of lines before it."""
    if '" ' in text:  # blanks after a closing quote, which the csv module keeps or refuses
        text = re.sub(rf"(?<![^\n{re.escape(separator)}])( *{_QUOTED}) *", r"\1", text)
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


def _ends(raw: bytes, separator: str) -> tuple[Array, Array]:
    """Which bytes end a line, and which a cell, if quotes stand only around cells."""
    byte = np.frombuffer(raw, np.uint8)
    is_line_end = byte == ord("\n")
    ends_cell = is_line_end | (byte == ord(separator))
    if b'"' in raw:
        ends_cell &= ~inside_quotes(byte == ord('"'))
    return is_line_end, ends_cell


def _in_bulk(chunk: Chunk, separator: str) -> Fields | None:
    """Split as though quotes stood only around cells; None if that proves wrong."""
    raw = chunk.encoded()
    (is_line_end, ends_cell), has_quotes = _ends(raw, separator), b'"' in raw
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
