"""Choose a format, and render a listing in it."""

import os
from collections.abc import Iterable, Sequence

from wekapriori.base.errors import InputError, check_choice, either
from wekapriori.options import Plot
from wekapriori.write.listing import Listing
from wekapriori.write.text import as_text

PICTURES = ("png", "svg", "pdf")
FORMATS = ("text", "csv", "json", "html", "xlsx", "parquet", *PICTURES)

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


def render(listing: Listing, format: str, plot: Plot = "graph") -> Iterable[str | bytes]:
    check_choice("format", format, FORMATS)
    if format in ("html", *PICTURES) and "premise" not in listing.itemsets:
        raise InputError(
            f"{format} shows rules; write itemsets as text, csv, json, xlsx or parquet"
        )
    if format in PICTURES:
        from wekapriori.write.pictures import picture

        return [picture(listing, plot, format)]
    if format == "xlsx":
        from wekapriori.write.workbook import workbook

        return [workbook(listing)]
    if format == "parquet":
        from wekapriori.write.parquet import parquet

        return [parquet(listing)]
    if format == "html":
        from wekapriori.write.html import page

        return page(listing)
    if format == "text":
        return as_text(listing)
    from wekapriori.write.records import records

    return records(listing.size, {**listing.exported_itemsets, **listing.numbers}, format)
