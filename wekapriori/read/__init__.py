"""The one way in: `load` takes files, frames, matrices and lists of baskets.

sources -> parts -> shape (decided once, from the first rows) -> collect -> tidy
"""

import sys
import warnings
from collections.abc import Iterable
from typing import Any

from wekapriori.base import budget, job
from wekapriori.base.data import Baskets, Data, Table
from wekapriori.base.errors import InputError, ReadingNotice
from wekapriori.base.items import Items
from wekapriori.base.keywords import takes
from wekapriori.options import LoadOptions, ReadOptions
from wekapriori.read import sources
from wekapriori.read.parts import all_parts
from wekapriori.read.settings import Settings

Source = Any  # see `load`


@takes(LoadOptions)
def load(source: Source, options: LoadOptions) -> Data:
    """Read a table or baskets. Where the shape is in doubt, the error names the keywords to give.

    `source` is a path (of a file or a folder, or a glob), an open file, a list of baskets or of
    records, a pandas, Polars or Arrow frame, a matrix, or what liac-arff's `load` returns.
    """
    with job.running(options.max_memory, options.threads, options.progress):
        return _load(source, Settings.of(options.given()))


def load_for_job(source: Source, settings: Settings) -> Data:
    """`load` for a caller that does not hand the data on, so that its notices become warnings."""
    data = _load(source, settings)
    announce(() if isinstance(source, Table | Baskets) else data.notices)
    return data


def load_like(source: Source, items: Items, options: ReadOptions, every_row: bool = False) -> Data:
    """Read other data as that of the items was read, unless the options say otherwise."""
    return load_for_job(
        source, Settings.like_those_of(items, options.given(ReadOptions), every_row)
    )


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
    budget.Reservation("data", data.nbytes)
    return data


def _read(source: Source, settings: Settings) -> Data:
    parts = all_parts(source, settings)
    if (data := parts.ready(settings)) is None:
        from wekapriori.read.collect import collect

        data = collect(parts, settings)
    if not len(data):
        raise InputError(f"{sources.prefix_of(source)}there are no data rows")
    return data
