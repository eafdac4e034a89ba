"""What the signs look at: a profile of each whole column, and a sample of whole rows."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from wekapriori.base.arrays import Array, count_type, distinct
from wekapriori.base.schema import Shape
from wekapriori.read import grammar
from wekapriori.read.cells import Cells
from wekapriori.read.columns import is_among
from wekapriori.read.grid import Grid
from wekapriori.read.request import Request, listed
from wekapriori.read.text.rows import RowSegment

SAMPLED_ROWS, _SAMPLED_CELLS, _FEWEST_ROWS = 1000, 6000, 60
_MOST_TEXTS = 1000
# Such columns may count up, as ids do.
MEASURE_NAMES = ("time", "t", "age", "year", "month", "week", "day", "hour", "rank", "x")


ITEM_WORD = re.compile(r"(?:item|product|prod|article|artikel|produ[kc]to?|sku|goods|basket) ?s?")


_ID_NAME = re.compile(
    r"(?:.* )?(?:id|tid|uid|uuid|guid)|(?:\w+ )?(?:no|nr|num|number|key|idx|ref)|id .*|\w{4,}id|#|"
    r"index|row(?: ?names?)?"
)


_ENDS_IN_ID_BY_CHANCE = re.compile(
    r".*(?:paid|acid|oid|valid|ybrid|umid|quid|apid|olid|ipid|luid|ovid)"
)


def words_of(name: str) -> str:
    """
    >>> words_of("InvoiceNo"), words_of("Item(s)"), words_of("member_ID")
    ('invoice no', 'item s', 'member id')
    """
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+|#", spaced.lower()))


class Reading(NamedTuple):
    """What a sign of a layout says. Columns are positions."""

    layout: Shape
    mined: tuple[int, ...]  # a table's columns, the marks, or the columns that hold items
    ids: tuple[int, ...] = ()  # those that name a row or, in a log, its basket
    separator: str = ""  # of the items in a list
    missing: tuple[str, ...] = ()  # further words that are no items
    has_levels: bool = False

    @classmethod
    def of(
        cls, layout: Shape, mined: Iterable["Profile"], ids: Iterable["Profile"] = (), **more: Any
    ) -> "Reading":
        return cls(layout, tuple(c.position for c in mined), tuple(c.position for c in ids), **more)


class Profile:
    """One column. Its name is known at once, and its cells are encoded when first needed."""

    def __init__(self, grid: Grid, position: int, missing: Sequence[str] = ()) -> None:
        self._grid, self.position, self._missing = grid, position, missing
        self.name, self.n_rows = grid.written_names[position], grid.n_rows

    @property
    def title(self) -> str:
        """What an option can call it."""
        return self._grid.names[self.position]

    @cached_property
    def words(self) -> str:
        return words_of(self.name)

    @property
    def is_named_as_id(self) -> bool:
        words = self.words
        return bool(_ID_NAME.fullmatch(words)) and not _ENDS_IN_ID_BY_CHANCE.fullmatch(words)

    @cached_property
    def cells(self) -> Cells:
        return self._grid.column(self.position)

    @cached_property
    def value_counts(self) -> Array:
        return self.cells.counts()

    @cached_property
    def value_traits(self) -> Array:
        """Those of each value: none if no cell has it, and BLANK if the user calls it missing."""
        traits = self.cells.values.examined[1] * (self.value_counts > 0)
        if self._missing:
            traits[is_among(self.cells.values, self._missing) & (traits > 0)] = grammar.BLANK
        return traits

    @cached_property
    def all_traits(self) -> int:
        return int(np.bitwise_or.reduce(self.value_traits))

    @cached_property
    def filled(self) -> Array:
        """The values that some cell has, and that are not missing."""
        is_filled = (self.value_traits > 0) & (self.value_traits & grammar.UNFILLED == 0)
        return np.flatnonzero(is_filled).astype(count_type(len(is_filled)))

    @cached_property
    def n_filled(self) -> int:
        return int(self.value_counts.take(self.filled).sum())

    @cached_property
    def n_distinct(self) -> int:
        if self.cells.values.is_distinct:
            return len(self.filled)
        return len(Cells(self.cells.values.take(self.filled), self.filled[:0]).distinct().values)

    @cached_property
    def numbers(self) -> Array:
        """The filled values."""
        return self.cells.values.examined[0].take(self.filled)

    @cached_property
    def counts(self) -> Counter[str]:
        """The commonest filled values, as text."""
        chosen, counts = self.filled, Counter[str]()
        if len(chosen) > _MOST_TEXTS:
            commonest = np.argpartition(-self.value_counts.take(chosen), _MOST_TEXTS)
            chosen = chosen.take(commonest[:_MOST_TEXTS])
        texts = self.cells.values.take(chosen).texts
        for text, count in zip(texts, self.value_counts[chosen].tolist()):
            counts[text] += count
        return counts

    def texts_with(self, traits: int) -> list[str]:
        return self.cells.values.take(np.flatnonzero(self.value_traits & traits)).texts

    def first_with(self, traits: int) -> tuple[str, str]:
        """The place and the text of the first cell that has one of these traits."""
        row = int((self.value_traits & traits > 0).take(self.cells.codes).argmax())
        return self._grid.place(row), self.cells.text_at(row)

    def _all_have(self, traits: int) -> bool:
        return bool(len(self.filled) and (self.value_traits.take(self.filled) & traits).all())

    @cached_property
    def is_numbers(self) -> bool:
        return self._all_have(grammar.NUMBER)

    @property
    def is_whole(self) -> bool:
        return self.is_numbers and not self.all_traits & (grammar.FRACTION | grammar.ANY_UNIT)

    @cached_property
    def is_dates(self) -> bool:
        """Dates or times, in any style."""
        return self._all_have(grammar.DATE | grammar.TIME | grammar.LOCAL_DATE)

    @property
    def is_measure(self) -> bool:
        """Many different numbers, if also a few words."""
        n_numbers = np.count_nonzero(self.value_traits & grammar.NUMBER)
        are_many = n_numbers >= 8 and n_numbers > 0.8 * len(self.filled)
        return bool(are_many) and not self.is_named_as_id

    @property
    def has_blanks(self) -> bool:
        return self.n_filled < self.n_rows

    @property
    def recurs(self) -> bool:
        return self.n_filled > self.n_distinct

    @property
    def all_differ(self) -> bool:
        """But for one missing cell, or for one in a hundred that was entered twice."""
        return self.n_distinct >= self.n_rows - self.n_rows // 100 - (self.n_filled < self.n_rows)

    @property
    def is_aside(self) -> bool:
        """An id, a date or nothing: it does not make a table."""
        if self.is_named_as_id or self.is_dates or not self.n_filled:
            return True
        return (self.is_whole or not self.is_numbers) and self.all_differ

    @cached_property
    def counts_from(self) -> int | None:
        """The start, if the cells number the rows, in any order: 1, 2, 3, or T100, T200, T300."""
        if self.n_filled < 3 or len(self.filled) < 0.98 * self.n_rows - 1:
            return None
        if self.is_whole:
            steps = np.diff(np.sort(self.numbers))
            return int(self.numbers.min()) if np.mean(steps == 1) >= 0.9 else None
        parts = [re.fullmatch(r"([^\W\d]\D*)\d{1,18}", text) for text in self.counts]
        prefixes = {part[1] for part in parts if part}
        return 1 if all(parts) and len(prefixes) == 1 and self.all_differ else None


class Evidence:
    """A grid without its ignored columns, and what else is known of the source."""

    def __init__(
        self,
        grid: Grid,
        request: Request,
        says_baskets: bool = False,
        ignored: Collection[int] = (),
    ) -> None:
        """`says_baskets` is what the file's suffix does."""
        self.grid, self.request, self.options = grid, request, request.options
        self.says_baskets, self.ignored, self.has_header = says_baskets, ignored, bool(grid.heading)
        missing = listed(self.options.missing)
        self.all_columns = [Profile(grid, at, missing) for at in range(len(grid.names))]
        self.columns = [column for column in self.all_columns if column.position not in ignored]

    @classmethod
    def of_rows(
        cls,
        rows: Sequence[Sequence[str]],
        heading: Sequence[str] = (),
        ignored: Collection[int] = (),
    ) -> "Evidence":
        evidence = cls(Grid([RowSegment.of(rows)], heading), Request(), ignored=ignored)
        evidence.rows = list(rows)
        return evidence

    @cached_property
    def rows(self) -> list[Sequence[str]]:
        """All rows, or of many a sample that is spread over all of them."""
        first_lengths = self.grid.lengths[:1000]
        width = max(int(first_lengths.sum()) // max(len(first_lengths), 1), 1)
        most = max(min(SAMPLED_ROWS, _SAMPLED_CELLS // width), _FEWEST_ROWS)
        return [*self.grid.rows(spread(self.grid.n_rows, most))]

    @cached_property
    def texts(self) -> set[str]:
        """Those of the sampled rows."""
        return set().union(*self.rows)

    def sampled(self, column: Profile) -> list[str]:
        return [row[column.position] if column.position < len(row) else "" for row in self.rows]

    @cached_property
    def raggedness(self) -> float:
        """The share of rows that do not have the commonest length."""
        return 1 - float(np.bincount(self.grid.lengths).max(initial=1)) / max(self.grid.n_rows, 1)


def spread(n: int, most: int) -> Array:
    """Up to `most` rising numbers below `n`. Steps of the golden ratio fall in with no period."""
    if n <= most:
        return np.arange(n)
    return distinct((np.arange(most) * 0.6180339887 % 1 * n).astype(np.intp))


def places_of(lists: Iterable[Sequence[str]]) -> Counter[str]:
    """In how many different places of the lists each item stands."""
    seen = {(item, place) for items in lists for place, item in enumerate(items)}
    return Counter(item for item, _ in seen)


def numbered_run(names: Sequence[str]) -> tuple[str, range]:
    """The longest run of names such as Item1, Item2, ...: their stem and their positions.

    >>> numbered_run(["id", "Item 1", "Item 2", "Item 3", "town"])
    ('item', range(1, 4))
    """
    parts = [re.fullmatch(r"(\D*)(\d{1,9})(\D*)", name) for name in names]
    best, start = ("", range(0)), 0
    for at, (before, this) in enumerate(pairwise([*parts, None]), 1):
        is_alike = before and this and before.group(1, 3) == this.group(1, 3)
        if before and this and is_alike and int(this[2]) == int(before[2]) + 1:
            continue
        if before and at - start > max(len(best[1]), 1):
            best = words_of(before[1] + before[3]), range(start, at)
        start = at
    return best
