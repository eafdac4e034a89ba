"""Selectors: the single conditions, such as age<=35, that a beam search combines into premises."""

from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from typing import NamedTuple

import numpy as np

from wekapriori.base import budget
from wekapriori.base.arrays import Array, distinct
from wekapriori.base.conditions import Condition, between, written
from wekapriori.base.data import Baskets, Column, Data, Numeric
from wekapriori.discretize.wording import FEW_VALUES, roundest

_QUANTILES, _TREE_LEAVES, _TREE_BOUNDARIES = 16, 4, 512
_MOST_LABELS = 40  # of one column
_MOST_CELLS, _FEWEST_SELECTORS, _MOST_SELECTORS = 2**24, 200, 2000


class Selector(NamedTuple):
    """A condition, and how to test it on rows that are coded like those it was made from."""

    condition: Condition
    column: int  # or a basket's item
    label: int = -1

    def holds(self, data: Data) -> Array:
        if isinstance(data, Baskets):
            holds = np.zeros(len(data), bool)
            entries = (data.items == self.column).nonzero()[0]
            holds[data.starts.searchsorted(entries, "right") - 1] = True
            return holds
        column = data.columns[self.column]
        if self.label < 0:
            return column.meets(self.condition, len(data))
        cells, is_negated = column.dense(len(data)), self.condition.tests[0][0] == "!="
        return (cells != self.label) & (cells >= 0) if is_negated else cells == self.label


class Selectors(NamedTuple):
    listed: list[Selector]  # those of one column are adjacent
    covers: Array  # selectors by rows, as floats for a matrix product
    n_considered: int  # before the least informative were dropped


def stratified_sample(stratum: Array, most: int, seed: int) -> tuple[Array, Array]:
    """About `most` rows, with small strata whole, and how many rows each of them stands for."""
    sizes = np.bincount(stratum)
    if len(stratum) <= most:
        return np.arange(len(stratum)), np.ones(len(stratum))
    rising = np.sort(sizes)
    fair_shares = (most - rising.cumsum() + rising) / np.arange(len(sizes), 0, -1)
    chance = np.minimum(fair_shares.max() / np.maximum(sizes, 1), 1).take(stratum)
    rows = (np.random.default_rng(seed).random(len(stratum)) < chance).nonzero()[0]
    return rows, 1 / chance.take(rows)


def selectors_of(
    data: Data, classes: Array, is_allowed: Callable[[Selector], bool], zero_is_absent: bool = False
) -> Selectors:
    """`<=` and `>` for numbers, `=` and `!=` for labels, and the items of baskets."""
    most = int(np.clip(_MOST_CELLS // max(len(data), 1), _FEWEST_SELECTORS, _MOST_SELECTORS))
    if isinstance(data, Baskets):
        items = _most_informative(data.items, classes.take(data.rows()), classes, most).tolist()
        of_items = (Selector(Condition(data.names[item], ()), item) for item in items)
        selectors, n_considered = list(filter(is_allowed, of_items)), len(data.names)
    else:
        selectors = [
            selector
            for position, column in enumerate(data.columns)
            if is_allowed(Selector(Condition(column.attribute.name, ()), position))
            for selector in filter(
                is_allowed, _of_column(position, column, classes, zero_is_absent)
            )
        ]
        n_considered = len(selectors)
    if len(selectors) > most:
        totals = np.bincount(classes)
        tables = [np.bincount(classes[s.holds(data)], minlength=len(totals)) for s in selectors]
        strongest = np.argsort(-_chi_square(np.array(tables), totals))[:most]
        selectors = [selectors[at] for at in np.sort(strongest).tolist()]
    budget.Reservation("conditions", 4 * len(selectors) * len(data))
    covers = np.empty((len(selectors), len(data)), np.float32)
    for row, selector in zip(covers, selectors):
        row[:] = selector.holds(data)
    return Selectors(selectors, covers, n_considered)


def all_hold(selectors: Iterable[Selector], data: Data) -> Array:
    """The rows that meet every one of the selectors."""
    return reduce(np.logical_and, (s.holds(data) for s in selectors), np.ones(len(data), bool))


def _of_column(
    position: int, column: Column, classes: Array, zero_is_absent: bool
) -> Iterator[Selector]:
    attribute, cells = column.attribute, column.dense(len(classes))
    if isinstance(attribute, Numeric):
        yield from (
            Selector(condition, position) for condition in _thresholds(attribute, cells, classes)
        )
        return
    labels = _most_informative(
        cells[cells >= 0], classes[cells >= 0], classes, _MOST_LABELS
    ).tolist()
    for label in (label for label in labels if not (zero_is_absent and label == attribute.zero)):
        equal = Condition(attribute.name, (("=", attribute.labels[label]),))
        yield Selector(
            attribute.conditions[label] if attribute.conditions else equal, position, label
        )
        if len(labels) > 2 and attribute.form is None and not zero_is_absent:
            yield Selector(
                Condition(attribute.name, (("!=", attribute.labels[label]),)), position, label
            )


def _most_informative(codes: Array, class_of_each: Array, classes: Array, most: int) -> Array:
    """Of the labels or items that occur twice, those whose classes differ most from the rest's."""
    counts, totals = np.bincount(codes), np.bincount(classes)
    recurring = (counts > 1).nonzero()[0]
    if len(recurring) <= most:
        return recurring
    recurring = recurring[np.argsort(-counts[recurring], kind="stable")[: 2**22 // len(totals)]]
    place = np.full(len(counts), len(recurring))
    place[recurring] = np.arange(len(recurring))
    tables = np.bincount(
        place.take(codes) * len(totals) + class_of_each,
        minlength=(len(recurring) + 1) * len(totals),
    )
    strength = _chi_square(tables.reshape(-1, len(totals))[:-1], totals)
    return np.sort(recurring[np.argsort(-strength, kind="stable")[:most]])


def _chi_square(tables: Array, totals: Array) -> Array:
    """For each row of class counts, how unlike the counts of the other rows they are."""
    share = tables.sum(axis=1, keepdims=True) / totals.sum()
    return ((tables - share * totals) ** 2 / np.maximum(share * (1 - share) * totals, 1e-9)).sum(
        axis=1
    )


def _thresholds(attribute: Numeric, cells: Array, classes: Array) -> Iterator[Condition]:
    """At quantiles, and where a small tree on this column alone would cut."""
    name, form, known = attribute.name, attribute.form, np.isfinite(cells).nonzero()[0]
    order = known.take(cells.take(known).argsort())
    values = cells.take(order)
    boundaries = (values[1:] > values[:-1]).nonzero()[0]  # the last places before a new value
    if not len(boundaries):
        return

    def near_quantiles(n: int) -> Array:
        if len(boundaries) <= n:
            return boundaries
        places = (np.arange(1, n + 1) * len(values)) // (n + 1)
        return distinct(boundaries.take(boundaries.searchsorted(places), mode="clip"))

    chosen = distinct(
        np.append(
            near_quantiles(_QUANTILES),
            _tree_cuts(near_quantiles(_TREE_BOUNDARIES), classes.take(order)),
        )
    )
    is_few = (
        form == "number" and len(boundaries) < FEW_VALUES and (values == np.floor(values)).all()
    )
    for boundary in chosen.tolist():
        cut = roundest(float(values[boundary]), float(values[boundary + 1]), form)
        if not (is_few and boundary == boundaries[0]):
            yield between(name, -np.inf, cut, form)
        if not (is_few and boundary == boundaries[-1]):
            yield between(name, cut, np.inf, form)
    for value in distinct(values).tolist() if is_few else ():
        yield Condition(name, (("=", written(value, form)),))


def _tree_cuts(boundaries: Array, classes: Array) -> Array:
    """The boundaries that a best-first tree of a few leaves cuts at, by entropy."""
    n_classes, segment = int(classes.max()) + 1, np.zeros(len(classes), np.intp)
    segment[boundaries + 1] = 1
    counts = np.bincount(
        segment.cumsum() * n_classes + classes, minlength=(len(boundaries) + 1) * n_classes
    )
    before = np.vstack([np.zeros(n_classes), counts.reshape(-1, n_classes).cumsum(axis=0)])

    def entropy(counts: Array) -> Array:
        total = counts.sum(axis=-1, keepdims=True)
        return -(counts * np.log(np.maximum(counts, 1) / np.maximum(total, 1))).sum(axis=-1)

    bounds, inner = np.array([0, len(boundaries) + 1]), np.arange(1, len(boundaries) + 1)
    for _ in range(_TREE_LEAVES - 1):
        leaf = bounds.searchsorted(inner)
        start, here, stop = before[bounds[leaf - 1]], before[inner], before[bounds[leaf]]
        gain = entropy(stop - start) - entropy(here - start) - entropy(stop - here)
        bounds = distinct(np.append(bounds, inner[gain.argmax()]))
    return boundaries.take(bounds[1:-1] - 1)


def with_ranges(conditions: list[Condition]) -> list[Condition]:
    """The conditions, with a pair such as `age>35` and `age<=60` joined to `35<age<=60`."""
    result = []
    for condition in conditions:
        mates = [c for c in conditions if c.column == condition.column and len(c.tests) == 1]
        tests = sorted((c.tests[0] for c in mates), reverse=True)
        is_range = [operator for operator, _ in tests] == [">", "<="]
        result.append(Condition(condition.column, tuple(tests)) if is_range else condition)
    return list(dict.fromkeys(result))
