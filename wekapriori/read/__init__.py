"""The one way in: `load` takes files, frames, matrices, cursors and lists of baskets.

    parts -> opening (dialect, header) -> reader (a grid of encoded columns)
          -> decide (a Schema, by the signs in `guess`) -> build -> narrow (conditions, ignore)

ARFF and lists of baskets declare their own shape, and skip these steps unless an option needs them.
"""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from wekapriori.base import budget, job
from wekapriori.base.data import Baskets, Data, Table
from wekapriori.base.errors import InputError, announce
from wekapriori.base.items import Items
from wekapriori.base.keywords import takes
from wekapriori.options import LoadOptions, ReadOptions
from wekapriori.read import sources
from wekapriori.read.parts import Parts
from wekapriori.read.request import Request

Source = Any  # see `load`


@takes(LoadOptions)
def load(source: Source, options: LoadOptions) -> Data:
    """Read a table or baskets. Where the shape is in doubt, the error names the keywords to give.

    `source` is a path (of a file or a folder, or a glob), an open file, a list of baskets or of
    records, a pandas, Polars or Arrow frame, a database cursor, a matrix, or what liac-arff's
    `load` returns.
    """
    with job.running(options.max_memory, options.threads, options.progress):
        return _load(source, Request(options, keeps_origin=True))


def load_for_job(source: Source, request: Request) -> Data:
    """`load` for a caller that does not hand the data on, so that its notices become warnings."""
    data = _load(source, request)
    announce(() if data is source else data.notices)
    return data


def load_like(
    source: Source,
    items: Items,
    needed: Collection[str],
    options: ReadOptions,
    every_row: bool = False,
) -> Data:
    """New data, read as that of the items was. Of a table, just the `needed` columns are read."""
    return load_for_job(source, Request.for_new_data(items, options, needed, every_row))


def _load(source: Source, request: Request) -> Data:
    if sources.is_partitioned(source):
        raise InputError("data on a cluster serves only the main job, itemsets and rules")
    if (names := request.options.item_names) is not None:
        request = request._replace(options=request.options.replace(item_names=list(names)))
    with budget.scope():
        data = _read(source, request)
    if not len(data):
        raise InputError(f"{sources.prefix_of(source)}there are no data rows")
    budget.Reservation("data", data.nbytes)
    if data is not source:
        is_loaded = isinstance(source, Table | Baskets)
        name = source.schema.source if is_loaded else sources.title(source)
        data = replace(data, schema=replace(data.schema, source=name))
    if (request.options.customer or (request.saved and request.saved.customer)) == "none":
        notices = () if data is source else data.notices
        schema = replace(data.schema, customer="none")
        return replace(data, customers=None, notices=notices, schema=schema)
    return data


def _read(source: Source, request: Request) -> Data:
    if isinstance(source, Table | Baskets) and (like := request.like):
        # What loaded data has met already is not asked again.
        unmet = tuple(c for c in like.schema.conditions if c not in source.schema.conditions)
        request = request._replace(
            like=replace(like, schema=replace(like.schema, conditions=unmet))
        )
    parts = Parts(source, request)
    first, is_alone = next(parts.peek())[1], len(parts.origins) == 1
    if is_alone and isinstance(first, Table | Baskets) and not _needs_work(first, request):
        schema = replace(first.schema, encoding=request.options.encoding)
        return first if first is source else replace(first, schema=schema)
    from wekapriori.read.pipeline import read_parts

    return read_parts(source, parts, request)


def _needs_work(data: Data, request: Request) -> bool:
    has_conditions = bool(request.saved and request.saved.conditions) and not request.every_row
    if request.changes_columns or has_conditions:
        return True
    if isinstance(data, Table):
        return request.options.layout not in (None, "table")
    return bool(data.origin and data.origin.serves_better(request))
