"""The signs of a table of counts, in which a row stands for many cases."""

import math
import re

import numpy as np

from wekapriori.base.arrays import distinct_rows
from wekapriori.base.data import column_about
from wekapriori.base.errors import InputError
from wekapriori.base.names import as_list
from wekapriori.read.guess.evidence import Evidence, Profile
from wekapriori.read.guess.logs import columns_of_a_log, names_a_key
from wekapriori.read.request import all_positions, one_column

_COUNT = re.compile(r"freq|frequency|counts?|n|(?:number|no|n) of \w+")
_MOST_IN_A_CROSS_TABLE, _MOST_CELLS = 5, 1000


def count_column(evidence: Evidence) -> Profile | None:
    """The one that is named or saved, or else the one that shows the sign."""
    request, given, names = evidence.request, evidence.options.count_column, evidence.grid.names
    if given is None and request.saved:
        is_there = request.saved.count_column in names and not request.every_row
        given = request.saved.count_column if is_there else "none"
    if given is not None:
        position = None if given == "none" else one_column(given, names, "count_column")
        return None if position is None else evidence.all_columns[position]
    if request.names_a_layout and evidence.options.layout != "table":
        return None
    if evidence.options.as_is or evidence.grid.is_declared or columns_of_a_log(names):
        return None
    return next((column for column in evidence.columns if _counts_the_rest(column, evidence)), None)


def _counts_the_rest(column: Profile, evidence: Evidence) -> bool:
    """It is named so, holds counts, and no option has another use for it."""
    request, name = evidence.request, column.title
    if not _COUNT.fullmatch(column.words) or request.mentions(name):
        return False
    is_ignored = column.position in all_positions(request.options.ignore, evidence.grid.names)
    texts = (*request.spoken_of, *as_list(request.options.where))
    if is_ignored or any(column_about(text, [name]) for text in texts):
        return False
    return _are_counts(column) and column.n_distinct > 2 and _are_crossed(column, evidence)


def may_count_the_rest(evidence: Evidence, is_table: bool) -> Profile | None:
    """The last column, if it has only one of the two signs: its name, or the crossed labels."""
    last = evidence.columns[-1]
    if not (last.name and last.n_rows <= _MOST_CELLS and _are_counts(last) and last.n_distinct > 2):
        return None
    is_so = _are_crossed(last, evidence) if is_table else _COUNT.fullmatch(last.words)
    return last if is_so else None


def _are_counts(column: Profile) -> bool:
    return column.is_whole and not column.has_blanks and column.numbers.min() >= 0


def _are_crossed(column: Profile, evidence: Evidence) -> bool:
    """The other columns, but for an index, have most combinations of their labels, each once."""
    others = [c for c in evidence.columns if c is not column and not c.all_differ]
    is_factor = (not (c.is_dates or c.is_measure or names_a_key(c)) for c in others)
    if len(others) < 2 or len(others) < len(evidence.columns) - 2 or not all(is_factor):
        return False
    if math.prod(c.n_distinct for c in others) > 2 * column.n_rows:
        return False
    codes = np.column_stack([c.cells.distinct().codes for c in others])
    return len(distinct_rows(codes)[0]) == column.n_rows


def a_cross_table(evidence: Evidence) -> None:
    """A few labels down the side and across the top, with counts between them, cannot be mined."""
    side, *cells = evidence.columns
    is_small = all(1 < n <= _MOST_IN_A_CROSS_TABLE for n in (len(cells), side.n_rows))
    if not (is_small and evidence.has_header) or evidence.request.like:
        return
    has_corner = not side.name or "\\" in side.name or cells[-1].words in ("total", "sum")
    are_counts = all(map(_are_counts, cells))
    if not (has_corner and are_counts and side.all_differ and not side.is_numbers):
        return
    if max(column.numbers.max() for column in cells) >= 10:
        raise InputError(
            "this looks like a cross table of counts; write a line for each of its cells, such as "
            "tea,coffee,150 under the header row,column,count, or give `layout='table'`"
        )
