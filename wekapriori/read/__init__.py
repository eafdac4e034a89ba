"""The one way in: `load` takes files, frames, matrices and lists of baskets.

sources -> parts -> shape (decided once, from the first rows) -> collect -> tidy
"""

import sys
import warnings
from collections.abc import Iterable
from typing import Any, TypedDict

from wekapriori.base import budget, job
from wekapriori.base.data import Baskets, Data, Table
from wekapriori.base.errors import InputError, ReadingNotice
from wekapriori.base.items import Items
from wekapriori.base.names import Names
from wekapriori.base.options import DecimalMark, Layout
from wekapriori.base.progress import Progress
from wekapriori.read import sources
from wekapriori.read.parts import all_parts
from wekapriori.read.settings import Settings

Source = Any  # see `load`


class ReadOptions(TypedDict, total=False):
    layout: Layout | None
    basket: Names
    item: Names
    header: bool | None
    sheet: str | None
    ignore: Names
    nominal: Names
    where: Names
    missing: Names
    decimal: DecimalMark | None
    as_is: bool
    encoding: str
    item_names: Iterable[object] | None


def load(
    source: Source,
    *,
    layout: Layout | None = None,
    basket: Names = None,
    item: Names = None,
    header: bool | None = None,
    sheet: str | None = None,
    ignore: Names = None,
    nominal: Names = None,
    where: Names = None,
    missing: Names = None,
    decimal: DecimalMark | None = None,
    as_is: bool = False,
    encoding: str = "utf-8",
    item_names: Iterable[object] | None = None,
    max_memory: int | str | None = None,
    threads: int | None = None,
    progress: Progress = None,
) -> Data:
    """Read a table or baskets. Where the shape is in doubt, the error names the keywords to give.

    Parameters
    ----------
    source
        A path (of a file or a folder, or a glob), an open file, a list of baskets or of records, a
        pandas, Polars or Arrow frame, a matrix, or what liac-arff's `load` returns.
    layout
        The data's shape; by default the first rows decide.
    basket, item
        For a log with a row for each item: the columns that name a basket, and that of the item.
    header, sheet
        Whether the first row names the columns; which sheet of a workbook to read.
    ignore, nominal
        Columns or items to leave out; columns to take as labels, just as they are written.
        Columns can also be given by number or range, as "1-6".
    where
        One or more conditions that a row must meet, such as "Quantity>0".
    missing, decimal
        The words for a missing value, besides nothing and "?"; the decimal mark.
    as_is
        Guess nothing: the suffix gives the layout, and ids, totals and spellings stay.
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
        return _load(source, Settings.of(locals()))


def load_for_job(source: Source, settings: Settings) -> Data:
    """`load` for a caller that does not hand the data on, so that its notices become warnings."""
    data = _load(source, settings)
    announce(() if isinstance(source, Table | Baskets) else data.notices)
    return data


def load_like(source: Source, items: Items, options: ReadOptions, every_row: bool = False) -> Data:
    """Read other data as that of the items was read, unless the options say otherwise."""
    return load_for_job(source, Settings.like_those_of(items, options, every_row))


def announce(notices: Iterable[str]) -> None:
    depth, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("wekapriori."):
        depth, frame = depth + 1, frame.f_back  # a warning names the user's own line
    for notice in notices:
        warnings.warn(notice, ReadingNotice, stacklevel=depth)


def _load(source: Source, settings: Settings) -> Data:
    if sources.is_partitioned(source):
        raise InputError("data on a cluster serves only the main job, itemsets and rules")
    if isinstance(source, Baskets) and source.origin and settings.keeps_zeros:
        sheet, own = source.origin
        source = _load(sheet, own._replace(keeps_zeros=True))
    with budget.scope():
        data = _read(source, settings.checked())
    budget.Hold("data", data.nbytes)
    return data


def _read(source: Source, settings: Settings) -> Data:
    parts = all_parts(source, settings)
    if (data := parts.ready(settings)) is None:
        from wekapriori.read.collect import collect

        data = collect(parts, settings)
    if not len(data):
        raise InputError(f"{sources.prefix_of(source)}there are no data rows")
    return data
