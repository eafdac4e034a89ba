"""Conditions that only an unusual input reaches."""

import numpy as np
import pandas as pd
import pytest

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
