"""A workbook's sheet, as the CSV that it would be saved as."""

import csv
import io
import os
from collections.abc import Iterator
from typing import Any

from wekapriori.base import budget
from wekapriori.base.errors import InputError, import_extra, shown, unknown_name
from wekapriori.base.names import name_of
from wekapriori.read.settings import Settings
from wekapriori.read.text.chunks import Chunk, chunks_of

_BYTES_PER_CELL = 100
_NOTES_SHARE = 0.1  # a sheet with so few cells beside the largest is taken for notes


def sheet_as_text(source: Any, settings: Settings) -> Iterator[Chunk]:
    calamine = import_extra("python_calamine", "excel")
    try:
        book = calamine.load_workbook(
            os.fspath(source) if isinstance(source, os.PathLike) else source
        )
        sheet = _chosen_sheet(book, settings)
        budget.Reservation("sheet", sheet.total_height * sheet.total_width * _BYTES_PER_CELL)
        rows = sheet.to_python(skip_empty_area=False)
    except (OSError, calamine.CalamineError) as error:
        raise InputError(f"cannot be read as a workbook: {error}") from None
    text, left_margin = io.StringIO(), sheet.start[1] if sheet.start else 0
    cells = ([c if type(c) is str else name_of(c) for c in row[left_margin:]] for row in rows)
    csv.writer(text, lineterminator="\n").writerows(cells)
    text.seek(0)
    return chunks_of(text, "utf-8")


def _chosen_sheet(book: Any, settings: Settings) -> Any:
    remembered = settings.like and settings.like.reading.get("sheet")
    name = settings.sheet or (remembered if remembered in book.sheet_names else None)
    if name is not None:
        if str(name) not in book.sheet_names:
            raise unknown_name("sheet", str(name), book.sheet_names)
        return book.get_sheet_by_name(str(name))
    visible = [
        about.name for about in book.sheets_metadata if str(about.visible).endswith(".Visible")
    ]
    sheets = [book.get_sheet_by_name(name) for name in visible or book.sheet_names]
    sizes = [sheet.height * sheet.width for sheet in sheets]
    full = [sheet for sheet, size in zip(sheets, sizes) if size > _NOTES_SHARE * max(sizes)]
    if len(full) > 1:
        names = ", ".join(shown(sheet.name) for sheet in full)
        raise InputError(f"the sheets {names} all hold data; name one with `sheet`")
    return (full or sheets)[0]
