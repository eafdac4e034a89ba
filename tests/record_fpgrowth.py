"""Record the output of Weka's FPGrowth for the seeded cases that test_classroom.py replays.

python tests/record_fpgrowth.py 3.6 WEKA_JAR
python tests/record_fpgrowth.py 3.8 WEKA_JAR [FURTHER_JARS ...]

The cases keep clear of what docs/weka.md lists as Weka's faults.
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

N_CASES = 320


def table_text(seed):
    rng = random.Random(seed)
    is_sparse = rng.random() < 0.2
    n_rows, n_columns = rng.choice([7, 10, 20, 33, 100, 257]), rng.randint(3, 6)
    kinds = ["{t}" if rng.random() < 0.2 and not is_sparse else "{f,t}" for _ in range(n_columns)]
    chances = [(rng.random() * 0.6, 0.4 + rng.random() * 0.7) for _ in kinds]

    def row():
        kind = rng.random() < 0.6
        cells = [
            "t"
            if rng.random() < own[kind]
            else "?"
            if labels == "{t}" or rng.random() < 0.1 * (not is_sparse)
            else "f"
            for labels, own in zip(kinds, chances)
        ]
        listed = ",".join(f"{at} {cell}" for at, cell in enumerate(cells) if cell != "f")
        return f"{{{listed}}}" if is_sparse else ",".join(cells)

    declared = "".join(f"@attribute a{at} {labels}\n" for at, labels in enumerate(kinds))
    return f"@relation t\n{declared}@data\n" + "".join(row() + "\n" for _ in range(n_rows))


def draw_flags(seed, version):
    rng, metric = random.Random(f"flags {seed}"), seed % 4
    least = [[0.5, 0.75, 0.9, 1], [0.9, 1.1, 1.5], [-0.1, 0.02, 0.1], [0.9, 1.1, 2]][metric]
    optional = [
        ["-N", rng.choice([1, 3, 40, 1000])],
        ["-D", rng.choice([0.01, 0.1, 0.3, 2])],
        ["-M", rng.choice([0.05, 0.2, 0.33, 2, 5])],
        ["-U", rng.choice([0.4, 0.7, 6])],
        ["-I", rng.choice([-1, 2, 3])],
        ["-P", rng.choice([1, 2] if "\n{" not in table_text(seed) else [2])],
        ["-S"],
        ["-transactions", rng.choice(["a0", "a1,a2"])]
        * (version == "3.6" and "{t}" not in table_text(seed)),
        ["-rules", rng.choice(["a1", "a0,a2"])],
        ["-use-or"],
    ]
    flags = ["-T", metric, "-C", rng.choice(least)]
    return list(
        map(str, flags + [part for flag in optional if rng.random() < 0.3 for part in flag])
    )


def recorded(seed, version, jars):
    flags = draw_flags(seed, version)
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "t.arff")).write_text(table_text(seed))
        java = [
            "java",
            "-XX:TieredStopAtLevel=1",
            f"-DWEKA_HOME={folder}",
            "-cp",
            os.pathsep.join(jars),
        ]
        command = [*java, "weka.associations.FPGrowth", "-t", file, *flags]
        output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return {
        "seed": seed,
        "flags": flags,
        "stdout": output.partition("=== Evaluation ===")[0],
    }


def main(version, *jars):
    seeds = range(N_CASES * (version == "3.8"), N_CASES * (1 + (version == "3.8")))
    with ThreadPoolExecutor(2) as pool:
        cases = pool.map(lambda seed: recorded(seed, version, jars), seeds)
        lines = [json.dumps(case) + "\n" for case in cases if case["stdout"]]
    target = Path(__file__).parent / "recorded" / f"fpgrowth-{version}.jsonl.gz"
    target.write_bytes(gzip.compress("".join(lines).encode(), mtime=0))


if __name__ == "__main__":
    main(*sys.argv[1:])
