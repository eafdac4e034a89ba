"""Choose a format, and render a sheet in it."""

import os
from collections.abc import Iterable, Sequence

from wekapriori.base.errors import InputError, check_choice, either
from wekapriori.base.options import Plot
from wekapriori.write import formats
from wekapriori.write.sheet import Sheet

PICTURES = ("png", "svg", "pdf")
FORMATS = ("text", "csv", "json", "html", "xlsx", *PICTURES)

_PLAIN_SUFFIXES = ("", ".txt", ".out", ".log")


def format_of(file: str | os.PathLike[str], choices: Sequence[str]) -> str:
    """The format that a file's name asks for. A plain name gets the first of the choices."""
    suffix = os.path.splitext(os.fspath(file).lower().removesuffix(".gz"))[1]
    if suffix in _PLAIN_SUFFIXES:
        return choices[0]
    if (format := "html" if suffix == ".htm" else suffix[1:]) in choices:
        return format
    raise InputError(
        f"this writes {either(*choices)}, not {format}; give {os.fspath(file)} another suffix, "
        "or name the format with `format`"
    )


def render(sheet: Sheet, format: str, plot: Plot = "graph") -> Iterable[str | bytes]:
    check_choice("format", format, FORMATS)
    if format in ("html", *PICTURES) and "premise" not in sheet.sets:
        raise InputError(f"{format} shows rules; write itemsets as text, csv, json or xlsx")
    if format in PICTURES:
        from wekapriori.write.pictures import picture

        return [picture(sheet, plot, format)]
    if format == "xlsx":
        from wekapriori.write.workbook import workbook

        return [workbook(sheet)]
    if format == "html":
        from wekapriori.write.html import page

        return page(sheet)
    return {"text": formats.text, "csv": formats.csv, "json": formats.json}[format](sheet)
