"""Subgroup discovery: a few premises whose rows have a target unusually often.

The rules are picked by weighted covering (Lavrac et al., 2004). A beam search finds the best rule,
the rows that it covers then count half, and the search runs again.
"""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from wekapriori.base import budget, progress
from wekapriori.base.arrays import Array, stratified_folds
from wekapriori.base.data import Data
from wekapriori.best.chance import FALSE_RULES_FIRST, FALSE_RULES_LATER, p_value_of_excess
from wekapriori.best.estimate import fitted_shrinkage
from wekapriori.rules.beam import Conjunction, best_conjunction
from wekapriori.rules.measures import log_likelihood_gain
from wekapriori.rules.selectors import (
    Selector,
    Selectors,
    all_hold,
    selectors_of,
    stratified_sample,
)

_BEAM_WIDTH = 8
_COST_PER_SELECTOR = 0.4  # times the logarithm of the number of selectors
_MOST_P_OF_A_SELECTOR = 0.01  # that it adds nothing to the rest of its rule
_SIZE_EXPONENT = 0.2  # favours strong rules over merely large ones
_LENGTH_DISCOUNT = 0.96  # of a rule's merit; on many rows, a trivial selector is significant too
# Of a rule's hits, this share must be in no earlier rule: for the first few rules, and after them.
_FIRST_FEW, _NEW_SHARES = 5, (0.03, 0.15)
_LEAST_REACH, _ENOUGH_HITS = 0.12, 30  # a rule has this share of the target's rows, or this many
_FOLDS, _MOST_ROWS = 5, 6000


class Task(NamedTuple):
    """What to look for. A *label* is one of the target's items, and a *hit* a row that has it."""

    is_target: Array  # labels by rows
    is_known: Array  # by row: whether it has values in the columns of the required items
    has_required: Array  # by row: whether it has the items that every premise must have
    n_required: int
    is_allowed: Callable[[Selector], bool]
    zero_is_absent: bool
    n_rules: int
    min_count: int
    max_selectors: int

    def classes(self) -> Array:
        """Each row's label, counted from 1, or 0 for none."""
        return np.where(self.is_target.any(axis=0), self.is_target.argmax(axis=0) + 1, 0)

    def on(self, rows: Array) -> "Task":
        return self._replace(
            is_target=self.is_target[:, rows],
            is_known=self.is_known.take(rows),
            has_required=self.has_required.take(rows),
        )


class Subgroup(NamedTuple):
    label: int
    selectors: list[Selector]

    @property
    def without_thresholds(self) -> set[object]:
        """Two rules that differ only in their thresholds say the same."""
        conditions = ((selector.column, selector.condition) for selector in self.selectors)
        tests = [(at, *test) for at, each in conditions for test in each.tests or [("", "")]]
        return {self.label, *(test[:2] if test[1] in ("<=", ">") else test for test in tests)}


class Discovery(NamedTuple):
    subgroups: list[Subgroup]
    family_size: int  # how many rules could have been found
    shrinkage: float  # see `shrunk_confidence`


def discover(data: Data, task: Task, seed: int) -> Discovery:
    """Search all rows or, of many, a sample in which the targets' rows are well represented."""
    strata = task.classes() + ~task.has_required * (len(task.is_target) + 1)
    rows, weight = stratified_sample(strata, _MOST_ROWS, seed + 1)
    subgroups, family_size = _search(data, task, rows, weight)
    if not subgroups:
        return Discovery([], family_size, 0)
    shuffled = np.random.default_rng(seed).random(len(rows)).argsort(kind="stable")
    folds = stratified_folds(strata.take(rows), shuffled, _FOLDS)
    trials = np.array(list(_cross_validated(data, task, rows, weight, folds))).reshape(-1, 6)
    # Rows outside the sample had no say in the choice, so they make no rule look better. Each
    # stratum has one sampling rate, and the strata count equally here.
    share_sampled = (1 / np.unique(weight)).mean()
    return Discovery(subgroups, family_size, share_sampled * fitted_shrinkage(*trials.T))


def _cross_validated(
    data: Data, task: Task, rows: Array, weight: Array, folds: Array
) -> Iterator[list[float]]:
    """Search again without each fold. For each rule found, the arguments of `fitted_shrinkage`."""
    sample = data.take(rows) if len(rows) < len(data) else data
    for fold in range(_FOLDS if len(rows) < _MOST_ROWS / 2 else 2):
        progress.report(f"checking the rules: fold {fold + 1}")
        is_seen = folds != fold
        for label, selectors in _search(data, task, rows[is_seen], weight[is_seen])[0]:
            covered = weight * (all_hold(selectors, sample) & task.has_required.take(rows))
            is_known = task.is_known.take(rows)
            for selector in selectors:
                is_known &= selector.is_known(sample)
            base_rate = np.average(task.is_target[label].take(rows), weights=weight * is_known)
            hits = covered * task.is_target[label].take(rows)
            sums = [part[side].sum() for side in (is_seen, ~is_seen) for part in (hits, covered)]
            yield [*sums, base_rate, len(selectors)]


def _search(data: Data, task: Task, rows: Array, weight: Array) -> tuple[list[Subgroup], int]:
    """The subgroups in some rows, each of which stands for `weight` rows; and the family's size."""
    with budget.scope():
        sample, task = data.take(rows) if len(rows) < len(data) else data, task.on(rows)
        selectors = selectors_of(sample, task.classes(), task.is_allowed, task.zero_is_absent)
        selectors = selectors.heeding_blanks(sample)
        subgroups = _WeightedCovering(selectors, task, weight).run()
    n_premises = sum(math.comb(selectors.n_considered, k) for k in range(task.max_selectors + 1))
    return subgroups, n_premises * len(task.is_target)


class _Sums(NamedTuple):
    """What is summed over a rule's rows. A discounted row counts half for each earlier rule."""

    covered: Array
    hits: Array
    discounted_covered: Array
    discounted_hits: Array
    new_hits: Array  # that no earlier rule covers


class _WeightedCovering:
    def __init__(self, selectors: Selectors, task: Task, weight: Array) -> None:
        self._selectors, self._task, self._picks = selectors, task, list[Subgroup]()
        # A sample's row stands for many, but is evidence only for itself; so weights average 1.
        self._stands_for = weight.mean()
        self._weight = task.has_required * weight / self._stands_for
        self._discount = np.ones(task.is_target.shape)
        rows_and_hits = np.stack([np.ones(task.is_target.shape), task.is_target], axis=1)
        baseline = rows_and_hits * task.is_known * weight / self._stands_for
        self._baseline = baseline.astype(np.float32)
        self._least_hits = np.minimum(_LEAST_REACH * (task.is_target @ self._weight), _ENOUGH_HITS)

    def run(self) -> list[Subgroup]:
        while len(self._picks) < self._task.n_rules and (rule := self._best_rule()):
            needed = self._without_needless(rule)
            pick = Subgroup(rule.label, [self._selectors.listed[at] for at in needed])
            if all(pick.without_thresholds != other.without_thresholds for other in self._picks):
                self._picks.append(pick)
            self._discount[rule.label, self._selectors.covers[needed].all(axis=0)] /= 2
        return self._picks

    def _without_needless(self, rule: Conjunction) -> list[int]:
        """Among very many selectors some always seem to help. Each must clearly earn its place."""
        kept = list(rule.selectors)
        while len(kept) > (0 if self._task.n_required else 1):
            p_values = [self._p_value_of(selector, kept, rule.label) for selector in kept]
            if max(p_values) < _MOST_P_OF_A_SELECTOR:
                break
            kept.pop(int(np.argmax(p_values)))
        return kept

    def _p_value_of(self, selector: int, among: list[int], label: int) -> float:
        """Whether it raises the confidence of the others, on the rows where its column is known."""
        covers, is_hit = self._selectors.covers, self._task.is_target[label]
        wider = self._weight * covers[[at for at in among if at != selector]].all(axis=0)
        if self._selectors.known:
            patterns, of_selector = self._selectors.known
            wider *= patterns[of_selector[selector]]
        narrower, expected = wider * covers[selector], wider @ is_hit / wider.sum()
        hits, covered = narrower @ is_hit, narrower.sum()
        p_value = p_value_of_excess(hits, covered, expected, wider.sum())
        return float(p_value) if hits > expected * covered else 1

    def _best_rule(self) -> Conjunction | None:
        task, discount, is_hit = self._task, self._discount, self._task.is_target
        is_new_hit = (discount == 1) * is_hit
        by_row = _Sums(np.ones(is_hit.shape), is_hit, discount, discount * is_hit, is_new_hit)
        statistics = (np.stack(by_row, axis=1) * self._weight).astype(np.float32)
        width = _BEAM_WIDTH * min(len(statistics), 4)
        best = best_conjunction(
            self._selectors, statistics, self._score, width, task.max_selectors, self._baseline
        )
        if task.n_required:  # the required items may be a premise by themselves
            totals = np.hstack([statistics, self._baseline]).sum(axis=2).T[:, :, None]
            labels = np.arange(len(statistics))
            merit, is_acceptable = self._score(totals.astype(float), labels[:, None], 0)
            merit = np.where(is_acceptable, merit, -np.inf)[:, 0]
            if merit.max() > (best.score if best else -np.inf):
                return Conjunction(merit.max(), int(merit.argmax()), ())
        return best

    def _score(self, summed: Array, labels: Array, length: int) -> tuple[Array, Array]:
        sums, (n_known, known_hits) = _Sums(*summed[:-2]), summed[-2:]
        base_rate = np.clip(known_hits / np.maximum(n_known, 1e-9), 1e-9, 1 - 1e-9)
        merit = self._merit(sums, base_rate, length)
        is_new_enough = sums.new_hits >= _NEW_SHARES[len(self._picks) >= _FIRST_FEW] * sums.hits
        is_large_enough = sums.hits >= self._least_hits.take(labels)
        is_significant = self._is_significant(sums, base_rate, n_known, length)
        return merit, (merit > 0) & is_new_enough & is_large_enough & is_significant

    def _merit(self, sums: _Sums, base_rate: Array, length: int) -> Array:
        """The gain in log-likelihood on the discounted rows, less a cost for each selector."""
        hits, covered = sums.discounted_hits, sums.discounted_covered
        gain = log_likelihood_gain(hits, covered, base_rate) * (hits > covered * base_rate)
        cost = _COST_PER_SELECTOR * math.log(max(self._selectors.n_considered, 2)) * length
        merit = (gain - cost) / np.maximum(covered, 1) ** _SIZE_EXPONENT * _LENGTH_DISCOUNT**length
        merit[sums.hits * self._stands_for < self._task.min_count - 1e-3] = -np.inf
        return merit

    def _is_significant(self, sums: _Sums, base_rate: Array, n_known: Array, length: int) -> Array:
        """Whether few enough rules of this length would be as strong by chance."""
        family_size = math.comb(self._selectors.n_considered, length) * len(self._discount)
        p_values = p_value_of_excess(sums.hits, sums.covered, base_rate, n_known)
        limit = FALSE_RULES_LATER if self._picks else FALSE_RULES_FIRST
        return (family_size * p_values < limit) & (sums.hits > base_rate * sums.covered)
