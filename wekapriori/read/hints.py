"""Notices about a table that may not mean what it says. Nothing is changed because of them."""

import re
from collections.abc import Collection, Iterator

import numpy as np

from wekapriori.base.arrays import Array
from wekapriori.base.data import Numeric, Table
from wekapriori.base.errors import shown
from wekapriori.read.layouts import marks
from wekapriori.read.numbers import Numbers

_SAMPLE_ROWS = 2000
_SAMPLE_LABELS = 200
_AMOUNT = re.compile(r"-?[$€£¥] ?-?[\d.,]+|-?[\d.,]+ ?[$€£¥%]")


def doubts(table: Table, nominal: Collection[str]) -> list[str]:
    """Notices of likely slips: numbers taken as labels, two spellings of a label, a total row."""
    return [
        f"column {shown(column.attribute.name)} {doubt}"
        for column in table.columns
        if column.attribute.labels and column.attribute.name not in nominal
        for doubt in _doubts(column.attribute.labels, int(column.values[-1]))
    ]


def _doubts(labels: tuple[str, ...], in_last_row: int) -> Iterator[str]:
    if in_last_row == len(labels) - 1 and re.fullmatch(r"(?i)(grand )?totals?:?|sum", labels[-1]):
        yield f"ends with {shown(labels[-1])}, which is mined like any row; remove a row of totals"
    if len(labels) < 3 and labels[0].casefold() != labels[-1].casefold():
        return
    sample = (*labels[:_SAMPLE_LABELS], *labels[_SAMPLE_LABELS:][-_SAMPLE_LABELS:])
    words = [label for label, flags in zip(sample, Numbers(sample).flags.tolist()) if not flags]
    n_numeric = len(sample) - sum(not _AMOUNT.fullmatch(word) for word in words)
    if n_numeric >= max(3, 0.7 * len(sample)):
        cause = f"because of {shown(words[0])}" if words else "because not all are numbers"
        yield f"is taken as labels {cause}; write numbers bare, and leave a missing one empty"
    spelling: dict[str, str] = {}
    for word in words:
        other = spelling.setdefault(word.casefold().rstrip("."), word)
        if other != word and len(word) > 1:
            yield f"has both {shown(other)} and {shown(word)}, which are two labels"
            return


def id_among_marks(names: list[str], cells: Array) -> list[str]:
    """Row numbers in a one-hot sheet would pass for counts of an item."""
    if names and 5 <= len(cells) == len(np.unique(cells[:, 0])):
        return [f"column {shown(names[0])} is taken as an item; if it is an id, `ignore` it"]
    return []


def other_layouts(table: Table) -> list[str]:
    sample = table.take(np.arange(min(len(table), _SAMPLE_ROWS)))
    for layout, looks_so, looks_like in (
        ("onehot", _looks_onehot, "a one-hot sheet, where absence is no item"),
        ("baskets", _looks_like_baskets, "baskets, one to a line and with no header"),
        ("pairs", _looks_like_pairs, "pairs of a basket's id and an item"),
    ):
        if len(sample) > 1 and len(sample.columns) > 1 and looks_so(sample):
            return [f"this table looks like {looks_like}; if so, try `layout='{layout}'`"]
    return []


def _looks_onehot(table: Table) -> bool:
    """All columns but perhaps an id hold marks, or counts that are often absent."""
    n_marked = 0
    for attribute, cells, *_ in table.columns:
        if isinstance(attribute, Numeric):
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
