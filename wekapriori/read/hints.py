"""Notice when a table looks like baskets in another layout. The layout is never switched."""

import re

import numpy as np

from wekapriori.data import Table
from wekapriori.read.layouts import marks

_SAMPLE_ROWS = 2000


def other_layouts(table: Table) -> list[str]:
    sample = table.take(np.arange(min(len(table), _SAMPLE_ROWS)))
    for layout, looks_so, looks_like in (
        ("onehot", _looks_onehot, "a one-hot sheet, where absence is no item"),
        ("baskets", _looks_like_baskets, "baskets, one to a line and with no header"),
        ("pairs", _looks_like_pairs, "pairs of a basket's id and an item"),
    ):
        if len(sample) > 1 and len(sample.columns) > 1 and looks_so(sample):
            return [f"this table looks like {looks_like}; if so, try --layout {layout}"]
    return []


def _looks_onehot(table: Table) -> bool:
    """All columns but perhaps an id hold marks, or counts that are often absent."""
    n_marked = 0
    for attribute, cells, *_ in table.columns:
        if attribute.labels is None:
            counts = np.nan_to_num(cells, posinf=-1, neginf=-1)
            n_marked += bool((counts >= 0).all() and (counts == 0).mean() > 0.25)
        else:
            n_marked += len(attribute.labels) < 10 and bool((marks(attribute.labels) >= 0).all())
    return n_marked >= max(len(table.columns) - 1, 3)


def _looks_like_baskets(table: Table) -> bool:
    """What stands in the header also stands in other columns' cells."""
    labels = {label for attribute in table.attributes for label in attribute.labels or ()}
    named = [a.name for a in table.attributes if not re.fullmatch(r"column\d+", a.name)]
    return 2 * sum(name in labels for name in named) > len(named)


def _looks_like_pairs(table: Table) -> bool:
    ids, items = table.columns[:2]
    is_id = re.search(
        r"id$|basket|order|trans|invoice|receipt|tid", ids.attribute.name, re.IGNORECASE
    )
    n_ids = len(np.unique(ids.values))
    return bool(is_id) and 2 < n_ids < 0.8 * len(table) and len(items.attribute.labels or ()) > 2
