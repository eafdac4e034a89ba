"""The same baskets in every shape that people publish, and tables that only resemble them."""

import csv
import io
import random

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from naive import cells_of

import wekapriori as wa

WORDS = [
    "quince",
    "barley",
    "chard",
    "miso",
    "sorrel",
    "leek",
    "tahini",
    "fennel",
    "capers",
    "rye",
    "kale",
    "fig",
    "dill",
    "yam",
]


def random_baskets(seed):
    rng = random.Random(seed)
    n_rows, n_items = rng.choice([(40, 10), (150, 14), (150, 40), (1500, 150)])
    items = [f"{WORDS[i % 14]} {WORDS[i // 14]}" if i >= 14 else WORDS[i] for i in range(n_items)]
    weights = [1 / (rank + 3) for rank in range(n_items)]
    draws = (rng.choices(items, weights, k=rng.randint(1, 6)) for _ in range(n_rows))
    return [list(dict.fromkeys(basket)) for basket in draws]


def padded(baskets, gap=""):
    width = max(map(len, baskets))
    return [basket + [gap] * (width - len(basket)) for basket in baskets]


def slots(baskets, name="Item{}", first=1, gap=""):
    rows = padded(baskets, gap)
    return [[name.format(at + first) for at in range(len(rows[0]))], *rows]


def after(name, cells, rows):
    return [[cell, *row] for cell, row in zip([name, *cells] if name is not None else cells, rows)]


def marked(baskets, yes, no):
    items = sorted({item for basket in baskets for item in basket})
    return [items, *([yes(item) if item in basket else no for item in items] for basket in baskets)]


def log(baskets, names, row):
    return [names, *(row(n, item) for n, basket in enumerate(baskets) for item in basket)]


def day(n):
    return f"2025-03-{n // 60 + 1:02}"


RUNNING = range(1, 10**4)
SHAPES = {
    "ragged": lambda b: b,
    "ragged under a heading": lambda b: [["Products"], *b],
    "ragged after an id": lambda b: after(None, RUNNING, b),
    "ragged after a code": lambda b: after(None, (f"T{100 * n}" for n in RUNNING), b),
    "ragged after a date": lambda b: after(None, map(day, RUNNING), b),
    "ragged under two headings": lambda b: [["TID", "Items"], *after(None, RUNNING, b)],
    "padded": padded,
    "slots": slots,
    "slots from pandas": lambda b: after("", range(10**4), slots(b, "{}", 0)),
    "slots from R": lambda b: after("", RUNNING, slots(b, "V{}", gap="NA")),
    "slots after a size": lambda b: after("Item(s)", map(len, b), slots(b, "Item {}")),
    "slots after a date": lambda b: after("date", map(day, RUNNING), slots(b, "product_{}")),
    "lists": lambda b: [[",".join(basket)] for basket in b],
    "lists after an id": lambda b: [
        ["id", "bought"],
        *after(None, RUNNING, [["; ".join(x)] for x in b]),
    ],
    "lists from Python": lambda b: [["town", "items"], *(["Orwick", str(basket)] for basket in b)],
    "0 and 1": lambda b: marked(b, lambda _: 1, 0),
    "truth values after an index": lambda b: after(
        "", range(10**4), marked(b, lambda _: True, False)
    ),
    "crosses": lambda b: marked(b, lambda _: "x", ""),
    "own names": lambda b: marked(b, lambda item: item, ""),
    "quantities after an id": lambda b: after("InvoiceNo", range(7, 10**6, 7), marked(b, len, 0)),
    "log": lambda b: log(b, ["Transaction", "Item"], lambda n, item: [n, item]),
    "lists of words": lambda b: [
        ["TID", "items"],
        *after(None, RUNNING, [["\u3001".join(x)] for x in b]),
    ],
    "log after a date": lambda b: log(b, [], lambda n, item: [day(n), n + 1, item])[1:],
    "log in another language": lambda b: log(b, ["kvitto", "vara"], lambda n, item: [n, item]),
    "log with no header": lambda b: log(b, [], lambda n, item: [f"B{n}", item])[1:],
    "log among other columns": lambda b: log(
        b,
        ["date", "Description", "Quantity", "InvoiceNo", "UnitPrice", "CustomerID", "Country"],
        lambda n, item: [day(n), item, 1 + n % 3, 536365 + n, len(item) / 4, n % 17, "France"],
    ),
}


def as_csv(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("shape", SHAPES)
def test_the_same_baskets_in_every_shape(write, request, shape, seed):
    baskets = random_baskets(seed)
    rows, expected = SHAPES[shape](baskets), list(map(set, baskets))
    file = write("t.csv", as_csv(rows, ",;\t"[seed % 3]))
    assert cells_of(wa.load(file)) == expected
    if len(set(map(len, rows))) == 1 and shape not in (
        "padded",
        "lists",
        "log with no header",
        "log after a date",
    ):
        assert cells_of(wa.load(pd.read_csv(file, sep=",;\t"[seed % 3]))) == expected
        middle = len(rows) // 3
        write("parts/1.csv", as_csv(rows[:middle]))
        assert (
            cells_of(wa.load(write("parts/2.csv", as_csv([rows[0], *rows[middle:]])).parent))
            == expected
        )


def answers(rng, labels, names, n_rows=80):
    return [names, *(rng.choices(labels, k=len(names)) for _ in range(n_rows))]


TABLES = {
    "numbered questions": lambda r: answers(
        r, ["agree", "unsure", "disagree"], [f"Item{n}" for n in range(6)]
    ),
    "scores from 0": lambda r: answers(r, [0, 0, 0, 0, 1, 2, 3], [f"q{n}" for n in range(1, 10)]),
    "yes and no": lambda r: answers(r, ["yes", "no"], ["cough", "fever", "tired"]),
    "rankings": lambda r: [["rank1", "rank2", "rank3"], *(r.sample(WORDS, 3) for _ in range(80))],
    "journeys": lambda r: [["from", "to"], *(r.sample(WORDS, 2) for _ in range(80))],
    "visits": lambda r: [
        ["patient_id", "visit", "mood", "weight"],
        *(
            [p, f"V{v}", r.choice(WORDS[:3]), r.randint(50, 90)]
            for p in range(40)
            for v in range(r.randint(2, 4))
        ),
    ],
    "crossed trials": lambda r: [
        ["user_id", "item", "correct"],
        *([s, item, r.choice("yn")] for s in range(20) for item in r.sample(WORDS, 14)),
    ],
    "dropping out": lambda r: slots(
        [r.sample(range(100, 180), r.randint(2, 5)) for _ in range(80)], "week{}"
    ),
    "shared tickets": lambda r: [
        ["class", "Ticket", "Cabin", "port", "age"],
        *(
            [
                r.randint(1, 3),
                r.randint(1, 400),
                f"C{r.randint(1, 40)}",
                r.choice("SCQ"),
                r.random(),
            ]
            for _ in range(200)
        ),
    ],
    "places": lambda r: [
        ["place", "size"],
        *([f"{r.choice(WORDS)}, TX", r.choice("SML")] for _ in range(80)),
    ],
    "figures by year": lambda r: [
        [2019, 2020, 2021],
        *([r.random() for _ in range(3)] for _ in range(30)),
    ],
}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", TABLES)
def test_an_ordinary_table_stays_one(write, kind, seed):
    rows = TABLES[kind](random.Random(seed))
    file = write("t.csv", as_csv(rows))
    for source in (file, pd.read_csv(file)):
        data = wa.load(source)
        assert (list(cells_of(data)), len(data)) == (list(map(str, rows[0])), len(rows) - 1)
        assert [notice for notice in data.notices if "give `customer=" not in notice] == []


def test_a_list_of_lists_is_just_baskets():
    assert cells_of(wa.load([["id", "Item1"], [1, "a"], [2, "A"]])) == [
        {"id", "Item1"},
        {"1", "a"},
        {"2", "A"},
    ]


def test_zeros_stay_where_absence_is_the_point(run, write):
    sheet = write("t.csv", "a,b\n" + "0,0\n1,1\n0,0\n" * 5)
    assert {str(rule) for rule in wa.find_rules(sheet, 0.1)} == {"a ==> b", "b ==> a"}
    assert [str(rule) for rule in wa.find_rules(sheet, 0.1, target="b=0")] == ["a=0 ==> b=0"]
    assert "a=0 10 ==> b=0 10" in run("-t", sheet).out
    loaded = wa.load(sheet)
    assert str(wa.apriori(loaded)) == str(wa.apriori(sheet))
    assert wa.train_classifier(loaded).classes == ("0", "1")


TILL = [["day", "receipt", "product", "quantity", "country"]] + [
    [day(60 * (n % 2)), n // 2, item, -1 if item == "kale" else 2, "France" if n < 20 else "Peru"]
    for n, basket in enumerate(random_baskets(0)[:40])
    for item in [*basket, "POSTAGE"]
]


def test_a_log_asks_where_a_person_would(fails, write):
    file = write("t.csv", as_csv(TILL))
    assert "--basket receipt or --basket receipt,day and the item with --item product" in fails(
        "-t", file
    )
    assert "do not look like an id and an item" in fails("-t", file, "--layout", "pairs")


def test_options_for_a_log(write):
    file, options = write("t.csv", as_csv(TILL)), {"basket": "receipt,day", "item": 3}
    assert "rows with a negative 'quantity'" in wa.load(file, **options).notices[0]
    options |= {"where": ["quantity>0", "country = france"], "ignore": "postage"}
    expected = [set(basket) - {"kale"} for basket in random_baskets(0)[:20]]
    for source in (file, pd.read_csv(file), pl.read_csv(file)):
        data = wa.load(source, **options)
        assert (cells_of(data), data.notices) == (expected, ())
        assert [column.texts(20)[:3] for column in data.ids] == [
            ["0", "0", "1"],
            ["2025-03-01", "2025-03-02", "2025-03-01"],
        ]
    rules = wa.find_rules(file, min_count=2, min_confidence=0, **options)
    assert list(rules.evaluate(file)) == list(rules)
    assert rules.evaluate(file, where="country=Peru").n_rows == 20


def test_a_large_log_reads_only_its_columns(write, tiny_blocks):
    baskets = random_baskets(3)[:100]
    rows = log(
        baskets, ["note", "order", "item"], lambda n, item: ['6" roll' if n == 50 else "", n, item]
    )
    rows[200:200] = [rows[0], ["", "", ""]]
    text = as_csv(rows).replace('"6"" roll"', '6" roll')
    assert cells_of(wa.load(write("t.csv", text), basket="order", item="item")) == list(
        map(set, baskets)
    )


def test_ignore_takes_numbers_and_ranges_but_a_name_wins(write):
    table = write("t.csv", "a,b,1,d,e\nv,w,x,y,z\n")
    assert list(cells_of(wa.load(table, ignore="1,4-last"))) == ["a", "b"]
    assert cells_of(wa.load(table, ignore="a=v"))["a"] == [None]
    assert cells_of(wa.load(write("t.dat", "7 2 9\n2 7\n"), ignore=2)) == [{"7", "9"}, {"7"}]


def test_named_codes_and_stray_separators(write):
    spmf = write("t.txt", "@CONVERTED_FROM_TEXT\n@ITEM=1=oat milk\n1 2\n# note\n2\n@ITEM=2=rye\n")
    assert cells_of(wa.load(spmf)) == [{"oat milk", "rye"}, {"rye"}]
    assert cells_of(wa.load(write("t.dat", "a b\t\nb c\n"))) == [{"a", "b"}, {"b", "c"}]


ROWS = [[f"p{n % 3}", 1000 + 37 * n, n / 2] for n in range(30)]
HEADER = ["plan", "spend", "share"]


@pytest.mark.parametrize(
    ("rows", "notice"),
    [
        ([HEADER, *([p, f"${s:,}.00", f"{x}%"] for p, s, x in ROWS)], ""),
        (
            [
                HEADER,
                *([p, f"{s:,}".replace(",", "."), str(x).replace(".", ",")] for p, s, x in ROWS),
            ],
            "",
        ),
        (after("PersonId", range(900, 0, -7), [HEADER, *ROWS]), "'PersonId' is an id"),
        (after("row", RUNNING, [HEADER, *ROWS]), "'row' is an id"),
        ([HEADER, *ROWS, ["Total", 5, 6]], "totals in line 32"),
        ([HEADER, ["", "EUR", "%"], *ROWS], "line 2, which holds units"),
        ([["", "Money", ""], HEADER, *ROWS], "line 2 was taken as the header"),
        ([HEADER, *ROWS[:9], HEADER, *ROWS[9:]], "repeats of the header"),
        ([HEADER, *ROWS, [], ["Source: our own"]], "notes from line 33"),
    ],
)
def test_what_is_no_data_is_left_out_and_said(write, rows, notice):
    data = wa.load(write("t.csv", as_csv(rows)))
    assert cells_of(data) == dict(zip(HEADER, map(list, zip(*ROWS))))
    assert notice in "".join(data.notices)


def test_a_class_number_counts_the_id_and_a_named_id_stays(write):
    file = write("t.csv", as_csv(after("id", RUNNING, [HEADER, *ROWS])))
    assert wa.train_classifier(file, 2).target.name == "plan"
    assert wa.train_classifier(wa.load(file), 2).target.name == "plan"
    assert wa.load(file, nominal="id").names == wa.load(file, as_is=True).names == ("id", *HEADER)


def test_words_for_missing(write):
    def labels_and_numbers(label, number, **options):
        file = write("t.csv", f"region,n\n{label},2\nEU,{number}\nEU,3\n")
        return [cells[:2] for cells in cells_of(wa.load(file, **options)).values()]

    assert labels_and_numbers("NA", 5) == [["NA", "EU"], [2, 5]]
    assert labels_and_numbers("NA", "NA") == [[None, "EU"], [2, None]]
    assert labels_and_numbers("NA", "#DIV/0!") == [["NA", "EU"], [2, None]]
    assert labels_and_numbers("NA", "NA", missing="?") == [["NA", "EU"], [2, None]]
    assert labels_and_numbers("NA", "NA", as_is=True) == [["NA", "EU"], ["2", "NA"]]
    assert labels_and_numbers("none", -9, missing=["none", -9]) == [[None, "EU"], [2, None]]
    assert cells_of(wa.load(pl.DataFrame({"n": ["2", "NA", "$3"]}))) == {"n": [2, None, 3]}


def test_a_stray_word_among_measures_is_a_question(fails, write):
    file = write("t.csv", as_csv([HEADER, *ROWS, ["p1", "about 9", 1], *ROWS]))
    assert "line 32: column 'spend' holds numbers, but also 'about 9'" in fails("-t", file)


def test_dates_and_times_are_ordered_values(write):
    file = write(
        "t.csv", "day,time\n1970-01-02,0:01\n1970-01-01T00:00:01Z,00:00:02\n1970-01-03,1:00\n"
    )
    assert cells_of(wa.load(file, where="day<=1970-01-02")) == {
        "day": [864e5, 1000],
        "time": [60_000, 2000],
    }


def test_spellings_are_one_label_except_in_codes(write):
    file = write("t.csv", "word,code,kept\nTea,AA,Up\ntea,Aa,UP\ntea,aa,Up\n\uff54ea,AA,up\n")
    assert [a.labels for a in wa.load(file, nominal="kept").attributes] == [
        ("tea",),
        ("AA", "Aa", "aa"),
        ("Up", "UP", "up"),
    ]


def test_headers_that_are_missing_or_repeated_and_wekas_quotes(write):
    assert wa.load(write("t.csv", as_csv(ROWS))).names == ("column1", "column2", "column3")
    assert len(wa.load(write("t.csv", as_csv(ROWS)), header=True)) == len(ROWS) - 1
    assert cells_of(wa.load(write("t.csv", "a,a,'b c'\nx,y,'no, it\\'s'\n"))) == {
        "a": ["x"],
        "a_2": ["y"],
        "b c": ["no, it's"],
    }


def test_workbooks(tmp_path, fails):
    def book(**sheets):
        with xlsxwriter.Workbook(tmp_path / "t.xlsx") as workbook:
            for name, rows in sheets.items():
                sheet = workbook.add_worksheet(name)
                for number, row in enumerate(rows):
                    sheet.write_row(number + 1, 1, row)
        return tmp_path / "t.xlsx"

    expected = dict(zip(HEADER, map(list, zip(*ROWS))))
    assert (
        cells_of(wa.load(book(notes=[["see over"]], data=[["Title"], [], HEADER, *ROWS])))
        == expected
    )
    two = book(May=[HEADER, *ROWS[:20]], June=[HEADER, *ROWS])
    assert "'May', 'June' all hold data; name one with --sheet" in fails("-t", two)
    assert cells_of(wa.load(two, sheet="June")) == expected


def test_describe(run, write):
    out = run(
        "describe",
        "-t",
        write(
            "t.csv", as_csv(SHAPES["slots after a size"]([["a", "b"], ["b"], ["c", "a", "b"]] * 4))
        ),
    ).out
    assert out.startswith("Read 12 baskets of 3 items; 'Item(s)' is no item and was left out.")
    assert "Basket sizes: 1 to 3, mean 2.0" in out
    assert wa.describe(np.eye(2, dtype=bool)).item_counts == {"0": 1, "1": 1}
