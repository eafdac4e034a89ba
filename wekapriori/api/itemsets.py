"""All, closed or maximal itemsets at a fixed support."""

import numpy as np

from wekapriori.base import budget
from wekapriori.base.keywords import takes
from wekapriori.mine.condensed import condensed
from wekapriori.mine.lattice import LatticeStore
from wekapriori.mine.levels import mine
from wekapriori.options import ItemsetOptions
from wekapriori.prepare import binning_for, job_for, request_for, rows_from
from wekapriori.read import Source
from wekapriori.results.itemsets import Itemsets
from wekapriori.rules.measures import least_count


@takes(ItemsetOptions)
def find_itemsets(data: Source, options: ItemsetOptions) -> Itemsets:
    """The itemsets that enough rows hold. Shorter ones come first; `sort` gives a reading order.

    `data` is anything that `load` takes, or a Dask frame or bag. Whether an itemset is closed or
    maximal depends on its supersets beyond `max_length` too.
    """
    kind, max_length = options.kind, options.max_length
    remedies = {} if kind == "all" else {"max_length": "a lower `max_length`"}
    with job_for(options), budget.amending(remedies):
        rows = rows_from(data, request_for(options), binning_for(options))
        count = least_count(rows.n_rows, options.min_support, options.min_count)
        without = rows.items.zeros() if options.zero_as_missing else None
        if kind != "all":
            return Itemsets(*condensed(rows, count, kind, without, max_length))[:]
        store = LatticeStore(mine(rows, count, without=without, max_length=max_length))
        return Itemsets(store, np.arange(1, len(store), dtype=np.int32))[:]
