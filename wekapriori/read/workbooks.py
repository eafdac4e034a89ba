"""A workbook's sheet as rows of values. Formats are not read: a cell shown as 5% is 0.05."""

import io
import os
import re
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import reduce
from pathlib import Path
from typing import Any

from wekapriori.base import budget
from wekapriori.base.errors import InputError, import_extra, shown, some_of, unknown_name
from wekapriori.read.request import Request
from wekapriori.read.sources import suffix_of

_BYTES_PER_CELL = 100
_NOTES_SHARE = 0.1  # a sheet with so few cells beside the largest is taken for notes


def read_sheet(source: Any, request: Request) -> list[list[Any]]:
    calamine = import_extra("python_calamine", "excel")
    try:
        stream = io.BytesIO(source.read() if hasattr(source, "read") else Path(source).read_bytes())
        if not stream.getvalue().startswith((b"PK", b"\xd0\xcf")):
            raise InputError(
                "is text or another kind of file under a workbook's name; if it is text, rename "
                "it to .csv"
            )
        extents = _extents(stream)
        book = calamine.CalamineWorkbook.from_filelike(stream)
        sheet = _chosen_sheet(book, extents, suffix_of(source) != ".ods", request)
        budget.Reservation("sheet", sheet.total_height * sheet.total_width * _BYTES_PER_CELL)
        rows = _values(sheet)
    except (OSError, calamine.CalamineError, zipfile.BadZipFile) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot be read as a workbook: {cause}") from None
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1] if top < len(rows) and left < len(rows[top]) else ():
            row[left] = rows[top][left]  # a merged cell holds its value in each of its rows
    margin = sheet.start[1] if sheet.start else 0
    return [list(map(_plain, row[margin:])) for row in rows]


def _plain(cell: Any) -> Any:
    """Excel shows 15 digits, so that 0.1 + 0.2 is 0.3. True must not pass for the number 1."""
    if type(cell) is float:
        return cell if cell.is_integer() else float(f"{cell:.15g}")
    return str(cell) if type(cell) is bool else cell


def _values(sheet: Any, n_rows: int | None = None) -> list[list[Any]]:
    """Calamine panics at a date that no calendar has, and prints that panic itself."""
    try:
        with _without_standard_error():
            return sheet.to_python(skip_empty_area=n_rows is not None, nrows=n_rows)
    except BaseException as error:
        if type(error).__name__ != "PanicException":
            raise
        problem = f"sheet {shown(sheet.name)} has a date that is out of range"
        raise InputError(f"{problem}; format that cell as a number") from None


@contextmanager
def _without_standard_error() -> Iterator[None]:
    with ExitStack() as stack:
        with suppress(OSError):  # it is closed already
            saved, nowhere = os.dup(2), stack.enter_context(open(os.devnull, "wb"))
            stack.callback(os.close, saved)
            stack.callback(os.dup2, saved, 2)
            os.dup2(nowhere.fileno(), 2)
        yield


def _chosen_sheet(
    book: Any, extents: Mapping[str, tuple[int, str]], has_merges: bool, request: Request
) -> Any:
    def opened(name: str) -> Any:
        n_cells, corner = extents.get(name, (0, ""))
        if not budget.has_room(n_cells * _BYTES_PER_CELL):
            problem = f"its cells reach to {corner}"
            raise budget.refusal(f"sheet {shown(name)}", problem, rows="deleting stray cells")
        return book.get_sheet_by_name(name, load_merged_cells=has_merges)

    remembered = request.saved and request.saved.sheet
    name = request.options.sheet or (remembered if remembered in book.sheet_names else None)
    if name is not None:
        if str(name) not in book.sheet_names:
            raise unknown_name("sheet", str(name), book.sheet_names)
        return opened(str(name))
    visible = [s.name for s in book.sheets_metadata if str(s.visible).endswith(".Visible")]
    sheets = list(map(opened, visible or book.sheet_names))
    largest = max(sheets, key=lambda sheet: sheet.height * sheet.width)

    def holds_data(sheet: Any) -> bool:
        is_large = sheet.height * sheet.width > _NOTES_SHARE * largest.height * largest.width
        return is_large or (sheet.height > 1 and _values(sheet, 1) == _values(largest, 1))

    if len(full := [sheet.name for sheet in sheets if holds_data(sheet)]) > 1:
        raise InputError(f"the sheets {some_of(full, 12)} all hold data; name one with `sheet`")
    return largest


def _extents(stream: io.BytesIO) -> dict[str, tuple[int, str]]:
    """How many cells each sheet of an .xlsx file spans, and its far corner.

    Calamine allocates that whole span before it can be asked, so one stray cell can cost gigabytes.
    """
    from xml.etree.ElementTree import ParseError, fromstring

    extents = {}
    with suppress(KeyError, ParseError, zipfile.BadZipFile):  # other formats
        archive = zipfile.ZipFile(stream)
        links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        files = {link.get("Id"): link.get("Target", "") for link in links}
        for sheet in fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
            link = next(value for key, value in sheet.items() if key.endswith("}id"))
            path = "xl/" + files[link].removeprefix("/xl/")
            extents[sheet.get("name", "")] = _extent(archive, path)
    stream.seek(0)
    return extents


def _extent(archive: zipfile.ZipFile, path: str) -> tuple[int, str]:
    """The declared extent if that fits. It also counts cells with only a format, so else look."""

    def spanned(cells: list[tuple[bytes, bytes]]) -> tuple[int, str]:
        letters = max((column for column, _ in cells), key=lambda c: (len(c), c), default=b"")
        n_rows = max((int(row) for _, row in cells), default=0)
        n_columns = reduce(lambda number, letter: 26 * number + letter - 64, letters, 0)
        return n_rows * n_columns, f"{letters.decode()}{n_rows}"

    with archive.open(path) as xml:
        declared = re.findall(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', xml.read(4096))
    if declared and budget.has_room(spanned(declared)[0] * _BYTES_PER_CELL):
        return spanned(declared)
    with budget.scope():
        budget.Reservation("sheet", 4 * archive.getinfo(path).file_size)
        return spanned(re.findall(rb'<c r="([A-Z]+)(\d+)"[^>/]*><[^/]', archive.read(path)))
