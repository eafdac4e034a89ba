"""A scorecard's points: a ridge multinomial logistic regression on its rules.

`holds` has a row for each case and a column for each rule, the first of which always holds.
`counts` has the weight of each class in each case, and `coefficients` is rules by classes, in nats.
"""

import numpy as np

from wekapriori.base import budget
from wekapriori.base.arrays import Array, distinct_columns

_PENALTY, _PENALTY_OF_START = 2.0, 0.01
_MOMENTUM, _LONGEST_STEP = 0.5, 2.0


def grouped(
    rule_by_row: Array, classes: Array, n_classes: int, weight: Array | None
) -> tuple[Array, Array]:
    """`holds` and `counts`. Rows with the same rules are one case."""
    cases, of_row = distinct_columns(rule_by_row)
    with budget.scope():
        budget.Reservation(
            "scorecard", 40 * n_classes * cases.shape[1], max_rules="a lower `max_rules`"
        )
    counts = np.bincount(of_row * n_classes + classes, weight, cases.shape[1] * n_classes)
    return cases.T.astype(float), counts.reshape(-1, n_classes)


def probabilities(holds: Array, coefficients: Array) -> Array:
    totals = holds @ coefficients
    odds = np.exp(totals - totals.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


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
    sizes, of_free, coefficients = (
        counts.sum(axis=1, keepdims=True),
        holds[:, free],
        coefficients.copy(),
    )
    penalty = np.append(_PENALTY_OF_START, np.full(len(coefficients) - 1, _PENALTY))[free]
    momentum, step = _MOMENTUM * (counts.shape[1] > 2), np.zeros(1)
    for number in range(steps):
        expected = probabilities(holds, coefficients)
        slope = of_free.T @ (counts - sizes * expected) - penalty[:, None] * coefficients[free]
        if number % 3 == 0:
            spread = 2 * sizes * expected * (1 - expected)
            inverse = np.linalg.inv(
                [(of_free.T * s) @ of_free + np.diag(penalty) for s in spread.T]
            )
        step = momentum * step + (inverse @ slope.T[:, :, None])[:, :, 0].T
        step /= max(np.abs(step).max() / _LONGEST_STEP, 1)
        coefficients[free] += step
        coefficients -= coefficients.mean(axis=1, keepdims=True)
        if np.abs(step).max() < 0.003:
            break
    return coefficients
