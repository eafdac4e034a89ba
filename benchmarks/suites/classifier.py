"""The classifier's accuracy on fixed folds, and its speed beside pyarc."""

from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import mean

import generate
from measure import WEKAPRIORI, Setup, heading, ratio, row, times

TABLES = [
    "iris",
    "diabetes",
    "glass",
    "credit-g",
    "ionosphere",
    "labor",
    "vote",
    "breast-cancer",
    "soybean",
]


def run(setup: Setup) -> None:
    tables = {name: path for name in TABLES if (path := setup.find(f"{name}.arff"))}
    large = setup.find("adult.arff") or setup.made("large.arff", generate.table, 50_000, 9, 6)
    tables = tables or {"generated": setup.made("small.arff", generate.table, 1000, 9, 6)}

    heading(
        "Accuracy in percent (mean number of rules)", "data", "majority", "plain CBA", "default"
    )
    with ProcessPoolExecutor(1) as pool:
        scores = list(pool.map(_scores, tables.values(), [setup.find(f"{n}.txt") for n in tables]))
    for name, score in zip([*tables, "mean"], [*scores, [mean(column) for column in zip(*scores)]]):
        row(
            name,
            f"{score[0]:.1f}",
            "{:.1f} ({:.1f})".format(*score[1:3]),
            "{:.1f} ({:.1f})".format(*score[3:]),
        )

    heading(
        "Fitting plain CBA on the same bins",
        "data",
        "wekapriori",
        "pyarc",
        "ratio",
        "rules of each",
    )
    for name, path in {**tables, large.name.partition(".")[0]: large}.items():
        binned = setup.made(f"{name}-binned.csv", _write_binned, path)
        ours, theirs = (
            setup.library(library, "fit", binned) for library in ("wekapriori", "pyarc")
        )
        sizes = ", ".join(str(timing.answer) for timing in (ours, theirs) if timing)
        row(name, ours, theirs, times(ratio(ours, theirs)), sizes)
    whole = setup.process(WEKAPRIORI, "classify", "-t", large, "--folds", 0)
    print(f"\nclassify --folds 0 on {large.name}: {whole}")


def _scores(path: Path, folds: Path | None) -> list[float]:
    """`folds` has each row's fold on a line; without it, rows are dealt out at random."""
    import numpy as np

    import wekapriori as wa

    data = wa.load(path)
    dealt = np.random.default_rng(1).permutation(len(data)) % 10
    fold_of = np.loadtxt(folds, int) if folds else dealt
    scores = [100 * np.bincount(data.columns[-1].values).max() / len(data)]
    for pruning in ("none", "aic"):
        right, sizes = 0, []
        for fold in range(10):
            model = wa.train_classifier(data.take(np.flatnonzero(fold_of != fold)), pruning=pruning)
            right += model.evaluate(data.take(np.flatnonzero(fold_of == fold))).confusion.trace()
            sizes.append(len(model.rules))
        scores += [100 * right / len(data), mean(sizes)]
    return scores


def _write_binned(path: Path, source: Path) -> None:
    """The MDL bins as CSV. Missing is a label here, because pyarc knows no missing values."""
    import pandas as pd

    import wekapriori as wa
    from wekapriori.discretize import Binning, binned

    table = binned(wa.load(source), Binning("mdl"))
    columns = {
        a.name: [f"v{code}" for code in cells] for a, cells, *_ in table.columns if a.cuts != ()
    }
    pd.DataFrame(columns).to_csv(path, index=False)
