"""Itemsets or rules as an Excel workbook, with a sheet of settings."""

import io
import math

from wekapriori.base import budget, progress
from wekapriori.base.arrays import slices
from wekapriori.base.errors import InputError, import_extra, shown
from wekapriori.write.sheet import Sheet

_MOST_ROWS, _LONGEST_CELL = 2**20 - 1, 2**15 - 1  # Excel's own limits
_BYTES_PER_CELL = 16


def workbook(sheet: Sheet) -> bytes:
    if sheet.size > _MOST_ROWS:
        raise InputError(
            f"a workbook holds {_MOST_ROWS:,} rows, not {sheet.size:,}; write CSV, or try `top`"
        )
    names, stream = [*sheet.sets, *sheet.numbers], io.BytesIO()
    budget.Hold("workbook", sheet.size * len(names) * _BYTES_PER_CELL)
    with import_extra("xlsxwriter", "excel").Workbook(stream, {"constant_memory": True}) as book:
        page = book.add_worksheet("Rules" if "premise" in sheet.sets else "Itemsets")
        bold = book.add_format({"bold": True, "bottom": 1})
        for at, name in enumerate(names):
            is_items = name in sheet.sets
            is_whole = is_items or sheet.numbers[name](slice(0)).dtype.kind != "f"
            digits = "General" if is_whole else _digits(name)
            style = book.add_format({"num_format": digits})
            page.set_column(at, at, (28, 50)[not at] if is_items else max(len(name) + 4, 11), style)
        for at, name in enumerate(names):
            page.write_string(0, at, name, bold)
        page.freeze_panes(1, 0)
        page.autofilter(0, 0, sheet.size, len(names) - 1)

        for block in slices(sheet.size, 2**12):
            progress.report(f"writing: {block.start / sheet.size:.0%}")
            columns = [
                catalog.listed(ids[block], ", ".join) for catalog, ids in sheet.sets.values()
            ]
            columns += [column(block).tolist() for column in sheet.numbers.values()]
            for row, cells in enumerate(zip(*columns), block.start + 1):
                for at, cell in enumerate(cells):
                    if isinstance(cell, str) or math.isinf(cell):  # never a formula or a link
                        page.write_string(row, at, _fitting(str(cell)))
                    elif not math.isnan(cell):
                        page.write(row, at, cell)

        settings = book.add_worksheet("Settings")
        settings.set_column(0, 1, 40)
        for row, pair in enumerate(sheet.settings.items()):
            for at, text in enumerate(pair):
                settings.write_string(row, at, _fitting(text))
    return stream.getvalue()


def _digits(name: str) -> str:
    return (
        "0.00E+00"
        if name.startswith("p_")
        else "0.000##"
        if name in ("support", "leverage")
        else "0.000"
    )


def _fitting(text: str) -> str:
    if len(text) > _LONGEST_CELL:
        raise InputError(f"{shown(text)} is too long for a cell of a workbook; write CSV")
    return text
