"""The recommender, against its definition worked out on dense matrices."""

import csv
import io
import json

import numpy as np
import pytest

import wekapriori as wa

pytestmark = pytest.mark.filterwarnings("ignore::wekapriori.ReadingNotice")


def bundles(seed, n_baskets=600):
    """Items go together in threes, and some are far commoner than others."""
    rng = np.random.default_rng(seed)
    firsts, extras = 3 * (10 * rng.random(n_baskets) ** 2).astype(int), rng.choice(30, n_baskets)
    return [
        sorted({f"i{item:02}" for item in (*(first + rng.choice(3, at % 5)), extra)})
        for at, (first, extra) in enumerate(zip(firsts, extras))
    ]


@pytest.mark.parametrize("seed", range(3))
def test_points_are_those_of_a_ridge_regression(seed, tiny_blocks):
    baskets = bundles(seed)
    names = sorted(set().union(*baskets))
    marks = np.array([[name in basket for name in names] for basket in baskets], float)
    sizes = marks.sum(axis=1)
    gram = marks.T * np.where(sizes > 1, np.maximum(sizes - 1, 1) ** -0.75, 0) @ marks
    expected = {}
    for item, name in enumerate(names):
        near = np.setdiff1d(gram[item].nonzero()[0], item)
        matrix = gram[np.ix_(near, near)] + np.diag(10 + 0.1 * gram[near, near])
        solution = np.linalg.solve(matrix, gram[item, near])
        expected |= {(names[other], name): points for other, points in zip(near, solution)}
    rules = wa.fit_recommender(baskets)
    found = {(r.premise[0], r.consequence[0]): points for r, points in zip(rules, rules["points"])}
    assert found == pytest.approx(expected, abs=1e-5)
    assert list(rules.evaluate(baskets)) == list(rules)


@pytest.mark.parametrize("n", [1, 4, None])
def test_suggestions_add_up_the_points(n, tmp_path, tiny_blocks):
    wa.fit_recommender(bundles(0)).save(tmp_path / "r.json")
    rules, saved = wa.load_rules(tmp_path / "r.json"), json.loads((tmp_path / "r.json").read_text())
    scored, carts = list(zip(rules, rules["points"])), [*bundles(1, 40), ["unknown"]]
    assert min(rules["points"]) < 0
    for cart, found in zip(carts, rules.recommend_all(carts, n), strict=True):
        totals, reason = dict(zip(saved["items"], saved["base_points"])), {}
        for rule, points in scored:
            if rule.premise[0] in cart:
                totals[rule.consequence[0]] += points
                reason.setdefault(rule.consequence[0], rule if points > 0 else None)
        best = sorted(totals.keys() - set(cart), key=lambda item: -totals[item])[:n]
        assert [(each.item, each.rule) for each in found] == [(i, reason.get(i)) for i in best]
        assert found == rules.recommend(cart, n)


def test_it_beats_the_best_sellers():
    rate = wa.fit_recommender(bundles(0)).hit_rate(bundles(1), 2)
    assert rate.with_suggestions == 1
    assert rate.rules > 1.3 * rate.best_sellers


def test_the_command(run, write, tmp_path):
    data = write("b.basket", "".join(",".join(basket) + "\n" for basket in bundles(0)))
    fitted = run("recommend", data, "-N", 3, "--save", tmp_path / "r.json")
    assert fitted.out.count("\n") == 1 + 3 * 600
    assert run("recommend", data, "-N", 3, "--rules", tmp_path / "r.json").out == fitted.out
    new = run("recommend", write("c.basket", "kite,yoyo\n"), "--rules", tmp_path / "r.json").out
    assert [row["rule"] for row in csv.DictReader(io.StringIO(new))] == ["best seller"] * 5

    per_item = list(csv.DictReader(io.StringIO(run("recommend", data, "--per-item", "-N", 2).out)))
    assert len(per_item) == 2 * 30
    assert {row["also_bought"] for row in per_item if row["item"] == "i03"} == {"i04", "i05"}

    rate = wa.fit_recommender(bundles(0)[:480]).hit_rate(bundles(0)[480:], 5)
    assert run("recommend", data, "--hit-rate").out.endswith(f"last 120.\n{rate}\n")


def test_labels_come_with_their_ids(run, shop, tmp_path):
    for name, frame in zip("ab", shop):
        frame.to_csv(tmp_path / f"{name}.csv", index=False)
    options = "--join", tmp_path / "b.csv", "--label", "name", "--per-item"
    row = next(csv.DictReader(io.StringIO(run("recommend", tmp_path / "a.csv", *options).out)))
    assert (row["item"], row["item_id"], row["also_bought_id"][:1]) == ("twin (100)", "100", "1")


@pytest.mark.parametrize(("text", "cause"), [("a\nb\n", "two or more"), (None, "is a table")])
def test_data_that_cannot_serve(fails, write, text, cause):
    assert cause in fails("recommend", write("b.basket", text) if text else "arff/iris.arff")
