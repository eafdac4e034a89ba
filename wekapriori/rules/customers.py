"""Customers. One customer's baskets are alike, so evidence is added up customer by customer."""

from typing import NamedTuple

import numpy as np

from wekapriori.base import threads
from wekapriori.base.arrays import Array, distinct_rows, factorize, slices
from wekapriori.base.data import FEWEST_CUSTOMERS, Data
from wekapriori.base.errors import shown
from wekapriori.mine.count.bitmaps import count_by_run
from wekapriori.mine.count.rows import LocalRows
from wekapriori.rules.known import KnownRows
from wekapriori.rules.measures import Counts

_COUNTS_PER_BLOCK = 2**18


def customers_of(data: Data) -> Array | None:
    """Each row's customer, numbered from 0. A row with none is its own."""
    if data.customers is None:
        return None
    own = data.customers.max(initial=0) + np.arange(1, len(data) + 1)
    return factorize(np.where(data.customers < 0, own, data.customers))[1]


def independent_units(data: Data) -> Array:
    """Each row's customer or, where there are none, its own number."""
    customers = customers_of(data)
    return np.arange(len(data)) if customers is None else customers


def count_customers(rows: LocalRows) -> Array:
    customers = customers_of(rows.data)
    return np.array([0 if customers is None else customers.max(initial=-1) + 1])


def customers_notice(column: str | None, n_customers: int) -> list[str]:
    if not n_customers:
        return []
    who = f"the {n_customers:,} customers in {shown(column)}"
    if n_customers < FEWEST_CUSTOMERS:
        return [f"{who} are too few to judge by, so the findings are about these customers only"]
    return [
        f"rules are judged by {who}, where a row with none counts as one; "
        "`customer='none'` takes all rows as independent"
    ]


class CustomerSums(NamedTuple):
    """Sums over the customers, of whom each has p known rows with a premise and r with its rule."""

    with_premise: Array  # how many have p > 0
    with_rule: Array  # how many have r > 0
    pp: Array
    rp: Array
    rr: Array

    @classmethod
    def of_independent_rows(cls, counts: Counts) -> "CustomerSums":
        return cls(counts.p, counts.r, counts.p, counts.r, counts.r)

    def spread(self, share: Array) -> Array:
        """The sum of (r - share * p)²."""
        return (self.rr - 2 * share * self.rp + share**2 * self.pp).clip(0)

    def z(self, counts: Counts, chance: Array) -> Array:
        """The rows above chance, in standard errors. One customer cannot push it above 1.

        Here are eight rows with a rule, of one customer and then of eight:

        >>> eight, squares = np.array([8, 8]), np.array([64, 8])
        >>> CustomerSums(eight, eight, *[squares] * 3).z(Counts(*[eight] * 4), np.array(0.1))
        array([1.        , 2.82842712])
        """
        return (counts.r - chance * counts.p) / np.sqrt(self.spread(chance).clip(1e-9))


class ByCustomer:
    """The rows in order of customer, so that each customer is a run of bits in a bitmap."""

    def __init__(self, known: KnownRows) -> None:
        customers = independent_units(known.rows.data)
        self._known, self._ends = known, np.bincount(customers).cumsum()
        self._rows = known.rows.in_order_of(customers)
        self.n_customers = len(self._ends)

    def sums(self, premises: Array, consequences: Array) -> tuple[CustomerSums, Array]:
        """The sums of some rules, and for each the most rows that one customer has of it."""
        distinct, of_rule = distinct_rows(self._known.where_known(premises, consequences))
        order, members = of_rule.argsort(), np.hstack([premises, consequences])
        result = np.zeros((6, len(order)), np.int64)
        self._rows.bitmaps(np.setdiff1d(np.append(distinct, members), -1))  # before threads start

        def fill(block: slice) -> None:
            rules = order[block]
            first, last = of_rule[rules[[0, -1]]]
            p = self._counts(distinct[first : last + 1]).take(of_rule[rules] - first, axis=0)
            r = self._counts(members[rules])
            products = ((p, p), (r, p), (r, r))
            squares = [np.einsum("ij,ij->i", a, b, dtype=np.int64) for a, b in products]
            n_having = [np.count_nonzero(n, axis=1) for n in (p, r)]
            result[:, rules] = *n_having, *squares, r.max(axis=1)

        size = _COUNTS_PER_BLOCK // (self.n_customers + self._rows.n_rows // 64)
        threads.for_each(fill, slices(len(order), size))
        return CustomerSums(*result[:5]), result[5]

    def _counts(self, members: Array) -> Array:
        return count_by_run(self._rows.all_covers(members), self._ends)


def customer_sums(premises: Array, consequences: Array, rows: LocalRows) -> Array:
    known = KnownRows(rows, np.hstack([premises, consequences]))
    return np.column_stack(ByCustomer(known).sums(premises, consequences)[0])
