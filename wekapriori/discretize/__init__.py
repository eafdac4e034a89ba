"""Turn numeric columns into bins, as Weka's Discretize filters do."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple, cast

from wekapriori.base import budget, progress, threads
from wekapriori.base.data import Baskets, Binned, Column, Data, Nominal, Table, find_column
from wekapriori.base.errors import InputError, check_choice, check_whole, shown
from wekapriori.base.options import DEFAULT_BINS, BinMethod
from wekapriori.discretize import cuts as cutting
from wekapriori.discretize.bins import binned_attribute, into_bins

MAX_BINS = 10_000

_BYTES_PER_ROW = {"width": 24, "frequency": 48, "mdl": 128}  # while columns are being cut


class Binning(NamedTuple):
    method: BinMethod = "width"
    bins: int = DEFAULT_BINS
    class_column: int | str | None = None  # for mdl
    label: Callable[[str, Sequence[float]], Nominal] = binned_attribute

    def check(self) -> None:
        check_choice("discretize", self.method, BinMethod)
        check_whole("bins", self.bins)
        if self.bins > MAX_BINS:
            raise InputError(f"`bins` must be at most {MAX_BINS}, not {self.bins}")


def binned(data: Data, binning: Binning) -> Binned:
    """The data with every numeric column binned. Each new attribute keeps its cuts."""
    binning.check()
    if isinstance(data, Baskets) or all(isinstance(a, Nominal) for a in data.attributes):
        return cast(Binned, data)
    progress.report("choosing bins")
    n_rows, method = len(data), binning.method
    classes = _class_column(data, binning.class_column).dense(n_rows) if method == "mdl" else None

    def bin_column(column: Column) -> Column:
        if isinstance(column.attribute, Nominal):
            return column
        if classes is not None:
            cuts = cutting.mdl(column.dense(n_rows), classes)
        elif method == "frequency":
            cuts = cutting.equal_frequency(*cutting.histogram(column, n_rows), binning.bins)
        else:
            cuts = cutting.equal_width(*cutting.extent(column, n_rows), binning.bins)
        return into_bins(column, binning.label(column.attribute.name, cuts))

    with budget.scope():
        budget.Hold("binning", n_rows * _BYTES_PER_ROW[method])
        columns = tuple(threads.in_parallel(bin_column, data.columns))
    return cast(Binned, replace(data, columns=columns))


def _class_column(table: Table, class_column: int | str | None) -> Column:
    column = table.columns[find_column(table.names, class_column)]
    if not isinstance(column.attribute, Nominal) or len(column.attribute.labels) < 2:
        raise InputError(
            f"mdl needs a nominal class with two or more labels, which "
            f"{shown(column.attribute.name)} is not; name the class with `class_column`"
        )
    return column
