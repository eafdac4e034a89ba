"""Choose a format, and render a sheet in it."""

import os
from collections.abc import Iterator, Sequence

from wekapriori.base.errors import InputError, check_choice, either
from wekapriori.write import formats
from wekapriori.write.sheet import Sheet

FORMATS = ("text", "csv", "json", "html")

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


def render(sheet: Sheet, format: str) -> Iterator[str]:
    check_choice("format", format, FORMATS)
    if format == "html":
        from wekapriori.write.html import page

        return page(sheet)
    return {"text": formats.text, "csv": formats.csv, "json": formats.json}[format](sheet)
