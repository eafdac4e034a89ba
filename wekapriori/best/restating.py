"""Columns that only say again what another says, such as a code and its name."""

import numpy as np

from wekapriori.base.arrays import Array, factorize
from wekapriori.base.data import Data, Numeric
from wekapriori.base.items import Items

_MOST_ROWS, _FEWEST_ROWS = 5000, 30
_EXCEPTIONS = 0.01


class Restatements:
    """Finds such pairs of columns when a rule joins them, and remembers their names."""

    def __init__(self, table: Data | None, items: Items) -> None:
        self.found: list[str] = []
        self._table, self._verdicts = table, dict[tuple[int, int], bool]()
        names = table.column_names if table else ()
        first_called = {name: at for at, name in reversed(list(enumerate(names)))}
        of_column = np.array([first_called.get(name, -1) for name in items.column_names], int)
        self._column_of_item = np.append(of_column.take(items.column), -1)

    def rules_joining_them(self, rule: int, premises: Array, consequences: Array) -> Array:
        """If one of the rules joins such a pair, all the rules that join it; otherwise none."""
        joins_them = np.zeros(len(consequences), bool)
        outcome = int(self._column_of_item[consequences[rule]])
        for column in self._column_of_item.take(premises[rule]).tolist():
            if column >= 0 and self._are_pair(min(column, outcome), max(column, outcome)):
                left, right = map(self._column_of_item.take, (premises, consequences))
                joins_them |= (left == column).any(axis=1) & (right == outcome)
                joins_them |= (left == outcome).any(axis=1) & (right == column)
        return joins_them

    def _are_pair(self, first: int, second: int) -> bool:
        if self._table and (first, second) not in self._verdicts:
            self._verdicts[first, second] = _restates(self._table, first, second)
            if self._verdicts[first, second]:
                self.found.append(f"{self._table.names[first]} and {self._table.names[second]}")
        return self._verdicts[first, second]


def _restates(table: Data, first: int, second: int) -> bool:
    """Whether one column's value tells the other's, with at most 1% of exceptions."""
    step = -(-len(table) // _MOST_ROWS)
    columns = [table.columns[at] for at in (first, second)]
    cells = [column.dense(len(table))[::step] for column in columns]
    is_numeric = [isinstance(column.attribute, Numeric) for column in columns]
    is_known = np.all([~np.isnan(c) if n else c >= 0 for c, n in zip(cells, is_numeric)], axis=0)
    if is_known.sum() < _FEWEST_ROWS:
        return False
    a, b = (factorize(column[is_known])[1] for column in cells)
    if not (a.any() and b.any()):
        return False
    if all(is_numeric) and abs(np.corrcoef(a, b)[0, 1]) > 1 - _EXCEPTIONS:  # as in other units
        return True
    return _determines(a, b, is_numeric[0]) or _determines(b, a, is_numeric[1])


def _determines(given: Array, following: Array, is_ordered: bool) -> bool:
    n_given, n_following = int(given.max()) + 1, int(following.max()) + 1
    # Where most values are unique, ask whether `following` is bands of `given`.
    if 5 * n_given > len(given):
        changes = np.count_nonzero(np.diff(following[np.lexsort([following, given])]))
        return is_ordered and int(changes) < n_following < len(given) / 5
    pairs, counts = np.unique(given * n_following + following, return_counts=True)
    commonest = np.zeros(n_given, int)
    np.maximum.at(commonest, pairs // n_following, counts)
    n_unusual = len(given) - np.bincount(following).max()
    return bool(len(given) - commonest.sum() <= _EXCEPTIONS * n_unusual)
