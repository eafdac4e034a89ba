"""Without a target: a few rules that are no accidents, say something, and differ."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from wekapriori.base import budget
from wekapriori.base.arrays import Array, distinct, positions_in
from wekapriori.mine.count.bitmaps import count_bits, n_words
from wekapriori.mine.count.rows import LocalRows
from wekapriori.mine.forecast import TooManyItemsetsError
from wekapriori.rules.make import RuleBlock, RuleSource
from wekapriori.rules.measures import chance_of_gain, lift, log_likelihood_gain, wilson_lower_bound
from wekapriori.rules.search import RuleSearch
from wekapriori.select.redundant import best_of_simpler

LEAST_COUNT = 3

_LEAST_LIFT = 1.2
_MAX_CANDIDATES, _MOST_PAIRS = 200_000, 3000  # of one level; of those that longer rules start from
_NOISE_LEVEL = 0.02
_Z = 1.645  # a one-sided 95% bound
_MOST_OVERLAP = 0.6
_SIZE_EXPONENT, _SHARE_PER_ITEM = 0.1, 0.75  # a little more for more rows, less for more items
_MOST_WORDS, _FEWEST_RULES, _MOST_RULES = 2**22, 1000, 20_000


class Candidates(NamedTuple):
    premises: Array  # flat
    consequence: Array
    r: Array
    p: Array
    n_like_it: Array  # how many rules of its length could have been found

    def take(self, at: Array) -> "Candidates":
        return Candidates(*(array[at] for array in self))


class Searched(NamedTuple):
    candidates: Candidates
    min_count: int
    max_length: int


def search_candidates(
    search: RuleSearch, min_count: int | None, max_length: int, is_sparse: bool
) -> Searched:
    """Pairs from a low count, and longer rules from as low a one as keeps the search small."""
    n_rows, counts, shortest = search.rows.n_rows, search.rows.item_counts, len(search.required) + 2
    if min_count is not None:
        return Searched(
            _of_source(search, search.source(min_count, 0, max_length, 1)), min_count, max_length
        )
    is_common = counts * _LEAST_LIFT > n_rows
    if is_common.sum() > 20:  # they multiply the itemsets, and can have no lift
        search.leave_out(is_common.nonzero()[0])
    telling = counts[~is_common & (counts >= LEAST_COUNT)]
    usual = float(np.median(telling)) if len(telling) else 0
    floor = min(math.sqrt(n_rows), usual / (8 if is_sparse else 2))
    floor = low = min(math.ceil(max(LEAST_COUNT, floor, n_rows / 5000)), n_rows)

    source = search.source(low, 0, min(shortest, max_length), 1)
    found = [_of_source(search, source)]
    pair_counts = source.premises.counts[
        source.premises.lengths(np.arange(len(source.premises))) == shortest
    ]
    if len(pair_counts) > _MOST_PAIRS:
        floor = int(np.partition(pair_counts, -_MOST_PAIRS)[-_MOST_PAIRS]) + 1
    while max_length > shortest and floor <= pair_counts.max(initial=0):
        try:
            longer = _of_source(search, search.source(floor, 0, max_length, 1, _MAX_CANDIDATES))
        except TooManyItemsetsError:
            floor = math.ceil(1.5 * floor)
            continue
        found.append(longer.take((longer.premises >= 0).sum(axis=1) >= shortest))
        break
    width = max(own.premises.shape[1] for own in found)
    padded = [
        own._replace(
            premises=np.pad(
                own.premises, [(0, 0), (0, width - own.premises.shape[1])], constant_values=-1
            )
        )
        for own in found
    ]
    return Searched(Candidates(*map(np.concatenate, zip(*padded))), low, max_length)


def _of_source(search: RuleSearch, source: RuleSource) -> Candidates:
    """The most striking of the rules that have some lift and surely beat each simpler one."""
    block: RuleBlock = source.collect(lambda made: made.where(lift(source.counts(made)) > 1))
    counts = source.counts(block)
    simpler = best_of_simpler(
        source.premises, block.premise, block.consequence, counts.r / counts.p
    )
    is_padded = wilson_lower_bound(counts.r, counts.p, _Z) <= simpler
    kept = (~is_padded & (lift(counts) >= _LEAST_LIFT)).nonzero()[0]
    r, p, q = (count.take(kept) for count in counts[:3])
    most = int(np.clip(_MOST_WORDS // n_words(counts.n), _FEWEST_RULES, _MOST_RULES))
    surely = wilson_lower_bound(r, p, z=3)
    order = np.argsort(
        -(surely - q / counts.n) * np.log(surely.clip(1e-9) * counts.n / q).clip(0), kind="stable"
    )
    block = block.take(kept.take(order[:most]))

    n_items = int((search.rows.item_counts >= LEAST_COUNT).sum())
    lengths = source.premises.lengths(block.premise) - len(search.required)
    n_like_it = np.array(
        [float(math.comb(n_items, k)) * n_items * 2**k for k in range(lengths.max(initial=0) + 1)]
    )
    consequence = source.consequences.members(block.consequence).reshape(-1)
    premises = source.premises.members(block.premise)
    return Candidates(
        premises, consequence, block.count_of_both, source.counts(block).p, n_like_it.take(lengths)
    )


def expected_by_size(rows: LocalRows, sizes: Array, candidates: Candidates) -> Array:
    """The confidence that each rule would have if its premise's rows were ordinary for their size.

    The rows are in order of size, so a byte or a word of a bitmap holds rows of about one size.
    """
    unit = np.dtype(np.uint8 if rows.n_rows < 2**15 else np.uint64)
    bits, items = 8 * unit.itemsize, distinct(candidates.consequence)
    size_of_unit = np.unique(
        sizes[
            np.minimum(np.arange(0, 64 * n_words(rows.n_rows), bits) + bits // 2, rows.n_rows - 1)
        ],
        return_inverse=True,
    )[1]
    firsts = np.flatnonzero(np.diff(size_of_unit, prepend=-1))

    def by_size(bitmaps: Array) -> Array:
        return np.add.reduceat(np.bitwise_count(bitmaps.view(unit)), firsts, axis=1, dtype=np.int32)

    n_rows = np.maximum(by_size(rows.everywhere()[None]), 1)
    shares = np.vstack(
        [n_rows[:0], *(by_size(covers) / n_rows for _, covers in rows.covers(items[:, None]))]
    )
    own, expected = (
        positions_in(items, len(rows.items)).take(candidates.consequence),
        np.empty(len(candidates.r)),
    )
    for block, covers in rows.covers(candidates.premises):
        expected[block] = (by_size(covers) * shares[own[block]]).sum(axis=1)
    return expected / candidates.p


def is_no_accident(candidates: Candidates, expected: Array, n_rows: int) -> Array:
    """Whether chance alone would be expected to give less than one rule as striking as this.

    That expectation is the p-value of a likelihood-ratio test times the number of rules like it
    that could have been found; so a long rule needs more evidence than a short one. If no rule at
    all stands out by a wide margin, the data is taken for noise.
    """
    r, p = candidates.r, candidates.p
    gain = log_likelihood_gain(r, p, expected.clip(1e-12, 1 - 1e-12)) / np.maximum(
        1 - p / n_rows, 0.3
    )
    p_value = chance_of_gain(gain)
    by_chance: Array = np.where(
        r / p >= _LEAST_LIFT * expected, p_value * candidates.n_like_it, math.inf
    )
    return by_chance < (1 if by_chance.min(initial=math.inf) < _NOISE_LEVEL else 0)


def pick(
    rows: LocalRows,
    candidates: Candidates,
    expected: Array,
    n: int,
    is_finding: Callable[[int], Array],
) -> list[int]:
    """The positions of up to `n` rules.

    A rule's score is how far its confidence surely exceeds the expected one, and is halved for each
    earlier pick with its consequence. A rule goes if it shares an item and most of its rows with an
    earlier pick, or adds no row. `is_finding` looks at a leader, and says which rules may stay.
    """
    members = np.column_stack([candidates.premises, candidates.consequence])
    budget.Hold("candidates", 16 * len(members) * n_words(rows.n_rows))
    covers = np.vstack([rows.everywhere()[None][:0], *(own for _, own in rows.covers(members))])
    gain = wilson_lower_bound(candidates.r, candidates.p, _Z) - expected
    merit = gain * candidates.r**_SIZE_EXPONENT * _SHARE_PER_ITEM ** (members >= 0).sum(axis=1)
    scores, unexplained = np.where(gain > 0, merit, -np.inf), rows.everywhere()
    picks: list[int] = []
    while len(picks) < n and scores.max(initial=-np.inf) > -np.inf:
        leader = int(scores.argmax())
        scores[~is_finding(leader)] = -np.inf
        if scores[leader] > -np.inf and (covers[leader] & unexplained).any():
            picks.append(leader)
            unexplained &= ~covers[leader]
            own = members[leader][members[leader] >= 0]
            related = np.flatnonzero(np.isin(members, own).any(axis=1))
            overlap = count_bits(covers[related] & covers[leader])
            smaller = np.minimum(candidates.r[related], candidates.r[leader])
            scores[related[overlap >= _MOST_OVERLAP * smaller]] = -np.inf
            scores[candidates.consequence == candidates.consequence[leader]] /= 2
        scores[leader] = -np.inf
    return picks
