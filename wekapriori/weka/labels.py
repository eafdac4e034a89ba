"""Weka's labels for bins."""

from collections.abc import Sequence
from itertools import pairwise

from wekapriori.base.data import Nominal
from wekapriori.weka.versions import VERSIONS, WekaVersion

_DECIMALS = 6
_MOST_DECIMALS = 300  # 10.0 ** decimals must stay finite


def binned_attribute(
    name: str, cuts: Sequence[float], version: WekaVersion = VERSIONS["3.6"]
) -> Nominal:
    """
    >>> from wekapriori.weka.versions import VERSIONS
    >>> binned_attribute("x", [-2.5, 1.0], VERSIONS["3.6"]).labels
    ("'(-inf--2.5]'", "'(-2.5-1]'", "'(1-inf)'")
    """
    for decimals in range(_DECIMALS, _MOST_DECIMALS):
        labels = _labels([version.format(cut, decimals) for cut in cuts])
        if len(set(labels)) == len(labels):
            return Nominal(name, labels, tuple(cuts))
        if len(set(cuts)) < len(cuts):
            return binned_attribute(name, sorted(set(cuts)), version)
    return Nominal(name, _labels([repr(cut) for cut in cuts]), tuple(cuts))


def _labels(cuts: list[str]) -> tuple[str, ...]:
    if not cuts:
        return ("'All'",)
    closed = (f"'({low}-{high}]'" for low, high in pairwise(["-inf", *cuts]))
    return (*closed, f"'({cuts[-1]}-inf)'")
