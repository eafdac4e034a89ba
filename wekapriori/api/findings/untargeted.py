"""A shortlist of whatever goes together."""

from functools import cache

import numpy as np

from wekapriori.api.findings.request import Request, basket_sizes, binning_settings, shortlist_of
from wekapriori.base.arrays import Array
from wekapriori.base.data import Baskets, Data, Table
from wekapriori.mine.count.rows import LocalRows
from wekapriori.results import Shortlist
from wekapriori.rules.family import Family
from wekapriori.rules.search import RuleSearch
from wekapriori.select import associations
from wekapriori.select.restating import restates


def without_target(data: Data, request: Request) -> Shortlist:
    rows = request.front.bin(data)
    sizes = basket_sizes(rows.data, request.zero_as_missing)
    if sizes is not None:
        rows = LocalRows(_as_baskets(rows).take(sizes.argsort(kind="stable")), rows.items)
    items = rows.items
    search = RuleSearch.by_name(
        rows, None, request.required, request.excluded, request.zero_as_missing
    )
    candidates, count, length = associations.search_candidates(
        search, request.min_count, request.max_length, sizes is not None
    )
    expected = rows.item_counts.take(candidates.consequence) / rows.n_rows
    if sizes is not None:
        expected = np.maximum(
            expected, associations.expected_by_size(rows, np.sort(sizes), candidates)
        )
    is_sound = associations.is_no_accident(candidates, expected, rows.n_rows)
    candidates, expected = candidates.take(is_sound), expected[is_sound]

    column = np.append(
        [data.names.index(name) for name in items.column_names] if isinstance(data, Table) else [],
        -1,
    ).astype(int)
    restating: list[str] = []

    @cache
    def say_the_same(first: int, second: int) -> bool:
        if not isinstance(data, Table) or sizes is not None or not restates(data, first, second):
            return False
        restating.append(f"{data.names[first]} and {data.names[second]}")
        return True

    def is_finding(leader: int) -> Array:
        may_stay = np.ones(len(candidates.r), bool)
        if isinstance(data, Table):
            of_item = column.take(np.append(items.column, -1))
            premises, consequence = (
                of_item.take(candidates.premises),
                of_item.take(candidates.consequence),
            )
            for own in premises[leader][premises[leader] >= 0].tolist():
                if say_the_same(*sorted((own, int(consequence[leader])))):
                    for a, b in ((own, consequence[leader]), (consequence[leader], own)):
                        may_stay &= ~((premises == a).any(axis=1) & (consequence == b))
        return may_stay

    picks = associations.pick(rows, candidates, expected, request.n_rules, is_finding)
    shortlist = shortlist_of(rows, candidates.premises[picks], candidates.consequence[picks])
    shortlist.family = Family(int(max(candidates.n_like_it.max(initial=0), len(picks))))
    settings = {"rows": f"{len(data):,}", "--min-count": str(count), "--max-length": str(length)}
    if restating:
        settings["left out, as one restates the other"] = "; ".join(restating)
    shortlist.settings = settings | binning_settings(items, request.front)
    return shortlist if sizes is None else shortlist.with_columns(expected_by_size=expected[picks])


def _as_baskets(rows: LocalRows) -> Baskets:
    """With the same item numbers, and so that they can be put in any order."""
    if isinstance(rows.data, Baskets):
        return rows.data
    row, item = rows.occurrences(np.arange(len(rows.items)))
    starts = np.append(0, np.bincount(row, minlength=rows.n_rows).cumsum())
    return Baskets(rows.items.names, starts, item.take(row.argsort(kind="stable")))
