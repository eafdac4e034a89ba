"""What collections of itemsets and of rules have in common."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Generic, Self, TypeVar, overload

import numpy as np

from wekapriori.base import budget, job, progress
from wekapriori.base.arrays import Array, factorize, order_by, slices
from wekapriori.base.errors import InputError, check_choice, how_many, import_extra
from wekapriori.options import Plot
from wekapriori.write.listing import Listing
from wekapriori.write.text import as_text, notebook_table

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

    _limits: job.Limits
    _NOUN: str

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def _listing(self) -> Listing:
        """The columns that every export shows."""

    @abstractmethod
    def _view(self, positions: Array | slice) -> Self:
        """Some members, without a copy. The view keeps the whole collection's memory alive."""

    @abstractmethod
    def _compacted(self, up_to: float = SMALL) -> Self:
        """The same members. Up to so many get a store of their own, so that a large one can go."""

    @abstractmethod
    def _objects(self) -> Iterator[Member]: ...

    @abstractmethod
    def _tie_keys(self) -> list[Array]: ...

    def __iter__(self) -> Iterator[Member]:
        for block in slices(len(self), 2**12):
            yield from self._view(block)._objects()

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
            return self._view(key)._compacted()
        if isinstance(key, int | np.integer):
            return next(self._view(np.array([key]))._objects())
        positions = np.asarray(key)
        return self._view(positions if positions.size else positions.astype(int))._compacted()

    def head(self, n: int = 5) -> Self:
        return self[:n]

    def _column(self, name: str) -> Array:
        listing = self._listing()
        check_choice("column", name, (*listing.itemsets, *listing.numbers))
        if name in listing.numbers:
            return listing.numbers[name](slice(None))
        store, ids = listing.itemsets[name]
        objects, position = store.build(ids, store.items.names, tuple)
        return objects.take(position)

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __getstate__(self) -> dict[str, object]:
        return vars(self._compacted(up_to=math.inf))

    def __repr__(self) -> str:
        head = "".join(as_text(self[:_SHOWN]._listing())) if len(self) else ""
        return f"{self._caption()}\n{head}".rstrip()

    def _repr_html_(self) -> str:
        return notebook_table(self[:_SHOWN]._listing(), self._caption())

    def write(
        self, file: "str | PathLike[str]", format: str | None = None, *, plot: Plot = "graph"
    ) -> None:
        """Write text, csv, json, xlsx or parquet; rules also as html, or a `plot` as png, svg or
        pdf.

        By default the file's suffix says which.
        """
        from wekapriori.write import files, output

        with job.running(*self._limits):
            format = format or output.format_of(file, output.FORMATS)
            files.replace_file(file, output.render(self._listing(), format, plot))

    def _caption(self) -> str:
        caption = how_many(len(self), self._NOUN)
        return caption + (f", the first {_SHOWN} shown" if len(self) > _SHOWN else "")

    def _sorted(self, by: Sequence[str], descending: bool | Sequence[bool]) -> Self:
        _, sets, columns, *_ = self._listing()
        ways = list(descending) if isinstance(descending, Sequence) else [descending] * len(by)
        if len(ways) != len(by):
            raise InputError("give `descending` once, or once for each key")
        n_members = max(min(len(ids), len(c)) * c.longest for c, ids in sets.values())
        self._check_room("sorting", len(self) * _BYTES_PER_SORTED + 4 * n_members)
        progress.report("sorting")
        keys = []
        for name, descending in zip(by, ways):
            check_choice("by", name, columns)
            values = columns[name](slice(None))
            if descending and values.dtype.kind not in "if":
                values = factorize(values)[1]
            keys.append(factorize(-values if descending else values)[1])
        return self._view(order_by([*keys, *self._tie_keys()]))

    def _frame(self, set_names: Sequence[str], numbers: dict[str, Array]) -> "pandas.DataFrame":
        pandas = import_extra("pandas", "pandas")
        columns = {}
        exported = self._listing().exported_itemsets
        names = [*set_names, *list(exported)[len(set_names) :]]
        for name, (store, ids) in zip(names, exported.values()):
            n_sets = min(len(ids), len(store.counts))
            self._check_room("data frame", n_sets * _BYTES_PER_FROZENSET + len(ids) * 100)
            sets, position = store.build(ids, store.items.values, frozenset)
            columns[name] = pandas.Series(sets.take(position), dtype=object, copy=False)
        return pandas.DataFrame(columns | numbers, copy=False)

    def _flat_frame(self) -> "pandas.DataFrame":
        pandas, listing = import_extra("pandas", "pandas"), self._listing()
        self._check_room("data frame", len(self) * 400)
        sets = listing.exported_itemsets
        texts = {name: store.listed(ids, ", ".join) for name, (store, ids) in sets.items()}
        numbers = {name: column(slice(None)) for name, column in listing.numbers.items()}
        return pandas.DataFrame(texts | numbers)

    def _check_room(self, purpose: str, n_bytes: int) -> None:
        with job.running(*self._limits):
            budget.Reservation(purpose, n_bytes, size=f"fewer than {len(self):,} {self._NOUN}s")
