"""Apriori step by step, for small inputs."""

from collections.abc import Iterable

import numpy as np

from wekapriori.api.prepare import Front, check_support
from wekapriori.base.catalog import FlatCatalog
from wekapriori.base.errors import check_fraction, check_whole
from wekapriori.base.names import Names
from wekapriori.base.options import DEFAULT_BINS, BinMethod, Cuts, DecimalMark, Layout
from wekapriori.base.progress import Progress
from wekapriori.mine.passes import passes, too_much
from wekapriori.read import Source
from wekapriori.results import Itemsets
from wekapriori.results.explanation import Explanation, Pass
from wekapriori.rules.measures import least_count

MAX_RULES = 20_000


def explain(
    data: Source,
    min_support: float | None = None,
    *,
    min_count: int | None = None,
    min_confidence: float = 0.9,
    max_length: int | None = None,
    zero_as_missing: bool = False,
    class_column: int | str | None = None,
    discretize: BinMethod = "width",
    bins: int = DEFAULT_BINS,
    cuts: Cuts = None,
    layout: Layout | None = None,
    basket: Names = None,
    item: Names = None,
    header: bool | None = None,
    sheet: str | None = None,
    ignore: Names = None,
    nominal: Names = None,
    where: Names = None,
    missing: Names = None,
    decimal: DecimalMark | None = None,
    as_is: bool = False,
    encoding: str = "utf-8",
    item_names: Iterable[object] | None = None,
    max_memory: int | str | None = None,
    threads: int | None = None,
    progress: Progress = None,
) -> Explanation:
    """A list of Apriori's passes, each with its `merged`, `pruned` and `large` itemsets.

    Parameters
    ----------
    data
        Anything that `load` takes.
    min_support, min_count
        The least fraction of the rows, or number of rows, that hold an itemset. Give one.
    min_confidence
        What a rule must reach to be kept.
    max_length
        The most items in an itemset.
    zero_as_missing
        A column's first label, or its no, is no item.
    discretize, bins, cuts, class_column
        How numeric columns are cut, and into how many bins; one column's own cuts, as "age=17,64"
        or "age=child,17,adult"; and the class, by name or by number from 1.
    layout, basket, item, header, sheet, ignore, nominal, where, missing, decimal, as_is, encoding,
    item_names, max_memory, threads, progress
        As in `load`.
    """
    front = Front.of(locals())
    check_support(min_support, min_count)
    check_fraction("min_confidence", min_confidence)
    check_whole("max_length", max_length)
    explanation = Explanation()
    with front.running():
        rows = front.bin(front.load(data))
        items, count = rows.items, least_count(rows.n_rows, min_support, min_count)
        first = np.setdiff1d(np.arange(len(items)), items.zeros() if zero_as_missing else [])
        for members, lacks, counts in passes(rows, count, first, max_length):
            merged = Itemsets(
                FlatCatalog(items, rows.n_rows, members, counts), np.arange(len(counts))
            )
            pruned = merged[lacks >= 0]
            subsets = [
                (*own[:at], *own[at + 1 :]) for own, at in zip(pruned.names(), lacks[lacks >= 0])
            ]
            explanation.append(Pass(merged, pruned, merged[counts >= count], subsets))
    if (
        sum(len(own.large) * (2**length - 2) for length, own in enumerate(explanation, 1))
        > MAX_RULES
    ):
        raise too_much("rules to try", MAX_RULES)
    explanation.min_count, explanation.min_confidence = count, min_confidence
    return explanation
