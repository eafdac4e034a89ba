"""Turn numeric columns into bins: `cuts` chooses where, and `wording` what they are called."""

from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import chain
from typing import NamedTuple, cast

from wekapriori.base import budget, conditions, progress, threads
from wekapriori.base.arrays import Array
from wekapriori.base.data import (
    Binned,
    Column,
    Data,
    Nominal,
    Numeric,
    class_named,
    column_about,
    find_column,
    with_columns,
)
from wekapriori.base.errors import InputError, shown, unknown_name
from wekapriori.discretize import cuts as cutting
from wekapriori.discretize import wording
from wekapriori.discretize.conform import as_numbers, conformed
from wekapriori.discretize.given import GivenCuts
from wekapriori.discretize.wording import Extent
from wekapriori.options import BinMethod

_BYTES_PER_ROW = {"width": 24, "frequency": 48, "mdl": 128}  # while columns are being cut
_BYTES_PER_LABEL = 400


class Binning(NamedTuple):
    method: BinMethod = "width"
    bins: int = 10
    class_column: int | str | None = None  # for mdl
    label: Callable[[str, Sequence[float]], Nominal] | None = None  # Weka's; by default, in words
    given: Mapping[str, GivenCuts] = {}
    wanted: tuple[str, ...] = ()  # conditions that must be items, such as a target
    first_target: object = None  # its column is the class, unless one is named
    few_values: int | None = None  # so many whole numbers get a label each; by default, `bins`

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
        if of_values := wording.by_value(numeric, extent, most):
            return of_values
        cuts = wording.shortened(cuts, form, extent, values)
        return wording.by_range(numeric, cuts, are_whole=not extent.decimals)

    def check_columns(self, names: Collection[str]) -> None:
        if unknown := self.given.keys() - set(names):
            raise unknown_name("column", min(unknown), names)

    def with_wanted(self, attribute: Nominal, names: Sequence[str]) -> list[Nominal]:
        """The column or, if one of its wanted conditions is no item, a column for each of those."""
        parsed = {text: conditions.parse(text, names) for text in self.wanted}
        wanted = {text: c for text, c in parsed.items() if c and c.column == attribute.name}

        def is_item(text: str, condition: conditions.Condition) -> bool:
            has_plain_labels = not (attribute.conditions and attribute.form)
            is_named = text in attribute.item_names or str(condition) in attribute.item_names
            return is_named or (condition.tests[0][0] == "=" and has_plain_labels)

        if all(is_item(*entry) for entry in wanted.items()):
            return [attribute]
        distinct = dict.fromkeys(wanted.values())
        return [wording.of_conditions(c.column, [c], attribute.form) for c in distinct]


def binned(data: Data, binning: Binning) -> Binned:
    """The data with every numeric column binned. Each new attribute keeps its cuts."""
    n_rows, names, method = len(data), data.column_names, binning.method
    binning.check_columns(names)
    n_numeric = sum(isinstance(a, Numeric) and a.name not in binning.given for a in data.attributes)
    if not (names and (n_numeric or binning.given or binning.wanted)):
        return cast(Binned, data)
    progress.report("choosing bins")
    classes = _classes(data, binning) if method == "mdl" and n_numeric else None

    def bin_column(column: Column) -> list[Column[Nominal]]:
        attributes = binning.with_wanted(_bins_of(column, n_rows, binning, classes), names)
        return [conformed(column, attribute, n_rows) for attribute in attributes]

    n_labels = n_numeric * (1 if method == "mdl" else binning.bins)
    budget.Reservation("bins", n_labels * _BYTES_PER_LABEL, bins="fewer `bins`")
    with budget.scope():
        budget.Reservation("binning", n_rows * _BYTES_PER_ROW[method])
        return with_columns(data, chain(*threads.in_parallel(bin_column, data.columns)))


def _bins_of(column: Column, n_rows: int, binning: Binning, classes: Array | None) -> Nominal:
    attribute = column.attribute
    if attribute.name in binning.given:
        return binning.attribute(as_numbers(column).attribute, Extent())
    if isinstance(attribute, Nominal):
        return attribute
    if binning.method == "width":
        return binning.attribute(attribute, Extent.of(column, n_rows))
    values, weights = cutting.histogram(column, n_rows)
    if classes is None:
        cuts = cutting.equal_frequency(values, weights, binning.bins)
    else:
        cuts = cutting.mdl(column.dense(n_rows), classes)
    extent = Extent.of(Column(attribute, values), len(values))
    return binning.attribute(attribute, extent, cuts, values)


def _classes(data: Data, binning: Binning) -> Array:
    """Each row's class, by which MDL cuts."""
    name = class_named(data.names, data.schema, binning.class_column)
    if name is None and binning.first_target is not None:
        name = column_about(binning.first_target, data.names)
    column = data.columns[find_column(data.names, name)]
    if len(column.attribute.labels or ()) < 2:
        raise InputError(
            f"mdl needs a nominal class with two or more labels, which "
            f"{shown(column.attribute.name)} is not; name the class with `class_column`"
        )
    return column.dense(len(data))
