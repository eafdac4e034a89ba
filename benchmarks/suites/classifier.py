"""The classifiers' accuracy, size and time, beside other learners on the same folds."""

import re
from pathlib import Path
from statistics import mean

import generate
from measure import WEKAPRIORI, Setup, Timing, heading, row

TUNED_ON = "anneal bank car credit-g diabetes haberman hypothyroid iris lymph sonar vehicle"
OTHERS = "balance.scale breast-cancer colic dermatology glass heart.statlog ionosphere labor segment soybean vote"  # fmt: skip # noqa: E501
LEARNERS = {  # the library, its method, and the sets of folds
    "scorecard": ("wekapriori", "scorecard", 3),
    "CBA": ("wekapriori", "cba", 3),
    "tree": ("sklearn", "tree", 1),
    "forest": ("sklearn", "forest", 1),
    "FIGS": ("sklearn", "figs", 1),
    "RuleFit": ("sklearn", "rulefit", 1),
}


def run(setup: Setup) -> None:
    heading("Percent right (rules or leaves, seconds for a fit)", "data", *LEARNERS, "JRip")
    results: list[list[list[float] | None]] = []
    for names in (TUNED_ON.split(), OTHERS.split()):
        tables = {name: path for name in names if (path := setup.find(f"{name}.arff"))}
        tables = tables or {"generated": setup.made("small.arff", generate.table, 1000, 9, 6)}
        for name, path in tables.items():
            results.append(_of_all_learners(setup._replace(repeats=1), name, path))
            row(name, *map(_cell, results[-1]))
        _means("**mean**", results[-len(tables) :])
    _means("**mean of all**", results)
    _means("**of two classes**", [own for own in results if own[-2]])

    heading("`classify --folds 0`, as a whole process", "data", "scorecard", "CBA")
    large = [setup.find("adult.arff"), setup.made("million.arff", generate.table, 10**6, 10, 5)]
    for path in filter(None, large):
        command = (WEKAPRIORI, "classify", "-t", path, "--folds", 0, "--method")
        row(path.name, *(setup.process(*command, method) for method in ("scorecard", "cba")))


def _of_all_learners(setup: Setup, name: str, path: Path) -> list[list[float] | None]:
    coded = setup.made(f"{name}.npz", _write_coded, path)
    runs = [
        setup.library(library, "folds", path, coded, method, n_sets)
        for library, method, n_sets in LEARNERS.values()
    ]
    return [*(own and own.answer for own in runs), _jrip(setup, name, path)]


def _jrip(setup: Setup, name: str, path: Path) -> list[float] | None:
    """On Weka's own folds. Its time is an eleventh of the process, which fits eleven times."""
    if not setup.weka:
        return None
    plain = setup.made(f"{name}-plain.arff", generate.plain_arff, path, 1)
    whole: Timing = setup.process(
        "java", "-cp", setup.weka, "weka.classifiers.rules.JRip", "-t", plain
    )
    report = whole.answer.read_text()
    right = re.findall(r"Correctly Classified Instances +\d+ +([\d.]+)", report)[-1]
    return [float(right), int(re.findall(r"Rules : (\d+)", report)[0]) - 1, whole.seconds / 11]


def _cell(figures: list[float] | None) -> str | None:
    return figures and "{:.1f} ({:,.0f}, {:.2f})".format(*figures)


def _means(title: str, results: list[list[list[float] | None]]) -> None:
    columns = zip(*results)
    row(title, *(_cell([*map(mean, zip(*own))]) if all(own) else None for own in columns))


def _write_coded(path: Path, source: Path) -> None:
    """For scikit-learn: labels as 0 and 1, and medians for missing numbers. And three sets of
    stratified folds."""
    import numpy as np

    import wekapriori as wa

    *columns, (_, y, *_) = wa.load(source).columns
    parts = []
    for attribute, cells, *_ in columns:
        if attribute.labels is None:
            known = cells[~np.isnan(cells)]
            parts.append(np.nan_to_num(cells, nan=np.median(known) if len(known) else 0))
        else:
            parts += [cells == label for label in range(len(attribute.labels))]
    folds = np.empty((3, len(y)), int)
    for seed, fold_of in enumerate(folds, 1):
        shuffled = np.random.default_rng(seed).permutation(len(y))
        fold_of[shuffled[y[shuffled].argsort(kind="stable")]] = np.arange(len(y)) % 10
    np.savez(path, X=np.array(parts, float).T, y=y, folds=folds)
