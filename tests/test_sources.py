"""Every kind of source gives the same encoded columns, and loaded data stands alone."""

import datetime
import json
import pickle
import sqlite3

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from naive import cells_of

import wekapriori as wa

BASKETS = [{"tea", "bun"}, {"tea"}, {"jam", "bun", "tea"}, {"jam"}]
LOG = pd.DataFrame(
    [(n, i) for n, b in enumerate(BASKETS) for i in sorted(b)], columns=["receipt", "product"]
)


def test_baskets_that_are_arrays(tmp_path):
    grouped = LOG.groupby("receipt")["product"]
    pd.DataFrame({"items": grouped.agg(list)}).to_parquet(tmp_path / "t.parquet")
    for source in (
        grouped.unique(),
        grouped.unique().to_frame(),
        [group for _, group in grouped],
        [np.array(sorted(basket)) for basket in BASKETS],
        pd.read_parquet(tmp_path / "t.parquet"),
        pd.read_parquet(tmp_path / "t.parquet")["items"],
        pl.read_parquet(tmp_path / "t.parquet")["items"],
        tmp_path / "t.parquet",
    ):
        assert cells_of(wa.load(source)) == BASKETS


def test_a_cursor_is_a_table_with_its_column_names():
    database = sqlite3.connect(":memory:")
    LOG.to_sql("sales", database)
    assert cells_of(wa.load(database.execute("select receipt, product from sales"))) == BASKETS
    table = wa.load(database.execute("select 'x' as a, 2.5 as n union select null, 3"))
    assert cells_of(table) == {"a": [None, "x"], "n": [3, 2.5]}
    with pytest.raises(wa.InputError, match="SELECT"):
        wa.load(database.cursor())
    database.close()


LISTS = [sorted(basket) for basket in BASKETS]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.json", json.dumps(LISTS, indent=1)),
        ("t.jsonl", "".join(json.dumps(basket) + "\n" for basket in LISTS)),
        ("t.json", json.dumps({"count": 4, "baskets": LISTS})),
        ("t.json", json.dumps({f"T{n}": basket for n, basket in enumerate(LISTS)})),
        ("t.json", json.dumps([{"id": n, "items": basket} for n, basket in enumerate(LISTS)])),
        ("t.jsonl", LOG.to_json(orient="records", lines=True)),
        ("t.json", LOG.to_json()),
        ("t.json", LOG.to_json(orient="split")),
        ("t", LOG.to_json(orient="records")),
    ],
)
def test_json(write, name, text):
    assert cells_of(wa.load(write(name, text))) == BASKETS


def test_json_records_nest_and_broken_json_names_its_line(write, fails):
    records = [{"who": {"town": "Ely"}, "n": 2}, {"who": {"town": "Ayr"}, "n": None}]
    table = wa.load(write("t.json", json.dumps(records)))
    assert cells_of(table) == {"who.town": ["Ely", "Ayr"], "n": [2, None]}
    assert "t.jsonl: line 2: this is no JSON" in fails("-t", write("t.jsonl", '["a"]\n["b",]\n'))
    write("parts/1.json", json.dumps(LISTS[:1]))
    assert cells_of(wa.load(write("parts/2.json", json.dumps(LISTS[1:])).parent)) == BASKETS


def test_loaded_data_stands_alone(write):
    file = write("t.csv", "a,b\n" + "0,0\n1,1\n0,0\n" * 5)
    frame, expected = pd.read_csv(file), str(wa.apriori(file))
    loaded = [wa.load(file), wa.load(frame)]
    file.unlink()
    frame.loc[:, "a"] = 1
    for data in (*loaded, *pickle.loads(pickle.dumps(loaded))):
        assert str(wa.apriori(data)) == expected


def test_a_named_column_rules_out_a_reading_that_drops_it(write):
    rows = "".join(f"{n // 3},p{n * n % 11},{'mf'[n // 3 % 2]},{n // 30}\n" for n in range(60))
    file = write("t.csv", "user_id,page,sex,churn\n" + rows)
    loaded = wa.load(file)
    assert isinstance(loaded, wa.Baskets)
    for source in (file, loaded):
        rules = wa.find_rules(source, min_count=2, target="churn")
        assert (rules.n_rows, len(rules) > 0) == (60, True)


def test_conditions_see_merged_spellings(write):
    file = write("t.csv", "city,n\n" + "Paris,1\n" * 5 + "paris,2\n" * 3 + "Rome,3\n" * 2)
    assert [len(wa.load(file, where=f"city{test}Paris")) for test in ("=", "!=")] == [8, 2]
    assert wa.load(file, ignore="city=paris").attributes[0].labels == ("Rome",)


def test_among_numbers_the_usual_words_still_count(write):
    file = write("t.csv", "a,b\n-99.0,Unknown\n2,N/A\n3,4\n")
    assert cells_of(wa.load(file, missing="-99,Unknown")) == {
        "a": [None, 2, 3],
        "b": [None, None, 4],
    }


def test_long_numbers_stay_apart(write):
    cells = ["9007199254740993", "9007199254740992"]
    for source in (write("t.csv", "\n".join(["a", *cells])), pd.DataFrame({"a": map(int, cells)})):
        assert cells_of(wa.load(source)) == {"a": cells}


@pytest.mark.parametrize("library", [lambda frame: frame, pl.from_pandas])
def test_conditions_select_as_pandas_does(library):
    at = pd.date_range("2024-02-29 20:00", periods=3, freq="12h", tz="America/Los_Angeles")
    frame = library(pd.DataFrame({"p": np.float32([0.1, 0.2, 0.3]), "at": at}))
    assert cells_of(wa.load(frame, where="p>0.2"))["p"] == [0.3]
    assert cells_of(wa.load(frame, where="at=2024-03-01"))["p"] == [0.2, 0.3]


SURVEY = "age,games\n20,chess;go\n30,go;poker\n40,\n50,Chess\n60,poker;chess;go\n70,chess\n"


def test_several_choices_in_a_cell(write, run):
    file = write("t.csv", SURVEY)
    counts = wa.describe(file, split="games").item_counts
    assert [counts[f"games={game}"] for game in ("chess", "go", "poker")] == [4, 3, 2]
    assert [len(wa.load(file, split="games", where=f"games{test}go")) for test in ("=", "!=")] == [
        3,
        2,
    ]
    rules = wa.find_rules(file, min_count=2, split="games")
    assert list(map(str, rules)) == ["games=poker ==> games=go"]
    assert rules.evaluate(write("new.csv", "games\npoker\ngo;poker\n")).confidence.tolist() == [0.5]
    binned = write("t.arff", run("discretize", file, "--split", "games").out)
    assert wa.load(binned).names == ("age", "games=chess", "games=go", "games=poker")


@pytest.fixture
def book(tmp_path):
    def book(fill):
        with xlsxwriter.Workbook(tmp_path / "t.xlsx") as workbook:
            fill(workbook, workbook.add_worksheet("Jan"))
        return tmp_path / "t.xlsx"

    return book


def test_a_workbooks_cells_keep_their_types(book):
    def fill(workbook, sheet):
        sheet.write_column(0, 0, ["n", 1.234, 2.345, "3,50"])
        sheet.write_column(0, 1, ["sum", 0.1 + 0.2, 0.5, 0.7])
        sheet.write(0, 2, "took")
        sheet.write_column(1, 2, [1.125, 2, 3], workbook.add_format({"num_format": "[h]:mm:ss"}))
        sheet.write(0, 3, "day")
        days = [datetime.date(1970, 1, day) for day in (2, 3, 4)]
        sheet.write_column(1, 3, days, workbook.add_format({"num_format": "yyyy-mm-dd"}))

    assert cells_of(wa.load(book(fill)))["n"] == [1.234, 2.345, 3.5]
    kept = cells_of(wa.load(book(fill), where="sum<=0.3"))
    assert kept == {"n": [1.234], "sum": [0.3], "took": [27 * 3_600_000], "day": [86_400_000]}


def test_faults_of_workbooks_get_one_line(book, fails, write):
    def two_months(workbook, sheet):
        for month, n_rows in ((sheet, 300), (workbook.add_worksheet("Feb"), 25)):
            month.write_column(0, 0, ["plan", *"x" * n_rows])

    def stray_cell(_, sheet):
        sheet.write_column(0, 0, ["a", "x"])
        sheet.write("AY1048576", "x")

    def endless_date(workbook, sheet):
        sheet.write_column(0, 0, ["a", -1e15], workbook.add_format({"num_format": "yyyy-mm-dd"}))

    assert "'Jan', 'Feb' all hold data" in fails("-t", book(two_months))
    assert "AY1048576" in fails("-t", book(stray_cell), "--max-memory", "200M", status=3)
    assert "date that is out of range" in fails("-t", book(endless_date))
    assert "rename it to .csv" in fails("-t", write("heart.csv.xls", "a,b\n1,2\n"))
    assert "gb18030" in fails("-t", write("t.csv", "名字\n茶\n".encode("gbk")))


def test_a_large_log_splits_its_other_columns_only_when_they_are_needed(write, tiny_blocks):
    rows = [f"{n // 2},item{n % 7},{'ab'[n % 5 > 2]},{n % 9 + 0.5}\n" for n in range(200)]
    file = write("t.csv", "order,item,shop,price\n" + "".join(rows))
    loaded = wa.load(file)
    assert len(loaded) == 100
    assert cells_of(wa.load(loaded, layout="table")) == cells_of(wa.load(file, layout="table"))
    assert cells_of(wa.load(loaded, where="shop=a")) == cells_of(wa.load(file, where="shop=a"))
