"""Make rules block by block, by following the lattice's links."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain
from typing import NamedTuple, TypeVar

import numpy as np

from wekapriori.base import budget, threads
from wekapriori.base.arrays import Array, later_in_run, pairs_within_runs, slices, slices_by_weight
from wekapriori.base.errors import InputError, either
from wekapriori.base.store import FlatStore, ItemsetStore
from wekapriori.mine.count.rows import Rows
from wekapriori.mine.forecast import to_ignore
from wekapriori.mine.lattice import Lattice, LatticeStore, is_condensed, members_of
from wekapriori.mine.prune import SubsetTable
from wekapriori.rules.measures import Counts

Chosen = TypeVar("Chosen")
Task = Callable[[], Iterator["RuleBlock"]]

_RULES_PER_BLOCK = 2**16
_MOST_TIED = 2**26
_BYTES_PER_RULE = 32  # in its block, and joined
NO_ITEMSETS = np.zeros(0, np.int32)  # they only break Weka's ties, so they may be left out


class RuleBlock(NamedTuple):
    """Ids of rules' sides and of the itemset that each came from, and the count of both sides."""

    premise: Array
    consequence: Array
    count_of_both: Array
    itemset: Array

    @classmethod
    def join(cls, blocks: Iterable["RuleBlock"]) -> "RuleBlock":
        columns = list(zip(cls(*[np.zeros(0, np.int32)] * 4), *blocks))
        is_large = sum(map(len, columns[0])) > 2**20
        return cls(*(threads.at_once if is_large else map)(np.concatenate, columns))

    @property
    def size(self) -> int:
        return len(self.premise)

    def take(self, positions: Array) -> "RuleBlock":
        return RuleBlock(*(array.take(positions) if len(array) else array for array in self))

    def where(self, keep: Array) -> "RuleBlock":
        return self if keep.all() else self.take(keep.nonzero()[0])


@dataclass
class PruningBounds:
    """What a rule must be able to reach. A caller may raise these while the rules are made."""

    min_confidence: float
    # From some itemsets' counts and their length, whether they may hold a rule that is wanted.
    may_qualify: Callable[[Array, int], Array] | None = None
    only_free: bool = False  # no consequence may have the count of one of its subsets
    only_closed: bool = False  # no itemset may have the count of one of its supersets


class RuleSource(NamedTuple):
    """Rules that are yet to be made, so that a caller can keep just those that it wants."""

    premises: LatticeStore
    consequences: ItemsetStore
    tasks: dict[int, list[Task]]  # by the length of their itemsets
    bounds: PruningBounds
    filters: tuple[Callable[[RuleBlock], Array], ...] = ()  # each says which rules are allowed

    def counts(self, block: RuleBlock) -> Counts:
        p = self.premises.counts.take(block.premise)
        q = self.consequences.counts.take(block.consequence)
        return Counts(block.count_of_both, p, q, self.consequences.n_rows)

    def sides(self, block: RuleBlock) -> tuple[Array, Array]:
        """The items of the premises and of the consequences, as padded rows."""
        return self.premises.members(block.premise), self.consequences.members(block.consequence)

    def filtered(self, allows: Callable[[RuleBlock], Array]) -> "RuleSource":
        return self._replace(filters=(*self.filters, allows))

    def blocks(self, choose: Callable[[RuleBlock], Chosen]) -> Iterator[Chosen]:
        """What `choose` makes of each block. It runs on the job's threads."""

        def allowed(block: RuleBlock) -> RuleBlock:
            for allows in self.filters:
                block = block.where(allows(block))
            return block

        def run(task: Task) -> list[Chosen]:
            return [choose(allowed(block)) for block in task()]

        for chosen in threads.reported("making rules", run, list(chain(*self.tasks.values()))):
            yield from chosen

    def refuse_endless_ties(self) -> None:
        """Items with the same rows give rules that all tie, so that no filter can skip them."""
        if (n_tied := self.n_certain(min_confidence=1)) > _MOST_TIED:
            remedies = either(self._items_to_ignore(), "`max_consequence=1`")
            raise InputError(f"{n_tied:,} rules would be made only to tie; try {remedies}")

    def _items_to_ignore(self) -> str | None:
        lattice = self.premises.lattice
        return to_ignore(lattice.items, lattice.order, lattice.levels)

    def n_certain(self, min_confidence: float) -> int:
        """A lower bound on the number of rules, if consequences may have any length.

        An itemset's weakest rule has its commonest item, which is its last, as the whole premise.
        If that rule is confident enough, so are all 2 ** k - 2 of them.
        """
        _, singles, *levels = self.premises.lattice.levels
        weakest = (level.counts[0] / singles.counts[0].take(level.item) for level in levels)
        n_confident = (int((least >= min_confidence).sum()) for least in weakest)
        return sum((2**k - 2) * n for k, n in enumerate(n_confident, 2))

    def collect(
        self, choose: Callable[[RuleBlock], RuleBlock] = lambda block: block, at_least: int = 0
    ) -> RuleBlock:
        """All chosen rules, within the memory budget."""
        blocks, size = [], 0
        remedies = {"rules": "higher thresholds", "max_consequence": "", "top": ""}
        reserved = budget.Reservation("rules", 0, **remedies, ignore=self._items_to_ignore())
        reserved.resize(at_least * _BYTES_PER_RULE, f"there are at least {at_least:,}")
        for block in self.blocks(choose):
            blocks.append(block._replace(itemset=NO_ITEMSETS))
            size += block.size
            reserved.resize(size * _BYTES_PER_RULE, f"stopped at {size:,} rules")
        return RuleBlock.join(blocks)


def split_rules(
    lattice: Lattice,
    min_confidence: float,
    max_consequence: int | None = None,
    required: tuple[int, ...] = (),
) -> RuleSource:
    """Every split of every itemset into premise and consequence that meets the confidence.

    `required` items join each premise; the lattice's one target is then the rows that hold them.
    """
    bounds = PruningBounds(min_confidence)
    splitter = _Splitter(lattice, bounds, max_consequence, shortest_premise=0 if required else 1)
    tasks: dict[int, list[Task]] = {}
    for length in range(splitter.shortest_premise + 1, len(lattice.levels)):
        most_splits = length / 2 if max_consequence == 1 else max(length, 2**length // 8)
        blocks = slices(lattice.levels[length].size, int(_RULES_PER_BLOCK / most_splits))
        tasks[length] = [partial(splitter.splits, length, block) for block in blocks]
    return RuleSource(LatticeStore(lattice, -1, required), LatticeStore(lattice), tasks, bounds)


def class_rules(
    lattice: Lattice,
    rows: Rows,
    targets: Sequence[int],
    min_count: int,
    min_confidence: float,
    required: tuple[int, ...] = (),
) -> RuleSource:
    """A rule from each itemset to each target item with which it is frequent.

    The lattice was mined on those of the `rows` that hold the `required` items.
    """
    order = np.array(targets, np.intp)
    labels = FlatStore(rows.items, rows.n_rows, order[:, None], rows.item_counts.take(order))

    def make(block: slice) -> Iterator[RuleBlock]:
        of_premise, joint = lattice.counts[0, block, None], lattice.counts[1:, block].T
        keep = (joint >= max(min_count, 1)) & (joint / np.maximum(of_premise, 1) >= min_confidence)
        keep[: 1 if block.start == 0 and not required else 0] = False  # the empty premise
        premise, label = (index.astype(np.int32) for index in keep.nonzero())
        ids = premise + np.int32(block.start)
        yield RuleBlock(ids, label, joint[premise, label], ids)

    blocks = slices(int(lattice.starts[-1]), _RULES_PER_BLOCK // max(len(targets), 1))
    premises = LatticeStore(lattice, 0, required)
    premises.n_rows = rows.n_rows
    tasks: list[Task] = [partial(make, block) for block in blocks]
    return RuleSource(premises, labels, {0: tasks}, PruningBounds(min_confidence))


class _Splits(NamedTuple):
    """Rules with consequences of one length. Each side is a position within its own level."""

    itemset: Array
    premise: Array
    consequence: Array
    slot: Array  # where the consequence's last item is in the itemset
    siblings: Array  # equal for neighbours that differ only in that last item


class _Splitter:
    def __init__(
        self,
        lattice: Lattice,
        bounds: PruningBounds,
        max_consequence: int | None,
        shortest_premise: int,
    ) -> None:
        self.levels, self.starts = lattice.levels, lattice.starts.tolist()
        self.bounds, self.shortest_premise = bounds, shortest_premise
        self.max_consequence = max_consequence or len(self.levels)
        self.is_implied = lattice.is_implied
        self.is_closed = cache(lambda k: is_condensed(lattice.levels, k, "closed"))
        self.table_of_merges = cache(lambda k: SubsetTable(*lattice.levels[k : k + 2]))

    def splits(self, length: int, block: slice) -> Iterator[RuleBlock]:
        """The rules of some itemsets. Dropping an itemset's j-th item gives its j-th link."""
        level = self.levels[length]
        counts, may_qualify = level.counts[-1, block], self.bounds.may_qualify
        is_wanted = may_qualify(counts, length) if may_qualify else True
        if self.bounds.only_closed:
            is_wanted = is_wanted & self.is_closed(length)[block]
        if not np.any(is_wanted):
            return iter(())
        itemsets, premises = np.arange(block.start, block.stop), level.links[:, block]
        premise_counts = self.levels[length - 1].counts[-1].take(premises)
        is_rule = premise_counts <= self._most_premise(counts) * is_wanted
        if 2 * len(some := is_rule.any(axis=0).nonzero()[0]) < len(counts):
            itemsets, counts, premises, is_rule = (
                array.take(some, axis=-1) for array in (itemsets, counts, premises, is_rule)
            )
        items = members_of(self.levels[: length + 1], itemsets).T
        if self.max_consequence == 1:  # nothing grows, so the order is free
            premises, items = premises + self.starts[length - 1], items + self.starts[1]
            counts = np.tile(counts, (length, 1))[is_rule]
            return iter([RuleBlock(premises[is_rule], items[is_rule], counts, NO_ITEMSETS)])
        kept = np.flatnonzero(is_rule.T)
        row = kept // length
        slot = kept - row * length
        at = slot * len(counts) + row
        splits = _Splits(itemsets.take(row), premises.take(at), items.take(at), slot, row)
        return self._grow(length, 1, splits)

    def _most_premise(self, counts: Array) -> Array:
        """For each count, the highest count of a premise with which it is confident enough."""
        least, limit = max(self.bounds.min_confidence, 1e-30), np.iinfo(counts.dtype).max - 1
        nearest = np.rint(np.minimum(counts / least, limit)).clip(1)
        return (nearest - (counts / nearest < least)).astype(counts.dtype)

    def _grow(self, length: int, size: int, splits: _Splits) -> Iterator[RuleBlock]:
        """These rules, whose consequences have `size` items, and all that grow from them.

        This is Agrawal and Srikant's ap-genrules. ABC => D and ABD => C merge
        into AB => CD, which is never more confident than either.
        """
        threads.checkpoint()
        counts = self.levels[length].counts[-1].take(splits.itemset)
        yield RuleBlock(
            splits.premise + self.starts[length - size],
            splits.consequence + self.starts[size],
            counts,
            (splits.itemset + self.starts[length]).astype(np.int32),
        )
        if size == self.max_consequence or length - size == self.shortest_premise:
            return
        links = self.levels[length - size].links
        later = later_in_run(splits.siblings)
        for part in slices_by_weight(later, _RULES_PER_BLOCK):
            a, b = pairs_within_runs(later, part)
            slot = splits.slot.take(b)
            premise = links.take((slot - size) * links.shape[1] + splits.premise.take(a))
            kept = self._confident(counts.take(a), length - size - 1, premise)
            if len(kept) < len(a):
                a, b, slot, premise = (array.take(kept) for array in (a, b, slot, premise))
            parents = splits.consequence.take(a), splits.consequence.take(b)
            consequence = self.table_of_merges(size).find(*parents).astype(np.int32, copy=False)
            grown = _Splits(splits.itemset.take(a), premise, consequence, slot, a)
            if self.bounds.only_free:
                is_free = ~self.is_implied(size + 1, 0).take(consequence)
                grown = _Splits(*(array[is_free] for array in grown))
            yield from self._grow(length, size + 1, grown)

    def _confident(self, counts: Array, premise_length: int, premises: Array) -> Array:
        """The flat positions of the premises with which a count is confident enough."""
        if (least := self.bounds.min_confidence) <= 0:
            return np.arange(premises.size)
        premise_counts = self.levels[premise_length].counts[-1].take(premises)
        return np.flatnonzero(counts / premise_counts >= least)
