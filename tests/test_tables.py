"""CSV, TSV and baskets as people save them."""

import csv
import gzip
import io
import random

import pytest
from naive import cells_of

import wekapriori as wa

CLEAN = {
    "drink": ["tea", "café", None],
    "cup size": ["None", "TRUE", "None"],
    "price": [2.5, 1234, None],
}
SHOP = [{"black beans", "rice"}, {"milk"}, {"black beans", "milk", "rice"}]


@pytest.mark.parametrize(
    "text",
    [
        "drink,cup size,price\ntea,None,2.5\ncafé,TRUE,1234\n,None,?",
        "\ufeffdrink,cup size,price\r\ntea,None,2.5\r\ncafe\u0301,TRUE,1234\r\n?,None,NaN\r\n",
        "drink;cup size;price\ntea;None;2,5\ncafé;TRUE;1.234\n;None;\n",
        "sep=;\ndrink;cup size;price\ntea;None;2.5\ncafé;TRUE;1234\n;None;\n",
        "drink\tcup size\tprice\ntea\tNone\t2,5\ncafé\tTRUE\t1234\n\tNone\t\n",
        ' drink , "cup size" ,price\n "tea" ,None , 2.5\ncafé,TRUE,"1,234"\n"",None,\n',
        "Sales,,\n,,\ndrink,cup size,price\ntea,None,2.5\n\ncafé,TRUE,1234\n,None,\n,,\n",
        "Sales\ndrink,cup size,price\ntea,None,2.5\ncafé,TRUE,1234\n,None,\n",
        "drink,cup size,price,\ntea,None,2.5,\ncafé,TRUE,1234\n,None,,,\n",
    ],
)
def test_the_same_table_saved_in_many_ways(write, text):
    assert cells_of(wa.load(write("t.csv", text))) == CLEAN


@pytest.mark.parametrize("seed", range(40))
def test_what_the_csv_module_writes_reads_back(seed, write, tiny_blocks):
    rng = random.Random(seed)
    words = rng.sample(
        ["a", "b c", "x,y", "x;y", '6" roll', '"q"', "two\nlines", ",\n,", "it's", "é" * 9], 4
    )
    rows = [[rng.choice(words), rng.random(), rng.choice([None, *words])] for _ in range(60)]
    text = io.StringIO()
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    csv.writer(text, delimiter=rng.choice(",;\t"), quoting=quoting).writerows(
        [["a", "b", "c"], *rows]
    )
    data = wa.load(write("t.csv.gz", gzip.compress(text.getvalue().encode())))
    assert cells_of(data) == dict(zip("abc", map(list, zip(*rows))))
    assert data.attributes[0].labels == tuple(dict.fromkeys(row[0] for row in rows))


def test_one_column_with_decimal_commas(write):
    assert cells_of(wa.load(write("t.csv", "price\n2,5\n3,5\n4\n"))) == {"price": [2.5, 3.5, 4]}


@pytest.mark.parametrize("word", ["-", ".", ",", "+e5", ".e1", "1_0", "--1", "1,2,3", "\u0663"])
def test_what_only_resembles_a_number_is_a_label(write, word):
    assert cells_of(wa.load(write("t.csv", f"a;n\nx;2\ny;{word}\n")))["n"] == ["2", word]


def test_many_distinct_numbers_beside_labels(write):
    rows = "".join(f"{i / 8},w{i % 1500}\n" for i in range(3000))
    expected = {"n": [i / 8 for i in range(3000)], "w": [f"w{i % 1500}" for i in range(3000)]}
    head = "@relation r\n@attribute n real\n@attribute w string\n@data\n"
    assert cells_of(wa.load(write("t.csv", "n,w\n" + rows))) == expected
    assert cells_of(wa.load(write("t.arff", head + rows))) == expected


def test_a_quote_inside_a_cell_is_text(write):
    data = wa.load(write("t.csv", 'a,b\n6" roll,x\n7" roll,"y\nz"\n'))
    assert cells_of(data) == {"a": ['6" roll', '7" roll'], "b": ["x", "y\nz"]}


def test_types_are_decided_by_all_rows(write, tiny_blocks):
    data = wa.load(
        write("t.csv", "late,bit,number,zip\n" + "1,1,1,01\n2,0,0,02\n" * 50 + "x,1,2,01\n"),
        nominal="zip",
    )
    assert [a.labels for a in data.attributes] == [("1", "2", "x"), ("1", "0"), None, ("01", "02")]


def test_zero_as_missing_drops_the_zero_wherever_it_first_appears(write):
    found = wa.find_itemsets(
        write("t.csv", "a,b,c\n1,0,1\n0,1,1\n"), min_count=1, zero_as_missing=True, max_length=1
    )
    assert {s.items[0] for s in found} == {"a=1", "b=1", "c=1"}


@pytest.mark.parametrize(
    ("name", "layout", "text"),
    [
        ("t.basket", None, "rice,black beans\nmilk\n\nmilk,rice,black beans,rice"),
        ("t.txt", None, "rice; black beans\r\nmilk\r\nmilk; rice; black beans\r\n"),
        ("t.dat", None, "rice\tblack beans\nmilk\nmilk\trice\tblack beans\n"),
        ("t.csv", "baskets", 'rice,"black beans",\nmilk,,\n,,\nmilk,rice,black beans\n'),
        ("t.csv", "pairs", "id,item,n\n1,rice,1\n01,milk,1\n3,milk,2\n1,black beans,1\n"
         "3,rice,1\n3,black beans,1\n3,rice,1\n"),
        ("t.csv", "onehot", "rice,milk,black beans\n1,0,3\n,YES,?\nt,2.5,True\n"),
        ("t.arff", "onehot", "@relation r\n@attribute rice {f,t}\n@attribute milk real\n"
         "@attribute 'black beans' {t}\n@data\n{0 t}\n{1 2,2 ?}\nt,1,t\n"),
    ],
)  # fmt: skip
def test_the_same_baskets_in_every_layout(write, name, layout, text):
    data = wa.load(write(name, text), layout=layout)
    assert (cells_of(data), data.names) == (SHOP, ("black beans", "milk", "rice"))


def test_the_separator_of_baskets(write, tiny_blocks):
    assert cells_of(wa.load(write("t.dat", " a  b \nc\n"))) == [{"a", "b"}, {"c"}]
    assert cells_of(wa.load(write("t.dat", "a b\n" * 99 + "c,d\n")))[0] == {"a b"}
    assert cells_of(wa.load(write("t.dat", "a, b;c\nc;d\n")))[0] == {"a, b", "c"}


def test_ignore_takes_columns_and_items(write):
    assert list(cells_of(wa.load(write("t.csv", "a,b,c\n1,2,3\n"), ignore="a, c"))) == ["b"]
    assert cells_of(wa.load(write("t.dat", "a b\nb\n"), ignore=["b"])) == [{"a"}, set()]


def test_another_encoding(write):
    assert cells_of(wa.load(write("t.csv", "a\né\n".encode("utf-16")), encoding="utf-16")) == {
        "a": ["é"]
    }


def test_a_folder_is_its_files_in_natural_order(write):
    write("parts/p10.csv", "b,a,c\n7,z,y\n")
    write("parts/p2.csv", "a,b,c\nx,1,2.50\ny,0,3\n")
    write("parts/p3.csv", "a,b,c\n")
    folder = write("parts/_SUCCESS.txt", "done").parent
    expected = {"a": ["x", "y", "z"], "b": [1, 0, 7], "c": ["2.50", "3", "y"]}
    assert cells_of(wa.load(folder)) == cells_of(wa.load(folder / "p*.csv")) == expected


@pytest.mark.parametrize(
    ("text", "flags", "parts"),
    [
        ('a,b\n"x\ny",1\nx,y,z\n', "", ["t.csv: line 4", "'x,y,z' has 3"]),
        ("a,b\nx,y\nx\nx,y\n", "", ["line 3", "--layout baskets"]),
        ('a,b\nx,y\n"x,y\nx,y\n', "", ["line 3", "quote"]),
        ("note\n" * 14 + "a,b\n" * 20, "", ["line 15", "has 2"]),
        ("a;n\nx;2,5\ny;2.5\n", "", ["line 3", "'n'", "'2.5'"]),
        ("a\tn\nx\t1,234\n", "", ["line 2", "two ways"]),
        ("a,b\n", "", ["no data"]),
        ("", "", ["no data"]),
        (b"a\nx\ncr\xeape\n", "", ["line 3", "--encoding"]),
        ("a,b\n".encode("utf-16"), "", ["--encoding", "utf-16"]),
        ("a\nx\n", "--encoding klingon", ["klingon"]),
        ("drink\nx\n", "--ignore drnk", ["'drnk'", "'drink'"]),
        ("a,oats\n1,0\n1,maybe\n", "--layout onehot", ["line 3", "'oats'", "'maybe'"]),
        ("a,oats\n1,-1\n", "--layout onehot", ["line 2", "'-1'"]),
        ("id,item\n1,a\n,b\n", "--layout pairs", ["line 3", "'id'"]),
        ("id\n1\n", "--layout pairs", ["two columns"]),
    ],
)
def test_errors_name_the_place_and_the_value(fails, write, text, flags, parts):
    message = fails("-t", write("t.csv", text), *flags.split())
    assert all(part in message for part in parts), message


def test_limits_and_broken_files(fails, write, monkeypatch):
    assert "cannot be read" in fails("-t", write("t.csv.gz", gzip.compress(b"a\nb\n" * 99)[:-9]))
    assert "as a workbook" in fails("-t", write("t.xlsx", b"PK"))
    assert "Parquet" in fails("-t", write("t.parquet", b"nothing"))
    monkeypatch.setattr("wekapriori.read.text.chunks.MAX_LINE_LENGTH", 100)
    assert "line 2: the line passes the limit" in fails("-t", write("t.csv", "a\n" + "x" * 101))
