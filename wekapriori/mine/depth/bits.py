"""Steps on bitmaps. All lie in one array of words, and each is known by where it starts.

Indexes are unsigned, so that Numba makes no test for negative ones, and LLVM can use vectors.
"""

from typing import Any

import numpy as np

from wekapriori.base.arrays import Array
from wekapriori.mine.depth.compiling import step

U: Any = np.uint64


@step
def n_bits(word: Any) -> Any:
    """LLVM knows this way of counting bits, and makes one instruction of it."""
    word = word - ((word >> U(1)) & U(0x5555555555555555))
    word = (word & U(0x3333333333333333)) + ((word >> U(2)) & U(0x3333333333333333))
    word = (word + (word >> U(4))) & U(0x0F0F0F0F0F0F0F0F)
    return (word * U(0x0101010101010101)) >> U(56)


@step
def intersect(words: Array, result: int, a: int, b: int, width: int) -> None:
    for k in range(U(width)):
        words[U(result) + k] = words[U(a) + k] & words[U(b) + k]


@step
def count_both(words: Array, a: int, b: int, width: int) -> Any:
    n = U(0)
    for k in range(U(width)):
        n += n_bits(words[U(a) + k] & words[U(b) + k])
    return np.int64(n)


@step
def list_used(words: Array, a: int, width: int) -> int:
    """Write after a bitmap which of its words are not zero, and return their number."""
    n = 0
    for k in range(U(width)):
        words[U(a + width + n)] = k
        n += words[U(a) + k] != 0
    return n


@step
def count_in_used(words: Array, a: int, b: int, width: int, n_used: int) -> Any:
    """`count_both` after `list_used`. It skips the empty words of `a`, if they are most."""
    if 3 * n_used > width:
        return count_both(words, a, b, width)
    n = U(0)
    for at in range(U(a + width), U(a + width + n_used)):
        n += n_bits(words[U(a) + words[at]] & words[U(b) + words[at]])
    return np.int64(n)


@step
def is_within(words: Array, a: int, b: int, width: int) -> bool:
    k = U(0)
    while k < U(width) and not words[U(a) + k] & ~words[U(b) + k]:
        k += U(1)
    return bool(k == U(width))
