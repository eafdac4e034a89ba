"""Itemsets and rules as aligned text, CSV, JSON and a notebook's table."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from wekapriori.base.names import printable
from wekapriori.write.sheet import Piece, Sheet, formatted, lines

_ONLY_IN_EXPORTS = ("premise_count", "consequence_count", "holdout_premise_count")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def shown_numbers(sheet: Sheet) -> Sequence[str]:
    return sheet.headline or [name for name in sheet.numbers if name not in _ONLY_IN_EXPORTS]


def text(sheet: Sheet) -> Iterator[str]:
    """Numbers come first, so that the columns line up however long the items are."""
    names = shown_numbers(sheet)
    largest = max(catalog.n_rows for catalog, _ in sheet.sets.values())

    def width_of(name: str) -> int:
        if sheet.numbers[name](slice(0, 0)).dtype == object:
            return max(map(len, map(readable, sheet.numbers[name](slice(None)))), default=0)
        return len(str(largest)) if name == "count" else 7

    widths = [max(len(name), width_of(name)) for name in names]
    yield "".join(f"{printable(name):>{width}}  " for name, width in zip(names, widths))
    yield " ==> ".join(sheet.sets) + "\n"

    def pieces(at: slice) -> list[Piece]:
        row: list[Piece] = [
            formatted(sheet.numbers[name](at), partial(_aligned, width))
            for name, width in zip(names, widths)
        ]
        for catalog, ids in sheet.sets.values():
            row += [catalog.build(ids[at], catalog.items.printed_names, ", ".join), " ==> "]
        return [*row[:-1], "\n"]

    yield from lines(sheet.size, pieces)


def aligned(rows: Sequence[Sequence[str]], sides: str) -> str:
    """A small table of text. `sides` has < or > for each column."""
    rows = [list(map(printable, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows)]
    padded = ("  ".join(f"{c:{s}{w}}" for c, s, w in zip(row, sides, widths)) for row in rows)
    return "\n".join(line.rstrip() for line in padded)


def _aligned(width: int, number: float) -> str:
    return f"{readable(number):>{width}}  "


def readable(number: float | str) -> str:
    """
    >>> [readable(number) for number in (12, 0.5, 0.00123, 3e-9, 250.0, math.inf, math.nan)]
    ['12', '0.500', '0.0012', '3e-09', '250.000', 'inf', '-']
    """
    if isinstance(number, int | str):
        return printable(str(number))
    if math.isnan(number):
        return "-"
    return f"{number:.2g}" if 0 < abs(number) < 0.01 else f"{number:.3f}"


def csv(sheet: Sheet) -> Iterator[str]:
    yield ",".join(map(csv_cell, [*sheet.sets, *sheet.numbers])) + "\n"

    def pieces(at: slice) -> list[Piece]:
        row: list[Piece] = []
        for catalog, ids in sheet.sets.values():
            row += [catalog.build(ids[at], catalog.items.names, _csv_list), ","]
        row.pop()
        row += [formatted(column(at), _csv_number) for column in sheet.numbers.values()]
        return [*row, "\n"]

    yield from lines(sheet.size, pieces)


def _csv_list(items: Iterable[str]) -> str:
    return csv_cell(", ".join(items))


def _csv_number(number: float | str) -> str:
    if isinstance(number, str):
        return f",{csv_cell(number)}"
    return "," if math.isnan(number) else f",{number!r}"


def csv_cell(cell: str) -> str:
    """A cell that a spreadsheet takes as text, never as a formula.

    >>> print(*map(csv_cell, ["milk", "=SUM(A1)", 'a, 6" roll']))
    milk '=SUM(A1) "a, 6"" roll"
    """
    if cell.lstrip(" ").startswith(_FORMULA_STARTS):
        cell = "'" + cell
    if "," in cell or '"' in cell or "\n" in cell or "\r" in cell or ";" in cell:
        return '"' + cell.replace('"', '""') + '"'
    return cell


def json(sheet: Sheet) -> Iterator[str]:
    """A list of records, one to a line. JSON has no infinity, so null stands for it."""
    from json import dumps

    quoted = {
        name: [dumps(item, ensure_ascii=False) for item in catalog.items.names]
        for name, (catalog, _) in sheet.sets.items()
    }

    def field(name: str) -> Callable[[float], str]:
        key = f", {dumps(name)}: "

        def encoded(value: float) -> str:
            if isinstance(value, bool | str):
                return key + dumps(value, ensure_ascii=False)
            return key + (repr(value) if math.isfinite(value) else "null")

        return encoded

    def pieces(at: slice) -> list[Piece]:
        row: list[Piece] = []
        for name, (catalog, ids) in sheet.sets.items():
            opening = "], " if row else ",\n{"
            row += [f'{opening}"{name}": [', catalog.build(ids[at], quoted[name], ", ".join)]
        numbers = [formatted(column(at), field(name)) for name, column in sheet.numbers.items()]
        return [*row, "]", *numbers, "}"]

    records = lines(sheet.size, pieces)
    yield "[" + next(records, "").removeprefix(",")
    yield from records
    yield "\n]\n"


def notebook_table(sheet: Sheet, caption: str) -> str:
    from html import escape

    columns = {name: catalog.listed(ids, ", ".join) for name, (catalog, ids) in sheet.sets.items()}
    for name in shown_numbers(sheet):
        columns[name] = list(map(readable, sheet.numbers[name](slice(None)).tolist()))

    def row(tag: str, cells: Iterable[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    body = "".join(row("td", cells) for cells in zip(*columns.values()))
    return f"<table><caption>{caption}</caption>{row('th', columns)}{body}</table>"
