"""The shape of a source: one small value, decided once from its first rows by `decide`."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from wekapriori.base.conditions import Condition
from wekapriori.base.errors import InputError, shown
from wekapriori.read.settings import Settings
from wekapriori.read.text.delimited import Dialect
from wekapriori.read.text.values import GAP_WORDS


class Reading(NamedTuple):
    """The layout, and each column's role. Columns are positions."""

    layout: Literal["table", "onehot", "slots", "lists", "log"]
    mined: tuple[int, ...]  # a table's columns, the marks, or the columns that hold items
    ids: tuple[int, ...] = ()  # those that name a row or, in a log, its basket
    list_separator: str = ","
    quantity: int | None = None
    gaps: tuple[str, ...] = ()  # further words that are no items
    notes: tuple[str, ...] = ()  # what the user is told


class Shape(NamedTuple):
    """A reading, and all else that it takes to read any part of the source alike."""

    layout: Literal["table", "onehot", "slots", "lists", "log"]
    mined: tuple[int, ...]
    ids: tuple[int, ...]
    list_separator: str
    quantity: int | None
    gaps: tuple[str, ...]
    notes: tuple[str, ...]

    settings: Settings
    names: tuple[str, ...]  # of all columns
    ignored: frozenset[int] = frozenset()
    ignored_items: tuple[str, ...] = ()
    conditions: tuple[Condition, ...] = ()
    required_items: tuple[str, ...] = ()
    as_labels: frozenset[int] = frozenset()
    as_spelt: frozenset[str] = frozenset()  # columns whose spellings stay apart
    measures: frozenset[int] = frozenset()  # columns of many numbers
    as_text: frozenset[int] = frozenset()  # a frame's columns of text that spell numbers or dates
    is_declared: bool = False
    is_typed_so: bool = False  # a frame of booleans or of lists
    has_integers: bool = False  # as items, which a data frame of results gives back so
    is_partition: bool = False  # one of many, which may well have no rows left

    dialect: Dialect = Dialect(",")
    header: tuple[str, ...] | None = None  # as it is written
    header_recurs: bool = False  # its cells are data too
    n_header_rows: int = 0
    first_line: int = 1  # of the data in the part that was `sampled`
    sampled: object = None
    is_spmf: bool = False
    keeps_empty_rows: bool = False

    @property
    def is_ragged(self) -> bool:
        return self.layout == "slots"

    @property
    def guesses_gaps(self) -> bool:
        return not self.settings.as_is and self.settings.missing is None

    @property
    def gaps_among_numbers(self) -> set[str]:
        """Words such as NA are noted as they are met, to learn whether the source uses them so."""
        return {gap for gap in self.gaps if gap not in GAP_WORDS or not self.guesses_gaps}

    @property
    def side(self) -> list[int]:
        """The columns that are read as a table, beside any items."""
        own = self.mined if self.layout == "table" else ()
        tested = [self.names.index(condition.column) for condition in self.conditions]
        quantity = () if self.quantity is None else (self.quantity,)
        return sorted({*own, *self.ids, *tested, *quantity})

    @property
    def wanted(self) -> list[int]:
        """The columns that are read by position."""
        return sorted({*self.side, *(() if self.is_ragged else self.mined)})

    def matched(self, names: list[str]) -> list[str]:
        """A later part's columns, which must be those of the first."""
        if names != list(self.names):
            ignored = {self.names[position] for position in self.ignored}
            for name in sorted(({*names} ^ {*self.names}) - ignored):
                has = "has" if name in names else "lacks"
                raise InputError(f"it {has} the column {shown(name)}, unlike the first file")
        return names

    def remembered(self) -> Mapping[str, object]:
        """What it takes to read other data in the same way."""
        listed = tuple(name for at, name in enumerate(self.names) if at not in self.ignored)
        own = {"heading": self.header, "width": len(self.names), "listed": listed}
        return {
            **self.settings.remembered(),
            **own,
            "shape": self.layout,
            "has_integers": self.has_integers,
        }
