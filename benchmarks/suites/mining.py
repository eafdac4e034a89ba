"""Itemsets and rules at a fixed support, beside each peer's best method."""

import math
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import generate
from measure import WEKAPRIORI, Setup, Timing, heading, print_mean, ratio, row, times

ALL = "chess 1598, mushroom 813, connect-10k 9000, accidents-10k 3000, t40-10k 100, retail 18, groceries 5"  # fmt: skip # noqa: E501
LARGE = "journey-types 30, journey-categories 100, journey-products 10, accidents-10k 1500, t40-10k 40, retail 5"  # fmt: skip # noqa: E501
CLOSED = "mushroom 81, mushroom 8, chess 1279, connect-10k 5000, accidents-10k 1500, t40-10k 50, journey-products 5"  # fmt: skip # noqa: E501
MAXIMAL = "mushroom 81, chess 959, connect-10k 3000, accidents-10k 1500, retail 3"
FRAMES = "chess 2557, mushroom 2031, connect-10k 9800, accidents-10k 4000, t40-10k 150, groceries 5"
WHOLE = "groceries 5, chess 1598, retail 5, journey-types 30, journey-categories 100"
METHODS = ("fpgrowth", "eclat")


def run(setup: Setup) -> None:
    every = [(*job, "all") for job in _jobs(setup, f"{ALL}, {LARGE}")]
    condensed = [(*job, "closed") for job in _jobs(setup, CLOSED)]
    condensed += [(*job, "maximal") for job in _jobs(setup, MAXIMAL)]
    _table(setup, "All itemsets, from a list of baskets", "itemsets", every, ["pyfim", "rusket"])
    _table(setup, "Closed and maximal itemsets", "itemsets", condensed, ["pyfim"])
    _table(setup, "Rules with one consequence", "rules", _jobs(setup, ALL), ["pyfim"])
    frames = _jobs(setup, FRAMES)
    _table(
        setup,
        "From a one-hot frame to a frame of all rules",
        "frame",
        frames,
        ["mlxtend", "rusket"],
    )

    _whole_processes(setup)
    heading("Two million baskets, from a file to a file of rules", "wekapriori", "pyfim", "ratio")
    path, setup = (
        setup.made("2m.dat", generate.baskets, 2 * 10**6, 10_000),
        setup._replace(repeats=1),
    )
    options = ("--min-count", 200, "--max-consequence", 1, "--format", "csv")
    ours = setup.process(WEKAPRIORI, "rules", "-t", path, *options)
    theirs = _best(setup, "pyfim", "file", (path, 200))
    row(ours, theirs, times(ratio(ours, theirs)))


def _whole_processes(setup: Setup) -> None:
    """Starting, reading a file and mining, so that loading and compiling the search count too."""
    heading("All itemsets, as whole processes", "job", "wekapriori", "pyfim", "ratio")
    ours = "import sys, wekapriori as w; w.find_itemsets(sys.argv[1], min_count=int(sys.argv[2]))"
    script, ratios = Path(__file__).parents[1] / "contenders.py", []
    for path, count in _jobs(setup, WHOLE):
        own, theirs = setup.process(sys.executable, "-c", ours, path, count), None
        with suppress(subprocess.CalledProcessError):  # it is not installed
            theirs = min(
                setup.process(setup.peers, script, "pyfim_once", 1, path, count, method)
                for method in METHODS
            )
        ratios.append(ratio(own, theirs))
        row(f"{path.name.partition('.')[0]} {count}", own, theirs, times(ratios[-1]))
    print_mean(ratios)

    heading("The cost of the compiled search", "step", "whole process")
    imports = "from wekapriori.mine.choice import load_kernels"
    fresh = "env", f"NUMBA_CACHE_DIR={setup.scratch / 'kernels'}", sys.executable, "-c"
    row("importing only", setup.process(*fresh, imports))
    row("compiling", setup._replace(repeats=1).process(*fresh, f"{imports}; load_kernels()"))
    row("loading", setup.process(*fresh, f"{imports}; load_kernels()"))


def _jobs(setup: Setup, listed: str) -> list[tuple[Path, int]]:
    if not setup.data:
        return [
            (setup.made("dense.dat", generate.dense_baskets, 10_000, 30), 2000),
            (setup.made("sparse.dat", generate.baskets, 50_000, 1000), 10),
        ]
    pairs = (job.split() for job in listed.split(","))
    paths = ((setup.find(f"{name}.dat") or setup.find(f"{name}.basket"), n) for name, n in pairs)
    return [(path, int(count)) for path, count in paths if path]


def _best(setup: Setup, peer: str, job: str, arguments: tuple) -> Timing | None:
    methods = [()] if job == "frame" else [(method,) for method in METHODS]
    runs = []
    for method in methods:
        runs.append(setup.library(peer, job, *arguments, *method))
        if runs[-1]:  # a method that takes far longer than another need not finish
            setup = setup._replace(cpu_seconds=math.ceil(8 + 3 * runs[-1].seconds))
    return min(filter(None, runs), key=lambda timing: timing.seconds, default=None)


def _table(setup: Setup, title: str, job: str, jobs: list[tuple], peers: list[str]) -> None:
    heading(title, "job", "found", "wekapriori", *peers, "ratio", "same")
    ratios = []
    for arguments in jobs:
        name = " ".join(map(str, (arguments[0].name.partition(".")[0], *arguments[1:])))
        ours = setup.library("wekapriori", job, *arguments)
        theirs = [_best(setup, peer, job, arguments) for peer in peers]
        answers = [timing.answer for timing in (ours, *theirs) if timing]
        ratios.append(ratio(ours, *theirs))
        same = setup.agree(f"{job} of {name}", *answers)
        row(name.removesuffix(" all"), f"{answers[0][0]:,}", ours, *theirs, times(ratios[-1]), same)
    print_mean(ratios)
