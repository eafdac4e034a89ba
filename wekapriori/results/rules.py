"""Rules as users get them: to count on other data, to recommend with, and to export."""

import warnings
from collections.abc import Iterable, Iterator
from copy import copy
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple, Self, cast

import numpy as np

from wekapriori.base import job
from wekapriori.base.arrays import Array, distinct_rows, greatest_first, slices
from wekapriori.base.data import Data, with_values
from wekapriori.base.errors import InputError, ReadingNotice, check_whole
from wekapriori.base.keywords import method_takes
from wekapriori.mine.count.rows import LocalRows, Rows
from wekapriori.options import HitRateOptions, Plot, ReadOptions, SuggestOptions
from wekapriori.read import Source
from wekapriori.results.collection import SMALL
from wekapriori.results.itemsets import Itemsets, read_for, rows_for
from wekapriori.results.measured import MeasuredRules
from wekapriori.results.measured import Rule as Rule
from wekapriori.results.tallies import Tallies
from wekapriori.rules import measures
from wekapriori.rules.customers import CustomerSums
from wekapriori.rules.family import Family
from wekapriori.rules.make import RuleBlock, RuleSource
from wekapriori.select import significant
from wekapriori.write.files import replace_file
from wekapriori.write.listing import provenance

if TYPE_CHECKING:
    from os import PathLike

    import pandas

    from wekapriori.results.recommend import HitRate, Suggestions


_BYTES_PER_SAVED_RULE = 700


class Recommendation(NamedTuple):
    item: str
    confidence: float  # for a best seller, its share of all baskets
    rule: Rule | None  # the best rule that suggests the item; None for a recommender's best seller


class Rules(MeasuredRules):
    """Rules with their measures, each an array. Index it by position, slice or boolean mask."""

    _IS_SHORTLIST = False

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
        outdated = dict.fromkeys(provenance(self._items.schema), "")
        rules.settings = outdated | provenance(loaded.schema)
        return rules

    @method_takes(ReadOptions)
    def compare(self, data: Source, options: ReadOptions) -> Self:
        """`evaluate`, beside the old figures and a test of the change in confidence."""
        new = self.evaluate(data, **options.given())
        old = {f"old_{name}": getattr(self, name) for name in ("count", "confidence", "lift")}
        p_change = self._p_change(new)
        corrected = significant.adjusted(p_change, "holm", len(self))
        if self._known_rows == "tests" and any((r.n_known < r.n_rows).any() for r in (self, new)):
            for name, each in (("old_known_confidence", self), ("known_confidence", new)):
                old[name] = measures.confidence(each._known_counts())  # what the test compares
        new = new.with_columns(**old, p_change=p_change, p_change_holm=corrected)
        before = {**self._provenance(), "rows": f"{self.n_rows:,}"}
        before = {f"old {name}": text for name, text in before.items()}
        new.settings = {**new.settings, "rows": f"{new.n_rows:,}", **before}
        return new

    def _p_change(self, new: Self) -> Array:
        (new if new._tallies.n_customers else self)._name_the_customers()
        both, has_known_rows = (self, new), self._known_rows != "nothing"
        counts = [each._known_counts() if has_known_rows else each._counts() for each in both]
        sums = [each._customer_sums() for each in both]
        if not any(sums):
            return significant.of_change(*counts)
        sides = ((c, s or CustomerSums.of_independent_rows(c)) for c, s in zip(counts, sums))
        return significant.of_change_by_customer(*sides)

    def _with_holdout(self, data: Data | None) -> Self:
        """A copy with columns for what the rules are on these rows, which are loaded already."""
        if data is None:
            return self
        checked = self.evaluate(data)
        ratios = [name for name in self._measures if name in measures.ON_KNOWN_ROWS]
        names = ("count", "premise_count", "confidence", "lift", *ratios)
        columns = {name: getattr(checked, name) for name in names}
        with warnings.catch_warnings(action="ignore", category=ReadingNotice):  # the same data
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
        lacking = {"customers", "value"} - rules._tallies.by_name.keys()
        rules._measures = tuple(name for name in self._measures if name not in lacking)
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
            data = read_for(self._sides, baskets, options, every_row=True)
            rest, hidden = hide_one_item(data, options.seed)
            _, found = self._suggest(self._rows_to_advise(rest), options.n)
            n = options.n or len(rest.names)
            return hit_rate(found, self._items, self._tallies.best_sellers, rest, hidden, n)

    def _rows_to_advise(self, data: Data) -> LocalRows:
        """A table may lack the columns that are to be suggested."""
        names, offered = self._items.column_names, self.consequences._used_columns()
        present = (at for at in offered if names[at] in data.column_names)
        return rows_for([self.premises], data, also=present)

    def _suggest(self, rows: LocalRows, n: int | None) -> "tuple[Self, Suggestions]":
        """The rules that can apply, best first, and what they suggest."""
        from wekapriori.results.points import Scorecards
        from wekapriori.results.recommend import suggest

        if (base_points := self._tallies.base_points) is not None:
            rules = self[self.premises._contains_any(np.flatnonzero(rows.item_counts))]
            rules = rules._view(greatest_first(rules.extras["points"]))
            premise, item = (side._members().reshape(-1) for side in rules._sides)
            ignored = self._items.numbers_of(rows.data.schema.ignored_items)
            base_points = base_points.copy()
            base_points[ignored[ignored >= 0]] = -np.inf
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
        tallies = {name: cast(Array, self._tally(name)) for name in self._tallies.by_name}
        best_sellers, points = self._tallies.best_sellers, self._tallies.base_points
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


def rules_of(source: RuleSource, block: RuleBlock, rows: Rows | None = None) -> Rules:
    """Without their `rows`, the rules are not to be tested."""
    premises = Itemsets(source.premises, block.premise)
    consequences = Itemsets(source.consequences, block.consequence)
    rules = Rules(premises, consequences, block.count_of_both)._compacted()
    return rules if rows is None else rules._tallied_on(rows)


def support_setting(count: int, n_rows: int) -> dict[str, str]:
    return {"minimum support": f"{count / n_rows:.4g} ({count:,} of {n_rows:,} rows)"}
