"""Fifty million rows on a local Dask cluster whose workers cannot hold them."""

import re
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise
from pathlib import Path

import generate
from measure import Setup, heading, row

FILES, ROWS_PER_FILE, COLUMNS = 200, 250_000, 24
WORKER_MEGABYTES = 450
MIN_SUPPORT = 0.4


def run(setup: Setup) -> None:
    folder = setup.made("parts", _write_parts)
    n_rows = FILES * ROWS_PER_FILE
    title = (
        f"{n_rows:,} rows of {COLUMNS} columns ({n_rows * COLUMNS / 2**20:,.0f} MB at one byte a "
        f"cell) at support {MIN_SUPPORT}, with {WORKER_MEGABYTES} MB for each worker"
    )
    heading(title, "workers", "time", "client's peak", "rules", "MB on loopback, by level from 1")
    answers = []
    for n_workers in (1, 2):
        with ProcessPoolExecutor(1) as pool:
            seconds, peak, counts, traffic = pool.submit(_mine, folder, n_workers).result()
        answers.append(counts)
        row(
            n_workers,
            f"{seconds:.0f} s",
            f"{peak:.0f} MB",
            len(counts),
            ", ".join(f"{mb:.1f}" for mb in traffic),
        )
    setup.agree("cluster", *answers)


def _write_parts(folder: Path) -> None:
    folder.mkdir()
    for part in range(FILES):
        generate.table(folder / f"part-{part}.parquet", ROWS_PER_FILE, COLUMNS, seed=part)


def _mine(folder: Path, n_workers: int) -> tuple[float, float, list[int], list[float]]:
    """Traffic is all that crosses the loopback interface, Dask's own messages included.

    The client's process also runs the scheduler.
    """
    import logging
    import resource

    import psutil
    from distributed import Client

    import wekapriori as wa
    from wekapriori.read.sources import ClusterFiles

    def sent() -> float:
        counters = psutil.net_io_counters(pernic=True)
        return sum(c.bytes_sent for name, c in counters.items() if name.startswith("lo")) / 2**20

    sent_by_level = {}

    def progress(state: str) -> None:
        if level := re.match(r"level (\d+)", state):
            sent_by_level[int(level[1])] = sent()

    with Client(
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        n_workers=n_workers,
        threads_per_worker=1,
        memory_limit=WORKER_MEGABYTES * 2**20,
        silence_logs=logging.CRITICAL,
    ):
        start, sent_before = time.perf_counter(), sent()
        rules = wa.find_rules(ClusterFiles(str(folder)), MIN_SUPPORT, progress=progress)
        seconds = time.perf_counter() - start
    totals = [sent_before, *sent_by_level.values()]
    traffic = [after - before for before, after in pairwise(totals)]
    return (
        seconds,
        resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**10,
        rules.count.tolist(),
        traffic,
    )
