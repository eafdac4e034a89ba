"""Run wekapriori beside its peers, check that the answers agree, and print time, memory and ratio.

    python benchmarks/run.py [SUITE ...] [--data FOLDER] [--weka JAR] [--peers PYTHON]

Without --data, seeded data is generated. A peer that is not installed is left out.
"""

import argparse
import compileall
import importlib
import os
import platform
import sys
import tempfile
from pathlib import Path

from measure import Setup

SUITES = [
    "descent",
    "mining",
    "load",
    "classifier",
    "shortlist",
    "recommender",
    "features",
    "cluster",
]


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"of {', '.join(SUITES)} (all)")
    parser.add_argument(
        "--data", type=Path, help="a folder with the public data sets, at any depth"
    )
    parser.add_argument("--weka", help="Weka 3.6's jar")
    parser.add_argument("--peers", default=sys.executable, help="a Python that has the peers")
    parser.add_argument("--repeats", type=int, default=3, help="the best of so many runs counts")
    options = parser.parse_args()
    for name in set(options.suites) - set(SUITES):
        parser.error(f"there is no suite {name}")

    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    # An install compiles the modules; a checkout may be set never to.
    compileall.compile_dir(Path(__file__).parents[1] / "wekapriori", quiet=1)
    with tempfile.TemporaryDirectory() as scratch:
        setup = Setup(options.data, Path(scratch), options.weka, options.peers, options.repeats, [])
        for name in options.suites or SUITES:
            importlib.import_module(f"suites.{name}").run(setup)
    for name in setup.disagreements:
        print(f"The answers differ: {name}", file=sys.stderr)
    return 1 if setup.disagreements else 0


if __name__ == "__main__":
    sys.exit(main())
