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
from wekapriori.read.text.fields import Fields, inside_quotes, split_on_runs

BLANKS, WHOLE_LINES = " ", "\x1f"  # as separators

_QUOTED = r'"(?:[^"]++|"")*+"'
_QUOTED_CELL = re.compile(f" *{_QUOTED} *")
IN_APOSTROPHES = r"'((?:[^'\\\n]++|\\.)*+)'"


class Dialect(NamedTuple):
    separator: str
    has_apostrophes: bool = False  # Weka and Python quote so

    def restated(self, chunk: Chunk) -> Chunk:
        """The chunk in plain CSV, and without the fence that a chat puts around it."""
        text = re.sub(r"(?m)^```\w*$", "", chunk.text) if "`" in chunk.text else chunk.text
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

    def split_only(self, chunk: Chunk, columns: Sequence[int], width: int) -> Fields | None:
        """Just some columns, if each line plainly has `width` fields; the others cost little."""
        fields = (
            None if self.separator == BLANKS else _in_bulk(chunk, self.separator, columns, width)
        )
        return fields and fields._replace(texts=list(map(str.strip, fields.texts)))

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


def _in_bulk(
    chunk: Chunk, separator: str, columns: Sequence[int] | None = None, width: int = 0
) -> Fields | None:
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
    if columns is None:
        line_ends = is_line_end.nonzero()[0]
        ends_row = ends_cell.take(line_ends).nonzero()[0]
        lines = chunk.first_line + np.append(0, ends_row + 1)[:-1]
        row_ends = ends.searchsorted(line_ends.take(ends_row)) + 1
        begins = np.append(0, ends + 1)[:-1]
    else:
        n_lines = np.count_nonzero(is_line_end)
        if len(ends) != n_lines * width or not is_line_end.take(ends[width - 1 :: width]).all():
            return None
        cells: Array = (np.arange(n_lines)[:, None] * width + columns).reshape(-1)
        begins, ends = np.where(cells > 0, ends.take(cells - 1) + 1, 0), ends.take(cells)
        lines, row_ends = (
            chunk.first_line + np.arange(n_lines),
            np.arange(1, n_lines + 1) * len(columns),
        )
    fields = Fields.of_spans(raw, begins, ends, row_ends, lines)
    for position, text in enumerate(fields.texts) if has_quotes else ():
        if '"' in text:
            if not _QUOTED_CELL.fullmatch(text):
                return None
            fields.texts[position] = text.strip()[1:-1].replace('""', '"')
    return fields
