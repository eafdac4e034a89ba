"""What a running job may use: a memory budget, threads and a place to report progress.

A public function opens a job with `limits`; the stages below it reach the job through the
functions of this module, so that none of them has to pass it on.
"""

import os
import re
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from itertools import chain
from operator import length_hint
from typing import NamedTuple, TypeVar

from wekapriori.errors import InputError, MemoryBudgetError, check_whole

Block = TypeVar("Block")
Result = TypeVar("Result")
Progress = Callable[[str], object]

_DEFAULT_SHARE = 0.6
_BUDGET_PER_THREAD = 2**27  # so that the blocks in flight stay a small part of the budget
_SECONDS_BEFORE_THREADS, _SECONDS_PER_HANDOVER = 0.02, 0.0003
_PROCESS_GROUPS, _GROUP_ROOT = "/proc/self/cgroup", "/sys/fs/cgroup"
_UNITS = {"": 1, "K": 2**10, "M": 2**20, "G": 2**30, "T": 2**40}


class Account:
    """The bytes that are held within one scope."""

    def __init__(self, outer: "Account | None" = None) -> None:
        self.outer, self.n_bytes = outer, 0

    @property
    def total(self) -> float:
        return self.n_bytes + (self.outer.total if self.outer else 0)


class Job(NamedTuple):
    max_memory: int
    threads: int
    progress: Progress | None
    account: Account
    stopped: Callable[[], bool] = lambda: False


_current: ContextVar[Job | None] = ContextVar("job", default=None)


def current() -> Job:
    return _current.get() or Job(
        int(_machine_memory() * _DEFAULT_SHARE), _usable_cores(), None, Account()
    )


@contextmanager
def limits(
    max_memory: int | str | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Iterator[None]:
    """Run a job. What is not given is inherited from the enclosing job, or is the default.

    Memory that is held inside is released at the end.
    """
    check_whole("--threads", threads)
    outer = current()
    token = _current.set(
        outer._replace(
            max_memory=outer.max_memory if max_memory is None else _parse_size(max_memory),
            threads=threads or outer.threads,
            progress=progress or outer.progress,
            account=Account(outer.account),
        )
    )
    try:
        yield
    finally:
        _current.reset(token)


def scope() -> AbstractContextManager[None]:
    """Release, at the end, the memory that is held inside."""
    return limits()


def has_room(n_bytes: float) -> bool:
    job = current()
    return job.account.total + n_bytes <= job.max_memory


def refusal(purpose: str, state: str = "", **remedies: str | None) -> MemoryBudgetError:
    megabytes = current().max_memory / 2**20
    budget = f"{megabytes:,.0f}" if megabytes >= 10 else f"{megabytes:.2g}"
    problem = f"the {purpose} would pass the memory budget of {budget} MB"
    return MemoryBudgetError(f"{problem}: {state}" if state else problem, remedies)


class Hold:
    """Memory for one purpose, which counts until the end of the scope in which the hold is made."""

    def __init__(self, purpose: str, n_bytes: int = 0, **remedies: str | None) -> None:
        self._purpose, self._remedies = purpose, remedies or {"rows": "fewer rows"}
        self._account, self.n_bytes = current().account, 0
        self.resize(n_bytes)

    def resize(self, n_bytes: int, state: str = "") -> None:
        growth = n_bytes - self.n_bytes
        if growth > 0 and not has_room(growth):
            raise refusal(self._purpose, state, **self._remedies)
        self._account.n_bytes += growth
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


def report(state: str) -> None:
    if progress := current().progress:
        progress(state)


def stage(name: str) -> AbstractContextManager[None]:
    """Put `name` before every report that is made inside."""
    progress = current().progress
    return limits(progress=progress and (lambda state: progress(f"{name}, {state}")))


def checkpoint() -> None:
    """End a long block early once nobody waits for it, as after Ctrl-C."""
    if current().stopped():
        raise InterruptedError


def in_parallel(work: Callable[[Block], Result], blocks: Iterable[Block]) -> Iterator[Result]:
    """`map` on the job's threads: in order, and never far ahead of the caller.

    Threads cost more than they save on little work, so they start only once blocks prove slow.
    """
    job, blocks, seconds = current(), iter(blocks), 0.0
    job = job._replace(threads=min(job.threads, job.max_memory // _BUDGET_PER_THREAD))
    for done, block in enumerate(blocks):
        expected = seconds * max(length_hint(blocks) / max(done, 1), 1)
        is_slow = expected > _SECONDS_BEFORE_THREADS and seconds >= done * _SECONDS_PER_HANDOVER
        if job.threads > 1 and is_slow:
            yield from _on_threads(job, work, chain([block], blocks))
            return
        start = time.perf_counter()
        result = work(block)
        seconds += time.perf_counter() - start
        yield result


def _on_threads(
    job: Job, work: Callable[[Block], Result], blocks: Iterable[Block]
) -> Iterator[Result]:
    from concurrent.futures import Future, ThreadPoolExecutor
    from threading import Event

    stop = Event()
    inner = job._replace(threads=1, progress=None, stopped=stop.is_set)
    pool = ThreadPoolExecutor(job.threads, initializer=_current.set, initargs=(inner,))
    pending: deque[Future[Result]] = deque()
    try:
        for block in blocks:
            pending.append(pool.submit(work, block))
            if len(pending) > 2 * job.threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def _parse_size(size: int | str) -> int:
    """
    >>> _parse_size("1.5k"), _parse_size("2 MiB"), _parse_size(100)
    (1536, 2097152, 100)
    """
    match = re.fullmatch(r"(\d+\.?\d*|\.\d+) ?([KMGT]?)(?:I?B)?", str(size).strip().upper())
    if not match or float(match[1]) == 0:
        raise InputError(f"--max-memory must be a size such as 500M or 2G, not {size!r}")
    return int(float(match[1]) * _UNITS[match[2]])


def _usable_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@cache
def _machine_memory() -> int:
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
