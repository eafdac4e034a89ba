"""The signs of cells that list several things: a basket's items, or a survey's choices."""

import re

from wekapriori.base.arrays import share
from wekapriori.base.errors import InputError, shown
from wekapriori.read import grammar
from wekapriori.read.guess.evidence import ITEM_WORD, Evidence, Profile, Reading, places_of
from wekapriori.read.marks import BRACKETS, items_in
from wekapriori.read.request import listed

_SEPARATORS = ",;|\u3001\uff0c"
_MOST_COLUMNS = 50
_NAMES_ITEMS = re.compile(
    rf"(?:.* )?(?:{ITEM_WORD.pattern}(?: ?(?:list|set|id|name|code)s?)?|bought|purchased)"
)


def lists_in_a_column(evidence: Evidence) -> Reading | None:
    """A column of lists, if its name says that it holds the items or all others are aside."""
    columns, split = evidence.columns, listed(evidence.options.split, evidence.grid.names)
    if evidence.raggedness >= 0.05 or len(columns) >= _MOST_COLUMNS:
        return None
    for column in (column for column in columns if column.title not in split):
        others = [other for other in columns if other is not column]
        is_named = bool(_NAMES_ITEMS.fullmatch(column.words))
        separator = list_separator(evidence, column, is_named, may_be_blanks=len(others) < 2)
        if not separator:
            continue
        if is_named or _is_alone(evidence, column, others, separator):
            return as_lists(evidence, column, separator)
        if is_bracketed(evidence, column):
            name = column.title
            raise InputError(
                f"column {shown(name)} holds lists; give `item={name!r}` if they are baskets, "
                f"or `split={name!r}` to mine them beside the other columns"
            )
    return None


def as_lists(evidence: Evidence, column: Profile, separator: str) -> Reading:
    others = (c for c in evidence.columns if c is not column and not evidence.grid.kind(c.position))
    unique = (c for c in others if c.all_differ and not c.is_dates)
    ids = [column for column in unique if column.is_whole or not column.is_numbers]
    ids.sort(key=lambda c: not c.is_named_as_id)
    return Reading.of("lists", [column], ids[:1], separator=separator)


def _is_alone(evidence: Evidence, column: Profile, others: list[Profile], separator: str) -> bool:
    def is_size(other: Profile) -> bool:
        pairs = zip(evidence.sampled(column), evidence.sampled(other))
        return all(len(items_in(cell, separator)) == grammar.examine(n)[0] for cell, n in pairs)

    is_long_enough = column.n_rows >= 4 or is_bracketed(evidence, column)
    return is_long_enough and all(c.is_aside or is_size(c) for c in others)


def is_bracketed(evidence: Evidence, column: Profile) -> bool:
    """Lists by their type, or as Python prints them."""
    if evidence.grid.kind(column.position):
        return evidence.grid.kind(column.position) == "lists"
    cells = column.counts if column.all_traits & grammar.WORD else ()
    has_several = any(re.search(r"[^\[{(\s][,; ]+[^\]})\s]", cell) for cell in cells)
    return all(map(BRACKETS.fullmatch, cells)) and has_several and not _are_intervals(column)


def _are_intervals(column: Profile) -> bool:
    """Such as (0, 5], or points such as (3, 4)."""
    return all(re.fullmatch(r"[(\[][-\d.einf ]+,[-\d.einf ]+[)\]]", cell) for cell in column.counts)


def separators_in(column: Profile) -> list[str]:
    """The commonest first."""
    text = "".join(column.counts)
    n_cells = {s: sum(s in cell for cell in column.counts) for s in _SEPARATORS if s in text}
    return sorted(n_cells, key=lambda separator: -n_cells[separator])


def list_separator(
    evidence: Evidence, column: Profile, is_named: bool, may_be_blanks: bool
) -> str | None:
    """What parts the items, if the column holds lists."""
    if evidence.grid.kind(column.position):
        return "," if is_bracketed(evidence, column) else None
    if not (column.all_traits & grammar.WORD or is_named) or _are_intervals(column):
        return None
    cells, used = list(column.counts), separators_in(column)
    if column.is_numbers and not any(re.search(r"[, ].*[, ]", cell) for cell in cells):
        return None  # one comma is a decimal mark, but 101,102,103 may be a list
    if is_bracketed(evidence, column):
        return [*used, " "][0]
    n_blanks = sum(cell.count(" ") for cell in cells)
    has_many_words = n_blanks > (0.5 if is_named else 1.5) * len(cells)
    if may_be_blanks and has_many_words and 2 * column.n_distinct > column.n_rows:
        used.append(" ")
    least = 0.3 if len(cells) < 200 else 0.1
    fitting = (s for s in used if _recombine(cells, s, 0.6 if s == " " else least, is_named))
    return next(fitting, None)


def several_choices(evidence: Evidence, column: Profile) -> str | None:
    """The separator, if a table's column lists a few choices in ever other combinations."""
    if is_bracketed(evidence, column):
        return list_separator(evidence, column, is_named=False, may_be_blanks=False)
    has_words = column.all_traits & grammar.WORD and not _are_intervals(column)
    for separator in separators_in(column) if has_words else ():
        lists = [items_in(cell, separator) for cell in column.counts]
        choices = set().union(*lists)
        are_few = 3 <= len(choices) < len(lists) and len(set(map(len, lists))) > 1
        if are_few and _recombine(list(column.counts), separator, 0.6, is_named=False):
            return separator
    return None


def _recombine(cells: list[str], separator: str, least: float, is_named: bool) -> bool:
    """Items recur in other places of other lists, as the parts of "Austin, TX" do not.

    Under a name that speaks of items, it is enough that some also stand alone, or that all are
    codes.
    """
    lists = [items_in(cell, separator) for cell in cells]
    several = [items for items in lists if len(items) > 1]
    if len(several) < 0.2 * len(lists):
        return False
    n_places = places_of(lists)
    if share([n_places[item] > 1 for items in lists for item in items]) >= least:
        return True
    are_codes = all(re.fullmatch(r"[A-Za-z]|[A-Za-z]?\d+", item) for item in n_places)
    if not is_named or are_codes or separator == " ":
        return is_named and are_codes
    alone = set(cells)
    return share([not alone.isdisjoint(items) for items in several[:200]]) > 0.2
