"""Rows of fields as codes into the distinct values of a chunk."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from wekapriori.base.arrays import Array, factorize, ranges, starts_of
from wekapriori.read.cells import Cells, Objects, Texts, Values
from wekapriori.read.codes import distinct_spans, lengths_of, numbered


class Fields(NamedTuple):
    """Row i holds the `values` numbered `codes[starts[i]:starts[i] + lengths[i]]`."""

    values: Values
    codes: Array
    starts: Array
    lengths: Array
    lines: Array  # each row's line in the file

    @classmethod
    def of_rows(cls, rows: Sequence[Sequence[Any]], lines: Iterable[int]) -> "Fields":
        listed, codes = numbered(rows, lengths := lengths_of(rows))
        values = Objects(listed, quotes_text=False)
        return cls(values, codes, lengths.cumsum() - lengths, lengths, np.fromiter(lines, int))

    @classmethod
    def of_spans(
        cls, raw: bytes, begins: Array, ends: Array, row_ends: Array, lines: Array
    ) -> "Fields":
        """Field i is `raw[begins[i]:ends[i]]`; `row_ends` counts fields to each row's end."""
        lengths, (joined, codes) = np.diff(row_ends, prepend=0), distinct_spans(raw, begins, ends)
        return cls(Texts(joined), codes, row_ends - lengths, lengths, lines)

    @classmethod
    def joined(cls, parts: Sequence["Fields"]) -> "Fields":
        values, codes, _ = Cells.joined([Cells(part.values, part.codes) for part in parts])
        firsts = np.cumsum([0, *(len(part.codes) for part in parts)])
        starts = [part.starts + first for part, first in zip(parts, firsts)]
        lengths, lines = zip(*(part[3:] for part in parts))
        return cls(values, codes, *map(np.concatenate, (starts, lengths, lines)))

    @property
    def texts(self) -> list[str]:
        """The fields just as they were split."""
        return self.values.objects

    def where(self, keep: Array) -> "Fields":
        if keep.all():
            return self
        return Fields(self.values, self.codes, *(of_rows[keep] for of_rows in self[2:]))

    def filled_lengths(self) -> Array:
        """How many fields of each row are not empty."""
        if isinstance(self.values, Texts):
            is_filled = np.less(*self.values.spans)
        else:
            is_filled = np.array(list(map(bool, self.values.texts)), bool)
        if is_filled.all():
            return self.lengths
        before = starts_of(is_filled.take(self.codes))
        return before.take(self.starts + self.lengths) - before.take(self.starts)

    def matrix(self, width: int) -> Array:
        """The first `width` codes of each row, which has at least so many."""
        if len(self.codes) == width * len(self.starts):
            return self.codes.reshape(len(self.starts), width)
        return self.codes.take(self.starts[:, None] + np.arange(width))

    def excerpt(self, positions: Array) -> "Fields":
        """A few rows, with only their own values."""
        lengths = self.lengths.take(positions)
        used, codes = factorize(self.codes.take(ranges(self.starts.take(positions), lengths)[1]))
        starts = lengths.cumsum() - lengths
        return Fields(self.values.take(used), codes, starts, lengths, self.lines.take(positions))

    def rows(self, positions: Array) -> list[list[str]]:
        """A few rows as text."""
        values, codes, starts, *_ = self.excerpt(positions)
        flat = np.array(values.texts, object).take(codes).tolist()
        return [flat[start:stop] for start, stop in pairwise([*starts.tolist(), len(flat)])]


def split_on_runs(
    raw: bytes, first_line: int, in_word: Array, alone: Array | None = None
) -> Fields:
    """A row for each line: its runs of bytes `in_word`, and its bytes that stand `alone`.

    >>> raw = b"ab  c\\n\\nc\\n"
    >>> fields = split_on_runs(raw, 1, np.frombuffer(raw, np.uint8) > 32)
    >>> fields.rows(np.arange(3))
    [['ab', 'c'], [], ['c']]
    """
    cuts = (~in_word).nonzero()[0]
    begins, ends = np.append(0, cuts + 1)[:-1], cuts
    if alone is not None:  # after each word, the byte that cut it or else nothing
        begins = np.column_stack([begins, cuts]).reshape(-1)
        ends = np.column_stack([ends, cuts + alone.take(cuts)]).reshape(-1)
    if not (is_filled := ends > begins).all():
        filled = is_filled.nonzero()[0]
        begins, ends = begins.take(filled), ends.take(filled)
    row_ends = begins.searchsorted(cuts[np.frombuffer(raw, np.uint8).take(cuts) == ord("\n")])
    return Fields.of_spans(raw, begins, ends, row_ends, first_line + np.arange(len(row_ends)))


def inside_quotes(is_quote: Array) -> Array:
    """Whether an odd number of quotes lies at or before each byte.

    >>> inside_quotes(np.array([0, 1, 0, 0, 1, 0], bool)).astype(int)
    array([0, 1, 1, 1, 0, 0])
    >>> int(inside_quotes(np.isin(np.arange(300), [10, 200])).sum())
    190
    """
    words = np.packbits(np.append(is_quote, np.zeros(-len(is_quote) % 64, bool)), bitorder="little")
    parity = words.view("<u8")
    for shift in (1, 2, 4, 8, 16, 32):  # a running XOR within each word
        parity ^= parity << np.uint64(shift)
    parity[1:] ^= np.bitwise_xor.accumulate(parity[:-1] >> np.uint64(63)) * ~np.uint64(0)
    return np.unpackbits(words, count=len(is_quote), bitorder="little").view(bool)
