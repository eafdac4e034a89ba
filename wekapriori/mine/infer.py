"""Counts that need no counting (Bastide et al., PASCAL, 2000)."""

import numpy as np

from wekapriori.base.arrays import Array


def infer_counts(counts: Array, is_implied: Array, links: Array) -> tuple[Array, Array]:
    """For each candidate, the least count of its subsets, and whether that is its own for sure.

    An itemset is *implied* if one of its subsets has the same count. If every row with A has B,
    then AB is implied, and so is ABC, which has just the rows of AC:

    >>> counts, is_implied = np.array([5, 3, 4]), np.array([True, False, False])  # AB, AC, BC
    >>> infer_counts(counts, is_implied, links=np.array([[2], [1], [0]]))
    (array([3]), array([ True]))
    """
    least = counts.take(links).min(axis=0)
    return least, is_implied.take(links).any(axis=0) | (least == 0)


def share_to_count(is_implied: Array) -> float:
    """About what share of the next level's candidates cannot be inferred."""
    return float(1 - np.mean(is_implied)) ** 2
