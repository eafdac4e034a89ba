"""The memory budget. A stage reserves memory before it allocates; a scope's end releases it."""

import os
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache

from wekapriori.base.errors import InputError, MemoryBudgetError

_DEFAULT_SHARE = 0.6
_UNITS = {"": 1, "K": 2**10, "M": 2**20, "G": 2**30, "T": 2**40}


class _Scope:
    def __init__(self, limit: int, outer: "_Scope | None" = None) -> None:
        self.limit, self.outer, self.n_bytes = limit, outer, 0

    @property
    def total(self) -> int:
        return self.n_bytes + (self.outer.total if self.outer else 0)


_innermost: ContextVar[_Scope | None] = ContextVar("budget", default=None)


def _current() -> _Scope:
    return _innermost.get() or _Scope(int(machine_memory() * _DEFAULT_SHARE))


@contextmanager
def scope(max_memory: int | str | None = None) -> Iterator[None]:
    """Release at the end what is reserved inside. By default the outer scope's limit holds."""
    outer = _current()
    token = _innermost.set(_Scope(outer.limit if max_memory is None else _size(max_memory), outer))
    try:
        yield
    finally:
        _innermost.reset(token)


def limit() -> int:
    return _current().limit


def has_room(n_bytes: float) -> bool:
    return _current().total + n_bytes <= limit()


def refusal(purpose: str, state: str = "", **remedies: str | None) -> MemoryBudgetError:
    megabytes = limit() / 2**20
    budget = f"{megabytes:,.0f}" if megabytes >= 10 else f"{megabytes:.2g}"
    problem = f"the {purpose} would pass the memory budget of {budget} MB"
    return MemoryBudgetError(f"{problem}: {state}" if state else problem, remedies)


class Reservation:
    """Memory for one purpose, which counts until the end of the scope in which it is reserved."""

    def __init__(self, purpose: str, n_bytes: int = 0, **remedies: str | None) -> None:
        self._purpose, self._remedies = purpose, remedies or {"rows": "fewer rows"}
        self._scope, self.n_bytes = _current(), 0
        self.resize(n_bytes)

    def resize(self, n_bytes: int, state: str = "") -> None:
        growth = n_bytes - self.n_bytes
        if growth > 0 and not has_room(growth):
            raise refusal(self._purpose, state, **self._remedies)
        self._scope.n_bytes += growth
        self.n_bytes = n_bytes

    def grow(self, n_bytes: int) -> None:
        self.resize(self.n_bytes + n_bytes)


@contextmanager
def amending(remedies: Mapping[str, str | None]) -> Iterator[None]:
    """Fit the advice of any refusal inside to the options that the calling job has.

    A stage offers remedies by keyword. The job gives new words for some, or None to drop them.
    A stage can offer an empty text for a remedy that only the job can put in words.
    """
    try:
        yield
    except MemoryBudgetError as error:
        offered = {name: text for name, text in error.remedies.items() if text is not None}
        error.remedies = {name: remedies.get(name, text) for name, text in offered.items()}
        raise


def _size(size: int | str) -> int:
    """
    >>> _size("1.5k"), _size("2 MiB"), _size(100)
    (1536, 2097152, 100)
    """
    match = re.fullmatch(r"(\d+\.?\d*|\.\d+) ?([KMGT]?)(?:I?B)?", str(size).strip().upper())
    if not match or float(match[1]) == 0:
        raise InputError(f"`max_memory` must be a size such as 500M or 2G, not {size!r}")
    return int(float(match[1]) * _UNITS[match[2]])


_PROCESS_GROUPS, _GROUP_ROOT = "/proc/self/cgroup", "/sys/fs/cgroup"


@cache
def machine_memory() -> int:
    """The least of the machine's memory, the container's limit and the process's limit."""
    if sys.platform == "win32":
        import ctypes

        kilobytes = ctypes.c_ulonglong(4 * 2**20)
        ctypes.windll.kernel32.GetPhysicallyInstalledSystemMemory(ctypes.byref(kilobytes))
        return kilobytes.value * 1024

    import resource

    sizes = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    sizes.append(resource.getrlimit(resource.RLIMIT_AS)[0])
    for path in _group_limit_files():
        with suppress(OSError, ValueError), open(path, "rb") as limit:
            sizes.append(int(limit.read()))
    return min(size for size in sizes if size > 0)


def _group_limit_files() -> Iterator[str]:
    """The limit of this process's control group and of each around it, in both versions' forms."""
    groups = ["/"]
    with suppress(OSError), open(_PROCESS_GROUPS, errors="surrogateescape") as lines:
        entries = (line.rstrip("\n").split(":", 2) for line in lines)
        groups += [path for _, kinds, path in entries if not kinds or "memory" in kinds.split(",")]
    for steps in (group.rstrip("/").split("/") for group in groups):
        for depth in range(len(steps)):
            group = "/".join(steps[: depth + 1])
            yield f"{_GROUP_ROOT}{group}/memory.max"
            yield f"{_GROUP_ROOT}/memory{group}/memory.limit_in_bytes"
