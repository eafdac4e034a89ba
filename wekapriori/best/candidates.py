"""The first step to associations: mine the rules that have some lift and no needless item."""

import math
from typing import NamedTuple, cast

import numpy as np

from wekapriori.base.arrays import Array, greatest_first, slices
from wekapriori.best.chance import LEAST_LIFT, Judge, p_value_of_excess
from wekapriori.best.shortlist import LEAST_COUNT
from wekapriori.mine.count.bitmaps import n_words
from wekapriori.mine.count.rows import LocalRows, Rows
from wekapriori.mine.forecast import TooManyItemsetsError
from wekapriori.rules.known import may_have_blanks
from wekapriori.rules.make import RuleBlock, RuleSource
from wekapriori.rules.measures import Counts, lift, wilson_lower_bound
from wekapriori.rules.search import RuleSearch
from wekapriori.rules.value import excess_value, mean_amounts
from wekapriori.select.redundant import best_simpler_confidence

Z_95 = 1.645  # for a one-sided 95% bound
_MAX_CANDIDATES = 200_000  # of one level of the miner
_MOST_PAIRS = 3000  # that longer rules start from
# How many rules the next steps can afford
_MOST_BITMAP_WORDS, _FEWEST_RULES, _MOST_RULES = 2**22, 1000, 20_000
_MOST_ROUNDS = 8  # of so many rules, while most are only some customers' habits


class Candidates(NamedTuple):
    premises: Array  # a row of items for each, padded with -1
    consequence: Array
    table: Array  # a row of `Counts` for each, on its known rows
    family_size: Array  # how many rules of its length could have been found
    expected: Array  # its confidence by chance

    @classmethod
    def join(cls, parts: list["Candidates"]) -> "Candidates":
        width = max(part.premises.shape[1] for part in parts)

        def widened(part: Candidates) -> Candidates:
            padding = [(0, 0), (0, width - part.premises.shape[1])]
            return part._replace(premises=np.pad(part.premises, padding, constant_values=-1))

        return cls(*map(np.concatenate, zip(*map(widened, parts))))

    def take(self, at: Array) -> "Candidates":
        return Candidates(*(array[at] for array in self))

    def have_many_customers(self, judge: Judge) -> Array:
        return judge.has_many_customers(self.premises, self.consequence, self.counts, self.expected)

    @property
    def counts(self) -> Counts:
        return Counts(*self.table.T)

    @property
    def by_chance(self) -> Array:
        """How many rules as strong chance alone would give: the p-value times the family's size."""
        r, p, _, n = self.counts
        p_values = p_value_of_excess(r, p, self.expected, n)
        return np.where(r > self.expected * p, p_values, 1) * self.family_size


class CandidateSearch:
    def __init__(self, search: RuleSearch, judge: Judge, min_count: int | None) -> None:
        self._search, self._judge, self._is_given = search, judge, min_count is not None
        is_common = search.rows.item_counts * LEAST_LIFT > search.rows.n_rows
        if min_count is None and is_common.sum() > 20:  # they multiply the itemsets, for no lift
            search.leave_out(is_common.nonzero()[0])
        groups = search.targets if search.labels else [search.rows]
        self.min_count = min_count or min(self._low_count(rows, ~is_common) for rows in groups)
        self.count_of_longer = self.min_count
        self._shortest = len(search.required) + 2

    def _low_count(self, rows: Rows, is_used: Array) -> int:
        """A part of the median item's count, but at most the root of the rows and at least
        0.02%."""
        item_counts = rows.item_counts[is_used & (rows.item_counts >= LEAST_COUNT)]
        median = float(np.median(item_counts)) if len(item_counts) else 0
        count = min(math.sqrt(rows.n_rows), median / (2 if self._judge.sizes is None else 8))
        return min(math.ceil(max(LEAST_COUNT, count, rows.n_rows / 5000)), self._search.rows.n_rows)

    def promising(self, max_length: int) -> Candidates:
        """The shortest rules come from the least count, and longer ones from as low a one as keeps
        the search small."""
        search, shortest = self._search, self._shortest
        if self._is_given:
            return self._promising(search.source(self.min_count, 0, max_length, 1))
        source = search.source(self.min_count, 0, min(shortest, max_length), 1)
        found, store = [self._promising(source)], source.premises
        if search.labels:
            pair_counts = source.collect().count_of_both
        else:
            pair_counts = store.counts[store.lengths(np.arange(len(store))) == shortest]
        if len(pair_counts) > _MOST_PAIRS:
            self.count_of_longer = int(np.partition(pair_counts, -_MOST_PAIRS)[-_MOST_PAIRS]) + 1
        while max_length > shortest and self.count_of_longer <= pair_counts.max(initial=0):
            try:
                source = search.source(self.count_of_longer, 0, max_length, 1, _MAX_CANDIDATES)
                found.append(self._promising(source, fewest_in_premise=shortest))
                break
            except TooManyItemsetsError:
                self.count_of_longer = math.ceil(1.5 * self.count_of_longer)
        return Candidates.join(found)

    def strongest_short_rule(self, min_count: int, max_length: int) -> Candidates:
        """Whether or not it passes the tests. There is none if nothing has a lift."""
        source = self._search.source(min_count, 0, min(self._shortest, max_length), 1)
        block, counts = self._with_lift(source)
        p_values = p_value_of_excess(counts.r, counts.p, counts.q / counts.n, counts.n)
        first = np.lexsort([-counts.r / counts.p, p_values, lift(counts) < LEAST_LIFT])[:1]
        return self._candidates(source, block.take(first), counts.take(first))

    def _with_lift(self, source: RuleSource) -> tuple[RuleBlock, Counts]:
        """Blanks can hide a lift. That is looked into for the shortest rules."""
        has_blanks = bool(may_have_blanks(self._search.rows))

        def may_have_lift(made: RuleBlock) -> RuleBlock:
            is_short = source.premises.lengths(made.premise) < self._shortest
            return made.where((lift(source.counts(made)) > 1) | (is_short & has_blanks))

        block = source.collect(may_have_lift)
        if not has_blanks:
            return block, source.counts(block)
        counts = self._judge.known.counts(*source.sides(block), source.counts(block))
        return block.where(has_lift := lift(counts) > 1), counts.take(has_lift)

    def _promising(self, source: RuleSource, fewest_in_premise: int = 0) -> Candidates:
        """The strongest rules that have some lift and many customers, and surely beat simpler
        ones."""
        block, counts = self._with_lift(source)
        sides = block.premise, block.consequence
        simpler = best_simpler_confidence(source.premises, *sides, lift(counts))
        improves = wilson_lower_bound(counts.r, counts.p, Z_95) * counts.n / counts.q > simpler
        is_long_enough = source.premises.lengths(block.premise) >= fewest_in_premise
        kept = np.flatnonzero(improves & is_long_enough & (lift(counts) >= LEAST_LIFT))
        kept = kept.take(self._by_promise(source, block.take(kept), counts.take(kept)))
        affordable = _MOST_BITMAP_WORDS // n_words(self._search.rows.n_rows)
        most = int(np.clip(affordable, _FEWEST_RULES, _MOST_RULES))
        found: list[Candidates] = []
        for part in slices(len(kept), most)[:_MOST_ROUNDS] or [slice(0)]:
            some = self._candidates(source, block.take(kept[part]), counts.take(kept[part]))
            found.append(some.take(some.have_many_customers(self._judge)))
            if 2 * sum(len(each.consequence) for each in found) > most:
                break
        return Candidates.join(found)

    def _by_promise(self, source: RuleSource, block: RuleBlock, counts: Counts) -> Array:
        """The order of strength or, with amounts, of about the value beyond chance."""
        if (amounts := mean_amounts(cast(LocalRows, self._search.rows))) is None:
            return greatest_first(_strength(counts))
        values = counts.r * amounts.take(np.hstack(source.sides(block))).sum(axis=1)
        excess = excess_value(values, counts.r, counts.p, counts.q / counts.n)
        return greatest_first(excess)

    def _candidates(self, source: RuleSource, block: RuleBlock, counts: Counts) -> Candidates:
        search, (premises, consequences) = self._search, source.sides(block)
        n_items = max(int((search.rows.item_counts >= LEAST_COUNT).sum()), 2)
        lengths = source.premises.lengths(block.premise) - len(search.required)
        # Premises times consequences, doubled for each item as a further guard against long rules.
        n_consequences = len(search.labels or ()) or n_items
        possible = range(lengths.max(initial=0) + 1)
        sizes = np.array([float(math.comb(n_items, k)) * n_consequences * 2**k for k in possible])
        consequence, table = consequences.reshape(-1), np.column_stack(counts).astype(np.int64)
        expected = self._judge.expected(premises, consequence, counts)
        return Candidates(premises, consequence, table, sizes.take(lengths), expected)


def _strength(counts: Counts) -> Array:
    """The gain in confidence times the log of the lift, both at the Wilson lower bound."""
    sure = wilson_lower_bound(counts.r, counts.p, z=3)
    return (sure - counts.q / counts.n) * np.log(sure.clip(1e-9) * counts.n / counts.q).clip(0)
