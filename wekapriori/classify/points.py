"""A scorecard's points: a ridge multinomial logistic regression on its rules.

`holds` has a row for each case and a column for each rule, the first of which always holds.
`counts` has the weight of each class in each case, and `coefficients` is rules by classes, in nats.
"""

import numpy as np

from wekapriori.base import budget
from wekapriori.base.arrays import Array, distinct_columns

_PENALTY, _PENALTY_OF_START = 2.0, 0.01
_MOMENTUM, _LONGEST_STEP = 0.5, 2.0
_MANY_CLASSES = 20


def grouped(
    rule_by_row: Array, classes: Array, n_classes: int, weight: Array | None
) -> tuple[Array, Array, Array]:
    """`holds`, `counts` and each row's case. Rows with the same rules are one case."""
    cases, of_row = distinct_columns(rule_by_row)
    with budget.scope():
        n_bytes = 40 * n_classes * cases.shape[1]
        budget.Reservation("scorecard", n_bytes, max_rules="a lower `max_rules`")
    counts = np.bincount(of_row * n_classes + classes, weight, cases.shape[1] * n_classes)
    return cases.T.astype(float), counts.reshape(-1, n_classes), of_row


def probabilities(holds: Array, coefficients: Array) -> Array:
    totals = holds @ coefficients
    totals -= totals.max(axis=1, keepdims=True)
    odds = np.exp(totals, out=totals)
    return np.divide(odds, odds.sum(axis=1, keepdims=True), out=odds)


def fitted(
    holds: Array, counts: Array, coefficients: Array, steps: int, free: slice = slice(None)
) -> Array:
    """Improve the coefficients by Newton steps. Only the `free` rules change.

    Each class gets a step of its own, which is far cheaper than one for all classes together. Its
    curvature is doubled, so that the steps cannot overshoot when they are taken at once.

    >>> holds, counts = np.array([[1.0, 0], [1, 1]]), np.array([[3000, 1000], [1000, 3000]])
    >>> probabilities(holds, fitted(holds, counts, np.zeros((2, 2)), 20)).round(2)
    array([[0.75, 0.25],
           [0.25, 0.75]])
    """
    is_seen = counts.any(axis=1)
    holds, counts, coefficients = holds[is_seen], counts[is_seen], coefficients.copy()
    sizes, of_free = counts.sum(axis=1, keepdims=True), holds[:, free]
    penalty = np.append(_PENALTY_OF_START, np.full(len(coefficients) - 1, _PENALTY))[free]
    momentum, step = _MOMENTUM * (counts.shape[1] > 2), np.zeros(1)
    for number in range(steps):
        expected = probabilities(holds, coefficients)
        slope = of_free.T @ (counts - sizes * expected) - penalty[:, None] * coefficients[free]
        if number % (3 if counts.shape[1] < _MANY_CLASSES else 5) == 0:
            spread = 2 * sizes * expected * (1 - expected)
            inverse = np.linalg.inv(_curvatures(of_free, spread) + np.diag(penalty))
        step = momentum * step + (inverse @ slope.T[:, :, None])[:, :, 0].T
        step /= max(np.abs(step).max() / _LONGEST_STEP, 1)
        coefficients[free] += step
        coefficients -= coefficients.mean(axis=1, keepdims=True)
        if np.abs(step).max() < 0.003:
            break
    return coefficients


def _curvatures(holds: Array, spread: Array) -> Array:
    """For each class and each two rules, the sum of its spread over the cases with both rules."""
    if spread.shape[1] < _MANY_CLASSES:
        return np.array([(holds.T * of_class) @ holds for of_class in spread.T])
    holds, spread = holds.astype(np.float32), spread.astype(np.float32)
    with_rule = (np.flatnonzero(column) for column in holds.T)
    return np.stack([spread[cases].T @ holds[cases] for cases in with_rule], axis=1)
