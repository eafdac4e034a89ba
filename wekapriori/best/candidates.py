"""Without a target, the first step: mine the rules that have some lift and no needless item."""

import math
from typing import NamedTuple

import numpy as np

from wekapriori.base.arrays import Array
from wekapriori.best.shortlist import LEAST_COUNT
from wekapriori.mine.count.bitmaps import n_words
from wekapriori.mine.forecast import TooManyItemsetsError
from wekapriori.rules.make import RuleSource
from wekapriori.rules.measures import Counts, lift, wilson_lower_bound
from wekapriori.rules.search import RuleSearch
from wekapriori.select.redundant import best_simpler_confidence

LEAST_LIFT = 1.2
Z_95 = 1.645  # for a one-sided 95% bound
_MAX_CANDIDATES = 200_000  # of one level of the miner
_MOST_PAIRS = 3000  # that longer rules start from
_MOST_BITMAP_WORDS, _FEWEST_RULES, _MOST_RULES = (
    2**22,
    1000,
    20_000,
)  # that are kept for the next steps


class Candidates(NamedTuple):
    premises: Array  # a row of items for each, padded with -1
    consequence: Array
    count_of_both: Array
    premise_count: Array
    family_size: Array  # how many rules of its length could have been found

    @classmethod
    def join(cls, parts: list["Candidates"]) -> "Candidates":
        width = max(part.premises.shape[1] for part in parts)

        def widened(part: Candidates) -> Candidates:
            padding = [(0, 0), (0, width - part.premises.shape[1])]
            return part._replace(premises=np.pad(part.premises, padding, constant_values=-1))

        return cls(*map(np.concatenate, zip(*map(widened, parts))))

    def take(self, at: Array) -> "Candidates":
        return Candidates(*(array[at] for array in self))


def mine_candidates(
    search: RuleSearch, min_count: int | None, max_length: int, are_baskets: bool
) -> tuple[Candidates, int]:
    """The candidates and their least count.

    Unless a count is given, the shortest rules are mined from a low one, and longer rules from as
    low a one as keeps the search small.
    """
    if min_count is not None:
        return _promising(search, search.source(min_count, 0, max_length, 1)), min_count
    is_common = search.rows.item_counts * LEAST_LIFT > search.rows.n_rows
    if is_common.sum() > 20:  # they multiply the itemsets, and can have no lift
        search.leave_out(is_common.nonzero()[0])
    min_count = _low_count(search.rows.item_counts[~is_common], search.rows.n_rows, are_baskets)
    shortest = len(search.required) + 2
    source = search.source(min_count, 0, min(shortest, max_length), 1)
    found, store = [_promising(search, source)], source.premises
    pair_counts = store.counts[store.lengths(np.arange(len(store))) == shortest]
    count = min_count
    if len(pair_counts) > _MOST_PAIRS:
        count = int(np.partition(pair_counts, -_MOST_PAIRS)[-_MOST_PAIRS]) + 1
    while max_length > shortest and count <= pair_counts.max(initial=0):
        try:
            longer = _promising(search, search.source(count, 0, max_length, 1, _MAX_CANDIDATES))
            found.append(longer.take((longer.premises >= 0).sum(axis=1) >= shortest))
            break
        except TooManyItemsetsError:
            count = math.ceil(1.5 * count)
    return Candidates.join(found), min_count


def _low_count(item_counts: Array, n_rows: int, are_baskets: bool) -> int:
    """A part of the median item's count, but at most the root of the rows and at least 0.02%."""
    item_counts = item_counts[item_counts >= LEAST_COUNT]
    median = float(np.median(item_counts)) if len(item_counts) else 0
    count = min(math.sqrt(n_rows), median / (8 if are_baskets else 2))
    return min(math.ceil(max(LEAST_COUNT, count, n_rows / 5000)), n_rows)


def _promising(search: RuleSearch, source: RuleSource) -> Candidates:
    """The strongest of the rules that have some lift and surely beat each simpler rule."""
    block = source.collect(lambda made: made.where(lift(source.counts(made)) > 1))
    counts = source.counts(block)
    simpler = best_simpler_confidence(
        source.premises, block.premise, block.consequence, counts.r / counts.p
    )
    improves = wilson_lower_bound(counts.r, counts.p, Z_95) > simpler
    block = block.where(improves & (lift(counts) >= LEAST_LIFT))
    block = block.take(_strongest(source.counts(block)))

    n_items = int((search.rows.item_counts >= LEAST_COUNT).sum())
    lengths = source.premises.lengths(block.premise) - len(search.required)
    # Premises times consequences, doubled for each item as a further guard against long rules.
    sizes = [
        float(math.comb(n_items, k)) * n_items * 2**k for k in range(lengths.max(initial=0) + 1)
    ]
    return Candidates(
        source.premises.members(block.premise),
        source.consequences.members(block.consequence).reshape(-1),
        block.count_of_both,
        source.counts(block).p,
        np.array(sizes).take(lengths),
    )


def _strongest(counts: Counts) -> Array:
    """As many rules as the next steps can afford, by the gain in confidence over the base rate
    times the log of the lift. The confidence is taken at its Wilson lower bound."""
    most = int(np.clip(_MOST_BITMAP_WORDS // n_words(counts.n), _FEWEST_RULES, _MOST_RULES))
    sure = wilson_lower_bound(counts.r, counts.p, z=3)
    log_lift = np.log(sure.clip(1e-9) * counts.n / counts.q).clip(0)
    return np.argsort(-(sure - counts.q / counts.n) * log_lift, kind="stable")[:most]
