"""The shortlist, and what the two searches that make one have in common."""

from typing import Self

import numpy as np

from wekapriori.base.arrays import Array
from wekapriori.base.data import Baskets, Data, Nominal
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
from wekapriori.rules.measures import USUAL, least_count, log_likelihood_gain, p_value_of_gain
from wekapriori.write.text import as_text

LEAST_COUNT, _MAX_LENGTH = 3, 4
# How many rules as good may be expected by chance: for the first on a list, and for later ones.
FALSE_RULES_FIRST, FALSE_RULES_LATER = 0.02, 1.0
_FIRST_COLUMNS = (
    "premise_count",
    "count",
    "confidence",
    "estimated_confidence",
    "holdout_confidence",
    "lift",
)
_ONLY_IN_SENTENCES = ("expected_by_size", "holdout_premise_count")


class Shortlist(Rules):
    """Rules in the order in which they were picked. `settings` says what was chosen."""

    _IS_SHORTLIST = True
    _WHY_EMPTY = "Found nothing: no rule is stronger than chance would make it."

    @property
    def new_rows(self) -> Array:
        """For each rule, the rows that hold both its sides and those of no earlier rule."""
        return self.extras["new_rows"]

    @property
    def estimated_confidence(self) -> Array:
        """With a target, the confidence that each rule can be expected to have on new rows."""
        return self.extras.get("estimated_confidence", np.full(len(self), np.nan))

    def _counted_on(self, rows: LocalRows) -> Self:
        covered_so_far = count_bits(np.bitwise_or.accumulate(rows.all_covers(self._members())))
        return super()._counted_on(rows).with_columns(new_rows=np.diff(covered_so_far, prepend=0))

    def _headline(self) -> list[str]:
        names = dict.fromkeys([*_FIRST_COLUMNS, *self._measures[len(USUAL) :], *self.extras])
        known = {"premise_count", "count", *self._measures, *self.extras} - {*_ONLY_IN_SENTENCES}
        return super()._headline() or [name for name in names if name in known]

    def _repr_html_(self) -> str:
        from html import escape

        words = "".join(f"<li>{escape(text)}</li>" for text in self[:10].sentences())
        return f"{super()._repr_html_()}<ol>{words}</ol>"

    def __str__(self) -> str:
        heading = "".join(f"{name}: {printable(text)}\n" for name, text in self.settings.items())
        if not len(self):
            return f"{heading}\n{self._WHY_EMPTY}"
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
    return Shortlist(first, second, uncounted)._counted_on(rows)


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


def p_value_of_excess(hits: Array, covered: Array, expected: Array, n_rows: int) -> Array:
    """A likelihood-ratio test of whether the `covered` rows have over the expected share of hits.

    The expected share was estimated from all rows, the covered ones too, which hides some of the
    excess. The finite-population correction makes up for that, within a limit.
    """
    gain = log_likelihood_gain(hits, covered, expected)
    return p_value_of_gain(gain / np.maximum(1 - covered / n_rows, 0.3))
