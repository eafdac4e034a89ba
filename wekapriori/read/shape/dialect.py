"""Find a text's separator and quotes, and split its first rows."""

import csv
import re
from collections import Counter
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from wekapriori.read.shape.sample import FEWEST_ROWS, MOST_CELLS, NUMBER, share
from wekapriori.read.text.chunks import Chunk
from wekapriori.read.text.delimited import BLANKS, IN_APOSTROPHES, WHOLE_LINES, Dialect, records

SEPARATORS = "\t;,|"
SPMF_NOTE = re.compile(r"(?m)^[@#%].*")

_LINES_JUDGED = 200
_LIST_LINE = re.compile(r"\s*[\[{].*[\]}],?\s*")


class Row(NamedTuple):
    line: int
    cells: list[str]


def is_spmf(text: str) -> bool:
    return bool(re.search(r"(?m)^@(?:CONVERTED_FROM|ITEM=)", text[:2000]))


def has_separator(text: str) -> bool:
    return any(separator in text for separator in SEPARATORS)


def find_dialect(text: str, is_basket_file: bool) -> Dialect:
    r"""The separator that parts the most lines, and best gives them one width.

    >>> find_dialect("Sales, May\n\nitem;price;n\ntea;2,5;1\nbun;1,5;2\n", False).separator
    ';'
    """
    lines = _lines(text)
    if share([_LIST_LINE.fullmatch(line) for line in lines]) > 0.8:
        return Dialect(WHOLE_LINES)
    if (
        re.fullmatch(r"[^\d\t;,]*\n(?:[-+]?[\d.]*(?:,\d+)?\??\n)*", "\n".join([*lines, ""]))
        and not is_basket_file
    ):
        return Dialect(";")  # one column, with decimal commas
    if share([re.fullmatch(r"[\d ]+:\d+:[\d ]+", line) for line in lines]) > 0.8 and " " in text:
        return Dialect(BLANKS, has_utilities=True)
    unparted = [line for line in lines if not has_separator(line.strip())]
    if len(unparted) > 0.8 * len(lines) and are_words_items(unparted, is_basket_file):
        return Dialect(BLANKS)
    dialects = [Dialect(s, _has_apostrophes(lines, s)) for s in SEPARATORS if s in text]
    scores = {dialect: _score(lines, dialect) if len(dialects) > 1 else () for dialect in dialects}
    best = max(dialects, key=scores.__getitem__, default=Dialect(BLANKS if is_basket_file else ","))
    only_ends_lines = best.separator == "\t" and not re.search(r"\S *\t[ \t]*\S", text)
    return Dialect(BLANKS) if is_basket_file and only_ends_lines else best


def are_words_items(lines: list[str], is_basket_file: bool) -> bool:
    """Whether blanks part items, and not the words of one item: the words then combine freely."""
    distinct = [line.split() for line in set(lines)]
    words = Counter(word for line in distinct for word in line)
    if any(line.startswith('"') for line in lines) or words.total() <= len(distinct):
        return False
    if share([NUMBER.fullmatch(word) for word in words]) > 0.9:
        return True
    least_length = 2 if is_basket_file else 2.5
    return words.total() > least_length * len(distinct) and words.total() > 3 * len(words)


def first_rows(chunk: Chunk, dialect: Dialect, most: int) -> list[Row]:
    """Reading the rows will name any fault, so here a fault just ends them."""
    text, rows, n_cells = dialect.restated(chunk).text, list[Row](), 0
    text = text.removesuffix(text.split("\n", most)[-1])
    if dialect.separator == BLANKS:
        split = enumerate(re.sub("[,;]", " ", line).split() for line in text.split("\n", most)[:-1])
    with suppress(csv.Error):
        for before, cells in islice(
            split
            if dialect.separator == BLANKS
            else records(text, dialect.separator, strict=False),
            most,
        ):
            rows.append(Row(chunk.first_line + before, [cell.strip() for cell in cells]))
            if (n_cells := n_cells + len(cells)) > MOST_CELLS and len(rows) >= FEWEST_ROWS:
                break
    return rows


def _lines(text: str) -> list[str]:
    lines = text.split("\n", _LINES_JUDGED)[:_LINES_JUDGED]
    return [line for line in lines if line.strip() and not line.startswith("```")]


def _score(lines: list[str], dialect: Dialect) -> tuple[float, int, bool]:
    top = Chunk("\n".join([*lines, ""]), 1)
    rows = [row.cells for row in first_rows(top, dialect, _LINES_JUDGED) if any(row.cells)]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    width, fitting = widths.most_common(1)[0] if widths else (1, 0)
    return (widths.total() + fitting) / max(len(rows), 1), width, dialect.separator == ","


def _has_apostrophes(lines: list[str], separator: str) -> bool:
    """Whether some cells stand in apostrophes, and no cell merely starts with one."""
    text, ends = "\n".join([*lines, ""]), re.escape(separator) + r"\n"
    if "'" not in text:
        return False
    rest, n_quoted = re.subn(rf"(?<![^{ends}]) *{IN_APOSTROPHES}(?= *[{ends}])", "_", text)
    return n_quoted > 0 and not re.search(rf"""(?<![^{ends}]) *['"]""", rest)
