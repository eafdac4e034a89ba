"""The signs of a basket to a row, with an item in each cell."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, pairwise

from wekapriori.base.errors import InputError, shown
from wekapriori.read.shape import Reading
from wekapriori.read.shape.header import numbered_run
from wekapriori.read.shape.onehot import is_marks
from wekapriori.read.shape.sample import GAPS, ITEM_WORD, Profile, Sample, share

_NO_STEM = ("", "v", "x", "col", "column", "unnamed", "field", "var")
_MOST_REPEATS = 0.15  # real baskets repeat an item in up to a twentieth of their rows


def leading_ids(sample: Sample, columns: list[Profile], is_cautious: bool) -> list[Profile]:
    """The first columns that hold no items: an id, a date or the basket's size."""
    for at, column in enumerate(columns[:4]):
        rest = columns[at + 1 :]
        is_aside = rest and (
            column.is_moments
            or _is_size(column, [other.cells for other in rest])
            or _is_id(column, rest[:3], sample.has_header, is_cautious)
        )
        if not is_aside:
            return columns[:at]
    return columns[:4]


def _is_id(column: Profile, rest: list[Profile], has_header: bool, is_cautious: bool) -> bool:
    """With caution, as in a file of item codes, only a plain count from 0 or 1 is an id."""
    n_rows, start = len(column.cells), column.running_from
    rest_recurs = len(rest[0].counts) < 0.9 * n_rows
    if start is not None and (n_rows > 3 or has_header):
        return not is_cautious or (start in (0, 1) and (rest_recurs or not column.is_whole))
    if len(column.counts) < 2 or any(
        not other.counts.keys().isdisjoint(column.counts) for other in rest
    ):
        return False
    is_number_before_words = column.is_whole and not any(other.is_numbers for other in rest)
    is_unique = column.all_differ and rest_recurs and n_rows >= 10
    return column.is_named_as_id or is_unique or (is_number_before_words and not is_cautious)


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
        may_repeat = self.has_gaps and self.n_items >= 20 and not self.is_whole
        is_tidy = (self.repeats <= _MOST_REPEATS or may_repeat) and self.inner_gaps <= 0.05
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
    others = [column for column in columns if column not in slots]
    if not _are_baskets(sample, slots, stem):
        return _one_item_a_column(sample, slots, ids) if stem == "" else None
    strangers = [c for c in others if c not in ids and not c.is_aside and not is_marks(c)]
    if strangers and not ITEM_WORD.fullmatch(stem):
        if len(slots) < 4 or len(strangers) > 2:
            return None
        span = f"{slots[0].position + 1}-{slots[-1].position + 1}"
        raise InputError(
            f"{shown(slots[0].name)} to {shown(slots[-1].name)} look like a basket's items, but "
            f"{shown(strangers[0].name)} like a table's column; give `item='{span}'` for the "
            "baskets alone, `layout='baskets'` for all cells as items, or `layout='table'`"
        )
    return as_slots(sample, slots, others)


def _are_baskets(sample: Sample, slots: list[Profile], stem: str) -> bool:
    signs, is_of_items, is_unnamed = SlotSigns(slots), ITEM_WORD.fullmatch(stem), stem in _NO_STEM
    if is_unnamed and signs.is_rising and len(slots) >= 8 and signs.shared < 0.1:
        return True  # a table that was coded as items
    if not signs.fit:  # lines this ragged can be nothing else, however few items they share
        is_ragged = not sample.has_header and sample.raggedness > 0.3 and not signs.inner_gaps
        return is_ragged and signs.n_items >= 10 and signs.repeats <= _MOST_REPEATS
    if signs.has_gaps:  # which a study's measures also have, as people drop out
        return bool(is_of_items or is_unnamed or not signs.is_whole)
    # Rankings, matches and journeys also share their labels.
    is_unnamed &= (len(slots) > 2 or not sample.has_header) and (
        signs.is_rising or not signs.is_whole
    )
    return bool(is_of_items or is_unnamed) and signs.n_items > len(slots)


def _one_item_a_column(sample: Sample, slots: list[Profile], ids: list[Profile]) -> Reading | None:
    """Each column holds its own item's name, or nothing."""
    labels = [next(iter(slot.counts)) for slot in slots if len(slot.counts) == 1]
    is_so = len(set(labels)) == len(labels) >= max(sum(bool(s.counts) for s in slots), 3)
    is_named_so = all(
        s.name in s.counts or s.name.isdecimal() or not s.name for s in slots if s.counts
    )
    has_gaps = any(slot.counts.total() < len(slot.cells) for slot in slots)
    return as_slots(sample, slots, ids) if is_so and is_named_so and has_gaps else None
