"""The rules at a fixed support that meet a user's thresholds: all of them, or the best few."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple, get_args

import numpy as np

from wekapriori.base import budget
from wekapriori.base.arrays import Array
from wekapriori.mine.count.rows import Rows
from wekapriori.options import RuleOptions, WekaMetric
from wekapriori.rules.family import Family
from wekapriori.rules.known import may_have_blanks
from wekapriori.rules.make import RuleBlock, RuleSource
from wekapriori.rules.measures import (
    MEASURES,
    ON_KNOWN_ROWS,
    Counts,
    best_possible,
    least_confidence,
    least_count,
)
from wekapriori.rules.search import RuleSearch
from wekapriori.select.redundant import without_redundant
from wekapriori.select.top_k import Cutoff, Ranking, TopK, by_sides

_STEP = 0.7  # from one count that is tried to the next


class Answer(NamedTuple):
    source: RuleSource
    block: RuleBlock
    family: Family


class RuleQuery:
    def __init__(self, rows: Rows, options: RuleOptions) -> None:
        self.options, self.n_rows = options, rows.n_rows
        self.search = RuleSearch.by_name(
            rows, options.target, options.require, options.exclude, options.zero_as_missing
        )
        self.min_count = least_count(rows.n_rows, options.min_support, options.min_count)
        self._measure = MEASURES.get(options.sort_key, MEASURES["support"])
        # The test of significance judges all rules, so with it nothing can be skipped.
        self._drops_redundant = options.non_redundant and options.alpha is None
        needs_known_rows = options.sort_key in ON_KNOWN_ROWS and may_have_blanks(rows)
        needs_all_rules = options.alpha is not None or needs_known_rows or options.by == "value"
        self._stops_early = bool(options.top) and not needs_all_rules

    def answer(self) -> Answer:
        """For the best few, high counts are tried first, since they are far quicker to mine."""
        *shortcuts, min_count = self._counts_to_try()
        for count in shortcuts:
            with budget.scope():
                if self._is_settled(answer := self._answer_at(count), count):
                    return answer
            del answer
        with budget.scope():
            return self._answer_at(min_count)

    def _counts_to_try(self) -> Iterator[int]:
        """By lift or imbalance a rarer rule may always win, so then there is no shortcut."""
        if self._stops_early and self.options.sort_key not in ("lift", "imbalance"):
            count = int(self.search.rows.item_counts.max(initial=0) * _STEP)
            while count * _STEP > self.min_count:
                yield count
                count = int(count * _STEP)
        yield self.min_count

    def _is_settled(self, answer: Answer, count: int) -> bool:
        """Whether there are enough rules, and none with a lower count could pass the last."""
        values, k = self._values(answer.source.counts(answer.block)), self.options.top or 0
        best_of_rarer = best_possible(self._measure, np.arange(1, count), self.n_rows)
        return bool(np.count_nonzero(values >= best_of_rarer.max(initial=-np.inf)) >= k)

    def _answer_at(self, count: int) -> Answer:
        options = self.options
        limits = options.max_length, options.max_consequence
        # A rule with a needless item in its premise is redundant, unless the simpler is too short.
        only_free = self._drops_redundant and (options.min_length or 0) <= 2
        source = self.search.source(count, self._min_confidence(), *limits, only_free=only_free)
        has_every_split = not (options.max_consequence or options.names_in("target", "require"))
        is_filtered = bool(options.thresholds or options.min_length or source.filters)
        makes_only_the_best = self._stops_early and not self._drops_redundant
        skips_ties = makes_only_the_best and (options.min_length or 0) <= 4
        if has_every_split and (is_filtered or options.top) and not skips_ties:
            source.refuse_endless_ties()
        if makes_only_the_best:
            block = self._top(source, count, has_every_split)
        else:
            is_forecast = has_every_split and not is_filtered
            at_least = source.n_certain(self._min_confidence()) if is_forecast else 0
            block = source.collect(partial(self._qualifying, source), at_least)
        if self._drops_redundant:
            block = without_redundant(source, block)
        family = self.search.family(source, self.min_count, *limits, count == self.min_count)
        return Answer(source, block, family)

    def _min_confidence(self) -> float:
        """The least confidence that is asked for, or that the other thresholds imply."""
        support, thresholds = self.min_count / self.n_rows, self.options.thresholds
        implied = (least_confidence(name, least, support) for name, least in thresholds.items())
        return max([self.options.confidence_threshold, *implied])

    def _qualifying(self, source: RuleSource, block: RuleBlock) -> RuleBlock:
        if not (self.options.thresholds or self.options.min_length):
            return block
        return block.where(self._qualifies(source, block, source.counts(block)))

    def _qualifies(self, source: RuleSource, block: RuleBlock, counts: Counts, *_: Array) -> Array:
        keep = np.ones(block.size, bool)
        for name, least in self.options.thresholds.items():
            keep &= MEASURES[name](counts) >= least
        if min_length := self.options.min_length:
            of_premise = source.premises.lengths(block.premise)
            keep &= of_premise + source.consequences.lengths(block.consequence) >= min_length
        return keep

    def _values(self, counts: Counts) -> Array:
        values = self._measure(counts)
        return np.where(np.isnan(values), -1, values)  # a ratio without a value comes last

    def _top(self, source: RuleSource, count: int, has_every_split: bool) -> RuleBlock:
        """The first rules in the order of `Rules.sort`. Each new cutoff prunes what follows."""
        bounds, by = source.bounds, self.options.sort_key
        may_lead = np.ones(self.n_rows + 1, bool)  # by count

        def prune(cutoff: Cutoff, _: RuleBlock) -> None:
            bounds.may_qualify = lambda counts, _: (
                may_lead.take(counts)
                & cutoff.admits(counts, best_possible(self._measure, counts, self.n_rows))
            )
            if by in get_args(WekaMetric):
                implied = least_confidence(by, cutoff.value, count / self.n_rows)
                bounds.min_confidence = max(bounds.min_confidence, implied)

        qualifies = partial(self._qualifies, source)
        ranking = Ranking(self.options.top or 0, self._values, qualifies, by_sides, prune)
        if by == "lift" and has_every_split and not source.filters:
            # Filling up a premise until the rule's itemset is closed keeps its count and cannot
            # lower its lift. So the best rules have the counts of the best of these, far fewer.
            bounds.only_closed = bounds.only_free = True
            counts = TopK(source, ranking).ranked().count_of_both
            may_lead[:], may_lead[counts] = False, True
            bounds.only_closed = bounds.only_free = False
            prune(Cutoff(), RuleBlock.join([]))
        if self.options.max_consequence != 1:
            ranking = ranking._replace(shorter_first_from=self.options.min_length or 2)
        return TopK(source, ranking).ranked()
