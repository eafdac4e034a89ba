"""Time processes, and print Markdown tables. Needs a Unix, for the peak memory of a child."""

import json
import multiprocessing
import os
import resource
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

WEKAPRIORI = shutil.which("wekapriori", path=Path(sys.executable).parent) or "wekapriori"
LONG_SECONDS = 8  # a longer run is not repeated


class Timing(NamedTuple):
    seconds: float
    megabytes: float
    answer: Any = None

    def __str__(self) -> str:
        return f"{self.seconds:.3g} s, {self.megabytes:,.0f} MB"


class Setup(NamedTuple):
    data: Path | None
    scratch: Path
    weka: str | None
    peers: str
    repeats: int
    disagreements: list[str]
    cpu_seconds: int = 300  # the cap on every process

    def find(self, name: str) -> Path | None:
        """The data folder's file of that name, compressed or not."""
        found = [*self.data.rglob(name), *self.data.rglob(f"{name}.gz")] if self.data else []
        return found[0] if found else None

    def made(self, name: str, write: Callable[..., object], *arguments: object) -> Path:
        """A scratch file. Another process writes it, since children inherit our peak memory."""
        path = self.scratch / name
        if not path.exists():
            writer = multiprocessing.Process(target=write, args=(path, *arguments))
            writer.start()
            writer.join()
        return path

    def process(self, *command: object) -> Timing:
        """The best run of a whole process. Its answer is the file that holds its output."""
        runs: list[Timing] = []
        while len(runs) < self.repeats and not (runs and runs[0].seconds > LONG_SECONDS):
            runs.append(
                _once([str(part) for part in command], self.scratch / "stdout", self.cpu_seconds)
            )
        return min(runs)

    def library(self, library: str, job: str, *arguments: object) -> Timing | None:
        """The best time of one call in `contenders.py`, or None if it is missing or fails."""
        python = sys.executable if library == "wekapriori" else self.peers
        script = Path(__file__).with_name("contenders.py")
        command = [python, str(script), f"{library}_{job}", str(self.repeats), *map(str, arguments)]
        try:
            whole = _once(command, self.scratch / "stdout", self.cpu_seconds)
        except subprocess.CalledProcessError:
            if library == "wekapriori":
                raise
            return None
        seconds, answer = json.loads(whole.answer.read_text().splitlines()[-1])
        return Timing(seconds, whole.megabytes, answer)

    def agree(self, name: str, *answers: object) -> str:
        if len(answers) < 2:
            return "-"
        if any(answer != answers[0] for answer in answers):
            self.disagreements.append(name)
            return "NO"
        return "yes"


def _once(command: list[str], output: Path, cpu_seconds: int) -> Timing:
    with output.open("wb") as stdout:
        start = time.perf_counter()
        child = subprocess.Popen(command, stdout=stdout, stderr=subprocess.DEVNULL)
        if hasattr(resource, "prlimit"):
            resource.prlimit(child.pid, resource.RLIMIT_CPU, (cpu_seconds, cpu_seconds))
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
    child.returncode = os.waitstatus_to_exitcode(status)
    timing = Timing(
        seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10), output
    )
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, command, timing)
    return timing


def heading(title: str, *columns: str) -> None:
    print(f"\n{title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells: object) -> None:
    print(
        "| " + " | ".join("-" if cell is None else str(cell) for cell in cells) + " |", flush=True
    )


def ratio(ours: Timing | None, *peers: Timing | None) -> float | None:
    """How many times faster we are than the fastest of the peers."""
    present = [peer.seconds for peer in peers if peer]
    return min(present) / ours.seconds if ours and present else None


def times(value: float | None) -> str:
    return "-" if value is None else f"{value:.1f}x"


def print_mean(ratios: Sequence[float | None], of: str = "Geometric mean") -> None:
    if known := [value for value in ratios if value]:
        print(f"\n{of}: {times(statistics.geometric_mean(known))}")
