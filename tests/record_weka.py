"""Record Weka's output for the seeded cases that test_weka.py replays.

    python tests/record_weka.py 3.6 WEKA_JAR
    python tests/record_weka.py 3.8 WEKA_JAR [FURTHER_JARS ...]

The cases keep clear of what docs/weka.md lists as Weka's faults, but for the header's support,
which the test allows for.
"""

import gzip
import json
import os
import random
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).parents[1]
SAMPLES = ["contact-lenses", "weather.nominal", "weather.numeric", "iris"]
FILTERS = {
    "width": "weka.filters.unsupervised.attribute.Discretize -B {bins}",
    "frequency": "weka.filters.unsupervised.attribute.Discretize -F -B {bins}",
    "mdl": "weka.filters.supervised.attribute.Discretize -c last",
}


def table_text(name):
    """A sample table, or the generated one with this seed. Its last column is a complete class."""
    if name in SAMPLES:
        return (ROOT / "arff" / f"{name}.arff").read_text()
    rng = random.Random(name)
    n_rows = rng.choice([9, 23, 61, 211, 2003, 4001])  # -A meets no support exactly
    kinds = [
        rng.choice(["{x,y}", "{x,y,z}", "{x,y,z}", "numeric"]) for _ in range(rng.randint(2, 6))
    ]
    noise = [rng.choice([0, 0.1, 0.3, 0.8]) for _ in kinds]

    def row():
        hidden, cells = rng.choice([0, 0, 0, 1, 1, 2]), []
        for kind, chance in zip(kinds, noise):
            value = rng.randrange(3) if rng.random() < chance else hidden
            number = str(round(value * 2.5 - 3 + rng.random() * 3, 1))
            cell = number if kind == "numeric" else "xyz"[value % (len(kind) // 2)]
            cells.append("?" if rng.random() < chance / 5 else cell)
        return ",".join([*cells, "pq"[hidden > 0 and rng.random() < 0.9]])

    declared = "".join(f"@attribute a{i} {kind}\n" for i, kind in enumerate([*kinds, "{p,q}"]))
    return f"@relation t\n{declared}@data\n" + "".join(row() + "\n" for _ in range(n_rows))


def draw_case(seed, version):
    rng = random.Random(f"{version} {seed}")
    metric, flags = seed % 4, ["-N", rng.choice([1, 10, 10, 40, 1000])]
    least = [[0.5, 0.75, 0.9, 1], [1, 1.1, 1.5], [-0.1, 0.02, 0.1], [0.9, 1.1, 2]][metric]
    flags += ["-T", metric, "-C", rng.choice(least)]
    flags += ["-D", rng.choice([0.05, 0.05, 0.1, 0.01]), "-M", rng.choice([0.05, 0.1, 0.2])]
    optional = [["-I"], ["-V"] if flags[1] < 1000 else [], ["-B", ";|"] if version == "3.8" else []]
    if metric == 0 and seed % 8 == 0:
        flags.append("-A")
    else:
        optional += [["-S", rng.choice([0.05, 0.001])], ["-Z"] if version == "3.8" else []]
        optional += [["-U", 0.6], ["-R"]] if version == "3.8" or metric else []
    flags += [part for flag in optional if rng.random() < 0.25 for part in flag]
    return {
        "table": rng.choice([*SAMPLES, *[str(seed)] * 8]),
        "flags": [str(flag) for flag in flags],
        "discretize": rng.choice(list(FILTERS)),
        "bins": rng.choice([2, 3, 5, 10]),
    }


def recorded(case, jars):
    with tempfile.TemporaryDirectory() as folder:
        java = [
            "java",
            "-Djava.awt.headless=true",
            f"-DWEKA_HOME={folder}",
            "-cp",
            os.pathsep.join(jars),
        ]
        raw, binned = Path(folder, "raw.arff"), Path(folder, "binned.arff")
        raw.write_text(table_text(case["table"]))
        binning = FILTERS[case["discretize"]].format(**case).split()
        subprocess.run([*java, *binning, "-i", raw, "-o", binned], check=True, capture_output=True)
        apriori = [*java, "weka.associations.Apriori", "-t", binned, *case["flags"]]
        output = subprocess.run(apriori, check=True, capture_output=True, text=True).stdout
    return {**case, "stdout": output.partition("=== Evaluation ===")[0]}


def main(version, *jars, n_cases=120):
    cases = [draw_case(seed, version) for seed in range(n_cases)]
    with ThreadPoolExecutor(2) as pool:
        lines = [json.dumps(case) + "\n" for case in pool.map(lambda c: recorded(c, jars), cases)]
    target = ROOT / "tests" / "recorded" / f"weka-{version}.jsonl.gz"
    target.write_bytes(gzip.compress("".join(lines).encode(), mtime=0))


if __name__ == "__main__":
    main(*sys.argv[1:])
