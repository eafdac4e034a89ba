"""How the shortlist's rules hold on unseen rows, and how long `best` takes."""

from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import generate
from measure import WEKAPRIORI, Setup, heading, row

PUBLIC_JOBS = {
    "credit-g.arff": "class=bad",
    "diabetes.arff": "class=tested_positive",
    "vote.arff": "Class=republican",
    "adult.arff": "income=large",
    "supermarket.arff": "total=high",
    "groceries.basket": "whole milk",
}
SPLITS = 10


def run(setup: Setup) -> None:
    jobs = {path: target for file, target in PUBLIC_JOBS.items() if (path := setup.find(file))}
    jobs = jobs or {setup.made("shortlist.arff", generate.table, 2000, 9, 6): "c6=medium"}
    columns = (
        "target",
        "base rate",
        "rules",
        "unseen confidence",
        "reach",
        "time",
        "time, no target",
    )
    heading(f"The shortlist, over {SPLITS} random halves", "data", *columns)
    with ProcessPoolExecutor(1) as pool:
        for (path, target), figures in zip(
            jobs.items(), list(pool.map(_figures, jobs, jobs.values()))
        ):
            timings = (
                setup.process(WEKAPRIORI, "best", "-t", path, *o)
                for o in (["--target", target], [])
            )
            row(
                path.name.partition(".")[0],
                target,
                *figures,
                *(f"{t.seconds:.2f} s" for t in timings),
            )


def _figures(path: Path, target: str) -> list[str]:
    """Reach is the share of the target's unseen rows that some rule matches."""
    import numpy as np

    import wekapriori as wa

    data, figures = wa.load(path), []
    for seed in range(SPLITS):
        shuffled = np.random.default_rng(seed).permutation(len(data))
        seen, unseen = (data.take(np.sort(shuffled[half::2])) for half in (0, 1))
        rules = wa.best_rules(seen, target=target)
        checked = rules.evaluate(unseen)
        reached = rules.evaluate(unseen.take(np.flatnonzero(rules.matches(unseen).any(axis=1))))
        n_target = checked.consequence_count[0]
        reach = reached.consequence_count[0] / n_target
        figures.append([n_target / len(unseen), len(rules), np.nanmean(checked.confidence), reach])
    return [f"{value:.3g}" if value > 1 else f"{value:.2f}" for value in np.mean(figures, axis=0)]
