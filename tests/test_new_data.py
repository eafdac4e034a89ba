"""Saved rules and models meet new data, and read it by their schema."""

import io
import json
import random

import pandas as pd
import pytest
from conftest import ROOT
from test_shapes import SHAPES, as_csv, random_baskets

import wekapriori as wa

FIXTURES = ROOT / "tests/fixtures"


def model_of(text, **options):
    return wa.train_classifier(io.StringIO(text), **options)


def predicted(model, text):
    return model.predict(io.StringIO(text)).tolist()


PAY = "pay;rate;class\n" + "".join(
    f"{pay}.000;{pay % 3},5;{'high' if pay > 50 else 'low'}\n" for pay in range(20, 90)
)


def test_a_number_that_can_be_read_in_two_ways_is_read_as_in_training(tmp_path):
    model_of(PAY).save(tmp_path / "m.json")
    model = wa.load_classifier(tmp_path / "m.json")
    assert predicted(model, "pay;rate\n80.000;3\n") == ["high"]
    assert predicted(model, "pay,rate\n80.000,3\n80.5,3\n80000.5,3\n") == ["high", "low", "high"]
    assert predicted(model, "pay\n80.000\n") == ["high"]


def test_a_known_label_stays_a_label():
    model = model_of("region,n,class\n" + "NA,1,yes\nEU,2,no\nNA,2,yes\nEU,1,no\nEU,3,no\n" * 20)
    assert predicted(model, "region,n\nNA,10\n") == ["yes"]
    assert predicted(model, "region,n\nNA,10\nEU,NA\n") == ["yes", "no"]


def test_no_row_goes_as_totals_or_units():
    rows = "".join(f"{'Total' if n % 2 else 'Esso'},{n},p{n % 2},c{n % 2}\n" for n in range(2, 60))
    model = model_of("brand,age,plan,class\n" + rows)
    body = "".join(f"Esso,{n},p0\n" for n in range(9))
    assert len(predicted(model, f"brand,age,plan\nAnn,unknown,trial\n{body}Total,31,\n")) == 11


def test_a_sign_for_missing_is_missing_beside_few_numbers():
    rows = "".join(f"{n}%,{'a' if n > 50 else 'b'}\n" for n in range(5, 100, 3))
    model = model_of(f"share,class\n-,a\n{rows}")
    assert predicted(model, "share\n80%\n-\n10%\n")[::2] == ["a", "b"]
    with pytest.raises(wa.InputError, match="line 3: column 'share' must hold numbers, not 'half'"):
        predicted(model, "share\n80%\nhalf\n")


def test_unknown_labels_are_named():
    model = model_of("smokes,class\n" + "0,a\n1,b\n" * 20)
    with pytest.warns(wa.ReadingNotice, match="never had 'smokes=No'"):
        predicted(model, "smokes\nNo\n1\n")


@pytest.mark.parametrize("method", ["scorecard", "cba"])
@pytest.mark.parametrize("seed", range(6))
def test_a_prediction_does_not_depend_on_the_other_rows(method, seed):
    rng = random.Random(seed)
    towns = ["Paris", "NA", "Rome", "Total"]

    def case():
        town, pay, flag = rng.choice(towns), rng.randrange(10, 90), rng.choice("01")
        score = (town in towns[:2]) + (pay > 50) + (flag == "1")
        return f"{town};{pay}.000;{pay % 4},5;{flag};c{score}\n"

    model = model_of(
        "town;pay;rate;flag;class\n" + "".join(case() for _ in range(400)), method=method
    )
    cells = [
        [*towns, "paris", "PARIS", "Oslo", "", "NULL"],
        ["80.000", "20.000", "80.5", "70,5", "60000", "NA", "-", "unknown", ""],
        ["1,5", "2.5", "1.500", "NA"],
        ["0", "1", "1.0", "TRUE", "2", "NA"],
    ]
    rows = [";".join(map(rng.choice, cells)) + "\n" for _ in range(25)]
    header = "town;pay;rate;flag\n"
    together = model.predict_proba(io.StringIO(header + "".join(rows))).tolist()
    assert together == [model.predict_proba(io.StringIO(header + row))[0].tolist() for row in rows]
    assert len(set(map(tuple, together))) > 1


SALES = pd.DataFrame(
    [
        (receipt, item, -1 if item == "kale" else 1, ["UK", "France"][receipt % 2], day)
        for receipt in range(40)
        for day in [f"2011-{10 + receipt // 30}-05"]
        for item in ["tea", "bun", "kale", f"jam{receipt % 3}"][receipt % 4 == 3 :]
    ],
    columns=["receipt", "product", "Quantity", "Country", "day"],
)


def saved(tmp_path, data, **options):
    wa.find_rules(data, min_count=2, **options).save(tmp_path / "r.json")
    return wa.load_rules(tmp_path / "r.json")


def test_a_saved_condition_applies_and_is_named(tmp_path):
    table = pd.DataFrame({"plan": ["gold", "basic", "gold"] * 4, "a": list("xyx") * 4, "b": "z"})
    rules = saved(tmp_path, table, where="plan=gold")
    with pytest.warns(wa.ReadingNotice, match="plan=gold.* left out 4 rows"):
        assert rules.evaluate(table.assign(more=1)).n_rows == 8
    rules = saved(tmp_path, table, where="plan=gold", ignore="plan")
    with pytest.raises(wa.InputError, match="no column 'plan'; give `where=''`"):
        rules.evaluate(table[["a", "b"]])
    with pytest.raises(wa.InputError, match=r"plan=gold.*leaves no row"):
        rules.evaluate(table[table.plan == "basic"])
    assert rules.evaluate(table[["a", "b"]], where="").n_rows == 12


def test_a_new_condition_replaces_only_that_on_its_column(tmp_path):
    rules = saved(tmp_path, SALES, where=["Quantity>0", "Country=UK"])
    french = rules.evaluate(
        SALES.replace("jam0", "tea").assign(Quantity=SALES["product"].ne("bun") * 1),
        where="Country=France",
    )
    assert french.n_rows == 20
    assert not french.consequence_count[french.consequences.contains("bun")].any()


def test_every_basket_of_later_days_is_answered(tmp_path):
    rules = saved(tmp_path, SALES, where=["day<2011-11-01", "Country=UK", "Quantity>0"])
    later = pd.concat([SALES[SALES.receipt >= 30], SALES[2:3].assign(receipt=99)])
    assert len(rules.recommend_all(later)) == 11
    assert rules.recommend_all(later)[-1] == []  # its one line is a return
    assert len(rules.recommend_all(later.drop(columns="Quantity"))) == 11
    assert rules.evaluate(later).n_rows == 5


def test_a_few_carts_are_read_as_the_rules_own_data_was(tmp_path, write):
    def suggested(rules, name, text):
        return [[each.item for each in cart] for cart in rules.recommend_all(write(name, text))]

    rules = saved(tmp_path, write("b.basket", "green tea,bun\ngreen,tea\n" * 3))
    assert suggested(rules, "c.basket", "green tea\n") == [["bun"]]
    assert suggested(rules, "c.csv", "sand\ngreen tea\n") == [[], ["bun"]]
    rules = saved(tmp_path, SALES[["receipt", "product"]])
    assert "bun" in suggested(rules, "c.csv", "receipt,product\n7,tea\n7,jam0\n")[0]
    rules = saved(tmp_path, write("s.csv", "tea,bun,jam\n" + "1,1,0\n0,0,1\n" * 3))
    carts = "tea,bun,jam\n" + "".join(f"{n},0,0\n" for n in (2, 1, 5, 3, 4))
    assert suggested(rules, "c.csv", carts) == [["bun"]] * 5


def test_evaluate_leaves_out_the_units_and_totals_that_its_own_data_had(tmp_path, write):
    rows = "".join(f"p{n % 2},{7 * n}\n" for n in range(30))
    file = write("t.csv", f"plan,spend\n,EUR\n{rows}Total,435\n")
    rules = saved(tmp_path, file, min_confidence=0, bins=2)
    assert list(rules.evaluate(file)) == list(rules) != []


@pytest.mark.parametrize("name", ["rules-version-1-log.json", "rules-version-2.json"])
def test_saved_rules_of_each_version_read_a_log_as_they_did(name):
    rules = wa.load_rules(FIXTURES / name)
    assert (len(rules), rules.n_rows) == (3, 118)
    assert list(rules.evaluate(ROOT / "arff/till.csv")) == list(rules)


@pytest.mark.parametrize("name", ["model-version-2-csv.json", "model-version-3.json"])
def test_models_of_each_version_read_a_csv_as_they_did(name):
    model = wa.load_classifier(FIXTURES / name)
    assert predicted(model, PAY) == ["low"] * 31 + ["high"] * 39


def test_the_newest_formats_are_written_as_they_are_read(tmp_path):
    for name, load in (("rules-version-2", wa.load_rules), ("model-version-3", wa.load_classifier)):
        load(FIXTURES / f"{name}.json").save(tmp_path / "again.json")
        again = json.loads((tmp_path / "again.json").read_text())
        assert again == json.loads((FIXTURES / f"{name}.json").read_text())


def counts(rules, source):
    found = rules.evaluate(source)
    return found.n_rows, found.count.tolist(), found.premise_count.tolist()


@pytest.mark.parametrize("shape", SHAPES)
def test_any_number_of_new_baskets_in_the_same_shape(write, shape):
    baskets = random_baskets(1)
    rules = wa.find_rules(write("old.csv", as_csv(SHAPES[shape](baskets))), 0.03, min_confidence=0)
    for new in (baskets[:1], baskets[1:3], baskets[3:8], baskets[8:]):
        assert counts(rules, write("new.csv", as_csv(SHAPES[shape](new)))) == counts(rules, new)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    "old", ["ragged", "ragged after an id", "slots", "lists", "0 and 1", "log"]
)
def test_new_baskets_in_another_shape(write, old, shape):
    baskets = random_baskets(1)
    rules = wa.find_rules(write("old.csv", as_csv(SHAPES[old](baskets))), 0.03, min_confidence=0)
    assert counts(rules, write("new.csv", as_csv(SHAPES[shape](baskets)))) == counts(rules, baskets)
