"""Every feature at one and at ten times the size, on generated data. None should take over 10x."""

from pathlib import Path

import generate
from measure import WEKAPRIORI, Setup, Timing, heading, row

ROWS = 100_000
LOW_SUPPORTS = {1: 0.17, 10: 0.107}  # on the deep table, about tenfold apart in results

COMMANDS = [
    "-t {arff}",
    "-t {csv}",
    "-t {parquet}",
    "-t {arff} --discretize frequency",
    "-t {arff} --discretize mdl",
    "-t {arff} -I -V -S 0.01",
    "-t {sparse} -Z -M 0.001 -D 0.5",
    "discretize -t {csv}",
    "rules -t {baskets} --min-support 0.0005",
    "rules -t {pairs} --layout pairs --min-support 0.0005",
    "rules -t {onehot} --layout onehot --min-support 0.005",
    "best -t {arff} --holdout 0.3 --format html",
    "best -t {baskets}",
    "describe -t {csv}",
    "recommend -t {baskets} --per-item",
    "recommend -t {baskets} --hit-rate",
    "classify -t {arff} --folds 0 --save {model}",
    "predict -t {arff} --model {model}",
    "itemsets -t {deep} --min-support {low}",
    "itemsets -t {deep} --min-support {low} --kind closed",
    "itemsets -t {deep} --min-support {low} --kind maximal",
    "rules -t {deep} --min-support {low}",
    "rules -t {deep} --min-support {low} --format csv",
    "rules -t {deep} --min-support {low} --format json",
    "rules -t {deep} --min-support {low} --top 10 --by lift",
    "rules -t {deep} --min-support {low} --non-redundant",
    "rules -t {deep} --min-support {low} --alpha 0.01 --top 10",
]
_RULES = "wa.find_rules('{deep}', {low})"
CALLS = [  # the call, and its x
    ("wa.load(x)", "read_baskets('{baskets}')"),
    ("wa.load(x)", "pd.read_csv('{csv}')"),
    ("x.to_pandas()", _RULES),
    ("x.sort('lift')", _RULES),
    ("x.evaluate('{deep}')", _RULES),
    ("x.recommend(['c0=low', 'c1=low', 'c2=low'])", _RULES),
    ("x.masked()", "wa.find_itemsets('{deep}', {low})"),
    ("x.matches('{arff}')", "wa.apriori('{arff}', 100).rules"),
]


def run(setup: Setup) -> None:
    setup = setup._replace(repeats=1)
    sizes = [_inputs(setup, scale) for scale in (1, 10)]
    heading(
        f"Features, on {ROWS:,} rows and on ten times the rows or results",
        "job",
        "1x",
        "10x",
        "growth",
    )
    for command in COMMANDS:
        _row(
            command,
            *(setup.process(WEKAPRIORI, *(w.format(**s) for w in command.split())) for s in sizes),
        )
    for call in CALLS:
        timings = [
            setup.library("wekapriori", "call", *(c.format(**s) for c in call)) for s in sizes
        ]
        _row("{} with x = {}".format(*call), *timings)


def _row(job: str, small: Timing, large: Timing) -> None:
    row(f"`{job}`", small, large, f"{large.seconds / small.seconds:.1f}")


def _inputs(setup: Setup, scale: int) -> dict[str, Path | float]:
    n = ROWS * scale
    return {
        **{
            kind: setup.made(f"{n}.{kind}", generate.table, n, 10, 5)
            for kind in ("arff", "csv", "parquet")
        },
        "baskets": setup.made(f"{n}.dat", generate.baskets, n, 10_000),
        "sparse": setup.made(f"{n}-sparse.arff", generate.baskets, n, 10_000, "arff"),
        "pairs": setup.made(f"{n}-pairs.csv", generate.baskets, n, 10_000, "pairs"),
        "onehot": setup.made(f"{n}-onehot.csv", generate.baskets, n, 50, "onehot"),
        "deep": setup.made("deep.arff", generate.table, 5000, 24),
        "model": setup.scratch / f"{n}.json",
        "low": LOW_SUPPORTS[scale],
    }
