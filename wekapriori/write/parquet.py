"""Itemsets or rules as a Parquet file. Items are lists, and the settings are its metadata."""

import io
from typing import Any

import numpy as np

from wekapriori.base import budget
from wekapriori.base.arrays import Array, slices, starts_of
from wekapriori.base.errors import import_extra
from wekapriori.base.store import ItemsetStore
from wekapriori.write.listing import Listing

_ROWS_PER_GROUP, _BYTES_PER_ROW = 2**18, 100


def parquet(listing: Listing) -> bytes:
    arrow, files = (import_extra(name, "pandas") for name in ("pyarrow", "pyarrow.parquet"))
    budget.Reservation("Parquet file", listing.size * _BYTES_PER_ROW)

    def lists(store: ItemsetStore, ids: Array) -> Any:
        members, names = store.members(ids), store.items.values
        are_whole = all(type(name) is int and abs(name) < 2**63 for name in names)
        known = arrow.array(names if are_whole else store.items.names)
        ends = starts_of(store.lengths(ids)).astype(np.int32)
        return arrow.ListArray.from_arrays(ends, known.take(members[members >= 0]))

    def table(at: slice) -> Any:
        sets = {name: lists(s, ids[at]) for name, (s, ids) in listing.exported_itemsets.items()}
        numbers = {name: column(at) for name, column in listing.numbers.items()}
        return arrow.table(sets | numbers, metadata=dict(listing.settings))

    stream = io.BytesIO()
    with files.ParquetWriter(stream, table(slice(1)).schema) as writer:
        for block in slices(listing.size, _ROWS_PER_GROUP):
            writer.write_table(table(block))
    return stream.getvalue()
