"""With a target: put the request to the search for `subgroups` or, in baskets, for
`associations`."""

from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from wekapriori.base import conditions
from wekapriori.base.arrays import padded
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
from wekapriori.best.associations import Associations
from wekapriori.best.chance import Judge, basket_sizes
from wekapriori.best.estimate import USUAL_SHRINKAGE, fitted_shrinkage, with_estimate
from wekapriori.best.shortlist import (
    LEAST_COUNT,
    Shortlist,
    binning_settings,
    coarse_binning,
    given_count,
    longest_rule,
    shortlist_of,
)
from wekapriori.best.subgroups import Discovery, Task, discover
from wekapriori.discretize import Binning
from wekapriori.discretize.conform import conform
from wekapriori.discretize.wording import FEW_VALUES, attributes_for
from wekapriori.mine.count.bitmaps import unpack
from wekapriori.mine.count.rows import LocalRows, local_rows
from wekapriori.options import BestOptions
from wekapriori.prepare import binned_rows
from wekapriori.rules.customers import independent_units
from wekapriori.rules.family import Family
from wekapriori.rules.known import may_have_blanks
from wekapriori.rules.search import RuleSearch
from wekapriori.rules.selectors import Selector, with_ranges
from wekapriori.write.text import percent

_MOST_LABELS = 30


def for_target(all_rows: Data, options: BestOptions) -> Shortlist:
    data = _with_known_target(all_rows, options)
    binning = coarse_binning(options)._replace(few_values=FEW_VALUES)
    rows, searched = _bin_named_columns(data, options, binning)
    target, require = options.target, options.require
    search = RuleSearch.by_name(rows, target, require, None, options.zero_as_missing)
    present = [label for label in search.labels or [] if rows.item_counts[label]]
    labels = sorted(sorted(present, key=lambda label: -rows.item_counts[label])[:_MOST_LABELS])

    if basket_sizes(data, options.zero_as_missing) is None or not labels:
        shortlist = _subgroups(data, searched, rows, search, labels, options)
        shortlist.settings = {
            "--max-length": str(longest_rule(options)),
            **(binning_settings(rows.items, binning) if options.discretize or options.bins else {}),
        }
    else:
        names = [rows.items.names[label] for label in labels]
        shortlist = _associations(data, binned_rows(data, binning), options.replace(target=names))
    if labels and not len(shortlist):
        shortlist = _second_look(shortlist, data, binned_rows(data, binning), options)

    n_left_out = len(all_rows) - len(data)
    left_out = f", and {n_left_out:,} left out as they lack the target" * bool(n_left_out)
    shortlist.settings = {
        "rows": f"{len(data):,}{left_out}",
        "target": _target_setting(rows, labels, len(present) - len(labels)),
        **{name: text for name, text in shortlist.settings.items() if name != "rows"},
    }
    return shortlist


def _subgroups(
    data: Data,
    searched: Data,
    rows: LocalRows,
    search: RuleSearch,
    labels: list[int],
    options: BestOptions,
) -> Shortlist:
    task = _task(searched, rows, search, labels, options)
    found = discover(searched, task, options.seed) if labels else Discovery([], 0, 0)
    shortlist, rows = _counted(found, data, rows.items, search.required, labels)
    premises, consequences = (side._members() for side in shortlist._sides)
    counts, judge = shortlist._counts(), Judge(rows)
    is_kept = judge.has_many_customers(premises, consequences.ravel(), counts, counts.q / counts.n)
    is_kept &= shortlist.count >= task.min_count  # a sample can misjudge a count
    shortlist = shortlist[is_kept][: options.num_rules]
    shortlist._family = Family(max(found.family_size, len(shortlist)))
    return shortlist._with_new_rows(rows)._ranked_by_value(rows)


def _associations(data: Data, rows: LocalRows, options: BestOptions) -> Shortlist:
    """With the estimates, for which the search runs again on a part of the rows."""
    shortlist = Associations(data, rows, options).shortlist()
    unit = independent_units(data)
    folds = np.random.default_rng(options.seed).permutation(len(data)).take(unit) % 3
    trials = [np.zeros((6, 0))]
    for fold in range(3 if len(data) < 3000 else 1) if len(shortlist) else ():
        seen, unseen = (folds != fold).nonzero()[0], (folds == fold).nonzero()[0]
        if len(seen) and len(unseen):
            found = Associations(data.take(seen), rows.take(seen), options).shortlist()
            (r, p, q, n), checked = found._counts(), found._counted_on(rows.take(unseen))._counts()
            trials.append(np.array([r, p, checked.r, checked.p, q / n, found.premises.length]))
    return with_estimate(shortlist, shortlist.premises.length, fitted_shrinkage(*np.hstack(trials)))


def _second_look(empty: Shortlist, data: Data, rows: LocalRows, options: BestOptions) -> Shortlist:
    """What is a finding without a target is one with it. If there is none, the list says why."""
    found = Associations(data, rows, options.replace(target=None)).shortlist()
    found = found[found.consequences._contains_any(rows.items.find_all(options.target))]
    if len(found):
        return with_estimate(found, found.premises.length, USUAL_SHRINKAGE)._with_new_rows(rows)
    Associations(data, rows, options).explain(empty)
    return empty


def _with_known_target(data: Data, options: BestOptions) -> Data:
    """The rows that have a value for the target, except where missing means absent."""
    about = [column_about(name, data.column_names) for name in as_list(options.target)]
    needed = [
        attribute.name
        for attribute in data.attributes
        if attribute.name in about and (attribute.labels is None or not attribute.missing_is_absent)
    ]
    schema = replace(data.schema, needs_values=tuple(needed))
    data = with_values(replace(data, schema=schema), needed)
    if not len(data):
        raise InputError(f"the target {shown(needed[0])} has no values")
    return data


def _bin_named_columns(
    data: Data, options: BestOptions, binning: Binning
) -> tuple[LocalRows, Data]:
    """Bin only the numbers that the user has cut or named; the search finds the others' thresholds.

    Returns the rows as items, in which those others have none, and the data to search.
    """
    items = options.names_in("target", "require")
    named = {*binning.given, *(column_about(item, data.column_names) for item in items)}
    free = () if options.discretize or options.bins else data.columns
    numeric = (column for column in free if isinstance(column.attribute, Numeric))
    unbinned = {c.attribute.name: c for c in numeric if c.attribute.name not in named}

    def without_items(column: Column) -> Column:
        name, nothing = column.attribute.name, np.broadcast_to(np.int8(-1), len(data))
        no_labels = Nominal(name, (), form=column.attribute.form)
        return Column(no_labels, nothing) if name in unbinned else column

    rows = binned_rows(with_columns(data, map(without_items, data.columns)), binning)
    columns = (unbinned.get(column.attribute.name, column) for column in rows.data.columns)
    return rows, with_columns(rows.data, columns)


def _task(
    data: Data, rows: LocalRows, search: RuleSearch, labels: list[int], options: BestOptions
) -> Task:
    is_target = unpack(rows.bitmaps(np.array(labels, int)), len(data))
    fixed = [*(search.labels or []), *search.required]
    columns = rows.items.columns_of(np.array(search.required, int))
    is_known = np.ones(len(data), bool)
    for at in columns.intersection(may_have_blanks(rows)):
        is_known &= data.columns[at].is_known(len(data))
    return Task(
        is_target,
        is_known,
        has_required=rows.hold_all(search.required),
        n_required=len(search.required),
        is_allowed=_Exclusions(data, rows.items, fixed, as_list(options.exclude)).allows,
        zero_is_absent=options.zero_as_missing,
        n_rules=options.num_rules * (1 if data.customers is None else 2),  # some will be habits
        min_count=given_count(options, len(data)) or LEAST_COUNT,
        max_selectors=longest_rule(options) - 1 - len(search.required),
    )


class _Exclusions:
    """No premise is about a target's or a required item's column, or implies what is excluded."""

    def __init__(self, data: Data, items: Items, fixed: list[int], excluded: list[Any]) -> None:
        self._data = data
        # Of barred columns and items
        self._names = {items.column_names[items.column[item]] for item in fixed}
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
        alike = (c for c in self._conditions if condition.tests and c.column == condition.column)
        barred = (Selector(each, selector.column).holds(self._data) for each in alike)
        return not any((selector.holds(self._data) <= rows).all() for rows in barred)


def _counted(
    found: Discovery, data: Data, items: Items, required: tuple[int, ...], labels: list[int]
) -> tuple[Shortlist, LocalRows]:
    """The subgroups as rules on all rows. Each of their conditions becomes an item."""
    premises = [with_ranges([s.condition for s in rule.selectors]) for rule in found.subgroups]
    if not items.are_baskets:
        attributes = (*items.attributes, *attributes_for(chain(*premises), items.attributes))
        items = Items.of_attributes(tuple(dict.fromkeys(attributes)), items.schema)
    found_items = ([items.find(str(each))[0] for each in premise] for premise in premises)
    members = padded([[*required, *premise] for premise in found_items])
    consequences = np.array([labels[rule.label] for rule in found.subgroups], int)
    used = items.columns_of(np.append(members, consequences))
    rows = local_rows(conform(data, items, used), items)
    n_selectors = np.array([len(rule.selectors) for rule in found.subgroups])
    shortlist = shortlist_of(rows, members, consequences)
    return with_estimate(shortlist, n_selectors, found.shrinkage), rows


def _target_setting(rows: LocalRows, labels: list[int], n_unsearched: int) -> str:
    names, supports = rows.items.names, rows.item_counts / rows.n_rows
    shares = [f"{names[label]} ({percent(supports[label])})" for label in labels]
    text = ", ".join(shares[:10]) + ", ..." * (len(shares) > 10)
    return text + f"; {n_unsearched:,} rarer labels were not searched" * bool(n_unsearched)
