"""The supports that the descent passes through."""

from collections.abc import Iterator
from typing import NamedTuple

from wekapriori.base.errors import InputError
from wekapriori.weka.settings import Descent

MAX_CYCLES = 10_000_000

_ALL_RULES = 2**31 - 1  # with class rules, this -N makes Weka go straight to the lower bound


class Step(NamedTuple):
    support: float
    shown: float  # in the final report
    is_last: bool


def supports(descent: Descent, n_rows: int) -> Iterator[Step]:
    """Each cycle's support. It is a running double, which drifts exactly as Weka's does."""
    delta, lower = descent.delta, descent.lower_bound
    floor = 1 / n_rows if lower * n_rows < 1 else lower
    top = descent.upper_bound if descent.version.starts_at_upper_bound else 1
    support = max(top - delta, floor)
    if descent.class_rules and descent.num_rules == _ALL_RULES:
        support = floor
    while True:
        following = support - delta if support == floor or support - delta > floor else floor
        is_true = abs(following + delta - support) <= 1e-9
        yield Step(
            support, following + delta if is_true else support, support == floor or not delta
        )
        if support - floor > delta * MAX_CYCLES:
            raise InputError(
                f"`delta` {delta:g} allows over {MAX_CYCLES:,} cycles; try a larger step"
            )
        support = following
