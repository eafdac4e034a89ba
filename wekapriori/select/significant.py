"""Tests of rules and of their changes, and corrections for testing many."""

import math

import numpy as np

from wekapriori.base import threads
from wekapriori.base.arrays import Array, distinct_rows, factorize, slices
from wekapriori.base.data import FEWEST_CUSTOMERS
from wekapriori.base.errors import check_choice
from wekapriori.options import Correction
from wekapriori.rules.customers import CustomerSums
from wekapriori.rules.measures import Counts


def p_values(counts: Counts, by_customer: CustomerSums | None) -> Array:
    """Fisher's or, if it is larger, that of the customers' z."""
    if by_customer is None:
        return fisher(counts)
    z = by_customer.z(counts, counts.q / np.maximum(counts.n, 1))
    return np.maximum(fisher(counts), t_tail(z, by_customer.with_premise - 1))


def fisher(counts: Counts) -> Array:
    """The chance of at least the observed joint count, were the two sides independent."""
    tables, position = distinct_rows(np.column_stack(np.broadcast_arrays(*counts)))

    def test(block: slice) -> Array:
        r, p, q, n = tables[block].T.astype(np.int64)
        # Below the mean, the other tail is the short one: too many rows without the consequence.
        low = r * n < p * q
        tail = _upper_tail(np.where(low, p - r + 1, r), p, np.where(low, n - q, q), n)
        return np.where(low, 1 - tail, tail).clip(0, 1)

    chances = threads.in_parallel(test, slices(len(tables), 2**14))
    return np.concatenate([np.zeros(0), *chances]).take(position)


def _log_gamma(values: Array) -> Array:
    unique, position = factorize(values.ravel())
    logs = [math.lgamma(value) if value > 0 else math.inf for value in unique.tolist()]
    return np.array(logs).take(position).reshape(values.shape)


def _upper_tail(r: Array, p: Array, q: Array, n: Array) -> Array:
    """The hypergeometric tail from `r` up, summed term by term until the terms vanish.

    `scipy.stats.hypergeom.sf` gives the same, but up to a hundred times more slowly.
    """
    margins = _log_gamma(np.array([p, n - p, q, n - q]) + 1).sum(axis=0) - _log_gamma(n + 1)
    cells = np.array([r, p - r, q - r, n - p - q + r])
    first_term = np.exp(margins - _log_gamma(cells + 1).sum(axis=0))

    total, term = np.ones(len(r)), np.ones(len(r))
    active = first_term.nonzero()[0]
    both, premise_only, consequence_only, neither = cells[:, active].astype(float)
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


def t_tail(t: Array, freedom: Array) -> Array:
    """The chance of a value above `t` by Student's distribution, or 1 with no degree of freedom.

    With x = sqrt(freedom) * tan(angle), the density is a power of the angle's cosine, which is
    integrated by Gauss's rule up to where it has vanished.

    >>> t_tail(np.array([1, 2.228, -2.228]), np.array([1, 10, 10])).round(3)
    array([0.25 , 0.025, 0.975])
    """
    k = np.maximum(freedom, 1)
    start = np.arctan(np.abs(t) / np.sqrt(k))
    width = np.arccos(np.cos(start) * np.exp(-40 / k)) - start
    nodes, weights = np.polynomial.legendre.leggauss(32)
    cosines = (np.cos(start + width * (node + 1) / 2) for node in nodes)
    area = sum(weight / 2 * cosine ** (k - 1) for cosine, weight in zip(cosines, weights))
    tail = area * width * np.exp(_log_gamma(k / 2 + 0.5) - _log_gamma(k / 2)) / math.sqrt(math.pi)
    return np.where(freedom < 1, 1, np.where(t < 0, 1 - tail, tail))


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


def of_change_by_customer(
    old: tuple[Counts, CustomerSums], new: tuple[Counts, CustomerSums]
) -> Array:
    """`of_change`, by a t test. It has no value where a side has too few customers."""
    shares = [counts.r / np.maximum(counts.p, 1) for counts, _ in (old, new)]
    variance = sum(
        sums.spread(share) / np.maximum(counts.p, 1.0) ** 2
        for share, (counts, sums) in zip(shares, (old, new))
    )
    fewest = np.minimum(old[1].with_premise, new[1].with_premise)
    t = np.abs(shares[0] - shares[1]) / np.sqrt(np.maximum(variance, 1e-30))
    return np.where(fewest < FEWEST_CUSTOMERS, np.nan, np.minimum(2 * t_tail(t, fewest - 1), 1))
