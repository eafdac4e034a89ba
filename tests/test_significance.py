"""Significance must hold its level on noise, however the rules were chosen."""

import math
import pickle

import naive
import numpy as np
import pandas as pd
import pytest

import wekapriori as wa

CHOOSY = {"min_support": 0.01, "min_confidence": 0.3, "min_lift": 1.4, "max_length": 4}


def with_cause(seed, n_rows=1500):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.choice(list("xyz"), (n_rows, 10)), columns=list("abcdefghit"))
    frame.loc[(frame.a == "x") & (frame.b == "y") & (rng.random(n_rows) < 0.5), "t"] = "z"
    return frame


@pytest.mark.parametrize(
    "find",
    [
        lambda data: wa.find_rules(data, target="t", alpha=0.05, **CHOOSY),
        lambda data: wa.find_rules(data, target="t", alpha=0.05, correction="bh", **CHOOSY),
        lambda data: wa.find_rules(data, alpha=0.05, **CHOOSY),
        lambda data: wa.find_rules(data, require="a=x", alpha=0.05, **CHOOSY),
        lambda data: wa.find_rules(data, target="t", top=5, by="lift", **CHOOSY).significant(0.05),
        lambda data: wa.find_rules(data, 0.05, min_confidence=0, target="t").significant(0.05),
        lambda data: wa.apriori(data, min_metric=0.5, lower_bound=0.01).rules.significant(0.05),
    ],
)
def test_shuffled_targets_pass_in_at_most_alpha_of_the_draws_and_real_rules_do(find):
    frame, rng = with_cause(0), np.random.default_rng(1)
    assert any({"a=x", "b=y"} <= {*r.premise} and "t=z" in r.consequence for r in find(frame))
    passed = [len(find(frame.assign(t=rng.permutation(frame.t)))) > 0 for _ in range(40)]
    assert np.mean(passed) <= 0.05


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("length", [None, 2, 3])
def test_with_a_target_the_family_is_each_large_premise_with_each_large_label(seed, length):
    table = naive.random_table(seed, most_rows=300)
    target, count = table.attributes[-1].name, 1 + len(table) // 10
    large = naive.itemsets(table, count)
    premises = [s for s in large if s[-1][0] != target and len(s) < (length or 99)]
    labels = [s for s in large if s[0][0] == target]
    rules = wa.find_rules(table, min_count=count, target=target, max_length=length)
    assert rules.n_tests == len(premises) * len(labels)


def test_filters_leave_the_family_and_new_rows_shrink_it():
    frame = with_cause(0)
    rules = wa.find_rules(frame, target="t", **CHOOSY)
    few = rules.sort("lift")[:3]
    assert few.n_tests == rules.n_tests == pickle.loads(pickle.dumps(few)).n_tests > 5000
    assert few.p_values("bonferroni") == pytest.approx((few.p_values() * few.n_tests).clip(0, 1))
    assert few.p_values("bonferroni", n_tests=3) == pytest.approx(few.p_values() * 3)
    assert (few.evaluate(frame).n_tests, few.evaluate(with_cause(1)).n_tests) == (few.n_tests, 3)
    with pytest.raises(wa.InputError, match="at least 3"):
        few.significant(n_tests=2)


def test_a_family_too_large_to_count_is_bounded():
    baskets = [[*range(40)]] * 5 + [[0, "y"]] * 5
    rules = wa.find_rules(baskets, min_count=5, min_confidence=0, target="y")
    assert rules.n_tests == sum(math.comb(40, k) for k in range(1, 41))
