import csv
import io
import json
import re
from collections import Counter
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import wekapriori as wa


def customers(seed, n_rows=600, offsets=(0, 0)):
    """Income counts only for those with children, which no column shows by itself."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "id": [f"{n:05}" for n in range(n_rows)],
            "income": rng.integers(10, 90, n_rows),
            "children": rng.integers(0, 4, n_rows),
            "town": rng.choice(["north", "south", "east", "west"], n_rows),
            "unused": 1,
        }
    )
    lean = np.where((frame.income > 50) == (frame.children > 0), 2, -2) - (frame.town == "east")
    noise = rng.gumbel(size=(n_rows, len(offsets)))
    noise[:, 1] += lean
    return frame.assign(buys=np.array(["no", "yes", "later"])[(noise + offsets).argmax(axis=1)])


@pytest.mark.parametrize("offsets", [(0, 0), (0, 0, 0)])
def test_the_printed_points_give_the_predictions(offsets):
    model, new = wa.train_classifier(customers(0, offsets=offsets)), customers(1, 200)
    new.loc[::5, "town"], new.loc[::7, "income"] = "unheard-of", np.nan
    totals = [Counter() for _ in range(len(new))]
    for line in str(model).splitlines()[4:]:
        premise, _, points = re.split(
            r"  +", line[line.index(".") + 1 :].strip() if "." in line else line.strip()
        )
        query = re.sub(r"(?<![<>!])=", "==", premise).replace(", ", " and ")
        query = re.sub(r"=([a-z]+)", r"='\1'", query).replace("every row", "unused > 0")
        for row in new.query(query).index:
            totals[row].update({name: int(n) for n, name in re.findall(r"([+-]\d+) (\w+)", points)})
    by_hand = np.array([[total[name] for name in model.classes] for total in totals])
    assert model.predict(new).tolist() == [model.classes[at] for at in by_hand.argmax(axis=1)]
    odds = 2 ** (by_hand / 10)
    assert model.predict_proba(new) == pytest.approx(odds / odds.sum(axis=1, keepdims=True))
    added = [
        sum((np.array(r.points) for r in own), model.default.points + 0 * by_hand[0])
        for own in model.explain_all(new)
    ]
    assert np.array_equal(added, by_hand)
    assert [rule.label for rule in model.explain(new)] == model.predict(new).tolist()


@pytest.mark.parametrize("n_rows", [600, 30_000])
def test_it_finds_an_interaction_and_is_calibrated(n_rows):
    model, new = wa.train_classifier(customers(0, n_rows)), customers(1, 10_000)
    accuracy = model.evaluate(new).accuracy
    assert accuracy > 0.83
    assert model.predict_proba(new).max(axis=1).mean() == pytest.approx(accuracy, abs=0.035)


def test_noise_gives_no_confidence():
    frame = customers(0).assign(buys=np.random.default_rng(5).choice(["no", "yes"], 600))
    assert wa.train_classifier(frame).predict_proba(frame).max(axis=1).mean() < 0.56


def test_a_rare_class_is_reported_and_can_be_weighed_up():
    train, new = customers(0, 3000, (0, -4)), customers(1, 3000, (0, -4))
    plain, balanced = (wa.train_classifier(train, balanced=b).evaluate(new) for b in (False, True))
    assert "Never predicted: yes" in str(plain)
    assert (plain.accuracy, plain.balanced_accuracy) == (plain.baseline, 0.5)
    assert balanced.balanced_accuracy > 0.7


@pytest.mark.parametrize("method", ["scorecard", "cba"])
def test_the_figures_are_scikit_learns(method):
    model, new = wa.train_classifier(customers(0), method=method, max_rules=2), customers(1)
    score, predicted = model.evaluate(new), model.predict(new)
    assert 0 < len(model.rules) <= 2
    assert score.kappa == pytest.approx(metrics.cohen_kappa_score(new.buys, predicted))
    assert score.balanced_accuracy == pytest.approx(
        metrics.balanced_accuracy_score(new.buys, predicted)
    )
    first = model.predict_proba(new)[:, 0]
    assert score.auc == pytest.approx(metrics.roc_auc_score(new.buys == model.classes[0], first))


def test_an_option_of_cba_selects_it():
    assert wa.train_classifier(customers(0)).method == "scorecard"
    assert wa.train_classifier(customers(0), min_support=0.05).method == "cba"
    with pytest.raises(wa.InputError, match="pruning"):
        wa.train_classifier(customers(0), method="scorecard", pruning="none")


def test_predict_needs_only_used_columns_and_carries_the_id(run, fails, tmp_path):
    train, new, model = (tmp_path / name for name in ("train.csv", "new.csv", "m.json"))
    customers(0).to_csv(train, index=False)
    customers(1, 3).drop(columns=["unused", "buys"]).assign(note="=1+1").to_csv(new, index=False)
    run("classify", "-t", train, "--folds", 0, "--save", model)
    command = ["predict", "-t", new, "--model", model]
    rows = list(csv.DictReader(io.StringIO(run(*command).out)))
    assert [row["id"] for row in rows] == ["00000", "00001", "00002"]
    records = json.loads(run(*command, "--format", "json", "--all-rules").out)
    assert [record["prediction"] for record in records] == [row["prediction"] for row in rows]
    assert all(record["all_rules"] for record in records)
    assert run(*command, "--keep", "note,income").out.splitlines()[1].startswith("'=1+1,")
    assert "'note'" in fails(*command, "--keep", "nite")


@pytest.mark.parametrize("method", ["scorecard", "cba"])
@pytest.mark.parametrize("cuts", ["spend=low,50,high", "spend=50"])
def test_cuts_make_a_class_of_a_measure(method, cuts, tmp_path):
    frame = customers(0).assign(spend=lambda own: own.income + 0.25)
    options = {"method": method, "cuts": cuts}
    wa.train_classifier(frame, **options).save(tmp_path / "m.json")
    assert wa.load_classifier(tmp_path / "m.json").evaluate(frame).accuracy == 1
    assert wa.cross_validate(frame, folds=2, **options).accuracy > 0.97


def test_a_class_that_is_a_number_is_named_beside_its_points():
    frame = customers(0).assign(buys=lambda own: (own.buys == "yes") * 1)
    assert re.search(r"\+\d+ buys=1", str(wa.train_classifier(frame)))


def test_a_kept_column_does_not_displace_the_prediction(run, tmp_path):
    customers(0).assign(rule="mine").to_csv(file := tmp_path / "t.csv", index=False)
    wa.train_classifier(file, "buys").save(model := tmp_path / "m.json")
    out = run("predict", "-t", file, "--model", model, "--keep", "rule").out
    assert out.startswith("input_rule,prediction,confidence,rule\nmine,")


def strokes(n_rows):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(28, 5, (6000, 8)).round(1), columns=["bmi", *"abcdefg"])
    is_blank = rng.random(6000) < 0.05
    is_ill = rng.random(6000) < np.where(is_blank, 0.4, np.where(frame.a > 33, 0.15, 0.03))
    return frame.assign(bmi=frame.bmi.mask(is_blank), ill=np.where(is_ill, "yes", "no"))[:n_rows]


@pytest.mark.parametrize("n_rows", [5000, 5001, 6000])
def test_the_size_is_always_validated_and_blanks_get_a_line(n_rows, tmp_path):
    wa.train_classifier(strokes(n_rows)).save(tmp_path / "m.json")
    model = wa.load_classifier(tmp_path / "m.json")
    assert len(model.rules) < 8
    assert model.rules[0].premise == ("bmi is missing",)
    new = strokes(2).assign(a=20, bmi=[None, 30])
    chances = [
        model.predict_proba(new[at : at + 1])[0, model.classes.index("yes")] for at in (0, 1)
    ]
    assert chances == pytest.approx([0.4, 0.03], abs=0.1)


@pytest.mark.parametrize("seed", range(4))
def test_no_line_negates_another_and_no_condition_is_needless(seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "x": rng.normal(size=900).round(2),
            "y": rng.normal(size=900).round(2),
            "island": rng.choice(list("pqr"), 900),
        }
    )
    frame["class"] = np.where(frame.island == "p", "a", np.where(frame.x + frame.y > 1, "b", "c"))

    def holds(conditions):
        tests = (
            re.sub(r"(!?)=([pqr])", lambda m: f"{m[1] or '='}='{m[2]}'", c) for c in conditions
        )
        return frame.eval(" and ".join(tests)).to_numpy()

    premises = [rule.premise for rule in wa.train_classifier(frame).rules]
    assert len(premises) > 3
    for first, second in combinations(premises, 2):
        assert (holds(first) == holds(second)).any()
    for premise in (premise for premise in premises if len(premise) > 1):
        assert all(
            holds(rest).sum() > holds(premise).sum()
            for rest in combinations(premise, len(premise) - 1)
        )


def test_a_measure_in_whole_units_is_no_class():
    grams = np.random.default_rng(0).integers(2800, 3100, 189)
    with pytest.raises(wa.InputError, match="band it with `cuts`"):
        wa.train_classifier(pd.DataFrame({"age": np.arange(189) % 20, "grams": grams}))
