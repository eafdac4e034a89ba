"""Find how a text is written: its separator, its quotes, or one of a few notations of baskets."""

import csv
import re
from collections import Counter
from contextlib import suppress
from itertools import islice, pairwise
from typing import NamedTuple

from wekapriori.base.arrays import share
from wekapriori.base.errors import InputError
from wekapriori.read.grammar import NUMBER, examine
from wekapriori.read.text.chunks import Chunk
from wekapriori.read.text.delimited import (
    BLANKS,
    EXERCISE,
    EXERCISE_LINE,
    IN_APOSTROPHES,
    WHOLE_LINES,
    Dialect,
    csv_rows,
    without_borders,
)

SEPARATORS = "\t;,|"
_LINES_JUDGED, _MOST_CELLS, _FEWEST_ROWS = 200, 3000, 60
_LIST_LINE = re.compile(r"\s*[\[{].*[\]}],?\s*")
_EXERCISE_HEADING = re.compile(
    r"(?i)\W*(?:t.?id|id|trans\w*|order|basket|no|customer)\b[^,;]*(?:item|product|bought)[^,;]*"
)


class Row(NamedTuple):
    line: int
    cells: list[str]


def lists_as_python_prints_them(lines: list[str], is_basket_file: bool) -> Dialect | None:
    return Dialect(WHOLE_LINES) if share([*map(_LIST_LINE.fullmatch, lines)]) > 0.8 else None


def exercise(lines: list[str], is_basket_file: bool) -> Dialect | None:
    """Each line has its own id, then something that no separator of cells is, and then items."""
    headings = [at for at, line in enumerate(lines[:3]) if _EXERCISE_HEADING.fullmatch(line)]
    body = lines[headings[-1] + 1 :] if headings else lines
    found = [match for line in body if (match := EXERCISE_LINE.fullmatch(line))]
    if len(found) < max(len(body), 2) or not _have_their_own_ids(found):
        return None
    has_lists = any(match["bracket"] or re.search("[,;]", match["items"]) for match in found)
    is_listed = has_lists or _have_blanks_between([match["items"] for match in found])
    says_items = any(re.search("(?i)items|bought", lines[at]) for at in headings)
    if is_listed and (says_items or all(map(_is_marked_as_id, found))):
        return Dialect(EXERCISE)
    return Dialect(EXERCISE) if has_lists and (headings or _count_up(found)) else None


def _count_up(lines: list[re.Match[str]]) -> bool:
    numbers = sorted(int(line["number"]) for line in lines)
    return len({b - a for a, b in pairwise(numbers)}) == 1


def _have_their_own_ids(lines: list[re.Match[str]]) -> bool:
    """In a log they recur. Beside sets in braces they may too, and one may be a slip of the pen."""
    n_repeats = len(lines) - len({line["number"] for line in lines})
    has_lists = share(["," in line["items"] for line in lines]) > 0.5
    may_slip = has_lists and len(lines) > 3 and all(line["prefix"] for line in lines)
    return n_repeats <= may_slip or all(line["bracket"] == "{" for line in lines)


def _is_marked_as_id(line: re.Match[str]) -> bool:
    return bool(line["prefix"] or line["mark"].strip(" \t|"))


def _have_blanks_between(lists: list[str]) -> bool:
    are_plain_words = not re.search(r"[^\w .'-]", "".join(lists))
    return are_plain_words and any(" " in each.strip() for each in lists)


def one_column_with_decimal_commas(lines: list[str], is_basket_file: bool) -> Dialect | None:
    is_so = re.fullmatch(r"[^\d\t;,]*\n(?:[-+]?[\d.]*(?:,\d+)?\??\n)*", "\n".join([*lines, ""]))
    return Dialect(";") if is_so and not is_basket_file else None


def items_with_utilities(lines: list[str], is_basket_file: bool) -> Dialect | None:
    """SPMF's "items:total:utilities"."""
    is_so = share([re.fullmatch(r"[\d ]+:\d+:[\d ]+", line) for line in lines]) > 0.8
    return Dialect(BLANKS, has_utilities=True) if is_so and " " in "".join(lines) else None


def items_between_blanks(lines: list[str], is_basket_file: bool) -> Dialect | None:
    unparted = [line for line in lines if not has_separator(line.strip())]
    is_so = len(unparted) > 0.8 * len(lines) and are_words_items(unparted, is_basket_file)
    return Dialect(BLANKS) if is_so else None


DIALECT_SIGNS = [
    lists_as_python_prints_them,
    items_with_utilities,
    exercise,
    one_column_with_decimal_commas,
    items_between_blanks,
]


def find_dialect(text: str, is_basket_file: bool) -> Dialect:
    r"""The first notation whose sign the text shows, or else its likeliest separator.

    >>> find_dialect("Sales, May\n\nitem;price;n\ntea;2,5;1\nbun;1,5;2\n", False).separator
    ';'
    """
    if re.search(r"(?m)^@(?:CONVERTED_FROM|ITEM=)", text[:2000]):
        return Dialect(BLANKS, has_utilities=True, is_spmf=True)
    is_markdown = bool(re.search(r"(?m)^ *\|[: ]*-[-:| ]*\| *$", text[:2000]))
    text = without_borders(text) if is_markdown else text
    top = text.split("\n", _LINES_JUDGED)[:_LINES_JUDGED]
    lines = [line for line in top if line.strip() and not line.startswith("```")]
    if share([line.rstrip().endswith("-1 -2") for line in lines]) > 0.8:
        raise InputError(
            "these are SPMF's sequences, in which -1 and -2 are separators; a sequence is no basket"
        )
    found = next(filter(None, (sign(lines, is_basket_file) for sign in DIALECT_SIGNS)), None)
    found = found or (Dialect("|") if is_markdown else _by_separator(text, lines, is_basket_file))
    return found._replace(is_markdown=is_markdown)


def _by_separator(text: str, lines: list[str], is_basket_file: bool) -> Dialect:
    """The separator that parts the most lines, and best gives them one width."""
    dialects = [Dialect(s, _has_apostrophes(lines, s)) for s in SEPARATORS if s in text]
    scores = {dialect: _score(lines, dialect) if len(dialects) > 1 else () for dialect in dialects}
    best = max(dialects, key=scores.__getitem__, default=Dialect(BLANKS if is_basket_file else ","))
    only_ends_lines = best.separator == "\t" and not re.search(r"\S *\t[ \t]*\S", text)
    return Dialect(BLANKS) if is_basket_file and only_ends_lines else best


def has_separator(text: str) -> bool:
    return any(separator in text for separator in SEPARATORS)


def are_words_items(lines: list[str], is_basket_file: bool) -> bool:
    """Whether blanks part items, and not the words of one item: the words then combine freely."""
    distinct = [line.split() for line in set(lines)]
    words = Counter(word for line in distinct for word in line)
    if any(line.startswith('"') for line in lines) or words.total() <= len(distinct):
        return False
    if share([examine(word)[1] & NUMBER for word in words]) > 0.9:
        return True
    least_length = 2 if is_basket_file else 2.5
    return words.total() > least_length * len(distinct) and words.total() > 3 * len(words)


def first_rows(chunk: Chunk, dialect: Dialect, most: int) -> list[Row]:
    """Reading the rows will name any fault, so here a fault just ends them."""
    text, rows, n_cells = dialect.restated(chunk).text, list[Row](), 0
    text = text.removesuffix(text.split("\n", most)[-1])
    split = csv_rows(text, dialect.separator, strict=False)
    if dialect.separator == BLANKS:
        split = enumerate(re.sub("[,;]", " ", line).split() for line in text.split("\n", most)[:-1])
    with suppress(csv.Error):
        for before, cells in islice(split, most):
            rows.append(Row(chunk.first_line + before, [cell.strip() for cell in cells]))
            if (n_cells := n_cells + len(cells)) > _MOST_CELLS and len(rows) >= _FEWEST_ROWS:
                break
    return rows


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
