"""A shortlist for a target, with thresholds of its own."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from wekapriori.api.findings.request import Request, basket_sizes, binning_settings, shortlist_of
from wekapriori.api.prepare import column_of
from wekapriori.base import conditions
from wekapriori.base.arrays import Array
from wekapriori.base.conditions import Condition
from wekapriori.base.data import Baskets, Binned, Column, Data, Nominal, Numeric, Table, with_values
from wekapriori.base.errors import InputError, shown
from wekapriori.base.items import Items
from wekapriori.base.names import as_list, name_of
from wekapriori.discretize.conform import conform
from wekapriori.discretize.wording import FEW_VALUES, of_conditions
from wekapriori.mine.count.bitmaps import unpack
from wekapriori.mine.count.rows import LocalRows
from wekapriori.results import Shortlist
from wekapriori.rules.family import Family
from wekapriori.rules.search import RuleSearch
from wekapriori.rules.terms import Term, merged
from wekapriori.select import associations, causes
from wekapriori.write.sentences import percent

_MOST_LABELS = 30


def for_target(data: Data, request: Request, has_fixed_bins: bool, seed: int) -> Shortlist:
    front, targets, n_rows = request.front, as_list(request.front.target), len(data)
    about = [column_of(name, data.names) for name in targets] if isinstance(data, Table) else []
    needed = (
        []
        if request.zero_as_missing or isinstance(data, Baskets)
        else [
            a.name
            for a in data.attributes
            if a.name in about and (a.labels is None or len(a.labels) > 1)
        ]
    )
    data = with_values(replace(data, reading={**data.reading, "needs_values": needed}), needed)
    if not len(data):
        raise InputError(f"the target {shown(needed[0])} has no values")

    # Only the columns that the user has cut or named are binned; the others get thresholds.
    named = {
        *about,
        *front.binning.given,
        *(column_of(name, data.names) for name in request.required),
    }
    is_open = (
        [
            isinstance(a, Numeric) and not has_fixed_bins and a.name not in named
            for a in data.attributes
        ]
        if isinstance(data, Table)
        else []
    )
    rows = front.with_binning(few_values=FEW_VALUES).bin(_without_numbers(data, is_open))
    search = RuleSearch.by_name(rows, targets, request.required, [], request.zero_as_missing)
    labels = [label for label in search.labels or [] if rows.item_counts[label]]
    labels = sorted(sorted(labels, key=lambda label: -rows.item_counts[label])[:_MOST_LABELS])
    searched = _with_numbers(rows.data, data, is_open)
    is_target = unpack(rows.bitmaps(np.array(labels, int)), len(data))
    sizes = basket_sizes(searched, request.zero_as_missing)
    question = causes.Question(
        is_target,
        _base_rates(is_target, sizes),
        unpack(next(rows.covers(np.array([search.required], int)))[1][0], len(data)),
        _allowed(
            searched, rows.items, [*(search.labels or []), *search.required], request.excluded
        ),
        request.zero_as_missing,
        request.n_rules,
        request.min_count or associations.LEAST_COUNT,
        request.max_length - 1 - len(search.required),
        bool(search.required),
    )
    found = causes.find_causes(searched, question, seed) if labels else causes.Causes([], 0, 0)

    premises = [merged([term.condition for term in rule.terms]) for rule in found.rules]
    items = _with_conditions(rows.items, [c for premise in premises for c in premise], data)
    members = np.full((len(premises), request.max_length), -1)
    for row, premise in zip(members, premises):
        own = [*search.required, *(items.item(str(condition)) for condition in premise)]
        row[: len(own)] = own
    consequence = np.array([labels[rule.label] for rule in found.rules], int)
    used = np.append(members[members >= 0], consequence)
    shortlist = shortlist_of(
        LocalRows(conform(data, items, set(items.column[used].tolist())), items),
        members,
        consequence,
    )
    n_terms = np.array([len(rule.terms) for rule in found.rules])
    base_rate = shortlist.consequence_count / len(data)
    estimate = causes.estimate(
        shortlist.count, shortlist.premise_count, base_rate, n_terms, found.caution
    )
    shortlist = shortlist.with_columns(estimated_confidence=estimate)
    shortlist = shortlist[shortlist.count >= question.min_count]  # which a sample can misjudge

    shares = [f"{items.names[i]} ({percent(rows.item_counts[i] / len(data))})" for i in labels]
    n_unsearched = int(np.count_nonzero(rows.item_counts[search.labels])) - len(labels)
    shortlist.family = Family(max(found.n_possible, len(shortlist)))
    shortlist.settings = {
        "rows": f"{len(data):,}"
        + (
            f", and {n_rows - len(data):,} left out as they lack the target"
            if len(data) < n_rows
            else ""
        ),
        "target": ", ".join(shares[:10])
        + (", ..." if len(shares) > 10 else "")
        + (f"; {n_unsearched:,} rarer labels were not searched" if n_unsearched else ""),
        "--max-length": str(request.max_length),
        **(binning_settings(items, front) if has_fixed_bins else {}),
    }
    return shortlist


def _base_rates(is_target: Array, sizes: Array | None) -> Array:
    """Each label's share of all rows or, for baskets, of those of each row's size."""
    if sizes is None:
        return np.broadcast_to(is_target.mean(axis=1, keepdims=True), is_target.shape)
    n_of_size = np.maximum(np.bincount(sizes), 1)
    return np.array(
        [(np.bincount(sizes, own) / n_of_size).take(sizes) for own in is_target]
    ).reshape(is_target.shape)


def _without_numbers(data: Data, is_open: list[bool]) -> Data:
    """Columns that will get thresholds have no items yet."""
    if isinstance(data, Baskets):
        return data
    nothing = np.broadcast_to(np.int8(-1), len(data))
    columns = [
        Column(Nominal(c.attribute.name, (), form=c.attribute.form), nothing) if own else c
        for c, own in zip(data.columns, is_open)
    ]
    return replace(data, columns=tuple(columns))


def _with_numbers(binned: Binned, data: Data, is_open: list[bool]) -> Data:
    if isinstance(binned, Baskets) or isinstance(data, Baskets):
        return binned
    numbers = {column.attribute.name: column for column, own in zip(data.columns, is_open) if own}
    return Table(
        tuple(numbers.get(column.attribute.name, column) for column in binned.columns), len(data)
    )


def _allowed(
    data: Data, items: Items, fixed: list[int], excluded: list[Any]
) -> Callable[[Term], bool]:
    """No term is about the column of a target or a required item, or implies what is excluded."""
    barred = {items.column_names[items.column[item]] for item in fixed}
    tests: list[Condition] = []
    for name in excluded:
        condition = (
            conditions.parse(str(name_of(name)), data.names) if isinstance(data, Table) else None
        )
        if condition and items.item(name) is None and name not in data.names:
            tests.append(condition)
        elif isinstance(data, Table) and condition is None:
            items.find(name)  # which names the nearest, if there is no such column
            barred.add(str(column_of(name, data.names)))
        else:
            barred.update(items.names[item] for item in items.find(name).tolist())
    for test in (test for test in tests if items.attributes[data.names.index(test.column)].labels):
        barred.update(items.names[item] for item in items.find(str(test)).tolist())

    def is_allowed(term: Term) -> bool:
        if term.condition.column in barred or str(term.condition) in barred:
            return False
        own = [
            test for test in tests if test.column == term.condition.column and term.condition.tests
        ]
        return not own or not any(
            str(test) == str(term.condition)
            or (
                isinstance(data, Table)
                and isinstance(data.attributes[term.column], Numeric)
                and (term.holds(data) <= Term(test, term.column).holds(data)).all()
            )
            for test in own
        )

    return is_allowed


def _with_conditions(items: Items, used: list[Condition], data: Data) -> Items:
    """The items, and a column of its own for each condition that is not yet one."""
    if isinstance(data, Baskets):
        return items
    form = {attribute.name: attribute.form for attribute in data.attributes}
    new = [c for c in dict.fromkeys(used) if items.item(str(c)) is None]
    attributes = (*items.attributes, *(of_conditions(c.column, [c], form[c.column]) for c in new))
    return replace(Items.of_attributes(attributes), reading=items.reading)
