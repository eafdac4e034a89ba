"""Each sign of the reader has a small file that is misread without it, and a near miss."""

import json
import random
import re
import shlex

import pandas as pd
import pytest
from conftest import ROOT
from naive import cells_of
from test_shapes import SHAPES, TABLES, as_csv, random_baskets

import wekapriori as wa
from wekapriori.read.guess.header import HEADER_SIGNS
from wekapriori.read.guess.layout import LAYOUT_SIGNS
from wekapriori.read.text.dialect import DIALECT_SIGNS

FRUIT = [
    "fig",
    "yam",
    "rye",
    "kale",
    "leek",
    "dill",
    "miso",
    "lime",
    "sage",
    "okra",
    "plum",
    "pear",
]


def lines(template, n=12):
    """{n} is the line's number from 1, and {a}, {b} and {c} are three different items."""
    items = [
        dict(
            zip(
                "abc",
                (
                    FRUIT[(i * k + k) % 12] if k == 1 else FRUIT[(i + k + i // 3 % 2) % 12]
                    for k in (1, 3, 6)
                ),
            )
        )
        for i in range(n)
    ]
    return "".join(
        template.format(n=i + 1, m=i % 3, k=i % 4, **each) + "\n" for i, each in enumerate(items)
    )


def reading(source, **options):
    """The layout and size with the columns or the items of the first basket, or the error."""
    try:
        data = wa.load(source, **options)
    except wa.InputError as error:
        return str(error)
    if isinstance(data, wa.Baskets):
        return f"{len(data)} baskets: {', '.join(sorted(cells_of(data)[0]))}"
    kinds = (a.name + "#" * (a.labels is None) for a in data.attributes)
    return f"{len(data)} rows: {', '.join(kinds)}"


def agrees(found, expected):
    """Of an error, a part is enough."""
    return found == expected if expected[0].isdigit() else expected in found


RAGGED = "tea,bun\nbun\njam,tea,bun\ntea\njam,bun\n" * 30
# By sign: the file's name, its text, and how it is read. A # marks a column of numbers.
NEEDS = {
    "lists_as_python_prints_them": ("t.txt", "['a', 'b']\n['b']\n['c', 'a']\n", "3 baskets: a, b"),
    "items_with_utilities": ("t.txt", "1 2:9:4 5\n2 3 4:6:1 2 3\n", "2 baskets: 1, 2"),
    "exercise": ("t.txt", "T1: {a, b}\nT2: {b}\nT3: {c, a}\n", "3 baskets: a, b"),
    "one_column_with_decimal_commas": ("t.csv", "price\n2,5\n3,5\n4\n", "3 rows: price#"),
    "items_between_blanks": (
        "t.csv",
        "11 12\n12 13 14\n11\n12 14\n13 14 11 12\n",
        "5 baskets: 11, 12",
    ),
    "numbered_names": (
        "t.csv",
        "2019,2020,2021\n" + lines("20{n:02},202{k},201{m}"),
        "12 rows: 2019#, 2020#, 2021#",
    ),
    "a_table_with_stray_separators": (
        "t.csv",
        "text,liked\n" + lines("{a}{n},{m}\n{b},{c},{a},{m}"),
        "line 3",
    ),
    "names_above_a_table": ("t.csv", "a,b\n" + lines("x{m},y{k}"), "12 rows: a, b"),
    "a_heading_above_baskets": ("t.basket", "Items\n" + RAGGED, "150 baskets: bun, tea"),
    "a_basket_of_rare_items": (
        "t.csv",
        "x,y\n" + lines("{a},{b},{c}\n{b},u{n},v{n},w{n}"),
        "25 baskets: x, y",
    ),
    "a_basket_file": ("t.dat", "0 1\n1 0\n1 1\n", "3 baskets: 0, 1"),
    "a_named_log": (
        "t.csv",
        "order,item,item1,item2\n" + lines("{n},{a},{a},{b}\n{n},{b},{c},{a}"),
        "12 baskets: kale, yam",
    ),
    "items_in_slots": (
        "t.csv",
        "Item1,Item2,Item3\n" + lines("{a},{b},\n{b},{c},{a}"),
        "24 baskets: kale, yam",
    ),
    "a_column_for_each_name": ("t.csv", "a,b,c\n" + "a,,c\n,b,\na,b,\n" * 3, "9 baskets: a, c"),
    "lists_in_a_column": (
        "t.csv",
        "id,cart\n" + lines("{n},{a};{b};{c}"),
        "12 baskets: kale, miso, yam",
    ),
    "marks_or_quantities": ("t.csv", "a,b\n1,0\n1,1\n0,1\n", "3 baskets: a"),
    "a_log": ("t.csv", "kvitto,vara\n" + lines("{n},{a}\n{n},{b}"), "12 baskets: kale, yam"),
    "lines_that_are_no_table": ("t.csv", "a,b\na\nb,c,a\nb,c,a,b\n" * 3, "12 baskets: a, b"),
    "a_cross_table": ("t.csv", ",coffee,none\ntea,150,50\nnone,650,150\n", "a cross table"),
    "typed_as_marks": ("frame", pd.DataFrame({"a": [True, False]}), "2 baskets: a"),
    "a_first_basket_as_names": (
        "frame",
        pd.DataFrame([row.split() for row in lines("{a} {b} {c}").splitlines()], columns=FRUIT[:3]),
        "look like a first basket",
    ),
}
TABLES_OF_SIGNS = [DIALECT_SIGNS, HEADER_SIGNS, LAYOUT_SIGNS]
SIGNS = {sign.__name__: table for table in TABLES_OF_SIGNS for sign in table}


@pytest.fixture
def without():
    tables = [list(table) for table in TABLES_OF_SIGNS]

    def without(name):
        SIGNS[name][:] = [sign for sign in SIGNS[name] if sign.__name__ != name]

    yield without
    for table, whole in zip(TABLES_OF_SIGNS, tables):
        table[:] = whole


@pytest.mark.parametrize("sign", sorted(SIGNS.keys() - {"as_for_the_saved_data"}))
def test_each_sign_is_needed(write, without, sign):
    name, content, expected = NEEDS[sign]
    source = content if name == "frame" else write(name, content)
    assert agrees(reading(source), expected)
    without(sign)
    assert not agrees(reading(source), expected)


def test_the_saved_header_is_needed(write, without):
    rules, carts = wa.find_rules([["tea", "bun"]] * 2, 1), write("t.csv", "tea,jam\nbun,jam\n")
    assert len(rules.recommend_all(carts)) == 2
    without("as_for_the_saved_data")
    with pytest.raises(wa.InputError, match="the data is a table"):
        rules.recommend_all(carts)


ONE_TWICE = "".join(f"{max(n, 1) + 70},{FRUIT[n % 12]},p{n % 3}\n" for n in range(300))
CASES = {
    # Exercises
    "numbered": ("1. a, b\n2. b\n3. c, a\n", "3 baskets: a, b"),
    "blanks": ("T1: a b\nT2: b\nT3: c a\n", "3 baskets: a, b"),
    "tabs": ("TID\tList of item IDs\nT100\tI1, I2\nT200\tI2\nT300\tI3, I1\n", "3 baskets: I1, I2"),
    "dated": ("T100 10/15/99 {K, A}\nT200 10/15/99 {D}\n", "2 baskets: A, K"),
    "bare numbers": ("10 A, C\n20 B\n30 A, B, E\n", "3 baskets: A, C"),
    "markdown": (
        "| TID | Items |\n|---|---|\n| 1 | a, b |\n| 2 | b |\n| 3 | c, a |\n",
        "3 baskets: a, b",
    ),
    "addresses": ("12 Elm St,a\n3 Oak St,a\n45 Ash St,a\n8 Yew St,a\n", "4 rows: column1, column2"),
    "times": ("12:30,a\n13:45,a\n14:00,a\n15:10,a\n", "4 rows: column1#, column2"),
    "sequences": ("1 -1 2 -1 -2\n3 -1 -2\n", "sequence"),
    # Headers
    "in doubt": ("Groceries\n" + RAGGED.replace(",", ";"), "give `header=True` or `header=False`"),
    "codes": ("B7,x\nB8,y\nB9,z\nB3,w\n", "4 rows: column1, column2"),
    "years above figures": ("1990,2000\n" + lines("{m},{k}"), "12 rows: 1990#, 2000#"),
    "word above ids": (
        "Kunde,Waren\n" + lines("{n},{a},{b}", 6) + "7,fig\n8,yam,fig,rye\n",
        "8 baskets: kale, yam",
    ),
    "orange": ("a\tb\nc\td\n\tclass\n" + lines("{m}.5\t{a}"), "12 rows: a#, b"),
    "a first row that recurs": ("a,b\n" + "x,y\nx,z\n" * 5, "10 rows: a, b"),
    # Ids
    "an index in each file": (",a\n" + lines("{n},{a}") * 2, "24 rows: a"),
    "ranks": ("a,b,wealth\n" + lines("{a},{m}.5,{n}"), "12 rows: a, b#, wealth#"),
    "months": ("month,a\n" + lines("{n},{a}"), "12 rows: month#, a"),
    "counting": ("obs,a\n" + lines("{n},{a}"), "12 rows: a"),
    "counting from seven": ("size,a\n" + lines("1{n:02},{a}"), "12 rows: size#, a"),
    "no id": ("paid,a\n" + lines("{n}7,{a}"), "12 rows: paid#, a"),
    "an id that recurs": (
        "shop_id,a,b,c,d\n" + lines("{k},{a},x,y,z"),
        "12 rows: shop_id, a, b, c, d",
    ),
    # Logs
    "one id twice": ("order_id,product,payment\n" + ONE_TWICE, "300 rows: product, payment"),
    "local dates": (
        "member;day;product\n" + lines("{k};0{m}.03.2025;{a}\n{k};0{m}.03.2025;{b}"),
        "member,day",
    ),
    "two keys": (
        "order_id,cart_id,item\n" + lines("{n},{n}1,{a}\n{n},{n}2,{b}\n{n},{n}2,{c}"),
        "several ways",
    ),
    "a code and its name": (
        "order,sku,product\n" + lines("{n},{a:.3},{a} jam\n{n},{b:.3},{b} jam"),
        "12 baskets: kale jam, yam jam",
    ),
    "an order of mammals": (
        "name,order,diet\n" + lines("x{n},{a},{b}\ny{n},{a},{c}"),
        "24 rows: name, order, diet",
    ),
    "ages": ("age,food\n" + lines("{n},{a}\n{n},{b}"), "24 rows: age#, food"),
    "quantities are no items": (
        "receipt,qty\n" + lines("{n},{k}\n{n},7"),
        "24 rows: receipt#, qty#",
    ),
    "labels that repeat": (
        "herd,breed\n" + lines("{n},{a}\n{n},{a}\n{n},{b}"),
        "36 rows: herd#, breed",
    ),
    # Lists
    "lists beside others": (
        "town,cart,sum\n" + lines("t{m},\"['{a}', '{b}']\",{k}.5"),
        "`split='cart'`",
    ),
    "lists and their size": (
        "cart,n\n" + lines("{a}|{b},2\n{b}|{c}|{a},3").replace("|", ";"),
        "24 baskets: kale, yam",
    ),
    "intervals": ("id,band\n" + lines('{n},"(0, {k}1]"'), "12 rows: band"),
    "row names of R": ("row,a\n" + lines('"[{n},]",{a}'), "12 rows: a"),
    "prices": ("product price;a\n" + lines("{n},50;{a}"), "12 rows: product price#, a"),
    "choices": (
        "sex,likes\n" + "m,a;b\nf,b;c\nm,a\nf,a;b;c\nf,c\n" * 2,
        "10 rows: sex, likes, likes, likes",
    ),
    "places": ("sex,place\n" + lines('s{m},"{a}, TX"'), "12 rows: sex, place"),
    # Sheets
    "a year": ("year,a,b\n2024,1,0\n2024,1,1\n2025,0,1\n", "3 baskets: a"),
    "an age": ("age,a,b\n24,1,0\n24,1,1\n25,0,1\n", "3 rows: age#, a, b"),
    "one mark": ("a,b\nx,\nx,x\n,x\n", "3 baskets: a"),
    "one word": ("a,b\nno,\nno,no\n,no\n", "3 rows: a, b"),
    "quantities": ("a,b,c,d\n" + "2,0,0,0\n0,3,0,1\n0,0,5,0\n" * 2, "6 baskets: a"),
    "scores": ("a,b,c,d\n" + "2,0,1,1\n0,3,2,1\n1,1,0,0\n" * 2, "6 rows: a#, b#, c#, d"),
    "late counts": ("a,b\n" + "0,1\n1,0\n" * 600 + "7,1\n", "1201 rows: a#, b"),
    # Slots
    "strangers": (
        "town,p1,p2,p3,p4\n" + lines("t{m},{a},{b},,\nt{m},{b},{c},{a},x"),
        "`item='2-5'`",
    ),
    "inner blanks": (
        "Item1,Item2,Item3\n" + lines("{a},,{b}\n{b},{c},{a}"),
        "24 rows: Item1, Item2, Item3",
    ),
    "measures": ("V1,V2,V3\n" + lines("{n}.5,{m}.5,\n{k}.5,7.5,9.5"), "24 rows: V1#, V2#, V3#"),
    "a third of the names": ("Item1,Item2,Item3\nyam,,\nfig,rye,yam\nfig,yam,\n", "3 baskets: yam"),
    "blanks under a heading": ("TID\tItems\n1\tsage rye\n2\trye\n", "2 baskets: rye, sage"),
    "bins beside an id": ("n,band\n" + lines('{n},"({m}, {k}]"'), "12 rows: band"),
    "two stems": ("a1,b2,c3\n" + lines("{a},{b},{c}"), "12 rows: a1, b2, c3"),
    "prepaid": ("prepaid,a\n" + lines("{n}7,{a}"), "12 rows: prepaid#, a"),
    "an unnamed measure": (",a\n" + lines("{n}.5,{a}"), "12 rows: column1#, a"),
    "an unnamed category": (",a\n" + lines("{m},{a}"), "12 rows: column1#, a"),
    "a later unnamed column": ("a,,b\n" + lines("{a},{n}7,x"), "12 rows: a, column2#, b"),
    "days as an index": (",a\n" + lines("2024-03-{n:02},{a}"), "12 rows: column1#, a"),
    "a second counter": ("a,obs\n" + lines("x{m},{n}"), "12 rows: a"),
    "a comment": ("#\na,b\n" + lines("x{m},y{k}"), "12 rows: a, b"),
    "a wide title": ("Sales,May,,\n\na,b,c,d\n" + lines("x{m},y{k},z,1.5"), "12 rows: a, b, c, d#"),
    "groups above names": (
        "p,p,p,p,p\na,b,c,d,e\n" + lines("{m}.5,{k}.5,1.5,2.5,3.5"),
        "12 rows: a#, b#, c#, d#, e#",
    ),
    "a gap under a group": ("a,size,\n,w,h\n" + lines("x,{m}.5,{k}.5"), "12 rows: a, w#, h#"),
    "a word among numbers": ("a,b\nfew,7\n" + lines("{m},{k}"), "13 rows: a, b#"),
    "a first label like a type": ("a,b\nd,q\n" + lines("x{m},y{k}"), "13 rows: a, b"),
    "far fractions": ("900.5,800.5\n" + lines("{m},{k}"), "13 rows: column1#, column2#"),
    "two kinds of order": (
        "order,product\n" + lines("{m},{a}") * 100,
        "1200 rows: order#, product",
    ),
    "a customer on a till roll": (
        "customer,item,item1,item2\n" + lines("{n},{a},{a},{b}\n{n},{b},{c},{a}"),
        "12 baskets: kale, yam",
    ),
    "a key and its alias": (
        "order_id,invoice_no,item\n" + lines("{n},9{n},{a}\n{n},9{n},{b}"),
        "12 baskets: kale, yam",
    ),
    "a key for each line": (
        "order_id,trans_id,item\n" + lines("{n},1{n},{a}\n{n},2{n},{b}"),
        "12 baskets: kale, yam",
    ),
    "labels as a key": ("genus,host\n" + lines("{a}us,{b}\n{a}us,{c}"), "24 rows: genus, host"),
    "heights as a key": (
        "cm,food\n" + lines("7{n:02}0.5,{a}\n7{n:02}0.5,{b}"),
        "24 rows: cm#, food",
    ),
    "a measure as a key": (
        "kg,food\n" + lines("5{m}\t,{a}".replace("\t", "{k}")[1:] + "\n{k}{m},{b}"),
        "24 rows: kg#, food",
    ),
    "slots beside marks": (
        "paid,p1,p2,p3\n" + lines("1,{a},{b},\n0,{b},{c},{a}"),
        "24 baskets: kale, yam",
    ),
    "a few slots in a table": (
        "town,p1,p2,p3\n" + lines("t{m},{a},{b},\nt{m},{b},{c},{a}"),
        "24 rows: town, p1, p2, p3",
    ),
    "one mark in each": ("a,b,c\n" + "u,,w\n,v,\nu,v,\n" * 3, "9 rows: a, b, c"),
    "coded as items": (
        lines("{m},1{k},2{m},3{k},4{m},5{k},6{m},7{k}"),
        "12 baskets: 0, 10, 20, 30, 40, 50, 60, 70",
    ),
    "two words": ("a,b\nx,\nyes,x\n,x\n", "3 rows: a, b"),
    "a day that may be absent": (
        "day,a,b,c\n" + "2,0,0,0\n0,3,0,1\n0,0,5,0\n" * 2,
        "6 baskets: day",
    ),
    "an empty item": ("a,b,c,d,e\n" + "2,0,0,4,\n0,3,0,1,\n0,0,5,0,\n" * 2, "6 baskets: a, d"),
    "an age among quantities": (
        "age,a,b,c,d\n" + "7,0,0,0,2\n8,3,0,0,0\n9,0,0,0,0\n" * 2,
        "6 rows: age#, a#, b, c, d#",
    ),
    "dashes as units": (
        "order,item,n\n-,,-\n" + lines("{n},{a},1\n{n},{b},2"),
        "12 baskets: kale, yam",
    ),
    "a few phrases": (
        "id,mood\n" + lines("{n},very very {m}\n{n}7,not very {m} very"),
        "24 rows: mood",
    ),
    "names of two words": ("id,name\n" + lines("{n},{a} {b}"), "12 rows: name"),
    "a product and its kind": ("id,product\n" + lines("{n},{a};x{m}"), "12 rows: product"),
    "two measures": (
        "weight,height\n" + lines("1{n:02},7{n}\n1{n:02},8{n}"),
        "24 rows: weight#, height#",
    ),
    # Types
    "a dash among few": ("a,n\nx,1\nx,-\nx,2\n", "3 rows: a, n"),
    "a late dash": ("a,n\n" + "x,\n" * 1200 + lines("x,{n}.5") + "x,-\n", "1213 rows: a, n#"),
    "two currencies": ("a,n\nx,$1\nx,\u20ac2\nx,$3\n", "3 rows: a, n"),
    "hundreds": ("a;n\nx;884\nx;1.234\n", "two ways"),
    "thousandths": ("a;n\nx;2\nx;1.234\n", "2 rows: a, n#"),
    "a brand": ("brand,n\nEsso,2\nTotal,3\nEsso,4\nTotal,5\n", "4 rows: brand, n#"),
}


@pytest.mark.parametrize("case", CASES)
def test_signs_and_near_misses(write, case):
    text, expected = CASES[case]
    assert agrees(reading(write("t.csv", text)), expected)


@pytest.mark.parametrize(
    "case", ["in doubt", "local dates", "two keys", "lists beside others", "strangers", "hundreds"]
)
def test_every_option_that_a_question_offers_works(write, run, fails, case):
    file = write("t.csv", CASES[case][0])
    question = fails("describe", file).partition("; ")[2]
    options = [
        shlex.split(re.sub(r"(?<=\S),$", "", each))
        for each in re.findall(r"--(?:no-)?header|--\w+ \S+", question)
    ]
    items = [each for each in options if each[0] == "--item"]
    assert len(options) > 1
    for option in options:
        partner = (
            items[0]
            if option[0] == "--basket"
            else options[0]
            if option in items and "--basket" in question
            else []
        )
        assert run("describe", file, *option, *partner).status == 0, option


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", [*SHAPES, *TABLES])
def test_the_order_of_the_rows_changes_neither_layout_nor_types(write, kind, seed):
    rng = random.Random(seed)
    rows = SHAPES[kind](random_baskets(seed)) if kind in SHAPES else TABLES[kind](rng)

    def schema(rows):
        found = wa.load(write("t.csv", as_csv(rows))).schema
        return found.layout, found.has_header, [(c.name, c.role, c.type) for c in found.columns]

    expected = schema(rows)
    head, body = rows[: expected[1]], rows[expected[1] :]
    for other in (rng.sample(body, len(body)), sorted(body, key=lambda row: str(row[::-1]))):
        assert schema(head + other) == expected


READINGS = [
    json.loads(line) for line in (ROOT / "tests/fixtures/readings.jsonl").read_text().splitlines()
]


@pytest.mark.parametrize("case", READINGS, ids=range(1, len(READINGS) + 1))
def test_small_files_of_a_known_shape(write, case):
    """Each was written from known baskets or columns, and is misread without some condition."""
    assert agrees(reading(write(case["name"], case["text"]), **case["options"]), case["expected"])
