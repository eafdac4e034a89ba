"""How the user asked for the data to be read, and what the job needs of it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from wekapriori.base.data import column_named
from wekapriori.base.errors import unknown_name
from wekapriori.base.items import Items
from wekapriori.base.names import Names, as_list, name_of
from wekapriori.options import Layout

MAX_COLUMNS = 1_000_000

_FOR_ANY_FORM = ("encoding", "item_names", "missing", "decimal", "as_is", "nominal", "where")
_FOR_THE_SAME_FORM = ("layout", "basket", "item", "header", "ignore")


class Settings(NamedTuple):
    layout: Layout | None = None
    basket: Names = None
    item: Names = None
    header: bool | None = None
    sheet: str | None = None
    ignore: Names = None
    nominal: Names = None
    where: Names = None
    missing: Names = None
    decimal: str | None = None
    as_is: bool = False
    encoding: str = "utf-8"
    item_names: Iterable[object] | None = None

    needs_table: bool = False
    keeps_zeros: bool = False  # absence matters, so a sheet of 0 and 1 is a table
    spoken_of: tuple[object, ...] = ()  # classes, targets and the like, which are never ids
    like: Items | None = None  # other data is read as that of these items was
    every_row: bool = False  # also those of separators alone, so that output lines up with input

    @classmethod
    def of(cls, keywords: Mapping[str, Any]) -> "Settings":
        return cls(**{name: keywords[name] for name in cls._fields if name in keywords})

    @classmethod
    def like_those_of(cls, items: Items, given: Mapping[str, Any], every_row: bool) -> "Settings":
        remembered = ("encoding", "item_names", "missing", "as_is")
        own = {name: items.reading[name] for name in remembered if name in items.reading}
        is_table = not items.are_baskets
        return cls(**(own | dict(given)))._replace(
            like=items, every_row=every_row, needs_table=is_table, keeps_zeros=is_table
        )

    def checked(self) -> "Settings":
        return self if self.item_names is None else self._replace(item_names=list(self.item_names))

    def remembered(self) -> dict[str, Any]:
        return {
            name: getattr(self, name) for name in (*_FOR_ANY_FORM, *_FOR_THE_SAME_FORM, "sheet")
        }

    def recalling(self, is_same_form: bool) -> "Settings":
        """With what was given for the model's data, if this data has its form."""
        own: Any = self.like.reading if self.like and is_same_form else {}
        names = [name for name in (*_FOR_THE_SAME_FORM, "where") if getattr(self, name) is None]
        return self._replace(**{name: own.get(name) for name in names})

    @property
    def changes_nothing(self) -> bool:
        """Whether data that declares its own shape stays as it is."""
        named = (self.basket, self.item, self.ignore, self.nominal, self.where, self.missing)
        return self.layout in (None, "table") and not any(map(as_list, named))

    def mentions(self, column: str) -> bool:
        named = (self.basket, self.item, self.ignore, self.nominal)
        return any(column in listed(names, [column]) for names in named)


def listed(names: Names, known: Iterable[str] = ()) -> list[str]:
    """Names in a collection, or in one text with commas unless that text is itself known."""
    if isinstance(names, str) and names not in known:
        names = [name.strip() for name in names.split(",") if name.strip()]
    return [n if isinstance(n, str) and n in known else str(name_of(n)) for n in as_list(names)]


def positions(word: str, columns: Sequence[str]) -> list[int]:
    """The columns that a name, a number from 1 or a range stands for. An exact name wins.

    >>> [positions(word, ["a", "1", "c"]) for word in ("1", "3", "first-2", "2-last", "4", "z")]
    [[1], [2], [0, 1], [1, 2], [], []]
    """
    if (position := column_named(columns, word)) is not None:
        return [position]
    if not (span := re.fullmatch(r"(\d{1,9}|first|last)(?:-(\d{1,9}|last))?", word.lower())):
        return []
    ends = {"first": 1, "last": len(columns)}
    start, stop = (ends[end] if end in ends else int(end) for end in (span[1], span[2] or span[1]))
    return list(range(start - 1, stop)) if 1 <= start <= stop <= len(columns) else []


def columns_named(names: Names, columns: Sequence[str]) -> list[int]:
    found: list[int] = []
    for word in listed(names, columns):
        if not (own := positions(word, columns)):
            raise unknown_name("column", word, columns)
        found += own
    return list(dict.fromkeys(found))
