"""Fisher's exact test of rules, and corrections for testing many."""

import math

import numpy as np

from wekapriori.base import threads
from wekapriori.base.arrays import Array, is_run_start, order_by, slices
from wekapriori.base.errors import check_choice, import_extra
from wekapriori.options import Correction
from wekapriori.rules.measures import Counts


def fisher(counts: Counts) -> Array:
    """The chance of at least the observed joint count, were the two sides independent."""
    import_extra("scipy.special", "stats")
    order = order_by(counts[:3])
    r, p, q = (count.take(order) for count in counts[:3])
    is_new = is_run_start(r) | is_run_start(p) | is_run_start(q)
    tables = np.array([r[is_new], p[is_new], q[is_new]], np.float64)

    def test(block: slice) -> Array:
        r, p, q = tables[:, block]
        # Below the mean, the other tail is the short one: too many rows without the consequence.
        low = r * counts.n < p * q
        tail = _upper_tail(np.where(low, p - r + 1, r), p, np.where(low, counts.n - q, q), counts.n)
        return np.where(low, 1 - tail, tail).clip(0, 1)

    chances = np.concatenate(
        [np.zeros(0), *threads.in_parallel(test, slices(tables.shape[1], 2**14))]
    )
    p_values = np.empty(len(order))
    p_values[order] = chances.take(is_new.cumsum() - 1)
    return p_values


def _upper_tail(r: Array, p: Array, q: Array, n: int) -> Array:
    """The hypergeometric tail from `r` up, summed term by term until the terms vanish.

    `scipy.stats.hypergeom.sf` gives the same, but up to a hundred times more slowly.
    """
    from scipy.special import gammaln

    margins = gammaln(np.array([p, n - p, q, n - q]) + 1).sum(axis=0) - gammaln(n + 1)
    cells = np.array([r, p - r, q - r, n - p - q + r])
    first_term = np.exp(margins - gammaln(cells + 1).sum(axis=0))

    total, term = np.ones(len(r)), np.ones(len(r))
    active = first_term.nonzero()[0]
    both, premise_only, consequence_only, neither = cells[:, active]
    term, step = term[active], 0
    while len(active):
        threads.checkpoint()
        added = np.zeros(len(active))
        for _ in range(8):
            term *= (premise_only - step) * (consequence_only - step)
            step += 1
            term /= (both + step) * (neither + step)
            added += term
        total[active] += added
        going = (term > 1e-16).nonzero()[0]
        state = (active, term, both, premise_only, consequence_only, neither)
        active, term, both, premise_only, consequence_only, neither = (a[going] for a in state)
    return first_term * total


def adjusted(p_values: Array, correction: str, n_tests: float) -> Array:
    """Corrected for a family of `n_tests`, whose unlisted members count as having p = 1.

    >>> kinds = ["holm", "bonferroni", "bh"]
    >>> [adjusted(np.array([0.03, 0.01, 0.02]), c, 3).round(3).tolist() for c in kinds]
    [[0.04, 0.03, 0.04], [0.09, 0.03, 0.06], [0.03, 0.03, 0.03]]
    """
    check_choice("correction", correction, Correction)
    if correction in ("none", "bonferroni"):
        return np.minimum(p_values * (1 if correction == "none" else n_tests), 1)
    order = p_values.argsort()
    rising, rank = p_values.take(order), np.arange(1, len(order) + 1)
    result = np.empty(len(order))
    if correction == "holm":
        result[order] = np.maximum.accumulate(rising * (n_tests - rank + 1))
    else:
        result[order] = np.minimum.accumulate((rising * n_tests / rank)[::-1])[::-1]
    return np.minimum(result, 1)


def of_change(old: Counts, new: Counts) -> Array:
    """The two-sided p-value of a change in confidence: a chi-square test with Yates's correction.

    >>> old, new = (Counts(np.array([r]), np.array([50]), np.array([0]), 0) for r in (40, 25))
    >>> of_change(old, new).round(4)
    array([0.0033])
    """
    hits, n = old.r.astype(float) + new.r, old.p.astype(float) + new.p
    gap = np.abs(old.r.astype(float) * new.p - new.r.astype(float) * old.p) - n / 2
    statistic = n * gap.clip(0) ** 2 / np.maximum(hits * (n - hits) * old.p * new.p, 1)
    return np.fromiter(map(math.erfc, np.sqrt(statistic / 2).tolist()), float, len(n))
