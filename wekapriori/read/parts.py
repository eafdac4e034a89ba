"""Several files or partitions as one data set: they agree on columns, types and label order."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import NamedTuple, TypeVar

import numpy as np

from wekapriori.base import budget
from wekapriori.base.arrays import Array, index_type
from wekapriori.base.data import Attribute, Baskets, Column, Data, Numeric, Table
from wekapriori.base.errors import InputError, shown
from wekapriori.read import columns
from wekapriori.read.layouts import BasketBuilder
from wekapriori.read.settings import Settings
from wekapriori.read.sources import Part

Parts = TypeVar("Parts")


class Outline(NamedTuple):
    """What one part holds, without its rows."""

    name: str
    n_rows: int
    attributes: tuple[Attribute, ...] | None  # None for baskets
    item_names: tuple[str, ...] = ()

    @classmethod
    def of(cls, data: Data, name: str) -> "Outline":
        if isinstance(data, Baskets):
            return cls(name, len(data), None, data.names)
        return cls(name, len(data), data.attributes)


def check_layout(settings: Settings) -> None:
    if settings.layout == "pairs":
        raise InputError("`layout='pairs'` needs one file, since a basket could span several parts")


def agreed(
    read_all: Callable[[Settings], tuple[Parts, list[Outline]]], settings: Settings
) -> tuple[Parts, list[Outline], Outline]:
    """The parts, their outlines and that of the whole.

    A column with text in one part and numbers in another is read again, as labels in all.
    """
    parts, outlines = read_all(settings)
    whole = _merged(outlines)
    if mixed := _mixed_columns(outlines):
        given = settings.as_labels([attribute.name for attribute in whole.attributes or ()])
        parts, outlines = read_all(settings._replace(nominal=[*given, *mixed]))
        whole = _merged(outlines)
    return parts, outlines, whole


def _mixed_columns(outlines: Sequence[Outline]) -> list[str]:
    attributes = [a for outline in outlines if outline.n_rows for a in outline.attributes or ()]
    with_text = {a.name for a in attributes if not may_be_numbers(a)}
    return sorted(with_text & {a.name for a in attributes if may_be_numbers(a) and a.labels != ()})


def _merged(outlines: Sequence[Outline]) -> Outline:
    """The outline of all parts in turn. Parts without rows have no say."""
    parts = [outline for outline in outlines if outline.n_rows] or [outlines[0]]
    first, n_rows = parts[0], sum(part.n_rows for part in parts)
    for part in parts:
        if (part.attributes is None) != (first.attributes is None):
            raise InputError(f"{part.name} and {first.name} are not both tables; see `layout`")
        own, wanted = ({a.name for a in outline.attributes or ()} for outline in (part, first))
        for name in sorted(own ^ wanted):
            raise InputError(
                f"only one of {first.name} and {part.name} has the column {shown(name)}"
            )
    if first.attributes is None:
        names = sorted({name for part in parts for name in part.item_names})
        return Outline(first.name, n_rows, None, tuple(names))

    versions: dict[str, list[Attribute]] = {}
    for attribute in chain.from_iterable(part.attributes or () for part in parts):
        versions.setdefault(attribute.name, []).append(attribute)
    return Outline(first.name, n_rows, tuple(map(_merged_attribute, versions.values())))


def _merged_attribute(versions: list[Attribute]) -> Attribute:
    if len(set(versions)) == 1:
        return versions[0]
    if any(isinstance(version, Numeric) for version in versions):
        return Numeric(versions[0].name)
    labels = dict.fromkeys(label for version in versions for label in version.labels or ())
    return columns.nominal(versions[0].name, tuple(labels))


def may_be_numbers(attribute: Attribute) -> bool:
    return isinstance(attribute, Numeric) or (
        len(attribute.labels) <= 2 and {*attribute.labels} <= {"0", "1"}
    )


def read_files(
    files: list[Part], read: Callable[[Part, Settings], Data], settings: Settings
) -> Data:
    """Read files one after another and join their rows."""
    if len(files) == 1:
        return read(files[0], settings)
    check_layout(settings)

    def read_all(settings: Settings) -> tuple[list[Data], list[Outline]]:
        parts, held = [], budget.Hold("data", cluster="`cluster` local")
        for file in files:
            parts.append(read(file, settings))
            held.grow(2 * parts[-1].nbytes)
        return parts, [Outline.of(part, file.path) for part, file in zip(parts, files)]

    parts, _, whole = agreed(read_all, settings)
    if whole.attributes is None:
        builder = BasketBuilder()
        for baskets in (part for part in parts if isinstance(part, Baskets)):
            builder.add(baskets.names, baskets.rows(), baskets.items, len(baskets))
        return builder.baskets()
    tables = [part for part in parts if isinstance(part, Table) and len(part)]
    by_name = [{column.attribute.name: column for column in table.columns} for table in tables]
    joined = [
        Column(a, np.concatenate([_cells(c[a.name], len(t), a) for c, t in zip(by_name, tables)]))
        for a in (whole.attributes if tables else ())
    ]
    notices = dict.fromkeys(notice for table in tables for notice in table.notices)
    return Table(tuple(joined), whole.n_rows, parts[0].name, tuple(notices))


def _cells(column: Column, n_rows: int, whole: Attribute) -> Array:
    """One part's cells in the terms of the whole."""
    cells, labels = column.dense(n_rows), column.attribute.labels
    if labels is None:
        return cells
    if isinstance(whole, Numeric):
        return np.array([*map(float, labels), np.nan]).take(cells)
    code = {label: position for position, label in enumerate(whole.labels)}
    return np.array([*map(code.get, labels), -1], index_type(len(code))).take(cells)
