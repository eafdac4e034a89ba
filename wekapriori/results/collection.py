"""What collections of itemsets and of rules have in common."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Generic, Self, TypeVar, overload

import numpy as np

from wekapriori.base import budget, job, progress
from wekapriori.base.arrays import Array, factorize, order_by, slices
from wekapriori.base.errors import InputError, check_choice, import_extra
from wekapriori.base.options import Plot
from wekapriori.write import formats
from wekapriori.write.sheet import Sheet

if TYPE_CHECKING:
    from os import PathLike

    import pandas

Member = TypeVar("Member")

SMALL = 2**14

_SHOWN = 10
_BYTES_PER_SORTED = 80
_BYTES_PER_FROZENSET = 800


class Collection(ABC, Generic[Member]):
    """A sequence that makes Python objects only for the members that are asked for."""

    limits: job.Limits
    _NOUN: str

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def sheet(self) -> Sheet:
        """The columns that every export shows."""

    @abstractmethod
    def view(self, positions: Array | slice) -> Self:
        """Some members, for passing use: it shares all that the whole holds."""

    @abstractmethod
    def _standing_alone(self, up_to: float = SMALL) -> Self:
        """The same members and, if they are no more than so many, nothing else."""

    @abstractmethod
    def _members(self) -> Iterator[Member]: ...

    @abstractmethod
    def _tie_keys(self) -> list[Array]: ...

    def __iter__(self) -> Iterator[Member]:
        for block in slices(len(self), 2**12):
            yield from self.view(block)._members()

    @overload
    def __getitem__(self, key: int) -> Member: ...

    @overload
    def __getitem__(self, key: slice | Array | Sequence[int]) -> Self: ...

    @overload
    def __getitem__(self, key: str) -> Array: ...

    def __getitem__(self, key: int | str | slice | Array | Sequence[int]) -> Member | Array | Self:
        """One member by position, a column by name, or a collection by slice, mask or positions."""
        if isinstance(key, str):
            return self._column(key)
        if isinstance(key, slice):
            return self.view(key)._standing_alone()
        if isinstance(key, int | np.integer):
            return next(self.view(np.array([key]))._members())
        positions = np.asarray(key)
        return self.view(positions if positions.size else positions.astype(int))._standing_alone()

    def head(self, n: int = 5) -> Self:
        return self[:n]

    def _column(self, name: str) -> Array:
        sheet = self.sheet()
        check_choice("column", name, (*sheet.sets, *sheet.numbers))
        if name in sheet.numbers:
            return sheet.numbers[name](slice(None))
        catalog, ids = sheet.sets[name]
        objects, position = catalog.build(ids, catalog.items.names, tuple)
        return objects.take(position)

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __getstate__(self) -> dict[str, object]:
        return vars(self._standing_alone(up_to=math.inf))

    def __repr__(self) -> str:
        head = "".join(formats.text(self[:_SHOWN].sheet())) if len(self) else ""
        return f"{self._caption()}\n{head}".rstrip()

    def _repr_html_(self) -> str:
        return formats.notebook_table(self[:_SHOWN].sheet(), self._caption())

    def write(
        self, file: "str | PathLike[str]", format: str | None = None, *, plot: Plot = "graph"
    ) -> None:
        """Write text, csv, json or xlsx; rules also as html, or a `plot` as png, svg or pdf.

        By default the file's suffix says which.
        """
        from wekapriori.write import files, output

        with job.running(*self.limits):
            format = format or output.format_of(file, output.FORMATS)
            files.replace_file(file, output.render(self.sheet(), format, plot))

    def _caption(self) -> str:
        caption = f"{len(self):,} {self._NOUN}{'' if len(self) == 1 else 's'}"
        return caption + (f", the first {_SHOWN} shown" if len(self) > _SHOWN else "")

    def _sorted(self, by: Sequence[str], descending: bool | Sequence[bool]) -> Self:
        _, sets, columns, *_ = self.sheet()
        ways = list(descending) if isinstance(descending, Sequence) else [descending] * len(by)
        if len(ways) != len(by):
            raise InputError("give `descending` once, or once for each key")
        n_members = max(min(len(ids), len(c)) * c.longest for c, ids in sets.values())
        self.check_room("sorting", len(self) * _BYTES_PER_SORTED + 4 * n_members)
        progress.report("sorting")
        keys = []
        for name, descending in zip(by, ways):
            check_choice("by", name, columns)
            values = columns[name](slice(None))
            if descending and values.dtype.kind not in "if":
                values = factorize(values)[1]
            keys.append(factorize(-values if descending else values)[1])
        return self.view(order_by([*keys, *self._tie_keys()]))

    def _frame(self, set_names: Sequence[str], numbers: dict[str, Array]) -> "pandas.DataFrame":
        pandas = import_extra("pandas", "pandas")
        columns = {}
        for name, (catalog, ids) in zip(set_names, self.sheet().sets.values()):
            n_sets = min(len(ids), len(catalog.counts))
            self.check_room("data frame", n_sets * _BYTES_PER_FROZENSET + len(ids) * 100)
            sets, position = catalog.build(ids, catalog.items.values, frozenset)
            columns[name] = pandas.Series(sets.take(position), dtype=object, copy=False)
        return pandas.DataFrame(columns | numbers, copy=False)

    def check_room(self, purpose: str, n_bytes: int) -> None:
        with job.running(*self.limits):
            budget.Hold(purpose, n_bytes, size=f"fewer than {len(self):,} {self._NOUN}s")
