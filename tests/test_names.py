"""An item or a column has one name, and other data is read as a result's own was."""

import io
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT
from naive import as_dict

import wekapriori as wa

NUMBERS = [[0, 1], [0, 1, 2], [1, 2], [0, 1]]


@pytest.mark.parametrize("zero", [0, 0.0, "0", np.int8(0), np.float32(0), Decimal("0.0"), {0}])
def test_an_item_that_is_a_number(zero):
    options = {"min_count": 1, "min_confidence": 0}
    rules = wa.find_rules(NUMBERS, **options)
    assert {r.consequence for r in wa.find_rules(NUMBERS, target=zero, **options)} == {("0",)}
    assert not wa.find_rules(NUMBERS, exclude=zero, **options).premises.contains(0).any()
    assert wa.find_rules(NUMBERS, require=zero, **options).premises.contains(0.0).all()
    assert rules.recommend(zero if isinstance(zero, set) else [zero])[0].item == "1"
    assert wa.load(NUMBERS, ignore=zero).names == ("1", "2")


@pytest.mark.parametrize(
    ("basket", "message"),
    [
        ([["a"], ["b"]], "one basket"),
        ([("a", "b")], "one basket"),
        (pd.DataFrame({"a": [True]}), "one basket"),
        (["A"], "the nearest: 'a'"),
    ],
)
def test_recommend_refuses_what_is_no_basket_of_known_items(basket, message):
    with pytest.raises(wa.InputError, match=message):
        wa.find_rules(ROOT / "arff/letters.basket", 0.2).recommend(basket)


def test_an_accent_is_the_same_from_anywhere(write):
    apart = "cafe\u0301"
    assert wa.load([[apart], ["café"]]).names == ("café",)
    assert wa.load(pd.DataFrame({apart: [apart, "café"]})).attributes[0][:2] == ("café", ("café",))
    rules = wa.find_rules(write("t.basket", f"{apart},bun\n"), min_count=1, target=apart)
    assert rules.evaluate([[apart, "bun"]]).count.tolist() == [1]
    arff = write("t.arff", f"@relation r\n@attribute a {{{apart}}}\n@data\n{apart}\n")
    assert wa.find_itemsets(arff, 1).contains("a=café").tolist() == [True]


@pytest.mark.parametrize(
    ("names", "given", "learnt"),
    [
        (["x", "First", "z"], "First", "First"),
        ([0, 1, 2], "2", "2"),
        ([0, 1, 2], 0, "0"),
        (["first", "last", "z"], "last", "last"),
        (["first", "last", "z"], None, "z"),
        (["3", "b", "c"], "c", "c"),
    ],
)
def test_an_exact_name_wins_over_a_position(names, given, learnt):
    frame = pd.DataFrame([["a", "b", "c"], ["d", "e", "f"]] * 5, columns=names)
    assert wa.train_classifier(frame, given).target.name == learnt


@pytest.mark.parametrize(
    ("name", "text", "options"),
    [
        ("t.csv", "v,c\n1.1,a\n1.10,b\n1.1,a\n1.10,b\n", {"nominal": "v"}),
        ("t.csv", "v,c\n01,a\n1,b\n01,a\n1,b\n", {"nominal": "v"}),
        ("t.csv", f"v,c\n{2**60},a\n{2**60 + 1},b\n", {"nominal": "v"}),
        ("t.csv", "v,c\né,a\ne,b\n".encode("latin-1"), {"encoding": "latin-1"}),
        ("t.txt", "v,c\nx,a\ny,b\n", {"layout": "table"}),
        ("t.txt", "n,id,item\nz,1,a\nz,1,b\nz,2,a\n", {"layout": "pairs", "ignore": "n"}),
        ("t.csv", "id,a,b\nr,1,1\ns,0,1\n", {"layout": "onehot", "ignore": "id"}),
        ("t.csv", "a,b\na,c\n", {"layout": "baskets"}),
    ],
)
def test_on_its_own_data_evaluate_changes_nothing(write, name, text, options):
    file = write(name, text)
    for data, given in ((file, options), (wa.load(file, **options), {})):
        rules = wa.find_rules(data, min_count=1, min_confidence=0, **given)
        assert as_dict(rules.evaluate(file)) == as_dict(rules.evaluate(wa.load(file, **options)))
        assert as_dict(rules.evaluate(file)) == as_dict(rules) != {}
        assert rules.matches(file).sum(axis=0).tolist() == rules.premise_count.tolist()


def test_other_data_may_come_in_another_form(write):
    log = write("log.csv", "id,item\n1,a\n1,b\n2,a\n")
    rules = wa.find_rules(log, min_count=1, layout="pairs")
    for other in ([["a", "b"]], write("t.basket", "a,b\n"), pd.DataFrame({"a": [True], "b": True})):
        assert rules.evaluate(other).count.tolist() == [1]


def test_output_that_lines_up_with_input_keeps_its_empty_rows():
    header = "sepallength,sepalwidth,petallength,petalwidth\n"
    text = header + "5,3,1,0.2\n,,,\n\n7,3,6,2\n,,,\n"
    model = wa.train_classifier(ROOT / "arff/iris.arff")
    assert model.predict(io.StringIO(text))[::2].tolist() == ["Iris-setosa", "Iris-virginica"]
    assert len(model.predict(io.StringIO(text))) == 3
    assert len(wa.load(io.StringIO("a,b\n1,\n,\n,1\n,\n"), layout="onehot")) == 3
    assert len(wa.load(io.StringIO("a,b\n1,0\n,\n0,1\n"), layout="onehot")) == 2


@pytest.mark.parametrize(("yes", "no"), [("Yes", "No"), ("y", "n"), ("T", "F"), ("on", "off")])
def test_zero_as_missing_drops_the_no(write, yes, no):
    file = write("t.csv", f"a,b\n{yes},{no}\n{no},{yes}\n")
    found = wa.find_itemsets(file, min_count=1, zero_as_missing=True)
    assert {s.items for s in found} == {(f"a={yes}",), (f"b={yes}",)}


def test_the_readers_notices_are_warnings_that_name_the_callers_line(write):
    file = write("t.csv", "Title\na,b\nx,y\nx,y\n")
    with pytest.warns(wa.ReadingNotice, match="title") as caught:
        wa.find_rules(file, 0.5)
    assert [warning.filename for warning in caught] == [__file__]
