"""How interesting a rule is. Every measure follows from four counts."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from wekapriori.base.arrays import Array


class Counts(NamedTuple):
    """Rows with both sides (r), with the premise (p), with the consequence (q), and in all (n)."""

    r: Array
    p: Array
    q: Array
    n: Array | int  # differs between rules where only their known rows count

    def take(self, at: Array | slice) -> "Counts":
        return Counts(*(np.broadcast_to(count, len(self.r))[at] for count in self))


Measure = Callable[[Counts], Array]

# Each textbook measure is one division of exact products, so a rule that is on a threshold on
# paper is on it in floating point too.


def support(c: Counts) -> Array:
    return _divide(c.r, c.n)


def confidence(c: Counts) -> Array:
    return _divide(c.r, c.p)


def lift(c: Counts) -> Array:
    return _divide(_product(c.r, c.n), _product(c.p, c.q))


def leverage(c: Counts) -> Array:
    return _divide(_product(c.r, c.n) - _product(c.p, c.q), _product(c.n, c.n))


def conviction(c: Counts) -> Array:
    """Infinite at confidence 1."""
    values = _divide(_product(c.p, c.n - c.q), _product(c.p - c.r, c.n))
    values[(c.r == c.p) & (c.p > 0)] = np.inf
    return values


def odds_ratio(c: Counts) -> Array:
    both, premise_only, consequence_only, neither = _cells(c)
    return _divide(both * neither, premise_only * consequence_only)


def relative_risk(c: Counts) -> Array:
    """The confidence, over the consequence's share of the rows without the premise."""
    return _divide(_product(c.r, c.n - c.p), _product(c.p, c.q - c.r))


def odds_ratio_interval(c: Counts) -> Array:
    """Woolf's 95% interval. With an empty cell, a half is added to each."""
    cells = _cells(c, corrected=True)
    centre = cells[0] * cells[3] / (cells[1] * cells[2])
    return centre * np.exp(_BOTH_SIDES * np.sqrt((1 / cells).sum(axis=0)))


def relative_risk_interval(c: Counts) -> Array:
    """Katz's 95% interval. With an empty cell, a half is added to each."""
    both, premise_only, consequence_only, neither = _cells(c, corrected=True)
    inside, outside = both + premise_only, consequence_only + neither
    variance = 1 / both - 1 / inside + 1 / consequence_only - 1 / outside
    return both / inside / (consequence_only / outside) * np.exp(_BOTH_SIDES * np.sqrt(variance))


def kulczynski(c: Counts) -> Array:
    return (_divide(c.r, c.p) + _divide(c.r, c.q)) / 2


def imbalance(c: Counts) -> Array:
    return _divide(np.abs(c.p - c.q), c.p - c.r + c.q)


def jaccard(c: Counts) -> Array:
    return _divide(c.r, c.p - c.r + c.q)


def zhang(c: Counts) -> Array:
    """Like the certainty, it is 0 where it has no value, as in mlxtend."""
    scale = np.maximum(_product(c.r, c.n - c.p), _product(c.p, c.q - c.r))
    return (_product(c.r, c.n) - _product(c.p, c.q)) / np.maximum(scale, 1)


def certainty(c: Counts) -> Array:
    return (_product(c.r, c.n) - _product(c.p, c.q)) / np.maximum(_product(c.p, c.n - c.q), 1)


def cosine(c: Counts) -> Array:
    return _divide(c.r, np.sqrt(_product(c.p, c.q)))


def all_confidence(c: Counts) -> Array:
    """The lower of the confidences in both directions."""
    return _divide(c.r, np.maximum(c.p, c.q))


def chi_square(c: Counts) -> Array:
    """Pearson's, with no correction."""
    margins = _product(c.p, c.n - c.p) * _product(c.q, c.n - c.q)
    return c.n * _divide((_product(c.r, c.n) - _product(c.p, c.q)) ** 2, margins)


_BOTH_SIDES = np.array([[-1.959963984540054], [1.959963984540054]])

_USUAL = (support, confidence, lift, leverage, conviction)
_FURTHER = (odds_ratio, relative_risk, kulczynski, imbalance, jaccard, zhang, certainty)
USUAL: dict[str, Measure] = {measure.__name__: measure for measure in _USUAL}
MEASURES: dict[str, Measure] = {
    **{m.__name__: m for m in (*_USUAL, *_FURTHER, cosine, all_confidence, chi_square)},
    "odds_ratio_low": lambda c: odds_ratio_interval(c)[0],
    "odds_ratio_high": lambda c: odds_ratio_interval(c)[1],
    "relative_risk_low": lambda c: relative_risk_interval(c)[0],
    "relative_risk_high": lambda c: relative_risk_interval(c)[1],
}
ON_KNOWN_ROWS = [name for name in MEASURES if name.startswith(("odds", "relative_risk", "chi"))]


def least_count(n_rows: int, min_support: float | None, min_count: int | None = None) -> int:
    """The fewest rows that reach the support.

    >>> 0.07 * 100, least_count(100, 0.07), least_count(100, 0.071), least_count(3, 2 / 3)
    (7.000000000000001, 7, 8, 2)
    """
    if min_support is None:
        return min(min_count or 1, n_rows + 1)
    nearest = round(min_support * n_rows)
    return max(1, nearest if nearest / n_rows >= min_support else nearest + 1)


def least_confidence(metric: str, threshold: float, min_support: float) -> float:
    """The confidence that a rule needs to reach a threshold, since its consequence is frequent.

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


def best_possible(measure: Measure, counts: Array, n_rows: int) -> Array:
    """A measure's highest value for a rule with each count: when neither side occurs alone."""
    if measure is imbalance:
        return np.ones(len(counts))
    return np.nan_to_num(measure(Counts(counts, counts, counts, n_rows)), nan=np.inf, posinf=np.inf)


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
        return seen * np.log(np.maximum(seen, 1e-9) / np.maximum(expected, 1e-9))

    return term(hits, trials * share) + term(trials - hits, trials * (1 - share))


def p_value_of_gain(gain: Array) -> Array:
    """About the one-sided p-value of a likelihood-ratio test with this gain in nats."""
    return np.exp(-gain) / np.sqrt(4 * np.pi * gain.clip(1e-9))


def _cells(c: Counts, corrected: bool = False) -> Array:
    """The rows with both sides, the premise alone, the consequence alone, and neither."""
    cells = np.array([c.r, c.p - c.r, c.q - c.r, c.n - c.p - (c.q - c.r)], np.float64)
    if not corrected:
        return cells
    is_defined = (c.p > 0) & (c.q > 0)  # on other rows, a side may never occur
    return np.where(is_defined, cells + 0.5 * (cells.min(axis=0) == 0), np.nan)


def _product(a: Array | int, b: Array | int) -> Array:
    return np.multiply(a, b, dtype=np.float64)


def _divide(above: Array, below: Array | int) -> Array:
    """Counted on other rows, a side may never occur; its measures are then NaN."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return above / below
