"""The supports that the descent passes through."""

from collections.abc import Iterator
from typing import NamedTuple

from wekapriori.errors import InputError
from wekapriori.write.report import Style

MAX_CYCLES = 10_000_000

_ALL_RULES = 2**31 - 1  # with class rules, this -N makes Weka go straight to the lower bound


class Step(NamedTuple):
    support: float
    shown: float  # in the final report
    is_last: bool


def supports(style: Style, n_rows: int, delta: float, upper: float, lower: float) -> Iterator[Step]:
    """Each cycle's support. It is a running double, which drifts exactly as Weka's does."""
    floor = 1 / n_rows if lower * n_rows < 1 else lower
    support = max((upper if style.version.starts_at_upper_bound else 1) - delta, floor)
    if style.class_rules and style.num_rules == _ALL_RULES:
        support = floor
    while True:
        following = support - delta if support == floor or support - delta > floor else floor
        is_true = abs(following + delta - support) <= 1e-9
        yield Step(
            support, following + delta if is_true else support, support == floor or not delta
        )
        if support - floor > delta * MAX_CYCLES:
            raise InputError(f"-D {delta:g} allows over {MAX_CYCLES:,} cycles; try a larger step")
        support = following
