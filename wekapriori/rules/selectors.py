"""Selectors: the single conditions, such as age<=35, that a beam search combines into premises."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from wekapriori.base import budget
from wekapriori.base.arrays import Array, distinct, greatest_first
from wekapriori.base.conditions import MISSING, Condition, between, written
from wekapriori.base.data import Column, Data, Nominal, Numeric
from wekapriori.discretize.wording import FEW_VALUES, roundest

_QUANTILES, _TREE_LEAVES, _TREE_BOUNDARIES = 16, 4, 512
_MOST_LABELS = 40  # of one column
_MOST_CELLS, _FEWEST_SELECTORS, _MOST_SELECTORS = 2**24, 200, 2000


class Selector(NamedTuple):
    """A condition, and how to test it on rows that are coded like those it was made from."""

    condition: Condition
    column: int
    label: int = -1

    def holds(self, data: Data) -> Array:
        column = data.columns[self.column]
        if self.label < 0:
            return column.meets(self.condition, len(data))
        cells, is_negated = column.dense(len(data)), self.condition.tests[0][0] == "!="
        return (cells != self.label) & (cells >= 0) if is_negated else cells == self.label

    def is_known(self, data: Data) -> Array:
        column = data.columns[self.column]
        is_absent = isinstance(column.attribute, Nominal) and column.attribute.missing_is_absent
        return column.is_known(len(data)) | is_absent


class Selectors(NamedTuple):
    listed: list[Selector]  # those of one column are adjacent
    covers: Array  # selectors by rows, as floats for a matrix product
    n_considered: int  # before the least informative were dropped
    known: tuple[Array, Array] | None = None  # each column's rows with a value; each one's column

    def heeding_blanks(self, data: Data) -> "Selectors":
        columns = [selector.column for selector in self.listed]
        _, firsts, of_selector = np.unique(columns, return_index=True, return_inverse=True)
        patterns = np.array([self.listed[at].is_known(data) for at in firsts.tolist()], np.float32)
        return self if patterns.all() else self._replace(known=(patterns, of_selector))


def stratified_sample(stratum: Array, most: int, seed: int) -> tuple[Array, Array]:
    """About `most` rows, with small strata whole, and how many rows each of them stands for."""
    sizes = np.bincount(stratum)
    if len(stratum) <= most:
        return np.arange(len(stratum)), np.ones(len(stratum))
    rising = np.sort(sizes)
    fair_shares = (most - rising.cumsum() + rising) / np.arange(len(sizes), 0, -1)
    chance = np.minimum(fair_shares.max() / np.maximum(sizes, 1), 1).take(stratum)
    rows = (np.random.default_rng(seed).random(len(stratum)) < chance).nonzero()[0]
    drawn = stratum.take(rows)
    return rows, (sizes / np.maximum(np.bincount(drawn, minlength=len(sizes)), 1)).take(drawn)


def selectors_of(
    data: Data,
    classes: Array,
    is_allowed: Callable[[Selector], bool],
    zero_is_absent: bool = False,
    blanks_tell: bool = False,
) -> Selectors:
    """`<=` and `>` for numbers, and `=` and `!=` for labels. Where `blanks_tell`, also "is
    missing"."""
    most = int(np.clip(_MOST_CELLS // max(len(data), 1), _FEWEST_SELECTORS, _MOST_SELECTORS))
    selectors: list[Selector] = []
    for position, column in enumerate(data.columns):
        if is_allowed(Selector(Condition(column.attribute.name, ()), position)):
            possible = _of_column(position, column, classes, zero_is_absent, blanks_tell)
            selectors += filter(is_allowed, possible)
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


def without_implied(selectors: Selectors, chosen: Sequence[int]) -> list[Selector]:
    """A conjunction without each selector that the others imply, as x>7 does x>6."""
    kept = list(chosen)
    for at in chosen:
        others = [other for other in kept if other != at]
        if others and (selectors.covers[others].prod(axis=0) <= selectors.covers[at]).all():
            kept = others
    return [selectors.listed[at] for at in kept]


def _of_column(
    position: int, column: Column, classes: Array, zero_is_absent: bool, blanks_tell: bool
) -> Iterator[Selector]:
    attribute, cells, n_known = column.attribute, column.dense(len(classes)), len(classes)
    if blanks_tell and (isinstance(attribute, Numeric) or not attribute.missing_is_absent):
        n_known = int(column.is_known(len(classes)).sum())
    if has_blanks := 0 < n_known < len(classes) - 1:
        yield Selector(Condition(attribute.name, MISSING), position)
    if isinstance(attribute, Numeric):
        for condition in _thresholds(attribute, cells, classes):
            # One that nearly all values meet would only stand for having a value.
            n_outside = n_known - column.meets(condition, len(cells)).sum() if has_blanks else 0
            if not has_blanks or n_outside > min(0.1 * n_known, len(cells) - n_known):
                yield Selector(condition, position)
        return
    labels = _most_informative(cells[cells >= 0], classes[cells >= 0], classes, _MOST_LABELS)
    for label in labels.tolist():
        if zero_is_absent and label == attribute.zero:
            continue
        name, text, conditions = attribute.name, attribute.labels[label], attribute.conditions
        equal = conditions[label] if conditions else Condition(name, (("=", text),))
        yield Selector(equal, position, label)
        if len(labels) > 2 and attribute.form is None and not zero_is_absent:
            yield Selector(Condition(name, (("!=", text),)), position, label)


def _most_informative(codes: Array, class_of_each: Array, classes: Array, most: int) -> Array:
    """Of the labels that occur twice, those whose classes differ most from the rest's."""
    counts, totals = np.bincount(codes), np.bincount(classes)
    recurring = (counts > 1).nonzero()[0]
    if len(recurring) <= most:
        return recurring
    recurring = recurring[greatest_first(counts[recurring])[: 2**22 // len(totals)]]
    place = np.full(len(counts), len(recurring))
    place[recurring] = np.arange(len(recurring))
    cells = place.take(codes) * len(totals) + class_of_each
    tables = np.bincount(cells, minlength=(len(recurring) + 1) * len(totals))
    strength = _chi_square(tables.reshape(-1, len(totals))[:-1], totals)
    return np.sort(recurring[greatest_first(strength)[:most]])


def _chi_square(tables: Array, totals: Array) -> Array:
    """For each row of class counts, how unlike the counts of the other rows they are."""
    share = tables.sum(axis=1, keepdims=True) / totals.sum()
    variance = np.maximum(share * (1 - share) * totals, 1e-9)
    return ((tables - share * totals) ** 2 / variance).sum(axis=1)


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

    of_tree = _tree_cuts(near_quantiles(_TREE_BOUNDARIES), classes.take(order))
    chosen = distinct(np.append(near_quantiles(_QUANTILES), of_tree))
    is_few = form == "number" and len(boundaries) < FEW_VALUES
    is_few = is_few and bool((values == np.floor(values)).all())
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
    cells = segment.cumsum() * n_classes + classes
    counts = np.bincount(cells, minlength=(len(boundaries) + 1) * n_classes)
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
