"""Three ways to choose where a numeric column is cut. Only finite values play a part.

The arithmetic follows Weka's order of operations, since the last bit can decide a tie.
"""

import math

import numpy as np

from wekapriori.base.arrays import Array, is_run_start, runs
from wekapriori.base.data import Column

_LN2 = math.log(2)


def histogram(column: Column, n_rows: int) -> tuple[Array, Array]:
    """The distinct values, rising, and the number of rows that hold each."""
    values = column.values[np.isfinite(column.values)]
    omitted = n_rows - len(column.values)
    values, weights = runs(np.sort(np.append(values, column.fill) if omitted else values))
    if omitted:
        weights[values.searchsorted(column.fill)] += omitted - 1
    return values, weights


def equal_width(low: float, high: float, bins: int) -> list[float]:
    """
    >>> equal_width(0.0, 3.0, 3)
    [1.0, 2.0]
    """
    width = (high - low) / bins
    if width == math.inf:  # the range is too wide for a double
        return [2 * cut for cut in equal_width(low / 2, high / 2, bins)]
    return [low + width * i for i in range(1, bins)] if width > 0 else []


def equal_frequency(values: Array, weights: Array, bins: int) -> list[float]:
    """Cut wherever a bin has its share of the rows that are left.

    >>> equal_frequency(np.array([1.0, 2, 3, 4]), np.array([4, 1, 1, 2]), 3)
    [1.5, 3.5]
    """
    left_of = weights.cumsum()  # gap g lies between values g and g + 1
    last_gap = len(values) - 2
    gaps: list[int] = []
    done, gap = 0, -1
    while last_gap >= 0 and len(gaps) < bins - 1:
        target = (left_of[-1] - done) / (bins - len(gaps))
        gap = max(gap + 1, int(left_of.searchsorted(done + math.ceil(target))))
        if gap > last_gap:
            if last_gap not in gaps[-1:]:
                gaps.append(last_gap)
            break
        undershoot, overshoot = target - (left_of[gap - 1] - done), left_of[gap] - done - target
        previous_is_free = gap > 0 and gap - 1 not in gaps[-1:]
        gaps.append(gap - 1 if previous_is_free and undershoot < overshoot else gap)
        done = left_of[gaps[-1]]
    return _midpoints(values, gaps)


def mdl(values: Array, classes: Array) -> list[float]:
    """Fayyad and Irani (1993): split while the gain in entropy pays for describing the cut.

    >>> mdl(np.arange(8.0), np.array([0, 0, 0, 0, 1, 1, 1, 1]))
    [3.5]
    """
    known = (np.isfinite(values) & (classes >= 0)).nonzero()[0]
    order = known.take(values.take(known).argsort())
    values, classes = values.take(order), classes.take(order)
    opens_value = is_run_start(values)
    counts = np.arange(len(values) + 1.0)
    x_ln_x = counts * np.log(np.maximum(counts, 1))

    gaps, pending = [], [(0, len(values))]
    while pending:
        start, stop = pending.pop()
        left_sizes = opens_value[start + 1 : stop].nonzero()[0] + 1
        if len(left_sizes) and (size := _best_split(classes[start:stop], left_sizes, x_ln_x)):
            gaps.append(start + size - 1)
            pending += [(start, start + size), (start + size, stop)]
    return _midpoints(values, sorted(gaps))


def _best_split(classes: Array, left_sizes: Array, x_ln_x: Array) -> int | None:
    """How many rows go left of the best cut, or None if no cut pays."""
    size = len(classes)
    totals = np.bincount(classes)
    present = totals.nonzero()[0]

    # Two passes over the classes keep Weka's order of summation in little memory.
    summed = np.zeros(len(left_sizes))
    for on_right in (False, True):
        for label in present.tolist():
            left = (classes == label).cumsum().take(left_sizes - 1)
            summed += x_ln_x.take(totals[label] - left if on_right else left)
        summed -= x_ln_x.take(size - left_sizes if on_right else left_sizes)
    split_entropy = -summed / (size * _LN2)
    best = int(split_entropy.argmin())
    left_size = int(left_sizes[best])

    def classes_and_entropy(part: Array) -> tuple[int, float]:
        weights = [weight for weight in np.bincount(part).tolist() if weight]
        total = 0.0
        for weight in weights:
            total -= x_ln_x[weight]
        return len(weights), (total + x_ln_x[len(part)]) / (len(part) * _LN2)

    k, whole = classes_and_entropy(classes)
    k_left, left_entropy = classes_and_entropy(classes[:left_size])
    k_right, right_entropy = classes_and_entropy(classes[left_size:])
    saved = k * whole - k_right * right_entropy - k_left * left_entropy
    cost = (math.log(size - 1) / _LN2 + (math.log(3**k - 2) / _LN2 - saved)) / size
    return left_size if whole - split_entropy[best] > max(cost, 0) else None


def _midpoints(values: Array, gaps: list[int]) -> list[float]:
    return [float(values[gap] / 2 + values[gap + 1] / 2) for gap in gaps]
