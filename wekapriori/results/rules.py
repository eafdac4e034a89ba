"""A collection of rules."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Self, Unpack, get_args

import numpy as np

from wekapriori.base import job, threads
from wekapriori.base.arrays import Array, slices
from wekapriori.base.data import Data, with_values
from wekapriori.base.errors import (
    InputError,
    check_choice,
    check_fraction,
    check_whole,
    shown,
)
from wekapriori.base.items import Items
from wekapriori.base.names import Names, name_of, printable
from wekapriori.base.options import Correction, FurtherMeasure, Plot, SortKey
from wekapriori.mine.count.rows import LocalRows
from wekapriori.read import ReadOptions, Source, load_like
from wekapriori.read.settings import listed
from wekapriori.results.collection import SMALL, Collection
from wekapriori.results.itemsets import Itemsets, rows_for
from wekapriori.rules import measures
from wekapriori.rules.family import Family
from wekapriori.rules.make import RuleBlock, RuleSource
from wekapriori.select import redundant, significant
from wekapriori.write.sentences import sentences
from wekapriori.write.sheet import Sheet

if TYPE_CHECKING:
    from os import PathLike

    import pandas

    from wekapriori.results.advice import HitRate, Recommendation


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
    def values(rules: "Rules") -> Array:
        measure, result = measures.MEASURES[name], np.empty(len(rules))

        def fill(block: slice) -> None:
            result[block] = measure(rules.counts(block))

        with job.running(*rules.limits):
            for _ in threads.in_parallel(fill, slices(len(rules), 2**16)):
                pass
        return result

    return property(values, doc=f"Each rule's {name.replace('_', ' ')}.")


class Rules(Collection[Rule]):
    """Rules with their measures, each an array. Index it by position, slice or boolean mask."""

    _NOUN = "rule"
    _WHY_EMPTY = "No rule reached the settings above. Try a lower support or confidence."

    def __init__(self, premises: Itemsets, consequences: Itemsets, count: Array) -> None:
        self.premises, self.consequences, self._count = premises, consequences, count
        self.limits, self.family = premises.limits, Family(len(count))
        self.extras: dict[str, Array] = {}  # further columns, such as p_value
        self.settings: Mapping[str, str] = {}  # how the rules were found
        self.measures = tuple(measures.USUAL)  # those that are shown and exported

    @classmethod
    def of(cls, source: RuleSource, block: RuleBlock) -> Self:
        sides = (
            Itemsets(source.premises, block.premise),
            Itemsets(source.consequences, block.consequence),
        )
        return cls(*sides, block.count_of_both)._standing_alone()

    @property
    def items(self) -> Items:
        return self.premises.items

    @property
    def n_rows(self) -> int:
        return self.consequences.n_rows

    def members(self) -> Array:
        """The items of both sides together, in the flat form."""
        return np.hstack([side.members() for side in self._sides])

    def __len__(self) -> int:
        return len(self._count)

    @property
    def count(self) -> Array:
        """The number of rows that hold both sides."""
        return self._count.astype(np.int64)

    @property
    def premise_count(self) -> Array:
        return self.premises.count

    @property
    def consequence_count(self) -> Array:
        return self.consequences.count

    @property
    def support(self) -> Array:
        return self._count / self.n_rows

    confidence, lift = _measure("confidence"), _measure("lift")
    leverage, conviction = _measure("leverage"), _measure("conviction")
    odds_ratio, relative_risk = _measure("odds_ratio"), _measure("relative_risk")
    odds_ratio_low, odds_ratio_high = _measure("odds_ratio_low"), _measure("odds_ratio_high")
    relative_risk_low = _measure("relative_risk_low")
    relative_risk_high = _measure("relative_risk_high")
    kulczynski, imbalance = _measure("kulczynski"), _measure("imbalance")
    jaccard, zhang, certainty = _measure("jaccard"), _measure("zhang"), _measure("certainty")

    def with_measures(self, names: Names) -> Self:
        """A copy that also shows and exports these measures; the ratios with their intervals."""
        rules = copy(self)
        for name in (word.replace("-", "_") for word in listed(names)):
            check_choice("measures", name, SortKey)
            own = [n for n in measures.MEASURES if n in (name, f"{name}_low", f"{name}_high")]
            rules.measures = tuple(dict.fromkeys([*rules.measures, *own]))
        return rules

    def sentences(self) -> list[str]:
        """Each rule in words: what holds, in how many of how many cases, against what base rate."""
        return list(sentences(self.sheet()))

    def counts(self, at: slice = slice(None)) -> measures.Counts:
        """The four counts behind every measure."""
        p, q = (side.catalog.counts.take(side.ids[at]) for side in self._sides)
        return measures.Counts(self._count[at], p, q, self.n_rows)

    def sort(self, by: Names = "confidence", *, descending: bool | Sequence[bool] = True) -> Self:
        """A copy sorted by one or more columns; ties by count, then by the premise."""
        keys = listed(by, self.extras)
        shown = self.with_measures([key for key in keys if key in get_args(FurtherMeasure)])
        return shown._sorted(keys, descending)

    def simpler_confidence(self) -> Array:
        """For each rule, the best confidence of these with its consequence and fewer items."""
        catalog, sides = self.premises.catalog, (self.premises.ids, self.consequences.ids)
        with job.running(*self.limits):
            return redundant.best_of_simpler(catalog, *sides, self.confidence)

    def is_redundant(self) -> Array:
        """A mask of the rules that are no more confident than a simpler one among these."""
        return self.simpler_confidence() >= self.confidence

    def non_redundant(self) -> Self:
        return self[~self.is_redundant()]

    @property
    def n_tests(self) -> int:
        """How many rules the search could have returned. Filtering does not change it."""
        with job.running(*self.limits):
            return self.family.size

    def p_values(self, correction: Correction = "none", n_tests: int | None = None) -> Array:
        """Fisher's one-sided exact test, corrected by holm, bonferroni or bh for `n_tests` rules.

        By default those are all that the search could have returned.
        """
        check_whole("n_tests", n_tests, least=len(self))
        self.check_room("significance test", len(self) * 100)
        n_tests = len(self) if correction == "none" else n_tests or max(self.n_tests, len(self))
        with job.running(*self.limits):
            p_values = significant.fisher(self.counts())
        return significant.adjusted(p_values, correction, float(n_tests))

    def significant(
        self, alpha: float = 0.01, correction: Correction = "holm", n_tests: int | None = None
    ) -> Self:
        """The rules whose adjusted p-value is at most `alpha`, with it as the column p_value."""
        check_fraction("alpha", alpha)
        p_values = self.p_values(correction, n_tests)
        return self.with_columns(p_value=p_values)[p_values <= alpha]

    def with_columns(self, **columns: object) -> Self:
        """A copy with further columns of numbers, truth values or text, one value for each rule.

        They follow the rules through sorting and exports.
        """
        rules = copy(self)
        added = {name: _as_column(name, values, len(self)) for name, values in columns.items()}
        rules.extras = {**self.extras, **added}
        return rules

    def matches(self, data: Source, **options: Unpack[ReadOptions]) -> Array:
        """A boolean array, rows by rules: where each premise holds."""
        return self.premises.matches(data, **options)

    def evaluate(self, data: Source, **options: Unpack[ReadOptions]) -> Self:
        """The same rules, counted on other rows, which are read and binned as their own were."""
        with job.running(*self.limits):
            loaded = load_like(data, self.items, options)
            loaded = with_values(loaded, self.items.reading.get("needs_values", ()))
            if not len(loaded):
                raise InputError("no row has a value for the rules' target")
            return self.counted_on(rows_for(self._sides, loaded))

    def compare(self, data: Source, **options: Unpack[ReadOptions]) -> Self:
        """`evaluate`, beside the old figures and a test of the change in confidence."""
        new = self.evaluate(data, **options)
        old = {f"old_{name}": getattr(self, name) for name in ("count", "confidence", "lift")}
        p_change = significant.of_change(self.counts(), new.counts())
        corrected = significant.adjusted(p_change, "holm", len(self))
        new = new.with_columns(**old, p_change=p_change, p_change_holm=corrected)
        new.settings = {"rows": f"{new.n_rows:,}", "old rows": f"{self.n_rows:,}"}
        return new

    def with_holdout(self, data: Data | None) -> Self:
        """A copy with columns for what the rules are on these rows, which are loaded already."""
        if data is None:
            return self
        checked = self.evaluate(data)
        names = ("count", "premise_count", "confidence", "lift")
        return self.with_columns(**{f"holdout_{name}": getattr(checked, name) for name in names})

    def counted_on(self, rows: LocalRows) -> Self:
        rules = copy(self)
        rules.premises, rules.consequences = (side.counted_on(rows) for side in self._sides)
        counts = [rows.count(self.view(part).members()) for part in slices(len(self), 2**18)]
        rules._count = np.concatenate([np.zeros(0, np.int64), *counts])
        rules.extras, rules.settings = {}, {}
        if not all(np.all(new == old) for new, old in zip(rules.counts(), self.counts())):
            rules.family = Family(len(self))  # on new rows, just these rules are put to the test
        return rules

    def recommend(self, basket: Iterable[object], n: int | None = 10) -> "list[Recommendation]":
        """The items that the rules suggest for one basket, by their best rule's confidence."""
        from wekapriori.results import advice

        return advice.as_lists(advice.suggest(self, advice.one_basket(basket, self.items), n))[0]

    def recommend_all(
        self, baskets: Source, n: int | None = 10, **options: Unpack[ReadOptions]
    ) -> "list[list[Recommendation]]":
        """For each basket of any source, what `recommend` gives."""
        from wekapriori.results import advice

        with job.running(*self.limits):
            data = load_like(baskets, self.items, options, every_row=True)
            return advice.as_lists(advice.suggest(self, advice.rows_of(self, data), n))

    def hit_rate(
        self, baskets: Source, n: int = 10, *, seed: int = 1, **options: Unpack[ReadOptions]
    ) -> "HitRate":
        """Hide one item of each basket, and see how often it is among `n` suggestions."""
        from wekapriori.results import advice

        with job.running(*self.limits):
            return advice.hit_rate(self, load_like(baskets, self.items, options), n, seed)

    def plot(self, kind: Plot = "graph", ax: Any = None) -> Any:
        """Draw a "graph", "scatter" or "matrix" on matplotlib, and return the axes."""
        from wekapriori.write.pictures import draw

        return draw(self.sheet(), kind, ax)

    def save(self, file: "str | PathLike[str]") -> None:
        """Write the rules, their bins and how their data was read, for `load_rules`."""
        from wekapriori.results.saving import save_rules

        save_rules(self, file)

    def to_pandas(self) -> "pandas.DataFrame":
        """A frame with mlxtend's column names and frozensets, and `count`."""
        self.check_room("data frame", len(self) * 100)
        numbers = {
            "antecedent support": self.premises.support,
            "consequent support": self.consequences.support,
            **{name: getattr(self, name) for name in ("support", "confidence", "lift")},
            "representativity": np.ones(len(self)),  # no row is left out for its missing values
            **{name: getattr(self, name) for name in ("leverage", "conviction")},
            "zhangs_metric": self.zhang,
            **{name: getattr(self, name) for name in ("jaccard", "certainty", "kulczynski")},
        }
        further = {name: getattr(self, name) for name in self.measures if name not in numbers}
        numbers |= {"count": self.count, **further, **self.extras}
        return self._frame(["antecedents", "consequents"], numbers)

    def sheet(self) -> Sheet:
        def column(name: str, at: slice) -> Array:
            values: Array = (
                self.extras[name][at] if name in self.extras else getattr(self.view(at), name)
            )
            return values

        names = ("count", "premise_count", "consequence_count", *self.measures, *self.extras)
        sets = {
            name: (s.catalog, s.ids) for name, s in zip(("premise", "consequence"), self._sides)
        }
        numbers: dict[str, Callable[[slice], Array]] = {n: partial(column, n) for n in names}
        return Sheet(len(self), sets, numbers, self.settings, self._headline(), self._WHY_EMPTY)

    def _headline(self) -> list[str]:
        """Compared rules show each figure beside its old one."""
        if not {"old_count", "old_confidence", "old_lift"} <= self.extras.keys():
            return []
        pairs = [own for name in ("count", "confidence", "lift") for own in (f"old_{name}", name)]
        return list(dict.fromkeys([*pairs, *self.measures[len(measures.USUAL) :], *self.extras]))

    def _column(self, name: str) -> Array:
        return getattr(self, name) if name in measures.MEASURES else super()._column(name)

    @property
    def _sides(self) -> list[Itemsets]:
        return [self.premises, self.consequences]

    def _standing_alone(self, up_to: float = SMALL) -> Self:
        if len(self) > up_to:
            return self
        rules = self.view(np.arange(len(self)))  # a slice would keep its whole array alive
        rules.premises, rules.consequences = (side._standing_alone(up_to) for side in rules._sides)
        return rules

    def view(self, positions: Array | slice) -> Self:
        rules = copy(self)
        rules.premises, rules.consequences = (side.view(positions) for side in self._sides)
        rules._count = self._count[positions]
        rules.extras = {name: values[positions] for name, values in self.extras.items()}
        return rules

    def _members(self) -> Iterator[Rule]:
        numbers = [getattr(self, name).tolist() for name in Rule.__match_args__[2:]]
        return map(Rule, self.premises.names(), self.consequences.names(), *numbers)

    def _tie_keys(self) -> list[Array]:
        ranks = [side.catalog.ranks(side.ids) for side in self._sides]
        return [self._count.max(initial=0) - self._count, *ranks]


def _as_column(name: str, values: object, length: int) -> Array:
    taken = (*Rule.__match_args__, *measures.MEASURES, "antecedents", "consequents")
    if name in taken:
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
