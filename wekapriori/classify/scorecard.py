"""Make a scorecard: choose its rules, fit their points on all rows, and round those."""

import math

import numpy as np

from wekapriori.base import budget
from wekapriori.base.arrays import Array
from wekapriori.base.data import Nominal, Table
from wekapriori.base.items import Items
from wekapriori.classify import points
from wekapriori.classify.growing import chosen_rules
from wekapriori.classify.kinds import POINTS_TO_DOUBLE, Scorecard
from wekapriori.classify.model import ClassRule
from wekapriori.discretize.wording import of_conditions
from wekapriori.rules.terms import Term, merged, sampled

_MOST_ROWS, _MOST_CELLS = 20_000, 2**21  # that are searched; times the classes
_LEAST_POINTS = 3  # with several classes, fewer would only clutter the card


def scorecard(
    table: Table, position: int, max_rules: int | None, max_length: int | None, balanced: bool
) -> Scorecard:
    """The classifier for the column at `position`, in which no value is missing."""
    target, classes = table.attributes[position], table.columns[position].dense(len(table))
    assert isinstance(target, Nominal)
    sizes = np.bincount(classes, minlength=len(target.labels))
    equalising = len(table) / np.count_nonzero(sizes) / np.maximum(sizes, 1)
    importance = equalising if balanced else np.ones(len(sizes))
    max_rules = max_rules or 20 + min(int(np.count_nonzero(sizes)), 40)
    with budget.scope():
        rows, weight = sampled(classes, min(_MOST_ROWS, _MOST_CELLS // len(sizes)), seed=1)
        weight *= np.sqrt(importance).take(classes.take(rows))
        sample = table.take(rows) if len(rows) < len(table) else table
        found, scale = chosen_rules(
            sample, position, weight / weight.mean(), max_rules, (max_length or 4) - 1
        )

    budget.Hold("scorecard", len(table) * (32 + 10 * len(found)))
    holds = np.ones((1 + len(found), len(table)), bool)
    for row, terms in zip(holds[1:], found):
        for term in terms:
            row &= term.holds(table)
    cases, counts = points.grouped(holds, classes, len(sizes), None)
    whole = _whole_points(cases, counts, importance, scale)
    return _card(table, target, found, whole, (cases.T @ counts).round().astype(int))


def _whole_points(cases: Array, counts: Array, importance: Array, scale: float) -> Array:
    """The rules' points are scaled and rounded, and then the start is fitted again."""
    weights = scale * points.fitted(cases, counts, np.zeros((cases.shape[1], counts.shape[1])), 80)
    per_nat = POINTS_TO_DOUBLE / math.log(2)
    whole = _from_the_middle(weights * per_nat)
    whole[(np.abs(whole) < _LEAST_POINTS) & (counts.shape[1] > 2)] = 0
    start = points.fitted(cases, counts * importance, whole / per_nat, steps=40, free=slice(1))
    whole[0] = _from_the_middle(start * per_nat)[0]
    return whole


def _from_the_middle(weights: Array) -> Array:
    """Only differences between classes matter, so the middle one gets no points.

    >>> _from_the_middle(np.array([[-4.2, 4.2]])), _from_the_middle(np.array([[-3, -3, 6.1]]))
    (array([[0, 8]]), array([[0, 0, 9]]))
    """
    middle = np.sort(weights)[:, (weights.shape[1] - 1) // 2, None]
    return (weights - middle).round().astype(int)


def _card(
    table: Table, target: Nominal, found: list[list[Term]], whole: Array, counts: Array
) -> Scorecard:
    """A label of a column is an item already; each other condition gets a feature of its own."""
    kept = [at for at in range(1, len(whole)) if whole[at].any()]
    premises = [merged([term.condition for term in found[at - 1]]) for at in kept]
    attributes = dict(zip(table.names, table.attributes))
    features: dict[Nominal, None] = {}
    for condition in (condition for premise in premises for condition in premise):
        own = attributes[condition.column]
        if isinstance(own, Nominal) and str(condition) in own.item_names:
            features[own] = None
        else:
            features[of_conditions(own.name, [condition], own.form)] = None
    items = Items.of_attributes(tuple(features))

    def rule(at: int, premise: list[str]) -> ClassRule:
        members, label = list(map(items.names.index, premise)), int(whole[at].argmax())
        made = ClassRule.of(items, members, target.labels, label, counts[at].tolist())
        return made._replace(points=tuple(whole[at].tolist()))

    rules = (rule(at, list(map(str, premise))) for at, premise in zip(kept, premises))
    by_class = sorted(rules, key=lambda r: (target.labels.index(r.label), -max(r.points)))
    return Scorecard(items.attributes, target, tuple(by_class), rule(0, []))
