"""Run a function on every partition, and bring small results home."""

from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from typing import Any, TypeAlias, TypeVar
from uuid import uuid4

from dask.sizeof import sizeof
from distributed import Client, Future, KilledWorker

from wekapriori import job
from wekapriori.data import Baskets, Table
from wekapriori.errors import InputError, MemoryBudgetError
from wekapriori.mine.dense import DenseCounter
from wekapriori.mine.projected import ProjectedCounter
from wekapriori.mine.rows import LocalRows
from wekapriori.mine.sparse import SparseCounter

Result = TypeVar("Result")
Task: TypeAlias = "Future[Any]"

_FAN_IN = 16


def each(
    client: Client, work: Callable[..., Any], parts: Sequence[Any], *shared: Any
) -> list[Task]:
    """`work(part, *shared)` for every part. What is shared is sent once, and is a task's result
    rather than scattered data, so that Dask can make it again if a worker dies."""
    call = client.submit(_Call.same, _Call(work, shared), key=f"arguments-{uuid4().hex}")
    name = f"{work.__name__.strip('_')}-{uuid4().hex}"
    return client.map(_Call.run, [call] * len(parts), parts, key=name, pure=False)


def reduced(client: Client, combine: Callable[[list[Result]], Result], parts: list[Task]) -> Task:
    """Combine the results in a tree, on the workers."""
    while True:
        groups = [parts[start : start + _FAN_IN] for start in range(0, len(parts), _FAN_IN)]
        parts = client.map(combine, groups, pure=False)
        if len(parts) == 1:
            return parts[0]


def gathered(futures: Sequence[Task]) -> list[Any]:
    """The results in order, so that of several faults the earliest is the one reported."""
    try:
        return [future.result() for future in futures]
    except KilledWorker:
        raise MemoryBudgetError(
            "workers keep dying on one partition, most likely for lack of memory: "
            "try smaller partitions or a higher support"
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
        with job.limits(threads=1):  # Dask runs the tasks side by side
            return self._work(part, *self._shared)


def _register_sizes() -> None:
    """Dask spills by what it takes a result's size to be."""
    for kind in (Table, Baskets, LocalRows, DenseCounter, ProjectedCounter, SparseCounter):
        sizeof.register(kind, lambda held: held.nbytes)


_register_sizes()
