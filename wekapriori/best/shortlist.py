"""The shortlist, and what the two searches that make one have in common."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from wekapriori.base.arrays import Array, greatest_first
from wekapriori.base.items import Items
from wekapriori.base.names import as_list, printable
from wekapriori.base.store import FlatStore
from wekapriori.discretize import Binning
from wekapriori.mine.count.bitmaps import count_bits
from wekapriori.mine.count.rows import LocalRows
from wekapriori.options import BestOptions
from wekapriori.prepare import binning_for
from wekapriori.results.itemsets import Itemsets
from wekapriori.results.rules import Rules
from wekapriori.rules.measures import USUAL, least_count
from wekapriori.rules.value import excess_value
from wekapriori.write.text import as_text

LEAST_COUNT, _MAX_LENGTH = 3, 4
_FIRST_COLUMNS = (
    "premise_count",
    "count",
    "confidence",
    "estimated_confidence",
    "holdout_confidence",
    "lift",
)
_ONLY_IN_SENTENCES = ("expected_by_size", "holdout_premise_count", "holdout_count")


class Shortlist(Rules):
    """Rules in the order in which they were picked. `settings` says what was chosen."""

    _IS_SHORTLIST = True
    _why_empty = "Found nothing that is surely more than chance."
    _all_rules: Mapping[str, Any] = {}  # if it is empty, the options that list its candidates

    @property
    def new_rows(self) -> Array:
        """For each rule, the rows that hold both its sides and those of no earlier rule."""
        return self.extras["new_rows"]

    @property
    def estimated_confidence(self) -> Array:
        """With a target, the confidence that each rule can be expected to have on new rows."""
        return self.extras.get("estimated_confidence", np.full(len(self), np.nan))

    def _counted_on(self, rows: LocalRows) -> Self:
        return super()._counted_on(rows)._with_new_rows(rows)

    def _with_new_rows(self, rows: LocalRows) -> Self:
        covered_so_far = count_bits(np.bitwise_or.accumulate(rows.all_covers(self._members())))
        return self.with_columns(new_rows=np.diff(covered_so_far, prepend=0))

    def _ranked_by_value(self, rows: LocalRows) -> Self:
        """With the value that each rule has beyond chance, and in that order."""
        if rows.data.schema.value is None:
            return self
        rules, (r, p, q, n) = self.with_measures("value"), self._counts()
        expected = self.extras.get("expected_by_size", q / np.maximum(n, 1))
        excess = excess_value(rules.value, r, p, expected).round(6)
        ranked = rules.with_columns(excess_value=excess)[greatest_first(excess)]
        return ranked._with_new_rows(rows)

    def _headline(self) -> list[str]:
        names = dict.fromkeys([*_FIRST_COLUMNS, *self._measures[len(USUAL) :], *self.extras])
        known = {"premise_count", "count", *self._measures, *self.extras} - {*_ONLY_IN_SENTENCES}
        bounds = {name for name in known if name.endswith(("_low", "_high"))}
        known -= {name for name in bounds if f"holdout_{name}" in known}
        return super()._headline() or [name for name in names if name in known]

    def _repr_html_(self) -> str:
        from html import escape

        words = "".join(f"<li>{escape(text)}</li>" for text in self[:10].sentences())
        return f"{super()._repr_html_()}<ol>{words}</ol>"

    def __str__(self) -> str:
        keywords = "".join(f", {name}={value!r}" for name, value in self._all_rules.items())
        return self._text(f"wa.find_rules(data{keywords})")

    def _text(self, how_to_list: str) -> str:
        heading = "".join(f"{name}: {printable(text)}\n" for name, text in self.settings.items())
        if not len(self):
            advice = f"\nTo see all the rules, untested: {how_to_list}" * bool(self._all_rules)
            return f"{heading}\n{self._why_empty}{advice}"
        width = len(str(len(self)))
        words = "".join(f"{n:>{width}}. {text}\n" for n, text in enumerate(self.sentences(), 1))
        return f"{heading}\n{''.join(as_text(self._listing()))}\n{words}".strip("\n")


def shortlist_of(rows: LocalRows, premises: Array, consequences: Array) -> Shortlist:
    """The rules with these padded premises and these single items as consequences, counted."""
    uncounted = np.zeros(len(consequences), np.int64)
    first, second = (
        Itemsets(*FlatStore.of(rows.items, rows.n_rows, side, uncounted))
        for side in (premises, consequences[:, None])
    )
    shortlist = Shortlist(first, second, uncounted)
    shortlist._known_rows = "all"
    return shortlist._counted_on(rows)._with_evidence()


def given_count(options: BestOptions, n_rows: int) -> int | None:
    if options.min_support is None and options.min_count is None:
        return None
    return least_count(n_rows, options.min_support, options.min_count)


def longest_rule(options: BestOptions) -> int:
    return options.max_length or max(_MAX_LENGTH, len(as_list(options.require)) + 2)


def coarse_binning(options: BestOptions) -> Binning:
    method, bins = options.discretize or "frequency", options.bins
    return binning_for(options, method=method, bins=bins or 3, few_values=bins or 6)


def binning_settings(items: Items, binning: Binning) -> dict[str, str]:
    if all(a.cuts is None or a.name in binning.given for a in items.attributes):
        return {}
    bins = {} if binning.method == "mdl" else {"--bins": str(binning.bins)}
    return {"--discretize": binning.method, **bins}
