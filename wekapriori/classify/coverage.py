"""CBA's database coverage and cut-off, on bitmaps."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wekapriori.base import progress
from wekapriori.base.arrays import Array, slices
from wekapriori.mine.count.bitmaps import count_bits
from wekapriori.mine.count.rows import LocalRows
from wekapriori.results import Itemsets
from wekapriori.rules.measures import log_likelihood_gain


class Kept(NamedTuple):
    """A rule that coverage keeps, and the training rows of each class around it."""

    position: int
    decided: Array  # the rows that it is the first to match
    left: Array  # the rows that no rule up to it matches


def cover(
    rows: LocalRows, premises: Itemsets, labels: Array, class_bitmaps: Array, guarded: bool
) -> Iterator[Kept]:
    """Take the rules in turn, and keep each that is right about a row that is still uncovered.

    If `guarded`, a rule must also meet Akaike's criterion on those rows: it must explain them
    better than its class's overall share does, by more than one nat for each of its conditions.
    """
    left = count_bits(class_bitmaps)
    shares, uncovered = left / left.sum(), np.bitwise_or.reduce(class_bitmaps)
    lengths = premises.length
    for part in slices(len(premises), 2**12):
        progress.report(f"pruning: {left.sum():,} rows left")
        for block, covers in rows.covers(premises.view(part).members()):
            at = np.arange(block.start, block.stop) + part.start
            while len(at):
                covers &= uncovered
                right = count_bits(covers & class_bitmaps.take(labels[at], axis=0))
                is_useful = right > 0
                if guarded:
                    matched, share = count_bits(covers), shares[labels[at]]
                    is_useful &= right > matched * share
                    is_useful &= log_likelihood_gain(right, matched, share) > lengths[at]
                if not is_useful.any():
                    break
                first = int(is_useful.argmax())
                decided = count_bits(class_bitmaps & covers[first])
                uncovered, left = uncovered & ~covers[first], left - decided
                yield Kept(int(at[first]), decided, left)
                if not left.any():
                    return
                later = first + 1 + right[first + 1 :].nonzero()[0]
                at, covers = at.take(later), covers.take(later, axis=0)


def cut_off(kept: list[Kept], labels: Array) -> list[Kept]:
    """As many rules as give the fewest errors, with the commonest class left as the default."""
    rule_errors = np.cumsum([k.decided.sum() - k.decided[labels[k.position]] for k in kept])
    default_errors = [k.left.sum() - k.left.max() for k in kept]
    return kept and kept[: int((rule_errors + default_errors).argmin()) + 1]
