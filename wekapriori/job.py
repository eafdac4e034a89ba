"""What a running job may use: a memory budget, threads and a place to report progress.

A public function opens a job with `limits`; the stages below it reach the job through the
functions of this module, so that none of them has to pass it on.
"""

import os
import re
import sys
import time
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator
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
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_UNITS = {"": 1, "K": 2**10, "M": 2**20, "G": 2**30, "T": 2**40}


class Job(NamedTuple):
    max_memory: int
    threads: int
    progress: Progress | None
    held: dict[str, int]  # bytes, by purpose
    stopped: Callable[[], bool] = lambda: False


_current: ContextVar[Job | None] = ContextVar("job", default=None)


def current() -> Job:
    return _current.get() or Job(int(_machine_memory() * _DEFAULT_SHARE), _usable_cores(), None, {})


@contextmanager
def limits(
    max_memory: int | str | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Iterator[None]:
    """Run a job. What is not given is inherited from the enclosing job, or is the default."""
    check_whole("--threads", threads)
    outer = current()
    token = _current.set(
        outer._replace(
            max_memory=outer.max_memory if max_memory is None else _parse_size(max_memory),
            threads=threads or outer.threads,
            progress=progress or outer.progress,
        )
    )
    try:
        yield
    finally:
        _current.reset(token)


def has_room(purpose: str, n_bytes: float) -> bool:
    """Whether `n_bytes` for `purpose` fit beside what is held for other purposes."""
    job = current()
    others = sum(size for name, size in list(job.held.items()) if name != purpose)
    return others + n_bytes <= job.max_memory


def refusal(purpose: str, advice: str) -> MemoryBudgetError:
    megabytes = current().max_memory / 2**20
    budget = f"{megabytes:,.0f}" if megabytes >= 10 else f"{megabytes:.2g}"
    return MemoryBudgetError(
        f"the {purpose} would pass the memory budget of {budget} MB: "
        f"{advice}, or raise --max-memory"
    )


def claim(purpose: str, n_bytes: int, advice: str = "try fewer rows", owner: object = None) -> None:
    """Hold memory, or refuse. It is held until `purpose` is claimed anew or the `owner` is gone."""
    held, key = current().held, purpose if owner is None else f"{purpose} {id(owner)}"
    if not has_room(key, n_bytes):
        raise refusal(purpose, advice)
    if owner is not None and key not in held:
        weakref.finalize(owner, held.pop, key, None)
    held[key] = n_bytes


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
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError), open(path, "rb") as limit:
            sizes.append(int(limit.read()))
    return min(size for size in sizes if size > 0)
