"""The one way in: `load` takes files, frames, matrices and lists of baskets."""

import os
import sys
import warnings
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, TypedDict

from wekapriori.base import budget, job
from wekapriori.base.data import Baskets, Data, Table
from wekapriori.base.errors import InputError, ReadingNotice, check_choice
from wekapriori.base.items import Items
from wekapriori.base.names import Names, as_list
from wekapriori.base.options import Layout
from wekapriori.base.progress import Progress
from wekapriori.read import sources
from wekapriori.read.settings import Settings

Source = Any  # see `load`


class ReadOptions(TypedDict, total=False):
    layout: Layout | None
    ignore: Names
    nominal: Names
    encoding: str
    item_names: Iterable[object] | None


def load(
    source: Source,
    *,
    layout: Layout | None = None,
    ignore: Names = None,
    nominal: Names = None,
    encoding: str = "utf-8",
    item_names: Iterable[object] | None = None,
    max_memory: int | str | None = None,
    threads: int | None = None,
    progress: Progress = None,
) -> Data:
    """Read a table or baskets.

    Parameters
    ----------
    source
        A path (of a file or a folder, or a glob), an open file, a list of baskets or of records, a
        pandas, Polars or Arrow frame, a matrix, or what liac-arff's `load` returns.
    layout
        The data's shape; by default the source's kind decides.
    ignore, nominal
        Columns or items to leave out; columns whose numbers are labels.
    encoding
        That of a text file.
    item_names
        The names of a matrix's columns.
    max_memory, threads
        The budget, in bytes or like "2G": by default 60% of the machine's. All cores by default.
    progress
        True for a line on standard error, or a function to call with each new state.
    """
    with job.running(max_memory, threads, progress):
        return _load(source, Settings(layout, ignore, nominal, encoding, item_names))


def load_for_job(source: Source, settings: Settings) -> Data:
    """`load` for a caller that does not hand the data on, so that its notices become warnings."""
    return _announced(_load(source, settings), source)


def load_like(source: Source, items: Items, options: ReadOptions, every_row: bool = False) -> Data:
    """Read other data as that of the items was read, unless the options say otherwise."""
    own = items.reading
    taken: dict[str, Any] = {name: own[name] for name in ("encoding", "item_names") if name in own}
    if not items.are_baskets:
        taken["layout"] = None if isinstance(source, Table | Baskets) else "table"
    elif own.get("holds_baskets") == sources.holds_baskets(source):
        taken["layout"] = own["layout"]
    taken |= options
    settings = Settings(**taken, like=items, every_row=every_row)
    return _announced(_load(source, settings), source)


def _announced(data: Data, source: Source) -> Data:
    depth, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("wekapriori."):
        depth, frame = depth + 1, frame.f_back  # a warning names the user's own line
    for notice in () if isinstance(source, Table | Baskets) else data.notices:
        warnings.warn(notice, ReadingNotice, stacklevel=depth)
    return data


def _load(source: Source, settings: Settings) -> Data:
    if settings.layout is not None:
        check_choice("layout", settings.layout, Layout)
    if settings.item_names is not None:
        settings = settings._replace(item_names=list(settings.item_names))
    if sources.is_partitioned(source):
        raise InputError("data on a cluster serves only the main job, itemsets and rules")
    with budget.scope():
        if (files := sources.files_of(source)) is not None:
            from wekapriori.read.parts import read_files

            data = read_files(files, read_part, settings)
        else:
            data = read_part(source, settings)
    if not len(data):
        raise InputError(f"{_prefix(source)}there are no data rows")
    budget.Hold("data", data.nbytes)
    if isinstance(source, Table | Baskets) and (data is source or source.reading):
        return data if data is source else replace(data, reading=source.reading)
    return replace(data, reading=settings.remembered(source))


def read_part(source: Source, settings: Settings) -> Data:
    """One file or object, which may have no rows. An error names the file."""
    try:
        with budget.scope():
            data = _read(source, settings)
    except InputError as error:
        raise InputError(f"{_prefix(source)}{error}") from None
    if isinstance(data, Table) and len(data) and not data.columns:
        raise InputError(f"{_prefix(source)}there are no attributes")
    return data


def _read(source: Source, settings: Settings) -> Data:
    if isinstance(source, Table | Baskets):
        if (
            settings.layout is None
            and not (as_list(settings.ignore) + as_list(settings.nominal))
            and not settings.like
        ):
            return source
        from wekapriori.read.layouts import reshaped

        return reshaped(source, settings)
    if not sources.is_file(source):
        from wekapriori.read.objects import read_object

        return read_object(source, settings)

    name, suffix = sources.name_of(source), sources.suffix_of(source)
    if suffix in sources.WORKBOOK_SUFFIXES:
        raise InputError("workbooks cannot be read; save the sheet as CSV")
    if suffix in sources.PARQUET_SUFFIXES:
        from wekapriori.read.frames import read_parquet

        return replace(read_parquet(source, settings), name=_stem(name))

    from wekapriori.read import arff, text

    with text.opened(source, settings.encoding) as chunks:
        first, chunks = text.peek(chunks)
        if suffix == ".arff" or arff.looks_like_arff(first.text):
            return _read(arff.read_arff(chunks), settings)
        from wekapriori.read import baskets, tables

        layout = settings.layout or ("baskets" if suffix in sources.BASKET_SUFFIXES else "table")
        reader = baskets.read_baskets if layout == "baskets" else tables.read_table
        return replace(reader(map(text.composed, chunks), settings), name=_stem(name))


def _prefix(source: Source) -> str:
    if source is getattr(sys.stdin, "buffer", sys.stdin):
        return "standard input: "
    return f"{sources.name_of(source)}: " if sources.name_of(source) else ""


def _stem(name: str) -> str:
    return os.path.basename(name).partition(".")[0] or "data"
