"""Make a scorecard: choose its rules, fit their points on all rows, and round those."""

import math
from itertools import chain

import numpy as np

from wekapriori.base import budget
from wekapriori.base.arrays import Array
from wekapriori.base.conditions import Condition
from wekapriori.base.data import Nominal, Table
from wekapriori.base.items import Items
from wekapriori.classify import points
from wekapriori.classify.growing import Premise, chosen_rules
from wekapriori.classify.kinds import POINTS_TO_DOUBLE, Scorecard
from wekapriori.classify.model import ClassRule
from wekapriori.discretize.wording import attributes_for
from wekapriori.options import TrainingOptions
from wekapriori.rules.selectors import all_hold, stratified_sample, with_ranges

_MOST_ROWS, _MOST_CELLS = 20_000, 2**21  # that are searched, and rows times classes
_LEAST_POINTS = 3  # with several classes, fewer would only clutter the card


def scorecard(table: Table, position: int, options: TrainingOptions) -> Scorecard:
    """The classifier for the column at `position`, in which no value is missing."""
    target, classes = table.attributes[position], table.columns[position].dense(len(table))
    assert isinstance(target, Nominal)
    sizes = np.bincount(classes, minlength=len(target.labels))
    equalising = len(table) / np.count_nonzero(sizes) / np.maximum(sizes, 1)
    importance = equalising if options.balanced else np.ones(len(sizes))
    max_rules = options.max_rules or 20 + min(int(np.count_nonzero(sizes)), 40)
    with budget.scope():
        most_rows = min(_MOST_ROWS, _MOST_CELLS // len(sizes))
        rows, weight = stratified_sample(classes, most_rows, seed=1)
        weight *= np.sqrt(importance).take(classes.take(rows))
        sample = table.take(rows) if len(rows) < len(table) else table
        longest = (options.max_length or 4) - 1
        found, scale = chosen_rules(sample, position, weight / weight.mean(), max_rules, longest)

    budget.Reservation("scorecard", len(table) * (32 + 10 * len(found)))
    holds = np.array([all_hold(premise, table) for premise in ([], *found)])
    cases, counts, _ = points.grouped(holds, classes, len(sizes), None)
    whole = _whole_points(cases, counts, importance, scale)
    return _card(table, target, found, whole, (cases.T @ counts).round().astype(int))


def _whole_points(cases: Array, counts: Array, importance: Array, scale: float) -> Array:
    """The rules' points are scaled and rounded, and then the intercept is fitted again."""
    start = np.zeros((cases.shape[1], counts.shape[1]))
    coefficients = scale * points.fitted(cases, counts, start, steps=80)
    per_nat = POINTS_TO_DOUBLE / math.log(2)
    whole = _from_the_middle(coefficients * per_nat)
    whole[(np.abs(whole) < _LEAST_POINTS) & (counts.shape[1] > 2)] = 0
    intercept = points.fitted(cases, counts * importance, whole / per_nat, steps=40, free=slice(1))
    whole[0] = _from_the_middle(intercept * per_nat)[0]
    return whole


def _from_the_middle(coefficients: Array) -> Array:
    """Only differences between classes matter, so the middle one gets no points.

    >>> _from_the_middle(np.array([[-4.2, 4.2]])), _from_the_middle(np.array([[-3, -3, 6.1]]))
    (array([[0, 8]]), array([[0, 0, 9]]))
    """
    middle = np.sort(coefficients)[:, (coefficients.shape[1] - 1) // 2, None]
    return (coefficients - middle).round().astype(int)


def _card(
    table: Table, target: Nominal, found: list[Premise], whole: Array, counts: Array
) -> Scorecard:
    """`whole` and `counts` have a row for the intercept, and then one for each premise found."""
    kept = [at for at in range(1, len(whole)) if whole[at].any()]
    premises = [with_ranges([selector.condition for selector in found[at - 1]]) for at in kept]
    used = attributes_for(chain(*premises), table.attributes)
    # A column that occurs only as in plan!=basic is kept whole too, so that its labels are known.
    names = {attribute.name for attribute in used if attribute.conditions and not attribute.form}
    whole_columns = [a for a in table.attributes if isinstance(a, Nominal) and a.name in names]
    items = Items.of_attributes(tuple(dict.fromkeys([*used, *whole_columns])))

    def rule(at: int, premise: list[Condition]) -> ClassRule:
        members, label = [items.names.index(str(c)) for c in premise], int(whole[at].argmax())
        figures = counts[at].tolist(), whole[at].tolist()
        return ClassRule.of(items, members, target.labels, label, *figures)

    by_class = list(map(rule, kept, premises))
    by_class.sort(key=lambda each: (target.labels.index(each.label), -max(each.points)))
    return Scorecard(items.attributes, target, tuple(by_class), rule(0, []))
