"""`explain` beside the naive miner, and FPGrowth beside recorded Weka."""

import gzip
import json
import re
from collections import Counter
from itertools import combinations, pairwise

import naive
import pytest
from conftest import ROOT
from record_fpgrowth import table_text

import wekapriori as wa

FPGROWTH = "weka.associations.FPGrowth"
TEXTBOOK = [list(basket) for basket in ["125", "24", "23", "124", "13", "23", "13", "1235", "123"]]


def spelt(itemsets):
    return ["".join(itemset.items) for itemset in itemsets]


def test_the_textbooks_third_pass():
    explanation = wa.explain(TEXTBOOK, min_count=2, min_confidence=0.7)
    merged, pruned, large, lacks = explanation[2]
    assert spelt(merged) == ["123", "125", "135", "234", "235", "245"]
    assert (spelt(pruned), spelt(large)) == (["135", "234", "235", "245"], ["123", "125"])
    assert list(map("".join, lacks)) == ["35", "34", "35", "45"]
    assert re.search(r"5 ==> 1, 2 +2/2 = 1.000  kept", str(explanation))


@pytest.mark.parametrize("seed", range(25))
def test_explain_agrees_with_the_naive_miner(seed):
    table = naive.random_table(seed)
    explanation, every = (
        wa.explain(table, min_count=2, min_confidence=0.6),
        naive.itemsets(table, 2),
    )
    assert {s.items: s.count for own in explanation for s in own.large} == every
    for before, own in pairwise(explanation):
        parents = combinations([itemset.items for itemset in before.frequent], 2)
        assert [itemset.items for itemset in own.merged] == [
            (*a, b[-1]) for a, b in parents if a[:-1] == b[:-1]
        ]
        lacking = [
            c
            for c in [itemset.items for itemset in own.merged]
            if not {*combinations(c, len(c) - 1)} <= every.keys()
        ]
        assert [itemset.items for itemset in own.pruned] == lacking
        assert all(set(sub) < set(c) and sub not in every for c, sub in zip(lacking, own.lacks))
    n_kept = sum(r / p >= 0.6 for r, p, _ in naive.rules(table, 2).values())
    assert str(explanation).count("  kept") == n_kept


def test_a_table_shows_masks_and_a_large_input_is_refused(run, fails):
    out = run("explain", "-t", "arff/weather.nominal.arff", "--min-count", 4).out
    assert re.search(r"\[ 1 -1 -1 -1  0\]  \{outlook=overcast, play=yes\} +4  frequent", out)
    assert "--max-length" in fails(
        "explain", "-t", "arff/iris.arff", "--min-count", 1, "--bins", 50
    )


def cases(version):
    with gzip.open(ROOT / f"tests/recorded/fpgrowth-{version}.jsonl.gz", "rt") as file:
        return [
            pytest.param(version, c, id=f"{version}-{c['seed']}") for c in map(json.loads, file)
        ]


def without_ties(report, count_of):
    """All but the rules; each rule's rank; and the rules, with items of equal count by name."""
    rest, ranks, rules = [], [], Counter()
    for line in report.split("\n"):
        if not (rule := re.fullmatch(r"( *\d+\. )\[(.*)\]: (\d+) ==> \[(.*)\]: (\d+)(.*)", line)):
            rest.append(line)
            continue
        number, premise, p, consequence, r, measures = rule.groups()
        sides = [side.split(", ") for side in (premise, consequence)]
        assert all(side == sorted(side, key=count_of.get, reverse=True) for side in sides)
        rest.append(number)
        ranks.append(re.search("<.*>", measures)[0])
        rules[ranks[-1], *map(frozenset, sides), p, r, measures] += 1
    return rest, ranks, rules


@pytest.mark.parametrize(("version", "case"), [*cases("3.6"), *cases("3.8")])
def test_fpgrowth_prints_what_weka_does(version, case, run, write):
    file, flags = write("t.arff", table_text(case["seed"])), case["flags"]
    ours = run(FPGROWTH, "-t", file, *flags, "--weka", version).out
    count_of = counts_of_items(file, flags)
    (rest, ranks, rules), theirs = (without_ties(r, count_of) for r in (ours, case["stdout"]))
    assert (rest, ranks) == theirs[:2]
    is_cut = (sizes := re.search(r"found (\d+) .* top (\d+)", ours)) and sizes[1] != sizes[2]
    differing = (rules - theirs[2]) + (theirs[2] - rules)
    assert {rule[0] for rule in differing} <= {*ranks[-1:] * bool(is_cut)}


def counts_of_items(file, flags):
    cells = naive.cells_of(wa.load(file))
    rows = [{f"{name}={cell}" for name, cell in zip(cells, row)} for row in zip(*cells.values())]
    if "-transactions" in flags:
        is_first = "-P" in flags and flags[flags.index("-P") + 1] == "1"
        label = {a.name: a.labels[0 if is_first else -1] for a in wa.load(file).attributes}
        wanted = [
            f"{name}={label[name]}" for name in flags[flags.index("-transactions") + 1].split(",")
        ]
        rows = [
            row for row in rows if (any if "-use-or" in flags else all)(i in row for i in wanted)
        ]
    return Counter(item for row in rows for item in row)


def test_fpgrowth_takes_sheets_and_refuses_what_weka_does(run, fails, write):
    sheet = write("t.csv", "tea,bun,jam\n" + "1,1,0\n" * 3 + "0,0,0\n")
    assert "1. [tea=1]: 3 ==> [bun=1]: 3" in run("-t", sheet, FPGROWTH).out
    assert "'outlook' has 3" in fails(FPGROWTH, "-t", "arff/weather.nominal.arff")
    assert "not weka.associations.Tertius" in fails("weka.associations.Tertius", "-t", sheet)


@pytest.mark.parametrize("name", ["t.csv", "t.arff"])
def test_nominal_numbers_are_in_rising_order(write, name):
    heading = "n\n" if name == "t.csv" else "@relation r\n@attribute n numeric\n@data\n"
    table = wa.load(write(name, heading + "10\n9\n-1\n2.5\n9\n"), nominal="n", layout="table")
    assert table.attributes[0].labels == ("-1", "2.5", "9", "10")
    assert table.columns[0].values.tolist() == [3, 2, 0, 1, 2]
