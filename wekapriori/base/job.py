"""A running job: its memory budget, its threads and where it reports progress.

A public function opens a job. The stages reach each part through its own module, so that none has
to pass it on.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from wekapriori.base import arrays, budget, progress, threads
from wekapriori.base.progress import Progress


class Limits(NamedTuple):
    """What a result keeps of its job, to bind what is built from it."""

    max_memory: int
    threads: int


def limits() -> Limits:
    return Limits(budget.limit(), threads.allowed())


@contextmanager
def running(
    max_memory: int | str | None = None, n_threads: int | None = None, listener: Progress = None
) -> Iterator[None]:
    """What is not given is inherited from the enclosing job, or is the default."""
    arrays.warm_allocator()
    with budget.scope(max_memory), threads.allowing(n_threads), progress.reporting(listener):
        yield
