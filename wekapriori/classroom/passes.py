"""Apriori's passes with nothing left out, for showing them: items in the textbook's order, and
every candidate counted."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wekapriori.base.arrays import Array
from wekapriori.base.store import FlatStore
from wekapriori.classroom.rules import braced, too_much, verdict
from wekapriori.mine.count.rows import LocalRows
from wekapriori.mine.lattice import Level, members_of
from wekapriori.mine.merge import merge_prefixes
from wekapriori.mine.prune import SubsetTable, prune_by_subsets
from wekapriori.results.itemsets import Itemsets
from wekapriori.write.text import aligned

MAX_CANDIDATES = 5000


class CountedCandidates(NamedTuple):
    candidates: Array  # a row of items for each
    lacks: Array  # the slot of the item without which a candidate is infrequent, or -1 if none
    counts: Array


class Pass(NamedTuple):
    merged: Itemsets  # the candidates; in the first pass, all items
    pruned: Itemsets  # those of them that go uncounted, as a subset is not frequent
    frequent: Itemsets
    lacks: list[tuple[str, ...]]  # that subset, for each that is pruned

    @property
    def large(self) -> Itemsets:
        """Weka's word for `frequent`."""
        return self.frequent


def apriori_passes(
    rows: LocalRows, min_count: int, items: Array, max_length: int | None
) -> tuple[list[Pass], list[str], dict[tuple[str, ...], int]]:
    """The passes, the sections that show them, and the frequent itemsets, shortest first."""
    passes = []
    for members, lacks, counts in _counted(rows, min_count, items, max_length):
        store = FlatStore(rows.items, rows.n_rows, members, counts)
        merged = Itemsets(store, np.arange(len(counts)))
        pruned = merged[lacks >= 0]
        gaps = zip(pruned._names(), lacks[lacks >= 0])
        subsets = [(*names[:at], *names[at + 1 :]) for names, at in gaps]
        passes.append(Pass(merged, pruned, merged[counts >= min_count], subsets))
    sections = [_section(number, each, min_count) for number, each in enumerate(passes, 1)]
    return passes, sections, {s.items: s.count for each in passes for s in each.frequent}


def _section(number: int, shown: Pass, min_count: int) -> str:
    merged, lacks = shown.merged, dict(zip(shown.pruned._names(), shown.lacks))
    rows, sides = [["candidate", "count", ""]], "<><"
    for items, count in zip(merged._names(), merged.count.tolist()):
        if items in lacks:
            rows.append([braced(items), "", f"pruned: {braced(lacks[items])} is not frequent"])
        else:
            rows.append([braced(items), str(count), verdict(count, min_count)])
    if not merged._items.are_baskets:
        slots = (" ".join(f"{slot:>2}" for slot in mask) for mask in merged.masked().tolist())
        masks = [f"[{text}]" for text in slots]
        rows, sides = [[mask, *row] for mask, row in zip(["mask", *masks], rows)], "<<><"
    made = f"merged, {len(shown.pruned):,} pruned" if number > 1 else "items"
    heading = f"Pass {number}: {len(merged):,} {made}, {len(shown.frequent):,} frequent"
    return f"{heading}\n{aligned(rows, sides)}"


def _counted(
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
        prefixes = members_of(levels, merged[-1])
        members = order.take(np.column_stack([prefixes, last.item.take(merged[-2])]))
        counts, survives = rows.count(members), links.min(axis=0) >= 0
        yield CountedCandidates(members, np.where(survives, -1, links.argmin(axis=0)), counts)
        surviving = counts[None, survives]
        counted = Level(survivors, last.item.take(survivors[-2]), surviving, surviving < 0)
        levels.append(counted.where(surviving[0] >= min_count))
