"""The front of the pipeline, which every job shares: read, then discretize."""

from contextlib import AbstractContextManager
from typing import Any

import numpy as np

from wekapriori.base import job
from wekapriori.base.data import Data
from wekapriori.base.errors import InputError
from wekapriori.base.names import as_list, name_of
from wekapriori.discretize import Binning, binned
from wekapriori.discretize.given import parse_cuts
from wekapriori.mine.count.rows import LocalRows, Rows, local_rows
from wekapriori.options import InputOptions, LimitOptions, ReadOptions, SearchOptions
from wekapriori.read import Source, load_for_job
from wekapriori.read.request import Request
from wekapriori.read.sources import is_partitioned
from wekapriori.rules.customers import independent_units


def job_for(options: LimitOptions) -> AbstractContextManager[None]:
    return job.running(options.max_memory, options.threads, options.progress)


def request_for(options: InputOptions, **needs: Any) -> Request:
    """How to read the data for a job. `needs` are further fields of `Request`."""
    cuts = parse_cuts(options.cuts)

    def as_condition(text: object) -> object:
        """The reader knows no bins, so a named one such as age=adult goes as its range."""
        return next(filter(None, (given.as_condition(str(text)) for given in cuts.values())), text)

    where = options.where and list(map(as_condition, as_list(options.where)))
    request = Request(
        ReadOptions.among(options.given()).replace(where=where),
        keeps_zeros=bool(options.given().get("zero_as_missing") or cuts),
        spoken_of=(*options.names_in("class_column", "target", "require", "exclude"), *cuts),
        cut_columns=tuple(cuts),
        value=options.given().get("value"),
        across=options.given().get("across"),
    )
    return request._replace(**needs)


def binning_for(options: InputOptions, **changes: Any) -> Binning:
    wanted = tuple(str(name_of(name)) for name in options.names_in("target", "require"))
    binning = Binning(
        options.discretize or "width",
        options.bins or Binning().bins,
        options.class_column,
        given=parse_cuts(options.cuts),
        wanted=wanted,
        first_target=next(iter(options.names_in("target")), None),
    )
    return binning._replace(**changes)


def loaded(source: Source, options: InputOptions, **needs: Any) -> Data:
    return load_for_job(source, request_for(options, **needs))


def binned_rows(data: Data, binning: Binning) -> LocalRows:
    return local_rows(binned(data, binning))


def rows_from(source: Source, request: Request, binning: Binning) -> Rows:
    """The binned rows: in this process or, if the source is partitioned, on Dask's workers."""
    if not is_partitioned(source):
        return binned_rows(load_for_job(source, request), binning)
    from wekapriori.cluster.rows import cluster_rows

    return cluster_rows(source, request, binning)


def hold_out(data: Data, options: SearchOptions) -> tuple[Data, Data | None]:
    """The rows to search, and those that are kept aside. A customer's rows stay together."""
    if not options.holdout:
        return data, None
    unit = independent_units(data)
    shuffled = np.random.default_rng(options.seed).permutation(int(unit.max()) + 1)
    n_held = round(options.holdout * len(shuffled))
    if not 0 < n_held < len(shuffled):
        units = f"{len(shuffled):,} {'rows' if data.customers is None else 'customers'}"
        raise InputError(f"`holdout={options.holdout:g}` of {units} leaves one part empty")
    is_held = np.isin(unit, shuffled[:n_held])
    return data.take((~is_held).nonzero()[0]), data.take(is_held.nonzero()[0])
