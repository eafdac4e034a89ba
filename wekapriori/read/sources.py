"""Tell the kinds of source apart, without importing any library that a source may come from."""

import os
import re
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Generic, NamedTuple, TypeVar

from wekapriori.base.errors import InputError

BASKET_SUFFIXES = (".dat", ".basket", ".txt")
PARQUET_SUFFIXES = (".parquet", ".pq")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_DATA_SUFFIXES = (".arff", ".csv", ".tsv", *BASKET_SUFFIXES, *PARQUET_SUFFIXES, *WORKBOOK_SUFFIXES)


class ClusterFiles(NamedTuple):
    """A file, folder or glob that the workers of the current Dask client are to read."""

    path: str


class File(NamedTuple):
    """A file of a folder or a glob, with the columns that folders such as year=2024 give it."""

    path: str
    keys: tuple[tuple[str, str | None], ...] = ()

    def __fspath__(self) -> str:
        return self.path


Entry = TypeVar("Entry")


class Peekable(Generic[Entry]):
    """An iterator whose first entries can be looked at. They are held until they are taken."""

    def __init__(self, entries: Iterator[Entry]) -> None:
        self._held, self._rest = deque[Entry](), entries

    def peek(self) -> Iterator[Entry]:
        yield from list(self._held)
        for entry in self._rest:
            self._held.append(entry)
            yield entry

    def __iter__(self) -> Iterator[Entry]:
        while self._held:
            yield self._held.popleft()
        yield from self._rest


def prefix_of(source: object) -> str:
    """What a message about the source starts with."""
    if source is getattr(sys.stdin, "buffer", sys.stdin):
        return "standard input: "
    return f"{file_name(source)}: " if file_name(source) else ""


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Have errors name the file."""
    try:
        yield
    except InputError as error:
        prefix = prefix_of(source)
        raise InputError(prefix + str(error).removeprefix(prefix)) from None


def is_partitioned(source: object) -> bool:
    is_of_dask = "dask" in sys.modules and hasattr(type(source), "__dask_graph__")
    return is_of_dask or isinstance(source, ClusterFiles)


def is_frame(source: object) -> bool:
    return hasattr(source, "columns") and not hasattr(type(source), "fetchall")


def is_file(source: object) -> bool:
    """A frame may have a column called read."""
    is_open = hasattr(source, "read") and not is_frame(source)
    return is_open or isinstance(source, str | os.PathLike)


def file_name(source: object) -> str:
    name = source if isinstance(source, str | os.PathLike) else getattr(source, "name", "")
    return os.fspath(name) if is_file(source) and isinstance(name, str | os.PathLike) else ""


def title(source: object) -> str:
    """What a page or a picture calls the data. It may be passed on, so the folder is left out."""
    name = source.path if isinstance(source, ClusterFiles) else file_name(source)
    return "" if name == "<stdin>" else os.path.basename(name.rstrip("/"))


def suffix_of(source: object) -> str:
    return os.path.splitext(file_name(source).lower().removesuffix(".gz"))[1]


def with_sheet(source: Any) -> tuple[Any, str | None]:
    """The file and the sheet in a name such as book.xlsx#Products."""
    path, _, sheet = source.rpartition("#") if isinstance(source, str) else ("", "", "")
    return (path, sheet) if suffix_of(path) in WORKBOOK_SUFFIXES else (source, None)


def files_of(source: object) -> list[File] | None:
    """The files of a folder or a glob, with part-2 before part-10. None for other sources."""
    if not isinstance(source, str | os.PathLike):
        return None
    path = os.fspath(source)
    if path and os.path.isdir(path):
        files = list(_data_files(path))
        # JSON beside other data is more likely its description, or rules that were saved there.
        files = [file for file in files if suffix_of(file) not in JSON_SUFFIXES] or files
    elif re.search(r"[*?[]", path) and not os.path.exists(path):
        import glob

        files = list(filter(os.path.isfile, glob.glob(path, recursive=True)))
    else:
        return None
    if not files:
        raise InputError(f"{path}: there are no data files ({', '.join(_DATA_SUFFIXES)})")
    files.sort(key=lambda file: (re.sub(r"\d+", lambda n: n[0].zfill(20), file), file))
    root = path if os.path.isdir(path) else os.path.dirname(re.split(r"[*?[]", path)[0])
    return [File(file, _keys(file, root)) for file in files]


def _keys(file: str, root: str) -> tuple[tuple[str, str | None], ...]:
    """Hive's partitioning, which pandas, Polars, Dask and Spark all write."""
    if "=" not in file or suffix_of(file) not in PARQUET_SUFFIXES:
        return ()
    from urllib.parse import unquote

    steps = (step.partition("=") for step in os.path.relpath(file, root or ".").split(os.sep)[:-1])
    return tuple(
        (unquote(key), None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value))
        for key, equals, value in steps
        if equals
    )


def _data_files(folder: str) -> Iterator[str]:
    """Leave out what tools put beside the data, such as _SUCCESS and .crc files."""
    for entry in os.scandir(folder):
        if entry.name.startswith((".", "_", "~$")):
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from _data_files(entry.path)
        elif suffix_of(entry.name) in (*_DATA_SUFFIXES, *JSON_SUFFIXES) and entry.is_file():
            yield entry.path
