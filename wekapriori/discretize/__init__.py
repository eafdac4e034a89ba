"""Turn numeric columns into bins: `cuts` chooses where, and `wording` what they are called."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, cast

from wekapriori.base import budget, conditions, progress, threads
from wekapriori.base.arrays import Array
from wekapriori.base.data import Baskets, Binned, Column, Data, Nominal, Numeric, Table, find_column
from wekapriori.base.errors import InputError, check_choice, check_whole, shown, unknown_name
from wekapriori.base.options import DEFAULT_BINS, BinMethod
from wekapriori.discretize import cuts as cutting
from wekapriori.discretize import wording
from wekapriori.discretize.conform import as_numbers, conformed
from wekapriori.discretize.given import GivenCuts
from wekapriori.discretize.wording import Extent

MAX_BINS = 10_000

_BYTES_PER_ROW = {"width": 24, "frequency": 48, "mdl": 128}  # while columns are being cut
_BYTES_PER_LABEL = 400


class Binning(NamedTuple):
    method: BinMethod = "width"
    bins: int = DEFAULT_BINS
    class_column: int | str | None = None  # for mdl
    label: Callable[[str, Sequence[float]], Nominal] | None = None  # Weka's; by default, in words
    given: Mapping[str, GivenCuts] = {}
    wanted: tuple[str, ...] = ()  # conditions that must be items, such as a target
    few_values: int | None = None  # so many whole numbers get a label each; by default, `bins`

    def check(self) -> None:
        check_choice("discretize", self.method, BinMethod)
        check_whole("bins", self.bins)
        if self.bins > MAX_BINS:
            raise InputError(f"`bins` must be at most {MAX_BINS}, not {self.bins}")

    def attribute(
        self,
        numeric: Numeric,
        extent: Extent,
        cuts: list[float] | None = None,
        values: Array | None = None,
    ) -> Nominal:
        """A column's bins: those that are given, or at these cuts, or else of equal width."""
        name, form = numeric.name, numeric.form
        if given := self.given.get(name):
            cuts = given.values(form)
            if given.labels:
                return Nominal(name, given.labels, tuple(cuts), form=form)
        elif cuts is None:
            cuts = cutting.equal_width(extent.low, extent.high, self.bins)
        if self.label:
            return self.label(name, cuts)._replace(form=form)
        if given:
            return wording.by_range(numeric, cuts)
        most = 0 if self.method == "mdl" else self.few_values or self.bins
        return wording.by_value(numeric, extent, most) or wording.by_range(
            numeric, wording.shortened(cuts, form, extent, values), are_whole=not extent.decimals
        )

    def with_wanted(self, attribute: Nominal, names: Sequence[str]) -> list[Nominal]:
        """The column or, if one of its wanted conditions is no item, a column for each of those."""
        parsed = ((text, conditions.parse(text, names)) for text in self.wanted)
        own = [(text, c) for text, c in parsed if c and c.column == attribute.name]
        is_named = not attribute.conditions and attribute.form
        is_plain = [
            text in attribute.item_names
            or str(c) in attribute.item_names
            or (c.tests[0][0] == "=" and (is_named or not attribute.form))
            for text, c in own
        ]
        if all(is_plain):
            return [attribute]
        return [
            wording.of_conditions(c.column, [c], attribute.form)
            for c in dict.fromkeys(c for _, c in own)
        ]


def binned(data: Data, binning: Binning) -> Binned:
    """The data with every numeric column binned. Each new attribute keeps its cuts."""
    binning.check()
    for name in binning.given.keys() - set(() if isinstance(data, Baskets) else data.names):
        raise unknown_name("column", name, () if isinstance(data, Baskets) else data.names)
    if isinstance(data, Baskets):
        return data
    n_rows, names, method = len(data), data.names, binning.method
    n_numeric = sum(isinstance(a, Numeric) and a.name not in binning.given for a in data.attributes)
    if not (n_numeric or binning.given or binning.wanted):
        return cast(Binned, data)
    progress.report("choosing bins")
    classes = (
        _class_column(data, binning.class_column).dense(n_rows)
        if method == "mdl" and n_numeric
        else None
    )

    def bins_of(column: Column) -> Nominal:
        is_given = column.attribute.name in binning.given
        attribute = as_numbers(column).attribute if is_given else column.attribute
        if isinstance(attribute, Nominal):
            return attribute
        if is_given or method == "width":
            return binning.attribute(attribute, Extent() if is_given else Extent.of(column, n_rows))
        values, weights = cutting.histogram(column, n_rows)
        if classes is None:
            cuts = cutting.equal_frequency(values, weights, binning.bins)
        else:
            cuts = cutting.mdl(column.dense(n_rows), classes)
        return binning.attribute(
            attribute, Extent.of(Column(attribute, values), len(values)), cuts, values
        )

    def bin_column(column: Column) -> list[Column[Nominal]]:
        return [
            conformed(column, own, n_rows) for own in binning.with_wanted(bins_of(column), names)
        ]

    n_labels = n_numeric * (1 if method == "mdl" else binning.bins)
    budget.Hold("bins", n_labels * _BYTES_PER_LABEL, bins="fewer `bins`")
    with budget.scope():
        budget.Hold("binning", n_rows * _BYTES_PER_ROW[method])
        columns = [c for own in threads.in_parallel(bin_column, data.columns) for c in own]
    return cast(Binned, replace(data, columns=tuple(columns)))


def _class_column(table: Table, class_column: int | str | None) -> Column:
    column = table.columns[find_column(table.names, class_column)]
    if not isinstance(column.attribute, Nominal) or len(column.attribute.labels) < 2:
        raise InputError(
            f"mdl needs a nominal class with two or more labels, which "
            f"{shown(column.attribute.name)} is not; name the class with `class_column`"
        )
    return column
