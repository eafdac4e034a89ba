"""An algorithm's steps and the rules that are tried, as a textbook shows them."""

from typing import Any

import numpy as np

from wekapriori.base.items import Items
from wekapriori.base.keywords import takes
from wekapriori.classroom.growth import fp_growth
from wekapriori.classroom.passes import apriori_passes
from wekapriori.classroom.rules import rules_tried
from wekapriori.options import ExplainOptions
from wekapriori.prepare import binned_rows, binning_for, job_for, loaded
from wekapriori.read import Source
from wekapriori.rules.measures import least_count


class Explanation(list[Any]):
    """The steps. `str` shows them, and then the rules that are tried."""

    min_count: int
    min_confidence: float
    _items: Items
    _text: str

    def __str__(self) -> str:
        return self._text


@takes(ExplainOptions)
def explain(data: Source, options: ExplainOptions) -> Explanation:
    """A list of Apriori's passes, each with its `merged`, `pruned` and `frequent` itemsets.

    For FP-growth it has a step for each `item`, with its `pattern_base` and conditional `tree`.
    """
    with job_for(options):
        rows = binned_rows(loaded(data, options), binning_for(options))
        count = least_count(rows.n_rows, options.min_support, options.min_count)
        zeros = rows.items.zeros() if options.zero_as_missing else np.zeros(0, int)
        show = fp_growth if options.method == "fpgrowth" else apriori_passes
        items = np.setdiff1d(np.arange(len(rows.items)), zeros)
        steps, sections, frequent = show(rows, count, items, options.max_length)
    rules = rules_tried(frequent, options.min_confidence)
    explanation = Explanation(steps)
    explanation.min_count, explanation.min_confidence = count, options.min_confidence
    opening = f"An itemset is frequent if {count:,} of the {rows.n_rows:,} rows hold it."
    explanation._text = "\n\n".join([opening, *sections, *rules])
    explanation._items = rows.items
    return explanation
