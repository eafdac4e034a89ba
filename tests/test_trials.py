"""What students, analysts and researchers meet in files of their own."""

import json

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT

import wekapriori as wa

ALL = {"min_count": 4, "min_confidence": 0, "max_length": 2}


@pytest.mark.parametrize(
    "text",
    [
        "Table 6.1 Transactions\nTID Items\nT1 a,b\nT2 a,c\nT3 a,b,c\nT4 b\n",
        "T1 a,b\nT2 a,c\nT2 a,b,c\nT4 b\n",
        "Customer ID Transaction ID Items Bought\n1 0001 {a, b}\n1 0024 {a, c}\n2 0012 "
        "{a, b, c}\n2 0031 {b}\n",
    ],
)
def test_exercises_with_a_title_a_slip_or_two_ids(write, text):
    assert wa.describe(write("e.txt", text)).item_counts == {"a": 3, "b": 3, "c": 2}


def test_a_late_line_of_an_exercise_without_its_id_still_counts(write):
    text = "".join(f"T{n}: a, b\n" for n in range(300)) + "a, c\n"
    assert wa.describe(write("e.txt", text)).item_counts == {"a": 301, "b": 300, "c": 1}


def test_a_named_column_of_counts_implies_a_header(write):
    file = write("t.txt", "tea coffee k\nyes yes 150\nyes no 50\nno yes 650\n")
    assert wa.describe(file, count_column="k").item_counts["tea=yes"] == 200


def test_counts_hold_when_a_column_is_ignored_and_on_new_data(write):
    assert len(wa.load(ROOT / "arff/games.csv", ignore="video")) == 10_000
    assert len(wa.load(ROOT / "arff/games.csv", ignore="3")) == 4
    rules = wa.find_rules(ROOT / "arff/games.csv", 0.3, min_confidence=0)
    other = write("t.csv", "game;video;count;k\nyes;yes;1;2.000\nno;no;1;3,0\n")
    assert rules.evaluate(other, count_column="k").n_rows == 2003


@pytest.mark.parametrize(
    "text",
    [
        "a,count\nx,3\ny,5\nx,9\n",
        "day,b,count\n2024-01-01,u,3\n2024-01-01,v,2\n2024-01-02,u,7\n2024-01-02,v,9\n",
    ],
)
def test_counts_of_one_column_or_by_day_are_measures(write, text):
    assert len(wa.load(write("t.csv", text))) == text.count("\n") - 1


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("a,b,students\nx,u,20\nx,v,10\ny,u,17\ny,v,2\n", "`count_column='students'`"),
        ('items,count\n"a,b",3\n"a,c",2\n"a,b,c",5\n', "`count_column='count'`"),
        (
            "patient_id,x\n" + "".join(f"{n // 3},{n * 1.7:.1f}\n" for n in range(60)),
            "`customer='patient_id'`",
        ),
        ("q,town\n" + "1,a\n5,b\n-99,a\n3,a\n" * 3, "`missing='-99'`"),
    ],
)
def test_a_hint_where_a_guess_would_be_too_bold(write, text, hint):
    assert (
        hint
        in wa.load(write("t.csv", text), layout="table" if "patient" in text else None).notices[0]
    )


def test_zeros_beside_blanks_are_a_survey(write):
    file = write("t.csv", "drinks,insomnia\n" + "1,1\n0,1\n1,0\n0,0\nNA,NA\n" * 10)
    rules = wa.find_rules(file, **ALL)
    assert ({*rules.n_known}, {*rules.odds_ratio}) == ({40}, {1})


@pytest.mark.parametrize("missing", [None, "-99"])
def test_na_in_several_columns_of_labels_is_missing(write, missing):
    file = write("t.csv", "drinks,smokes\n" + "yes,no\nNA,NA\nno,yes\n" * 4)
    assert {a.labels for a in wa.load(file, missing=missing).attributes} == {
        ("yes", "no"),
        ("no", "yes"),
    }
    continents = write("c.csv", "from,to\n" + "EU,NA\nNA,EU\nAS,AS\n" * 4)
    assert "from=NA" in wa.describe(continents, missing=missing, layout="table").item_counts


def test_folds_keep_a_customers_rows_together():
    rng = np.random.default_rng(0)
    people = pd.DataFrame(rng.random((100, 4)), columns=[*"abcd"])
    visits = people.assign(who=range(100), sick=rng.choice(["y", "n"], 100)).loc[
        np.arange(800) // 8
    ]
    assert wa.cross_validate(visits, "sick", customer="who", folds=5).accuracy < 0.65


def test_compare_shows_what_it_tests_and_no_interval_without_rows(write):
    old = write("a.csv", "a,b\n" + "x,u\n" * 8 + "x,v\ny,v\n" * 2)
    rules = wa.find_rules(old, min_count=8, min_confidence=0.5, target="b=u")
    compared = rules.compare(write("b.csv", old.read_text() + "x,\n" * 10))
    assert [compared[name][0] for name in ("confidence", "known_confidence")] == [0.4, 0.8]
    assert np.isnan(rules.evaluate(write("c.csv", "a,b\ny,v\ny,u\n")).odds_ratio_low[0])


def test_describe_shows_a_column_of_choices_once(write):
    file = write("t.csv", "games,age\nchess;go,1\ngo,2\n,3\n")
    (line,) = (
        x for x in str(wa.describe(file, split="games")).splitlines() if x.startswith("games")
    )
    assert line.split() == ["games", "2", "labels", "1", "chess,", "go"]


def test_levels_of_numbers_through_a_chain_of_tables(shop):
    log, products = shop
    aisles = pd.DataFrame({"aisle": range(6), "floor": np.arange(6) % 3})
    products = products.assign(aisle=products.category.str[1:].astype(int))
    rules = wa.find_rules(log, join=[products, aisles], item="aisle,floor", **ALL)
    assert "aisle=1 ==> floor=2" in map(str, rules)
    assert "aisle=1 ==> floor=1" not in map(str, rules)


def test_the_sheets_of_one_workbook_and_a_column_that_both_have(shop, tmp_path, run):
    with pd.ExcelWriter(book := tmp_path / "book.xlsx") as writer:
        shop[0].assign(name="as typed").to_excel(writer, sheet_name="Sales", index=False)
        shop[1].to_excel(writer, sheet_name="Products", index=False)
    options = "--sheet", "Sales", "--join", f"{book}#Products", "--on", "product_id"
    report = run("describe", book, *options, "--label", "name_2").out
    assert "is called 'name_2'" in report
    assert "product 2" in report


def test_typed_columns_keep_their_type_through_a_join(shop):
    carts = pd.DataFrame({"cart": [["a", "b"], ["a"], ["b"]], "product_id": [100, 101, 103]})
    assert len(wa.load(carts, join=shop[1], item="cart", where="department=d0")) == 2


def test_amounts_as_a_product_in_thousands_or_in_two_currencies(write, fails):
    log = "receipt;product;n;price\n" + "".join(
        f"{n};tea;2;1.200 €\n{n};jam;1;950 €\n" for n in range(5)
    )
    options = {"basket": "receipt", "item": "product", "min_count": 5, "value": "n*price"}
    with pytest.raises(wa.InputError, match="two ways"):
        wa.find_rules(write("t.csv", log), **options)
    rules = wa.find_rules(write("t.csv", log), decimal=",", **options)
    assert rules.value[0] == rules.evaluate(write("u.csv", log)).value[0] == 5 * 3350
    mixed = write("m.csv", log.replace("1.200 €", "£3"))
    assert "convert them" in fails("rules", mixed, "--min-count", 5, "--value", "price")


def test_best_finds_dear_rules_among_very_many_cheap_ones(monkeypatch):
    for name in ("_FEWEST_RULES", "_MOST_RULES"):
        monkeypatch.setattr(f"wekapriori.best.candidates.{name}", 4)
    rng, lines = np.random.default_rng(0), []
    for basket in range(2000):
        lines += [(basket, f"{part}{basket % 10}", 1.0) for part in ("nut", "bolt")]
        has_bike = rng.random() < 0.05
        lines += [(basket, "bike", 30.0)] * has_bike
        lines += [(basket, "lock", 20.0)] * (rng.random() < (0.5 if has_bike else 0.03))
    best = wa.best_rules(pd.DataFrame(lines, columns=["basket", "item", "price"]), 1, value="price")
    assert {*best[0].premise, *best[0].consequence} == {"bike", "lock"}


def test_a_recommender_and_ignored_or_unknown_items(shop, run, tmp_path, write):
    log = shop[0].merge(shop[1])
    log.to_csv(file := tmp_path / "log.csv", index=False)
    options = {"item": "product_id", "label": "name"}
    rules = wa.fit_recommender(log, ignore="product 3", **options)
    assert rules.hit_rate(log) == rules.hit_rate(log.drop(columns="name"), ignore="103")
    suggested = {
        each.item for cart in rules.recommend_all(log, ignore="product 4") for each in cart
    }
    assert suggested.isdisjoint({"product 3", "product 4"})
    assert "product 5" in suggested

    rules.save(saved := tmp_path / "r.json")
    first = json.loads(run("recommend", file, "--rules", saved, "--format", "json").out)[0]
    assert first["lift"] == next(rule.lift for rule in rules if str(rule) == first["rule"])
    rate = json.loads(
        run("recommend", file, "--rules", saved, "--hit-rate", "--format", "json").out
    )
    assert rate == rules.hit_rate(log, 5)._asdict()
    assert (
        "know few of these"
        in run("recommend", write("c.basket", "x,y\n" * 20), "--rules", saved).err
    )


def test_an_item_has_as_many_neighbours_as_its_rank_allows(monkeypatch):
    monkeypatch.setattr("wekapriori.recommender._NEIGHBOURS", {0: 3, 1: 2, 3: 1})
    baskets = [[*"abcde"[:n]] for n in range(2, 6) for _ in range(9)] + [["a", "e"]]
    n_premises = pd.Series(
        [rule.consequence[0] for rule in wa.fit_recommender(baskets)]
    ).value_counts()
    assert n_premises.sort_index().tolist() == [3, 2, 2, 1, 1]


def test_a_dash_from_a_slide(run):
    data = "-t", "arff/contact-lenses.arff"
    assert run(*data, "-N 3 \u2013C 0.5") == run(*data, "-N", 3, "-C", 0.5)


def test_a_column_of_amounts_may_have_a_star_in_its_name(write):
    lines = ["1,tea,2,5", "1,jam,1,3", "2,tea,1,4", "2,jam,3,9"]
    log = write("log.csv", "\n".join(["order,item,qty,qty*price", *lines]))
    rules = wa.find_rules(log, basket="order", item="item", min_count=2, value="qty*price")
    assert rules.value.tolist() == [21, 21]


def test_negative_numbers_of_a_sparse_file_keep_their_labels(write):
    header = "@relation r\n@attribute x numeric\n@attribute y {a,b}\n@data\n"
    file = write("sparse.arff", header + "{0 -1}\n{1 b}\n{}\n{0 2}\n")
    counts = wa.describe(file, nominal="x", ignore="y").item_counts
    assert counts == {"x=0": 2, "x=-1": 1, "x=2": 1}


def test_a_comparison_names_the_customers_once(write):
    def log(name, n_customers):
        lines = (f"{n},{n % n_customers},{item}" for n in range(200) for item in ("tea", "jam"))
        return write(name, "\n".join(["order,customer,item", *lines]))

    columns = {"basket": "order", "item": "item"}
    rules = wa.find_rules(log("old.csv", 40), **columns, **ALL)
    with pytest.warns(wa.ReadingNotice) as notices:
        rules.compare(log("new.csv", 50), **columns)
    assert [str(notice.message)[:36] for notice in notices] == [
        "rules are judged by the 50 customers"
    ]


def test_the_notice_on_new_data_does_not_count_just_the_columns_that_rules_use(write):
    rows = "Orders\n\ndrink,cake,day\n" + "tea,scone,mon\ncoffee,bun,tue\n" * 6
    rules = wa.find_rules(write("old.csv", rows), **ALL, target="cake", exclude="day")
    with pytest.warns(wa.ReadingNotice, match="read a table of 12 rows; the title"):
        rules.evaluate(write("new.csv", rows))
