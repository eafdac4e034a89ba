"""Choose a scorecard's rules, as in gradient boosting: add the rule that best explains what the
card still gets wrong, and then fit all points again."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wekapriori.base import progress
from wekapriori.base.arrays import Array, factorize, greatest_first, grouped_folds
from wekapriori.base.data import Table
from wekapriori.classify import points
from wekapriori.rules.beam import Conjunction, best_conjunction
from wekapriori.rules.customers import customers_of
from wekapriori.rules.selectors import Selector, Selectors, selectors_of, without_implied

_BEAM_WIDTH, _MOST_SEARCHED_CLASSES = 10, 20
_LENGTH_DISCOUNT = 0.8  # of a rule's gain
_COST_PER_SELECTOR = 0.11  # times the logarithm of the number of selectors
_FOLDS, _ENOUGH_UNSEEN = 3, 1000  # folds are tried until so many unseen rows had a rarer class
_ALIKE = 0.93  # a correlation
_SCALES = np.geomspace(0.2, 2.5, 24)
_SLACK = 0.3  # in nats; the whole card has more rows than a fold's, so a longer one wins a near tie

Premise = list[Selector]


def chosen_rules(
    table: Table, position: int, weight: Array, max_rules: int, max_selectors: int
) -> tuple[list[Premise], float]:
    """The premises of the rules for the class at `position`, and a scale for their points."""
    classes = table.columns[position].dense(len(table)).astype(np.intp)
    selectors = selectors_of(table, classes, lambda each: each.column != position, blanks_tell=True)
    n_classes = len(table.attributes[position].labels or ())
    grower = _Grower(table, selectors, classes, n_classes, max_selectors)
    size, scale = min(max_rules, len(table)), 1.0
    if 3 * _FOLDS * len(np.unique(classes)) < len(table):
        size, scale = _validated(grower, weight, size, customers_of(table))
    for premises, *_ in grower.cards(weight, size):
        progress.report(f"scorecard: {len(premises)} rules")
    return premises, scale


def _validated(
    grower: "_Grower", weight: Array, max_rules: int, customers: Array | None
) -> tuple[int, float]:
    """The size and the scale that give unseen rows the best probabilities.

    Rules fit the rows that chose them too well, so cards are grown on folds to judge this.
    """
    classes = grower.classes
    losses = np.zeros((max_rules + 1, 1)) + 2 * np.log(_SCALES) ** 2  # in doubt, a scale of 1
    shuffled = np.random.default_rng(1).random(len(classes)).argsort(kind="stable")
    folds = grouped_folds(classes, shuffled, _FOLDS, customers)
    n_of_rarer = max(len(classes) - np.bincount(classes).max(), 1)
    for fold in range(min(_FOLDS, math.ceil(_FOLDS * _ENOUGH_UNSEEN / n_of_rarer))):
        unseen = (folds == fold).nonzero()[0]
        for premises, totals, of_row in grower.cards(weight * (folds != fold), max_rules):
            if not premises:
                intercept = totals[0]
            by_row = _log_losses(intercept, totals, of_row[unseen], classes[unseen])
            log_loss = by_row @ weight[unseen]
            losses[len(premises)] += log_loss
        losses[len(premises) + 1 :] += log_loss  # this card stopped growing
    size = int(np.flatnonzero(losses.min(axis=1) <= losses.min() + _SLACK)[-1])
    return size, float(_SCALES[losses[size].argmin()])


def _log_losses(intercept: Array, totals: Array, case: Array, classes: Array) -> Array:
    """At each scale of the points, that of each row, given its case and its class."""
    used, position = factorize(case)
    start, lead = intercept.astype(np.float32), (totals[used] - intercept).astype(np.float32)
    log_sums = [np.log(np.exp(start + scale * lead).sum(axis=1)) for scale in _SCALES.tolist()]
    of_class = start[classes] + _SCALES[:, None] * lead[position, classes]
    return np.take(log_sums, position, axis=1) - of_class


class _Grower(NamedTuple):
    table: Table
    selectors: Selectors
    classes: Array
    n_classes: int
    max_selectors: int

    def cards(self, weight: Array, max_rules: int) -> Iterator[tuple[list[Premise], Array, Array]]:
        """Ever longer cards: the premises, each case's total for each class, and each row's
        case."""
        rule_by_row = np.ones((1, len(self.classes)), bool)  # the first rule is the intercept
        coefficients, premises = np.zeros((0, self.n_classes)), list[Premise]()
        repeats_a_line = np.zeros(len(self.selectors.listed), bool)
        while True:
            cases, counts, of_row = points.grouped(
                rule_by_row, self.classes, self.n_classes, weight
            )
            coefficients = np.vstack([coefficients, np.zeros(self.n_classes)])
            coefficients = points.fitted(cases, counts, coefficients, steps=5 if premises else 12)
            yield premises, cases @ coefficients, of_row
            if len(premises) == max_rules:
                return
            expected = points.probabilities(cases, coefficients)
            if not (rule := self._next_rule(rule_by_row, expected, of_row, weight, repeats_a_line)):
                return
            premises.append(without_implied(self.selectors, rule.selectors))
            holds = np.asarray(self.selectors.covers[list(rule.selectors)].all(axis=0))
            repeats_a_line |= self._repeating(premises[-1], holds)
            rule_by_row = np.vstack([rule_by_row, holds])

    def _repeating(self, premise: Premise, holds: Array) -> Array:
        """The selectors that say nearly the same as a line, or its opposite, where it is known.

        The ridge holds a line's points back, so a near copy of it would always seem to gain.
        """
        is_known = np.all([selector.is_known(self.table) for selector in premise], axis=0)
        known_and_held = np.array([is_known, holds], np.float32)
        n_covered, n_both = (self.selectors.covers @ known_and_held.T).T.astype(float)
        n, n_held = is_known.sum(), holds.sum()
        covariance = n * n_both - n_covered * n_held
        return covariance**2 > _ALIKE**2 * n_covered * (n - n_covered) * n_held * (n - n_held)

    def _next_rule(
        self,
        rule_by_row: Array,
        of_case: Array,
        of_row: Array,
        weight: Array,
        repeats_a_line: Array,
    ) -> Conjunction | None:
        """The rule whose points would lower the log loss most, given each case's probabilities.

        With the residuals summed over a rule's rows as g, and their variances as h, a Newton step
        gains about g² / 2h. The part of h that the intercept already accounts for is taken off.
        """
        errors = weight * (1 - of_case[of_row, self.classes])
        missed = np.bincount(self.classes, errors, self.n_classes)
        most = 1 if self.n_classes == 2 else _MOST_SEARCHED_CLASSES  # of two, one mirrors the other
        searched = greatest_first(missed)[:most]
        expected = of_case.T[searched].take(of_row, axis=1)
        residuals = weight * ((self.classes == searched[:, None]) - expected)
        variances = weight * expected * (1 - expected)
        h_of_earlier = variances @ rule_by_row.T
        cost = _COST_PER_SELECTOR * math.log(max(self.selectors.n_considered, 2))

        def score(sums: Array, labels: Array, length: int) -> tuple[Array, Array]:
            g, h = sums
            unexplained = (h * (1 - h / (h_of_earlier[labels, 0] + 1e-9))).clip(0)
            gain = g**2 / (2 * (unexplained + 1)) * _LENGTH_DISCOUNT**length - cost * length
            # A rule with the h of an earlier one has the rows of that one.
            is_new = np.abs(h[:, :, None] - h_of_earlier[labels]).min(axis=2) > 1e-5 * h
            return gain, (gain > 0) & is_new & ~(repeats_a_line & (length == 1))

        statistics = np.stack([residuals, variances], axis=1).astype(np.float32)
        return best_conjunction(self.selectors, statistics, score, _BEAM_WIDTH, self.max_selectors)
