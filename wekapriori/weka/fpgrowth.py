"""The descent and the report of Weka's FPGrowth. The itemsets come from our own engine."""

import math
from collections.abc import Iterable, Iterator
from itertools import groupby

import numpy as np

from wekapriori.base import budget, progress
from wekapriori.base.arrays import Array
from wekapriori.base.errors import InputError, shown
from wekapriori.base.keywords import takes
from wekapriori.mine.count.bitmaps import unpack
from wekapriori.mine.count.rows import LocalRows
from wekapriori.options import FPGrowthOptions
from wekapriori.prepare import binned_rows, job_for, loaded
from wekapriori.read import Source
from wekapriori.read.request import listed
from wekapriori.results.itemsets import Itemsets
from wekapriori.results.rules import Rules, rules_of
from wekapriori.rules.make import RuleBlock
from wekapriori.rules.measures import Counts, least_confidence
from wekapriori.rules.search import RuleSearch
from wekapriori.select.top_k import Ranking, TopK, by_sides
from wekapriori.weka.ranking import WEKA_METRICS
from wekapriori.weka.report import SHORT_NAMES, two_decimals
from wekapriori.weka.versions import weka_binning, weka_version
from wekapriori.write.listing import Piece, formatted, lines


@takes(FPGrowthOptions)
def fpgrowth(data: Source, options: FPGrowthOptions) -> str:
    """The report of Weka's FPGrowth. For the rules themselves, use `find_rules`."""
    with job_for(options):
        return "".join(fpgrowth_report(fpgrowth_rows(data, options), options))


def fpgrowth_rows(data: Source, options: FPGrowthOptions) -> LocalRows:
    return binned_rows(loaded(data, options, keeps_zeros=True), weka_binning(options))


def fpgrowth_report(rows: LocalRows, options: FPGrowthOptions) -> Iterator[str]:
    positive = positive_items(rows, options.positive_index)
    if options.transactions_with:
        bitmaps = rows.bitmaps(_named(rows, positive, options.transactions_with))
        cover = (np.bitwise_or if options.use_or else np.bitwise_and).reduce(bitmaps)
        rows = rows.take(unpack(cover, rows.n_rows).nonzero()[0])
    wanted = _named(rows, positive, options.rules_with)
    search, top = RuleSearch(rows), None
    search.leave_out(np.setdiff1d(np.arange(len(rows.items)), positive))
    for count, _ in groupby(_counts(options, rows.n_rows)):
        top = None  # frees the last cycle's itemsets before the next are mined
        with progress.stage(f"count {count:,}"), budget.scope():
            top = _cycle(search, options, count, wanted)
        if top.n_qualified >= options.num_rules:
            break
    if not (top and top.n_qualified):
        return iter(["No rules found!\n"])
    return _pieces(options, rules_of(top.source, top.ranked()), top.n_qualified, rows.item_counts)


def positive_items(rows: LocalRows, index: int) -> Array:
    """Each column's one label that counts. Outside ARFF, a yes is always the second."""
    items = rows.items
    if items.are_baskets:
        return np.arange(len(items))
    positive = []
    for start, (name, labels, _, zero, *_) in zip(items.starts.tolist(), items.attributes):
        if len(labels) > 2:
            raise InputError(
                f"FPGrowth takes only columns of one or two labels, but {shown(name)} has "
                f"{len(labels)}; `ignore` it, or use weka.associations.Apriori"
            )
        is_all_no = len(labels) == 1 and labels[0].lower() in ("0", "no", "false")
        if labels and not (is_all_no and not items.schema.is_declared):
            positive.append(start + (len(labels) == 2 and (index == 2) != (zero == 1)))
    return np.array(positive, int)


def _named(rows: LocalRows, positive: Array, columns: str) -> Array:
    named = rows.items.find_all(listed(columns, rows.items.column_names) if columns else None)
    return np.intersect1d(named, positive)


def _as_count(bound: float, n_rows: int) -> int:
    return int(bound) if bound > 1 else math.ceil(bound * n_rows)


def _counts(options: FPGrowthOptions, n_rows: int) -> Iterator[int]:
    """Each cycle's least count. The support is a running double, which drifts as Weka's does."""
    if not n_rows:
        return
    lower, delta = (v / n_rows if v > 1 else v for v in (options.lower_bound, options.delta))
    support = lower if options.all_rules else 1.0
    while True:
        yield max(_as_count(support, n_rows), _as_count(options.lower_bound, n_rows), 1)
        support -= delta
        if options.all_rules or support + delta <= lower:
            return
        support = max(support, lower)


def _cycle(search: RuleSearch, options: FPGrowthOptions, count: int, wanted: Array) -> TopK:
    """The best rules at one count. With `wanted` items, only rules that have them."""
    n_rows, max_length = search.rows.n_rows, max(options.max_items, 0) or None
    confidence = least_confidence(options.metric_name, options.threshold, count / n_rows)
    source = search.source(count, confidence, max_length)
    has_each = [source.premises.has_any(wanted[at : at + 1]) for at in range(len(wanted))]
    has_wanted = (np.logical_or if options.use_or else np.logical_and).reduce(has_each)
    passes = np.greater_equal if weka_version(options).fpgrowth_keeps_equal else np.greater

    def qualifies(block: RuleBlock, counts: Counts, values: Array) -> Array:
        keep = passes(values, options.threshold)
        keep &= counts.r <= _as_count(options.upper_bound, n_rows)
        return keep & has_wanted.take(block.itemset) if has_each else keep

    k = 2**62 if options.all_rules else options.num_rules
    return TopK(source, Ranking(k, WEKA_METRICS[options.metric_name], qualifies, by_sides))


def _pieces(
    options: FPGrowthOptions, rules: Rules, n_found: int, item_counts: Array
) -> Iterator[str]:
    yield f"FPGrowth found {n_found} rules"
    yield "\n" if options.all_rules else f" (displaying top {len(rules)})\n"
    if options.transactions_with or options.rules_with:
        yield "\n"
    if options.transactions_with:
        yield f"Using only transactions that contain: {options.transactions_with}\n"
    if options.rules_with:
        yield f"Showing only rules that contain: {options.rules_with}\n"
    yield "\n"
    names = rules._items.names
    width = int(math.log(min(n_found, options.num_rules)) / math.log(10) + 1)
    commonest_first = (-item_counts).tolist().__getitem__

    def side(itemsets: Itemsets) -> Piece:
        def text(items: Iterable[int]) -> str:
            return ", ".join(names[item] for item in sorted(items, key=commonest_first))

        return itemsets._store.build(itemsets._ids, range(len(names)), text)

    def rule_pieces(at: slice) -> list[Piece]:
        part = rules._view(at)
        pieces = [
            formatted(np.arange(at.start, at.stop) + 1, f"{{:>{width}}}. [".format),
            side(part.premises),
            formatted(part.premise_count, "]: {} ==> [".format),
            side(part.consequences),
            formatted(part.count, "]: {}   ".format),
        ]
        for metric, measure in WEKA_METRICS.items():
            opening, closing = "<>" if metric == options.metric_name else ("", "")
            texts, position = two_decimals(measure(part._counts()), weka_version(options))
            pieces.append((f"{opening}{SHORT_NAMES[metric]}:(" + texts + f"){closing} ", position))
        return [*pieces, "\n"]

    yield from lines(len(rules), rule_pieces)
    yield "\n"
