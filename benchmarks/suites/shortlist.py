"""How the shortlist's rules hold on unseen rows, and how long `best` takes."""

from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import generate
from measure import WEKAPRIORI, Setup, heading, row

TUNED_ON = ["credit-g", "diabetes", "bank", "colic", "breast-cancer", "vehicle"]
OTHERS = ["heart.statlog", "ionosphere", "sonar", "haberman", "vote", "segment", "adult"]
SPLITS, SHUFFLES = 20, 20
FIGURES = ["rules", "printed", "estimated", "unseen", "significant again", "reach less others"]


def run(setup: Setup) -> None:
    heading(f"With the rarest class as target, over {SPLITS} random halves", "data", *FIGURES)
    for names in (TUNED_ON, OTHERS):
        tables = {name: path for name in names if (path := setup.find(f"{name}.arff"))}
        tables = tables or {"generated": setup.made("shortlist.arff", generate.table, 2000, 9, 6)}
        with ProcessPoolExecutor(2) as pool:
            results = list(pool.map(figures, tables.values()))
        means = [sum(column) / len(column) for column in zip(*results)]
        for name, values in zip([*tables, "**mean**"], [*results, means]):
            row(name, f"{values[0]:.1f}", *(f"{value:.2f}" for value in values[1:]))

    baskets = setup.find("groceries.basket") or setup.made("few.dat", generate.baskets, 10_000, 200)
    with ProcessPoolExecutor(1) as pool:
        real, fooled = pool.submit(_shuffled, baskets).result()
    print(f"\n{baskets.name}: {real} rules; shuffled, a rule in {fooled} of {SHUFFLES} draws")

    heading("Whole processes", "data", "with a target", "without")
    jobs = [
        (setup.find("adult.arff"), "income=large"),
        (setup.find("supermarket.arff"), "total=high"),
        (setup.find("journey-products.dat"), "1"),
        (setup.made("million.arff", generate.table, 10**6, 10, 5), "c14=high"),
        (setup.made("million.dat", generate.baskets, 10**6, 10_000), "i1"),
    ]
    for path, target in (job for job in jobs if job[0]):
        command = (WEKAPRIORI, "best", "-t", path)
        row(path.name, setup.process(*command, "--target", target), setup.process(*command))


def figures(path: Path) -> list[float]:
    """Confidences are means over a split's rules. The last is the share of the target's unseen rows
    that some rule matches, less the share of the other rows."""
    import numpy as np

    import wekapriori as wa

    data, results = wa.load(path), []
    (name, labels, *_), classes = data.columns[-1][:2]
    counts = np.bincount(classes[classes >= 0])
    rarest = int(np.where(counts, counts, len(data)).argmin())
    for seed in range(SPLITS):
        shuffled = np.random.default_rng(seed).permutation(len(data))
        seen, unseen = (data.take(np.sort(shuffled[half::2])) for half in (0, 1))
        rules = wa.best_rules(seen, target=f"{name}={labels[rarest]}")
        checked, is_target = rules.evaluate(unseen), unseen.columns[-1].values == rarest
        reached = rules.matches(unseen).any(axis=1)
        each = [rules.confidence, rules.estimated_confidence, np.nan_to_num(checked.confidence)]
        means = [
            own.mean() if len(rules) else np.nan for own in (*each, checked.p_values() <= 0.05)
        ]
        results.append([len(rules), *means, reached[is_target].mean() - reached[~is_target].mean()])
    return np.nanmean(results, axis=0).tolist()


def _shuffled(path: Path) -> tuple[int, int]:
    """Items change places between baskets, never making a repeat, so all sizes and counts stay."""
    import numpy as np

    import wekapriori as wa

    data, rng, fooled = wa.load(path), np.random.default_rng(0), 0
    baskets = [set(own.tolist()) for own in np.split(data.items, data.starts[1:-1])]
    for _ in range(SHUFFLES):
        for first, second in rng.integers(len(baskets), size=(8 * len(baskets), 2)).tolist():
            a, b = baskets[first], baskets[second]
            traded, n_own = rng.permutation(list(a ^ b)).tolist(), len(a - b)
            baskets[first], baskets[second] = a & b | {*traded[:n_own]}, a & b | {*traded[n_own:]}
        fooled += len(wa.best_rules(baskets)) > 0
    return len(wa.best_rules(data)), fooled
