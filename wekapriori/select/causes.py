"""A few rules for a target, by a search over thresholds, and what to expect of them."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from wekapriori.base import budget, progress
from wekapriori.base.arrays import Array
from wekapriori.base.data import Data
from wekapriori.rules.beam import Found, best_conjunction
from wekapriori.rules.measures import chance_of_gain, log_likelihood_gain
from wekapriori.rules.terms import Term, sampled, terms_of

_WIDTH = 8
_COST_PER_TERM = 0.4  # times the logarithm of the number of terms
_SIZE_EXPONENT = 0.2  # favours strong rules over merely large ones
_KEPT_PER_TERM = 0.96  # of a rule's merit: on many rows, a trivial term is significant too
# Of a rule's hits, this share must be in no earlier rule: for the first few rules, and after them.
_FIRST_FEW, _NEW_SHARES = 5, (0.03, 0.15)
_LEAST_REACH, _ENOUGH_HITS = 0.12, 30  # a rule has this share of the target's rows, or this many
# How many rules as good may be expected of pure noise: for the first pick, and for later ones.
_NOISE_LEVEL, _CHANCE_RULES = 0.02, 1.0
_FOLDS, _MOST_ROWS = 5, 6000


class Question(NamedTuple):
    """What is asked of the rows."""

    is_target: Array  # labels by rows
    expected: Array  # labels by rows: the chance of each label, if no rule held
    is_required: Array  # by row
    is_allowed: Callable[[Term], bool]
    zero_is_absent: bool
    n_rules: int
    min_count: int
    max_terms: int
    has_required: bool


class Cause(NamedTuple):
    label: int
    terms: list[Term]

    @property
    def outline(self) -> set[object]:
        """What is left without the thresholds: a rule that only moves those says nothing new."""
        tests = [(t.column, *test) for t in self.terms for test in t.condition.tests or [("", "")]]
        return {self.label, *(own[:2] if own[1] in ("<=", ">") else own for own in tests)}

    def covers(self, data: Data) -> Array:
        return np.logical_and.reduce(
            [np.ones(len(data), bool), *(t.holds(data) for t in self.terms)]
        )


class Causes(NamedTuple):
    rules: list[Cause]
    n_possible: int
    caution: float  # see `estimate`


def find_causes(data: Data, question: Question, seed: int) -> Causes:
    """Search all rows or, of many, a sample in which the targets' rows are well represented."""
    rng = np.random.default_rng(seed)
    stratum = np.where(question.is_target.any(axis=0), question.is_target.argmax(axis=0) + 1, 0)
    stratum += ~question.is_required * (len(question.is_target) + 1)
    rows, weight = sampled(stratum, _MOST_ROWS, seed + 1)
    rules, n_possible = _search(data, question, rows, weight)
    if not rules:
        return Causes([], n_possible, 0)

    fold_of = np.empty(len(rows), int)
    fold_of[np.lexsort([rng.random(len(rows)), stratum.take(rows)])] = np.arange(len(rows)) % _FOLDS
    trials, sample = [], data.take(rows) if len(rows) < len(data) else data
    for fold in range(_FOLDS if len(rows) < _MOST_ROWS / 2 else 2):
        progress.report(f"checking the rules: fold {fold + 1}")
        is_seen = fold_of != fold
        for rule in _search(data, question, rows[is_seen], weight[is_seen])[0]:
            matched = weight * (rule.covers(sample) & question.is_required.take(rows))
            hits = matched * question.is_target[rule.label].take(rows)
            base = question.expected[rule.label].mean()
            sums = [part[side].sum() for side in (is_seen, ~is_seen) for part in (hits, matched)]
            trials.append([*sums, base, len(rule.terms)])
    # Rows outside the sample had no say in the choice, so they bring no optimism.
    had_a_say = (1 / np.unique(weight)).mean()
    return Causes(rules, n_possible, had_a_say * _fitted_caution(np.array(trials).reshape(-1, 6)))


def estimate(
    hits: Array, matched: Array, base_rate: Array, n_terms: Array, caution: float
) -> Array:
    """The confidence on new rows: as though each term had brought `caution` more ordinary rows.

    >>> estimate(np.array([9, 90]), np.array([10, 100]), np.array(0.3), np.array(2), caution=5)
    array([0.6       , 0.84545455])
    """
    ordinary = caution * n_terms + 1e-9
    return (hits + ordinary * base_rate) / (matched + ordinary)


def _fitted_caution(trials: Array) -> float:
    """That by which the folds' rules are, on the whole, as confident as on their unseen rows."""
    hits, matched, unseen_hits, unseen_matched, base_rate, n_terms = trials.T
    cautions = np.geomspace(0.3, 3000, 200)[:, None]
    if not unseen_matched.any():
        return 10.0
    errors = unseen_matched * estimate(hits, matched, base_rate, n_terms, cautions) - unseen_hits  # type: ignore[arg-type]
    return float(cautions[np.abs((errors / np.sqrt(matched)).sum(axis=1)).argmin(), 0])


def _search(data: Data, question: Question, rows: Array, weight: Array) -> tuple[list[Cause], int]:
    """Pick one rule after another. After each, the rows that it covers count half."""
    with budget.scope():
        is_target, expected = question.is_target[:, rows], question.expected[:, rows]
        classes = np.where(is_target.any(axis=0), is_target.argmax(axis=0) + 1, 0)
        sample = data.take(rows) if len(rows) < len(data) else data
        terms = terms_of(sample, classes, question.is_allowed, question.zero_is_absent)
        cost = math.log(max(terms.n_considered, 2))
        # A sample's rows stand for many, but are evidence only for themselves.
        stands_for = weight.mean()
        fresh = question.is_required.take(rows) * weight / stands_for
        discount, n_rows = np.ones(is_target.shape), len(rows)
        least_hits = np.minimum(_LEAST_REACH * (is_target @ fresh), _ENOUGH_HITS)

        def score(sums: Array, labels: Array, length: int) -> tuple[Array, Array]:
            matched, hits, due, left_matched, left_hits, new_hits = sums
            rate = np.clip(due / np.maximum(matched, 1e-9), 1e-9, 1 - 1e-9)
            gain = log_likelihood_gain(left_hits, left_matched, rate) * (
                left_hits > left_matched * rate
            )
            merit = (gain - _COST_PER_TERM * cost * length) / np.maximum(
                left_matched, 1
            ) ** _SIZE_EXPONENT
            merit *= _KEPT_PER_TERM**length
            merit[hits * stands_for < question.min_count - 1e-3] = -np.inf
            evidence = log_likelihood_gain(hits, matched, rate) / np.maximum(
                1 - matched / n_rows, 0.3
            )
            n_like_it = math.comb(terms.n_considered, length) * len(is_target)
            by_chance = n_like_it * chance_of_gain(evidence)
            is_sound = (by_chance < (_CHANCE_RULES if picks else _NOISE_LEVEL)) & (hits > due)
            is_sound &= hits >= least_hits.take(labels)
            return merit, is_sound & (merit > 0) & (
                new_hits >= _NEW_SHARES[len(picks) >= _FIRST_FEW] * hits
            )

        picks: list[Cause] = []
        while len(picks) < question.n_rules:
            is_new = discount == 1
            kinds = [
                np.ones(is_target.shape),
                is_target,
                expected,
                discount,
                discount * is_target,
                is_new * is_target,
            ]
            summed = (np.stack(kinds, axis=1) * fresh).astype(np.float32)
            width = _WIDTH * min(len(summed), 4)
            found = best_conjunction(terms, summed, score, width, question.max_terms)
            if question.has_required:  # which may be a rule by themselves
                merit, is_answer = score(
                    summed.sum(axis=2).T[:, :, None].astype(float),
                    np.arange(len(summed))[:, None],
                    0,
                )
                merit = np.where(is_answer, merit, -np.inf)[:, 0]
                if merit.max() > (found.score if found else -np.inf):
                    found = Found(merit.max(), int(merit.argmax()), ())
            if found is None:
                break
            pick = Cause(found.label, [terms.terms[term] for term in found.terms])
            if pick.outline not in [earlier.outline for earlier in picks]:
                picks.append(pick)
            covered = terms.holds[list(found.terms)].all(axis=0)
            discount[found.label, covered] /= 2
    n_possible = sum(math.comb(terms.n_considered, k) for k in range(question.max_terms + 1))
    return picks, n_possible * len(is_target)
