"""Tell the kinds of source apart, without importing any library that a source may come from."""

import os
import re
import sys
from pathlib import Path
from typing import NamedTuple

from wekapriori.errors import InputError

BASKET_SUFFIXES = (".dat", ".basket", ".txt")
PARQUET_SUFFIXES = (".parquet", ".pq")
WORKBOOK_SUFFIXES = (".xlsx", ".xls", ".ods")
_DATA_SUFFIXES = (".arff", ".csv", ".tsv", *BASKET_SUFFIXES, *PARQUET_SUFFIXES)


class ClusterFiles(NamedTuple):
    """A file, folder or glob that the workers of the current Dask client are to read."""

    path: str


def is_partitioned(source: object) -> bool:
    return isinstance(source, ClusterFiles) or (
        "dask" in sys.modules and hasattr(type(source), "__dask_graph__")
    )


def is_file(source: object) -> bool:
    is_frame = hasattr(source, "columns")  # it may have a column called read
    return isinstance(source, str | os.PathLike) or (hasattr(source, "read") and not is_frame)


def name_of(source: object) -> str:
    name = source if isinstance(source, str | os.PathLike) else getattr(source, "name", "")
    return os.fspath(name) if is_file(source) and isinstance(name, str | os.PathLike) else ""


def suffix_of(source: object) -> str:
    return Path(name_of(source).lower().removesuffix(".gz")).suffix


def files_of(source: object) -> list[str] | None:
    """The files of a folder or a glob, with part-2 before part-10. None for other sources."""
    if not isinstance(source, str | os.PathLike):
        return None
    path = os.fspath(source)
    if path and os.path.isdir(path):
        files = [str(file) for file in Path(path).rglob("*") if _is_data(file, Path(path))]
    elif re.search(r"[*?[]", path) and not os.path.exists(path):
        import glob

        files = list(filter(os.path.isfile, glob.glob(path, recursive=True)))
    else:
        return None
    if not files:
        raise InputError(f"{path}: there are no data files ({', '.join(_DATA_SUFFIXES)})")
    return sorted(files, key=lambda file: (re.sub(r"\d+", lambda n: n[0].zfill(20), file), file))


def _is_data(file: Path, folder: Path) -> bool:
    """Leave out what tools put beside the data, such as _SUCCESS and .crc files."""
    is_hidden = any(part.startswith((".", "_")) for part in file.relative_to(folder).parts)
    return not is_hidden and suffix_of(file) in _DATA_SUFFIXES and file.is_file()
