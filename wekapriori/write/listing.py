"""What every writer takes, and fast lines of text: each distinct value is formatted once."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from typing import Any, NamedTuple

import numpy as np

from wekapriori.base import budget, progress
from wekapriori.base.arrays import Array, factorize, slices
from wekapriori.base.schema import Schema
from wekapriori.base.store import ItemsetStore

Piece = str | tuple[Array, Array]  # the same on every line, or texts and each line's choice of them

_BYTES_PER_LINE = 4096
_LINES_PER_JOIN = 2**12


class Listing(NamedTuple):
    """Itemsets or rules as named columns. Numbers are worked out for a slice at a time."""

    size: int
    itemsets: Mapping[str, tuple[ItemsetStore, Array]]
    numbers: Mapping[str, Callable[[slice], Array]]
    settings: Mapping[str, str] = {}
    headline: Sequence[str] = ()  # the numbers to show where there is no room for all
    why_empty: str = ""
    on_known_rows: bool = False  # each rule's counts are of its known rows

    @property
    def exported_itemsets(self) -> dict[str, tuple[ItemsetStore, Array]]:
        """Items that have labels are given by their ids too."""
        by_id = {}
        for name, (store, ids) in self.itemsets.items():
            if store.items.catalogue.labels:
                plain = copy(store)
                plain.items = store.items.without_labels
                by_id[f"{name.removesuffix('s')}_ids"] = plain, ids
        return {**self.itemsets, **by_id}

    def take(self, at: Array) -> "Listing":
        """A few members."""

        def few(column: Callable[[slice], Array]) -> Callable[[slice], Array]:
            values = np.concatenate([column(slice(0)), *(column(slice(i, i + 1)) for i in at)])
            return values.__getitem__

        sets = {name: (store, ids[at]) for name, (store, ids) in self.itemsets.items()}
        numbers = {name: few(column) for name, column in self.numbers.items()}
        return self._replace(size=len(at), itemsets=sets, numbers=numbers)


def provenance(schema: Schema) -> dict[str, str]:
    """The settings that say which data a result is about."""
    return stated({"data": schema.source, "where": " and ".join(map(str, schema.conditions))})


def stated(settings: Mapping[str, object]) -> dict[str, str]:
    """The settings that have a value, as text."""
    return {name: str(value) for name, value in settings.items() if value}


def formatted(values: Array, format_one: Callable[[Any], str]) -> tuple[Array, Array]:
    unique, position = factorize(values)
    return np.fromiter(map(format_one, unique.tolist()), object, len(unique)), position


def lines(size: int, pieces_of: Callable[[slice], Sequence[Piece]]) -> Iterator[str]:
    """Join the pieces of `size` lines.

    >>> numbers = np.array([7, 7, 3])
    >>> list(lines(3, lambda at: ["n=", formatted(numbers[at], str), ";"]))
    ['n=7;n=7;n=3;']
    """
    at_once = min(max(budget.limit() // _BYTES_PER_LINE, 2**10), 2**19)
    for part in slices(size, at_once):
        progress.report(f"writing: {part.start / size:.0%}")
        pieces = pieces_of(part)
        for block in slices(part.stop - part.start, _LINES_PER_JOIN):
            length = block.stop - block.start
            flat = [""] * (length * len(pieces))
            for i, piece in enumerate(pieces):
                texts = [piece] * length if isinstance(piece, str) else _chosen(piece, block)
                flat[i :: len(pieces)] = texts
            yield "".join(flat)


def _chosen(piece: tuple[Array, Array], block: slice) -> list[str]:
    return piece[0].take(piece[1][block]).tolist()
