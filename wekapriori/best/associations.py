"""Without a target: test the `candidates` against chance, and pick a few that differ."""

import math

import numpy as np

from wekapriori.base import budget
from wekapriori.base.arrays import Array, factorize, is_run_start
from wekapriori.base.data import Data
from wekapriori.best.candidates import LEAST_LIFT, Z_95, Candidates, mine_candidates
from wekapriori.best.restating import Restatements
from wekapriori.best.shortlist import (
    FALSE_RULES_FIRST,
    FALSE_RULES_LATER,
    Shortlist,
    basket_sizes,
    binning_settings,
    coarse_binning,
    given_count,
    longest_rule,
    p_value_of_excess,
    shortlist_of,
)
from wekapriori.mine.count.bitmaps import count_bits, n_words
from wekapriori.mine.count.rows import LocalRows, local_rows
from wekapriori.options import BestOptions
from wekapriori.prepare import binned_rows
from wekapriori.rules.family import Family
from wekapriori.rules.measures import wilson_lower_bound
from wekapriori.rules.search import RuleSearch

_MOST_OVERLAP = 0.6
_SIZE_EXPONENT, _LENGTH_DISCOUNT = (
    0.1,
    0.75,
)  # a rule scores more for more rows, less for more items


def without_target(data: Data, options: BestOptions) -> Shortlist:
    binning, max_length = coarse_binning(options), longest_rule(options)
    rows = binned_rows(data, binning)
    sizes = basket_sizes(rows.data, options.zero_as_missing)
    if sizes is not None:
        rows = local_rows(rows.as_baskets().take(sizes.argsort(kind="stable")), rows.items)
    search = RuleSearch.by_name(
        rows, None, options.require, options.exclude, options.zero_as_missing
    )
    candidates, count = mine_candidates(
        search, given_count(options, len(data)), max_length, sizes is not None
    )

    expected = rows.item_counts.take(candidates.consequence) / rows.n_rows
    if sizes is not None:
        expected = np.maximum(expected, _expected_by_size(rows, np.sort(sizes), candidates))
    is_kept = _is_significant(candidates, expected, rows.n_rows)
    candidates, expected = candidates.take(is_kept), expected[is_kept]
    restatements = Restatements(data if sizes is None else None, rows.items)
    picks = _pick(rows, candidates, expected, options.num_rules, restatements)

    shortlist = shortlist_of(rows, candidates.premises[picks], candidates.consequence[picks])
    shortlist._family = Family(int(max(candidates.family_size.max(initial=0), len(picks))))
    settings = {
        "rows": f"{len(data):,}",
        "--min-count": str(count),
        "--max-length": str(max_length),
    }
    if restatements.found:
        settings["left out, as one restates the other"] = "; ".join(restatements.found)
    shortlist.settings = settings | binning_settings(rows.items, binning)
    return shortlist if sizes is None else shortlist.with_columns(expected_by_size=expected[picks])


def _expected_by_size(rows: LocalRows, sizes: Array, candidates: Candidates) -> Array:
    """The confidence that each rule would have if its premise's rows were ordinary for their size.

    The rows are in order of size. So a bitmap is cut into chunks of 8 or 64 rows, each chunk is
    given the size of its middle row, and counting by size is counting bits chunk by chunk.
    """
    chunk = np.dtype(np.uint8 if rows.n_rows < 2**15 else np.uint64)
    bits = 8 * chunk.itemsize
    middles = np.arange(bits // 2, 64 * n_words(rows.n_rows), bits)
    first_of_size = is_run_start(sizes.take(middles, mode="clip")).nonzero()[0]

    def count_by_size(bitmaps: Array) -> Array:
        by_chunk = np.bitwise_count(bitmaps.view(chunk))
        return np.add.reduceat(by_chunk, first_of_size, axis=1, dtype=np.int32)

    items, item_of_rule = factorize(candidates.consequence)
    totals = np.maximum(count_by_size(rows.everywhere()[None]), 1)
    by_block = (count_by_size(covers) / totals for _, covers in rows.covers(items[:, None]))
    shares, expected_hits = np.vstack([totals[:0], *by_block]), np.empty(len(item_of_rule))
    for block, covers in rows.covers(candidates.premises):
        expected_hits[block] = (count_by_size(covers) * shares[item_of_rule[block]]).sum(axis=1)
    return expected_hits / candidates.premise_count


def _is_significant(candidates: Candidates, expected: Array, n_rows: int) -> Array:
    """Whether chance alone would be expected to give less than one rule as strong as this.

    That expectation is the rule's p-value times the size of its family, so a long rule needs more
    evidence than a short one. Unless some rule passes by a wide margin, the data is taken for
    noise.
    """
    hits, covered = candidates.count_of_both, candidates.premise_count
    p_values = p_value_of_excess(hits, covered, expected.clip(1e-12, 1 - 1e-12), n_rows)
    has_lift = hits / covered >= LEAST_LIFT * expected
    by_chance = np.where(has_lift, p_values * candidates.family_size, math.inf)
    return (by_chance < FALSE_RULES_LATER) & (by_chance.min(initial=math.inf) < FALSE_RULES_FIRST)


def _pick(
    rows: LocalRows, candidates: Candidates, expected: Array, n: int, restatements: Restatements
) -> list[int]:
    """The positions of up to `n` rules, chosen greedily.

    A rule scores by how far its confidence surely exceeds the expected one. Each pick halves the
    scores of the rules with its consequence, and removes those that share an item and most of
    their rows with it. A rule that covers no new row is passed over.
    """
    members = np.column_stack([candidates.premises, candidates.consequence])
    counts = candidates.count_of_both
    budget.Reservation("candidates", 16 * len(members) * n_words(rows.n_rows))
    covers, uncovered = rows.all_covers(members), rows.everywhere()
    gain = wilson_lower_bound(counts, candidates.premise_count, Z_95) - expected
    merit = gain * counts**_SIZE_EXPONENT * _LENGTH_DISCOUNT ** (members >= 0).sum(axis=1)
    scores = np.where(gain > 0, merit, -np.inf)
    picks: list[int] = []
    while len(picks) < n and scores.max(initial=-np.inf) > -np.inf:
        leader = int(scores.argmax())
        scores[
            restatements.rules_joining_them(leader, candidates.premises, candidates.consequence)
        ] = -np.inf
        if scores[leader] > -np.inf and (covers[leader] & uncovered).any():
            picks.append(leader)
            uncovered &= ~covers[leader]
            related = np.flatnonzero(
                np.isin(members, members[leader][members[leader] >= 0]).any(axis=1)
            )
            overlap = count_bits(covers[related] & covers[leader])
            smaller = np.minimum(counts[related], counts[leader])
            scores[related[overlap >= _MOST_OVERLAP * smaller]] = -np.inf
            scores[candidates.consequence == candidates.consequence[leader]] /= 2
        scores[leader] = -np.inf
    return picks
