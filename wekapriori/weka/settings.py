"""What Weka's flags ask of the search."""

import math
from typing import NamedTuple

from wekapriori.base.errors import InputError, check_choice, check_fraction
from wekapriori.weka.versions import WekaVersion

DEFAULT_MIN_METRIC = {"confidence": 0.9, "lift": 1.1, "leverage": 0.1, "conviction": 1.1}


class Descent(NamedTuple):
    version: WekaVersion
    num_rules: int
    metric: str
    min_metric: float
    delta: float
    upper_bound: float
    lower_bound: float
    significance: float | None = None
    class_rules: bool = False
    zero_as_missing: bool = False

    def check(self) -> None:
        if not hasattr(self.num_rules, "__index__"):
            raise InputError(f"`num_rules` must be a whole number, not {self.num_rules!r}")
        check_fraction("delta", self.delta)
        check_fraction("lower_bound", self.lower_bound)
        check_fraction("significance", self.significance or 0)
        if not 0 < self.upper_bound <= 2:
            raise InputError(
                f"`upper_bound` must be a fraction above 0 and at most 2, not {self.upper_bound:g}"
            )
        if not math.isfinite(self.min_metric):
            raise InputError(f"`min_metric` must be a finite number, not {self.min_metric}")
        if self.metric in ("confidence", "leverage"):
            check_fraction("min_metric", max(self.min_metric, 0))
        if self.class_rules and self.metric != "confidence":
            raise InputError("`class_rules` ranks by confidence only; leave out `metric`")


def metric_named(metric: str | int) -> str:
    """By Weka's number, or by name."""
    name = {str(i): name for i, name in enumerate(DEFAULT_MIN_METRIC)}.get(str(metric), str(metric))
    check_choice("metric", name, DEFAULT_MIN_METRIC)
    return name
