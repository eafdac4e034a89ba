"""Blanks. A row is *known* for a rule if it has a value in each of the rule's columns.

Two questions that the same people skip go together in all rows, though their answers may not. So
tests and ratios count only the known rows.
"""

from typing import Literal

import numpy as np

from wekapriori.base.arrays import Array, distinct_rows
from wekapriori.base.data import Column, Nominal, with_columns
from wekapriori.base.store import in_order
from wekapriori.mine.count.rows import LocalRows, Rows, local_rows
from wekapriori.rules.measures import Counts

# A shortlist counts everything on known rows. Rules that 0.2.0 saved do not know theirs.
KnownRowsServe = Literal["nothing", "tests", "all"]


def may_have_blanks(rows: Rows) -> list[int]:
    """The columns that lack a label in some row, where that does not just mean "no"."""
    n_labelled = rows.items.by_column(rows.item_counts)
    return [
        at
        for at, attribute in enumerate(rows.items.attributes)
        if n_labelled[at] < rows.n_rows and not attribute.missing_is_absent
    ]


class KnownRows:
    """The rows with one more item, a *marker*, for each column with blanks: that it has a value."""

    def __init__(self, rows: LocalRows, used: Array | None = None) -> None:
        """`used` are the items whose columns matter; by default all."""
        columns = set(may_have_blanks(rows))
        columns &= columns if used is None else rows.items.columns_of(used)
        self._marker, markers = np.full(len(rows.items) + 1, -1, np.int32), list[Column]()
        for at in sorted(columns):
            is_known = rows.data.columns[at].is_known(rows.n_rows)
            if not is_known.all():
                self._marker[rows.items.in_column(at)] = len(rows.items) + len(markers)
                markers.append(Column(Nominal("", ("known",)), is_known.view(np.int8) - 1))
        self.rows = rows
        if markers:
            self.rows = local_rows(with_columns(rows.data, [*rows.data.columns, *markers]))

    def where_known(self, side: Array, other: Array) -> Array:
        """Itemsets that hold where `side` does and the columns of `other` have values."""
        members = in_order(np.hstack([side, self._marker.take(other)]))
        return members[:, : (members >= 0).sum(axis=1).max(initial=0)]

    def margins(self, premises: Array, consequences: Array) -> Array:
        """For each rule, its known rows with the premise, with the consequence, and in all."""
        both = np.hstack([premises, consequences])
        sides = [(premises, consequences), (consequences, premises), (both[:, :0], both)]
        return np.column_stack([self._count(self.where_known(*pair)) for pair in sides])

    def counts(self, premises: Array, consequences: Array, of_all_rows: Counts) -> Counts:
        """The counts on the known rows. Only rules about a column with blanks are counted again."""
        margins = np.column_stack(np.broadcast_arrays(*of_all_rows[1:])).astype(np.int64)
        has_blanks = (self._marker.take(np.hstack([premises, consequences])) >= 0).any(axis=1)
        margins[has_blanks] = self.margins(premises[has_blanks], consequences[has_blanks])
        return Counts(of_all_rows.r, *margins.T)

    def _count(self, members: Array) -> Array:
        itemsets, position = distinct_rows(members)
        return self.rows.count(itemsets).take(position)


def known_margins(premises: Array, consequences: Array, rows: LocalRows) -> Array:
    return KnownRows(rows, np.hstack([premises, consequences])).margins(premises, consequences)
