"""Run a function on every partition, and bring small results home."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any, TypeAlias, TypeVar
from uuid import uuid4

from dask.sizeof import sizeof
from distributed import Client, Future, KilledWorker, wait

from wekapriori.base import job
from wekapriori.base.data import Baskets, Table
from wekapriori.base.errors import InputError, MemoryBudgetError
from wekapriori.mine.count.dense import DenseCounter
from wekapriori.mine.count.projected import ProjectedCounter
from wekapriori.mine.count.rows import LocalRows
from wekapriori.mine.count.sparse import SparseCounter
from wekapriori.read.reader import Read

Result = TypeVar("Result")
Task: TypeAlias = "Future[Any]"

_FAN_IN = 16


def each(
    client: Client, work: Callable[..., Any], parts: Sequence[Any], *shared: Any
) -> list[Task]:
    """`work(part, *shared)` for every part, on the worker that holds it.

    What is shared is sent once, as a task rather than as scattered data, so that Dask can make it
    again if a worker dies.
    """
    call = client.submit(_Call.same, _Call(work, shared), key=f"arguments-{uuid4().hex}")
    held = [part for part in parts if isinstance(part, Future)]
    with _failures_explained():
        wait(held)
        holders = client.who_has(held) if held else {}
    name = f"{work.__name__.strip('_')}-{uuid4().hex}"
    return [
        client.submit(_Call.run, call, part, key=(name, number), **_near(holders, part))
        for number, part in enumerate(parts)
    ]


def _near(holders: Mapping[Any, Any], part: Any) -> dict[str, Any]:
    """Left to itself, Dask would often move a partition to where the arguments are."""
    workers = holders.get(part.key) if isinstance(part, Future) else None
    return {"workers": list(workers), "allow_other_workers": True} if workers else {}


def reduced(client: Client, combine: Callable[[list[Result]], Result], parts: list[Task]) -> Task:
    """Combine the results in a tree, on the workers."""
    while True:
        groups = [parts[start : start + _FAN_IN] for start in range(0, len(parts), _FAN_IN)]
        parts = client.map(combine, groups, pure=False)
        if len(parts) == 1:
            return parts[0]


def gathered(futures: Sequence[Task]) -> list[Any]:
    """The results in order, so that of several faults the earliest is the one reported."""
    with _failures_explained():
        return [future.result() for future in futures]


@contextmanager
def _failures_explained() -> Iterator[None]:
    try:
        yield
    except KilledWorker:
        raise MemoryBudgetError(
            "workers keep dying on one partition, most likely for lack of memory",
            {"rows": "smaller partitions", "min_support": "a higher support"},
        ) from None
    except (OSError, CancelledError) as error:
        raise InputError(f"the cluster failed: {error}") from None


class _Call:
    """A function and its shared arguments, in a box that Dask does not look into."""

    def __init__(self, work: Callable[..., Any], shared: tuple[Any, ...]) -> None:
        self._work, self._shared = work, shared

    def same(self) -> "_Call":
        return self

    def run(self, part: Any) -> Any:
        with job.running(n_threads=1):  # Dask runs the tasks side by side
            return self._work(part, *self._shared)


def _register_sizes() -> None:
    """Dask spills by what it takes a result's size to be."""
    counters = (DenseCounter, ProjectedCounter, SparseCounter)
    for kind in (Read, Table, Baskets, LocalRows, *counters):
        sizeof.register(kind, lambda held: held.nbytes)


_register_sizes()
