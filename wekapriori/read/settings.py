"""How the user asked for the data to be read."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from wekapriori.errors import InputError, shown, unknown_name

LAYOUTS = ("table", "baskets", "pairs", "onehot")
MAX_COLUMNS = 1_000_000

Names = str | Sequence[str] | None  # a list, or one text with commas


class Settings(NamedTuple):
    layout: str | None = None
    ignore: Names = ()
    nominal: Names = ()
    encoding: str = "utf-8"
    item_names: Iterable[object] | None = None

    def kept(self, columns: Sequence[str]) -> list[int]:
        """The positions of the columns that are not ignored. Their names must differ."""
        if len(columns) > MAX_COLUMNS:
            raise InputError(f"there are {len(columns):,} columns; the limit is {MAX_COLUMNS:,}")
        ignored = _resolved(self.ignore, columns, "column")
        position_of: dict[str, int] = {}
        for position, name in enumerate(columns):
            if name not in ignored and position_of.setdefault(name, position) != position:
                raise InputError(
                    f"columns {position_of[name] + 1} and {position + 1} are both named "
                    f"{shown(name)}; rename one or, if the file has no header, see --layout"
                )
        return list(position_of.values())

    def as_labels(self, columns: Sequence[str]) -> set[str]:
        """The columns whose numbers are labels."""
        return _resolved(self.nominal, columns, "column")

    def ignored_items(self) -> set[str]:
        """Baskets need not hold an ignored item, so its name is not checked."""
        return set(_listed(self.ignore, ()))


def _listed(names: Names, known: Sequence[str]) -> list[str]:
    if isinstance(names, str):
        return [names] if names in known else [n.strip() for n in names.split(",") if n.strip()]
    return [str(name) for name in (() if names is None else names)]


def _resolved(names: Names, known: Sequence[str], kind: str) -> set[str]:
    listed = set(_listed(names, known))
    for name in sorted(listed.difference(known)):
        raise unknown_name(kind, name, known)
    return listed
