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


def test_each_target_has_its_rules():
    baskets = (
        [["a", "y"]] * 90 + [["b", "y"]] * 80 + [["c", "z"]] * 20 + [["c"], ["z"]] * 4 + [[]] * 800
    )
    shortlist = wa.best_rules(baskets, target=["y", "z"])
    assert sorted(map(str, shortlist)) == ["a ==> y", "b ==> y", "c ==> z"]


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
    monkeypatch.setattr("wekapriori.best.candidates._MAX_CANDIDATES", 2)
    assert wa.best_rules(ROOT / "arff/iris.arff").premises.length.max() == 1


def test_two_rare_flags_among_hundreds_are_found():
    flags = (np.random.default_rng(0).random((200, 300)) < 0.03).astype(int)
    flags[:12, :2] = 1
    shortlist = wa.best_rules(pd.DataFrame(flags).add_prefix("f"), layout="table")
    assert {*shortlist[0].premise, *shortlist[0].consequence} == {"f0=1", "f1=1"}


def test_new_rows_follow_evaluate(planted):
    shortlist = wa.best_rules(planted, target="h=x")
    assert shortlist.evaluate(planted).new_rows.tolist() == shortlist.new_rows.tolist()
    assert shortlist.evaluate(planted[:500]).new_rows.sum() < shortlist.new_rows.sum()


def patients(seed, n_rows=1200):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.integers(18, 90, (n_rows, 6)), columns=["age", *"vwxyz"])
    frame["smokes"] = rng.choice(["yes", "no"], n_rows)
    risk = np.where((frame.age > 71) & (frame.smokes == "yes"), 0.75, 0.15)
    return frame.assign(ill=np.where(rng.random(n_rows) < risk, "yes", "no"))


@pytest.mark.parametrize("n_rows", [1200, 30_000])
def test_a_threshold_is_found_and_the_estimate_holds(n_rows):
    shortlist = wa.best_rules(patients(0, n_rows), target="ill=yes")
    assert {"age>71", "smokes=yes"} == set(shortlist[0].premise)
    unseen = shortlist.evaluate(patients(1, 30_000)).confidence[0]
    assert shortlist.estimated_confidence[0] == pytest.approx(unseen, abs=0.07)
    assert shortlist.estimated_confidence[0] < shortlist.confidence[0]


def test_a_sentence_has_the_counts_and_the_base_rate():
    frame = patients(0)
    shortlist = wa.best_rules(frame, target="ill=yes")
    rule, sentence = shortlist[0], shortlist.sentences()[0]
    assert f"Of the {rule.premise_count} rows with " in sentence
    assert f", {rule.count} ({rule.confidence:.0%}) have ill=yes" in sentence
    assert f"against {(frame.ill == 'yes').mean():.0%} of all" in sentence
    assert sentence in str(shortlist)


def test_rows_without_the_target_are_left_out():
    frame = patients(0)
    unknown = pd.concat([frame, patients(2).assign(ill=None)], ignore_index=True)
    assert list(wa.best_rules(unknown, target="ill=yes")) == list(
        wa.best_rules(frame, target="ill=yes")
    )


def test_a_column_with_one_label_is_absent_where_it_is_missing():
    frame = patients(0).replace({"ill": {"no": None}})
    assert wa.best_rules(frame, target="ill=yes", layout="table").n_rows == len(frame)


@pytest.mark.parametrize("excluded", ["age", "age>50"])
def test_an_excluded_column_or_range_gives_no_threshold(excluded):
    shortlist = wa.best_rules(patients(0), target="ill=yes", exclude=excluded)
    assert len(shortlist)
    assert not any(item.startswith("age>7") for rule in shortlist for item in rule.premise)


def test_a_column_that_restates_another_is_named_and_no_finding(planted):
    shortlist = wa.best_rules(planted)
    assert "a and copy" in shortlist.settings.values()
    for rule in shortlist:
        columns = {item.split("=")[0] for item in rule.premise + rule.consequence}
        assert not {"a", "copy"} <= columns
    assert len(shortlist)


def shoppers(seed, n_items, sizes):
    rng = np.random.default_rng(seed)
    return [set(rng.choice(n_items, n, replace=False).tolist()) for n in rng.choice(sizes, 4000)]


@pytest.mark.parametrize("target", [None, 0])
def test_basket_size_is_no_finding(target):
    assert len(wa.best_rules(shoppers(0, 40, [1, 1, 1, 2, 3, 20]), target=target)) == 0


def test_rare_pairs_are_found_in_a_wide_catalogue():
    baskets = shoppers(0, 1500, [1, 2, 3]) + [{2000 + k, 3000 + k} for k in range(5)] * 9
    found = {frozenset(rule.premise + rule.consequence) for rule in wa.best_rules(baskets)}
    assert found == {frozenset({f"200{k}", f"300{k}"}) for k in range(5)}


def test_no_rule_only_moves_the_threshold_of_another():
    rng = np.random.default_rng(0)
    dose = rng.integers(100, size=5000)
    frame = pd.DataFrame({"dose": dose, "ill": np.where(rng.random(5000) < dose / 100, "y", "n")})
    premises = [rule.premise[0] for rule in wa.best_rules(frame, target="ill=y")]
    assert sum(item.startswith("dose>") for item in premises) == 1
