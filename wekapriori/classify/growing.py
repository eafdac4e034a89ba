"""Choose a scorecard's rules: add the one that best explains what is left, and fit all again."""

import math
from collections.abc import Iterator

import numpy as np

from wekapriori.base import progress
from wekapriori.base.arrays import Array
from wekapriori.base.data import Table
from wekapriori.classify import points
from wekapriori.rules.beam import best_conjunction
from wekapriori.rules.terms import Term, Terms, terms_of

_WIDTH, _MOST_SEARCHED_CLASSES = 10, 20
_KEPT_PER_TERM, _COST_PER_TERM = 0.8, 0.11  # of a gain; times the logarithm of the number of terms
_FOLDS, _MOST_ROWS_FOR_FOLDS = 3, 5000  # on more rows, so few rules cannot fit by chance
_SCALES = np.geomspace(0.2, 2.5, 24)
_SLACK = 0.3  # in nats; the whole card has more rows than a fold's, so a longer one wins a near tie


def chosen_rules(
    table: Table, position: int, weight: Array, max_rules: int, max_terms: int
) -> tuple[list[list[Term]], float]:
    """The rules, and a factor on their points. Rules fit the rows that chose them too well, so
    cards are first grown on folds, whose unseen rows settle the size and the factor."""
    classes = table.columns[position].dense(len(table)).astype(np.intp)
    n_classes = len(table.attributes[position].labels or ())
    terms = terms_of(table, classes, lambda term: term.column != position)
    size, scale = min(max_rules, len(table)), 1.0
    if 3 * _FOLDS * len(np.unique(classes)) < len(table) <= _MOST_ROWS_FOR_FOLDS:
        losses = np.zeros((size + 1, 1)) + 2 * np.log(_SCALES) ** 2  # in doubt, no factor
        in_order = np.lexsort([np.random.default_rng(1).random(len(table)), classes])
        for unseen in (in_order[fold::_FOLDS] for fold in range(_FOLDS)):
            seen = weight.copy()
            seen[unseen] = 0
            for rules, totals in _growing(terms, classes, n_classes, seen, size, max_terms):
                if not rules:
                    start = totals[0]
                scaled = start + _SCALES[:, None, None] * (totals[unseen] - start)
                own = scaled[:, np.arange(len(unseen)), classes[unseen]]
                loss = (np.log(np.exp(scaled).sum(axis=2)) - own) @ weight[unseen]
                losses[len(rules)] += loss
            losses[len(rules) + 1 :] += loss
        size = int(np.flatnonzero(losses.min(axis=1) <= losses.min() + _SLACK)[-1])
        scale = float(_SCALES[losses[size].argmin()])
    for rules, _ in _growing(terms, classes, n_classes, weight, size, max_terms):
        progress.report(f"scorecard: {len(rules)} rules")
    return rules, scale


def _growing(
    terms: Terms, classes: Array, n_classes: int, weight: Array, max_rules: int, max_terms: int
) -> Iterator[tuple[list[list[Term]], Array]]:
    """Ever longer cards: the rules, and each row's total for each class.

    With the residuals g and the variances h summed over a rule's rows, a Newton step on its points
    would gain about g² / 2h.
    """
    cost, is_class = math.log(max(terms.n_considered, 2)), classes == np.arange(n_classes)[:, None]
    holds, weights = np.ones((1, len(classes)), bool), np.zeros((0, n_classes))
    rules: list[list[Term]] = []

    def score(sums: Array, labels: Array, length: int) -> tuple[Array, Array]:
        g, h = sums
        gain = g**2 / (2 * (h * (1 - h / (h_of_rules[labels, 0] + 1e-9)).clip(0) + 1))
        gain = gain * _KEPT_PER_TERM**length - _COST_PER_TERM * cost * length
        has_other_rows = np.abs(h[:, :, None] - h_of_rules[labels]).min(axis=2) > 1e-5 * h
        return gain, (gain > 0) & has_other_rows

    while True:
        cases, counts = points.grouped(holds, classes, n_classes, weight)
        weights = np.vstack([weights, np.zeros(n_classes)])
        weights = points.fitted(cases, counts, weights, steps=5 if rules else 12)
        yield rules, holds.T @ weights
        if len(rules) == max_rules:
            return
        expected = points.probabilities(holds.T, weights).T
        g, h = weight * (is_class - expected), weight * expected * (1 - expected)
        searched = np.argsort(-np.abs(g).sum(axis=1))[:_MOST_SEARCHED_CLASSES]
        searched = searched[:1] if n_classes == 2 else searched  # the second mirrors the first
        summed = np.stack([g[searched], h[searched]], axis=1).astype(np.float32)
        h_of_rules = h[searched] @ holds.T
        if (found := best_conjunction(terms, summed, score, _WIDTH, max_terms)) is None:
            return
        rules.append([terms.terms[term] for term in found.terms])
        holds = np.vstack([holds, terms.holds[list(found.terms)].all(axis=0)])
