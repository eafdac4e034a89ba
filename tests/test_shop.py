"""A catalogue, amounts and the hand-over, against pandas on a seeded log."""

import json
import sqlite3
from itertools import combinations

import numpy as np
import openpyxl
import pandas as pd
import pytest

import wekapriori as wa

pytestmark = pytest.mark.filterwarnings("ignore::wekapriori.ReadingNotice")
ALL = {"min_count": 4, "min_confidence": 0, "max_length": 3}


@pytest.fixture
def files(shop, tmp_path):
    for name, frame in zip(("log", "products"), shop):
        frame.to_csv(tmp_path / f"{name}.csv", index=False)
    return tmp_path / "log.csv", tmp_path / "products.csv"


@pytest.fixture
def merged(shop):
    return shop[0].merge(shop[1], how="left")


def counts(rules):
    return {(rule.premise, rule.consequence): rule.count for rule in rules}


def baskets_of(lines, column):
    return [cells.dropna().tolist() for _, cells in lines.groupby("basket_id")[column]]


@pytest.mark.parametrize("item", ["category", "department"])
def test_joined_counts_are_those_of_a_merge(shop, files, merged, item):
    expected = counts(wa.find_rules(baskets_of(merged, item), **ALL))
    assert len(expected) > 5
    for log, products in (shop, files, (wa.load(files[0]), shop[1])):
        assert counts(wa.find_rules(log, join=products, item=item, **ALL)) == expected


def test_the_second_table_serves_conditions_and_is_named_in_the_notice(files, merged):
    data = wa.load(files[0], join=files[1], item="category", where="department=d1", ignore="c1")
    assert set(data.names) >= {"c4"} and "c1" not in data.names
    assert len(data) == merged.query("department == 'd1'").basket_id.nunique()
    assert f"lacks the 'product_id' of {merged.category.isna().sum()} lines" in data.notices[0]


@pytest.mark.parametrize(
    ("products", "options", "message"),
    [
        (
            "product_id,kind\n101,a\n102,b\n101,c\n",
            [],
            "line 4: the 'product_id' '101' is repeated",
        ),
        ("product_id,sales\n101,1\n", [], "--on product_id or --on sales"),
        ("sku,kind\n101,a\n", [], "--on COL=COL"),
        ("product_id,kind\n7,a\n", [], "no 'product_id' of the data is in"),
        ("product_id,kind\n101,a\n", ["--value", "kind"], "--value needs numbers"),
        ("product_id,kind\n101,a\n", ["--by", "value"], "name it with --value"),
    ],
)
def test_what_cannot_be_joined_or_added_up(fails, files, write, products, options, message):
    lookup = write("other.csv", products)
    assert message in fails("rules", files[0], "--join", lookup, "--min-count", 2, *options)


def test_keys_with_other_names_and_leading_zeros(files, write):
    lookup = write("other.csv", "sku,kind\n0101,a\n0102,b\n")
    assert wa.load(files[0], join=lookup, on="product_id=sku", item="kind").names == ("a", "b")


def test_a_table_gains_the_columns_of_the_second_table(write):
    people = write("p.csv", "town,plan\nAyr,basic\nEly,plus\nAyr,plus\n")
    towns = write("t.csv", "town,country\nEly,England\nAyr,Scotland\n")
    assert wa.describe(people, join=towns).item_counts["country=Scotland"] == 2


def test_labels_keep_their_ids(shop, files, run):
    plain = wa.find_rules(shop[0], **ALL).to_pandas()
    named = wa.find_rules(shop[0], join=shop[1], label="name", **ALL).to_pandas()
    assert named.premise_ids.tolist() == plain.antecedents.tolist()
    names = set().union(*named.antecedents)
    assert {"twin (100)", "twin (101)", "product 2", "117"} <= names
    command = "rules", files[0], "--join", files[1], "--label", "name", "--min-count", 4
    options = "--min-confidence", 0, "--target", "product 2", "--format", "json"
    (record, *_) = json.loads(run(*command, *options).out)
    assert (record["consequence"], record["consequence_ids"]) == (["product 2"], ["102"])


def test_saved_rules_know_their_labels_and_ask_for_the_second_table(shop, files, tmp_path):
    by_id = wa.find_rules(files[0], join=files[1], label="name", value="sales", **ALL)
    by_id.save(tmp_path / "r.json")
    again = wa.load_rules(tmp_path / "r.json")
    for rules in (again, again.evaluate(files[0])):
        assert (list(rules), rules.value.tolist()) == (list(by_id), by_id.value.tolist())
    for item in ("category", "category,department"):
        joined = wa.find_rules(files[0], join=files[1], item=item, **ALL)
        assert list(joined.evaluate(shop[0], join=shop[1])) == list(joined)
        with pytest.raises(wa.InputError, match="name it again with `join`"):
            joined.evaluate(files[0])


@pytest.mark.parametrize("options", [{}, {"target": "103"}, {"require": "103"}])
def test_across(shop, options):
    department = dict(zip(shop[1].product_id.astype(str), shop[1].department))

    def departments(side):
        return {department[item] for item in side if item in department}

    every = wa.find_rules(shop[0], by="lift", **ALL, **options)
    kept = [r for r in every if not departments(r.premise) & departments(r.consequence)]
    assert 5 < len(kept) < len(every)
    across = {"join": shop[1], "across": "department", "by": "lift", **ALL, **options}
    assert list(wa.find_rules(shop[0], **across)) == kept
    assert list(wa.find_rules(shop[0], top=5, **across)) == kept[:5]


@pytest.mark.parametrize("options", [{}, {"target": "department=d1"}, {"require": "category=c1"}])
def test_levels_without_tautologies(shop, merged, options):
    lines = merged.assign(**{c: c + "=" + merged[c] for c in ("category", "department")})
    related = {frozenset(pair) for pair in lines[["category", "department"]].dropna().to_numpy()}
    both = list(map(list.__add__, baskets_of(lines, "category"), baskets_of(lines, "department")))
    expected = {
        rule: count
        for rule, count in counts(wa.find_rules(both, **ALL, **options)).items()
        if related.isdisjoint(map(frozenset, combinations(rule[0] + rule[1], 2)))
    }
    found = wa.find_rules(shop[0], join=shop[1], item="category,department", **ALL, **options)
    assert counts(found) == expected != {}


@pytest.mark.parametrize("item", ["product_id", "category"])
def test_the_value_of_a_rule_in_a_log(shop, merged, item):
    options = {"join": shop[1], "item": item, "where": "sales>1", "ignore": "c2", "value": "sales"}
    rules = wa.find_rules(shop[0], by="value", **options, **ALL)
    lines = merged.query("sales > 1").astype({item: str})
    assert (np.diff(rules.value) <= 0).all()
    for rule, value in list(zip(rules, rules.value))[::17]:
        items = rule.premise + rule.consequence
        own = lines[lines[item].isin(items)]
        is_whole = own.groupby("basket_id")[item].transform("nunique") == len(items)
        assert value == pytest.approx(own.sales[is_whole].sum())
    assert list(wa.find_rules(shop[0], by="value", top=3, **options, **ALL)) == list(rules[:3])


def test_the_value_of_a_rule_in_a_table(write):
    table = write("t.csv", "plan,town,paid\na,x,1.5\na,x,\na,x,2\na,y,7\nb,y,9\n")
    rules = wa.find_rules(table, min_count=3, value="paid")
    assert (str(rules[0]), rules.value.tolist()) == ("town=x ==> plan=a", [3.5])


def test_best_ranks_by_the_value_beyond_chance():
    rng, lines = np.random.default_rng(0), []
    for basket in range(3000):
        lines += [(basket, f"other{n}", 1.0) for n in rng.choice(30, 3)]
        lines += [(basket, name, 0.1) for name in ("nut", "bolt") if basket % 10 == 0]
        lines += [(basket, "bike", 300.0)] * (basket % 10 == 1)
        lines += [(basket, "lock", 20.0)] * (basket % 30 == 1 or basket % 50 == 2)
    log = pd.DataFrame(lines, columns=["basket", "item", "price"])
    assert {*wa.best_rules(log)[0].premise} <= {"nut", "bolt"}
    best = wa.best_rules(log, value="price")
    assert (str(best[0]), best.value[0]) == ("lock ==> bike", 100 * 320)
    assert best["excess_value"][0] == pytest.approx(32000 - 320 * 160 * best["expected_by_size"][0])
    assert (
        "The sum of price for these items in the baskets with both sides is 32,000.00"
        in best.sentences()[0]
    )


def test_a_column_of_ones_own_may_be_called_value():
    rules = wa.find_rules([["a", "b"]], min_count=1).with_columns(value=[1, 2])
    assert rules.sort("value")["value"].tolist() == [2, 1]


def test_the_hand_over(files, tmp_path):
    options = {"join": files[1], "label": "name", "value": "sales", "where": "sales>1"}
    rules = wa.find_rules(files[0], top=20, **options, **ALL)
    flat = rules.to_pandas(flat=True)
    flat.to_sql("rules", database := sqlite3.connect(":memory:"), index=False)
    stored = database.execute("select premise, value from rules").fetchall()
    database.close()
    assert stored == [(", ".join(r.premise), value) for r, value in zip(rules, rules.value)]

    rules.write(tmp_path / "r.parquet")
    frame = pd.read_parquet(tmp_path / "r.parquet")
    assert list(frame) == list(flat)
    assert frame.premise_ids.map(", ".join).tolist() == flat.premise_ids.tolist()
    assert frame.lift.tolist() == rules.lift.tolist()

    rules.write(tmp_path / "r.xlsx")
    book = openpyxl.load_workbook(tmp_path / "r.xlsx")
    first = {name.value: cell for name, cell in zip(book["Rules"][1], book["Rules"][2])}
    assert first["sentence"].value == rules.sentences()[0]
    assert first["confidence"].number_format == "0.0%"
    assert {("data", "log.csv"), ("where", "sales>1")} <= {*book["Settings"].values}
    assert rules.plot().get_title().endswith("baskets of log.csv, where sales>1")
