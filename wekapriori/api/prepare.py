"""The front of the pipeline, which every public function shares: read, then discretize."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

from wekapriori.base import job
from wekapriori.base.data import Data, Table, class_named
from wekapriori.base.errors import InputError, check_fraction, check_whole
from wekapriori.base.names import Names, as_list, name_of
from wekapriori.base.progress import Progress
from wekapriori.discretize import Binning, binned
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
        binning = Binning(keywords["discretize"], keywords["bins"], keywords["class_column"])
        binning.check()
        limits = keywords["max_memory"], keywords["threads"], keywords["progress"]
        roles = ("class_column", "target", "require", "exclude")
        spoken_of = tuple(name for role in roles for name in as_list(keywords.get(role)))
        reading = Settings.of(keywords)._replace(
            spoken_of=spoken_of, keeps_zeros=bool(keywords.get("zero_as_missing"))
        )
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
            first = f"{name_of(targets[0])}="
            about = [name for name in data.names if first.startswith(f"{name_of(name)}=")]
            binning = binning._replace(class_column=max(about, key=len, default=None))
        return LocalRows(binned(data, binning))

    def rows(self, source: Source) -> Rows:
        """The binned rows: in this process or, if the source is partitioned, on Dask's workers."""
        if not is_partitioned(source):
            return self.bin(self.load(source))
        from wekapriori.cluster.rows import cluster_rows

        return cluster_rows(source, self.reading, self.binning)


def check_support(min_support: float | None, min_count: int | None) -> None:
    if (min_support is None) == (min_count is None):
        raise InputError("give one of `min_support` (a fraction) and `min_count` (rows)")
    check_fraction("min_support", min_support or 0)
    check_whole("min_count", min_count)
