"""Columns that only say again what another says, such as a code and its name."""

import numpy as np

from wekapriori.base.arrays import Array, factorize
from wekapriori.base.data import Numeric, Table

_MOST_ROWS, _FEWEST_ROWS = 5000, 30
_SLIPS = 0.01


def restates(table: Table, first: int, second: int) -> bool:
    """Whether either column all but follows from the other."""
    step = -(-len(table) // _MOST_ROWS)
    columns = [table.columns[at] for at in (first, second)]
    cells = [column.dense(len(table))[::step] for column in columns]
    is_numeric = [isinstance(column.attribute, Numeric) for column in columns]
    is_known = np.all([~np.isnan(c) if n else c >= 0 for c, n in zip(cells, is_numeric)], axis=0)
    if is_known.sum() < _FEWEST_ROWS:
        return False
    a, b = (factorize(own[is_known])[1] for own in cells)
    if not (a.any() and b.any()):
        return False
    if all(is_numeric) and abs(np.corrcoef(a, b)[0, 1]) > 1 - _SLIPS:  # as in other units
        return True
    return _follows(a, b, is_numeric[0]) or _follows(b, a, is_numeric[1])


def _follows(cause: Array, effect: Array, is_ordered: bool) -> bool:
    n_causes, n_effects = int(cause.max()) + 1, int(effect.max()) + 1
    if 5 * n_causes > len(cause):  # nearly each row has its own value, so only bands are a sign
        changes = np.count_nonzero(np.diff(effect[np.lexsort([effect, cause])]))
        return is_ordered and int(changes) < n_effects < len(cause) / 5
    pairs, counts = np.unique(cause * n_effects + effect, return_counts=True)
    commonest = np.zeros(n_causes, int)
    np.maximum.at(commonest, pairs // n_effects, counts)
    return bool(len(cause) - commonest.sum() <= _SLIPS * (len(cause) - np.bincount(effect).max()))
