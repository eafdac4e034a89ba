"""The descent and the report of Weka's FPGrowth. The itemsets come from our own engine."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wekapriori.base import budget, progress
from wekapriori.base.arrays import Array
from wekapriori.base.data import Table
from wekapriori.base.errors import InputError, check_whole, shown
from wekapriori.mine.count.bitmaps import unpack
from wekapriori.mine.count.rows import LocalRows
from wekapriori.read.settings import listed
from wekapriori.results import Itemsets, Rules
from wekapriori.rules.make import RuleBlock
from wekapriori.rules.measures import least_confidence
from wekapriori.rules.search import RuleSearch
from wekapriori.select.top import Top
from wekapriori.weka.measures import WEKA_METRICS
from wekapriori.weka.report import SHORT_NAMES, two_decimals
from wekapriori.weka.schedule import MAX_CYCLES
from wekapriori.weka.versions import WekaVersion
from wekapriori.write.sheet import Piece, formatted, lines


class Growth(NamedTuple):
    """FPGrowth's flags. A bound or a step above 1 is a number of rows."""

    version: WekaVersion
    metric: str
    positive_index: int = 2
    max_items: int = -1
    num_rules: int = 10
    min_metric: float = 0.9
    upper_bound: float = 1.0
    lower_bound: float = 0.1
    delta: float = 0.05
    all_rules: bool = False
    transactions_with: str = ""
    rules_with: str = ""
    use_or: bool = False

    def check(self) -> None:
        check_whole("num_rules", self.num_rules)
        if self.positive_index not in (1, 2):
            raise InputError(f"`positive_index` must be 1 or 2, not {self.positive_index}")
        for name in ("upper_bound", "lower_bound", "delta"):
            if not 1 / MAX_CYCLES * (name == "delta") <= getattr(self, name) < math.inf:
                raise InputError(f"`{name}` must be a fraction above 0, or a number of rows")
        if not math.isfinite(self.min_metric):
            raise InputError(f"`min_metric` must be a finite number, not {self.min_metric}")


def report(rows: LocalRows, growth: Growth) -> Iterator[str]:
    growth.check()
    positive = _positive_items(rows, growth.positive_index)
    if growth.transactions_with:
        bitmaps = rows.bitmaps(_named(rows, positive, growth.transactions_with))
        cover = (np.bitwise_or if growth.use_or else np.bitwise_and).reduce(bitmaps)
        rows = LocalRows(rows.data.take(unpack(cover, rows.n_rows).nonzero()[0]), rows.items)
    wanted = _named(rows, positive, growth.rules_with)
    search, n_found, mined = RuleSearch(rows), 0, 0
    search.leave_out(np.setdiff1d(np.arange(len(rows.items)), positive))
    for count in _counts(growth, rows.n_rows):
        if count != mined:
            with progress.stage(f"count {count:,}"), budget.scope():
                rules, n_found = _cycle(search, growth, mined := count, wanted)
        if n_found >= growth.num_rules:
            break
    return (
        _pieces(growth, rules, n_found, rows.item_counts)
        if n_found
        else iter(["No rules found!\n"])
    )


def _positive_items(rows: LocalRows, index: int) -> Array:
    """Each column's one label that counts. Outside ARFF, a yes is always the second."""
    items = rows.items
    if not isinstance(rows.data, Table):
        return np.arange(len(items))
    positive = []
    for start, (name, labels, _, zero, *_) in zip(items.starts.tolist(), items.attributes):
        if len(labels) > 2:
            raise InputError(
                f"FPGrowth takes only columns of one or two labels, but {shown(name)} has "
                f"{len(labels)}; `ignore` it, or use weka.associations.Apriori"
            )
        is_all_no = "shape" in items.reading and [*map(str.lower, labels)] in (
            ["0"],
            ["no"],
            ["false"],
        )
        if labels and not is_all_no:
            positive.append(start + (len(labels) == 2 and (index == 2) != (zero == 1)))
    return np.array(positive, int)


def _named(rows: LocalRows, positive: Array, columns: str) -> Array:
    named = rows.items.find_all(listed(columns, rows.items.column_names) if columns else None)
    return np.intersect1d(named, positive)


def _as_count(bound: float, n_rows: int) -> int:
    return int(bound) if bound > 1 else math.ceil(bound * n_rows)


def _counts(growth: Growth, n_rows: int) -> Iterator[int]:
    """Each cycle's least count. The support is a running double, which drifts as Weka's does."""
    if not n_rows:
        return
    lower, delta = (v / n_rows if v > 1 else v for v in (growth.lower_bound, growth.delta))
    support = lower if growth.all_rules else 1.0
    while True:
        yield max(_as_count(support, n_rows), _as_count(growth.lower_bound, n_rows), 1)
        support -= delta
        if growth.all_rules or support + delta <= lower:
            return
        support = max(support, lower)


def _cycle(search: RuleSearch, growth: Growth, count: int, wanted: Array) -> tuple[Rules, int]:
    """The rules to print, and how many there are."""
    n_rows, sizes = search.rows.n_rows, []
    confidence = least_confidence(growth.metric, growth.min_metric, count / n_rows)
    source = search.source(count, confidence, growth.max_items if growth.max_items > 0 else None)
    has_each = [source.premises.has_any(wanted[at : at + 1]) for at in range(len(wanted))]
    has_wanted = (np.logical_or if growth.use_or else np.logical_and).reduce(has_each)

    def rate(block: RuleBlock) -> tuple[RuleBlock, Array]:
        values = WEKA_METRICS[growth.metric](source.counts(block))
        passes = np.greater_equal if growth.version.fpgrowth_keeps_equal else np.greater
        keep = passes(values, growth.min_metric)
        keep &= block.count_of_both <= _as_count(growth.upper_bound, n_rows)
        keep &= has_wanted.take(block.itemset) if has_each else True
        sizes.append(int(keep.sum()))
        return block.where(keep), values[keep]

    def tie_keys(block: RuleBlock) -> list[Array]:
        return [source.premises.ranks(side) for side in (block.premise, block.consequence)]

    top = Top(
        source, 2**62 if growth.all_rules else growth.num_rules, rate, tie_keys, lambda *_: None
    )
    return Rules.of(source, top.ranked()), sum(sizes)


def _pieces(growth: Growth, rules: Rules, n_found: int, item_counts: Array) -> Iterator[str]:
    yield f"FPGrowth found {n_found} rules"
    yield "\n" if growth.all_rules else f" (displaying top {len(rules)})\n"
    if growth.transactions_with or growth.rules_with:
        yield "\n"
    if growth.transactions_with:
        yield f"Using only transactions that contain: {growth.transactions_with}\n"
    if growth.rules_with:
        yield f"Showing only rules that contain: {growth.rules_with}\n"
    yield "\n"
    names, width = (
        rules.items.names,
        int(math.log(min(n_found, growth.num_rules)) / math.log(10) + 1),
    )
    commonest_first = (-item_counts).tolist().__getitem__

    def side(itemsets: Itemsets) -> Piece:
        def text(items: object) -> str:
            return ", ".join(names[item] for item in sorted(items, key=commonest_first))  # type: ignore[call-overload]

        return itemsets.catalog.build(itemsets.ids, range(len(names)), text)

    def rule_pieces(at: slice) -> list[Piece]:
        part = rules.view(at)
        pieces = [
            formatted(np.arange(at.start, at.stop) + 1, f"{{:>{width}}}. [".format),
            side(part.premises),
            formatted(part.premise_count, "]: {} ==> [".format),
            side(part.consequences),
            formatted(part.count, "]: {}   ".format),
        ]
        for metric, measure in WEKA_METRICS.items():
            opening, closing = "<>" if metric == growth.metric else ("", "")
            texts, position = two_decimals(measure(part.counts()), growth.version)
            pieces.append((f"{opening}{SHORT_NAMES[metric]}:(" + texts + f"){closing} ", position))
        return [*pieces, "\n"]

    yield from lines(len(rules), rule_pieces)
    yield "\n"
