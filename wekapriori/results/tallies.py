"""What a rule has beyond its four counts: known rows, sums over customers, value.

A tally takes another pass over the rows, so it waits until it is needed and keeps them until then.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import cast

import numpy as np

from wekapriori.base.arrays import Array
from wekapriori.base.data import FEWEST_CUSTOMERS
from wekapriori.mine.count.rows import LocalRows, Rows
from wekapriori.rules.customers import count_customers, customer_sums
from wekapriori.rules.known import known_margins, may_have_blanks
from wekapriori.rules.value import rule_values

# Each gives a row of numbers for each rule, from the items of its premise and its consequence.
COUNTERS: dict[str, Callable[[Array, Array, LocalRows], Array]] = {
    "known": known_margins,
    "customers": customer_sums,
    "value": rule_values,
}


@dataclass(frozen=True)
class Tallies:
    """By name, each is counted or waits with its rows. One that is not listed does not apply."""

    by_name: dict[str, Array | Rows]
    customer: str | None = None  # the column
    n_customers: int = 0
    best_sellers: Array | None = None  # each item's count, in baskets
    base_points: Array | None = None  # each item's, in a recommender

    @classmethod
    def of(cls, rows: Rows) -> "Tallies":
        schema = (rows.data if isinstance(rows, LocalRows) else rows.items).schema
        customer = schema.customer
        n_customers = 0 if customer in (None, "none") else int(rows.summed(count_customers)[0])
        applies = {"known": bool(may_have_blanks(rows)), "customers": n_customers > 0}
        applies["value"] = schema.value is not None
        waiting = {name: rows.unindexed() for name in COUNTERS if applies[name]}
        best_sellers = rows.item_counts if rows.items.are_baskets else None
        return cls({**waiting}, customer, n_customers, best_sellers)

    @property
    def judges_by_customers(self) -> bool:
        return self.n_customers >= FEWEST_CUSTOMERS

    def is_waiting(self, name: str) -> bool:
        return name in self.by_name and not isinstance(self.by_name[name], np.ndarray)

    def counted(self, name: str, sides: Iterable[tuple[Array, Array]]) -> "Tallies":
        """`sides` are the rules' premises and consequences, in blocks."""
        rows = cast(Rows, self.by_name[name])
        blocks = [rows.summed(partial(COUNTERS[name], *block)) for block in sides]
        return replace(self, by_name={**self.by_name, name: np.vstack(blocks)})

    def take(self, at: Array | slice) -> "Tallies":
        if not self.by_name:
            return self
        counted = {n: each[at] for n, each in self.by_name.items() if isinstance(each, np.ndarray)}
        return replace(self, by_name=self.by_name | counted)
