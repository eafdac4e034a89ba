"""The command line's cluster: a new one on loopback, or the user's own."""

import asyncio
import logging
import os
import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import dask.config
from distributed import Client, Security, rpc

from wekapriori.base import job
from wekapriori.base.errors import InputError
from wekapriori.read.sources import ClusterFiles

_SECONDS_TO_CONNECT = 10
_QUIET = {"distributed.logging.distributed": "critical", "logging.distributed": "critical"}


@contextmanager
def files_on_cluster(path: str, address: str) -> Iterator[ClusterFiles]:
    """Make a client the current one, and close it and any cluster of ours afterwards."""
    if path == "-":
        raise InputError("workers cannot read standard input; give `cluster` files")
    with ExitStack() as stack:
        # Dask logs every error that it passes on, and ours must stand alone.
        stack.callback(logging.disable, logging.root.manager.disable)
        logging.disable(logging.CRITICAL)
        stack.enter_context(dask.config.set(_QUIET))
        try:
            stack.enter_context(_local_client() if address == "local" else _joined(address))
        except (OSError, ValueError, RuntimeError) as error:
            cause = str(error) or "no answer"
            raise InputError(f"cannot reach a Dask scheduler at {address}: {cause}") from None
        yield ClusterFiles(os.path.abspath(path))


def _joined(address: str) -> Client:
    async def greet() -> None:
        security = Security().get_connection_args("client")
        async with rpc(address, connection_args=security) as scheduler:
            await scheduler.identity()

    # A client would wait for ever on a port that is open but does not answer as a scheduler.
    asyncio.run(asyncio.wait_for(greet(), _SECONDS_TO_CONNECT))
    return Client(address, timeout=_SECONDS_TO_CONNECT)


def _local_client() -> Client:
    limits = job.limits()
    client = Client(
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
        n_workers=limits.threads,
        threads_per_worker=1,
        memory_limit=max(limits.max_memory // limits.threads, 2**29),
        silence_logs=logging.CRITICAL,
    )
    client.run(_ignore_ctrl_c)
    return client


def _ignore_ctrl_c() -> None:
    """A terminal interrupts the workers too, but it is for the client to stop them, quietly."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
