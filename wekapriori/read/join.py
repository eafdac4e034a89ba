"""Parts that typed their columns apart, as one: they come to agree on types and label order."""

from collections.abc import Sequence

import numpy as np

from wekapriori.base.arrays import Array, index_type
from wekapriori.base.data import Attribute, Column, Numeric, Table
from wekapriori.read import columns


def may_be_numbers(attribute: Attribute) -> bool:
    return isinstance(attribute, Numeric) or (
        len(attribute.labels) < 3 and {*attribute.labels} <= {"0", "1"}
    )


def is_mixed(versions: Sequence[Attribute]) -> bool:
    """Whether a column has numbers in one part and text in another, and so is labels in all."""
    return any(isinstance(v, Numeric) for v in versions) and not all(map(may_be_numbers, versions))


def merged(versions: Sequence[Attribute]) -> Attribute:
    if len(set(versions)) == 1:
        return versions[0]
    for version in versions:
        if isinstance(version, Numeric):
            return version
    labels = dict.fromkeys(label for version in versions for label in version.labels or ())
    return columns.nominal(versions[0].name, tuple(labels))


def joined(tables: Sequence[Table]) -> Table:
    """The rows of tables that have the same columns in the same order."""
    tables = [table for table in tables if len(table)] or tables[:1]
    if len(tables) == 1:
        return tables[0]
    sizes = [len(table) for table in tables]
    return Table(
        tuple(_joined(parts, sizes) for parts in zip(*(t.columns for t in tables))), sum(sizes)
    )


def _joined(parts: Sequence[Column], sizes: list[int]) -> Column:
    if is_mixed([part.attribute for part in parts]):
        parts = list(map(columns.as_labels, parts))
    whole = merged([part.attribute for part in parts])
    code = {label: position for position, label in enumerate(whole.labels or ())}

    def in_terms_of_whole(part: Column, cells: Array) -> Array:
        labels = part.attribute.labels
        if labels is None or labels is whole.labels:
            return cells
        if isinstance(whole, Numeric):
            return np.array([*map(float, labels), np.nan]).take(cells)
        return np.array([*map(code.get, labels), -1], index_type(len(code))).take(cells)

    fills = {in_terms_of_whole(part, np.array([part.fill])).item() for part in parts}
    starts = np.cumsum([0, *sizes])
    sparse = [part.rows + start for part, start in zip(parts, starts) if part.rows is not None]
    if len(sparse) == len(parts) and len(fills) == 1:
        values = np.concatenate([in_terms_of_whole(part, part.values) for part in parts])
        return Column(whole, values, np.concatenate(sparse), int(fills.pop()))
    return Column(
        whole, np.concatenate([in_terms_of_whole(p, p.dense(n)) for p, n in zip(parts, sizes)])
    )
