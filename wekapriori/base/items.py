"""The items of binned data: their numbers and their names."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from wekapriori.base.arrays import Array, distinct
from wekapriori.base.data import Baskets, Binned, Nominal, column_named
from wekapriori.base.errors import unknown_name
from wekapriori.base.names import Names, as_list, name_of, printable


@dataclass(frozen=True, eq=False, repr=False)
class Items:
    """Items are numbered in Weka's order: by column, then by label.

    Baskets have no `attributes`; each of their items counts as a column with the one label 0.
    """

    column_names: tuple[str, ...]
    attributes: tuple[Nominal, ...] = ()
    reading: Mapping[str, Any] = field(default_factory=dict)  # that of the data

    @classmethod
    def of(cls, data: Binned) -> "Items":
        return cls(data.names, () if isinstance(data, Baskets) else data.attributes, data.reading)

    @classmethod
    def of_attributes(cls, attributes: tuple[Nominal, ...]) -> "Items":
        return cls(tuple(attribute.name for attribute in attributes), attributes)

    def __len__(self) -> int:
        return int(self.starts[-1])

    def __reduce__(self) -> tuple[type["Items"], tuple[Any, ...]]:
        return Items, (self.column_names, self.attributes, self.reading)  # not what is cached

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
            return self.column_names
        return tuple(f"{a.name}={label}" for a in self.attributes for label in a.labels)

    @cached_property
    def printed_names(self) -> tuple[str, ...]:
        return tuple(map(printable, self.names))

    def in_column(self, column: int) -> Array:
        return np.arange(self.starts[column], self.starts[column + 1])

    def pair(self, item: int) -> tuple[str, str]:
        """A table's item as its column's name and its label."""
        attribute = self.attributes[self.column[item]]
        return attribute.name, attribute.labels[item - self.starts[self.column[item]]]

    def zeros(self) -> Array:
        """The items that -Z drops. Baskets have none: an absent item is no item."""
        columns = zip(self.starts.tolist(), self.attributes)
        return np.array([start + a.zero for start, a in columns if a.labels and a.zero >= 0], int)

    def item(self, value: object) -> int | None:
        """The item that a user's value names."""
        exact = self._number.get(value) if isinstance(value, str) else None
        return self._number.get(name_of(value) or "") if exact is None else exact

    def find(self, value: object) -> Array:
        """The item of that name, or all items of the column of that name."""
        if (item := self.item(value)) is not None:
            return np.array([item])
        if (column := column_named(self.column_names, value)) is not None:
            return self.in_column(column)
        raise unknown_name("item or column", str(name_of(value)), (*self.column_names, *self.names))

    def find_all(self, names: Names) -> Array:
        return distinct(np.concatenate([np.zeros(0, int), *map(self.find, as_list(names))]))

    @cached_property
    def _number(self) -> dict[str, int]:
        """Each item by its name; also by that name as it is typed and as it is printed."""
        exact = {name: item for item, name in enumerate(self.names)}
        odd = [name for name in exact if not (name.isascii() and name.isprintable())]
        forms = {str(form(name)): exact[name] for name in odd for form in (name_of, printable)}
        return forms | exact
