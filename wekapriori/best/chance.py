"""The tests that tell a finding from an accident."""

import math
from functools import cached_property

import numpy as np

from wekapriori.base.arrays import Array, factorize
from wekapriori.base.data import FEWEST_CUSTOMERS, Baskets, Data, Nominal
from wekapriori.mine.count.bitmaps import count_by_run
from wekapriori.mine.count.rows import LocalRows
from wekapriori.rules.customers import ByCustomer, count_customers
from wekapriori.rules.known import KnownRows
from wekapriori.rules.measures import Counts, log_likelihood_gain, p_value_of_gain

# How many rules as good may be expected by chance: for the first on a list, and for later ones.
FALSE_RULES_FIRST, FALSE_RULES_LATER = 0.02, 1.0
LEAST_LIFT = 1.2
_LEAST_Z, _MOST_OF_ONE_CUSTOMER = 4, 0.25
_NEARLY_ALL = 0.9


def p_value_of_excess(hits: Array, covered: Array, expected: Array, n_rows: Array | int) -> Array:
    """A likelihood-ratio test of whether the `covered` rows have over the expected share of hits.

    The expected share was estimated from all rows, the covered ones too, which hides some of the
    excess. The finite-population correction makes up for that, within a limit.
    """
    gain = log_likelihood_gain(hits, covered, expected.clip(1e-12, 1 - 1e-12))
    return p_value_of_gain(gain / np.maximum(1 - covered / np.maximum(n_rows, 1e-9), 0.3))


class Judge:
    """Tests rules of one consequence each, on their known rows."""

    def __init__(self, rows: LocalRows, sizes: Array | None = None) -> None:
        self.known, self.sizes = KnownRows(rows), sizes
        self.n_customers = int(count_customers(rows)[0])

    def expected(self, premises: Array, consequence: Array, counts: Counts) -> Array:
        """The confidence that each rule would have by chance."""
        base_rate = counts.q / np.maximum(counts.n, 1)
        if self.sizes is None:
            return base_rate
        by_size = self._hits_by_size(premises, consequence, base_rate) / counts.p
        return np.maximum(base_rate, by_size)

    def has_many_customers(
        self, premises: Array, consequence: Array, counts: Counts, expected: Array
    ) -> Array:
        """Whether each rule is more than a few customers' habit, as far as that can be told."""
        if self.n_customers < FEWEST_CUSTOMERS:
            return np.ones(len(premises), bool)
        sums, most = self._by_customer.sums(premises, consequence[:, None])
        least_z = min(_LEAST_Z, math.sqrt(self.n_customers) / 4)
        return (sums.z(counts, expected) > least_z) & (most < _MOST_OF_ONE_CUSTOMER * counts.r)

    @cached_property
    def _by_customer(self) -> ByCustomer:
        return ByCustomer(self.known)

    @cached_property
    def _by_size(self) -> tuple[LocalRows, Array, Array]:
        """The rows in order of size; and each size with its number of rows."""
        assert self.sizes is not None
        return self.known.rows.in_order_of(self.sizes), *np.unique(self.sizes, return_counts=True)

    def _hits_by_size(self, premises: Array, consequence: Array, base_rate: Array) -> Array:
        """The hits that each premise would have, were its rows ordinary for their size.

        Where nearly all rows of a size have the premise, they cannot show what is ordinary. An
        item's chance is then taken to grow in step with the size.
        """
        (rows, sizes, n_of_size), known = self._by_size, self.known

        def by_size(members: Array) -> Array:
            ends = n_of_size.cumsum()
            blocks = (count_by_run(covers, ends) for _, covers in rows.covers(members))
            return np.vstack([np.zeros((0, len(sizes)), int), *blocks])

        items, of_rule = factorize(consequence)
        of_items = by_size(known.where_known(items[:, None][:, :0], items[:, None]))
        n_known = of_items.take(of_rule, axis=0)
        share = by_size(items[:, None]).take(of_rule, axis=0) / np.maximum(n_known, 1)
        covered = by_size(known.where_known(premises, consequence[:, None]))
        in_step = base_rate[:, None] * sizes / max(np.average(sizes, weights=n_of_size), 1e-9)
        share = np.where(covered > _NEARLY_ALL * n_known, np.minimum(share, in_step), share)
        return (covered * share).sum(axis=1)


def basket_sizes(data: Data, zero_as_missing: bool) -> Array | None:
    """Each row's number of items, for baskets and for a table that is mostly indicator columns.

    A large basket has more of everything, so a rule is judged against baskets of the same size.
    """
    if isinstance(data, Baskets):
        return data.sizes()
    indicators = [
        (column, attribute)
        for column in data.columns
        if isinstance(attribute := column.attribute, Nominal)
        and len(attribute.labels) <= 1 + zero_as_missing
    ]
    if len(indicators) < max(0.8 * len(data.columns), 10):
        return None
    sizes = np.zeros(len(data), np.int32)
    for column, attribute in indicators:
        is_present = np.arange(len(attribute.labels)) != (attribute.zero if zero_as_missing else -1)
        sizes[column.cells_with(np.append(is_present, False), len(data))[0]] += 1
    return sizes
