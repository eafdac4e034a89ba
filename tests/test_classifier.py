import csv
import io
import json
import math
import random
from collections import Counter

import naive
import numpy as np
import pandas as pd
import pytest
from conftest import ROOT, assert_holds_all_of
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import parametrize_with_checks

import wekapriori as wa
from wekapriori.estimator import CBAClassifier, ScorecardClassifier

IRIS = ROOT / "arff/iris.arff"
SAVED = ROOT / "tests/fixtures/model-version-1.json"
SAVED_CARD = ROOT / "tests/fixtures/model-version-2.json"


@pytest.fixture
def iris():
    return pd.DataFrame(naive.cells_of(wa.load(IRIS)))


def naive_cba(table, guarded):
    """The rules as (premise, label), and the default label."""
    columns, target = naive.cells_of(table), table.attributes[-1]
    rows = [({f"{c}={v}" for c, v in zip(columns, row)}, row[-1]) for row in zip(*columns.values())]
    every = [label for _, label in rows]
    found = {
        (premise, consequence[0][2:]): (r / p, r)
        for (premise, consequence), (r, p, _) in naive.rules(
            table, math.ceil(len(rows) / 100)
        ).items()
        if len(premise) <= 3 and consequence[0][0] == target.name and r / p >= 0.5
    }

    def commonest(labels):
        return max(target.labels, key=Counter(labels or every).__getitem__)

    kept, errors, best = [], 0, (math.inf, [], commonest(every))
    for premise, label in sorted(found, key=lambda k: (-found[k][0], -found[k][1], len(k[0]), k)):
        if any(
            set(p) < set(premise) and c == label and found[p, c] >= found[premise, label]
            for p, c in found
        ):
            continue
        matched = [actual for items, actual in rows if items >= set(premise)]
        right, expected = matched.count(label), len(matched) * every.count(label) / len(every)
        cells = [(right, expected), (len(matched) - right, len(matched) - expected)]
        gain = sum(seen * math.log(seen / due) for seen, due in cells if seen)
        if not right or (guarded and not (right > expected and gain > len(premise))):
            continue
        kept.append((premise, label))
        rows = [row for row in rows if not row[0] >= set(premise)]
        left = [actual for _, actual in rows]
        errors += len(matched) - right
        if (total := errors + len(left) - left.count(commonest(left))) < best[0]:
            best = (total, kept.copy(), commonest(left))
    return best[1:]


@pytest.mark.parametrize("seed", range(25))
@pytest.mark.parametrize("pruning", ["none", "aic"])
def test_the_rule_list_is_cbas(seed, pruning):
    table = naive.random_table(seed, most_rows=200)
    table = table.take(np.flatnonzero(table.columns[-1].values >= 0))
    if len(table):
        model = wa.train_classifier(table, pruning=pruning)
        ours = [(rule.premise, rule.label) for rule in model.rules], model.default.label
        assert ours == naive_cba(table, pruning == "aic")


def test_the_first_matching_rule_decides_and_unknown_values_match_nothing(write):
    model = wa.train_classifier(ROOT / "arff/contact-lenses.arff", method="cba")
    rows = "tear-prod-rate,astigmatism,age,spectacle-prescrip\nreduced,no,young,myope\nodd,?,,odd\n"
    assert model.explain(write("new.csv", rows)) == [model.rules[0], model.default]


def test_classify_measures_on_folds_or_on_a_file_matched_by_name(run, fails, iris, tmp_path):
    by_folds = json.loads(run("classify", "-t", IRIS, "--format", "json").out)["evaluation"]
    assert np.sum(by_folds["confusion"], axis=1).tolist() == [50, 50, 50]
    assert 0.9 < by_folds["accuracy"] < 0.97
    assert run("classify", "-t", IRIS) == run("classify", "-t", IRIS, "--seed", 1)

    test = tmp_path / "test.csv"
    iris.iloc[::-1, ::-1].to_csv(test, index=False)
    assert run("classify", "-t", IRIS, "--test", test) == run(
        "classify", "-t", IRIS, "--test", IRIS
    )
    iris.drop(columns="petalwidth").to_csv(test, index=False)
    assert "no column 'petalwidth'" in fails("classify", "-t", IRIS, "--test", test)


def test_a_score_counts_unseen_and_missing_classes(iris):
    rows = iris.iloc[[0, 1, 2, 100]].assign(
        **{"class": ["Iris-setosa", "new", None, "Iris-virginica"]}
    )
    score = wa.train_classifier(iris).evaluate(rows)
    assert (score.accuracy, score.n_unlabelled, score.classes[-1]) == (2 / 3, 1, "new")
    assert np.nan_to_num(score.precision, nan=-1).tolist() == [0.5, -1, 1, -1]
    assert np.nan_to_num(score.recall, nan=-1).tolist() == [1, -1, 1, 0]


def test_whole_numbers_can_be_classes_but_measures_cannot(write, fails):
    model = wa.train_classifier(write("t.csv", "a,grade\n" + "x,2\ny,3\n" * 5))
    assert model.predict(write("new.csv", "a\ny\n")).tolist() == ["3"]
    assert "like a measure" in fails("classify", "-t", IRIS, "-c", "petalwidth")


def test_a_class_that_sparse_rows_never_give_is_an_error(write, fails):
    text = "@relation r\n@attribute n real\n@attribute c string\n@data\n{0 1}\n"
    assert "has no values" in fails("classify", "-t", write("t.arff", text))


def test_a_wide_table_gets_shorter_rules_and_says_so(monkeypatch):
    monkeypatch.setattr("wekapriori.classify.cba._MAX_CANDIDATES", 10)
    model = wa.train_classifier(IRIS, method="cba")
    assert {len(rule.conditions) for rule in model.rules} == {1}
    assert "at most 2 items" in model.notices[0]


@pytest.mark.parametrize("method", ["scorecard", "cba"])
def test_a_saved_model_predicts_every_row(run, tmp_path, method):
    assert (
        run("classify", "-t", IRIS, "--method", method, "--save", tmp_path / "m.json").status == 0
    )
    model = wa.train_classifier(IRIS, method=method)
    assert wa.load_classifier(tmp_path / "m.json") == model
    rows = list(
        csv.DictReader(io.StringIO(run("predict", "-t", IRIS, "--model", tmp_path / "m.json").out))
    )
    pairs = zip(model.explain(IRIS), model.predict_proba(IRIS))
    expected = [(rule.label, shares.max(), str(rule)) for rule, shares in pairs]
    assert [(row["prediction"], float(row["confidence"]), row["rule"]) for row in rows] == expected


def test_a_model_of_version_1_opens_whole(run, tmp_path):
    """The fixtures must never be written again."""
    model, saved = wa.load_classifier(SAVED), json.loads(SAVED.read_text())
    assert [[*f.cuts] for f in model.features] == [f["cuts"] for f in saved["features"]]
    rules = [
        [dict(r.conditions), r.label, [*r.class_counts]] for r in (*model.rules, model.default)
    ]
    assert rules == [[*rule.values()] for rule in (*saved["rules"], saved["default"])]
    assert model.evaluate(IRIS).confusion.tolist() == [[50, 0, 0], [0, 49, 1], [0, 5, 45]]
    assert run("predict", "-t", IRIS, "--model", SAVED).out.startswith(
        "prediction,confidence,rule\nIris-setosa,1.0,petallength='(-inf-2.45]' ==> Iris-setosa\n"
    )
    model.save(tmp_path / "again.json")
    assert wa.load_classifier(tmp_path / "again.json") == model


def test_a_model_of_version_2_opens_whole():
    model = wa.load_classifier(SAVED_CARD)
    assert_holds_all_of(model.to_dict(), SAVED_CARD)
    assert model.evaluate(IRIS).accuracy > 0.95


def test_damaged_and_newer_models_are_refused(fails, write):
    text = SAVED.read_text()
    for damaged, part in [
        (text.replace('"version": 1', '"version": 99'), "newer"),
        (text[:200], "damaged"),
        ("[]", "damaged"),
        (text.replace('"then": "Iris-setosa"', '"then": "rose"'), "unknown label"),
        (text.replace("2.45,", "99,"), "wrong cuts"),
        (text.replace('"rules"', '"ruled"'), "'rules' is missing"),
    ]:
        assert part in fails("predict", "-t", IRIS, "--model", write("m.json", damaged))


@pytest.mark.parametrize("file", [SAVED, SAVED_CARD])
def test_any_one_wrong_value_in_a_model_is_refused_or_harmless(run, write, file):
    statuses = set()
    for seed in range(100):
        rng, saved = random.Random(seed), json.loads(file.read_text())
        inner = saved
        while inner and isinstance(inner, dict | list) and (inner is saved or rng.random() < 0.8):
            outer, key = (
                inner,
                rng.choice(list(inner) if isinstance(inner, dict) else range(len(inner))),
            )
            inner = outer[key]
        outer[key] = rng.choice([None, -1, "x", [], {}, [[1]], 1e999])
        statuses.add(
            run("predict", "-t", IRIS, "--model", write("m.json", json.dumps(saved))).status
        )
    assert statuses == {0, 2}


@parametrize_with_checks([CBAClassifier(), ScorecardClassifier()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_the_estimator_takes_mixed_frames_in_scikit_learns_tools(iris):
    y = iris.pop("class")
    X = iris.assign(colour=["red", None, "blue"] * 50, kind=pd.Categorical(["a", "b"] * 75))
    X.iloc[::9, 0] = np.nan
    assert cross_val_score(make_pipeline(FunctionTransformer(), CBAClassifier()), X, y).mean() > 0.9
    best = (
        GridSearchCV(CBAClassifier(), {"pruning": ["aic", "none"]}, cv=3).fit(X, y).best_estimator_
    )
    assert [rule.label for rule in best.explain(X)] == best.predict(X).tolist()
    assert (best.classes_[best.predict_proba(X).argmax(axis=1)] == best.predict(X)).all()
    assert len(best.rules_) == len(best.model_.rules) > 1
