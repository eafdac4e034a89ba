"""Weka's own arithmetic. Its order of operations decides last bits."""

import math
from functools import cache

import numpy as np

from wekapriori.base.arrays import Array
from wekapriori.rules.measures import Counts, Measure, confidence

WEKA_METRICS: dict[str, Measure] = {
    "confidence": confidence,
    "lift": lambda c: (c.r / c.p) / (c.q / c.n),
    "leverage": lambda c: c.r / c.n - (c.p / c.n) * (c.q / c.n),
    # The textbook has no + 1.
    "conviction": lambda c: (c.p.astype(float) * (c.n - c.q) / c.n) / (c.p - c.r + 1),
}


def chi_square(c: Counts) -> Array:
    """Pearson's statistic of the rule's 2 x 2 table; 0 if a row or column of it is empty."""
    p, q = c.p.astype(float), c.q.astype(float)
    return c.n * (c.r * float(c.n) - p * q) ** 2 / np.maximum(p * (c.n - p) * (q * (c.n - q)), 1)


@cache
def critical_chi_square(level: float) -> float:
    """The least statistic whose P is at most `level`. As in Weka, P is 0 above 1425.

    >>> round(critical_chi_square(0.05), 4)
    3.8415
    """
    from statistics import NormalDist

    exact = NormalDist().inv_cdf(level / 2) ** 2 if level / 2 > 0 else math.inf
    return min(exact, math.nextafter(1425, math.inf))
