"""How a source was read. Results and models keep it, and read new data in the same way."""

from dataclasses import dataclass
from typing import Literal

from wekapriori.base.conditions import Condition

# In `slots` each cell of a row is an item, in `lists` one cell holds them all, and a `log` has a
# row for each item of each basket.
Shape = Literal["table", "onehot", "slots", "lists", "log"]
# A `code` is a label that is taken just as it is written, an `indicator` is 0 or 1, and a cell of
# `choices` lists several labels.
ColumnType = Literal["label", "code", "indicator", "choices", "number", "date", "time"]


@dataclass(frozen=True, repr=False)
class ColumnSchema:
    name: str
    role: Literal["mined", "id", "other", "ignored"] = "mined"
    type: ColumnType | None = None  # None for a column that was not read
    decimal: Literal[".", ","] | None = None  # None if nothing showed the mark
    missing: tuple[str, ...] = ()  # the words for a missing value, besides nothing
    separator: str = ""  # between the items or choices of one cell


@dataclass(frozen=True, repr=False)
class Schema:
    layout: Shape = "table"
    columns: tuple[ColumnSchema, ...] = ()  # none for data that declares its own shape
    has_header: bool = True
    separator: str = ""  # of a text's cells
    # What was left out as no data. None in files of 0.2.0 and before, which did not record it.
    further_headers: tuple[tuple[str, ...], ...] | None = ()
    has_totals: bool | None = False
    # The user's options
    encoding: str = "utf-8"
    sheet: str | None = None
    item_names: tuple[str, ...] | None = None
    missing: tuple[str, ...] | None = None
    as_is: bool = False
    conditions: tuple[Condition, ...] = ()  # one without a test is an item that baskets must hold
    line_columns: tuple[str, ...] = ()  # those of a log's conditions that vary within baskets
    ignored_items: tuple[str, ...] = ()
    customer: str | None = None  # the column, or "none" if the user wants none
    on: str | None = None  # the column that was looked up in a second table
    joined: tuple[str, ...] = ()  # the columns that came from that table
    value: str | None = None  # the column of amounts
    count_column: str | None = None
    has_levels: bool = False  # a log's items are named column=value
    # What results need to know
    source: str = ""  # the file's name, without its folder
    is_declared: bool = False  # as in ARFF, so that nothing was guessed
    has_integers: bool = False  # as items, which a data frame of results gives back as such
    needs_values: tuple[str, ...] = ()  # rows without a value in these columns were left out

    def named(self, role: str) -> list[str]:
        return [column.name for column in self.columns if column.role == role]


DECLARED_TABLE = Schema(is_declared=True)
DECLARED_BASKETS = Schema("slots", has_header=False, is_declared=True)
