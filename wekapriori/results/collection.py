"""What collections of itemsets and of rules have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Generic, Self, TypeVar, overload

import numpy as np

from wekapriori import job
from wekapriori.arrays import Array, factorize, order_by, slices
from wekapriori.errors import check_choice, import_extra
from wekapriori.write import formats
from wekapriori.write.sheet import Sheet

if TYPE_CHECKING:
    from os import PathLike

    import pandas

Member = TypeVar("Member")

_SHOWN = 10
_BYTES_PER_SORTED = 80
_BYTES_PER_FROZENSET = 800


class Collection(ABC, Generic[Member]):
    """A sequence that makes Python objects only for the members that are asked for."""

    limits: tuple[int, int]  # the memory and threads of its job, which bind what is built from it
    _NOUN: str

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def sheet(self) -> Sheet:
        """The columns that every export shows."""

    @abstractmethod
    def _take(self, positions: Array | slice) -> Self: ...

    @abstractmethod
    def _members(self) -> Iterator[Member]: ...

    @abstractmethod
    def _tie_keys(self) -> list[Array]: ...

    def __iter__(self) -> Iterator[Member]:
        for block in slices(len(self), 2**12):
            yield from self._take(block)._members()

    @overload
    def __getitem__(self, key: int) -> Member: ...

    @overload
    def __getitem__(self, key: slice | Array | Sequence[int]) -> Self: ...

    def __getitem__(self, key: int | slice | Array | Sequence[int]) -> Member | Self:
        """One member by position, or a collection by slice, boolean mask or positions."""
        if isinstance(key, slice):
            return self._take(key)
        if isinstance(key, int | np.integer):
            return next(self._take(np.array([key]))._members())
        positions = np.asarray(key)
        return self._take(positions if positions.size else positions.astype(int))

    def __repr__(self) -> str:
        head = "".join(formats.text(self[:_SHOWN].sheet())) if len(self) else ""
        return f"{self._caption()}\n{head}".rstrip()

    def _repr_html_(self) -> str:
        return formats.notebook_table(self[:_SHOWN].sheet(), self._caption())

    def write(self, file: "str | PathLike[str]", format: str | None = None) -> None:
        """Write text, csv, json or (rules only) html; by default as the file's suffix says."""
        from wekapriori.write import files, output

        with job.limits(*self.limits):
            format = format or output.format_of(file, output.FORMATS)
            files.replace_file(file, output.render(self.sheet(), format))

    def _caption(self) -> str:
        caption = f"{len(self):,} {self._NOUN}{'' if len(self) == 1 else 's'}"
        return caption + (f", the first {_SHOWN} shown" if len(self) > _SHOWN else "")

    def _sorted(self, by: Sequence[str], descending: bool) -> Self:
        _, sets, columns, _ = self.sheet()
        n_members = max(
            min(len(ids), len(c.counts)) * len(c.lattice.levels) for c, ids in sets.values()
        )
        self._check_room("sorting", len(self) * _BYTES_PER_SORTED + 4 * n_members)
        job.report("sorting")
        keys = []
        for name in by:
            check_choice("--by", name, columns)
            values = columns[name](slice(None))
            if descending and values.dtype.kind not in "if":
                values = factorize(values)[1]
            keys.append(factorize(-values if descending else values)[1])
        return self._take(order_by([*keys, *self._tie_keys()]))

    def _frame(self, set_names: Sequence[str], numbers: dict[str, Array]) -> "pandas.DataFrame":
        pandas = import_extra("pandas", "pandas")
        columns = {}
        for name, (catalog, ids) in zip(set_names, self.sheet().sets.values()):
            n_sets = min(len(ids), len(catalog.counts))
            self._check_room("data frame", n_sets * _BYTES_PER_FROZENSET + len(ids) * 100)
            sets, position = catalog.build(ids, catalog.items.names, frozenset)
            columns[name] = pandas.Series(sets.take(position), dtype=object, copy=False)
        return pandas.DataFrame(columns | numbers, copy=False)

    def _check_room(self, purpose: str, n_bytes: int) -> None:
        with job.limits(*self.limits):
            job.Hold(purpose, n_bytes, size=f"fewer than {len(self):,} {self._NOUN}s")
