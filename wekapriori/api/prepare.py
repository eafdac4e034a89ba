"""The front of the pipeline, which every public function shares: read, then discretize."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

import numpy as np

from wekapriori.base import conditions, job
from wekapriori.base.data import Data, Table, class_named, column_named
from wekapriori.base.errors import InputError, check_fraction, check_whole
from wekapriori.base.names import Names, as_list, name_of
from wekapriori.base.progress import Progress
from wekapriori.discretize import Binning, binned
from wekapriori.discretize.given import parse_cuts
from wekapriori.mine.count.rows import LocalRows, Rows
from wekapriori.read import Source, load_for_job
from wekapriori.read.settings import Settings
from wekapriori.read.sources import is_partitioned


class Front(NamedTuple):
    """The keywords that all public functions share."""

    reading: Settings
    binning: Binning
    limits: tuple[int | str | None, int | None, Progress]
    target: Names = None

    @classmethod
    def of(cls, keywords: Mapping[str, Any]) -> "Front":
        """From a function's `locals()`. Each spells its keywords out, for `help` and editors."""

        def named(*roles: str) -> list[Any]:
            return [name for role in roles for name in as_list(keywords.get(role))]

        given = parse_cuts(keywords["cuts"])
        wanted = tuple(str(name_of(name)) for name in named("target", "require"))
        chosen = {"method": keywords["discretize"], "bins": keywords["bins"]}
        binning = Binning(class_column=keywords["class_column"], given=given, wanted=wanted)
        binning = binning._replace(**{k: value for k, value in chosen.items() if value is not None})
        binning.check()

        def as_condition(text: object) -> object:
            return next(filter(None, (own.as_condition(str(text)) for own in given.values())), text)

        reading = Settings.of(keywords)._replace(
            where=keywords["where"] and list(map(as_condition, named("where"))),
            spoken_of=(*named("class_column", "target", "require", "exclude"), *given),
            keeps_zeros=bool(keywords.get("zero_as_missing") or given),
        )
        limits = keywords["max_memory"], keywords["threads"], keywords["progress"]
        return cls(reading, binning, limits, keywords.get("target"))

    def with_reading(self, **changes: Any) -> "Front":
        return self._replace(reading=self.reading._replace(**changes))

    def with_binning(self, **changes: Any) -> "Front":
        return self._replace(binning=self.binning._replace(**changes))

    def running(self) -> AbstractContextManager[None]:
        return job.running(*self.limits)

    def load(self, source: Source) -> Data:
        return load_for_job(source, self.reading)

    def bin(self, data: Data) -> LocalRows:
        """Unless a class is named, it is the column of the first target."""
        binning, targets = self.binning, as_list(self.target)
        if binning.method == "mdl":
            binning = binning._replace(class_column=class_named(data, binning.class_column))
        if binning.class_column is None and targets and isinstance(data, Table):
            binning = binning._replace(class_column=column_of(targets[0], data.names))
        return LocalRows(binned(data, binning))

    def rows(self, source: Source) -> Rows:
        """The binned rows: in this process or, if the source is partitioned, on Dask's workers."""
        if not is_partitioned(source):
            return self.bin(self.load(source))
        from wekapriori.cluster.rows import cluster_rows

        return cluster_rows(source, self.reading, self.binning)


def column_of(name: object, columns: Sequence[str]) -> str | None:
    """The column that a name or a condition is about."""
    if (position := column_named(columns, name)) is not None:
        return columns[position]
    condition = conditions.parse(str(name_of(name)), columns)
    return condition and condition.column


def split(data: Data, holdout: float | None, seed: int) -> tuple[Data, Data | None]:
    """The rows to search, and those that are held out."""
    check_whole("seed", seed, least=0)
    if not holdout:
        return data, None
    check_fraction("holdout", holdout)
    n_held = round(holdout * len(data))
    if not 0 < n_held < len(data):
        raise InputError(f"`holdout={holdout:g}` of {len(data):,} rows leaves one part empty")
    shuffled = np.random.default_rng(seed).permutation(len(data))
    return data.take(np.sort(shuffled[n_held:])), data.take(np.sort(shuffled[:n_held]))


def check_support(min_support: float | None, min_count: int | None) -> None:
    if (min_support is None) == (min_count is None):
        raise InputError("give one of `min_support` (a fraction) and `min_count` (rows)")
    check_fraction("min_support", min_support or 0)
    check_whole("min_count", min_count)
