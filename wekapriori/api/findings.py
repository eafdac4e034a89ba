"""The two searches behind `best_rules`, from loaded rows to a shortlist."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from wekapriori.api.prepare import Front, column_of
from wekapriori.base import conditions
from wekapriori.base.arrays import Array
from wekapriori.base.catalog import FlatCatalog
from wekapriori.base.conditions import Condition
from wekapriori.base.data import Baskets, Binned, Column, Data, Nominal, Numeric, Table, with_values
from wekapriori.base.errors import InputError, shown
from wekapriori.base.items import Items
from wekapriori.base.names import as_list, name_of
from wekapriori.discretize.conform import conform
from wekapriori.discretize.wording import FEW_VALUES, of_conditions
from wekapriori.mine.count.bitmaps import unpack
from wekapriori.mine.count.rows import LocalRows
from wekapriori.results import Itemsets, Shortlist
from wekapriori.rules.family import Family
from wekapriori.rules.search import RuleSearch
from wekapriori.rules.terms import Term, merged
from wekapriori.select import associations, causes
from wekapriori.select.restating import restates
from wekapriori.write.sentences import percent

_MOST_LABELS = 30


class Request(NamedTuple):
    front: Front
    n_rules: int
    required: list[Any]
    excluded: list[Any]
    zero_as_missing: bool
    min_count: int | None
    max_length: int


def without_target(data: Data, request: Request) -> Shortlist:
    rows = request.front.bin(data)
    sizes = _sizes(rows.data, request.zero_as_missing)
    if sizes is not None:
        rows = LocalRows(_as_baskets(rows).take(sizes.argsort(kind="stable")), rows.items)
    items = rows.items
    search = RuleSearch.by_name(
        rows, None, request.required, request.excluded, request.zero_as_missing
    )
    candidates, count, length = associations.search_candidates(
        search, request.min_count, request.max_length, sizes is not None
    )
    expected = rows.item_counts.take(candidates.consequence) / rows.n_rows
    if sizes is not None:
        expected = np.maximum(
            expected, associations.expected_by_size(rows, np.sort(sizes), candidates)
        )
    is_sound = associations.is_no_accident(candidates, expected, rows.n_rows)
    candidates, expected = candidates.take(is_sound), expected[is_sound]

    column = np.append(
        [data.names.index(name) for name in items.column_names] if isinstance(data, Table) else [],
        -1,
    ).astype(int)
    restating: list[str] = []

    @cache
    def say_the_same(first: int, second: int) -> bool:
        if not isinstance(data, Table) or sizes is not None or not restates(data, first, second):
            return False
        restating.append(f"{data.names[first]} and {data.names[second]}")
        return True

    def is_finding(leader: int) -> Array:
        may_stay = np.ones(len(candidates.r), bool)
        if isinstance(data, Table):
            of_item = column.take(np.append(items.column, -1))
            premises, consequence = (
                of_item.take(candidates.premises),
                of_item.take(candidates.consequence),
            )
            for own in premises[leader][premises[leader] >= 0].tolist():
                if say_the_same(*sorted((own, int(consequence[leader])))):
                    for a, b in ((own, consequence[leader]), (consequence[leader], own)):
                        may_stay &= ~((premises == a).any(axis=1) & (consequence == b))
        return may_stay

    picks = associations.pick(rows, candidates, expected, request.n_rules, is_finding)
    shortlist = _shortlist(rows, candidates.premises[picks], candidates.consequence[picks])
    shortlist.family = Family(int(max(candidates.n_like_it.max(initial=0), len(picks))))
    settings = {"rows": f"{len(data):,}", "--min-count": str(count), "--max-length": str(length)}
    if restating:
        settings["left out, as one restates the other"] = "; ".join(restating)
    shortlist.settings = settings | _binning(items, request.front)
    return shortlist if sizes is None else shortlist.with_columns(expected_by_size=expected[picks])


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
    sizes = _sizes(searched, request.zero_as_missing)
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
    shortlist = _shortlist(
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
        **(_binning(items, front) if has_fixed_bins else {}),
    }
    return shortlist


def _shortlist(rows: LocalRows, premises: Array, consequence: Array) -> Shortlist:
    uncounted = np.zeros(len(consequence), np.int64)
    first, second = (
        Itemsets(*FlatCatalog.of(rows.items, rows.n_rows, side, uncounted))
        for side in (premises, consequence[:, None])
    )
    return Shortlist(first, second, uncounted).counted_on(rows)


def _binning(items: Items, front: Front) -> dict[str, str]:
    binning = front.binning
    if all(a.cuts is None or a.name in binning.given for a in items.attributes):
        return {}
    return {"--discretize": binning.method} | (
        {} if binning.method == "mdl" else {"--bins": str(binning.bins)}
    )


def _sizes(data: Data, zero_as_missing: bool) -> Array | None:
    """Each row's number of items, where a missing value means that an item is absent."""
    if isinstance(data, Baskets):
        return np.diff(data.starts)
    marks = [
        (column, attribute)
        for column in data.columns
        if isinstance(attribute := column.attribute, Nominal)
        and len(attribute.labels) <= 1 + zero_as_missing
    ]
    if len(marks) < max(0.8 * len(data.columns), 10):
        return None
    sizes = np.zeros(len(data), np.int32)
    for column, attribute in marks:
        is_present = np.arange(len(attribute.labels)) != (attribute.zero if zero_as_missing else -1)
        sizes[column.cells_with(np.append(is_present, False), len(data))[0]] += 1
    return sizes


def _as_baskets(rows: LocalRows) -> Baskets:
    """With the same item numbers, and so that they can be put in any order."""
    if isinstance(rows.data, Baskets):
        return rows.data
    row, item = rows.occurrences(np.arange(len(rows.items)))
    starts = np.append(0, np.bincount(row, minlength=rows.n_rows).cumsum())
    return Baskets(rows.items.names, starts, item.take(row.argsort(kind="stable")))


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
