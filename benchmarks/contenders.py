"""One library's way to do one job, timed in a process of its own.

Each function prepares its input and returns the call to time, and a summary of that call's result
which every library must agree on.
"""

import gc
import gzip
import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

Job = tuple[Callable[[], Any], Callable[[Any], Any]]
CONFIDENCE = 0.9


def read_baskets(path: str) -> list[list[str]]:
    raw = Path(path).read_bytes()
    text = (gzip.decompress(raw) if path.endswith(".gz") else raw).decode()
    separator = "," if "," in text else None
    return [
        [item.strip() for item in line.split(separator)]
        for line in text.splitlines()
        if line.strip()
    ]


def onehot_frame(path: str) -> Any:
    import numpy as np
    import pandas as pd

    baskets = read_baskets(path)
    column = {name: i for i, name in enumerate(sorted({item for b in baskets for item in b}))}
    marks = np.zeros((len(baskets), len(column)), bool)
    for row, basket in zip(marks, baskets):
        row[[column[item] for item in basket]] = True
    return pd.DataFrame(marks, columns=list(column))


def summary(counts: Any, n_rows: int) -> list[int]:
    """The number and the total of the counts, without what all rows hold, as PyFIM has it."""
    import numpy as np

    counts = np.rint(np.asarray(counts)).astype(np.int64)
    return [int((counts < n_rows).sum()), int(counts[counts < n_rows].sum())]


def wekapriori_itemsets(path: str, count: str, kind: str = "all") -> Job:
    from wekapriori import find_itemsets

    baskets = read_baskets(path)
    return (
        lambda: find_itemsets(baskets, min_count=int(count), kind=kind, max_memory="1G"),
        lambda r: summary(r.count, len(baskets)),
    )


def pyfim_itemsets(path: str, count: str, kind: str = "all", method: str = "fpgrowth") -> Job:
    import fim

    baskets, target = read_baskets(path), {"all": "s", "closed": "c", "maximal": "m"}[kind]
    return (
        lambda: getattr(fim, method)(baskets, target=target, supp=-int(count)),
        lambda r: summary([s[1] for s in r], len(baskets)),
    )


def pyfim_once(path: str, count: str, method: str) -> Job:
    """With no summary, for the time of a whole process."""
    return pyfim_itemsets(path, count, "all", method)[0], len


def rusket_itemsets(path: str, count: str, kind: str = "all", method: str = "fpgrowth") -> Job:
    import rusket

    baskets = read_baskets(path)
    n = len(baskets)
    return (
        lambda: getattr(rusket, method)(
            rusket.from_transactions(baskets), min_support=(int(count) - 0.5) / n
        ),
        lambda r: summary(r["support"] * n, n),
    )


def wekapriori_rules(path: str, count: str) -> Job:
    from wekapriori import find_rules

    baskets = read_baskets(path)
    return (
        lambda: find_rules(
            baskets, min_count=int(count), min_confidence=CONFIDENCE, max_consequence=1
        ),
        lambda r: summary(r.count, len(baskets)),
    )


def pyfim_rules(path: str, count: str, method: str = "fpgrowth") -> Job:
    import fim

    baskets = read_baskets(path)
    return (
        lambda: getattr(fim, method)(
            baskets, target="r", supp=-int(count), conf=100 * CONFIDENCE, zmin=2, mode="o"
        ),
        lambda r: summary([rule[2] for rule in r], len(baskets)),
    )


def pyfim_file(path: str, count: str, method: str) -> Job:
    """Reading, mining and writing, as a script would do them."""

    def call() -> int:
        rules = pyfim_rules(path, count, method)[0]()
        print(*(f"{' '.join(rule[1])},{rule[0]},{rule[2]}" for rule in rules), sep="\n")
        return len(rules)

    return call, int


def wekapriori_frame(path: str, count: str) -> Job:
    from wekapriori import find_rules

    frame = onehot_frame(path)
    return (
        lambda: find_rules(frame, min_count=int(count), min_confidence=CONFIDENCE).to_pandas(),
        lambda r: summary(r["count"], len(frame)),
    )


def _frame_job(library: Any, path: str, count: str) -> Job:
    frame = onehot_frame(path)
    n = len(frame)

    def call() -> Any:
        itemsets = library.fpgrowth(frame, min_support=(int(count) - 0.5) / n, use_colnames=True)
        least = CONFIDENCE - 1e-9  # or rounding loses rules that are exactly on it
        return library.association_rules(itemsets, n, metric="confidence", min_threshold=least)

    return call, lambda r: summary(r["support"] * n, n)


def mlxtend_frame(path: str, count: str) -> Job:
    from mlxtend import frequent_patterns

    return _frame_job(frequent_patterns, path, count)


def rusket_frame(path: str, count: str) -> Job:
    import rusket

    return _frame_job(rusket, path, count)


def _by_folds(coded: Any, n_sets: str, fit: Any, predict: Any, size: Any) -> Job:
    """The percentage right, the mean size, and the mean seconds for a fit."""
    import numpy as np

    def call() -> list[float]:
        right, sizes, seconds = 0, [], 0.0
        for fold_of in coded["folds"][: int(n_sets)]:
            for fold in range(10):
                start, unseen = time.perf_counter(), np.flatnonzero(fold_of == fold)
                model = fit(np.flatnonzero(fold_of != fold))
                seconds += time.perf_counter() - start
                right += int((predict(model, unseen) == coded["y"][unseen]).sum())
                sizes.append(size(model))
        return [
            100 * right / int(n_sets) / len(fold_of),
            float(np.mean(sizes)),
            seconds / len(sizes),
        ]

    return call, list


def wekapriori_folds(path: str, coded: str, method: str, n_sets: str) -> Job:
    import numpy as np

    import wekapriori as wa

    data = wa.load(path)
    return _by_folds(
        np.load(coded),
        n_sets,
        lambda rows: wa.train_classifier(data.take(rows), method=method),
        lambda model, rows: [*map(model.classes.index, model.predict(data.take(rows)))],
        lambda model: len(model.rules),
    )


def sklearn_folds(path: str, coded: str, method: str, n_sets: str) -> Job:
    """Each learner at its defaults. RuleFit takes only two classes."""
    import imodels
    import numpy as np
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.tree import DecisionTreeClassifier

    learner, size = {
        "tree": (DecisionTreeClassifier, lambda model: model.get_n_leaves()),
        "forest": (RandomForestClassifier, lambda m: sum(t.get_n_leaves() for t in m.estimators_)),
        "figs": (imodels.FIGSClassifier, lambda model: model.complexity_),
        "rulefit": (imodels.RuleFitClassifier, lambda model: np.count_nonzero(model.coef)),
    }[method]
    data = dict(np.load(coded))
    return _by_folds(
        data,
        n_sets,
        lambda rows: learner(random_state=1).fit(data["X"][rows], data["y"][rows]),
        lambda model, rows: model.predict(data["X"][rows]),
        size,
    )


def wekapriori_call(expression: str, setup: str = "None") -> Job:
    """An expression over `wa`, and over `x`, which is the value of `setup`."""
    import pandas as pd

    import wekapriori as wa

    names = {"wa": wa, "pd": pd, "read_baskets": read_baskets}
    names["x"] = eval(setup, names)
    return lambda: eval(expression, names), len


def main(name: str, repeats: str, *arguments: str) -> None:
    call, summarize = globals()[name](*arguments)
    if name in ("wekapriori_itemsets", "wekapriori_rules", "wekapriori_frame"):
        from wekapriori.mine.choice import load_kernels

        load_kernels()
    seconds: list[float] = []
    gc.disable()  # it would slow the peers that make millions of tuples
    while len(seconds) < int(repeats) and sum(seconds) < 2:
        result = None  # frees the last one outside the timing
        start = time.perf_counter()
        result = call()
        seconds.append(time.perf_counter() - start)
    print(json.dumps([min(seconds), summarize(result)]))


if __name__ == "__main__":
    main(*sys.argv[1:])
