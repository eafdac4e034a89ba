"""Tell the first rows that are no data: titles, the header, and units below it."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from wekapriori.base.arrays import share
from wekapriori.base.errors import InputError, shown
from wekapriori.base.items import Items
from wekapriori.base.names import as_list
from wekapriori.read import grammar
from wekapriori.read.cells import Texts
from wekapriori.read.guess import slots
from wekapriori.read.guess.evidence import (
    SAMPLED_ROWS,
    Evidence,
    Profile,
    numbered_run,
    spread,
    words_of,
)
from wekapriori.read.guess.saved import is_saved_heading, share_known
from wekapriori.read.marks import ANSWERS, TRUTHS, marks
from wekapriori.read.request import Request
from wekapriori.read.text.dialect import Row

_MOST_TITLE_ROWS, _MOST_VOTES = 12, 60


_HEADING = re.compile(
    r"(?:(?:list of|purchased|bought) )?"
    r"(?:item|product|basket|transaction|purchase|article|order|tid|id)"
    r" ?s?(?: ?(?:id|no|list|set|name|purchased|bought)s?)?"
)


_ITEM_IN_LIST = r"""[^\s,;|\[\]{}'"](?:[^,;|\[\]{}'"]*[^\s,;|\[\]{}'"])?"""


_ORANGE_TYPES = {"d", "c", "s", "t", "discrete", "continuous", "string", "time"}
_ORANGE_FLAGS = {"", "class", "meta", "ignore", "weight", "c", "m", "i", "w"}


class Header(NamedTuple):
    cells: tuple[str, ...]  # none if the first row is data
    first_line: int  # of the data
    further: tuple[tuple[str, ...], ...] = ()  # rows of units and the like
    recurs: bool = False  # its cells are data too, so a row like it is no repeat of it
    notes: tuple[str, ...] = ()


class _Top:
    """A row that may be the header, and the rows below it."""

    def __init__(
        self, rows: list[Row], later: list[list[str]], request: Request, says_baskets: bool
    ) -> None:
        self.request, self.options, self.says_baskets = request, request.options, says_baskets
        self.first, *below = (row.cells for row in rows)
        below += later
        repeats = [row for row in below if sorted(row) == sorted(self.first)]
        if later or 10 * len(repeats) < len(below):
            below = [row for row in below if row not in repeats]
        self.rows = below[:SAMPLED_ROWS]

    @cached_property
    def body(self) -> Evidence:
        return Evidence.of_rows(self.rows)

    @cached_property
    def raggedness(self) -> float:
        lengths = Counter(map(len, [self.first, *self.rows]))
        return 1 - max(lengths.values()) / lengths.total()

    @property
    def is_told_baskets(self) -> bool:
        layout = self.options.layout
        is_told = layout == "baskets" or (self.says_baskets and not layout)
        return is_told and not (self.request.needs_table or as_list(self.options.basket))

    @property
    def recurs_below(self) -> bool:
        return not ({*self.first} - grammar.UNFILLED_TEXTS).isdisjoint(self.body.texts)

    @cached_property
    def are_baskets(self) -> bool:
        is_settled = self.is_told_baskets or self.options.layout or self.request.needs_table
        if is_settled or len(self.rows) < 2:
            return self.is_told_baskets
        is_full = self.raggedness < 0.3 and "" not in self.first[1:]
        if is_full and not self.recurs_below:
            return False
        return bool(slots.items_in_slots(self.body) or slots.a_column_for_each_name(self.body))

    @cached_property
    def votes(self) -> list[int]:
        pairs = list(zip(self.first, self.body.columns))
        return [_vote(*pairs[at]) for at in spread(len(pairs), _MOST_VOTES).tolist()]


# Each sign says whether the first row is a header, or with None that it cannot tell.


def as_for_the_saved_data(top: _Top) -> bool | None:
    if (items := top.request.like) is None:
        return None
    if is_saved_heading(items, top.first):
        return True
    if not items.are_baskets:
        return None if items.schema.has_header else 2 in top.votes
    if share_known(items, top.first):
        return _heads_a_sheet(top, items)
    is_worded_so = any(_HEADING.fullmatch(words_of(cell)) for cell in top.first)
    return is_worded_so or 2 in top.votes or bool(numbered_names(top))


def _heads_a_sheet(top: _Top, items: Items) -> bool:
    """A row of known items is a basket, unless each stands above marks or above its own name."""
    if top.raggedness:
        return False
    cells = [cell for row in top.rows for cell in row if cell]
    if share_known(items, cells) < 0.5:
        return share((marks(Texts.of(cells)) >= 0).tolist()) > 0.5
    return all(top.first) and len(top.rows) > 8 and bool(slots.a_column_for_each_name(top.body))


def numbered_names(top: _Top) -> bool | None:
    """Item1, Item2, Item3; or 0, 1, 2 as pandas names the columns."""
    first, run, width = top.first, numbered_run(top.first)[1], len(top.body.columns)
    if not (top.rows and run):
        return None
    if not first[run[0]].isdecimal():
        least = width / 2 if top.are_baskets else min(max(len(first) - 1, 3), 6)
        return (len(run) >= least and not (top.are_baskets and top.recurs_below)) or None
    if not top.are_baskets:
        return len(run) >= min(max(len(first) - 1, 3), 6) or None
    is_padded = first[run[0]] == "0" and "" in top.body.texts and not top.raggedness
    below = top.body.columns[min(run[0], width - 1)]
    is_no_basket = not first[0] or is_padded or not below.is_numbers
    return (len(run) >= width - 1 and first[run[0]] in ("0", "1") and is_no_basket) or None


def a_table_with_stray_separators(top: _Top) -> bool | None:
    """No row is shorter than the first, and all end in a few values that stand nowhere else."""
    width, rows = len(top.first), top.rows
    is_ragged = width >= 2 and len(rows) >= 8 and top.raggedness
    if not is_ragged or min(map(len, rows)) < width or top.recurs_below:
        return None
    last = {row[-1] for row in rows}
    are_few = "" not in last and 4 * len(last) <= len(rows)
    return (are_few and all(last.isdisjoint(row[:-1]) for row in rows)) or None


def names_above_a_table(top: _Top) -> bool | None:
    """The first row neither has the kind of the columns below it, nor recurs in them."""
    is_header = len(top.rows) < 3 or max(top.votes, default=2) == 2 or sum(top.votes) >= 0
    if not top.are_baskets:
        return is_header
    is_rectangle = top.raggedness < 0.02 and len(top.rows) >= 8 and len(top.first) > 1
    if top.is_told_baskets:
        is_table = is_rectangle and not top.options.layout
        return (is_table and is_header and not top.recurs_below) or None
    has_a_column_for_each = all(len(column.filled) <= 1 for column in top.body.columns[1:])
    return (is_header and has_a_column_for_each and top.first not in top.rows) or None


def a_heading_above_baskets(top: _Top) -> bool | None:
    """A word such as Items, or a word above ids. A row that shares an item is a basket."""
    cells = {cell.lower() for cell in top.first if cell not in grammar.UNFILLED_TEXTS}
    if not top.rows or not cells.isdisjoint(map(str.lower, top.body.texts)):
        return False
    ids = top.body.columns[0]
    is_above_ids = ids.is_numbers or ids.counts_from is not None
    is_worded_so = any(_HEADING.fullmatch(words_of(cell)) for cell in top.first)
    return is_worded_so or (is_above_ids and not re.search(r"\d", top.first[0])) or None


def a_basket_of_rare_items(top: _Top) -> bool | None:
    """Where many items occur only once, a first row of such items is no surprise."""
    counts = Counter(cell for row in top.rows for cell in row if cell not in grammar.UNFILLED_TEXTS)
    n_seen_once = sum(count == 1 for count in counts.values())
    chance_of_a_new_item = (n_seen_once + 1) / max(counts.total(), 1)
    is_likely = chance_of_a_new_item ** sum(map(bool, top.first)) >= 0.006
    return False if is_likely or top.is_told_baskets else None


HEADER_SIGNS = [
    as_for_the_saved_data,
    numbered_names,
    a_table_with_stray_separators,
    names_above_a_table,
    a_heading_above_baskets,
    a_basket_of_rare_items,
]


def find_header(
    rows: list[Row], later: list[list[str]], request: Request, says_baskets: bool
) -> Header:
    """`rows` are the first of the first file, and `later` those of further files."""
    filled = [row for row in rows if any(row.cells)]
    if not filled:
        raise InputError("there are no data rows")
    n_titles, top = _below_titles(rows, lambda n: _Top(filled[n:], later, request, says_baskets))
    title = next(filter(None, filled[0].cells))
    notes = [f"the title {shown(title)} was left out"] if n_titles else []
    if not _has_header(top):
        return Header((), filled[n_titles].line, notes=tuple(notes))
    last, cells, further = filled[n_titles], top.first, list[tuple[str, ...]]()
    for n_above, row in enumerate(filled[n_titles + 1 : n_titles + 3], 1):
        data = top.rows[n_above + 1 :]
        if request.options.as_is or not _is_further_header(row.cells, data, further, request):
            break
        last = row
        if _groups_the_columns(cells, row.cells) and not _are_orange_types(row.cells):
            notes.append(
                f"line {row.line} was taken as the header, below one that groups the columns"
            )
            cells = [cell or above for cell, above in zip(row.cells, cells)]
        else:
            notes.append(f"line {row.line}, which holds units or a second header, was left out")
            further.append(tuple(row.cells))
    below = [row.line for row in rows if row.line > last.line]
    recurs = all(cell in top.body.sampled(c) for cell, c in zip(cells, top.body.columns) if cell)
    first_line = below[0] if below else last.line + 1
    return Header(tuple(cells), first_line, tuple(further), recurs, tuple(notes))


def _guess(top: _Top) -> bool | None:
    return next((verdict for sign in HEADER_SIGNS if (verdict := sign(top)) is not None), None)


def _has_header(top: _Top) -> bool:
    if top.options.header is not None:
        return top.options.header
    if top.options.count_column in top.first and top.options.count_column != "none":
        return True
    if top.options.as_is and not top.request.like:
        return not top.is_told_baskets
    if (verdict := _guess(top)) is None:
        raise InputError(
            f"the first line, {shown(', '.join(filter(None, top.first)))}, may be a heading or a "
            "basket; give `header=True` or `header=False`"
        )
    return verdict


def _below_titles(rows: list[Row], top_below: Callable[[int], _Top]) -> tuple[int, _Top]:
    """How many rows are titles or comments. Short rows above baskets are baskets or a heading."""
    filled, whole = [row for row in rows if any(row.cells)], top_below(0)
    for at, row in enumerate(filled[: _MOST_TITLE_ROWS + 1]):
        if whole.request.like and is_saved_heading(whole.request.like, row.cells):
            return at, top_below(at)
    if n_comments := next((at for at, row in enumerate(filled) if not _is_comment(row.cells)), 0):
        return n_comments, top_below(n_comments)
    if not (n_titles := _n_title_rows([row.cells for row in rows])):
        return 0, whole
    top = top_below(n_titles)
    is_set_off = filled[n_titles].line - filled[n_titles - 1].line > 1 and not top.says_baskets
    may_be_data = top.are_baskets or len(filled[0].cells) > 1 or top.request.like
    return (0, whole) if may_be_data and not is_set_off and not _guess(top) else (n_titles, top)


def _is_comment(cells: list[str]) -> bool:
    """A lone # between separators is a column's name."""
    return cells[0].startswith("# ") or cells[0] == "sep=" or cells == ["#"]


def _n_title_rows(rows: Sequence[Sequence[str]]) -> int:
    """A title is a few rows of one cell each, or of few cells with a blank row below."""
    filled = [row for row in rows if any(row)]
    if len(filled) < 3:
        return 0
    width = Counter(map(len, filled[len(filled) // 2 :])).most_common(1)[0][0]
    below = set().union(*filled[_MOST_TITLE_ROWS:] or filled[-2:])
    titles = seen = 0
    for row in rows:
        if not any(row):
            titles = seen
            continue
        is_lone = not any(row[1:])
        is_short = is_lone or 2 * sum(map(bool, row)) <= width or row[0].endswith(":")
        if seen == _MOST_TITLE_ROWS or not is_short or (row[0] and row[0] in below):
            break
        seen += 1
        titles += is_lone and titles == seen - 1
    else:
        return 0
    return titles if len(filled[titles]) > 1 else 0


def _vote(cell: str, column: Profile) -> int:
    """2 if the cell is surely a heading, 1 if likely, -1 if it is likely data."""
    value, traits = grammar.examine(cell)
    if traits & grammar.UNFILLED or not column.n_filled:
        return 0
    if column.is_dates:
        return -1 if traits & (grammar.DATE | grammar.TIME | grammar.LOCAL_DATE) else 2
    if not column.is_numbers:
        return _vote_above_words(cell, column)
    if not traits & grammar.NUMBER:
        return 0 if traits & grammar.DASH else 2
    reach = 3 * (np.ptp(column.numbers) + 1)
    is_near = column.numbers.min() - reach <= value <= column.numbers.max() + reach
    is_like_a_year = column.is_whole and value.is_integer() and not is_near
    return 1 if is_like_a_year else -1


def _vote_above_words(cell: str, column: Profile) -> int:
    text = "|".join(column.counts)
    are_lists = len(re.findall("[,;|]", text)) > 1.3 * len(column.counts)
    if are_lists and {*re.findall(_ITEM_IN_LIST, text)} & {*re.findall(_ITEM_IN_LIST, cell)}:
        return -1
    patterns = {re.sub(r"\d+", "0", code) for code in (cell, *column.counts)}
    if len(patterns) == 1 < len(column.counts):
        return -1  # B7 above B8 and B9
    if cell in column.counts:
        is_alone = len(column.counts) == 1 and column.has_blanks
        is_its_own_mark = is_alone and cell.lower() not in TRUTHS | ANSWERS
        return 1 if is_its_own_mark else -1
    return int(2 * column.n_distinct <= column.n_filled or bool(_HEADING.fullmatch(words_of(cell))))


def _is_further_header(
    row: list[str], below: list[list[str]], earlier: list[tuple[str, ...]], request: Request
) -> bool:
    saved = request.saved
    if saved and saved.further_headers is not None and not saved.is_declared:
        return tuple(row) in saved.further_headers
    are_flags = earlier and _are_orange_types(earlier[0]) and {*row} <= _ORANGE_FLAGS
    if are_flags or _are_orange_types(row):
        return {*row[:2]}.intersection(chain(*below)) <= {""}
    return _are_units(row, below, needs_numbers=bool(saved))


def _are_units(row: list[str], below: list[list[str]], needs_numbers: bool) -> bool:
    """Units or descriptions: words above numbers or few labels, and nothing that recurs below."""
    traits = [grammar.examine(cell)[1] for cell in row]
    if len(row) < 2 or len(below) < 5 or any(each & grammar.NUMBER for each in traits):
        return False
    if not "".join(row).strip("-") and not needs_numbers:  # dashes say that there is no unit
        return any(row)
    words = [(at, cell) for at, cell in enumerate(row) if traits[at] & grammar.WORD][:_MOST_VOTES]
    if any(other[at : at + 1] == [cell] for at, cell in words for other in below):
        return False
    body = Evidence.of_rows(below[:100])
    columns = [body.columns[at] for at, _ in words if at < len(body.columns)]
    if any(column.is_numbers and column.n_distinct > 1 for column in columns):
        return True
    return not needs_numbers and sum(5 * c.n_distinct <= c.n_rows for c in columns) >= 3


def _are_orange_types(row: Sequence[str]) -> bool:
    """Orange's .tab files have a row of types, and then one of flags."""
    are_types = all(cell in _ORANGE_TYPES or " " in cell for cell in row)  # or lists of labels
    return are_types and len(row) > 1 and not {"d", "discrete", "continuous"}.isdisjoint(row)


def _groups_the_columns(upper: list[str], lower: list[str]) -> bool:
    fills_a_gap = any(cell and not above for cell, above in zip(lower, upper))
    return fills_a_gap or len(set(upper)) < len(set(lower)) / 2
