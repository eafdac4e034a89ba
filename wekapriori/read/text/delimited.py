"""Split text into fields: at a separator by the quoting rules of CSV, or at blanks."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

import numpy as np

from wekapriori.base.arrays import Array
from wekapriori.base.errors import LineError
from wekapriori.read.cells import Texts
from wekapriori.read.text.chunks import Chunk
from wekapriori.read.text.fields import Fields, inside_quotes, split_on_runs

# Separators. Whole lines have none, and an exercise is restated with one between id and items.
BLANKS, WHOLE_LINES, EXERCISE = " ", "\x1f", "\x1e"

_QUOTED = r'"(?:[^"]++|"")*+"'
_QUOTED_CELL = re.compile(f" *{_QUOTED} *")
IN_APOSTROPHES = r"'((?:[^'\\\n]++|\\.)*+)'"

# As in "T100 = {a, b}", "1. a, b", "T2: a b" or "T3 10/15/99 <a, b>"
EXERCISE_LINE = re.compile(
    r"[ \t]*(?P<id>(?P<prefix>(?:T|TID|Tr|Trans|Transaction|Basket|Order|Customer|B)[ _#]{0,2})?"
    r"(?P<number>\d{1,9}))"
    r"(?P<mark>[ \t]*(?:(?(prefix):|:(?!\d))|[=|]|->|\u2192|[.)-](?=\s))[ \t]*|[ \t]+)"
    r"(?:(?:\d+/\d+/\d+|\d+(?=[ \t]+\{))[ \t]+)?"  # a date, or a second id
    r"(?P<bracket>[{(<\[])?(?P<items>[^\t|{}]*?)(?(bracket)[})>\]]?)[ \t,;.]*",
    re.IGNORECASE,
)


class Dialect(NamedTuple):
    separator: str
    has_apostrophes: bool = False  # Weka and Python quote so
    has_utilities: bool = False  # SPMF's "items:total:utilities"
    is_spmf: bool = False  # it has lines of notes
    is_markdown: bool = False

    def restated(self, chunk: Chunk) -> Chunk:
        """The chunk in plain CSV, and without the fence that a chat puts around it."""
        text = re.sub(r"(?m)^```\w*$", "", chunk.text) if "`" in chunk.text else chunk.text
        if self.is_spmf:
            text = re.sub(r"(?m)^[@#%].*", "", text)
        if self.is_markdown:
            text = without_borders(text)
        if self.separator == EXERCISE:
            text = _as_id_and_items(text)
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
        return _trimmed(fields)

    def split_only(
        self, chunk: Chunk, columns: Sequence[int], width: int
    ) -> tuple[Fields, Array] | None:
        """Just some columns, and each line's end, if each line plainly has `width` fields."""
        raw = chunk.encoded()
        is_line_end, ends_cell = _ends(raw, self.separator)
        ends, n_lines = ends_cell.nonzero()[0], np.count_nonzero(is_line_end)
        line_ends, rows = ends[width - 1 :: width].astype(np.int32), np.arange(n_lines)
        are_plain = len(ends) == n_lines * width and is_line_end.take(line_ends).all()
        if not are_plain or self.separator == BLANKS:
            return None
        cells = (rows[:, None] * width + columns).reshape(-1)
        begins = ends.take(cells - 1) + 1
        begins[: int(columns[0] == 0)] = 0
        ends = ends.take(cells)
        if b'"' in raw:  # leave out the quotes around a cell; any others need the careful way
            byte = np.frombuffer(raw, np.uint8)
            is_quoted = (byte.take(begins) == ord('"')) & (byte.take(ends - 1) == ord('"'))
            begins, ends = begins + is_quoted, ends - is_quoted
        row_ends = (rows + 1) * len(columns)
        fields = Fields.of_spans(raw, begins, ends, row_ends, chunk.first_line + rows)
        return None if b'"' in cast(Texts, fields.values).joined else (_trimmed(fields), line_ends)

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
                may_go_on = 0 < open_length <= csv.field_size_limit()
                if not (may_go_on and (more := next(chunks, None))):
                    break
                chunk = chunk._replace(text=chunk.text + more.text)
            yield chunk


def without_borders(text: str) -> str:
    """A Markdown table without its outer bars and the rule below its header."""
    return re.sub(r"(?m)^ *\|[-:| ]*-[-:| ]*$|^ *\||\| *$", "", text)


def _as_id_and_items(text: str) -> str:
    """Each transaction of an exercise with its cells apart. What is above the first goes blank."""
    lines = [(EXERCISE_LINE.fullmatch(line), line) for line in text.split("\n")]
    first = next((at for at, (match, _) in enumerate(lines) if match), 0)
    parts = [(m["id"], m["items"]) if m else ("", line) for m, line in lines[first:]]
    between = "[,;]" if any(re.search("[,;]", items) for _, items in parts) else " +"
    return "\n" * first + "\n".join(
        EXERCISE.join([id, *re.split(between, items.strip())]) if id or items.strip() else ""
        for id, items in parts
    )


def _trimmed(fields: Fields) -> Fields:
    """Without blanks around the fields, which most files do not have."""
    values = fields.values
    if isinstance(values, Texts):
        byte, (begins, ends) = np.frombuffer(values.joined, np.uint8), values.spans
        edges = byte.take(np.append(begins, ends - 1))
        if not ((edges > 0) & (edges <= ord(" ")) | (edges > 127)).any():
            return fields
    return fields._replace(values=Texts.of(map(str.strip, fields.texts)))


def _requoted(match: re.Match[str]) -> str:
    escapes = {"n": "\n", "t": "\t", "r": "\r"}
    text = re.sub(r"\\(.)", lambda escape: escapes.get(escape[1], escape[1]), match[1])
    return '"' + text.replace('"', '""') + '"'


def csv_rows(text: str, separator: str, strict: bool) -> Iterator[tuple[int, list[str]]]:
    """Each row of some text, with the number of lines before it."""
    if '" ' in text:  # blanks after a closing quote, which the csv module keeps or refuses
        text = re.sub(rf"(?<![^\n{re.escape(separator)}])( *{_QUOTED}) *", r"\1", text)
    stream = io.StringIO(text)
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=True, strict=strict)
    lines_before = 0
    try:
        for row in reader:
            yield lines_before, row
            lines_before = reader.line_num
    except csv.Error as error:
        raise csv.Error(lines_before, str(error)) from None


def _row_by_row(chunk: Chunk, separator: str) -> Fields:
    try:
        rows = list(csv_rows(chunk.text, separator, strict=True))
    except csv.Error as error:
        lines_before, cause = error.args
        problem = f"a quote is not closed at the end of its cell, or a cell is too long ({cause})"
        line = chunk.first_line + lines_before
        raise LineError(line, f'{problem}; write " as "" in quotes') from None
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
    if not has_quotes:
        return fields
    if not all(_QUOTED_CELL.fullmatch(text) for text in fields.texts if '"' in text):
        return None
    bare = (t.strip()[1:-1].replace('""', '"') if '"' in t else t for t in fields.texts)
    return fields._replace(values=Texts.of(bare))
