"""Itemsets or rules as an Excel workbook, with a sheet of settings."""

import io
import math
from collections.abc import Iterable, Iterator, Sequence
from tempfile import TemporaryDirectory
from typing import Any

from wekapriori.base import budget, progress
from wekapriori.base.arrays import slices
from wekapriori.base.errors import InputError, import_extra, shown
from wekapriori.write.listing import Listing
from wekapriori.write.text import AMOUNTS, sentences

_MOST_ROWS, _LONGEST_CELL = 2**20 - 1, 2**15 - 1  # Excel's own limits
_BYTES_PER_CELL = 24


def workbook(listing: Listing) -> bytes:
    if listing.size > _MOST_ROWS:
        raise InputError(
            f"a workbook holds {_MOST_ROWS:,} rows, not {listing.size:,}; write CSV, or try `top`"
        )
    n_cells, stream = listing.size * (len(listing.itemsets) + len(listing.numbers)), io.BytesIO()
    budget.Reservation("workbook", n_cells * _BYTES_PER_CELL)
    xlsxwriter = import_extra("xlsxwriter", "excel")
    try:
        with TemporaryDirectory() as folder:
            book = xlsxwriter.Workbook(stream, {"constant_memory": True, "tmpdir": folder})
            _write_sheets(book, listing)
            book.close()
    except (OSError, xlsxwriter.exceptions.FileCreateError) as error:
        raise InputError(f"cannot write the workbook's temporary files: {error}") from None
    return stream.getvalue()


def _write_sheets(book: Any, listing: Listing) -> None:
    sheet = book.add_worksheet("Rules" if "premise" in listing.itemsets else "Itemsets")
    _write_header(book, sheet, listing)
    _write_rows(sheet, 1, _rows(listing))
    settings = book.add_worksheet("Settings")
    settings.set_column(0, 1, 40)
    _write_rows(settings, 0, listing.settings.items())


def _write_header(book: Any, sheet: Any, listing: Listing) -> None:
    widths = {name: 28 if at else 50 for at, name in enumerate(listing.exported_itemsets)}
    widths |= {name: max(len(name) + 4, 11) for name in listing.numbers}
    names = [*widths, *["sentence"] * ("premise" in widths)]
    bold = book.add_format({"bold": True, "bottom": 1})
    for at, name in enumerate(names):
        is_real = name in listing.numbers and listing.numbers[name](slice(0)).dtype.kind == "f"
        digits = book.add_format({"num_format": _digits(name) if is_real else "General"})
        sheet.set_column(at, at, widths.get(name, 120), digits)
        sheet.write_string(0, at, name, bold)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, listing.size, len(names) - 1)


def _rows(listing: Listing) -> Iterator[tuple[Any, ...]]:
    sets = listing.exported_itemsets.values()
    for block in slices(listing.size, 2**12):
        progress.report(f"writing: {block.start / listing.size:.0%}")
        sides = [store.listed(ids[block], ", ".join) for store, ids in sets]
        numbers = [column(block).tolist() for column in listing.numbers.values()]
        words = [sentences(listing, block)] if "premise" in listing.itemsets else []
        yield from zip(*sides, *numbers, *words)


def _write_rows(sheet: Any, first: int, rows: Iterable[Sequence[Any]]) -> None:
    for row, cells in enumerate(rows, first):
        for at, cell in enumerate(cells):
            if isinstance(cell, str) or math.isinf(cell):  # never a formula or a link
                sheet.write_string(row, at, _fitting(str(cell)))
            elif not math.isnan(cell):
                sheet.write(row, at, cell)


def _digits(name: str) -> str:
    if name.startswith("p_") or name.endswith("p_value"):
        return "0.00E+00"
    if name.endswith(("confidence", "support")) or name == "expected_by_size":
        return "0.00#%" if name == "support" else "0.0%"
    if name in AMOUNTS:
        return "#,##0.00"
    return "0.000##" if name in ("leverage", "points") else "0.000"


def _fitting(text: str) -> str:
    if len(text) > _LONGEST_CELL:
        raise InputError(f"{shown(text)} is too long for a cell of a workbook; write CSV")
    return text
