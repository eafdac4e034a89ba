"""All, closed or maximal itemsets at a fixed support."""

from collections.abc import Iterable

import numpy as np

from wekapriori.api.prepare import Front, check_support
from wekapriori.base import budget
from wekapriori.base.errors import check_choice, check_whole
from wekapriori.base.names import Names
from wekapriori.base.options import DEFAULT_BINS, BinMethod, Cuts, DecimalMark, Kind, Layout
from wekapriori.base.progress import Progress
from wekapriori.mine.count.rows import LocalRows
from wekapriori.mine.depth import condensed
from wekapriori.mine.levels import mine
from wekapriori.read import Source
from wekapriori.results import Itemsets
from wekapriori.rules.measures import least_count
from wekapriori.select.condensed import of_kind


def find_itemsets(
    data: Source,
    min_support: float | None = None,
    *,
    min_count: int | None = None,
    kind: Kind = "all",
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
) -> Itemsets:
    """The itemsets that enough rows hold. Shorter ones come first; `sort` gives a reading order.

    Parameters
    ----------
    data
        Anything that `load` takes, or a Dask frame or bag.
    min_support, min_count
        The least fraction of the rows, or number of rows, that hold an itemset. Give one.
    kind
        A closed itemset has no superset of the same count, and a maximal one no large superset,
        even beyond `max_length`.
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
    check_choice("kind", kind, Kind)
    check_whole("max_length", max_length)
    looks_further = kind != "all"
    remedies = {"max_length": "a lower `max_length`"} if looks_further else {}
    with front.running(), budget.amending(remedies):
        rows = front.rows(data)
        count = least_count(rows.n_rows, min_support, min_count)
        without = rows.items.zeros() if zero_as_missing else None
        if looks_further and isinstance(rows, LocalRows):
            catalog = condensed(rows, count, kind == "maximal", without, max_length)
            return Itemsets(catalog, np.arange(len(catalog), dtype=np.int32))
        longest = max_length and max_length + looks_further
        lattice = mine(rows, count, without=without, max_length=longest)
        return Itemsets(*of_kind(lattice, kind, max_length))[:]
