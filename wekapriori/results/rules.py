"""A collection of rules."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self, cast, get_args

import numpy as np

from wekapriori.base import job, threads
from wekapriori.base.arrays import Array, distinct_rows, slices
from wekapriori.base.data import Data, with_values
from wekapriori.base.errors import (
    InputError,
    ReadingNotice,
    announce,
    check_choice,
    check_fraction,
    check_whole,
    shown,
)
from wekapriori.base.items import Items
from wekapriori.base.keywords import method_takes
from wekapriori.base.names import Names, name_of, printable
from wekapriori.mine.count.rows import LocalRows, Rows
from wekapriori.options import (
    Correction,
    FurtherMeasure,
    HitRateOptions,
    Plot,
    ReadOptions,
    SortKey,
    SuggestOptions,
    Tallied,
)
from wekapriori.read import Source
from wekapriori.read.request import listed
from wekapriori.results.collection import SMALL, Collection
from wekapriori.results.itemsets import Itemsets, read_for, rows_for
from wekapriori.results.tallies import Tallies
from wekapriori.rules import measures
from wekapriori.rules.customers import CustomerSums, customers_notice
from wekapriori.rules.family import Family
from wekapriori.rules.known import KnownRowsServe
from wekapriori.rules.make import RuleBlock, RuleSource
from wekapriori.select import significant
from wekapriori.select.redundant import best_simpler_confidence
from wekapriori.write.files import replace_file
from wekapriori.write.listing import Listing, provenance
from wekapriori.write.text import sentences

if TYPE_CHECKING:
    from os import PathLike

    import pandas

    from wekapriori.results.recommend import HitRate, Suggestions


_BYTES_PER_SAVED_RULE = 700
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


class Recommendation(NamedTuple):
    item: str
    confidence: float  # for a best seller, its share of all baskets
    rule: Rule | None  # the best rule that suggests the item; None for a recommender's best seller


def _measure(name: str) -> property:
    def values(rules: "Rules") -> Array:
        measure, result = measures.MEASURES[name], np.empty(len(rules))
        counts = rules._known_counts().take if name in measures.ON_KNOWN_ROWS else rules._counts

        def fill(block: slice) -> None:
            result[block] = measure(counts(block))

        with job.running(*rules._limits):
            for _ in threads.in_parallel(fill, slices(len(rules), 2**16)):
                pass
        return result

    return property(values, doc=f"Each rule's {name.replace('_', ' ')}.")


class Rules(Collection[Rule]):
    """Rules with their measures, each an array. Index it by position, slice or boolean mask."""

    _NOUN = "rule"
    _IS_SHORTLIST = False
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
        return (
            measures.support(self._counts())
            if self._known_rows == "all"
            else self._count / self.n_rows
        )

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
        return self._with_n_known().with_measures(
            "customers" if self._tallies.n_customers else None
        )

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
        """For a test, so the user is told who the customers are."""
        announce(customers_notice(self._tallies.customer, self._tallies.n_customers))
        sums = self._tally("customers") if self._tallies.judges_by_customers else None
        return None if sums is None else CustomerSums(*sums.T)

    def _tally(self, name: str) -> Array | None:
        if self._tallies.is_waiting(name):
            blocks = map(self._view, slices(len(self), 2**17) or [slice(0)])
            with job.running(*self._limits):
                self._check_room("counts for the tests", 80 * len(self))
                sides = (
                    (each.premises._members(), each.consequences._members()) for each in blocks
                )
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
        shown = self.with_measures(
            [
                key
                for key in keys
                if key in {*get_args(Literal[FurtherMeasure, Tallied])} - {*self.extras}
            ]
        )
        return shown._sorted(keys, descending)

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

    @method_takes(ReadOptions)
    def matches(self, data: Source, options: ReadOptions) -> Array:
        """A boolean array, rows by rules: where each premise holds."""
        return self.premises.matches(data, **options.given())

    @method_takes(ReadOptions)
    def evaluate(self, data: Source, options: ReadOptions) -> Self:
        """The same rules, counted on other rows, which are read and binned as their own were."""
        with job.running(*self._limits):
            loaded = read_for(self._sides, data, options)
            loaded = with_values(loaded, self._items.schema.needs_values)
            if not len(loaded):
                raise InputError("no row has a value for the rules' target")
            rules = self._counted_on(rows_for(self._sides, loaded))
        rules.settings = dict.fromkeys(provenance(self._items.schema), "") | provenance(
            loaded.schema
        )
        return rules

    @method_takes(ReadOptions)
    def compare(self, data: Source, options: ReadOptions) -> Self:
        """`evaluate`, beside the old figures and a test of the change in confidence."""
        new = self.evaluate(data, **options.given())
        old = {f"old_{name}": getattr(self, name) for name in ("count", "confidence", "lift")}
        p_change = self._p_change(new)
        corrected = significant.adjusted(p_change, "holm", len(self))
        new = new.with_columns(**old, p_change=p_change, p_change_holm=corrected)
        before = {**self._provenance(), "rows": f"{self.n_rows:,}"}
        new.settings = {**new.settings, "rows": f"{new.n_rows:,}"}
        new.settings = {**new.settings, **{f"old {name}": text for name, text in before.items()}}
        return new

    def _provenance(self) -> dict[str, str]:
        """The data's name and conditions. Rules that were counted again have those in
        `settings`."""
        own = provenance(self._items.schema) | {
            n: self.settings[n] for n in ("data", "where") if n in self.settings
        }
        return {name: text for name, text in own.items() if text}

    def _p_change(self, new: Self) -> Array:
        counts = [
            each._counts() if self._known_rows == "nothing" else each._known_counts()
            for each in (self, new)
        ]
        sums = [self._customer_sums(), new._customer_sums()]
        if not any(sums):
            return significant.of_change(*counts)
        old_side, new_side = (
            (c, s or CustomerSums.of_independent_rows(c)) for c, s in zip(counts, sums)
        )
        return significant.of_change_by_customer(old_side, new_side)

    def _with_holdout(self, data: Data | None) -> Self:
        """A copy with columns for what the rules are on these rows, which are loaded already."""
        if data is None:
            return self
        checked = self.evaluate(data)
        ratios = [name for name in self._measures if name in measures.ON_KNOWN_ROWS]
        columns = {
            name: getattr(checked, name)
            for name in ("count", "premise_count", "confidence", "lift", *ratios)
        }
        with warnings.catch_warnings(
            action="ignore", category=ReadingNotice
        ):  # it is the same data
            columns["p_value"] = checked.p_values("holm", len(self) or None)
        return self.with_columns(**{f"holdout_{name}": values for name, values in columns.items()})

    def _counted_on(self, rows: LocalRows) -> Self:
        rules = copy(self)
        rules.premises, rules.consequences = (side._counted_on(rows) for side in self._sides)
        counts = [rows.count(self._view(part)._members()) for part in slices(len(self), 2**18)]
        rules._count = np.concatenate([np.zeros(0, np.int64), *counts])
        rules.extras, rules.settings = {}, {}
        rules._known_rows = "all" if self._known_rows == "all" else "tests"
        rules._tallies = Tallies.of(rows)
        rules._measures = tuple(
            m
            for m in self._measures
            if m not in ("customers", "value") or m in rules._tallies.by_name
        )
        if len(self) <= SMALL or "n_known" in self._measures:
            rules._tally("known")
        if "value" in rules._measures:
            rules._tally("value")
        if not all(np.all(new == old) for new, old in zip(rules._counts(), self._counts())):
            rules._family = Family(len(self))  # on new rows, just these rules are put to the test
        return rules

    def recommend(self, basket: Iterable[object], n: int | None = 10) -> list[Recommendation]:
        """The items that the rules suggest for one basket: by points, or else by confidence."""
        from wekapriori.results.recommend import one_basket

        check_whole("n", n)
        rows = one_basket(basket, self._items, self._tallies.base_points is not None)
        return self._recommendations(rows, n)[0]

    @method_takes(SuggestOptions)
    def recommend_all(self, baskets: Source, options: SuggestOptions) -> list[list[Recommendation]]:
        """For each basket of any source, what `recommend` gives."""
        with job.running(*self._limits):
            data = read_for(self._sides, baskets, options, every_row=True)
            return self._recommendations(self._rows_to_advise(data), options.n)

    @method_takes(HitRateOptions)
    def hit_rate(self, baskets: Source, options: HitRateOptions) -> "HitRate":
        """Hide one item of each basket, and see how often it is among `n` suggestions."""
        from wekapriori.results.recommend import hide_one_item, hit_rate

        with job.running(*self._limits):
            rest, hidden = hide_one_item(
                read_for(self._sides, baskets, options, every_row=True), options.seed
            )
            _, found = self._suggest(self._rows_to_advise(rest), options.n)
            n = options.n or len(rest.names)
            return hit_rate(found, self._items, self._tallies.best_sellers, rest, hidden, n)

    def _rows_to_advise(self, data: Data) -> LocalRows:
        """A table may lack the columns that are to be suggested."""
        names, offered = self._items.column_names, self.consequences._used_columns()
        return rows_for(
            [self.premises], data, (at for at in offered if names[at] in data.column_names)
        )

    def _suggest(self, rows: LocalRows, n: int | None) -> "tuple[Self, Suggestions]":
        """The rules that can apply, best first, and what they suggest."""
        from wekapriori.results.points import Scorecards
        from wekapriori.results.recommend import suggest

        if (base_points := self._tallies.base_points) is not None:
            rules = self[self.premises._contains_any(np.flatnonzero(rows.item_counts))]
            rules = rules._view(np.argsort(-rules.extras["points"], kind="stable"))
            premise, item = (side._members().reshape(-1) for side in rules._sides)
            cards = Scorecards(premise, item, rules.extras["points"], base_points)
            return rules, cards.suggest(rows.as_baskets(), n)
        rules = self[~self.premises._contains_any(np.flatnonzero(rows.item_counts == 0))].sort()
        return rules, suggest(rules.premises._members(), rules.consequences._members(), rows, n)

    def _distinct_recommendations(self, found: "Suggestions") -> tuple[list[Recommendation], Array]:
        """One object for each item and rule that are used, and each suggestion's choice of them."""
        used, choice = distinct_rows(np.column_stack([found.rule, found.item]))
        names, rules = self._items.names, iter(self._view(used[used[:, 0] >= 0, 0]))

        def made(at: int, item: int) -> Recommendation:
            if at < 0:
                count = cast(Array, self._tallies.best_sellers)[item]
                return Recommendation(names[item], float(count / self.n_rows), None)
            return Recommendation(names[item], (rule := next(rules)).confidence, rule)

        return [made(*each) for each in used.tolist()], choice

    def _recommendations(self, rows: LocalRows, n: int | None) -> list[list[Recommendation]]:
        rules, found = self._suggest(rows, n)
        made, choice = rules._distinct_recommendations(found)
        flat = [made[at] for at in choice.tolist()]
        starts = found.row.searchsorted(np.arange(rows.n_rows + 1)).tolist()
        return [flat[start:stop] for start, stop in pairwise(starts)]

    def plot(self, kind: Plot = "graph", ax: Any = None) -> Any:
        """Draw a "graph", "scatter" or "matrix" on matplotlib, and return the axes."""
        from wekapriori.write.pictures import draw

        return draw(self._listing(), kind, ax)

    def save(self, file: "str | PathLike[str]") -> None:
        """Write the rules, their bins and how their data was read, for `load_rules`."""
        replace_file(file, self._as_json())

    def _as_json(self) -> Iterator[str]:
        from wekapriori import saved

        self._check_room("saved rules", _BYTES_PER_SAVED_RULE * len(self))
        items = self._items
        sides = [side._store.build(side._ids, range(len(items)), list) for side in self._sides]
        columns = [*(itemsets.take(position) for itemsets, position in sides), self._count]
        columns += [side.count for side in self._sides]
        tallies, best_sellers = (
            {name: cast(Array, self._tally(name)) for name in self._tallies.by_name},
            self._tallies.best_sellers,
        )
        points = self._tallies.base_points
        return saved.as_json(
            saved.SavedRules(
                version=saved.SavedRules.NEWEST,
                is_shortlist=self._IS_SHORTLIST,
                n_rows=self.n_rows,
                n_tests=self.n_tests,
                settings=dict(self.settings),
                measures=self._measures,
                schema=items.schema,
                items=list(items.column_names) if items.are_baskets else [],
                labels=list(items.names) if items.catalogue.labels else [],
                columns=list(map(saved.SavedColumn.of, items.attributes)),
                rules=list(zip(*(column.tolist() for column in columns))),
                extras=[saved.SavedExtra.of(*extra) for extra in self.extras.items()],
                known_rows_serve=self._known_rows,
                tallies={n: tally.T.tolist() for n, tally in tallies.items() if n != "value"},
                values=tuple(self.value.tolist()) if "value" in tallies else None,
                base_points=None if points is None else tuple(points.tolist()),
                customer=self._tallies.customer,
                n_customers=self._tallies.n_customers,
                item_counts=() if best_sellers is None else tuple(best_sellers.tolist()),
            )
        )

    def to_pandas(self, flat: bool = False) -> "pandas.DataFrame":
        """A frame with mlxtend's column names and frozensets, and `count`.

        A `flat` one has the columns of the CSV export, with text in place of frozensets.
        """
        if flat:
            return self._flat_frame()
        self._check_room("data frame", len(self) * 100)
        counts = self._counts()
        numbers = {
            "antecedent support": counts.p / np.maximum(counts.n, 1),
            "consequent support": counts.q / np.maximum(counts.n, 1),
            **{name: getattr(self, name) for name in ("support", "confidence", "lift")},
            "representativity": np.ones(len(self)) * counts.n / self.n_rows,
            **{name: getattr(self, name) for name in ("leverage", "conviction")},
            "zhangs_metric": self.zhang,
            **{name: getattr(self, name) for name in ("jaccard", "certainty", "kulczynski")},
        }
        further = {name: getattr(self, name) for name in self._measures if name not in numbers}
        numbers |= {"count": self.count, **further, **self.extras}
        return self._frame(["antecedents", "consequents"], numbers)

    def _listing(self) -> Listing:
        def column(name: str, at: slice) -> Array:
            values: Array = (
                self.extras[name][at] if name in self.extras else getattr(self._view(at), name)
            )
            return values

        names = ("count", "premise_count", "consequence_count", *self._measures, *self.extras)
        sets = {
            name: (s._store, s._ids) for name, s in zip(("premise", "consequence"), self._sides)
        }
        numbers: dict[str, Callable[[slice], Array]] = {n: partial(column, n) for n in names}
        return Listing(
            len(self),
            sets,
            numbers,
            self._provenance() | {name: text for name, text in self.settings.items() if text},
            self._headline(),
            self._why_empty,
            self._known_rows == "all",
        )

    def _headline(self) -> list[str]:
        """Compared rules show each figure beside its old one."""
        if not {"old_count", "old_confidence", "old_lift"} <= self.extras.keys():
            return []
        pairs = [each for name in ("count", "confidence", "lift") for each in (f"old_{name}", name)]
        return list(dict.fromkeys([*pairs, *self._measures[len(measures.USUAL) :], *self.extras]))

    def _column(self, name: str) -> Array:
        return (
            getattr(self, name)
            if name in SHOWABLE and name not in self.extras
            else super()._column(name)
        )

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


def rules_of(source: RuleSource, block: RuleBlock, rows: Rows | None = None) -> Rules:
    """Without their `rows`, the rules are not to be tested."""
    premises = Itemsets(source.premises, block.premise)
    consequences = Itemsets(source.consequences, block.consequence)
    rules = Rules(premises, consequences, block.count_of_both)._compacted()
    return rules if rows is None else rules._tallied_on(rows)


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


def support_setting(count: int, n_rows: int) -> dict[str, str]:
    return {"minimum support": f"{count / n_rows:.4g} ({count:,} of {n_rows:,} rows)"}
