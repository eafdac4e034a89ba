"""Apriori's passes with nothing left out, for showing them: items in the textbook's order, and
every candidate counted."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wekapriori.base.arrays import Array
from wekapriori.base.errors import InputError
from wekapriori.mine.count.rows import LocalRows
from wekapriori.mine.lattice import Level, members_of
from wekapriori.mine.merge import merge_prefixes
from wekapriori.mine.prune import SubsetTable, prune_by_subsets

MAX_CANDIDATES = 5000


class CountedCandidates(NamedTuple):
    candidates: Array  # a row of items for each
    lacks: Array  # the slot of the item without which a candidate is infrequent, or -1 if none
    counts: Array


def too_much(what: str, most: int) -> InputError:
    return InputError(
        f"explain is for small inputs, and this has over {most:,} {what}; try a higher "
        f"`min_support` or `min_count`, a lower `max_length`, or `ignore` for some columns"
    )


def passes(
    rows: LocalRows, min_count: int, items: Array, max_length: int | None
) -> Iterator[CountedCandidates]:
    """`items` are the first candidates."""
    counts, n_candidates = rows.item_counts.take(items), len(items)
    if n_candidates > MAX_CANDIDATES:
        raise too_much("candidates", MAX_CANDIDATES)
    yield CountedCandidates(items[:, None], np.full(len(items), -1), counts)
    order = items[counts >= min_count]
    levels = Level.of_items(np.array([rows.n_rows]), counts[None, counts >= min_count])
    while levels[-1].n_later.any() and len(levels) != (max_length or 0) + 1:
        last = levels[-1]
        if (n_candidates := n_candidates + int(last.n_later.sum())) > MAX_CANDIDATES:
            raise too_much("candidates", MAX_CANDIDATES)
        merged = merge_prefixes(last)
        if len(levels) == 2:  # a pair's only subsets are its parents
            links = survivors = merged
        else:
            table = SubsetTable(*levels[-2:])
            links, survivors = table.subsets(merged), prune_by_subsets(merged, table)
        members = order.take(
            np.column_stack([members_of(levels, merged[-1]), last.item.take(merged[-2])])
        )
        counts, survives = rows.count(members), links.min(axis=0) >= 0
        yield CountedCandidates(members, np.where(survives, -1, links.argmin(axis=0)), counts)
        surviving = counts[None, survives]
        levels.append(
            Level(survivors, last.item.take(survivors[-2]), surviving, surviving < 0).where(
                surviving[0] >= min_count
            )
        )
