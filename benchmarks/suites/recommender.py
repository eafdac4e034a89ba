"""The recommender's hit rate beside EASE (Steck, 2019), on the same hidden items; and its time."""

from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import generate
from measure import Setup, heading, row

DATA = ["groceries.basket", "journey-types.dat", "retail.dat", "journey-products.dat"]
N, PENALTIES, MOST_ITEMS = 5, (50, 300, 2000), 4000


def run(setup: Setup) -> None:
    columns = "data", "best sellers", "EASE", "wekapriori", "fitting"
    heading(f"Percent of hidden items among the first {N}, in the last fifth", *columns)
    paths = [*filter(None, map(setup.find, DATA))]
    rates = []
    for path in paths or [setup.made("sparse.dat", generate.baskets, 50_000, 1000)]:
        with ProcessPoolExecutor(1) as pool:
            rates.append(pool.submit(_hit_rates, path).result())
        fitting = setup.library("wekapriori", "call", f"wa.fit_recommender({str(path)!r})")
        row(path.name.partition(".")[0], *(f"{rate:.1f}" for rate in rates[-1]), fitting)
    row("mean", *(f"{sum(column) / len(rates):.1f}" for column in zip(*rates)), "")


def _hit_rates(path: Path) -> list[float]:
    import numpy as np

    import wekapriori as wa
    from wekapriori.results.recommend import hide_one_item

    data = wa.load(path)
    earlier, later = map(data.take, np.split(np.arange(len(data)), [len(data) * 4 // 5]))
    ours = wa.fit_recommender(earlier).hit_rate(later, N, seed=1)
    ease = max(_ease(earlier, *hide_one_item(later, seed=1), penalty) for penalty in PENALTIES)
    return [100 * rate for rate in (ours.best_sellers, ease, ours.rules)]


def _ease(earlier, carts, hidden, penalty: float) -> float:
    """Its matrix is dense, so it has only the commonest items."""
    import numpy as np
    from scipy.sparse import csr_matrix

    counts = np.bincount(earlier.items, minlength=len(earlier.names))
    used = np.argsort(-counts, kind="stable")[:MOST_ITEMS]
    seen, asked = (
        csr_matrix((np.ones(len(b.items)), b.items, b.starts), (len(b), len(counts)))[:, used]
        for b in (earlier, carts)
    )
    inverse = np.linalg.inv((seen.T @ seen).toarray() + penalty * np.eye(len(used)))
    weights, n_hits = -inverse / np.diag(inverse), 0
    for start in range(0, len(carts), 1000):
        scores = asked[start : start + 1000] @ weights
        scores[asked[start : start + 1000].nonzero()] = -np.inf
        suggested = used[np.argpartition(-scores, N)[:, :N]]
        n_hits += (suggested == hidden[start : start + 1000, None]).sum()
    return n_hits / len(carts)
