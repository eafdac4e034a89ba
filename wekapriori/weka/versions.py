"""How Weka prints numbers and names bins, and all that differs between 3.6 and 3.8."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from wekapriori.base.data import Nominal
from wekapriori.discretize import Binning
from wekapriori.options import VersionOptions
from wekapriori.prepare import binning_for


def _format_as_3_6(value: float, decimals: int) -> str:
    """
    >>> [_format_as_3_6(value, 2) for value in (0.145, 0.615, 0.995, -0.001, 1e17)]
    ['0.14', '0.62', '1', '0', '1.0E17']
    """
    scaled = abs(value * 10.0**decimals)
    if scaled >= 2.0**63:
        from decimal import Decimal

        mantissa, exponent = f"{Decimal(repr(value)).normalize():E}".split("E")
        return f"{mantissa if '.' in mantissa else mantissa + '.0'}E{int(exponent)}"
    units = math.trunc(scaled + 0.5)
    whole, fraction = divmod(units, 10**decimals)
    return _trimmed(f"{'-' if value < 0 and units else ''}{whole}.{fraction:0{decimals}}")


def _format_as_3_8(value: float, decimals: int) -> str:
    """
    >>> [_format_as_3_8(value, 2) for value in (0.125, 0.615, 0.995, -0.001, 1e17)]
    ['0.13', '0.61', '0.99', '-0', '100000000000000000']
    """
    from decimal import ROUND_HALF_UP, Context, Decimal

    shortest, unit = Decimal(repr(value)), Decimal(1).scaleb(-decimals)
    context = Context(prec=700, rounding=ROUND_HALF_UP)
    rounded = shortest.quantize(unit, context=context)
    if rounded != shortest and abs(shortest) != unit / 2:
        rounded = Decimal(value).quantize(unit, context=context)
    return _trimmed(f"{rounded:f}")


def _trimmed(number: str) -> str:
    return number.rstrip("0").rstrip(".")


class WekaVersion(NamedTuple):
    format: Callable[[float, int], str]  # a number with at most so many decimals
    starts_at_upper_bound: bool  # whether the descent starts from -U or from 1
    tie_tolerance: float  # metric values closer than this rank as equal
    always_lists_all_metrics: bool  # also when ranking by confidence
    fpgrowth_keeps_equal: bool  # whether a value of exactly -C passes
    fpgrowth_ignores_transactions: bool  # a fault, which we do not copy


VERSIONS = {
    "3.6": WekaVersion(_format_as_3_6, True, 1e-6, False, False, False),
    "3.8": WekaVersion(_format_as_3_8, False, 0.0, True, True, True),
}


def weka_version(options: VersionOptions) -> WekaVersion:
    return VERSIONS[str(options.weka)]


def weka_binning(options: VersionOptions) -> Binning:
    return binning_for(options, label=partial(binned_attribute, version=weka_version(options)))


_DECIMALS = 6


_MOST_DECIMALS = 300  # 10.0 ** decimals must stay finite


def binned_attribute(name: str, cuts: Sequence[float], version: WekaVersion) -> Nominal:
    """Bins with Weka's labels.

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
