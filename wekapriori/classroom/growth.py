"""FP-growth's steps, as a textbook shows them."""

import math
from itertools import islice

import numpy as np

from wekapriori.base.arrays import Array
from wekapriori.base.errors import InputError
from wekapriori.base.names import printable
from wekapriori.classroom.fptree import Node, Path, Suffix, grown, suffixes
from wekapriori.classroom.rules import braced, too_much
from wekapriori.mine.count.rows import LocalRows
from wekapriori.write.text import aligned

MAX_ROWS, MAX_ITEMS, MAX_ITEMSETS = 200, 100, 5000


def fp_growth(
    rows: LocalRows, min_count: int, items: Array, max_length: int | None
) -> tuple[list[Suffix], list[str], dict[tuple[str, ...], int]]:
    """The steps, the sections that show them, and the frequent itemsets, shortest first."""
    if rows.n_rows > MAX_ROWS:
        raise InputError(
            f"an FP-tree is shown for up to {MAX_ROWS} rows, and this has {rows.n_rows:,}; "
            "choose some with `where`, or list the itemsets with the command itemsets"
        )
    names, counts = rows.items.names, rows.item_counts
    by_count = items.take(np.argsort(-counts.take(items), kind="stable")).tolist()
    order = [names[item] for item in by_count if counts[item] >= min_count]
    if len(order) > MAX_ITEMS:
        raise too_much("frequent items", MAX_ITEMS)
    baskets = rows.as_baskets()
    held = [
        [names[item] for item in each] for each in np.split(baskets.items, baskets.starts[1:-1])
    ]
    paths = [(tuple(item for item in order if item in each), 1) for each in held]
    tree = Node.of(paths, min_count)

    verdicts = [
        [names[i], str(counts[i]), "frequent" if counts[i] >= min_count else "too few"]
        for i in by_count
    ]
    ids = rows.data.ids[0].texts(rows.n_rows) if rows.data.ids else range(1, rows.n_rows + 1)
    reordered = [
        [str(id), ", ".join(each), ", ".join(path)] for id, each, (path, _) in zip(ids, held, paths)
    ]
    sections = [
        "The items in order of count\n" + aligned([["item", "count", ""], *verdicts], "<><"),
        "The transactions\n"
        + aligned([["id", "items", "frequent items in order"], *reordered], "<<<"),
        "\n".join(["The FP-tree", "root", *_indented(tree, "  ")]),
    ]
    steps, found = list(suffixes(tree, order, min_count)), list[Path]()
    for step in steps:
        own = list(islice(grown(step, order, min_count, max_length or math.inf), MAX_ITEMSETS + 1))
        if len(found := found + own) > MAX_ITEMSETS:
            raise too_much("frequent itemsets", MAX_ITEMSETS)
        sections.append(_of_suffix(step, sorted(own, key=lambda path: len(path[0]))))
    number = {name: item for item, name in enumerate(names)}
    numbered = [(sorted(map(number.__getitem__, itemset)), count) for itemset, count in found]
    numbered.sort(key=lambda each: (len(each[0]), each[0]))
    return steps, sections, {tuple(names[i] for i in itemset): n for itemset, n in numbered}


def _of_suffix(suffix: Suffix, itemsets: list[Path]) -> str:
    def listed(paths: list[Path]) -> list[str]:
        return [f"    {braced(items)}:{count}" for items, count in paths]

    parts = {
        "conditional pattern base": listed(suffix.pattern_base),
        "conditional tree": _indented(suffix.tree, "    "),
        "frequent itemsets": listed(itemsets),
    }
    lines = ("\n".join([f"  {title}", *(body or ["    (empty)"])]) for title, body in parts.items())
    return "\n".join([f"Item {printable(suffix.item)}", *lines])


def _indented(tree: Node, margin: str) -> list[str]:
    return [margin + printable(line) for line in tree.lines()]
