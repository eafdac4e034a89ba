"""The front of the pipeline, which every public function shares: read, then discretize."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypedDict, cast

from wekapriori import job
from wekapriori.data import Data
from wekapriori.discretize import check_binning, discretize
from wekapriori.mine.rows import LocalRows, Rows
from wekapriori.read import ReadOptions, Source, load_for_job
from wekapriori.read.sources import is_partitioned
from wekapriori.versions import VERSIONS, WekaVersion


class Limits(TypedDict, total=False):
    max_memory: int | str | None
    threads: int | None
    progress: job.Progress | None


class Options(ReadOptions, Limits, total=False):
    """The keywords that all mining functions take besides their own."""

    discretize: str
    bins: int


@contextmanager
def running(options: Options) -> Iterator[None]:
    """Open the job that the options describe."""
    for name in options.keys() - Options.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {name!r}")
    check_binning(options.get("discretize", "width"), options.get("bins", 10))
    with job.limits(options.get("max_memory"), options.get("threads"), options.get("progress")):
        yield


def read_options(options: Options) -> ReadOptions:
    return cast(
        ReadOptions, {k: v for k, v in options.items() if k in ReadOptions.__optional_keys__}
    )


def loaded(source: Source, options: Options) -> Data:
    return load_for_job(source, read_options(options))


def binned(
    data: Data,
    options: Options,
    class_column: int | str | None = None,
    version: WekaVersion = VERSIONS["3.6"],
) -> LocalRows:
    method, bins = options.get("discretize", "width"), options.get("bins", 10)
    return LocalRows(discretize(data, method, bins, class_column, version))


def on_cluster(
    source: Source, options: Options, version: WekaVersion = VERSIONS["3.6"]
) -> Rows | None:
    """Rows that stay on Dask's workers, if the source is partitioned."""
    if not is_partitioned(source):
        return None
    from wekapriori.cluster.rows import cluster_rows

    method, bins = options.get("discretize", "width"), options.get("bins", 10)
    return cluster_rows(source, read_options(options), method, bins, version)
