"""With a target: put the user's request to the search for `subgroups`, and count what it finds."""

from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from wekapriori.base import conditions
from wekapriori.base.arrays import Array, padded
from wekapriori.base.conditions import Condition
from wekapriori.base.data import (
    Column,
    Data,
    Nominal,
    Numeric,
    column_about,
    with_columns,
    with_values,
)
from wekapriori.base.errors import InputError, shown
from wekapriori.base.items import Items
from wekapriori.base.names import as_list, name_of
from wekapriori.best.shortlist import (
    LEAST_COUNT,
    Shortlist,
    basket_sizes,
    binning_settings,
    coarse_binning,
    given_count,
    longest_rule,
    shortlist_of,
)
from wekapriori.best.subgroups import Discovery, Task, discover, shrunk_confidence
from wekapriori.discretize import Binning
from wekapriori.discretize.conform import conform
from wekapriori.discretize.wording import FEW_VALUES, attributes_for
from wekapriori.mine.count.bitmaps import unpack
from wekapriori.mine.count.rows import LocalRows, local_rows
from wekapriori.options import BestOptions
from wekapriori.prepare import binned_rows
from wekapriori.rules.family import Family
from wekapriori.rules.search import RuleSearch
from wekapriori.rules.selectors import Selector, with_ranges
from wekapriori.write.text import percent

_MOST_LABELS = 30


def for_target(all_rows: Data, options: BestOptions) -> Shortlist:
    data = _with_known_target(all_rows, options)
    binning = coarse_binning(options)._replace(few_values=FEW_VALUES)
    rows, searched = _bin_named_columns(data, options, binning)
    search = RuleSearch.by_name(
        rows, options.target, options.require, None, options.zero_as_missing
    )
    present = [label for label in search.labels or [] if rows.item_counts[label]]
    labels = sorted(sorted(present, key=lambda label: -rows.item_counts[label])[:_MOST_LABELS])

    task = _task(searched, rows, search, labels, options)
    found = discover(searched, task, options.seed) if labels else Discovery([], 0, 0)
    shortlist = _counted(found, data, rows.items, search.required, labels)
    shortlist = shortlist[shortlist.count >= task.min_count]  # which a sample can misjudge

    shortlist._family = Family(max(found.family_size, len(shortlist)))
    n_left_out = len(all_rows) - len(data)
    shortlist.settings = {
        "rows": f"{len(data):,}"
        + f", and {n_left_out:,} left out as they lack the target" * bool(n_left_out),
        "target": _target_setting(rows, labels, len(present) - len(labels)),
        "--max-length": str(longest_rule(options)),
        **(binning_settings(rows.items, binning) if options.discretize or options.bins else {}),
    }
    return shortlist


def _with_known_target(data: Data, options: BestOptions) -> Data:
    """The rows that have a value for the target, except where missing means absent."""
    about = [column_about(name, data.column_names) for name in as_list(options.target)]
    needed = [
        attribute.name
        for attribute in (() if options.zero_as_missing else data.attributes)
        if attribute.name in about and (attribute.labels is None or len(attribute.labels) > 1)
    ]
    data = with_values(
        replace(data, schema=replace(data.schema, needs_values=tuple(needed))), needed
    )
    if not len(data):
        raise InputError(f"the target {shown(needed[0])} has no values")
    return data


def _bin_named_columns(
    data: Data, options: BestOptions, binning: Binning
) -> tuple[LocalRows, Data]:
    """Bin only the numbers that the user has cut or named; the search finds the others' thresholds.

    Returns the rows as items, in which those others have none, and the data to search.
    """
    named = {
        column_about(name, data.column_names) for name in options.names_in("target", "require")
    }
    unbinned = {
        column.attribute.name: column
        for column in (() if options.discretize or options.bins else data.columns)
        if isinstance(column.attribute, Numeric)
        and column.attribute.name not in {*named, *binning.given}
    }

    def without_items(column: Column) -> Column:
        name, nothing = column.attribute.name, np.broadcast_to(np.int8(-1), len(data))
        return (
            Column(Nominal(name, (), form=column.attribute.form), nothing)
            if name in unbinned
            else column
        )

    rows = binned_rows(with_columns(data, map(without_items, data.columns)), binning)
    columns = (unbinned.get(column.attribute.name, column) for column in rows.data.columns)
    return rows, with_columns(rows.data, columns)


def _task(
    data: Data, rows: LocalRows, search: RuleSearch, labels: list[int], options: BestOptions
) -> Task:
    is_target = unpack(rows.bitmaps(np.array(labels, int)), len(data))
    fixed = [*(search.labels or []), *search.required]
    return Task(
        is_target,
        _base_rates(is_target, basket_sizes(data, options.zero_as_missing)),
        has_required=rows.hold_all(search.required),
        n_required=len(search.required),
        is_allowed=_Exclusions(data, rows.items, fixed, as_list(options.exclude)).allows,
        zero_is_absent=options.zero_as_missing,
        n_rules=options.num_rules,
        min_count=given_count(options, len(data)) or LEAST_COUNT,
        max_selectors=longest_rule(options) - 1 - len(search.required),
    )


def _base_rates(is_target: Array, sizes: Array | None) -> Array:
    """Each label's share of all rows or, for baskets, of those of each row's size."""
    if sizes is None:
        return np.broadcast_to(is_target.mean(axis=1, keepdims=True), is_target.shape)
    n_of_size = np.maximum(np.bincount(sizes), 1)
    shares = [(np.bincount(sizes, is_hit) / n_of_size).take(sizes) for is_hit in is_target]
    return np.array(shares).reshape(is_target.shape)


class _Exclusions:
    """No premise is about a target's or a required item's column, or implies what is excluded."""

    def __init__(self, data: Data, items: Items, fixed: list[int], excluded: list[Any]) -> None:
        self._data = data
        self._names = {
            items.column_names[items.column[item]] for item in fixed
        }  # of barred columns and items
        self._conditions: list[Condition] = []  # about numbers that have no bins
        for name in excluded:
            condition = conditions.parse(str(name_of(name)), data.column_names)
            if condition and not items.attributes[data.names.index(condition.column)].labels:
                self._conditions.append(condition)
                continue
            self._names.update(items.names[item] for item in items.find(name).tolist())
            self._names.add(str(condition or column_about(name, data.column_names) or name))

    def allows(self, selector: Selector) -> bool:
        condition = selector.condition
        if condition.column in self._names or str(condition) in self._names:
            return False
        return not condition.tests or not any(
            (
                selector.holds(self._data) <= Selector(excluded, selector.column).holds(self._data)
            ).all()
            for excluded in self._conditions
            if excluded.column == condition.column
        )


def _counted(
    found: Discovery, data: Data, items: Items, required: tuple[int, ...], labels: list[int]
) -> Shortlist:
    """The subgroups as rules on all rows. Each of their conditions becomes an item."""
    premises = [with_ranges([s.condition for s in rule.selectors]) for rule in found.subgroups]
    if not items.are_baskets:
        attributes = (*items.attributes, *attributes_for(chain(*premises), items.attributes))
        items = Items.of_attributes(tuple(dict.fromkeys(attributes)), items.schema)
    members = padded(
        [[*required, *(items.find(str(c))[0] for c in premise)] for premise in premises]
    )
    consequences = np.array([labels[rule.label] for rule in found.subgroups], int)
    used = items.columns_of(np.append(members, consequences))
    shortlist = shortlist_of(local_rows(conform(data, items, used), items), members, consequences)
    estimate = shrunk_confidence(
        shortlist.count,
        shortlist.premise_count,
        shortlist.consequence_count / len(data),
        np.array([len(rule.selectors) for rule in found.subgroups]),
        found.shrinkage,
    )
    return shortlist.with_columns(estimated_confidence=estimate)


def _target_setting(rows: LocalRows, labels: list[int], n_unsearched: int) -> str:
    shares = [
        f"{rows.items.names[i]} ({percent(rows.item_counts[i] / rows.n_rows)})" for i in labels
    ]
    text = ", ".join(shares[:10]) + ", ..." * (len(shares) > 10)
    return text + f"; {n_unsearched:,} rarer labels were not searched" * bool(n_unsearched)
