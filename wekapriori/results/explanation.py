"""Apriori's passes and the rules that are tried, as a textbook shows them."""

from collections.abc import Iterator
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

from wekapriori.base.arrays import Array
from wekapriori.base.names import printable
from wekapriori.results.itemsets import Itemset, Itemsets
from wekapriori.write.formats import aligned, readable


class Pass(NamedTuple):
    merged: Itemsets  # the candidates; in the first pass, all items
    pruned: Itemsets  # those of them that go uncounted, as a subset is not large
    large: Itemsets
    lacks: list[tuple[str, ...]]  # that subset, for each that is pruned


class Explanation(list[Pass]):
    """The passes, from single items up. `str` shows them, and then the rules that are tried."""

    min_count: int
    min_confidence: float

    def __str__(self) -> str:
        n_rows = self[0].merged.n_rows
        parts = [f"An itemset is large if {self.min_count:,} of the {n_rows:,} rows hold it."]
        parts += (self._of_pass(number, own) for number, own in enumerate(self, 1))
        if tried := [
            row for own in self[1:] for itemset in own.large for row in self._tried(itemset)
        ]:
            n_kept = sum(row[-1] == "kept" for row in tried)
            least = f"at confidence {self.min_confidence:g}"
            heading = f"Rules {least}: {len(tried):,} tried, {n_kept:,} kept"
            parts.append(
                f"{heading}\n{aligned([['itemset', 'rule', 'confidence', ''], *tried], '<<><')}"
            )
        return "\n\n".join(parts)

    def _of_pass(self, number: int, own: Pass) -> str:
        lacks = dict(zip(own.pruned.names(), own.lacks))
        rows = [["candidate", "count", ""]]
        for items, count in zip(own.merged.names(), own.merged.count.tolist()):
            if items in lacks:
                rows.append([_braced(items), "", f"pruned: {_braced(lacks[items])} is not large"])
            else:
                rows.append(
                    [_braced(items), str(count), "large" if count >= self.min_count else "too few"]
                )
        sides = "<><"
        if not own.merged.items.are_baskets:
            rows, sides = (
                [[m, *row] for m, row in zip(["mask", *_masks(own.merged.masked())], rows)],
                "<<><",
            )
        made = f"{len(own.merged):,} " + (
            f"merged, {len(own.pruned):,} pruned" if number > 1 else "items"
        )
        return f"Pass {number}: {made}, {len(own.large):,} large\n{aligned(rows, sides)}"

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
        return {itemset.items: itemset.count for own in self for itemset in own.large}


def _braced(items: tuple[str, ...]) -> str:
    return printable("{" + ", ".join(items) + "}")


def _masks(masks: Array) -> list[str]:
    return ["[" + " ".join(f"{slot:>2}" for slot in mask) + "]" for mask in masks.tolist()]
