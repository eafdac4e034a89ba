"""Rows of text fields with each distinct text held once, so that Python looks at it only once."""

import struct
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from functools import reduce
from itertools import count
from operator import iadd, itemgetter
from typing import Any, NamedTuple, cast

import numpy as np

from wekapriori.base.arrays import (
    Array,
    factorize,
    index_type,
    positions_in,
    ranges,
    slices_by_weight,
)

_LONGEST_IN_BULK = 512
_FEW_TEXTS = 2**10
_LOW_BYTES = np.array([2 ** (8 * n) - 1 for n in range(9)], np.uint64)
_ODD_CONSTANT = 0x9E3779B97F4A7C15


class Fields(NamedTuple):
    """Row i holds the `texts` numbered `codes[starts[i]:starts[i] + lengths[i]]`."""

    texts: list[str]
    codes: Array
    starts: Array
    lengths: Array
    lines: Array  # each row's line in the file

    @classmethod
    def of_rows(cls, rows: Sequence[Sequence[str]], lines: Iterable[int]) -> "Fields":
        texts, codes, lengths = numbered(rows)
        return cls(texts, codes, lengths.cumsum() - lengths, lengths, np.fromiter(lines, int))

    @classmethod
    def of_spans(
        cls, raw: bytes, begins: Array, ends: Array, row_ends: Array, lines: Array
    ) -> "Fields":
        """Field i is `raw[begins[i]:ends[i]]`; `row_ends` counts fields to each row's end."""
        lengths, spans = np.diff(row_ends, prepend=0), Spans.of(raw, begins, ends)
        return cls(spans.texts(), spans.codes, row_ends - lengths, lengths, lines)

    def where(self, keep: Array) -> "Fields":
        if keep.all():
            return self
        return self._replace(
            starts=self.starts[keep], lengths=self.lengths[keep], lines=self.lines[keep]
        )

    def filled_lengths(self) -> Array:
        """How many fields of each row are not empty."""
        is_filled = np.fromiter(map(bool, self.texts), bool, len(self.texts)).take(self.codes)
        before = np.append(0, is_filled.cumsum())
        return before.take(self.starts + self.lengths) - before.take(self.starts)

    def matrix(self, width: int) -> Array:
        """The first `width` codes of each row, which has at least so many."""
        if len(self.codes) == width * len(self.starts):
            return self.codes.reshape(len(self.starts), width)
        return self.codes.take(self.starts[:, None] + np.arange(width))

    def row(self, position: int) -> list[str]:
        codes = self.codes[self.starts[position] :][: self.lengths[position]]
        return [self.texts[code] for code in codes.tolist()]


def numbered(rows: Sequence[Collection[Hashable]]) -> tuple[list[Any], Array, Array]:
    """The distinct values by first appearance, the number of each value, and each row's length."""
    lengths = np.fromiter(map(len, rows), np.intp, len(rows))
    number: dict[Hashable, int] = defaultdict(count().__next__)
    packed = []
    for block in slices_by_weight(lengths, 2**12):  # these calls loop in C, and stay in cache
        values: list[Hashable] = reduce(iadd, rows[block], [])
        own = itemgetter(*values)(number) if len(values) > 1 else [number[values[0]]]
        packed.append(struct.pack(f"{len(values)}i", *own))
    return list(number), np.frombuffer(b"".join(packed), np.intc).astype(np.intp), lengths


def plain_numbers(texts: Sequence[str]) -> Array:
    """Each text as Python reads a float, or NaN.

    >>> plain_numbers(["1", "?", "2.5"]).tolist()
    [1.0, nan, 2.5]
    """
    numbers: list[float] = []
    rest = map(float, texts)
    while len(numbers) < len(texts):
        try:
            numbers += rest  # keeps what came before an error; the next round goes on after it
        except ValueError:
            numbers.append(np.nan)
    return np.fromiter(numbers, np.float64, len(numbers))


def used_texts(texts: list[str], codes: Array, few: int = _FEW_TEXTS) -> tuple[list[str], Array]:
    """The texts and codes without, if they are more than `few`, those that are not used."""
    if len(texts) > few:
        used, position = factorize(codes.reshape(-1))
        if len(used) < len(texts):
            return np.array(texts, object).take(used).tolist(), position.reshape(codes.shape)
    return texts, codes


def split_on_runs(
    raw: bytes, first_line: int, in_word: Array, alone: Array | None = None
) -> Fields:
    """A row for each line: its runs of bytes `in_word`, and its bytes that stand `alone`.

    >>> raw = b"ab  c\\n\\nc\\n"
    >>> fields = split_on_runs(raw, 1, np.frombuffer(raw, np.uint8) > 32)
    >>> [fields.row(i) for i in range(3)]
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
    parity[1:] ^= np.bitwise_xor.accumulate(parity[:-1] >> np.uint64(63)) * _LOW_BYTES[8]
    return np.unpackbits(words, count=len(is_quote), bitorder="little").view(bool)


def by_first_appearance(codes: Array) -> tuple[Array, Array]:
    """The distinct codes as they first appear, and the codes renumbered so. -1 stays -1.

    >>> [part.tolist() for part in by_first_appearance(np.array([7, -1, 3, 7]))]
    [[7, 3], [0, -1, 1, 0]]
    """
    size, codes = int(codes.max(initial=-1)) + 1, codes.astype(np.intp, copy=False)
    is_used = np.zeros(size + 1, bool)
    is_used[codes] = True
    for n_seen in (2**10, len(codes)):  # mostly the first few rows have them all
        first, seen = np.full(size + 1, len(codes)), codes[:n_seen]
        first[seen[::-1]] = np.arange(len(seen))[::-1]  # of repeated indexes the last one wins
        used = (first[:-1] < len(codes)).nonzero()[0]
        if len(used) == np.count_nonzero(is_used[:-1]):
            break
    used = used.take(first.take(used).argsort())
    return used, positions_in(used, size).astype(index_type(len(used))).take(codes)


class Spans(NamedTuple):
    """Fields that Python has not yet seen: the distinct ones' bytes, each ended by a zero."""

    joined: bytes
    codes: Array

    @classmethod
    def of(cls, raw: bytes, begins: Array, ends: Array) -> "Spans":
        return cls(*_distinct_spans(raw, begins, ends))

    @classmethod
    def merged(cls, parts: Sequence["Spans"]) -> "Spans":
        """Those of many chunks, with what they share held once."""
        raw = b"".join(part.joined for part in parts)
        ends = (np.frombuffer(raw, np.uint8) == 0).nonzero()[0]
        joined, code = _distinct_spans(raw, np.append(0, ends + 1)[:-1], ends)
        firsts = ends.searchsorted(np.cumsum([0, *(len(part.joined) for part in parts)]))
        return cls(
            joined, np.concatenate([code[at:].take(p.codes) for p, at in zip(parts, firsts)])
        )

    def texts(self) -> list[str]:
        return self.joined.decode().split("\0")[:-1]


def _distinct_spans(raw: bytes, begins: Array, ends: Array) -> tuple[bytes, Array]:
    lengths = ends - begins
    if lengths.max(initial=0) > _LONGEST_IN_BULK:
        spans = [raw[begin:end] for begin, end in zip(begins.tolist(), ends.tolist())]
        unique, codes, _ = numbered([spans])
        return b"\0".join([*unique, b""]), codes

    # The eight bytes that start at every offset, as overlapping 64-bit words.
    words = np.ndarray(len(raw) + 1, "<u8", raw + bytes(8), strides=(1,))
    twin = _twins(words, begins, lengths)
    originals = (twin == np.arange(len(twin))).nonzero()[0]
    code = np.empty(len(twin), np.intp)
    code[originals] = np.arange(len(originals))

    sizes = lengths.take(originals) + 1
    joined = np.frombuffer(raw, np.uint8).take(ranges(begins.take(originals), sizes)[1])
    joined[sizes.cumsum() - 1] = 0
    return joined.tobytes(), code.take(twin)


def _twins(words: Array, begins: Array, lengths: Array, group: Array | None = None) -> Array:
    """For each span, the one span that stands for all with the same group and the same bytes.

    Spans are compared eight bytes at a time: those that agree so far form the next round's groups.
    """
    goes_on = lengths > 8
    longer = goes_on.nonzero()[0]
    if len(longer):
        group = goes_on.view(np.int8) if group is None else 2 * group + goes_on
    word = words[begins]
    word &= _LOW_BYTES.take(lengths, mode="clip")
    twin = _representatives([word] if group is None else [group, word])
    if len(longer):
        rest = _twins(words, begins.take(longer) + 8, lengths.take(longer) - 8, twin.take(longer))
        twin[longer] = longer.take(rest)
    return twin


def _representatives(keys: list[Array], attempt: int = 0) -> Array:
    """For each row of the keys, the position of an equal one. Hashing finds, comparing proves."""
    size, multiplier = len(keys[0]), np.uint64(pow(_ODD_CONSTANT, attempt + 1, 2**64))
    slot = np.multiply(keys[0], multiplier, dtype=np.uint64, casting="unsafe")
    for key in keys[1:]:
        slot += key
        slot *= multiplier
    bits = size.bit_length() + 1
    slot >>= np.uint64(64 - bits)
    table = np.empty(2**bits, np.intp)
    table[slot.view(np.int64)] = np.arange(size)
    found = table.take(slot.view(np.int64))
    collided = np.logical_or.reduce([key.take(found) != key for key in keys]).nonzero()[0]
    if len(collided):
        again = _representatives([key.take(collided) for key in keys], attempt + 1)
        found[collided] = collided.take(again)
    return found


class Vocabulary:
    """Numbers texts across the chunks of a file."""

    def __init__(self, gaps: Iterable[str] = ()) -> None:
        unnumbered: dict[str | None, int] = dict.fromkeys([None, *gaps], -1)
        self._number: dict[str | None, int] = defaultdict(count().__next__, unnumbered)
        self._n_gaps = len(unnumbered)

    def numbers(self, texts: Sequence[str | None]) -> Array:
        """Each text's number; -1 for None and the gaps."""
        numbers = np.fromiter(map(self._number.__getitem__, texts), np.int32, len(texts))
        return numbers.astype(index_type(len(self._number)))

    def texts(self) -> list[str]:
        return cast(list[str], list(self._number)[self._n_gaps :])
