"""The last step of reading: keep the rows that meet the conditions, and leave out ignored items."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from wekapriori.base import conditions
from wekapriori.base.arrays import Array, distinct, positions_in
from wekapriori.base.conditions import Condition
from wekapriori.base.data import Baskets, Column
from wekapriori.base.errors import InputError, shown, unknown_name
from wekapriori.base.names import spelling_key
from wekapriori.base.schema import Schema
from wekapriori.read.columns import reordered
from wekapriori.read.request import Request


def meets_condition(condition: Condition, columns: Sequence[Column], n_rows: int) -> Array:
    """Where a condition holds. A column of choices is several, of which any may have the label."""
    if len(columns) == 1:
        return columns[0].meets(condition, n_rows)
    has_any = np.any([column.is_known(n_rows) for column in columns], axis=0)
    (operator, label), *_ = condition.tests
    equal = Condition(condition.column, (("=" if condition.is_equality else operator, label),))
    has_it = np.any([column.meets(equal, n_rows) for column in columns], axis=0)
    return has_any & ~has_it if operator == "!=" else has_it


def no_row_left(condition: Condition, columns: Sequence[Column], request: Request) -> InputError:
    if request.saved and condition in request.saved.conditions:
        return InputError(
            f"the rules were found with `where={str(condition)!r}`, which leaves no row here; give "
            f"another `where` for {shown(condition.column)}, or `where=''` to count all rows"
        )
    labels = [label for column in columns for label in column.attribute.labels or ()]
    if labels and condition.tests[0][0] == "=" and not condition.holds_for_labels(labels).any():
        return unknown_name(f"{shown(condition.column)} of", condition.tests[0][1], labels)
    return InputError(f"no row is left by `where={str(condition)!r}`")


def without_items(column: Column, ignored: Sequence[str]) -> Column:
    """The column without the labels that items such as plan=basic name."""
    labels = column.attribute.labels
    parsed = (conditions.parse(item, [column.attribute.name]) for item in ignored)
    tests = list(filter(None, parsed))
    if not (labels and tests):
        return column
    is_ignored = np.any([test.holds_for_labels(labels) for test in tests], axis=0)
    return reordered(column, [label for label, goes in zip(labels, is_ignored) if not goes])


def narrowed_baskets(
    baskets: Baskets,
    schema: Schema,
    request: Request,
    n_left_out: dict[Condition, int],
    notes: list[str],
) -> Baskets:
    """Those that hold the required items, without the ignored ones. Adds to the last arguments."""
    for condition in (condition for condition in schema.conditions if not condition.tests):
        required = _items_called(condition.column, baskets, request)
        if not required and not request.is_partition:
            if request.like:
                raise no_row_left(condition, [], request)
            raise unknown_name("item", condition.column, baskets.names)
        holders = distinct(baskets.rows()[np.isin(baskets.items, required)])
        n_left_out[condition], baskets = len(baskets) - len(holders), baskets.take(holders)
    ignored = set(chain(*(_items_called(word, baskets, request) for word in schema.ignored_items)))
    if ignored:
        if baskets.catalogue.labels:  # new data may come without its labels
            ids = sorted({baskets.names[item] for item in ignored} - {*schema.ignored_items})
            schema = replace(schema, ignored_items=(*schema.ignored_items, *ids))
        kept = np.setdiff1d(np.arange(len(baskets.names)), [*ignored])
        names = tuple(baskets.names[item] for item in kept.tolist())
        baskets = baskets.renumbered(names, positions_in(kept, len(baskets.names)))
    elif schema.ignored_items and not (request.like or schema.is_declared or request.is_partition):
        known = [*baskets.names, *(column.name for column in schema.columns)]
        notes.append(str(unknown_name("item or column", schema.ignored_items[0], known)))
    return replace(baskets, schema=schema)


def _items_called(word: str, baskets: Baskets, request: Request) -> list[int]:
    """By its id or, failing that, by its label."""
    names, catalogue = baskets.names, baskets.catalogue
    if (like := request.like) and like.catalogue.labels and (known := like.item(word)) is not None:
        word = like.column_names[known]
    if word not in names and catalogue.labels:
        ids = {id for id, label in catalogue.labels if word in (label, f"{label} ({id})")}
        return [item for item, name in enumerate(names) if name in ids]
    if word in names:
        return [names.index(word)]
    key = spelling_key(word)
    return [item for item, name in enumerate(names) if len(name) > 2 and spelling_key(name) == key]
