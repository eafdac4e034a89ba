"""What both searches are asked, and how they hand in their rules."""

from typing import Any, NamedTuple

import numpy as np

from wekapriori.api.prepare import Front
from wekapriori.base.arrays import Array
from wekapriori.base.catalog import FlatCatalog
from wekapriori.base.data import Baskets, Data, Nominal
from wekapriori.base.items import Items
from wekapriori.mine.count.rows import LocalRows
from wekapriori.results import Itemsets, Shortlist


class Request(NamedTuple):
    front: Front
    n_rules: int
    required: list[Any]
    excluded: list[Any]
    zero_as_missing: bool
    min_count: int | None
    max_length: int


def shortlist_of(rows: LocalRows, premises: Array, consequence: Array) -> Shortlist:
    uncounted = np.zeros(len(consequence), np.int64)
    first, second = (
        Itemsets(*FlatCatalog.of(rows.items, rows.n_rows, side, uncounted))
        for side in (premises, consequence[:, None])
    )
    return Shortlist(first, second, uncounted).counted_on(rows)


def binning_settings(items: Items, front: Front) -> dict[str, str]:
    binning = front.binning
    if all(a.cuts is None or a.name in binning.given for a in items.attributes):
        return {}
    return {"--discretize": binning.method} | (
        {} if binning.method == "mdl" else {"--bins": str(binning.bins)}
    )


def basket_sizes(data: Data, zero_as_missing: bool) -> Array | None:
    """Each row's number of items, where a missing value means that an item is absent."""
    if isinstance(data, Baskets):
        return np.diff(data.starts)
    marks = [
        (column, attribute)
        for column in data.columns
        if isinstance(attribute := column.attribute, Nominal)
        and len(attribute.labels) <= 1 + zero_as_missing
    ]
    if len(marks) < max(0.8 * len(data.columns), 10):
        return None
    sizes = np.zeros(len(data), np.int32)
    for column, attribute in marks:
        is_present = np.arange(len(attribute.labels)) != (attribute.zero if zero_as_missing else -1)
        sizes[column.cells_with(np.append(is_present, False), len(data))[0]] += 1
    return sizes
