"""How the user asked for the data to be read."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from wekapriori.base.errors import InputError, shown, unknown_name
from wekapriori.base.items import Items
from wekapriori.base.names import Names, as_list, name_of
from wekapriori.read import sources

MAX_COLUMNS = 1_000_000


class Settings(NamedTuple):
    layout: str | None = None
    ignore: Names = ()
    nominal: Names = ()
    encoding: str = "utf-8"
    item_names: Iterable[object] | None = None
    like: Items | None = None  # read as the data of these items was, where that applies
    every_row: bool = False  # also those of separators alone, so that output lines up with input

    @classmethod
    def of(cls, keywords: Mapping[str, Any]) -> "Settings":
        return cls(**{name: keywords[name] for name in cls._fields if name in keywords})

    def remembered(self, source: object) -> dict[str, Any]:
        """What it takes to read other data in the same way."""
        names = ("layout", "ignore", "encoding", "item_names")
        given = {name: getattr(self, name) for name in names}
        return {**given, "holds_baskets": sources.holds_baskets(source)}

    def kept(self, columns: Sequence[str]) -> list[int]:
        """The positions of the columns that are not ignored. Their names must differ."""
        if len(columns) > MAX_COLUMNS:
            raise InputError(f"there are {len(columns):,} columns; the limit is {MAX_COLUMNS:,}")
        ignored = _resolved(self.ignore, columns, "column") | self._ignored_before(columns)
        position_of: dict[str, int] = {}
        for position, name in enumerate(columns):
            if name not in ignored and position_of.setdefault(name, position) != position:
                raise InputError(
                    f"columns {position_of[name] + 1} and {position + 1} are both named "
                    f"{shown(name)}; rename one or, if the file has no header, see `layout`"
                )
        return list(position_of.values())

    def as_labels(self, columns: Sequence[str]) -> set[str]:
        """The columns whose numbers are labels."""
        known = self.like.attributes if self.like else ()
        labelled = {name_of(a.name) for a in known if a.cuts is None}
        alike = {name for name in columns if name_of(name) in labelled}
        return _resolved(self.nominal, columns, "column") | alike

    def ignored_items(self) -> set[str]:
        """Baskets need not hold an ignored item, so its name is not checked."""
        return set(_listed(self.ignore, ()))

    def mentions(self, column: str) -> bool:
        return column in _listed(self.ignore, [column]) + _listed(self.nominal, [column])

    def _ignored_before(self, columns: Sequence[str]) -> set[str]:
        return set(_listed(self.like.reading.get("ignore"), columns)) if self.like else set()


def _listed(names: Names, known: Sequence[str]) -> list[str]:
    """Names in a collection, or in one text with commas."""
    if isinstance(names, str) and names not in known:
        names = [name.strip() for name in names.split(",") if name.strip()]
    return [
        name if isinstance(name, str) and name in known else str(name_of(name))
        for name in as_list(names)
    ]


def _resolved(names: Names, known: Sequence[str], kind: str) -> set[str]:
    listed = set(_listed(names, known))
    for name in sorted(listed.difference(known)):
        raise unknown_name(kind, name, known)
    return listed
