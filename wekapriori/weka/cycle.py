"""One cycle of the descent: the frequent itemsets at one support, and the best of their rules."""

import math
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np

from wekapriori.base import budget
from wekapriori.base.arrays import Array
from wekapriori.base.errors import MemoryBudgetError
from wekapriori.mine.count.rows import LocalRows, Rows
from wekapriori.mine.forecast import TooManyItemsetsError
from wekapriori.options import AprioriOptions
from wekapriori.rules.make import RuleBlock, RuleSource
from wekapriori.rules.measures import Counts, best_possible, chi_square, least_confidence
from wekapriori.rules.search import RuleSearch
from wekapriori.select.top_k import Cutoff, Ranking, TopK
from wekapriori.weka.ranking import WEKA_METRICS, GroupedTopK, critical_chi_square, generation_keys
from wekapriori.weka.versions import weka_version

_CANDIDATES_AHEAD = 2**12  # of one level; a look ahead must stay cheap


class Cycle(NamedTuple):
    min_count: int
    top: TopK


class CycleMiner:
    """Mines one cycle after another. The rows keep their bitmaps in between."""

    def __init__(self, rows: Rows, options: AprioriOptions, labels: Array | None) -> None:
        """`labels` are the items of the class, for class rules."""
        self.rows, self.options = rows, options
        self.search = RuleSearch(rows, labels, zero_as_missing=options.zero_as_missing)
        self._measure, upper_bound = WEKA_METRICS[options.metric_name], options.upper_bound
        self._max_count = math.trunc(upper_bound * rows.n_rows + 0.5) if upper_bound < 1 else None
        self._lowest_failed = math.inf  # the least count that is known to give too few rules
        self._share_ahead = 0.25

    def min_count(self, support: float) -> int:
        exact = support * self.rows.n_rows
        return math.ceil(exact - 1e-6) if self.options.class_rules else math.trunc(exact + 0.5)

    def has_too_few_rules(self, min_count: int) -> bool:
        """Whether a cycle can be skipped. To find out, this may mine at a lower support.

        Lowering the support loses no rule. So where the steps are fine, one look well ahead that
        finds too few rules settles all the cycles up to there.
        """
        leap, step = int(min_count * self._share_ahead), self.options.delta * self.rows.n_rows
        if min_count < self._lowest_failed and leap >= 5 * max(step, 1):
            with suppress(TooManyItemsetsError, MemoryBudgetError), budget.scope():
                self.run(min_count - leap, _CANDIDATES_AHEAD)
            if min_count < self._lowest_failed:  # the leap was too long
                self._share_ahead /= 2
                for rows in (self.rows, *self.search.targets):  # some items are not needed yet
                    if isinstance(rows, LocalRows):
                        rows.forget_bitmaps()
        return min_count >= self._lowest_failed

    def run(self, min_count: int, max_candidates: int | None = None) -> Cycle:
        options, support = self.options, min_count / self.rows.n_rows
        min_confidence = least_confidence(options.metric_name, options.threshold, support)
        source = self.search.source(min_count, min_confidence, max_candidates=max_candidates)
        if options.metric_name != "confidence":
            source.bounds.may_qualify = self._may_qualify
        tie_keys, prune = partial(generation_keys, options), partial(self._prune_ties, source)
        n_rules = max(options.num_rules, 0)
        ranking = Ranking(n_rules, self._measure, self._qualifies, tie_keys, prune)
        tolerance = weka_version(options).tie_tolerance
        top = GroupedTopK(source, ranking, tolerance) if tolerance else TopK(source, ranking)
        if not top.is_full:
            self._lowest_failed = min_count
        return Cycle(min_count, top)

    def _qualifies(self, _: RuleBlock, counts: Counts, values: Array) -> Array:
        keep = values >= self.options.threshold
        if self._max_count is not None:
            keep &= counts.r <= self._max_count
        if (level := self.options.significance_level) is not None:
            keep &= np.nan_to_num(chi_square(counts)) >= critical_chi_square(level)
        return keep

    def _may_qualify(self, counts: Array, length: int) -> Array:
        """Whether itemsets with these counts can have a rule that qualifies."""
        best = best_possible(self._measure, counts, self.rows.n_rows)
        return (best >= self.options.threshold - 1e-9) & (counts <= (self._max_count or math.inf))

    def _prune_ties(self, source: RuleSource, cutoff: Cutoff, leaders: RuleBlock) -> None:
        """Once all leaders have confidence 1, a rule needs a higher count to pass them, or an equal
        count and an itemset that Weka makes earlier, which cannot be a longer one."""
        is_exact = weka_version(self.options).tie_tolerance * self.rows.n_rows < 0.25
        if self.options.metric_name == "confidence" and cutoff.value == 1 and is_exact:
            least, longest = cutoff.count_at_value, source.premises.lengths(leaders.itemset).max()
            source.bounds.may_qualify = lambda counts, length: counts >= least + (length > longest)
