"""Weka's Apriori."""

from collections.abc import Iterable
from functools import partial
from typing import Literal

import numpy as np

from wekapriori.api.prepare import Front
from wekapriori.base import budget
from wekapriori.base.arrays import Array
from wekapriori.base.data import Numeric, Table, class_named, find_column, is_last
from wekapriori.base.errors import InputError, shown
from wekapriori.base.names import Names
from wekapriori.base.options import (
    DEFAULT_BINS,
    BinMethod,
    Cuts,
    DecimalMark,
    Layout,
    WekaMetric,
    WekaRelease,
)
from wekapriori.base.progress import Progress
from wekapriori.mine.count.rows import Rows
from wekapriori.read import Source
from wekapriori.read.sources import is_partitioned
from wekapriori.weka.descent import AprioriResult, descend
from wekapriori.weka.labels import binned_attribute
from wekapriori.weka.report import Style
from wekapriori.weka.settings import DEFAULT_MIN_METRIC, Descent, metric_named
from wekapriori.weka.versions import weka_version


def apriori(
    data: Source,
    num_rules: int = 10,
    *,
    metric: WekaMetric | Literal[0, 1, 2, 3] = "confidence",
    min_metric: float | None = None,
    delta: float = 0.05,
    upper_bound: float = 1.0,
    lower_bound: float = 0.1,
    significance: float | None = None,
    list_itemsets: bool = False,
    remove_missing_columns: bool = False,
    verbose: bool = False,
    class_rules: bool = False,
    delimiters: str = "",
    weka: WekaRelease = "3.6",
    zero_as_missing: bool = False,
    class_column: int | str | None = None,
    discretize: BinMethod = "width",
    bins: int = DEFAULT_BINS,
    cuts: Cuts = None,
    layout: Layout | None = None,
    basket: Names = None,
    item: Names = None,
    header: bool | None = None,
    sheet: str | None = None,
    ignore: Names = None,
    nominal: Names = None,
    where: Names = None,
    missing: Names = None,
    decimal: DecimalMark | None = None,
    as_is: bool = False,
    encoding: str = "utf-8",
    item_names: Iterable[object] | None = None,
    max_memory: int | str | None = None,
    threads: int | None = None,
    progress: Progress = None,
) -> AprioriResult:
    """Run Weka's Apriori: lower the support until enough rules pass. `str` gives Weka's report.

    Parameters
    ----------
    data
        Anything that `load` takes, or a Dask frame or bag.
    num_rules
        How many rules are wanted (Weka's -N).
    metric, min_metric
        What ranks the rules (-T), and its least value (-C): by default 0.9, 1.1, 0.1 and 1.1.
    delta, upper_bound, lower_bound
        The support falls by this step (-D), from the upper bound (-U) to the lower (-M).
    significance
        The level of a chi-square test that each rule must pass (-S).
    list_itemsets, verbose, delimiters
        List the large itemsets (-I); report after every cycle (-V); two characters that part a
        rule's fields and its items (-B).
    remove_missing_columns
        Drop the columns that have no values (-R).
    class_rules
        Make only rules that predict the class (-A).
    weka
        The version whose report to match.
    zero_as_missing
        A column's first label, or its no, is no item.
    discretize, bins, cuts, class_column
        How numeric columns are cut, and into how many bins; one column's own cuts, as "age=17,64"
        or "age=child,17,adult"; and the class, by name or by number from 1.
    layout, basket, item, header, sheet, ignore, nominal, where, missing, decimal, as_is, encoding,
    item_names, max_memory, threads, progress
        As in `load`.
    """
    front, version = Front.of(locals()), weka_version(weka)
    front = front.with_binning(label=partial(binned_attribute, version=version)).with_reading(
        keeps_zeros=True
    )
    name = metric_named(metric)
    descent = Descent(
        version,
        num_rules,
        name,
        float(DEFAULT_MIN_METRIC[name] if min_metric is None else min_metric),
        delta,
        upper_bound,
        lower_bound,
        None if significance == -1 else significance,
        class_rules,
        zero_as_missing,
    )
    descent.check()
    style = Style(list_itemsets, verbose, delimiters if len(delimiters) == 2 else "")

    with front.running():
        rows, remaining = _rows(data, front, remove_missing_columns), None
        items = rows.items
        if remove_missing_columns:
            remaining = np.bincount(items.column, rows.item_counts, len(items.column_names)) > 0
            if not remaining.any():
                raise InputError("every value is missing, so `remove_missing_columns` leaves none")
            if upper_bound == 1:
                descent = descent._replace(upper_bound=int(rows.item_counts.max()) / rows.n_rows)
        labels = None
        if class_rules:
            labels = items.in_column(
                _class(items.column_names, class_named(items, class_column), remaining)
            )

        remedies = {"min_support": "a higher `lower_bound`" if lower_bound < 1 else None}
        if not items.are_baskets and not zero_as_missing:
            remedies["ignore"] = (
                "`zero_as_missing` if first labels mean absent, `ignore` for near-constant columns"
            )
        with budget.amending(remedies | {"max_length": None}):
            return descend(rows, labels, descent, style)


def _rows(source: Source, front: Front, skip_empty: bool) -> Rows:
    """If empty columns are removed, MDL's class is by default the last that remains."""
    if is_partitioned(source) or not skip_empty or front.binning.method != "mdl":
        return front.rows(source)
    data = front.load(source)
    if isinstance(data, Table):
        filled = np.array([not column.is_empty(len(data)) for column in data.columns])
        if any(
            isinstance(a, Numeric) and is_filled for a, is_filled in zip(data.attributes, filled)
        ):
            position = _class(data.names, class_named(data, front.binning.class_column), filled)
            front = front.with_binning(class_column=data.names[position])
    return front.bin(data)


def _class(names: tuple[str, ...], column: int | str | None, remaining: Array | None) -> int:
    """The class column, given which columns remain after -R."""
    position = find_column(names, column)
    if remaining is None or remaining[position]:
        return position
    if is_last(names, column):
        return int(remaining.nonzero()[0][-1])
    raise InputError(
        f"`remove_missing_columns` removes the class column {shown(names[position])}: "
        "it has no values"
    )
