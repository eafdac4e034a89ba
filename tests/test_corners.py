"""Conditions that only an unusual input reaches."""

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT

import wekapriori as wa


def test_sparse_new_data_may_declare_its_labels_in_another_order(write):
    header = "@relation r\n@attribute x {%s}\n@attribute y {p,q}\n@data\n"
    rules = wa.find_rules(write("old.arff", header % "a,b" + "b,q\n" * 3), min_count=3, target="y")
    new = write("new.arff", header % "b,a" + "{1 q}\n{1 q}\n{0 a}\n")
    assert rules.evaluate(new).count.tolist() == [2]


def test_an_arff_file_may_have_a_column_of_counts(write):
    text = "@relation r\n@attribute x {a,b}\n@attribute n numeric\n@data\na,3\nb,4\n"
    counts = wa.describe(write("n.arff", text), count_column="n").item_counts
    assert counts == {"x=b": 4, "x=a": 3}


def test_a_frames_index_may_name_the_customer():
    frame = pd.DataFrame({"who": [1, 1, 2, 3], "x": [*"aaab"], "y": [*"pppq"]}).set_index("who")
    assert wa.find_rules(frame, min_count=3, customer="who").customers.tolist() == [2, 2]


def test_a_last_row_with_no_figures_holds_no_totals(write):
    rows = "brand,size\n" + "Shell,large\nEsso,small\n" * 3 + "Total,\n"
    assert wa.describe(write("fuel.csv", rows)).item_counts["brand=Total"] == 1


def test_a_blank_row_after_another_files_totals(write):
    first = write("parts/1.csv", "drink,cups\ntea,1\ntea,2\ntea,2\nTotal,5\n")
    write("parts/2.csv", "drink,cups\ntea,1\n,\nmilk,2\ntea,1\n")
    counts = wa.describe(first.parent, layout="table", ignore="cups").item_counts
    assert counts == {"drink=tea": 5, "drink=milk": 1}


def test_of_two_columns_of_customers_one_with_enough_is_taken():
    order = np.arange(200).repeat(2)
    log = {"order": order, "user": order % 5, "household": order % 40, "item": ["a", "b"] * 200}
    rules = wa.find_rules(pd.DataFrame(log), min_count=9, basket="order", item="item")
    assert rules.customers.tolist() == [40, 40]


def test_marks_that_become_a_table_still_lack_what_was_ignored(write):
    loaded = wa.load(write("marks.csv", "a,b,c\n" + "1,0,1\n0,1,1\n" * 4), ignore="c")
    found = wa.find_itemsets(loaded, min_count=1, max_length=1, layout="table")
    assert {itemset.items for itemset in found} == {("a=0",), ("a=1",), ("b=0",), ("b=1",)}


def test_the_least_count_holds_where_best_searches_a_sample():
    rng = np.random.default_rng(0)
    x = rng.choice([*"abcd"], 20_000)
    y = np.where(rng.random(len(x)) < np.where(x == "a", 0.9, 0.4), "yes", "no")
    frame, count = pd.DataFrame({"x": x, "y": y}), int(((x == "a") & (y == "yes")).sum())
    for seed in range(4):
        found = wa.best_rules(frame, target="y=yes", min_count=count + 1, seed=seed)
        assert (found.count > count).all()


def test_a_required_item_is_judged_on_the_rows_that_answer_its_column():
    asked = pd.DataFrame({"a": [*"xxyy"] * 100, "t": ["yes", "no"] * 200})
    frame = pd.concat([asked, pd.DataFrame({"a": None, "t": ["no"] * 400})])
    assert not len(wa.best_rules(frame, target="t=yes", require="a=x"))


def test_rules_with_a_value_on_data_without_amounts(shop):
    log = shop[0]
    with pytest.warns(wa.ReadingNotice):
        rules = wa.find_rules(log, min_count=15, min_confidence=0.3, value="sales")
        counted = rules.evaluate(log.drop(columns="sales")).to_pandas()
    assert counted["count"].tolist() == rules.count.tolist()
    assert "value" not in counted


def test_a_lone_cause_is_listed_without_conditions_that_are_noise():
    n_plain = 0
    for seed in range(15):
        rng = np.random.default_rng(seed)
        frame = pd.DataFrame({f"noise {c}": rng.choice([*"pqrs"], 600) for c in "abcdefghijkl"})
        frame["cause"] = rng.choice([*"xyz"], 600)
        frame["t"] = np.where(rng.random(600) < np.where(frame.cause == "x", 0.55, 0.2), "1", "0")
        n_plain += wa.best_rules(frame, target="t=1")[0].premise == ("cause=x",)
    assert n_plain >= 10


@pytest.fixture
def ages():
    age = np.arange(10, 70)
    return pd.DataFrame({"age": age, "plan": np.where(age > 40, "full", "basic")})


def test_where_takes_the_name_of_a_bin(ages):
    options = {"min_count": 1, "max_length": 1, "cuts": "age=child,17,adult,64,senior"}
    sizes = [
        wa.find_itemsets(ages, where=f"age={name}", **options).n_rows
        for name in ("child", "adult", "senior")
    ]
    assert sizes == [8, 47, 5]


def test_a_condition_finds_the_bins_that_imply_it(ages):
    found = wa.find_itemsets(ages, min_count=1, max_length=1, cuts="age=20,40,60")
    names = {each.items[0] for each in found[found.contains("age>30")]}
    assert names == {"40<age<=60", "age>60"}
    assert [each.items for each in found[found.contains("plan!=full")]] == [("plan=basic",)]


@pytest.mark.parametrize("command", ["classify", "best"])
def test_the_telling_labels_and_columns_are_kept_where_there_are_very_many(command, monkeypatch):
    monkeypatch.setattr("wekapriori.rules.selectors._MOST_SELECTORS", 12)
    monkeypatch.setattr("wekapriori.rules.selectors._FEWEST_SELECTORS", 12)
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({name: rng.choice([*"pqrs"], 3000) for name in "abc"})
    frame["town"] = [f"town {n}" for n in rng.integers(60, size=3000)]
    frame["t"] = np.where((frame.town == "town 57") | (rng.random(3000) < 0.05), "yes", "no")
    rules = (
        wa.train_classifier(frame).rules
        if command == "classify"
        else wa.best_rules(frame, target="t=yes")
    )
    assert {rule.premise for rule in rules} & {("town=town 57",), ("town!=town 57",)}


@pytest.mark.parametrize(
    ("text", "options", "counts"),
    [
        ('{"T1": ["a", "b"], "T2": ["a"], "T3": ["a", "b", "c"]}', {}, {"a": 3, "b": 2, "c": 1}),
        ('{"T1": ["a", "b"], "T2": ["a", "c"]}', {"layout": "baskets"}, {"a": 2, "b": 1, "c": 1}),
        ('{"x": ["a", "a"], "y": ["b", "b"]}', {"layout": "table"}, {"x=a": 2, "y=b": 2}),
        ('{"x": {"0": "a", "1": "a"}, "y": {"0": "b", "1": "b"}}', {}, {"x=a": 2, "y=b": 2}),
    ],
)
def test_json_with_named_lists(write, text, options, counts):
    assert wa.describe(write("data.json", text), **options).item_counts == counts


def test_json_whose_lists_may_be_baskets_or_columns(write):
    with pytest.raises(wa.InputError, match="may be baskets or columns"):
        wa.load(write("data.json", '{"x": ["a", "b"], "y": ["b", "c"]}'))


def test_a_long_log_with_every_cell_in_quotes(write, tiny_blocks):
    lines = [f'"{n // 2}","a note","{"tea, green" if n % 2 else "jam"}"' for n in range(200)]
    log = write("log.csv", "\n".join(['"order","note","item"', *lines]))
    counts = wa.describe(log, basket="order", item="item").item_counts
    assert counts == {"jam": 100, "tea, green": 100}


def test_ignore_takes_one_label_of_a_table(ages):
    counts = wa.describe(ages, ignore="age,plan=full").item_counts
    assert counts == {"plan=basic": 31}


def test_a_sparse_arff_file_as_baskets(write):
    header = "@relation r\n@attribute a {0,1}\n@attribute b numeric\n@data\n"
    file = write("sparse.arff", header + "{0 1}\n{0 1, 1 2}\n{}\n")
    assert wa.describe(file, layout="onehot").item_counts == {"a": 2, "b": 1}


def test_a_scorecard_of_very_many_classes():
    kind = np.arange(25).repeat(20)
    frame = pd.DataFrame({"x": [f"x{n}" for n in kind], "t": [f"t{n}" for n in kind]})
    assert (wa.train_classifier(frame).predict(frame) == frame.t).all()


def test_fpgrowth_from_python_is_the_commands_report(run):
    report = wa.fpgrowth(ROOT / "arff/letters.basket", 5, min_metric=0.7)
    assert report == run("fpgrowth", "arff/letters.basket", "-N", 5, "-C", 0.7).out
    assert "displaying top 5" in report
