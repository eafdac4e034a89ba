"""The memory budget. A stage holds memory before it allocates, and a scope's end releases it."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

from wekapriori.base import machine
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
    return _innermost.get() or _Scope(int(machine.memory() * _DEFAULT_SHARE))


@contextmanager
def scope(max_memory: int | str | None = None) -> Iterator[None]:
    """Release at the end what is held inside. The limit is by default that of the outer scope."""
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


class Hold:
    """Memory for one purpose, which counts until the end of the scope in which the hold is made."""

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
    """Reword a refusal's remedies for this run, or with None strike those that it cannot use.

    A remedy that is already struck stays so; an empty one waits for its words.
    """
    try:
        yield
    except MemoryBudgetError as error:
        offered = {name: own for name, own in error.remedies.items() if own is not None}
        error.remedies = {name: remedies.get(name, own) for name, own in offered.items()}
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
