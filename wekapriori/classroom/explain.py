"""Apriori's passes and the rules that are tried, as a textbook shows them."""

from collections.abc import Iterator
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from wekapriori.base.arrays import Array
from wekapriori.base.keywords import takes
from wekapriori.base.names import printable
from wekapriori.base.store import FlatStore
from wekapriori.classroom.passes import passes, too_much
from wekapriori.options import ExplainOptions
from wekapriori.prepare import binned_rows, binning_for, job_for, loaded
from wekapriori.read import Source
from wekapriori.results.itemsets import Itemset, Itemsets
from wekapriori.rules.measures import least_count
from wekapriori.write.text import aligned, readable

MAX_RULES = 20_000


class Pass(NamedTuple):
    merged: Itemsets  # the candidates; in the first pass, all items
    pruned: Itemsets  # those of them that go uncounted, as a subset is not frequent
    frequent: Itemsets
    lacks: list[tuple[str, ...]]  # that subset, for each that is pruned

    @property
    def large(self) -> Itemsets:
        """Weka's word for `frequent`."""
        return self.frequent


class Explanation(list[Pass]):
    """The passes, from single items up. `str` shows them, and then the rules that are tried."""

    min_count: int
    min_confidence: float

    def __str__(self) -> str:
        n_rows = self[0].merged.n_rows
        parts = [f"An itemset is frequent if {self.min_count:,} of the {n_rows:,} rows hold it."]
        parts += (self._of_pass(number, each_pass) for number, each_pass in enumerate(self, 1))
        if tried := [
            row
            for each_pass in self[1:]
            for itemset in each_pass.frequent
            for row in self._tried(itemset)
        ]:
            n_kept = sum(row[-1] == "kept" for row in tried)
            least = f"at confidence {self.min_confidence:g}"
            heading = f"Rules {least}: {len(tried):,} tried, {n_kept:,} kept"
            parts.append(
                f"{heading}\n{aligned([['itemset', 'rule', 'confidence', ''], *tried], '<<><')}"
            )
        return "\n\n".join(parts)

    def _of_pass(self, number: int, shown: Pass) -> str:
        merged, lacks = shown.merged, dict(zip(shown.pruned._names(), shown.lacks))
        rows, sides = [["candidate", "count", ""]], "<><"
        for items, count in zip(merged._names(), merged.count.tolist()):
            if items in lacks:
                rows.append(
                    [_braced(items), "", f"pruned: {_braced(lacks[items])} is not frequent"]
                )
            else:
                verdict = "frequent" if count >= self.min_count else "too few"
                rows.append([_braced(items), str(count), verdict])
        if not merged._items.are_baskets:
            masks = ["mask", *_masks(merged.masked())]
            rows, sides = [[mask, *row] for mask, row in zip(masks, rows)], "<<><"
        made = f"merged, {len(shown.pruned):,} pruned" if number > 1 else "items"
        heading = f"Pass {number}: {len(merged):,} {made}, {len(shown.frequent):,} frequent"
        return f"{heading}\n{aligned(rows, sides)}"

    def _tried(self, itemset: Itemset) -> Iterator[list[str]]:
        """Every split, with shorter consequences first."""
        name = _braced(itemset.items)
        for size in range(1, len(itemset.items)):
            for consequence in combinations(itemset.items[::-1], size):
                premise = tuple(item for item in itemset.items if item not in consequence)
                confidence = itemset.count / (whole := self._count_of[premise])
                rule = f"{', '.join(premise)} ==> {', '.join(consequence[::-1])}"
                verdict = "kept" if confidence >= self.min_confidence else "dropped"
                yield [name, rule, f"{itemset.count}/{whole} = {readable(confidence)}", verdict]
                name = ""

    @cached_property
    def _count_of(self) -> dict[tuple[str, ...], int]:
        return {
            itemset.items: itemset.count for each_pass in self for itemset in each_pass.frequent
        }


@takes(ExplainOptions)
def explain(data: Source, options: ExplainOptions) -> Explanation:
    """A list of Apriori's passes, each with its `merged`, `pruned` and `frequent` itemsets."""
    explanation = Explanation()
    with job_for(options):
        rows = binned_rows(loaded(data, options), binning_for(options))
        items, count = rows.items, least_count(rows.n_rows, options.min_support, options.min_count)
        first = np.setdiff1d(
            np.arange(len(items)), items.zeros() if options.zero_as_missing else []
        )
        for members, lacks, counts in passes(rows, count, first, options.max_length):
            merged = Itemsets(
                FlatStore(items, rows.n_rows, members, counts), np.arange(len(counts))
            )
            pruned = merged[lacks >= 0]
            slots = zip(pruned._names(), lacks[lacks >= 0])
            subsets = [(*names[:at], *names[at + 1 :]) for names, at in slots]
            explanation.append(Pass(merged, pruned, merged[counts >= count], subsets))
    if sum(len(each.frequent) * (2**k - 2) for k, each in enumerate(explanation, 1)) > MAX_RULES:
        raise too_much("rules to try", MAX_RULES)
    explanation.min_count, explanation.min_confidence = count, options.min_confidence
    return explanation


def _braced(items: tuple[str, ...]) -> str:
    return printable("{" + ", ".join(items) + "}")


def _masks(masks: Array) -> list[str]:
    return ["[" + " ".join(f"{slot:>2}" for slot in mask) + "]" for mask in masks.tolist()]
