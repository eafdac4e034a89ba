"""Itemsets and rules against brute force, on seeded random tables."""

import math
import random
from fractions import Fraction
from typing import get_args

import naive
import numpy as np
import pytest
from conftest import ROOT

import wekapriori as wa
from wekapriori.mine.count.rows import LocalRows
from wekapriori.mine.count.sparse import SparseCounter
from wekapriori.options import SortKey
from wekapriori.weka.versions import VERSIONS

SEEDS = range(12)


@pytest.fixture(params=["whole", "in blocks", "sparse", "compiled"], autouse=True)
def engine(request, monkeypatch, force):
    force("compiled" if request.param == "compiled" else "apriori")
    if request.param != "whole":
        request.getfixturevalue("tiny_blocks")
    if request.param == "sparse":
        monkeypatch.setattr(
            LocalRows, "counter", lambda s, i: SparseCounter(*s.occurrences(i), len(i))
        )


def case(seed):
    table = naive.random_table(seed, most_rows=60 if seed % 3 else 900)
    return table, random.Random(seed).randint(1, 1 + len(table) // 6)


@pytest.mark.parametrize("seed", SEEDS)
def test_itemsets_as_masks(seed):
    table, count = case(seed)
    found = wa.find_itemsets(table, min_count=count)
    assert sorted(zip(map(tuple, found.masked().tolist()), found.count)) == sorted(
        naive.masks(table, count).items()
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_closed_and_maximal_keep_their_meaning_under_a_length_limit(seed):
    table, count = case(seed)
    large = naive.itemsets(table, count)
    above = {s: [large[t] for t in large if set(s) < set(t)] for s in large}
    kinds = {
        "all": set(large),
        "closed": {s for s in large if large[s] not in above[s]},
        "maximal": {s for s in large if not above[s]},
    }
    for kind, expected in kinds.items():
        for limit in (None, 1, 2):
            found = wa.find_itemsets(table, min_count=count, kind=kind, max_length=limit)
            assert {s.items for s in found} == {s for s in expected if len(s) <= (limit or 99)}


def constrained_rules(table, rng):
    """Random options, and the rules that they should give."""
    count = rng.randint(1, 1 + len(table) // 4)
    items = [f"{a.name}={label}" for a in table.attributes for label in a.labels]
    last = table.attributes[-1].name
    target = rng.choice([[], [], [last], [f"{last}=x"], rng.sample(items, 2)])
    labels = {item for item in items if item in target or item[0] in target}
    zeros = {item for item in items if item[2] == "x"} if rng.random() < 0.15 else set()
    free = sorted(set(items) - labels - zeros)
    required = {
        item[0]: item for item in rng.sample(free, min(len(free), rng.choice([0, 1, 1, 2])))
    }
    required = set(required.values())
    excluded = set(rng.sample(items, rng.choice([0, 1, 2]))) - required
    length, size = rng.choice([None, None, len(required) + 1, 3, 4]), rng.choice([None, 1, 2])
    length = length and max(length, 2)
    least = {"confidence": rng.choice(["0", "0.5", "0.8", "1"])}
    least |= rng.choice(
        [{}, {"lift": "1.5"}, {"leverage": "0.05"}, {"conviction": "1.25"}, {"lift": "1"}]
    )

    expected = {
        (premise, consequence): counts
        for (premise, consequence), counts in naive.rules(table, count).items()
        if (not target or (len(consequence) == 1 and consequence[0] in labels))
        and required <= set(premise)
        and not (excluded | labels | zeros) & set(premise)
        and (target or not zeros & set(consequence))
        and len(premise + consequence) <= (length or 99)
        and len(consequence) <= (size or 99)
        and all(naive.measures(*counts, len(table))[m] >= Fraction(v) for m, v in least.items())
    }
    options = {"target": target, "require": required, "exclude": excluded, "min_count": count}
    options |= {"max_length": length, "max_consequence": size, "zero_as_missing": bool(zeros)}
    return options | {f"min_{m}": float(value) for m, value in least.items()}, expected


def test_required_items_with_a_target_need_the_support():
    baskets = [["honey", "milk"]] * 2 + [["milk"]] * 10 + [["tea"]] * 99
    options = {"min_count": 3, "target": "milk", "require": "honey"}
    assert len(wa.find_rules(baskets, **options)) == len(wa.best_rules(baskets, **options)) == 0


@pytest.mark.parametrize("seed", range(40))
def test_rules_under_any_constraints(seed):
    """Draws go on until one expects several rules; those that expect fewer are checked too."""
    rng, expected = random.Random(seed), {}
    while len(expected) < 4:
        table = naive.random_table(rng.random(), rng.choice([60, 60, 900]), most_columns=5)
        options, expected = constrained_rules(table, rng)
        found = wa.find_rules(table, **options)
        assert naive.as_dict(found) == expected
    assert naive.as_dict(found.evaluate(table)) == expected

    def confidence(rule):
        return Fraction(*expected[rule][:2])

    needed = {
        rule
        for rule in expected
        if not any(
            other[1] == rule[1]
            and set(other[0]) < set(rule[0])
            and confidence(other) >= confidence(rule)
            for other in expected
        )
    }
    assert set(naive.as_dict(wa.find_rules(table, non_redundant=True, **options))) == needed
    by = rng.choice(["support", "confidence", "lift", "leverage", "conviction"])
    assert list(wa.find_rules(table, top=7, by=by, **options)) == list(found.sort(by)[:7])
    both = wa.find_rules(table, top=3, by=by, non_redundant=True, alpha=0.5, **options)
    is_kept = ~found.is_redundant() & (found.p_values("holm") <= 0.5)
    assert list(both) == list(found[is_kept].sort(by)[:3])
    assert found.n_tests >= len(wa.find_rules(table, **options | {"min_confidence": 0}))


@pytest.mark.parametrize("seed", SEEDS)
def test_measures_and_fishers_test(seed):
    table, count = case(seed)
    rules = wa.find_rules(table, min_count=count, min_confidence=0)[::7][:40]
    n = len(table)
    for rule, p_value in zip(rules, rules.p_values()):
        r, p, q = rule.count, rule.premise_count, rule.consequence_count
        for name, value in naive.measures(r, p, q, n).items():
            assert getattr(rule, name) == float(value)
        p, q, n_known = naive.known_counts(table, rule)
        tail = sum(math.comb(q, k) * math.comb(n_known - q, p - k) for k in range(r, min(p, q) + 1))
        assert p_value == pytest.approx(tail / math.comb(n_known, p), rel=1e-9)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("tolerance", [1e-6, 0.001, 0.004])
def test_the_descent_ranks_as_specified(seed, tolerance, monkeypatch):
    """Weka 3.6 puts near-equal values in groups, which start from the least value of all."""
    monkeypatch.setitem(VERSIONS, "3.6", VERSIONS["3.6"]._replace(tie_tolerance=tolerance))
    table = naive.random_table(seed, most_rows=5000)
    if seed % 2:  # independent columns give long chains of near-equal values
        cells = np.random.default_rng(seed).choice(["x", "y"], (2000, 4))
        table = wa.load(np.vstack([["x"] * 4, cells]), layout="table")
    result = wa.apriori(table, 25, metric="leverage", min_metric=-1, lower_bound=0.01, delta=0.99)
    n, count = len(table), max(1, int(0.01 * len(table) + 0.5))
    rules = naive.rules(table, count)
    value = {rule: r / n - (p / n) * (q / n) for rule, (r, p, q) in rules.items()}
    group, anchor = {}, -math.inf
    for v in sorted(value.values()):
        group[v] = anchor = v if v - anchor >= tolerance else anchor

    def rank(rule):
        items = sorted(rule[0] + rule[1])
        binary = sum(2 ** items.index(item) for item in rule[0])
        return -group[value[rule]], -rules[rule][0], len(items), items, binary

    assert [(r.premise, r.consequence) for r in result.rules] == sorted(rules, key=rank)[:25]


def test_baskets_are_mined_like_the_same_items_in_a_table():
    table = naive.random_table(3, most_rows=900)
    columns = naive.cells_of(table)
    baskets = [[f"{c}={v}" for c, v in zip(columns, row) if v] for row in zip(*columns.values())]
    found = wa.find_itemsets(baskets, min_count=3)
    assert {s.items: s.count for s in found} == naive.itemsets(table, 3)


def test_long_bitmaps():
    marks = np.random.default_rng(0).random((20_000, 3)) < 0.9
    assert wa.find_itemsets(marks, 0.5)[-1].count == marks.all(axis=1).sum()


def test_a_rule_can_be_redundant_past_weaker_ones_in_between():
    baskets = ["ay"] * 40 + ["ab", "ac", "bc"] * 5 + ["abcy"] * 3 + ["abc"] * 2
    rules = wa.find_rules(map(list, baskets), min_count=1, min_confidence=0, target="y")
    assert {rule.premise for rule in rules.non_redundant()} == {("a",), ("b",), ("c",), ("b", "c")}


def test_a_rule_on_the_confidence_that_its_lift_implies_is_kept():
    baskets = [["a", "b"], ["a"], ["c"], ["c"]]
    assert len(wa.find_rules(baskets, min_count=1, min_confidence=0, min_lift=2)) == 2


def test_many_rare_items():
    """So many that pairs are looked up by search, not in a table."""
    baskets = [[i, i + 5000, i + 10_000] for i in range(450)] * 2
    assert np.bincount(wa.find_itemsets(baskets, min_count=2).length).tolist() == [
        0,
        1350,
        1350,
        450,
    ]


@pytest.mark.parametrize(("name", "n_itemsets"), [("letters", 17), ("computer-buyers", 104)])
def test_textbook_examples(name, n_itemsets):
    assert len(wa.find_itemsets(ROOT / f"arff/{name}.basket", min_count=2)) == n_itemsets


def test_a_support_is_the_exact_ceiling():
    baskets = [["a"]] * 7 + [["b"]] * 93
    assert [len(wa.find_itemsets(baskets, s)) for s in (0, 0.07, 0.0701, 1)] == [2, 2, 1, 0]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("by", ["lift", "confidence"])
def test_the_top_rules_of_columns_that_imply_each_other(seed, by):
    rng = np.random.default_rng(seed)
    causes = rng.random((60, 4)) < 0.6
    marks = np.column_stack([causes[:, rng.choice(4, 2)].any(axis=1) for _ in range(8)])
    options = {"min_count": 2, "min_confidence": 0.5, "by": by, "min_length": 1 + seed % 4}
    options["max_length"] = [None, 4, 5][seed % 3]
    every = wa.find_rules(marks, **options)
    for top in (1, 10, 200):
        assert list(wa.find_rules(marks, top=top, **options)) == list(every[:top])


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("kind", ["closed", "maximal"])
def test_condensed_itemsets_of_a_wide_catalogue(seed, kind):
    rng = np.random.default_rng(seed)
    baskets = [set((900 * rng.random(5) ** 4).astype(int).tolist()) for _ in range(3000)]
    every = {frozenset(s.items): s.count for s in wa.find_itemsets(baskets, min_count=2)}
    absorbed = {
        own - {item}
        for own, count in every.items()
        for item in own
        if kind == "maximal" or every.get(own - {item}) == count
    }
    found = wa.find_itemsets(baskets, min_count=2, kind=kind)
    assert len(found) == len(every.keys() - absorbed)
    assert all(
        every[frozenset(s.items)] == s.count and frozenset(s.items) not in absorbed for s in found
    )


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("by", get_args(SortKey))
def test_pruning_for_top_and_non_redundant_loses_nothing(seed, by, monkeypatch):
    monkeypatch.setattr("wekapriori.select.top_k._SPARE_RULES", 4)
    table = naive.random_table(seed, most_rows=200)
    options = {
        "min_count": 2,
        "min_confidence": 0.3,
        "target": table.names[-1] if seed % 2 else None,
    }
    every = wa.find_rules(table, by=by, **options)
    first = wa.find_rules(table, by=by, top=5, **options)
    assert (list(first), first.n_tests) == (list(every[:5]), every.n_tests)
    lean = wa.find_rules(
        table, by=by, top=5 if seed % 4 < 2 else None, non_redundant=True, **options
    )
    assert list(lean) == list(every.non_redundant()[: 5 if seed % 4 < 2 else None])


@pytest.mark.parametrize("n", [3, 12, 60])
def test_a_raised_bar_keeps_the_ties_that_come_first(n, monkeypatch):
    """Rarer items are mined first, but rank last."""
    baskets = [list("abcdefg")] * 9 + [list("abcdefg"[:k]) for k in range(1, 7)] * (n == 60)
    baskets += [[item] for at, item in enumerate("abcde") for _ in range(5 - at)] * (n < 60)
    every, weka = wa.find_rules(baskets, 0.3, by="confidence"), str(wa.apriori(baskets, n))
    monkeypatch.setattr("wekapriori.select.top_k._SPARE_RULES", 0)
    monkeypatch.setattr("wekapriori.rules.make._RULES_PER_BLOCK", 4)
    assert list(wa.find_rules(baskets, 0.3, top=n)) == list(every[:n])
    assert str(wa.apriori(baskets, n)) == weka
