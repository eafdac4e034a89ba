"""Rules with their counts, measures and tests. `Rules` adds what can be done with them."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from functools import partial
from typing import Literal, Self, cast, get_args

import numpy as np

from wekapriori.base import job, threads
from wekapriori.base.arrays import Array, slices
from wekapriori.base.errors import (
    InputError,
    announce,
    check_choice,
    check_fraction,
    check_whole,
    shown,
)
from wekapriori.base.items import Items
from wekapriori.base.names import Names, name_of, printable
from wekapriori.mine.count.rows import Rows
from wekapriori.options import Correction, FurtherMeasure, SortKey, Tallied
from wekapriori.read.request import listed
from wekapriori.results.collection import SMALL, Collection
from wekapriori.results.itemsets import Itemsets
from wekapriori.results.tallies import Tallies
from wekapriori.rules import measures
from wekapriori.rules.customers import CustomerSums, customers_notice
from wekapriori.rules.family import Family
from wekapriori.rules.known import KnownRowsServe
from wekapriori.select import significant
from wekapriori.select.redundant import best_simpler_confidence
from wekapriori.write.listing import Listing, provenance, stated
from wekapriori.write.text import sentences

# Users' own columns could have these names before we had the measures, so they still can.
_ALSO_FOR_USERS = ("cosine", "all_confidence", "chi_square")
SHOWABLE = (*measures.MEASURES, *get_args(Tallied))


@dataclass(frozen=True, slots=True)
class Rule:
    premise: tuple[str, ...]
    consequence: tuple[str, ...]
    count: int
    premise_count: int
    consequence_count: int
    support: float
    confidence: float
    lift: float
    leverage: float
    conviction: float

    def __str__(self) -> str:
        return printable(f"{', '.join(self.premise)} ==> {', '.join(self.consequence)}")


def _measure(name: str) -> property:
    def values(rules: "MeasuredRules") -> Array:
        measure, result = measures.MEASURES[name], np.empty(len(rules))
        counts = rules._known_counts().take if name in measures.ON_KNOWN_ROWS else rules._counts

        def fill(block: slice) -> None:
            result[block] = measure(counts(block))

        with job.running(*rules._limits):
            threads.for_each(fill, slices(len(rules), 2**16))
        return result

    return property(values, doc=f"Each rule's {name.replace('_', ' ')}.")


class MeasuredRules(Collection[Rule]):
    """Each measure is an array, which is worked out when it is asked for."""

    _NOUN = "rule"
    _why_empty = "No rule reached the settings above. Try a lower support or confidence."

    def __init__(self, premises: Itemsets, consequences: Itemsets, count: Array) -> None:
        self.premises, self.consequences, self._count = premises, consequences, count
        self._limits, self._family = premises._limits, Family(len(count))
        self.extras: dict[str, Array] = {}  # further columns, such as p_value
        self.settings: Mapping[str, str] = {}  # how the rules were found
        self._measures = tuple(measures.USUAL)  # those that are shown and exported
        self._tallies = Tallies({})
        self._known_rows: KnownRowsServe = "tests"

    @property
    def _items(self) -> Items:
        return self.premises._items

    @property
    def n_rows(self) -> int:
        return self.consequences.n_rows

    def _members(self) -> Array:
        """A row of the items of both sides for each rule, padded with -1."""
        return np.hstack([side._members() for side in self._sides])

    def __len__(self) -> int:
        return len(self._count)

    @property
    def count(self) -> Array:
        """The number of rows that hold both sides."""
        return self._count.astype(np.int64)

    @property
    def premise_count(self) -> Array:
        return self._counts().p.astype(np.int64)

    @property
    def consequence_count(self) -> Array:
        return self._counts().q.astype(np.int64)

    @property
    def support(self) -> Array:
        if self._known_rows == "all":
            return measures.support(self._counts())
        return self._count / self.n_rows

    @property
    def n_known(self) -> Array:
        """The number of rows that have a value in each of the rule's columns."""
        return np.broadcast_to(self._known_counts().n, len(self)).astype(np.int64)

    @property
    def customers(self) -> Array:
        """The number of customers who have a row with both sides."""
        if (sums := self._tally("customers")) is None:
            raise InputError("the rules' data has no customers; name their column with `customer`")
        return CustomerSums(*sums.T).with_rule

    @property
    def value(self) -> Array:
        """The amounts of each rule's items, in the rows that hold both sides."""
        if (sums := self._tally("value")) is None:
            raise InputError("the rules' data has no amounts; name their column with `value`")
        return sums[:, 0].round(6)

    confidence, lift = _measure("confidence"), _measure("lift")
    leverage, conviction = _measure("leverage"), _measure("conviction")
    odds_ratio, relative_risk = _measure("odds_ratio"), _measure("relative_risk")
    odds_ratio_low, odds_ratio_high = _measure("odds_ratio_low"), _measure("odds_ratio_high")
    relative_risk_low = _measure("relative_risk_low")
    relative_risk_high = _measure("relative_risk_high")
    kulczynski, imbalance = _measure("kulczynski"), _measure("imbalance")
    jaccard, zhang, certainty = _measure("jaccard"), _measure("zhang"), _measure("certainty")
    cosine, all_confidence = _measure("cosine"), _measure("all_confidence")
    chi_square = _measure("chi_square")

    def with_measures(self, names: Names) -> Self:
        """A copy that also shows and exports these measures; the ratios with their intervals."""
        rules = copy(self)
        for name in (word.replace("-", "_") for word in listed(names)):
            check_choice("measures", name, Literal[SortKey, Tallied])
            added = [n for n in SHOWABLE if n in (name, f"{name}_low", f"{name}_high")]
            if name in get_args(Tallied):
                getattr(rules, name)  # counts it once, and not for each slice that is written
            rules._measures = tuple(dict.fromkeys([*rules._measures, *added]))
            rules = rules._with_n_known() if name in measures.ON_KNOWN_ROWS else rules
        return rules

    def _with_n_known(self) -> Self:
        return self.with_measures("n_known" if (self.n_known < self.n_rows).any() else None)

    def _with_evidence(self) -> Self:
        """A copy that shows what the tests rest on, where that is not simply all rows."""
        has_customers = bool(self._tallies.n_customers)
        return self._with_n_known().with_measures("customers" if has_customers else None)

    def sentences(self) -> list[str]:
        """Each rule in words: what holds, in how many of how many cases, against what base rate."""
        return list(sentences(self._listing()))

    def _counts(self, at: slice = slice(None)) -> measures.Counts:
        """The four counts behind the confidence, the lift and the measures like them."""
        if self._known_rows == "all" and (known := self._tally("known")) is not None:
            return measures.Counts(self._count[at], *known[at].T)
        p, q = (side._store.counts.take(side._ids[at]) for side in self._sides)
        return measures.Counts(self._count[at], p, q, self.n_rows)

    def _known_counts(self) -> measures.Counts:
        known = self._tally("known")
        return self._counts() if known is None else measures.Counts(self._count, *known.T)

    def _customer_sums(self) -> CustomerSums | None:
        sums = self._tally("customers") if self._tallies.judges_by_customers else None
        return None if sums is None else CustomerSums(*sums.T)

    def _name_the_customers(self) -> None:
        announce(customers_notice(self._tallies.customer, self._tallies.n_customers))

    def _tally(self, name: str) -> Array | None:
        if self._tallies.is_waiting(name):
            blocks = map(self._view, slices(len(self), 2**17) or [slice(0)])
            with job.running(*self._limits):
                self._check_room("counts for the tests", 80 * len(self))
                sides = ((b.premises._members(), b.consequences._members()) for b in blocks)
                self._tallies = self._tallies.counted(name, sides)
        return cast(Array | None, self._tallies.by_name.get(name))

    def _tallied_on(self, rows: Rows) -> Self:
        """Lets the rules take their tallies from these rows. A few take the known rows at once."""
        self._tallies = Tallies.of(rows)
        if len(self) <= SMALL:
            self._tally("known")
        return self

    def __getstate__(self) -> dict[str, object]:
        for name in self._tallies.by_name:
            self._tally(name)
        return super().__getstate__()

    def sort(self, by: Names = "confidence", *, descending: bool | Sequence[bool] = True) -> Self:
        """A copy sorted by one or more columns; ties by count, then by the premise."""
        keys = listed(by, self.extras)
        unshown = {*get_args(Literal[FurtherMeasure, Tallied])} - {*self.extras}
        return self.with_measures([key for key in keys if key in unshown])._sorted(keys, descending)

    def is_redundant(self) -> Array:
        """A mask of the rules that are no more confident than a simpler one among these."""
        confidence, sides = self.confidence, (self.premises._ids, self.consequences._ids)
        with job.running(*self._limits):
            return best_simpler_confidence(self.premises._store, *sides, confidence) >= confidence

    def non_redundant(self) -> Self:
        return self[~self.is_redundant()]

    @property
    def n_tests(self) -> int:
        """How many rules the search could have returned. Filtering does not change it."""
        with job.running(*self._limits):
            return self._family.size

    def p_values(self, correction: Correction = "none", n_tests: int | None = None) -> Array:
        """Fisher's one-sided test on the known rows or, if it is weaker, the test by customers.

        It is corrected by holm, bonferroni or bh for `n_tests` rules, by default for all that the
        search could have returned.
        """
        check_whole("n_tests", n_tests, least=len(self))
        self._check_room("significance test", len(self) * 100)
        self._name_the_customers()
        n_tests = len(self) if correction == "none" else n_tests or max(self.n_tests, len(self))
        with job.running(*self._limits):
            p_values = significant.p_values(self._known_counts(), self._customer_sums())
        return significant.adjusted(p_values, correction, float(n_tests))

    def significant(
        self, alpha: float = 0.01, correction: Correction = "holm", n_tests: int | None = None
    ) -> Self:
        """The rules whose adjusted p-value is at most `alpha`, with it as the column p_value."""
        check_fraction("alpha", alpha)
        tested = self._tested(alpha, correction, n_tests)
        return tested[tested.extras["p_value"] <= alpha]

    def _tested(self, alpha: float, correction: Correction, n_tests: int | None) -> Self:
        """A copy with the column p_value, and a setting that says how that was adjusted."""
        p_values = self.p_values(correction, n_tests)
        rules = self._with_evidence().with_columns(p_value=p_values)
        how = "not adjusted"
        if correction != "none":
            size = n_tests or max(self.n_tests, len(self))
            family = f"{size:,}" if size < 10**12 else f"{size:.3g}"
            how = f"adjusted by {correction} for {family} possible rules"
        rules.settings = {**self.settings, "p_value": f"at most {alpha:g}, {how}"}
        return rules

    def with_columns(self, **columns: object) -> Self:
        """A copy with further columns of numbers, truth values or text, one value for each rule.

        They follow the rules through sorting and exports.
        """
        rules = copy(self)
        added = {name: _as_column(name, values, len(self)) for name, values in columns.items()}
        rules.extras = {**self.extras, **added}
        return rules

    def _provenance(self) -> dict[str, str]:
        """The data's name and conditions. Rules that were counted again have those in
        `settings`."""
        newer = {name: self.settings[name] for name in ("data", "where") if name in self.settings}
        return stated(provenance(self._items.schema) | newer)

    def _listing(self) -> Listing:
        def column(name: str, at: slice) -> Array:
            return self.extras[name][at] if name in self.extras else getattr(self._view(at), name)

        names = ("count", "premise_count", "consequence_count", *self._measures, *self.extras)
        sides = {"premise": self.premises, "consequence": self.consequences}
        return Listing(
            size=len(self),
            itemsets={name: (side._store, side._ids) for name, side in sides.items()},
            numbers={name: partial(column, name) for name in names},
            settings=self._provenance() | stated(self.settings),
            headline=self._headline(),
            why_empty=self._why_empty,
            on_known_rows=self._known_rows == "all",
        )

    def _headline(self) -> list[str]:
        """Compared rules show each figure beside its old one."""
        if not {"old_count", "old_confidence", "old_lift"} <= self.extras.keys():
            return []
        pairs = [each for name in ("count", "confidence", "lift") for each in (f"old_{name}", name)]
        return list(dict.fromkeys([*pairs, *self._measures[len(measures.USUAL) :], *self.extras]))

    def _column(self, name: str) -> Array:
        is_a_measure = name in SHOWABLE and name not in self.extras
        return getattr(self, name) if is_a_measure else super()._column(name)

    @property
    def _sides(self) -> list[Itemsets]:
        return [self.premises, self.consequences]

    def _compacted(self, up_to: float = SMALL) -> Self:
        if len(self) > up_to:
            return self
        rules = self._view(np.arange(len(self)))  # a slice would keep its whole array alive
        rules.premises, rules.consequences = (side._compacted(up_to) for side in rules._sides)
        return rules

    def _view(self, positions: Array | slice) -> Self:
        rules = copy(self)
        rules.premises, rules.consequences = (side._view(positions) for side in self._sides)
        rules._count, rules._tallies = self._count[positions], self._tallies.take(positions)
        rules.extras = {name: values[positions] for name, values in self.extras.items()}
        return rules

    def _objects(self) -> Iterator[Rule]:
        numbers = [getattr(self, name).tolist() for name in Rule.__match_args__[2:]]
        return map(Rule, self.premises._names(), self.consequences._names(), *numbers)

    def _tie_keys(self) -> list[Array]:
        ranks = [side._store.ranks(side._ids) for side in self._sides]
        return [self._count.max(initial=0) - self._count, *ranks]


def _as_column(name: str, values: object, length: int) -> Array:
    taken = (*Rule.__match_args__, *measures.MEASURES, "antecedents", "consequents")
    if name in taken and name not in _ALSO_FOR_USERS:
        raise InputError(f"the rules already have the column {shown(name)}; choose another name")
    column = np.array(values)
    if column.shape != (length,):
        raise InputError(
            f"column {shown(name)} needs one value for each of the {length:,} rules, "
            f"but has the shape {column.shape}"
        )
    if column.dtype.kind in "biuf":
        return column
    listed = column.tolist() if column.dtype == object else list(column)
    if all(name_of(value) is None or type(value) in (int, float) for value in listed):
        return np.array([np.nan if name_of(value) is None else value for value in listed])
    return np.array([name_of(value) or "" for value in listed], object)
