"""How the user asked for the data to be read, and what the job needs of it."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from wekapriori.base import conditions
from wekapriori.base.data import column_about, column_named
from wekapriori.base.errors import InputError, unknown_name
from wekapriori.base.items import Items
from wekapriori.base.names import Names, as_list, name_of
from wekapriori.base.schema import Schema
from wekapriori.options import ReadOptions

MAX_COLUMNS = 1_000_000


class Request(NamedTuple):
    options: ReadOptions = ReadOptions()
    needs_table: bool = False
    keeps_zeros: bool = False  # absence matters, so a sheet of 0 and 1 is a table
    spoken_of: tuple[object, ...] = ()  # classes, targets and the like, which no reading may drop
    cut_columns: tuple[str, ...] = ()  # they must be numbers
    keeps_origin: bool = False  # the data is handed on, and a later job may want it otherwise
    is_partition: bool = False  # one of many, which may well lack an item or have no row left
    finds_customers: bool = True  # statistics may follow, so a log's customers are worth reading
    value: str | None = None  # the column of amounts
    across: str | None = None
    # For new data that meets a result or a model:
    like: Items | None = None  # its items, with its schema
    needed: Collection[str] | None = None  # the columns that it speaks of
    every_row: bool = False  # output lines up with input, so no row may be left out

    @classmethod
    def for_new_data(
        cls, items: Items, options: ReadOptions, needed: Collection[str], every_row: bool
    ) -> "Request":
        saved, is_table = items.schema, not items.are_baskets
        kept = {n: getattr(saved, n) for n in ("encoding", "item_names", "missing", "as_is")}
        return cls(
            ReadOptions(**kept | options.given(ReadOptions)),
            needs_table=is_table,
            keeps_zeros=is_table,
            finds_customers=not every_row,
            like=items,
            needed=needed,
            every_row=every_row,
        )

    @property
    def saved(self) -> Schema | None:
        return None if self.like is None else self.like.schema

    @property
    def names_a_layout(self) -> bool:
        options = self.options
        return bool(options.layout or as_list(options.basket) or as_list(options.item))

    def details(self, columns: Sequence[str] = ()) -> list[str]:
        """The columns that the user names as details of a row, and not as something to mine."""
        named = (self.options.label, self.across, *factors_in(self.value, columns))
        return [name for name in named if name is not None]

    @property
    def names_columns(self) -> bool:
        """Whether an option gives some column a role."""
        options = self.options
        named = (options.basket, options.item, options.split, self.details())
        has_role = {options.customer, options.count_column} - {None, "none"}
        return any(map(as_list, named)) or bool(has_role) or options.join is not None

    @property
    def changes_columns(self) -> bool:
        """Whether an option applies even to data that declares its own shape."""
        options = self.options
        named = (options.ignore, options.nominal, options.where, options.missing)
        return self.names_columns or any(map(as_list, named))

    def mentions(self, column: str) -> bool:
        keywords = ("basket", "item", "ignore", "nominal", "customer", "on", "count_column")
        named = [*(getattr(self.options, each) for each in keywords), self.details([column])]
        saved = [*self.saved.named("mined"), *self.saved.named("id")] if self.saved else []
        return column in saved or any(column in listed(names, [column]) for names in named)

    def speaks_of_values(self, names: Sequence[str]) -> bool:
        """Whether a target or the like is a condition on one of these columns, such as milk=0."""
        return any(conditions.parse(str(name), names) for name in self.spoken_of)

    def columns_spoken_of(self, names: Sequence[str], by_position: bool = False) -> set[str]:
        found = {column_about(name, names) for name in self.spoken_of}
        for word in map(str, self.spoken_of if by_position else ()):
            found |= {names[at] for at in positions(word, names)}
        return {name for name in found if name}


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
    if (position := column_named(columns, word)) is not None:  # split choices share their name
        return [at for at, name in enumerate(columns) if name == columns[position]]
    if not (span := re.fullmatch(r"(\d{1,9}|first|last)(?:-(\d{1,9}|last))?", word.lower())):
        return []
    ends = {"first": 1, "last": len(columns)}
    start, stop = (ends[end] if end in ends else int(end) for end in (span[1], span[2] or span[1]))
    return list(range(start - 1, stop)) if 1 <= start <= stop <= len(columns) else []


def all_positions(names: Names, columns: Sequence[str]) -> list[int]:
    """The columns that some names stand for. A name that is no column is passed over."""
    return [at for word in listed(names, columns) for at in positions(word, columns)]


def columns_named(names: Names, columns: Sequence[str]) -> list[int]:
    found: list[int] = []
    for word in listed(names, columns):
        if not (matching := positions(word, columns)):
            raise unknown_name("column", word, columns)
        found += matching
    return list(dict.fromkeys(found))


def one_column(name: object, columns: Sequence[str], keyword: str) -> int | None:
    """The column that an option names, if it is given."""
    found = [] if name is None else columns_named(str(name), columns)
    if len(found) > 1:
        raise InputError(f"`{keyword}` takes one column")
    return found[0] if found else None


def factors_in(value: str | None, columns: Sequence[str]) -> list[str]:
    """The columns of an amount such as quantity*price. A column of just that name wins."""
    if value is None or column_named(columns, value) is not None:
        return as_list(value)
    return [name.strip() for name in str(value).split("*")]
