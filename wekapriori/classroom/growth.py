"""FP-growth's steps, as a textbook shows them."""

import math
from itertools import islice

import numpy as np

from wekapriori.base.arrays import Array, greatest_first
from wekapriori.base.errors import InputError
from wekapriori.base.names import printable
from wekapriori.classroom.fptree import Node, Path, Suffix, grown, suffixes
from wekapriori.classroom.rules import braced, too_much, verdict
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
    by_count = items.take(greatest_first(rows.item_counts.take(items)))
    counts = {rows.items.names[item]: int(rows.item_counts[item]) for item in by_count}
    order = [name for name, count in counts.items() if count >= min_count]
    if len(order) > MAX_ITEMS:
        raise too_much("frequent items", MAX_ITEMS)
    paths, of_transactions = _reordered(rows, order)
    tree = Node.of(paths, min_count)
    verdicts = [[name, str(n), verdict(n, min_count)] for name, n in counts.items()]
    sections = [
        "The items in order of count\n" + aligned([["item", "count", ""], *verdicts], "<><"),
        of_transactions,
        "\n".join(["The FP-tree", "root", *_indented(tree, "  ")]),
    ]
    steps, found = list(suffixes(tree, order, min_count)), list[Path]()
    for step in steps:
        every = grown(step, order, min_count, max_length or math.inf)
        itemsets = list(islice(every, MAX_ITEMSETS + 1))
        if len(found := found + itemsets) > MAX_ITEMSETS:
            raise too_much("frequent itemsets", MAX_ITEMSETS)
        sections.append(_of_suffix(step, sorted(itemsets, key=lambda path: len(path[0]))))
    return steps, sections, _in_aprioris_order(found, rows.items.names)


def _reordered(rows: LocalRows, order: list[str]) -> tuple[list[Path], str]:
    """Each row's frequent items in order, and the section that shows them."""
    baskets, paths = rows.as_baskets(), list[Path]()
    ids = rows.data.ids[0].texts(rows.n_rows) if rows.data.ids else range(1, rows.n_rows + 1)
    table = [["id", "items", "frequent items in order"]]
    for id, items in zip(ids, np.split(baskets.items, baskets.starts[1:-1])):
        held = [rows.items.names[item] for item in items]
        paths.append((tuple(item for item in order if item in held), 1))
        table.append([str(id), ", ".join(held), ", ".join(paths[-1][0])])
    return paths, "The transactions\n" + aligned(table, "<<<")


def _in_aprioris_order(found: list[Path], names: tuple[str, ...]) -> dict[tuple[str, ...], int]:
    number = {name: item for item, name in enumerate(names)}
    numbered = sorted((len(items), sorted(number[name] for name in items), n) for items, n in found)
    return {tuple(names[item] for item in items): n for _, items, n in numbered}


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
