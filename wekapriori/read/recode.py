"""Turn a grid's cells into numbers, labels or choices, as a `Schema` says."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import cast

import numpy as np

from wekapriori.base import budget
from wekapriori.base.arrays import Array, taken
from wekapriori.base.data import Baskets, Column, Nominal, Numeric, Table
from wekapriori.base.items import Items
from wekapriori.base.names import as_known, name_of
from wekapriori.base.schema import ColumnSchema, Schema
from wekapriori.read import grammar
from wekapriori.read.cells import Cells
from wekapriori.read.columns import (
    as_labels,
    in_rising_order,
    is_among,
    labelled,
    reordered,
    respellings,
)
from wekapriori.read.grammar import NO_ITEMS
from wekapriori.read.grid import Grid
from wekapriori.read.marks import split_lists
from wekapriori.read.request import Request

# By column, or under None for the items of baskets: how often each word occurs; its new spelling.
WordCounts = dict[str | None, Counter[str]]
Spellings = Mapping[str | None, Mapping[str, str]]


class Recoder:
    def __init__(
        self, grid: Grid, schema: Schema, request: Request, spellings: Spellings | None
    ) -> None:
        """`spellings` are for one partition of many, which cannot tell the commonest by itself."""
        self._grid, self._schema, self._request, self._spellings = grid, schema, request, spellings
        self.word_counts: WordCounts = {}
        self.respelt: dict[str, str] = {}

    def columns(self, position: int, rows: Array | None = None) -> list[Column]:
        """One column in these rows, or by default in all; for choices, one for each of those."""
        grid, schema = self._grid, self._schema.columns[position]
        if declared := grid.declared(position):
            if schema.type == "code" and not schema.missing:
                declared = as_labels(declared)
            if schema.type is None or (schema.type == "code" and not schema.missing):
                whole = Table((declared,), grid.n_rows)
                return [*(whole if rows is None else whole.take(rows)).columns]
        if schema.type == "choices":
            return self._choices(position, rows)
        cells = grid.column(position)
        if schema.type in ("number", "date", "time"):
            numbers = grammar.in_style(*cells.values.examined, schema.decimal)
            if schema.missing:
                numbers = np.where(is_among(cells.values, schema.missing), np.nan, numbers)
            codes = taken(cells.codes, rows)
            return [Column(Numeric(schema.name, form=schema.type), numbers.take(codes))]
        cells = cells.distinct()
        labels = self.labels(schema.name, cells, schema)
        keeps_order = cells.values.is_declared and (rows is None or grid.is_declared)
        column = labelled(schema.name, labels, taken(cells.codes, rows), keeps_order)
        if grid.is_declared:
            return [column._replace(attribute=Nominal(schema.name, column.attribute.labels))]
        if schema.type == "code":
            return [reordered(column, in_rising_order(column.attribute.labels))]
        return [column]

    def labels(self, key: str | None, cells: Cells, schema: ColumnSchema) -> list[str | None]:
        """Each value's label in its one spelling, or None if it is missing."""
        values = cells.values
        texts = values.texts
        if schema.type == "indicator":
            numbers, traits = values.examined
            is_missing = np.isnan(numbers) & (traits & grammar.WORD == 0)
            spelt = zip(texts, numbers.tolist(), is_missing)
            texts = ["" if is_gone else name_of(number) or text for text, number, is_gone in spelt]
        words = {"", *schema.missing} if self._grid.is_declared else {"", "?", *schema.missing}
        if any(grammar.examine(word)[1] & grammar.NUMBER for word in schema.missing):
            words.update(values.take(np.flatnonzero(is_among(values, schema.missing))).texts)
        labels = [None if text in words else text for text in texts]
        spellings = self._spellings_of(key, labels, cells, schema)
        return [label and spellings.get(label, label) for label in labels] if spellings else labels

    def _spellings_of(
        self, key: str | None, labels: list[str | None], cells: Cells, schema: ColumnSchema
    ) -> Mapping[str, str]:
        """New data takes the spellings that its result knows, so that no row changes another's."""
        like, is_code = self._request.like, schema.type == "code" or self._schema.as_is
        if schema.type is None or self._grid.is_declared or (is_code and like is None):
            return {}
        if like is not None:
            words = list(filter(None, labels))
            known = like.without_labels.names if key is None else _labels_known(like, key)
            matches = zip(words, as_known(words, known, is_code))
            return {word: same for word, same in matches if same}
        if self._spellings is not None:
            return self._spellings.get(key, {})
        counts = self.word_counts[key] = Counter()
        for label, count in zip(labels, cells.counts().tolist()):
            if label and count:
                counts[label] += count
        spellings = respellings(counts)
        self.respelt |= spellings
        return spellings

    def _choices(self, position: int, rows: Array | None) -> list[Column]:
        """Like an item of baskets, each choice is there or missing."""
        schema, cells = self._schema.columns[position], self.listed_in(position)
        of_items = replace(schema, missing=(*schema.missing, *NO_ITEMS))
        names = [label or "" for label in self.labels(schema.name, cells, of_items)]
        chosen = Baskets.of(names, cast(Array, cells.rows), cells.codes, self._grid.n_rows)
        chosen = chosen if rows is None else chosen.take(rows)
        budget.Reservation("data", len(chosen) * len(chosen.names))
        is_chosen = np.zeros((len(chosen.names), len(chosen)), np.int8)
        is_chosen[chosen.items, chosen.rows()] = 1
        columns = [
            Column(Nominal(schema.name, (name,), zero=-1), row - 1)
            for name, row in zip(chosen.names, is_chosen)
            if row.any()
        ]
        return [*columns] or [Column(Nominal(schema.name, ()), np.full(len(chosen), -1, np.int8))]

    def listed_in(self, position: int) -> Cells:
        if self._grid.kind(position) == "lists":
            return self._grid.entries(position)
        separator = self._schema.columns[position].separator or ","
        return split_lists(self._grid.column(position), separator)


def _labels_known(items: Items, column: str) -> list[str]:
    """A column's labels, with those that only a condition such as plan!=basic names."""
    if items.schema.has_levels:
        return [n.removeprefix(f"{column}=") for n in items.names if n.startswith(f"{column}=")]
    alike = (a for a in items.attributes if a.name == column and not a.form)
    tests = (test for a in alike for condition in a.conditions for test in condition.tests)
    return [*items.labels_of(column), *(text for _, text in tests)]
