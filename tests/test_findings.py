"""Blanks and repeat customers make no findings, and hide no real ones."""

import pickle
import re

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT
from scipy import stats

import wekapriori as wa

ALL = {"min_count": 5, "min_confidence": 0, "max_length": 3}


def survey(seed, n_rows=1500, link=0.0):
    """Whoever skips one of a, b and n skips them all. With `link`, a=yes makes b=yes likelier."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.choice(["no", "yes"], (n_rows, 4)), columns=list("abcd"))
    frame.loc[(frame.a == "yes") & (rng.random(n_rows) < link), "b"] = "yes"
    frame["n"] = rng.integers(100, size=n_rows).astype(float)
    frame.loc[rng.random(n_rows) < 0.4, ["a", "b", "n"]] = None
    return frame


def till(seed, n_customers=250, link=0.0):
    """Each customer has favourites. With `link`, i0 brings i1 for everyone."""
    rng, lines = np.random.default_rng(seed), []
    for customer in range(n_customers):
        chances = np.full(40, 0.03)
        chances[rng.choice(40, 3, replace=False)] = 0.8
        for visit in range(int(3 + rng.pareto(1.5) * 5) % 150):
            bought = rng.random(40) < chances
            bought[1] |= bought[0] and rng.random() < link
            lines += [(f"{customer}-{visit}", f"i{item}", customer) for item in bought.nonzero()[0]]
    return pd.DataFrame(lines, columns=["receipt", "product", "customer_id"])


ROUTES = {
    "alpha": lambda data, target, **more: wa.find_rules(data, alpha=0.05, **ALL, **more),
    "significant": lambda data, target, **more: wa.find_rules(
        data, target=target, **ALL, **more
    ).significant(0.05),
    "main job": lambda data, target, **more: wa.apriori(
        data, 50, min_metric=0.2, lower_bound=0.005, **more
    ).rules.significant(0.05),
    "best": lambda data, target, **more: wa.best_rules(data, **more),
    "best for a target": lambda data, target, **more: wa.best_rules(data, target=target, **more),
}


def joins(rules, *items):
    return any({*items} <= {*rule.premise, *rule.consequence} for rule in rules)


@pytest.mark.parametrize("route", ROUTES)
def test_shared_blanks_are_no_finding(route):
    assert sum(len(ROUTES[route](survey(seed), "b")) > 0 for seed in range(20)) <= 1
    assert joins(ROUTES[route](survey(0, link=0.7), "b"), "a=yes", "b=yes")


@pytest.mark.parametrize("route", ROUTES)
def test_habits_are_no_finding(route):
    assert sum(len(ROUTES[route](till(seed), "i1")) > 0 for seed in range(20)) <= 1
    assert joins(ROUTES[route](till(0, 500, link=0.8), "i1"), "i0", "i1")
    assert len(ROUTES[route](till(0), "i1", customer="none"))


def test_blanks_count_where_a_no_is_no_item_too():
    frames = map(survey, range(3))
    assert not any(len(wa.best_rules(frame, zero_as_missing=True)) for frame in frames)
    wide = pd.DataFrame(np.random.default_rng(0).choice(["no", "yes"], (2000, 12))).add_prefix("q")
    wide.loc[:800, ["q0", "q1", "q2"]] = None
    assert not len(wa.best_rules(wide, zero_as_missing=True, layout="table"))


def two_by_two(frame, rule):
    def holds(side):
        return known.eval(" and ".join(re.sub("=(yes|no)", r"=='\1'", item) for item in side))

    known = frame.dropna(
        subset=[item.lstrip("0123456789<")[0] for item in rule.premise + rule.consequence]
    )
    p, q = holds(rule.premise), holds(rule.consequence)
    return [[(p & q).sum(), (p & ~q).sum()], [(~p & q).sum(), (~p & ~q).sum()]]


@pytest.mark.parametrize(
    "find",
    [
        lambda frame: wa.find_rules(frame, bins=2, **ALL)[::9],
        lambda frame: wa.find_rules(frame, target="n>70", require="c=yes", **ALL),
        lambda frame: wa.best_rules(frame, target="b=yes"),
        lambda frame: wa.best_rules(frame),
    ],
)
def test_ratios_and_p_values_are_scipys_on_the_known_rows(find, tmp_path):
    frame = survey(1, link=0.5)
    frame.loc[(frame.n > 80) & frame.b.notna(), "b"] = "yes"
    frame.loc[::7, "n"] = None
    found = find(frame)
    found.save(tmp_path / "r.json")
    tables = [two_by_two(frame, rule) for rule in found]
    tests = [stats.fisher_exact(table, alternative="greater") for table in tables]
    assert len(tests) > 1
    for rules in (
        found,
        wa.load_rules(tmp_path / "r.json"),
        pickle.loads(pickle.dumps(found)),
        found.evaluate(frame),
    ):
        assert list(rules) == list(found)
        assert rules.odds_ratio == pytest.approx([test.statistic for test in tests])
        assert rules.p_values() == pytest.approx([test.pvalue for test in tests])
        assert rules.n_known.tolist() == np.sum(tables, axis=(1, 2)).tolist()


def test_only_a_shortlist_has_its_confidence_on_the_known_rows():
    frame = survey(1, link=0.7).assign(b=lambda f: f.b.mask(f.index % 3 == 0))
    best = wa.best_rules(frame, target="b=yes")
    plain = wa.find_rules(frame, target="b=yes", **ALL).sort("count").sort("lift")
    (same,) = [rule for rule in plain if rule.premise == best[0].premise == ("a=yes",)]
    assert same.premise_count == (frame.a == "yes").sum()
    assert best[0].premise_count == ((frame.a == "yes") & frame.b.notna()).sum()


def test_the_top_by_a_ratio_is_that_of_the_known_rows(monkeypatch):
    frame = survey(2, link=0.1)
    monkeypatch.setattr("wekapriori.results.rules.SMALL", 0)  # as for a large result
    every = wa.find_rules(frame, **ALL).sort("odds_ratio")
    assert list(wa.find_rules(frame, top=5, by="odds_ratio", **ALL)) == list(every[:5])


def test_more_blanks_are_no_change():
    frame = survey(3, link=0.5)
    rules = wa.find_rules(frame, target="b", **ALL)
    assert (
        rules.compare(survey(4, link=0.5).assign(b=lambda f: f.b.mask(f.index < 900)))[
            "p_change_holm"
        ].min()
        > 0.05
    )
    assert rules.compare(survey(4))["p_change_holm"].min() < 0.001


def by_customer(log, rule):
    baskets = log.groupby("receipt").agg(items=("product", set), who=("customer_id", "first"))
    baskets["p"] = baskets["items"] >= set(rule.premise)
    baskets["r"] = baskets["items"] >= {*rule.premise, *rule.consequence}
    sums = baskets.groupby(baskets.who.fillna(baskets.index.to_series()))[["p", "r"]].sum()
    return sums[sums.p > 0]


def test_the_tests_by_customer_follow_their_definitions(tmp_path):
    old, new = till(1, link=0.3), till(2, link=0.6)
    old = old.assign(customer_id=old.customer_id.map("c{}".format).mask(old.customer_id < 9))
    wa.find_rules(old, **ALL).sort("count")[:600:40].save(tmp_path / "r.json")
    rules = wa.load_rules(tmp_path / "r.json")
    plain = wa.find_rules(old, customer="none", **ALL).sort("count")[:600:40]
    figures = zip(
        rules, rules.customers, rules.p_values(), plain.p_values(), rules.compare(new)["p_change"]
    )
    for rule, n_customers, p_value, fisher, p_change in figures:
        own, other = by_customer(old, rule), by_customer(new, rule)
        e = own.r - own.p * rule.consequence_count / rules.n_rows
        assert n_customers == (own.r > 0).sum()
        assert p_value == pytest.approx(
            max(fisher, stats.t.sf(e.sum() / np.sqrt(e @ e), len(e) - 1))
        )
        shares = [side.r.sum() / side.p.sum() for side in (own, other)]
        variance = sum(
            ((s.r - c * s.p) ** 2).sum() / s.p.sum() ** 2 for s, c in zip((own, other), shares)
        )
        fewest = min(len(own), len(other))
        expected = 2 * stats.t.sf(abs(shares[0] - shares[1]) / variance**0.5, fewest - 1)
        assert p_change == pytest.approx(expected if fewest >= 30 else np.nan, nan_ok=True)


def test_random_halves_of_the_customers_do_not_differ():
    log = till(3, 600)
    halves = [log[log.customer_id % 2 == side] for side in (0, 1)]
    for customer, differ in ((None, False), ("none", True)):
        rules = wa.find_rules(
            halves[0], min_count=5, min_confidence=0, max_length=2, customer=customer
        )
        assert (rules.compare(halves[1])["p_change_holm"] < 0.05).any() == differ


def test_a_holdout_keeps_customers_whole():
    log = pd.DataFrame(
        [(f"{c}-{v}", i, c) for c in range(60) for v in range(6) for i in (f"a{c}", f"b{c}")],
        columns=["receipt", "product", "member"],
    )
    rules = wa.find_rules(log, min_count=1, holdout=0.3)
    assert (len(rules), rules["holdout_premise_count"].max()) == (2 * 42, 0)


def test_a_holdout_gives_the_interval_and_the_p_value(run):
    shortlist = wa.best_rules(
        survey(1, link=0.7), target="b=yes", holdout=0.4, measures="odds_ratio"
    )
    assert 1 < shortlist["holdout_odds_ratio_low"][0] < shortlist["holdout_odds_ratio"][0]
    assert shortlist["holdout_p_value"][0] < 1e-6
    assert " odds_ratio_low" not in str(shortlist)
    assert shortlist.sentences()[0].endswith("): confirmed.")


def test_customers_are_named_only_where_they_are_used(run, write):
    log = till(0, link=0.8)
    with_them, without = (
        write(f"{k}/t.csv", each.to_csv(index=False))
        for k, each in enumerate([log, log.iloc[:, :2]])
    )
    command = ["rules", "--min-count", 30, "--min-confidence", 0.5]
    assert run(*command, with_them) == run(*command, without)
    tested = run(*command, with_them, "--alpha", 0.05)
    assert "the 250 customers in 'customer_id'" in tested.err
    assert "p_value is at most 0.05, adjusted by holm for " in tested.err
    assert "customers" in tested.out and "customers" in run("best", with_them).out
    assert "customers" in run(*command, with_them, "--measures", "customers").out


def test_a_few_customers_cannot_be_judged():
    log = till(0, 12)
    with pytest.warns(wa.ReadingNotice, match="about these customers only"):
        assert list(wa.best_rules(log)) == list(wa.best_rules(log, customer="none")) != []


def test_a_tables_customer_is_named_by_the_user():
    rng = np.random.default_rng(0)
    people = pd.DataFrame(rng.choice(list("xyz"), (300, 5)), columns=list("abcde")).assign(
        who=range(300)
    )
    visits = people.loc[people.index.repeat(20)].reset_index(drop=True)
    for target in (None, "a"):
        assert len(wa.best_rules(visits, ignore="who", target=target))
        assert not len(wa.best_rules(visits, customer="who", target=target))
        assert not len(wa.best_rules(wa.load(visits, customer="who"), where="b!=z", target=target))


def test_a_customer_must_not_change_within_a_basket():
    log = till(0, 40).assign(customer_id=lambda f: f.index % 35)
    assert "customers" not in wa.best_rules(log).to_pandas()
    with pytest.raises(wa.InputError, match="'customer_id' changes within a basket"):
        wa.best_rules(log, customer="customer_id")


def test_what_is_a_finding_without_a_target_is_one_with_it():
    for data in (till(0, link=0.8), survey(0, link=0.6), ROOT / "arff/till.csv"):
        targets = {rule.consequence[0] for rule in wa.best_rules(data)}
        assert targets
        for target in targets:
            found = wa.best_rules(data, target=target)
            assert {rule.consequence for rule in found} == {(target,)}
            assert 0 < found.estimated_confidence[0] <= found.confidence[0]


def test_a_pair_that_makes_its_baskets_large_is_found():
    assert joins(wa.best_rules([["a", "b"]] * 19 + [["c"]] * 19), "a", "b")


def test_nothing_comes_with_the_nearest_rule_and_a_command(run):
    *_, nearest, reason, advice = run("best", "arff/letters.basket").out.splitlines()
    assert nearest.startswith("Of the 3 baskets with e, 3 (100%) have a")
    assert "chance alone" in reason
    assert "e ==> a" in run(*advice.partition("wekapriori ")[2].split()).out


def test_a_restatement_does_not_vouch_for_noise():
    def noise(seed):
        cells = np.random.default_rng(seed).choice(list("xyz"), (150, 6))
        return pd.DataFrame(cells, columns=list("abcdef")).assign(again=cells[:, 0])

    assert sum(len(wa.best_rules(noise(seed))) > 0 for seed in range(40)) <= 1


@pytest.mark.parametrize("name", ["ZIP CODE", "user_id", "postalCode"])
def test_a_code_has_no_thresholds(name):
    codes = np.random.default_rng(0).integers(10450, 10470, 2000)
    frame = pd.DataFrame(
        {
            "a": "x",
            "b": "y",
            "c": "z",
            "d": "w",
            name: codes,
            "late": np.where(codes < 10456, "yes", "no"),
        }
    )
    assert not any(
        "<" in str(rule) or ">" in rule.premise[0]
        for rule in wa.best_rules(frame, target="late=yes")
    )
    assert len(wa.load(frame, where=f"{name}<10456")) == (codes < 10456).sum()
