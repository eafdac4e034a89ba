"""Open saved rules."""

import os
from collections.abc import Sequence

import numpy as np

from wekapriori.base import job
from wekapriori.base.arrays import Array, padded
from wekapriori.base.items import Items
from wekapriori.base.store import FlatStore
from wekapriori.best.shortlist import Shortlist
from wekapriori.results.itemsets import Itemsets
from wekapriori.results.rules import Rules
from wekapriori.rules.family import Family
from wekapriori.rules.measures import MEASURES, USUAL
from wekapriori.saved import SavedRules, load_saved, require


def load_rules(file: str | os.PathLike[str]) -> Rules:
    """The rules that `Rules.save` wrote, in this release or an earlier one."""
    with job.running():
        return load_saved(file, SavedRules, _rules)


def _rules(saved: SavedRules) -> Rules:
    attributes = tuple(column.attribute() for column in saved.columns)
    names = tuple(attribute.name for attribute in attributes) or tuple(saved.items)
    items = Items(names, attributes, saved.schema)
    premises, consequences, *counts = zip(*saved.rules) if saved.rules else [()] * 5
    r, p, q = np.array(counts, np.int64)
    require(
        (r <= np.minimum(p, q)).all() and (np.maximum(p, q) <= saved.n_rows).all(),
        "a count is wrong",
    )
    require(USUAL.keys() <= set(saved.measures) <= MEASURES.keys(), "a measure is unknown")

    def side(itemsets: Sequence[list[int]], counts: Array) -> Itemsets:
        members = padded(itemsets)
        require(members.max(initial=-1) < len(items), "an item is unknown")
        return Itemsets(*FlatStore.of(items, saved.n_rows, members, counts))

    rules = (Shortlist if saved.is_shortlist else Rules)(
        side(premises, p), side(consequences, q), r
    )
    rules.settings, rules._measures, rules._family = (
        saved.settings,
        saved.measures,
        Family(saved.n_tests),
    )
    return rules.with_columns(**{extra.name: extra.column() for extra in saved.extras})
