import numpy as np
import pandas as pd
import pytest
from conftest import ROOT

import wekapriori as wa


def noise(seed, n_rows=1500):
    cells = np.random.default_rng(seed).choice(["x", "y", "z"], (n_rows, 8))
    return pd.DataFrame(cells, columns=list("abcdefgh"))


@pytest.fixture
def planted():
    """Two causes of h=x, and a copy of one of them."""
    frame = noise(0)
    frame.loc[(frame.a == "x") & (frame.b == "x"), "h"] = "x"
    frame.loc[(frame.c == "y") & (frame.d == "y"), "h"] = "x"
    return frame.assign(copy=frame.a)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("target", [None, "h", "h=x"])
def test_noise_gives_nothing(seed, target):
    shortlist = wa.best_rules(noise(seed), target=target)
    assert len(shortlist) == 0
    assert "Found nothing" in str(shortlist)


def test_each_cause_comes_first_and_once(planted):
    shortlist = wa.best_rules(planted, target="h=x")
    causes = [{item.replace("copy", "a") for item in rule.premise} for rule in shortlist]
    assert sorted(map(sorted, causes[:2])) == [["a=x", "b=x"], ["c=y", "d=y"]]
    assert not any(cause >= causes[0] or cause >= causes[1] for cause in causes[2:])


def test_new_rows_are_those_that_no_earlier_rule_explains(planted):
    shortlist = wa.best_rules(planted, target="h=x")
    explained = shortlist.matches(planted) & (planted.h == "x").to_numpy()[:, None]
    so_far = np.logical_or.accumulate(explained, axis=1).sum(axis=0)
    assert shortlist.new_rows.tolist() == np.diff(so_far, prepend=0).tolist()
    assert shortlist.new_rows.min() > 0


def test_without_a_target_there_are_no_mirror_images_or_weak_lifts():
    shortlist = wa.best_rules(ROOT / "arff/iris.arff")
    assert len({frozenset(r.premise + r.consequence) for r in shortlist}) == len(shortlist) > 2
    assert shortlist.lift.min() >= 1.2


def test_a_second_consequence_comes_before_a_repeat():
    baskets = (
        [["a", "y"]] * 90 + [["b", "y"]] * 80 + [["c", "z"]] * 20 + [["c"], ["z"]] * 4 + [[]] * 800
    )
    shortlist = wa.best_rules(baskets, target=["y", "z"])
    assert [str(rule) for rule in shortlist] == ["a ==> y", "c ==> z", "b ==> y"]


def test_the_holdout_is_unseen_even_by_the_bins():
    frame = pd.DataFrame({"n": np.arange(200.0) ** 2, "c": ["low"] * 100 + ["high"] * 100})
    first, again, other = (wa.best_rules(frame, target="c", holdout=0.5, seed=s) for s in (1, 1, 2))
    assert list(first) == list(again)
    assert {rule.premise for rule in first}.isdisjoint(rule.premise for rule in other)
    assert (first.count + first.extras["holdout_count"]).tolist() == first.evaluate(
        frame
    ).count.tolist()


def test_it_says_what_it_chose_and_takes_overrides(run):
    chosen = run("best", "-t", "arff/iris.arff").out
    assert "--min-count: 13\n--max-length: 4\n--discretize: frequency\n--bins: 3\n" in chosen
    shortlist = wa.best_rules(
        ROOT / "arff/iris.arff", 2, min_count=40, max_length=2, bins=2, exclude="class"
    )
    assert (len(shortlist), shortlist.premises.length.max()) == (2, 1)
    assert shortlist.count.min() >= 40
    assert not shortlist.premises.contains("class").any()


def test_the_floor_rises_until_the_search_is_small(monkeypatch):
    monkeypatch.setattr("wekapriori.api.best._MAX_CANDIDATES", 20)
    assert int(wa.best_rules(ROOT / "arff/iris.arff").settings["--min-count"]) > 13


def test_two_rare_flags_among_hundreds_are_found():
    flags = (np.random.default_rng(0).random((200, 300)) < 0.03).astype(int)
    flags[:12, :2] = 1
    shortlist = wa.best_rules(pd.DataFrame(flags).add_prefix("f"), layout="table")
    assert {*shortlist[0].premise, *shortlist[0].consequence} == {"f0=1", "f1=1"}


def test_new_rows_follow_evaluate(planted):
    shortlist = wa.best_rules(planted, target="h=x")
    assert shortlist.evaluate(planted).new_rows.tolist() == shortlist.new_rows.tolist()
    assert shortlist.evaluate(planted[:500]).new_rows.sum() < shortlist.new_rows.sum()
