"""How interesting a rule is. Every measure follows from four counts."""

import math
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from wekapriori.arrays import Array


class Counts(NamedTuple):
    """Rows with both sides (r), with the premise (p), with the consequence (q), and in all (n)."""

    r: Array
    p: Array
    q: Array
    n: int


Metric = Callable[[Counts], Array]

# Each textbook measure is one division of exact products, so a rule that is on a threshold on
# paper is on it in floating point too.


def support(c: Counts) -> Array:
    return _divide(c.r, c.n)


def confidence(c: Counts) -> Array:
    return _divide(c.r, c.p)


def lift(c: Counts) -> Array:
    return _divide(c.r * float(c.n), _product(c.p, c.q))


def leverage(c: Counts) -> Array:
    return _divide(c.r * float(c.n) - _product(c.p, c.q), float(c.n) ** 2)


def conviction(c: Counts) -> Array:
    """Infinite at confidence 1."""
    values = _divide(_product(c.p, c.n - c.q), (c.p - c.r) * float(c.n))
    values[(c.r == c.p) & (c.p > 0)] = np.inf
    return values


METRICS: dict[str, Metric] = {
    metric.__name__: metric for metric in (support, confidence, lift, leverage, conviction)
}

# Weka's order of operations decides last bits, and its conviction adds 1 below the line.
WEKA_METRICS: dict[str, Metric] = {
    "confidence": confidence,
    "lift": lambda c: (c.r / c.p) / (c.q / c.n),
    "leverage": lambda c: c.r / c.n - (c.p / c.n) * (c.q / c.n),
    "conviction": lambda c: (_product(c.p, c.n - c.q) / c.n) / (c.p - c.r + 1),
}


def least_confidence(metric: str, threshold: float, min_support: float) -> float:
    """The confidence that a rule needs to reach a threshold, since its consequence is large.

    Only confidence can prune the making of rules, so this lets the other metrics prune too.

    >>> round(least_confidence("lift", 3, min_support=0.2), 6)
    0.6
    """
    if metric == "confidence" or threshold <= 0:
        return max(threshold, 0)
    bounds = {
        "lift": threshold * min_support,
        "leverage": threshold + min_support,
        "conviction": 1 - (1 - min_support) / threshold,
    }
    return bounds[metric] - 1e-9  # rounding must not lose a rule that is on the bound


def chi_square(c: Counts) -> Array:
    """Pearson's statistic of the rule's 2 x 2 table; 0 if a row or column of it is empty."""
    margins = _product(c.p, c.n - c.p) * _product(c.q, c.n - c.q)
    return c.n * (c.r * float(c.n) - _product(c.p, c.q)) ** 2 / np.maximum(margins, 1)


@cache
def critical_chi_square(level: float) -> float:
    """The least statistic whose P is at most `level`. As in Weka, P is 0 above 1425.

    >>> round(critical_chi_square(0.05), 4)
    3.8415
    """
    low, high = 0.0, math.nextafter(1425, math.inf)
    while low < (middle := (low + high) / 2) < high:
        low, high = (low, middle) if math.erfc(math.sqrt(middle / 2)) <= level else (middle, high)
    return high if level < 1 else 0.0


def wilson_lower_bound(hits: Array, trials: Array, z: float) -> Array:
    """The share of hits that can be trusted, `z` standard errors below the one seen.

    >>> wilson_lower_bound(np.array([5, 95]), np.array([5, 100]), z=2).round(2)
    array([0.56, 0.89])
    """
    spread = z * np.sqrt(hits * (1 - hits / np.maximum(trials, 1e-12)).clip(0) + z * z / 4)
    return (hits + z * z / 2 - spread) / (trials + z * z)


def log_likelihood_gain(hits: Array, trials: Array, share: Array) -> Array:
    """How much better their own share of hits explains the trials than the given one, in nats.

    >>> log_likelihood_gain(np.array([4, 2]), np.array([4, 4]), np.array(0.5)).round(2)
    array([2.77, 0.  ])
    """

    def term(seen: Array, expected: Array) -> Array:
        return seen * np.log(np.maximum(seen, 1) / np.maximum(expected, 1e-300))

    return term(hits, trials * share) + term(trials - hits, trials * (1 - share))


def _product(a: Array, b: Array) -> Array:
    return np.multiply(a, b, dtype=np.float64)


def _divide(above: Array, below: Array | float) -> Array:
    """Counted on other rows, a side may never occur; its measures are then NaN."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return above / below
