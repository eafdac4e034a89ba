"""Awkward inputs: each must end soon, with an answer or a refusal, within its budget and 100 MB."""

import random
import subprocess
from pathlib import Path

from measure import WEKAPRIORI, Setup, heading, row

JOBS = [  # the input, the command, and the budget in MB
    ("equal-18.basket", "", 1000),
    ("equal-22.basket", "", 1000),
    ("constant-20.csv", "", 1000),
    ("constant-40.csv", "", 1000),
    ("random-200.csv", "", 1000),
    ("equal-30.basket", "itemsets --min-count 1 --kind maximal", 100),
    ("zips.csv", "rules --target zip --min-count 2", 200),
    ("sparse", "-Z -M 0.01 -D 0.5", 300),
    ("commas.csv", "itemsets --min-count 1", 200),
    ("one-line.basket", "itemsets --min-count 2", 200),
    ("wide.csv", "discretize --bins 1000", 200),
    ("long-items.basket", "rules --min-count 2", 100),
    ("classes.csv", "best --target zip", 500),
    ("tiny-files", "itemsets --min-support 0.1", 200),
    ("mushroom.dat", "rules --min-support 0.02 --top 10", 200),
]


def run(setup: Setup) -> None:
    heading("Awkward inputs", "input", "command", "budget", "time and peak", "outcome")
    for name, command, budget in JOBS:
        path = setup.find(name) if name == "mushroom.dat" else setup.made(name, _write)
        if path is None:
            continue
        words = (*command.split(), "-t", path, "--max-memory", f"{budget}M")
        try:
            timing, outcome = setup._replace(repeats=1).process(WEKAPRIORI, *words), "answer"
        except subprocess.CalledProcessError as error:
            timing, outcome = error.output, f"status {error.returncode}"
        setup.agree(f"memory of {name}", timing.megabytes <= budget + 100, True)
        row(name, f"`{command}`", f"{budget} MB", timing, outcome)


def _write(path: Path) -> None:
    rng, (kind, _, size) = random.Random(1), path.stem.partition("-")

    def table(n_rows: int, names: list[str], cell: object) -> str:
        rows = (",".join(str(cell(name)) for name in names) for _ in range(n_rows))
        return "\n".join([",".join(names), *rows]) + "\n"

    def columns(n: int | str) -> list[str]:
        return [f"c{at}" for at in range(int(n))]

    def labelled(n_zips: int) -> str:
        return table(
            32_000, [*columns(6), "zip"], lambda c: f"v{rng.randrange(n_zips if c == 'zip' else 6)}"
        )

    def sparse() -> str:
        declared = "".join(f"@attribute {name} {{f,t}}\n" for name in columns(10_000))
        rows = (sorted(rng.sample(range(10_000), 5)) for _ in range(30_000))
        listed = ("{" + ",".join(f"{at} t" for at in own) + "}\n" for own in rows)
        return f"@relation r\n{declared}@data\n{''.join(listed)}"

    long_items = [f"{at:02}" * 1000 for at in range(10)]
    texts = {
        "equal": lambda: (" ".join(columns(size)) + "\n") * 2,
        "constant": lambda: table(50, columns(size), lambda _: "same"),
        "random": lambda: table(1000, columns(size), lambda _: rng.choice(["left", "right"])),
        "zips": lambda: labelled(8000),
        "classes": lambda: labelled(900),
        "commas": lambda: "," * 30_000_000 + "\n",
        "one": lambda: " ".join(columns(3_500_000)) + "\n",
        "wide": lambda: table(20, columns(5000), lambda _: round(rng.random(), 3)),
        "long": lambda: (",".join(long_items) + "\n") * 3,
        "sparse": lambda: {f"{at}.arff": sparse() for at in range(2)},
        "tiny": lambda: {f"{at}.basket": "tea bun\njam tea\n" for at in range(20_000)},
    }
    if isinstance(text := texts[kind](), str):
        path.write_text(text)
        return
    path.mkdir()
    for name, own in text.items():
        (path / name).write_text(own)
