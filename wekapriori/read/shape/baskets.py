"""The signs of a basket to a row: in slots, as a list in one cell, or as marks."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain, pairwise

from wekapriori.base.errors import InputError, shown
from wekapriori.read.baskets import ANSWERS, BRACKETS, TRUTHS, items_in, marks
from wekapriori.read.shape import Reading
from wekapriori.read.shape.dialect import are_words_items
from wekapriori.read.shape.header import numbered_run
from wekapriori.read.shape.sample import GAPS, Profile, Sample, share

_ITEM_WORD = re.compile(
    r"(?:item|product|prod|article|artikel|produ[kc]to?|sku|goods|purchase|basket) ?s?"
)
_NO_STEM = ("", "v", "x", "col", "column", "unnamed", "field", "var")
_MOST_REPEATS = 0.15  # real baskets repeat an item in up to a twentieth of their rows


def leading_ids(sample: Sample, columns: list[Profile], is_cautious: bool) -> list[Profile]:
    """The first columns that hold no items: an id, a date or the basket's size."""
    for at, column in enumerate(columns[:4]):
        rest = [other.cells for other in columns[at + 1 :]]
        if not rest or (len(column.counts) < 2 and not column.is_moments):
            return columns[:at]
        is_apart = not any(
            cell in other.counts for other in columns[at + 1 : at + 4] for cell in column.counts
        )
        is_of_another_kind = column.is_whole and not any(
            c.is_numbers for c in columns[at + 1 : at + 3]
        )
        rest_recurs = len(columns[at + 1].counts) < 0.9 * len(column.cells)
        is_id = column.running_from in (0, 1) or (
            column.running_from is not None and not is_cautious
        )
        is_id = (
            is_id
            and (len(sample.rows) > 3 or sample.has_header)
            and (rest_recurs or not is_cautious or not column.is_whole)
        )
        is_id |= column.all_differ and is_apart and rest_recurs and len(sample.rows) >= 10
        is_id |= is_apart and (column.is_named_as_id or (is_of_another_kind and not is_cautious))
        if not (is_id or column.is_moments or _is_size(column, rest)):
            return columns[:at]
    return columns[:4]


def _is_size(column: Profile, rest: list[Sequence[str]]) -> bool:
    if not column.is_whole or len(column.cells) < 5:
        return False
    sizes = (sum(cell not in GAPS for cell in row) for row in zip(*rest))
    return all(cell.partition(".")[0] == str(size) for cell, size in zip(column.cells, sizes))


class SlotSigns:
    """A basket rarely repeats an item, its gaps are at the right, and slots share their items."""

    def __init__(self, slots: Sequence[Profile]) -> None:
        rows = list(zip(*(slot.cells for slot in slots)))
        baskets = [[cell for cell in row if cell not in GAPS] for row in rows]
        self.repeats = share([len(set(basket)) < len(basket) for basket in baskets])
        self.inner_gaps = share([list(row[: len(b)]) != b for row, b in zip(rows, baskets)])
        self.has_gaps = len({len(basket) for basket in baskets}) > 1
        counts = Counter(chain.from_iterable(baskets))
        n_slots = Counter(cell for slot in slots for cell in slot.counts)
        recurring = sum(count for count in counts.values() if count > 1)
        self.shared = sum(counts[cell] for cell, n in n_slots.items() if n > 1) / max(recurring, 1)
        self.n_items = len(counts)
        self.is_whole = all(slot.is_whole for slot in slots if slot.counts)
        self.is_measures = not self.is_whole and any(slot.is_numbers for slot in slots[:2])
        self.is_rising = self.is_whole and all(
            float(a) < float(b) for basket in baskets for a, b in pairwise(basket)
        )

    @property
    def fit(self) -> bool:
        is_tidy = self.repeats <= _MOST_REPEATS and self.inner_gaps <= 0.05
        return is_tidy and self.shared >= 0.5 and self.n_items > 2 and not self.is_measures


def as_slots(sample: Sample, slots: Sequence[Profile], others: Sequence[Profile]) -> Reading:
    """Words such as NA are padding if they never stand before an item."""
    words = (GAPS & sample.cells) - {"", "?"} if sample.raggedness < 0.05 else frozenset()
    rows = zip(*(slot.cells for slot in slots if words))
    gaps = tuple(
        words - {cell for row in rows for cell, after in pairwise(row) if after not in GAPS}
    )
    ids = [c.position for c in others if c.all_differ or c.is_named_as_id][:1]
    return Reading("slots", tuple(slot.position for slot in slots), tuple(ids), gaps=gaps)


def find_slots(
    sample: Sample, columns: list[Profile], is_named_freely: bool = False
) -> Reading | None:
    """Items in cells, under numbered names or none. Under other names only if `is_named_freely`."""
    stem, run = numbered_run([column.name for column in columns])
    ids = leading_ids(sample, columns, is_cautious=False)
    slots = columns[len(ids) :]
    if run and not is_named_freely:
        slots = columns[run.start : run.stop + (sum(not c.name for c in columns[run.stop :]))]
    elif sample.has_header and any(slot.name for slot in slots[1:]) and not is_named_freely:
        return _one_item_a_column(sample, slots, ids)
    if len(slots) < 2 or any(slot.is_numbers and not slot.is_whole for slot in slots[:2]):
        return None
    signs, others = SlotSigns(slots), [column for column in columns if column not in slots]
    is_of_items = bool(_ITEM_WORD.fullmatch(stem))
    if signs.is_rising and len(slots) >= 8 and stem in _NO_STEM and signs.shared < 0.1:
        return as_slots(sample, slots, others)  # a table that was coded as items
    is_long_list = (
        signs.has_gaps and signs.n_items >= 20 and signs.inner_gaps <= 0.05
    )  # with repeats
    if not (
        signs.fit
        or (is_long_list and signs.shared >= 0.5 and not signs.is_measures and not signs.is_whole)
    ):
        if (
            not sample.has_header
            and sample.raggedness > 0.3
            and signs.n_items >= 10
            and signs.repeats <= _MOST_REPEATS
            and not signs.inner_gaps
        ):
            return as_slots(sample, slots, others)
        return None if sample.has_header else _one_item_a_column(sample, slots, ids)
    if signs.has_gaps:
        is_sure = is_of_items or stem in _NO_STEM or not signs.is_whole
    else:  # rankings, matches and journeys also share their labels
        is_unnamed = stem in _NO_STEM and (len(slots) > 2 or not sample.has_header)
        is_sure = is_of_items or (is_unnamed and (signs.is_rising or not signs.is_whole))
        is_sure = is_sure and signs.n_items > len(slots)
    if not is_sure:
        return None
    strangers = [c for c in others if c not in ids and not _is_aside(c) and not is_marks(c)]
    if strangers and not is_of_items:
        if len(slots) < 4 or len(strangers) > 2:
            return None
        span = f"{slots[0].position + 1}-{slots[-1].position + 1}"
        raise InputError(
            f"{shown(slots[0].name)} to {shown(slots[-1].name)} look like a basket's items, but "
            f"{shown(strangers[0].name)} like a table's column; give `item='{span}'` for the "
            "baskets alone, `layout='baskets'` for all cells as items, or `layout='table'`"
        )
    return as_slots(sample, slots, others)


def _one_item_a_column(sample: Sample, slots: list[Profile], ids: list[Profile]) -> Reading | None:
    """Each column holds its own item's name, or nothing."""
    labels = [next(iter(slot.counts)) for slot in slots if len(slot.counts) == 1]
    is_so = len(set(labels)) == len(labels) >= max(sum(bool(s.counts) for s in slots), 3)
    is_named_so = not sample.has_header or all(
        slot.name in slot.counts for slot in slots if slot.counts
    )
    has_gaps = any(slot.counts.total() < len(slot.cells) for slot in slots)
    return as_slots(sample, slots, ids) if is_so and is_named_so and has_gaps else None


def _is_aside(column: Profile) -> bool:
    """An id, a date or nothing: it does not make a table."""
    is_key = column.all_differ and (column.is_whole or not column.is_numbers)
    return is_key or column.is_moments or column.is_named_as_id or not column.counts


def list_separator(column: Profile, may_be_blanks: bool) -> str | None:
    """What parts the items of a column of lists: those recur, in other company and places."""
    cells = list(column.counts)
    if (
        not cells
        or (column.is_numbers and all(cell.count(",") < 2 for cell in cells))
        or column.is_moments
    ):
        return None
    if all(map(BRACKETS.fullmatch, cells)):
        if any(cell[0] + cell[-1] in ("(]", "[)") for cell in cells):
            return None  # intervals
        return next((s for s in ",;|" if any(s in cell for cell in cells)), " ")
    for separator in sorted(",;|", key=lambda s: -sum(s in cell for cell in cells)):
        lists = [items_in(cell, separator) for cell in cells]
        places = Counter(
            item for item, _ in {(item, at) for own in lists for at, item in enumerate(own)}
        )
        moving = share([places[item] > 1 for own in lists for item in own])
        if share([len(own) > 1 for own in lists]) >= 0.2 and moving >= (
            0.3 if len(cells) < 200 else 0.1
        ):
            return separator
    are_free = may_be_blanks and 2 * len(cells) > len(column.cells)
    return " " if are_free and are_words_items(cells, is_basket_file=True) else None


def find_lists(columns: list[Profile]) -> Reading | None:
    """A column of lists, if all others are aside or its name says that it holds the items."""
    for column in columns if len(columns) < 50 else ():
        others = [other for other in columns if other is not column]
        is_alone = all(map(_is_aside, others)) or (
            all(c.is_whole for c in others) and len(others) == 1
        )
        is_named = bool(re.search(rf"\b{_ITEM_WORD.pattern}(?:list)?\b", column.words))
        is_alone = is_alone and len(column.cells) >= 4
        if (is_alone or is_named) and (separator := list_separator(column, is_alone)):
            ids = [c.position for c in others if c.all_differ and not c.is_moments][:1]
            return Reading("lists", (column.position,), tuple(ids), separator)
    return None


def is_marks(column: Profile) -> bool:
    """0 and 1, false and true, or one mark and nothing."""
    words = (
        {re.sub(r"[.,]0+(?:e\+?0+)?$", "", cell.lower()) for cell in column.counts}
        if len(column.counts) < 7
        else {""}
    )
    has_gaps = column.counts.total() < len(column.cells)
    is_one_mark = len(words) == 1 and has_gaps and ANSWERS.get(min(words)) == 1
    return words <= {"0", "1", *TRUTHS} or is_one_mark


def as_onehot(columns: list[Profile]) -> Reading:
    """Any column but ids and dates is an item."""

    def is_id(column: Profile) -> bool:
        if is_marks(column):
            return False
        is_first_and_apart = column is columns[0] and column.all_differ and len(column.cells) >= 5
        never_absent = "0" not in column.counts and column.counts.total() == len(column.cells)
        is_running = column.running_from is not None and len(column.cells) >= 5
        is_named = column.is_named_as_id and (never_absent or column.all_differ)
        return is_first_and_apart or is_running or is_named or column.is_moments

    aside = [column for column in columns if is_id(column)]
    mined = tuple(column.position for column in columns if column not in aside)
    return Reading("onehot", mined, tuple(c.position for c in aside if not c.is_moments)[:1])


def find_onehot(sample: Sample, columns: list[Profile]) -> Reading | None:
    """Marks; or quantities, which are mostly absent and are no answers to numbered questions."""
    if sum(len(c.counts) > 6 and not c.is_numbers for c in columns[:20]) > 3:
        return None
    reading = as_onehot(columns)
    items = [sample.columns[position] for position in reading.mined]
    if sum(bool(item.counts) for item in items) < 2:
        return None
    if all(map(is_marks, items)):
        return reading
    if len(items) < 4 or not all(item.is_numbers or not item.counts for item in items):
        return None
    absent = []
    for item in items:
        kinds = marks(list(item.counts)).tolist()
        if -1 in kinds:
            return None
        absent.append(
            1 - sum(n for n, kind in zip(item.counts.values(), kinds) if kind) / len(item.cells)
        )
    stem, run = numbered_run([item.name for item in items])
    are_questions = 2 * len(run) > len(items) and stem != ""
    least = 0.5 if all(item.is_whole or not item.counts for item in items) else 0.75
    least = (0.8 if _ITEM_WORD.fullmatch(stem) else 1) if are_questions else least
    return reading if min(absent) > 0 and sum(absent) / len(absent) >= least else None
