"""The first N rules by a measure, without making every rule or, often, every itemset."""

from collections.abc import Callable, Iterator

import numpy as np

from wekapriori.base.arrays import Array
from wekapriori.rules.make import RuleBlock, RuleSource
from wekapriori.rules.measures import MEASURES, Counts, least_confidence
from wekapriori.select.top import Bar, Top

Choose = Callable[[RuleBlock], RuleBlock]

_BY_CONFIDENCE = ("confidence", "lift", "leverage", "conviction")
_STEP = 0.7


def leading(source: RuleSource, qualifying: Choose, n: int, by: str, min_count: int) -> RuleBlock:
    """The first `n` rules in the order of `Rules.sort`. Each new bar raises the source's demand."""
    n_rows, demand = source.consequences.n_rows, source.demand

    def rate(block: RuleBlock) -> tuple[RuleBlock, Array]:
        block = qualifying(block)
        values = _measure(by)(source.counts(block))
        return block, np.where(np.isnan(values), -1, values)  # only the two ratios can lack one

    def tie_keys(block: RuleBlock) -> list[Array]:
        return [source.premises.ranks(block.premise), source.consequences.ranks(block.consequence)]

    def on_bar(bar: Bar, _: RuleBlock) -> None:
        def may_serve(counts: Array, length: int) -> Array:
            best = _best_possible(by, counts, n_rows)
            return (best > bar.value) | ((best == bar.value) & (counts >= bar.count_at_value))

        demand.may_serve = may_serve
        if by in _BY_CONFIDENCE:
            least = least_confidence(by, bar.value, min_count / n_rows)
            demand.min_confidence = max(demand.min_confidence, least)

    return Top(source, n, rate, tie_keys, on_bar).ranked()


def falling_counts(highest: int, min_count: int, by: str) -> Iterator[int]:
    """Counts to try in turn, down to the least. For lift and its kin, rare rules may always win."""
    count = int(highest * _STEP)
    while count * _STEP > min_count and by not in ("lift", "imbalance"):
        yield count
        count = int(count * _STEP)
    yield min_count


def is_settled(nth: Counts, by: str, count: int) -> bool:
    """Whether no rule with a count under `count` can come before this one."""
    rarer = np.arange(1, count)
    return bool(_measure(by)(nth)[0] >= _best_possible(by, rarer, nth.n).max(initial=-np.inf))


def _measure(by: str) -> Callable[[Counts], Array]:
    return MEASURES["support" if by == "count" else by]


def _best_possible(by: str, counts: Array, n_rows: int) -> Array:
    """For all but the imbalance, no rule beats one whose sides have just the rows of the whole."""
    if by == "imbalance":
        return np.ones(len(counts))
    return np.nan_to_num(
        _measure(by)(Counts(counts, counts, counts, n_rows)), nan=np.inf, posinf=np.inf
    )
