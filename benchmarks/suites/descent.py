"""The main job and loading, as whole processes beside Weka 3.6."""

import hashlib
import sys
from collections.abc import Iterator
from pathlib import Path

import generate
from measure import WEKAPRIORI, Setup, heading, print_mean, ratio, row, times

PUBLIC_JOBS = [  # name, file, copies of its rows, options
    ("supermarket", "supermarket", 1, ""),
    ("supermarket-1000", "supermarket", 1, "-N 1000"),
    ("supermarket-lift", "supermarket", 1, "-T 1 -C 1.5"),
    ("chess-lift", "chess", 1, "-N 200000 -T 1 -C 1.01"),
    ("chess-million", "chess", 1, "-N 1000000"),
    ("adult-fine-steps", "adult-nominal", 1, "-N 1000 -M 0.01 -D 0.01"),
    ("adult-class", "adult-nominal", 1, "-A -N 500 -M 0.005"),
    ("adult-x20", "adult-nominal", 20, ""),
    ("mushroom-deep", "mushroom", 1, "-N 100000"),
]
GENERATED_JOBS = [  # name, rows, columns, options
    ("long", 500_000, 12, ""),
    ("many-rules", 5000, 30, "-N 100000"),
    ("leverage", 20_000, 25, "-N 100 -T 2 -C 0.15"),
    ("class", 50_000, 20, "-A -N 500 -C 0.65"),
]


def run(setup: Setup) -> None:
    heading("The main job", "job", "wekapriori", "Weka", "ratio", "same report")
    ratios = {}
    for name, path, options in _jobs(setup):
        ours = setup.process(WEKAPRIORI, "-t", path, *options.split())
        reports, weka = [_digest(ours.answer)], None
        if setup.weka:
            weka = setup.process(
                *_java(setup), "weka.associations.Apriori", "-t", path, *options.split()
            )
            reports.append(_digest(weka.answer))
        ratios[name] = ratio(ours, weka)
        row(name, ours, weka, times(ratios[name]), setup.agree(name, *reports))
    ratios.pop("mushroom-deep", None)
    print_mean(
        list(ratios.values()), "Geometric mean" + (", without mushroom-deep" if setup.data else "")
    )

    heading("Start-up", "job", "wekapriori", "import numpy", "our time over its")
    patient = setup._replace(repeats=7 * setup.repeats)
    ours = patient.process(WEKAPRIORI, "-t", Path(__file__).parents[2] / "arff/contact-lenses.arff")
    numpy = patient.process(sys.executable, "-c", "import numpy")
    row("contact-lenses", ours, numpy, f"{ours.seconds / numpy.seconds:.2f}")

    heading("Loading a million rows", "columns", "ARFF", "CSV", "Weka, ARFF", "ratio")
    load = "import sys, wekapriori; wekapriori.load(sys.argv[1])"
    for labelled, numeric in ((15, 0), (10, 5), (0, 15)):
        files = [
            setup.made(f"load-{numeric}.{suffix}", generate.table, 10**6, labelled, numeric)
            for suffix in ("arff", "csv")
        ]
        arff, csv = (setup.process(sys.executable, "-c", load, file) for file in files)
        # ZeroR, which only counts one column, is the least that Weka does with a file.
        loader = ["weka.classifiers.rules.ZeroR", "-no-cv", "-v", "-o", "-t"]
        weka = setup.process(*_java(setup), *loader, files[0]) if setup.weka else None
        row(f"{labelled} nominal, {numeric} numeric", arff, csv, weka, times(ratio(arff, weka)))


def _jobs(setup: Setup) -> Iterator[tuple[str, Path, str]]:
    for name, file, copies, options in PUBLIC_JOBS:
        if source := setup.find(f"{file}.arff"):
            yield (
                name,
                setup.made(f"{file}-{copies}.arff", generate.plain_arff, source, copies),
                options,
            )
    for name, n_rows, n_columns, options in () if setup.data else GENERATED_JOBS:
        yield name, setup.made(f"{name}.arff", generate.table, n_rows, n_columns), options


def _java(setup: Setup) -> list[str]:
    return ["java", "-Xmx12g", "-cp", str(setup.weka)]


def _digest(report: Path) -> str:
    digest = hashlib.sha256()
    with report.open("rb") as lines:
        for line in lines:
            if line.startswith(b"=== Evaluation ==="):
                break
            digest.update(line)
    return digest.hexdigest()
