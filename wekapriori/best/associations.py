"""Test the `candidates` against chance and pick a few that differ, or say why none will do."""

import numpy as np

from wekapriori.base import budget
from wekapriori.base.arrays import Array, distinct_rows
from wekapriori.base.data import Data
from wekapriori.base.errors import shown
from wekapriori.base.names import as_list
from wekapriori.base.store import in_order
from wekapriori.best.candidates import Z_95, Candidates, CandidateSearch
from wekapriori.best.chance import (
    FALSE_RULES_FIRST,
    FALSE_RULES_LATER,
    LEAST_LIFT,
    Judge,
    basket_sizes,
)
from wekapriori.best.restating import Restatements
from wekapriori.best.shortlist import (
    LEAST_COUNT,
    Shortlist,
    binning_settings,
    coarse_binning,
    given_count,
    longest_rule,
    shortlist_of,
)
from wekapriori.mine.count.bitmaps import count_bits, n_words
from wekapriori.mine.count.rows import LocalRows
from wekapriori.options import BestOptions, RuleOptions
from wekapriori.rules.family import Family
from wekapriori.rules.measures import lift, wilson_lower_bound
from wekapriori.rules.search import RuleSearch
from wekapriori.rules.value import excess_value, rule_values
from wekapriori.write.listing import stated
from wekapriori.write.text import percent

_MOST_OVERLAP = 0.6
# A rule scores more for more rows, and less for more items.
_SIZE_EXPONENT, _LENGTH_DISCOUNT = 0.1, 0.75


class Associations:
    def __init__(self, data: Data, rows: LocalRows, options: BestOptions) -> None:
        """`rows` are the `data` in coarse bins."""
        self._rows, self._options = rows, options
        # Over what the sizes give. Whoever names a target wants even a small gain, if it is sure.
        self._least_lift = 1 if as_list(options.target) else LEAST_LIFT
        self._judge = Judge(rows, basket_sizes(rows.data, options.zero_as_missing))
        self._restatements = Restatements(data if self._judge.sizes is None else None, rows.items)
        search = RuleSearch.by_name(
            rows, options.target, options.require, options.exclude, options.zero_as_missing
        )
        if options.across:  # of an item with no value, nobody can say that it is in another group
            grouped = {id for id, _ in rows.items.catalogue.groups}
            search.leave_out(np.flatnonzero([id not in grouped for id in rows.items.column_names]))
        if rows.data.schema.has_levels:  # such a department says little, and has most of the money
            search.leave_out(np.flatnonzero(2 * rows.item_counts > rows.n_rows))
        self._search = CandidateSearch(search, self._judge, given_count(options, len(data)))

    def shortlist(self) -> Shortlist:
        options, rows, search = self._options, self._rows, self._search
        candidates = self._significant(search.promising(longest_rule(options)))
        picks = _pick(rows, candidates, options.num_rules, self._restatements)
        shortlist = self._as_shortlist(candidates.take(np.array(picks, int)))
        shortlist = shortlist._ranked_by_value(rows)
        shortlist._family = Family(int(max(candidates.family_size.max(initial=0), len(picks))))
        is_raised = search.count_of_longer > search.min_count and longest_rule(options) > 2
        settings = {
            "rows": f"{rows.n_rows:,}",
            "--min-count": str(search.min_count),
            "least count of longer rules": str(search.count_of_longer) * is_raised,
            "--max-length": str(longest_rule(options)),
            "--across": options.across or "",
            "left out, as one restates the other": "; ".join(self._restatements.found),
            **binning_settings(rows.items, coarse_binning(options)),
        }
        shortlist.settings = stated(settings)
        return shortlist

    def _as_shortlist(self, rules: Candidates) -> Shortlist:
        shortlist = shortlist_of(self._rows, rules.premises, rules.consequence)
        if self._judge.sizes is None:
            return shortlist
        return shortlist.with_columns(expected_by_size=rules.expected)

    def _significant(self, candidates: Candidates) -> Candidates:
        """Those of which chance alone would give less than one as strong.

        Unless one passes by a wide margin, and is no mere restatement, the data is taken for noise.
        """
        hits, covered, *_ = candidates.counts
        has_lift = hits >= self._least_lift * candidates.expected * covered
        by_chance = np.where(has_lift, candidates.by_chance, np.inf)
        while by_chance.min(initial=np.inf) < FALSE_RULES_FIRST:
            strongest = int(by_chance.argmin())
            restating = self._restatements.rules_joining_them(strongest, *candidates[:2])
            if not restating.any():
                return candidates.take(by_chance < FALSE_RULES_LATER)
            by_chance[restating] = np.inf
        return candidates.take(np.zeros(0, int))

    def explain(self, empty: Shortlist) -> None:
        """Tell a list with no rules which came nearest, and how to see them all."""
        options, count = self._options, self._search.min_count
        if count <= LEAST_COUNT and not given_count(options, self._rows.n_rows):
            count = 2  # as exercises have it
        nearest = self._search.strongest_short_rule(count, longest_rule(options))
        if not len(nearest.consequence):
            which = f" that share no {shown(options.across)}" if options.across else ""
            finding = f"No two items{which} go together more often than chance would have it."
            empty._why_empty += f" {finding}"
            return
        sentence = self._as_shortlist(nearest).sentences()[0]
        empty._why_empty += f" The strongest candidate:\n{sentence}\n{self._shortfall(nearest)}"
        is_small = self._rows.n_rows <= 100 and len(self._rows.items) <= 30
        given, binning = options.given(RuleOptions), coarse_binning(options)
        same = {n: given[n] for n in given if n not in ("min_support", "holdout", "progress")}
        if binning_settings(self._rows.items, binning):
            same |= {"discretize": binning.method, "bins": binning.bins}
        length = longest_rule(options) if is_small else len(as_list(options.require)) + 2
        empty._all_rules = same | {"min_count": count, "min_confidence": 0, "max_length": length}

    def _shortfall(self, rule: Candidates) -> str:
        counts, by_chance = rule.counts, float(rule.by_chance[0])
        if self._restatements.rules_joining_them(0, *rule[:2]).any():
            return "But one of these columns only restates the other."
        if lift(counts)[0] < LEAST_LIFT:
            return f"But that is a lift of only {lift(counts)[0]:.2f}, where {LEAST_LIFT} is asked."
        is_unlikely = rule._replace(expected=counts.q / counts.n).by_chance[0] < FALSE_RULES_FIRST
        is_usual_for_its_size = counts.r[0] < self._least_lift * rule.expected[0] * counts.p[0]
        if is_unlikely and (is_usual_for_its_size or by_chance >= FALSE_RULES_FIRST):
            return "But the size of these baskets explains much of that."
        if by_chance >= FALSE_RULES_FIRST:
            how_often = "most" if by_chance > 1 else f"about {percent(-np.expm1(-by_chance))} of"
            return f"But chance alone gives some rule as strong in {how_often} data of this size."
        if not rule.have_many_customers(self._judge)[0]:
            return "But it rests on too few customers."
        return f"But it holds in only {counts.r[0]:,} rows."


def _pick(rows: LocalRows, candidates: Candidates, n: int, restatements: Restatements) -> list[int]:
    """The positions of up to `n` rules, chosen greedily.

    A rule scores by how far its confidence surely exceeds the expected one or, where there are
    amounts, by its value beyond chance. Each pick halves the scores of the rules with its
    consequence (by value, with any of its items), and removes those that share an item and most of
    their rows with it. A rule that covers no new row is passed over.
    """
    members = np.column_stack([candidates.premises, candidates.consequence])
    counts = candidates.counts.r
    budget.Reservation("candidates", 16 * len(members) * n_words(rows.n_rows))
    covers, uncovered = rows.all_covers(members), rows.everywhere()
    gain = wilson_lower_bound(counts, candidates.counts.p, Z_95) - candidates.expected
    merit = gain * counts**_SIZE_EXPONENT * _LENGTH_DISCOUNT ** (members >= 0).sum(axis=1)
    if is_by_value := rows.data.schema.value is not None:
        merit = _merit_by_value(rows, candidates, members)
    scores = np.where(gain > 0, merit, -np.inf)
    picks: list[int] = []
    while len(picks) < n and scores.max(initial=-np.inf) > -np.inf:
        leader = int(scores.argmax())
        scores[restatements.rules_joining_them(leader, *candidates[:2])] = -np.inf
        if scores[leader] > -np.inf and (covers[leader] & uncovered).any():
            picks.append(leader)
            uncovered &= ~covers[leader]
            its_items = members[leader][members[leader] >= 0]
            related = np.flatnonzero(np.isin(members, its_items).any(axis=1))
            overlap = count_bits(covers[related] & covers[leader])
            smaller = np.minimum(counts[related], counts[leader])
            scores[related[overlap >= _MOST_OVERLAP * smaller]] = -np.inf
            has_its_consequence = candidates.consequence == candidates.consequence[leader]
            scores[related if is_by_value else has_its_consequence] /= 2
        scores[leader] = -np.inf
    return picks


def _merit_by_value(rows: LocalRows, candidates: Candidates, members: Array) -> Array:
    """Rules of the same items have the same value, so only the most confident of them counts."""
    r, p, *_ = candidates.counts
    values = rule_values(candidates.premises, candidates.consequence[:, None], rows)[:, 0]
    itemsets, of_rule = distinct_rows(in_order(members))
    highest = np.zeros(len(itemsets))
    np.maximum.at(highest, of_rule, r / p)
    excess = excess_value(values, r, p, candidates.expected)
    discount = _LENGTH_DISCOUNT ** (2 * (members >= 0).sum(axis=1))  # any further item adds value
    return np.where(r / p == highest.take(of_rule), excess * discount, -np.inf)
