"""FP-growth as Han, Pei and Yin describe it, for showing it. The real mining is in `mine`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

Path = tuple[tuple[str, ...], int]  # items from the root down, and how many rows have them so


@dataclass
class Node:
    count: int = 0
    children: dict[str, "Node"] = field(default_factory=dict)

    @classmethod
    def of(cls, paths: Sequence[Path], min_count: int) -> "Node":
        """The root of the tree of the paths, without the items that are not frequent among them.

        >>> print(*Node.of([(("a", "b"), 2), (("a", "c"), 1)], min_count=2).lines(), sep="\\n")
        a:3
          b:2
        """
        root, totals = cls(), item_counts(paths)
        for items, count in paths:
            node = root
            for item in (item for item in items if totals[item] >= min_count):
                node = node.children.setdefault(item, cls())
                node.count += count
        return root

    def walk(self, above: tuple[str, ...] = ()) -> Iterator[Path]:
        """The path to each node below, with that node's count."""
        for item, child in self.children.items():
            yield (*above, item), child.count
            yield from child.walk((*above, item))

    def lines(self) -> list[str]:
        return [f"{'  ' * (len(path) - 1)}{path[-1]}:{count}" for path, count in self.walk()]


class Suffix(NamedTuple):
    """One step of the mining."""

    item: str
    n_rows: int
    pattern_base: list[Path]  # the paths that lead to the item
    tree: Node  # the conditional tree, made of those


def item_counts(paths: Sequence[Path]) -> Counter[str]:
    totals = Counter[str]()
    for items, count in paths:
        totals.update(dict.fromkeys(items, count))
    return totals


def suffixes(tree: Node, order: Sequence[str], min_count: int) -> Iterator[Suffix]:
    """Each item of the tree, from the last in `order` up."""
    nodes = list(tree.walk())
    for item in reversed(order):
        if own := [(path[:-1], count) for path, count in nodes if path[-1] == item]:
            base = [(path, count) for path, count in own if path]
            yield Suffix(item, sum(count for _, count in own), base, Node.of(base, min_count))


def grown(suffix: Suffix, order: Sequence[str], min_count: int, room: float) -> Iterator[Path]:
    """The frequent itemsets of up to `room` items that end in the suffix, with their counts."""
    yield (suffix.item,), suffix.n_rows
    for earlier in suffixes(suffix.tree, order, min_count) if room > 1 else ():
        for items, count in grown(earlier, order, min_count, room - 1):
            yield (*items, suffix.item), count
