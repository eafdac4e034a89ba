"""The signs of a basket to a row, as a list in one cell."""

import re
from collections import Counter

from wekapriori.read.baskets import BRACKETS, items_in
from wekapriori.read.shape import Reading
from wekapriori.read.shape.sample import ITEM_WORD, Profile, share

_SEPARATORS = ",;|\u3001\uff0c"
_MOST_COLUMNS = 50


def find_lists(columns: list[Profile]) -> Reading | None:
    """A column of lists, if all others are aside or its name says that it holds the items."""
    for column in columns if len(columns) < _MOST_COLUMNS else ():
        others = [other for other in columns if other is not column]
        has_only_an_id = len(others) == 1 and others[0].is_whole
        is_alone = len(column.cells) >= 4 and (has_only_an_id or all(c.is_aside for c in others))
        is_named = re.search(rf"\b{ITEM_WORD.pattern}(?:list)?\b", column.words)
        if (is_alone or is_named) and (separator := list_separator(column, is_alone)):
            ids = [c.position for c in others if c.all_differ and not c.is_moments][:1]
            return Reading("lists", (column.position,), tuple(ids), separator)
    return None


def list_separator(column: Profile, may_be_blanks: bool) -> str | None:
    """What parts the items, if the column holds lists."""
    cells = list(column.counts)
    has_decimal_commas = column.is_numbers and all(cell.count(",") < 2 for cell in cells)
    if not cells or has_decimal_commas or column.is_moments:
        return None
    used = [separator for separator in _SEPARATORS if any(separator in cell for cell in cells)]
    used.sort(key=lambda separator: -sum(separator in cell for cell in cells))
    if all(map(BRACKETS.fullmatch, cells)):
        are_intervals = any(cell[0] + cell[-1] in ("(]", "[)") for cell in cells)
        return None if are_intervals else [*used, " "][0]
    has_many_words = sum(cell.count(" ") for cell in cells) > 1.5 * len(cells)
    if may_be_blanks and has_many_words and 2 * len(cells) > len(column.cells):
        used.append(" ")
    return next((separator for separator in used if _items_move(cells, separator)), None)


def _items_move(cells: list[str], separator: str) -> bool:
    """Items recur in other places of other lists, as the parts of "Austin, TX" do not."""
    lists = [items_in(cell, separator) for cell in cells]
    places = Counter(item for item, _ in {(i, at) for own in lists for at, i in enumerate(own)})
    moving = share([places[item] > 1 for own in lists for item in own])
    least = 0.6 if separator == " " else 0.3 if len(cells) < 200 else 0.1
    return share([len(own) > 1 for own in lists]) >= 0.2 and moving >= least
