"""The items of binned data: their numbers and their names."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from wekapriori.base import conditions
from wekapriori.base.arrays import Array, distinct
from wekapriori.base.catalogue import NO_CATALOGUE, Catalogue
from wekapriori.base.data import Binned, Nominal, column_named
from wekapriori.base.errors import unknown_name
from wekapriori.base.names import Names, as_list, name_of, printable
from wekapriori.base.schema import DECLARED_TABLE, Schema


@dataclass(frozen=True, eq=False, repr=False)
class Items:
    """Items are numbered in Weka's order: by column, then by label.

    Baskets have no `attributes`; each of their items counts as a column with the one label 0.
    The column's name is the item's id, which is also its name unless the catalogue has labels.
    """

    column_names: tuple[str, ...]
    attributes: tuple[Nominal, ...] = ()
    schema: Schema = DECLARED_TABLE  # that of the data
    catalogue: Catalogue = NO_CATALOGUE

    @classmethod
    def of(cls, data: Binned) -> "Items":
        return cls(data.names, data.attributes, data.schema, data.catalogue)

    @classmethod
    def of_attributes(
        cls, attributes: tuple[Nominal, ...], schema: Schema = DECLARED_TABLE
    ) -> "Items":
        return cls(tuple(attribute.name for attribute in attributes), attributes, schema)

    def __len__(self) -> int:
        return int(self.starts[-1])

    def __reduce__(self) -> tuple[type["Items"], tuple[Any, ...]]:
        return Items, (self.column_names, self.attributes, self.schema, self.catalogue)

    @property
    def are_baskets(self) -> bool:
        return not self.attributes

    @cached_property
    def starts(self) -> Array:
        """Each column's first item, and lastly the number of items."""
        if self.are_baskets:
            return np.arange(len(self.column_names) + 1)
        return np.cumsum([0, *(len(attribute.labels) for attribute in self.attributes)])

    @cached_property
    def column(self) -> Array:
        """Each item's column."""
        return np.arange(len(self.column_names)).repeat(np.diff(self.starts))

    @cached_property
    def names(self) -> tuple[str, ...]:
        if self.are_baskets:
            ids = self.column_names
            return self.catalogue.names_of(ids) if self.catalogue.labels else ids
        return tuple(name for attribute in self.attributes for name in attribute.item_names)

    @cached_property
    def values(self) -> tuple[object, ...]:
        """The items as the user gave them: whole numbers where they were such."""
        if not (self.are_baskets and self.schema.has_integers) or self.catalogue.labels:
            return self.names
        return tuple(int(n) if re.fullmatch(r"0|-?[1-9]\d*", n) else n for n in self.names)

    @cached_property
    def without_labels(self) -> "Items":
        return Items(self.column_names, self.attributes, self.schema)

    @cached_property
    def printed_names(self) -> tuple[str, ...]:
        return tuple(map(printable, self.names))

    def in_column(self, column: int) -> Array:
        return np.arange(self.starts[column], self.starts[column + 1])

    def by_column(self, counts: Array) -> Array:
        """The sum of the counts of each column's items."""
        return np.bincount(self.column, counts, len(self.column_names))

    def pair(self, item: int) -> tuple[str, str]:
        """A table's item as its column's name and its label."""
        attribute = self.attributes[self.column[item]]
        return attribute.name, attribute.labels[item - self.starts[self.column[item]]]

    def labels_of(self, column: str) -> list[str]:
        """The labels that a column is known to have. Conditions on it do not count."""
        alike = (a for a in self.attributes if a.name == column and not (a.conditions or a.form))
        return [label for attribute in alike for label in attribute.labels]

    def zeros(self) -> Array:
        """The items that -Z drops. Baskets have none: an absent item is no item."""
        columns = zip(self.starts.tolist(), self.attributes)
        return np.array([start + a.zero for start, a in columns if a.labels and a.zero >= 0], int)

    def item(self, value: object) -> int | None:
        """The item that a user's value names."""
        exact = self._number.get(value) if isinstance(value, str) else None
        return self._number.get(name_of(value) or "") if exact is None else exact

    def numbers_of(self, values: Iterable[object]) -> Array:
        """The item that each value names, or -1."""
        return np.array([-1 if at is None else at for at in map(self.item, values)], np.int32)

    def numbers_by_pair(self) -> dict[tuple[str, str], int]:
        return {self.pair(item): item for item in range(len(self))}

    def find(self, value: object) -> Array:
        """The item of that name, all items of that column, or those that imply that condition."""
        if (item := self.item(value)) is not None:
            return np.array([item])
        condition = conditions.parse(str(name_of(value)), [a.name for a in self.attributes])
        if condition and (item := self.item(str(condition))) is not None:
            return np.array([item])
        if self.schema.has_levels and value in self.schema.named("mined"):
            return np.flatnonzero([name.startswith(f"{value}=") for name in self.names])
        if (position := column_named(self.column_names, value)) is not None:
            alike = self._columns_called(self.column_names[position])
            return np.concatenate([*map(self.in_column, alike)])
        if condition:
            columns = self._columns_called(condition.column)
            found = [
                self.in_column(at)[_implying(self.attributes[at], condition)] for at in columns
            ]
            if any(map(len, found)) or not condition.is_equality:
                return np.concatenate(found)
        raise unknown_name("item or column", str(name_of(value)), (*self.column_names, *self.names))

    def _columns_called(self, name: str) -> list[int]:
        """Several, where each of a column's conditions is an attribute of its own."""
        return [at for at, column in enumerate(self.column_names) if column == name]

    def columns_of(self, members: Array) -> set[int]:
        """The columns that some padded itemsets have items of."""
        return set(self.column.take(distinct(members[members >= 0])).tolist())

    def find_all(self, names: Names) -> Array:
        return distinct(np.concatenate([np.zeros(0, int), *map(self.find, as_list(names))]))

    @cached_property
    def _number(self) -> dict[str, int]:
        """Each item by its name; also by that name as it is typed and as it is printed."""
        exact = {name: item for item, name in enumerate(self.names)}
        odd = [name for name in exact if not (name.isascii() and name.isprintable())]
        forms = {str(form(name)): exact[name] for name in odd for form in (name_of, printable)}
        return (self.without_labels._number if self.catalogue.labels else {}) | forms | exact


def _implying(attribute: Nominal, condition: conditions.Condition) -> Array:
    """Which of a column's labels hold only where the condition does."""
    if attribute.form is None:
        if attribute.conditions:
            return np.zeros(len(attribute.labels), bool)
        return condition.holds_for_labels(attribute.labels)
    if attribute.cuts is not None:
        edges = np.array([-np.inf, *attribute.cuts, np.inf])
        ends = np.stack([np.nextafter(edges[:-1], np.inf), edges[1:]], axis=1)
    else:
        ends = np.array([_ends(label, attribute.form) for label in attribute.conditions])
    return np.asarray(condition.holds_for_numbers(ends.reshape(-1, 2), attribute.form).all(axis=1))


def _ends(condition: conditions.Condition, form: Any) -> tuple[float, float]:
    """The least and the greatest number for which it holds."""
    bound = {operator: conditions.value_of(text, form) or 0 for operator, text in condition.tests}
    if "=" in bound:
        return bound["="], bound["="]
    return float(np.nextafter(bound.get(">", -np.inf), np.inf)), bound.get("<=", np.inf)
