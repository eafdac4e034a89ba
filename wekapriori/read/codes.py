"""Number the distinct values of something, so that Python looks at each only once."""

import struct
from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence
from functools import reduce
from itertools import count
from operator import iadd, itemgetter
from typing import Any

import numpy as np

from wekapriori.base.arrays import (
    Array,
    count_type,
    factorize,
    index_type,
    positions_in,
    ranges,
    slices,
    slices_by_weight,
)

_LONGEST_IN_BULK = 512
_LOW_BYTES = np.array([2 ** (8 * n) - 1 for n in range(9)], np.uint64)
_ODD_CONSTANT = 0x9E3779B97F4A7C15


def lengths_of(rows: Sequence[Collection[Any]]) -> Array:
    return np.fromiter(map(len, rows), np.intp, len(rows))


def numbered(
    rows: Sequence[Collection[Hashable]], lengths: Array | None = None
) -> tuple[list[Any], Array]:
    """The distinct values by first appearance, and the number of each value."""
    lengths = lengths_of(rows) if lengths is None else lengths
    number: dict[Hashable, int] = defaultdict(count().__next__)
    packed = []
    for block in slices_by_weight(lengths, 2**13):  # these calls loop in C, and stay in cache
        values: list[Hashable] = reduce(iadd, rows[block], [])
        codes = itemgetter(*values)(number) if len(values) > 1 else [number[values[0]]]
        packed.append(struct.pack(f"{len(values)}i", *codes))
    return list(number), np.frombuffer(b"".join(packed), np.intc).astype(np.intp)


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


def distinct_spans(raw: bytes, begins: Array, ends: Array) -> tuple[bytes, Array]:
    """The distinct ones of some spans of bytes, each ended by a zero; and each span's number.

    >>> distinct_spans(b"ab,c,ab,", np.array([0, 3, 5]), np.array([2, 4, 7]))
    (b'c\\x00ab\\x00', array([1, 0, 1]))
    """
    lengths = ends - begins
    if lengths.max(initial=0) > _LONGEST_IN_BULK:
        spans = [raw[begin:end] for begin, end in zip(begins.tolist(), ends.tolist())]
        unique, codes = numbered([spans])
        return b"\0".join([*unique, b""]), codes
    if 4 * np.count_nonzero(lengths == 1) > 3 * len(lengths):
        return _mostly_single_bytes(raw, begins, ends, others=np.flatnonzero(lengths != 1))
    # The eight bytes that start at every offset, as overlapping 64-bit words.
    words = np.ndarray(len(raw) + 1, "<u8", raw + bytes(8), strides=(1,))
    twin = _twins(words, begins, lengths)
    originals = (twin == np.arange(len(twin))).nonzero()[0]
    code = np.empty(len(twin), np.intp)
    code[originals] = np.arange(len(originals))
    return joined_spans(raw, begins.take(originals), ends.take(originals)), code.take(twin)


def _mostly_single_bytes(
    raw: bytes, begins: Array, ends: Array, others: Array
) -> tuple[bytes, Array]:
    """`distinct_spans` for marks and short codes. A single byte needs no hashing."""
    joined, of_others = distinct_spans(raw, begins.take(others), ends.take(others))
    keys = np.frombuffer(raw, np.uint8).take(begins).astype(np.intp)
    keys[others] = 256 + of_others
    used, codes = factorize(keys)
    return used[used < 256].astype("<u2").tobytes() + joined, codes


def joined_spans(raw: bytes, begins: Array, ends: Array) -> bytes:
    """The spans one after another, each ended by a zero. Some byte follows each in `raw`."""
    pieces, sizes = [], ends - begins + 1
    for block in slices(len(sizes), 2**16):
        piece = np.frombuffer(raw, np.uint8).take(ranges(begins[block], sizes[block])[1])
        piece[sizes[block].cumsum() - 1] = 0
        pieces.append(piece.tobytes())
    return b"".join(pieces)


def zero_positions(joined: bytes) -> Array:
    """Where each text of such a string ends. It is searched in blocks, to take little memory."""
    byte, dtype = np.frombuffer(joined, np.uint8), count_type(len(joined))
    blocks = ((byte[at] == 0).nonzero()[0] + at.start for at in slices(len(byte), 2**22))
    return np.concatenate([np.zeros(0, dtype), *(ends.astype(dtype) for ends in blocks)])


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
