"""A first look at some data: how it was read, and what is in it."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from wekapriori.base.arrays import Array, greatest_first
from wekapriori.base.conditions import written
from wekapriori.base.data import Baskets, Column, Data, Nominal, Numeric
from wekapriori.base.keywords import takes
from wekapriori.base.names import printable
from wekapriori.discretize import Binning, binned
from wekapriori.mine.count.rows import local_rows
from wekapriori.options import LoadOptions
from wekapriori.prepare import job_for
from wekapriori.read import Source, load
from wekapriori.read.pipeline import summary
from wekapriori.rules.measures import least_count
from wekapriori.write.text import aligned

_SUPPORTS = (0.5, 0.2, 0.1, 0.05, 0.01, 0.001)
_MOST_ITEMS, _MOST_COLUMNS = 10, 200


@dataclass(frozen=True, eq=False)
class Description:
    """`str` of it is the report."""

    data: Data
    item_counts: dict[str, int]  # the commonest first

    def __repr__(self) -> str:
        data, n_rows = self.data, len(self.data)
        said = (data.notices or [summary(data)])[0]
        commonest = [[f"{n:,}", f"{n / n_rows:.1%}", item] for item, n in self.item_counts.items()]
        counts = np.fromiter(self.item_counts.values(), int)
        least = [least_count(n_rows, support) for support in _SUPPORTS]
        frequent = [
            [f"{s:g}", f"{n:,}", f"{(counts >= n).sum():,}"] for s, n in zip(_SUPPORTS, least)
        ]
        sections = [
            printable(said[0].upper() + said[1:]) + ".",
            _sizes(data.sizes()) if isinstance(data, Baskets) else _columns(data.columns, n_rows),
            aligned([["count", "support", "commonest items"], *commonest[:_MOST_ITEMS]], ">><"),
            aligned([["support", "count", "frequent items"], *frequent], ">>>"),
        ]
        return "\n\n".join(sections)


@takes(LoadOptions)
def describe(data: Source, options: LoadOptions) -> Description:
    """How the data is read, its basket sizes or columns, and its commonest items.

    Numbers are binned as `find_rules` does by default.
    """
    with job_for(options):
        loaded = load(data, **options.given())
        rows = local_rows(binned(loaded, Binning()))
        order = greatest_first(rows.item_counts)[: np.count_nonzero(rows.item_counts)]
        counts = {rows.items.names[item]: int(rows.item_counts[item]) for item in order.tolist()}
    return Description(loaded, counts)


def _sizes(sizes: Array) -> str:
    low, median, high = np.quantile(sizes, [0.25, 0.5, 0.75], method="nearest").tolist()
    return (
        f"Basket sizes: {sizes.min()} to {sizes.max():,}, mean {sizes.mean():.1f}, "
        f"median {median}, half from {low} to {high}. "
        f"{np.mean(sizes < 2):.0%} have fewer than two items."
    )


def _with_choices_as_one(columns: tuple[Column, ...], n_rows: int) -> tuple[Column, ...]:
    """A column of choices was split into one for each. It is missing only where all of those
    are."""
    whole = []
    for name, run in groupby(columns, lambda column: column.attribute.name):
        parts = list(run)
        if len(parts) > 1 and all(part.attribute.labels for part in parts):
            labels = tuple(label for part in parts for label in part.attribute.labels or ())
            cells = np.max([part.dense(n_rows) for part in parts], axis=0)
            parts = [Column(Nominal(name, labels), cells)]
        whole += parts
    return tuple(whole)


def _columns(columns: tuple[Column, ...], n_rows: int) -> str:
    def about(column: Column) -> list[str]:
        attribute, cells = column.attribute, column.dense(n_rows)
        if isinstance(attribute, Numeric):
            known, kind = cells[~np.isnan(cells)], f"{attribute.form}s"
            ends = (known.min(), known.max()) if len(known) else ()
            values = " to ".join(written(float(end), attribute.form) for end in ends)
        else:
            known, kind = cells[cells >= 0], f"{len(attribute.labels):,} labels"
            values = ", ".join(attribute.labels[:5]) + ", ..." * (len(attribute.labels) > 5)
        return [attribute.name, kind, f"{n_rows - len(known):,}", values]

    columns = _with_choices_as_one(columns, n_rows)
    heading = ["column", "kind", "missing", "values"]
    listed = aligned([heading, *map(about, columns[:_MOST_COLUMNS])], "<<><")
    more = len(columns) - _MOST_COLUMNS
    return listed + (f"\nand {more:,} more columns" if more > 0 else "")
