"""The signs of a basket to a row, with an item in each cell."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, pairwise

from wekapriori.base.arrays import share
from wekapriori.base.errors import InputError, shown
from wekapriori.read import grammar
from wekapriori.read.guess.evidence import (
    ITEM_WORD,
    Evidence,
    Profile,
    Reading,
    numbered_run,
    places_of,
)
from wekapriori.read.guess.lists import lists_in_a_column
from wekapriori.read.guess.onehot import is_marks

_NO_STEM = ("", "v", "x", "col", "column", "unnamed", "field", "var")
_MOST_REPEATS = 0.15  # real baskets repeat an item in up to a twentieth of their rows


def items_in_slots(evidence: Evidence) -> Reading | None:
    """Under numbered names or none, the columns share their labels, and a row seldom repeats
    one."""
    columns, ids = evidence.columns, leading_ids(evidence)
    stem, run = numbered_run([column.name for column in columns])
    slots = columns[len(ids) :]
    if run:
        slots = columns[run.start : run.stop + sum(not c.name for c in columns[run.stop :])]
    elif any(slot.name for slot in slots[1:]):
        return None
    if len(slots) < 2 or not _Slots(evidence, slots).are_baskets(stem):
        return None
    others = columns[: columns.index(slots[0])] + columns[columns.index(slots[-1]) + 1 :]
    strangers = [c for c in others if c not in ids and not c.is_aside and not is_marks(c)]
    if not strangers or ITEM_WORD.fullmatch(stem):
        return as_slots(evidence, slots, others)
    if len(slots) < 4 or len(strangers) > 2:
        return None
    raise InputError(
        f"{shown(slots[0].name)} to {shown(slots[-1].name)} look like a basket's items, but "
        f"{shown(strangers[0].name)} like a table's column; give "
        f"`item='{slots[0].position + 1}-{slots[-1].position + 1}'` for the baskets alone, "
        "`layout='baskets'` for all cells as items, or `layout='table'`"
    )


def a_column_for_each_name(evidence: Evidence) -> Reading | None:
    """Each column holds its own item's name, or nothing."""
    ids = leading_ids(evidence)
    slots = evidence.columns[len(ids) :]
    if any(len(slot.filled) > 1 and len(slot.counts) > 1 for slot in slots):
        return None
    used = [slot for slot in slots if slot.n_filled]
    labels = {label for slot in used for label in slot.counts}
    is_named_so = all(s.name in s.counts or s.name.isdecimal() or not s.name for s in used)
    is_so = len(labels) == len(used) >= 3 and is_named_so and any(s.has_blanks for s in slots)
    return as_slots(evidence, slots, ids) if is_so else None


def a_first_basket_as_names(evidence: Evidence) -> None:
    """A frame was read with a header from a file that has none."""
    names = [column.name for column in evidence.columns if column.name]
    recur = evidence.has_header and share([name in evidence.texts for name in names]) > 0.5
    is_in_doubt = recur and evidence.options.header is None
    if is_in_doubt and _Slots(evidence, evidence.columns).are_baskets(""):
        raise InputError(
            f"the column names, such as {shown(names[0])}, look like a first basket; "
            "read the file with no header, or give `layout='baskets'` or `layout='table'`"
        )


def lines_that_are_no_table(evidence: Evidence) -> Reading | None:
    """When no other sign shows: very ragged lines, or a basket file that holds no measures."""
    is_headed = len(list(filter(None, evidence.grid.heading))) > 1
    if is_headed or not (evidence.says_baskets or evidence.raggedness > 0.5):
        return None
    if evidence.raggedness < 0.02:
        slots = _Slots(evidence, evidence.columns)
        has_names = evidence.has_header and len(evidence.columns) > 1
        if slots.repeats > 0.5 or slots.are_measures or has_names:
            return None
    return as_baskets(evidence)


def as_baskets(evidence: Evidence) -> Reading:
    """The reading of what is known to be a basket to a row."""
    if evidence.raggedness < 0.02 and (reading := lists_in_a_column(evidence)):
        return reading
    ids = leading_ids(evidence, are_codes=evidence.says_baskets and not evidence.has_header)
    return as_slots(evidence, evidence.columns[len(ids) :], ids)


def as_slots(evidence: Evidence, slots: Sequence[Profile], others: Sequence[Profile]) -> Reading:
    """Words such as NA are padding if they never stand before an item."""
    unfilled = grammar.UNFILLED_TEXTS
    words = (unfilled & evidence.texts) - {"", "?"} if evidence.raggedness < 0.05 else set()
    rows = zip(*(evidence.sampled(slot) for slot in slots if words))
    before_items = {cell for row in rows for cell, after in pairwise(row) if after not in unfilled}
    ids = [column for column in others if column.is_named_as_id or column.all_differ][:1]
    return Reading.of("slots", slots, ids, missing=tuple(sorted(words - before_items)))


def leading_ids(evidence: Evidence, are_codes: bool = False) -> list[Profile]:
    """The first columns that hold no items: an id, a date or the basket's size.

    Where the items `are_codes` themselves, it takes more to call a number an id.
    """
    columns = evidence.columns[:5]
    for at, column in enumerate(columns[:-1]):
        rest = evidence.columns[at + 1 :]
        is_aside = column.is_dates or _is_size(evidence, column, rest)
        if not (is_aside or _is_id(evidence, column, rest, are_codes)):
            return columns[:at]
    return columns[:-1]


def _is_id(evidence: Evidence, column: Profile, rest: list[Profile], are_codes: bool) -> bool:
    later = set().union(*map(evidence.sampled, rest[:3])) - grammar.UNFILLED_TEXTS
    rest_recurs = len({*evidence.sampled(rest[0])} - {""}) < 0.9 * len(evidence.rows)
    is_apart = later.isdisjoint(evidence.sampled(column))
    is_numbered = column.counts_from is not None and (column.is_whole or is_apart)
    if is_numbered and (column.n_rows > 3 or evidence.has_header):
        is_unlike_items = rest_recurs or not column.is_whole
        return not are_codes or (column.counts_from in (0, 1) and is_unlike_items)
    if not is_apart or len(column.filled) < 2:
        return False
    is_unique = column.n_rows >= 10 and rest_recurs and column.all_differ
    return column.is_named_as_id or is_unique or (not are_codes and _is_before_words(column, later))


def _is_before_words(column: Profile, later: set[str]) -> bool:
    return column.is_whole and not any(grammar.examine(text)[1] & grammar.NUMBER for text in later)


def _is_size(evidence: Evidence, column: Profile, rest: list[Profile]) -> bool:
    def has_its_size(row: Sequence[str], size: str) -> bool:
        cells = (row[other.position] for other in rest[: len(row)] if other.position < len(row))
        return grammar.examine(size)[0] == sum(cell not in grammar.UNFILLED_TEXTS for cell in cells)

    return column.n_rows >= 5 and all(map(has_its_size, evidence.rows, evidence.sampled(column)))


class _Slots:
    """How far some columns behave as the slots of baskets, in the sampled rows."""

    def __init__(self, evidence: Evidence, slots: Sequence[Profile]) -> None:
        self._evidence, self._n_slots = evidence, len(slots)
        positions = [slot.position for slot in slots]
        rows = [[row[at] for at in positions[: len(row)] if at < len(row)] for row in evidence.rows]
        self._baskets = [[c for c in row if c not in grammar.UNFILLED_TEXTS] for row in rows]
        self.repeats = share([len(set(basket)) < len(basket) for basket in self._baskets])
        self._inner_blanks = share([row[: len(b)] != b for row, b in zip(rows, self._baskets)])
        self._have_sizes = len(set(map(len, self._baskets))) > 1
        self._counts = Counter(chain.from_iterable(self._baskets))
        self._numbers = {item: grammar.examine(item)[0] for item in self._counts}
        self._are_whole = all(number.is_integer() for number in self._numbers.values())
        self.are_measures = not self._are_whole and any(slot.is_numbers for slot in slots[:2])

    def are_baskets(self, stem: str) -> bool:
        """`stem` is what the columns are called, but for their numbers."""
        is_of_items, is_unnamed = bool(ITEM_WORD.fullmatch(stem)), stem in _NO_STEM
        if self.are_measures or self._inner_blanks > 0.05:
            return False
        if is_unnamed and self._n_slots >= 8 and self._shared() < 0.1 and self._are_rising():
            return True  # a table that was coded as items
        if not self._fit():  # these can be nothing else, however few items they share
            is_ragged = not self._evidence.has_header and self._evidence.raggedness > 0.3
            is_plain = is_of_items and self._have_sizes
            has_the_form = is_plain or (is_ragged and len(self._counts) >= 10)
            return has_the_form and self.repeats <= _MOST_REPEATS
        if self._have_sizes:  # as a study's measures also do, when people drop out
            return is_of_items or is_unnamed or not self._are_whole
        return self._are_baskets_of_one_size(is_of_items, is_unnamed)

    def _are_baskets_of_one_size(self, is_of_items: bool, is_unnamed: bool) -> bool:
        """Rankings, matches and journeys also share their labels."""
        is_unnamed &= self._n_slots > 2 or not self._evidence.has_header
        is_unnamed &= self._are_rising() or not self._are_whole
        return (is_of_items or is_unnamed) and len(self._counts) > self._n_slots

    def _fit(self) -> bool:
        may_repeat = self._have_sizes and len(self._counts) >= 20 and not self._are_whole
        return (self.repeats <= _MOST_REPEATS or may_repeat) and self._shared() >= 0.5

    def _shared(self) -> float:
        """Of the items that recur, the share that is seen in several slots."""
        n_slots = places_of(self._baskets)
        recurring = sum(count for count in self._counts.values() if count > 1)
        return sum(self._counts[item] for item, n in n_slots.items() if n > 1) / max(recurring, 1)

    def _are_rising(self) -> bool:
        pairs = (pair for basket in self._baskets for pair in pairwise(basket))
        return self._are_whole and all(self._numbers[a] < self._numbers[b] for a, b in pairs)
