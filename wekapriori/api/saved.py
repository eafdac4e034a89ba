"""Open saved rules."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from wekapriori.base import job
from wekapriori.base.arrays import Array, padded
from wekapriori.base.catalogue import Catalogue
from wekapriori.base.items import Items
from wekapriori.base.store import FlatStore
from wekapriori.best.shortlist import Shortlist
from wekapriori.results.itemsets import Itemsets
from wekapriori.results.measured import SHOWABLE
from wekapriori.results.rules import Rules
from wekapriori.results.tallies import Tallies
from wekapriori.rules.customers import CustomerSums
from wekapriori.rules.family import Family
from wekapriori.rules.measures import USUAL
from wekapriori.saved import SavedRules, load_saved, require


def load_rules(file: str | os.PathLike[str]) -> Rules:
    """The rules that `Rules.save` wrote, in this release or an earlier one."""
    with job.running():
        return load_saved(file, SavedRules, _rules)


def _rules(saved: SavedRules) -> Rules:
    attributes = tuple(column.attribute() for column in saved.columns)
    names = tuple(attribute.name for attribute in attributes) or tuple(saved.items)
    require(len(saved.labels) in (0, len(names)), "an item has no label")
    catalogue = Catalogue(dict.fromkeys(zip(names, saved.labels), 1), {}, {})
    items = Items(names, attributes, saved.schema, catalogue)
    premises, consequences, *counts = zip(*saved.rules) if saved.rules else [()] * 5
    r, p, q = np.array(counts, np.int64)
    are_possible = (r <= np.minimum(p, q)) & (np.maximum(p, q) <= saved.n_rows)
    require(are_possible.all(), "a count is wrong")
    require(USUAL.keys() <= set(saved.measures) <= {*SHOWABLE}, "a measure is unknown")

    def side(itemsets: Sequence[list[int]], counts: Array) -> Itemsets:
        members = padded(itemsets)
        require(members.max(initial=-1) < len(items), "an item is unknown")
        return Itemsets(*FlatStore.of(items, saved.n_rows, members, counts))

    kind = Shortlist if saved.is_shortlist else Rules
    rules = kind(side(premises, p), side(consequences, q), r)
    rules.settings, rules._measures = saved.settings, saved.measures
    rules._family = Family(saved.n_tests)
    rules._tallies, rules._known_rows = _tallies(saved, r, len(items)), saved.known_rows_serve
    return rules.with_columns(**{extra.name: extra.column() for extra in saved.extras})


def _tallies(saved: SavedRules, r: Array, n_items: int) -> Tallies:
    by_name: dict[str, Any] = {n: np.array(each, np.int64).T for n, each in saved.tallies.items()}
    widths = {"known": 3, "customers": len(CustomerSums._fields)}
    require(all(by_name[n].shape == (len(r), widths[n]) for n in by_name), "a tally is wrong")
    if "known" in by_name:
        p, q, n = by_name["known"].T
        require(((r <= np.minimum(p, q)) & (p + q - r <= n)).all(), "a count is wrong")
    has_customers = "customers" in by_name
    are_whole = has_customers == bool(saved.n_customers) >= ("customers" in saved.measures)
    require(are_whole, "the customers are wrong")
    require(len(saved.item_counts) in (0, n_items), "an item has no count")
    if saved.values is not None or "value" in saved.measures:
        by_name["value"] = np.array(saved.values, float).reshape(len(r), 1)
    if saved.base_points is not None:
        are_pairs = all(len(rule[0]) == len(rule[1]) == 1 for rule in saved.rules)
        has_points = any(each.name == "points" and each.is_real for each in saved.extras)
        is_whole = len(saved.base_points) == len(saved.item_counts) == n_items
        require(are_pairs and has_points and is_whole, "the points are wrong")
    best_sellers = np.array(saved.item_counts) if saved.item_counts else None
    base_points = None if saved.base_points is None else np.array(saved.base_points)
    return Tallies(by_name, saved.customer, saved.n_customers, best_sellers, base_points)
