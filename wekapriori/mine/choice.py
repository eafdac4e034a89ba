"""The choice between Apriori on NumPy and the compiled search, which costs time to load.

Apriori starts. Before each level it forecasts its time, and hands over once that is the greater.
"""

from functools import cache

from wekapriori.base.arrays import Array
from wekapriori.mine.count.bitmaps import n_words
from wekapriori.mine.lattice import Level
from wekapriori.mine.support import share_to_count

_NS_TO_LOAD, _NS_UNNOTICED = 6e8, 5e7
# What a step costs, in nanoseconds
_PER_WORD, _PER_LINK, _PER_OCCURRENCE = 1.2, 8, 25
_PER_COMPANION, _PER_COMPILED_COMPANION = 14, 2


@cache
def load_kernels() -> bool:
    """Whether that worked. Numba has no wheels for some platforms, and lags behind NumPy."""
    try:
        from wekapriori.mine import depth
    except ImportError:
        return False
    depth.load()
    return True


class Choice:
    def __init__(self, n_rows: int, item_counts: Array, max_length: float) -> None:
        """`item_counts` are those of the frequent items."""
        self._width, self._item_counts, self._max_length = n_words(n_rows), item_counts, max_length
        self._n_occurrences = float(item_counts.sum())
        self._n_companions = self._n_occurrences**2 / max(n_rows, 1) / 2
        self._spent = self._last = 0.0

    def prefers_compiled(self, levels: list[Level], at_any_cost: bool = False) -> bool:
        if self._n_occurrences >= 2**30:  # its places are 32 bits wide
            return False
        to_start = _PER_OCCURRENCE * self._n_occurrences
        to_start += 2 * _PER_COMPILED_COMPANION * self._n_companions
        if not load_kernels.cache_info().currsize:
            to_start += _NS_TO_LOAD
        pays = at_any_cost or to_start < _NS_UNNOTICED or to_start < self._forecast(levels)
        return pays and load_kernels()

    def _forecast(self, levels: list[Level]) -> float:
        """Apriori's time so far, for the next level, and as much again as that has grown."""
        last = levels[-1]
        if len(levels) == 2:
            on_bitmaps = _PER_WORD * self._width * last.size**2 / 2
            on_occurrences = _PER_COMPANION * self._n_companions
            cost = _PER_OCCURRENCE * self._n_occurrences + min(on_bitmaps, on_occurrences)
        else:
            rarest = self._item_counts.take(levels[2].prefix).mean()
            words = (rarest / 64 + 4) * share_to_count(last.is_implied[0])
            cost = int(last.n_later.sum()) * (_PER_LINK * len(levels) + _PER_WORD * words)
        growth = min(cost / self._last, 2) if self._last and len(levels) < self._max_length else 0
        self._spent, self._last = self._spent + cost, cost
        return self._spent + cost * growth
