"""Work on blocks side by side. NumPy lets go of Python's lock while it computes."""

import os
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from itertools import chain
from operator import length_hint
from threading import Event
from typing import TypeVar

from wekapriori.base import budget, progress
from wekapriori.base.errors import check_whole

Block = TypeVar("Block")
Result = TypeVar("Result")

_BUDGET_PER_THREAD = 2**27  # so that the blocks in flight stay a small part of the budget
_SECONDS_BEFORE_THREADS, _SECONDS_PER_HANDOVER = 0.008, 0.0003

_allowed: ContextVar[int | None] = ContextVar("threads", default=None)
_abandoned: ContextVar[Event | None] = ContextVar("abandoned", default=None)


def allowed() -> int:
    return _allowed.get() or cores()


def cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@contextmanager
def allowing(n_threads: int | None) -> Iterator[None]:
    check_whole("threads", n_threads)
    token = _allowed.set(n_threads or allowed())
    try:
        yield
    finally:
        _allowed.reset(token)


def checkpoint() -> None:
    """End a long block early once nobody waits for it, as after Ctrl-C."""
    if (abandoned := _abandoned.get()) and abandoned.is_set():
        raise InterruptedError


def in_parallel(work: Callable[[Block], Result], blocks: Iterable[Block]) -> Iterator[Result]:
    """`map` on the job's threads: in order, and never far ahead of the caller.

    Threads cost more than they save on little work, so they start only once blocks prove slow.
    """
    n_threads = _usable()
    blocks, seconds = iter(blocks), 0.0
    for done, block in enumerate(blocks):
        expected = seconds * max(length_hint(blocks) / max(done, 1), 1)
        is_slow = expected > _SECONDS_BEFORE_THREADS and seconds >= done * _SECONDS_PER_HANDOVER
        if n_threads > 1 and is_slow:
            yield from _on_threads(n_threads, work, chain([block], blocks))
            return
        start = time.perf_counter()
        result = work(block)
        seconds += time.perf_counter() - start
        yield result


def for_each(work: Callable[[Block], object], blocks: Iterable[Block]) -> None:
    """`in_parallel`, for work that writes its results in place."""
    deque(in_parallel(work, blocks), maxlen=0)


def reported(
    activity: str, work: Callable[[Block], Result], blocks: Sequence[Block]
) -> Iterator[Result]:
    """`in_parallel`, with the share that is done as progress."""
    for n_done, result in enumerate(in_parallel(work, blocks)):
        progress.report(f"{activity}: {n_done / len(blocks):.0%}")
        yield result


def at_once(work: Callable[[Block], Result], blocks: Sequence[Block]) -> Iterator[Result]:
    """`in_parallel`, for blocks that are known to be slow."""
    n_threads = min(_usable(), len(blocks))
    return _on_threads(n_threads, work, blocks) if n_threads > 1 else map(work, blocks)


def _usable() -> int:
    return min(allowed(), budget.limit() // _BUDGET_PER_THREAD)


def _on_threads(
    n_threads: int, work: Callable[[Block], Result], blocks: Iterable[Block]
) -> Iterator[Result]:
    from concurrent.futures import Future, ThreadPoolExecutor

    abandoned, inner = Event(), copy_context()
    inner.run(_allowed.set, 1)
    inner.run(_abandoned.set, abandoned)
    pool = ThreadPoolExecutor(n_threads)
    pending: deque[Future[Result]] = deque()
    try:
        for block in blocks:
            pending.append(pool.submit(inner.copy().run, work, block))
            if len(pending) > 2 * n_threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        abandoned.set()
        pool.shutdown(cancel_futures=True)
