"""Choose a scorecard's rules, as in gradient boosting: add the rule that best explains what the
card still gets wrong, and then fit all points again."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wekapriori.base import progress
from wekapriori.base.arrays import Array, stratified_folds
from wekapriori.base.data import Table
from wekapriori.classify import points
from wekapriori.rules.beam import Conjunction, best_conjunction
from wekapriori.rules.selectors import Selector, Selectors, selectors_of

_BEAM_WIDTH, _MOST_SEARCHED_CLASSES = 10, 20
_LENGTH_DISCOUNT = 0.8  # of a rule's gain
_COST_PER_SELECTOR = 0.11  # times the logarithm of the number of selectors
_FOLDS, _MOST_ROWS_FOR_FOLDS = 3, 5000  # on more rows, so few rules cannot fit by chance
_SCALES = np.geomspace(0.2, 2.5, 24)
_SLACK = 0.3  # in nats; the whole card has more rows than a fold's, so a longer one wins a near tie

Premise = list[Selector]


def chosen_rules(
    table: Table, position: int, weight: Array, max_rules: int, max_selectors: int
) -> tuple[list[Premise], float]:
    """The premises of the rules for the class at `position`, and a scale for their points."""
    classes = table.columns[position].dense(len(table)).astype(np.intp)
    selectors = selectors_of(table, classes, lambda selector: selector.column != position)
    grower = _Grower(
        selectors, classes, len(table.attributes[position].labels or ()), max_selectors
    )
    size, scale = min(max_rules, len(table)), 1.0
    if 3 * _FOLDS * len(np.unique(classes)) < len(table) <= _MOST_ROWS_FOR_FOLDS:
        size, scale = _validated(grower, weight, size)
    for premises, _ in grower.cards(weight, size):
        progress.report(f"scorecard: {len(premises)} rules")
    return premises, scale


def _validated(grower: "_Grower", weight: Array, max_rules: int) -> tuple[int, float]:
    """The size and the scale that give unseen rows the best probabilities.

    Rules fit the rows that chose them too well, so cards are grown on folds to judge this.
    """
    classes = grower.classes
    losses = np.zeros((max_rules + 1, 1)) + 2 * np.log(_SCALES) ** 2  # in doubt, a scale of 1
    shuffled = np.random.default_rng(1).random(len(classes)).argsort(kind="stable")
    folds = stratified_folds(classes, shuffled, _FOLDS)
    for fold in range(_FOLDS):
        unseen = (folds == fold).nonzero()[0]
        for premises, totals in grower.cards(weight * (folds != fold), max_rules):
            if not premises:
                intercept = totals[0]
            scaled = intercept + _SCALES[:, None, None] * (totals[unseen] - intercept)
            of_true_class = scaled[:, np.arange(len(unseen)), classes[unseen]]
            log_loss = (np.log(np.exp(scaled).sum(axis=2)) - of_true_class) @ weight[unseen]
            losses[len(premises)] += log_loss
        losses[len(premises) + 1 :] += log_loss  # this card stopped growing
    size = int(np.flatnonzero(losses.min(axis=1) <= losses.min() + _SLACK)[-1])
    return size, float(_SCALES[losses[size].argmin()])


class _Grower(NamedTuple):
    selectors: Selectors
    classes: Array
    n_classes: int
    max_selectors: int

    def cards(self, weight: Array, max_rules: int) -> Iterator[tuple[list[Premise], Array]]:
        """Ever longer cards: the premises, and each row's total for each class."""
        rule_by_row = np.ones(
            (1, len(self.classes)), bool
        )  # rules by rows; the first is the intercept
        coefficients, premises = np.zeros((0, self.n_classes)), list[Premise]()
        while True:
            cases, counts = points.grouped(rule_by_row, self.classes, self.n_classes, weight)
            coefficients = np.vstack([coefficients, np.zeros(self.n_classes)])
            coefficients = points.fitted(cases, counts, coefficients, steps=5 if premises else 12)
            yield premises, rule_by_row.T @ coefficients
            if len(premises) == max_rules or not (
                rule := self._next_rule(rule_by_row, coefficients, weight)
            ):
                return
            premises.append([self.selectors.listed[at] for at in rule.selectors])
            rule_by_row = np.vstack(
                [rule_by_row, self.selectors.covers[list(rule.selectors)].all(axis=0)]
            )

    def _next_rule(
        self, rule_by_row: Array, coefficients: Array, weight: Array
    ) -> Conjunction | None:
        """The rule whose points would lower the log loss most.

        With the residuals summed over a rule's rows as g, and their variances as h, a Newton step
        gains about g² / 2h. The part of h that the intercept already accounts for is taken off.
        """
        expected = points.probabilities(rule_by_row.T, coefficients).T
        residuals = weight * ((self.classes == np.arange(self.n_classes)[:, None]) - expected)
        variances = weight * expected * (1 - expected)
        searched = np.argsort(-np.abs(residuals).sum(axis=1))[:_MOST_SEARCHED_CLASSES]
        searched = searched[:1] if self.n_classes == 2 else searched  # the second mirrors the first
        h_of_earlier = variances[searched] @ rule_by_row.T
        cost = _COST_PER_SELECTOR * math.log(max(self.selectors.n_considered, 2))

        def score(sums: Array, labels: Array, length: int) -> tuple[Array, Array]:
            g, h = sums
            unexplained = (h * (1 - h / (h_of_earlier[labels, 0] + 1e-9))).clip(0)
            gain = g**2 / (2 * (unexplained + 1)) * _LENGTH_DISCOUNT**length - cost * length
            # A rule with the h of an earlier one has the rows of that one.
            is_new = np.abs(h[:, :, None] - h_of_earlier[labels]).min(axis=2) > 1e-5 * h
            return gain, (gain > 0) & is_new

        statistics = np.stack([residuals[searched], variances[searched]], axis=1).astype(np.float32)
        return best_conjunction(self.selectors, statistics, score, _BEAM_WIDTH, self.max_selectors)
