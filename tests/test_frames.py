"""Data that is already in Python."""

import datetime
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse
from naive import cells_of

import wekapriori as wa

FRAMES = [pd.DataFrame, pl.DataFrame, pa.table]
MARKS = np.array([[True, False], [False, False], [True, True]])


@pytest.mark.parametrize("frame", FRAMES)
def test_columns_of_every_type(frame):
    day = datetime.datetime(1970, 1, 2)
    columns = {
        "text": ["z", None, " a ", "?"],
        "number": [1.5, None, 3, 4],
        "bit": [1, 0, None, 1],
        "truth": [True, False, True, True],
        "when": [day, None, day, day],
    }
    data = wa.load(frame(columns))
    assert cells_of(data) == {
        "text": ["z", None, "a", None],
        "number": [1.5, None, 3, 4],
        "bit": ["1", "0", None, "1"],
        "truth": ["True", "False", "True", "True"],
        "when": [86_400_000, None, 86_400_000, 86_400_000],
    }
    assert data.attributes[0].labels == ("z", "a")


def test_categoricals_keep_their_order():
    cells, order = ["high", None, "low"], ["low", "mid", "high"]
    ordered = pd.DataFrame({"c": pd.Categorical(cells, order)})
    for frame in (
        ordered,
        pa.table(ordered),
        pl.DataFrame({"c": pl.Series(cells, dtype=pl.Enum(order))}),
    ):
        data = wa.load(frame)
        assert (data.attributes[0].labels, cells_of(data)["c"]) == (tuple(order), cells)


def test_categoricals_of_numbers_and_intervals_are_labels():
    frame = pd.DataFrame(
        {"n": pd.Categorical([5, 2]), 7: pd.cut([1, 9], [0, 5, 10]), "mixed": ["a", 1]}
    )
    assert cells_of(wa.load(frame)) == {
        "n": ["5", "2"],
        "7": ["(0, 5]", "(5, 10]"],
        "mixed": ["a", "1"],
    }


@pytest.mark.parametrize(
    ("source", "options"),
    [
        *((frame({"b": MARKS[:, 0], "a": MARKS[:, 1]}), {}) for frame in FRAMES),
        (pd.DataFrame({"b": [True, None, True], "a": [False, False, True]}, dtype="boolean"), {}),
        (pd.DataFrame(MARKS, columns=["b", "a"]).astype(pd.SparseDtype(bool, False)), {}),
        (pd.DataFrame(MARKS * 2, columns=["b", "a"]), {"layout": "onehot"}),
        (
            pd.DataFrame({"id": [2**60, 2**60 + 1, 7, 7], "item": ["b", None, "a", "b"]}),
            {"layout": "pairs"},
        ),
        (pd.DataFrame([["b", None], [None, None], ["a", "b"]]), {"layout": "baskets"}),
        *((frame({"items": [["b"], [], ["a", "b"]]}), {}) for frame in FRAMES),
        (pd.Series([["b"], [], ["a", "b"]]), {}),
        (MARKS, {"item_names": ["b", "a"]}),
        (MARKS.astype(int), {"item_names": ["b", "a"], "layout": "onehot"}),
        (scipy.sparse.csr_array(MARKS), {"item_names": ["b", "a"]}),
        ([("b", "b", None), {float("nan")}, iter("ab")], {}),
    ],
)
def test_baskets_in_every_form(source, options):
    assert cells_of(wa.load(source, **options)) == [{"b"}, set(), {"a", "b"}]


def test_parquet_is_read_like_csv(tmp_path, run):
    frame = pd.DataFrame({"a": ["x", "y", "x", None], "n": [1.5, 2, 1.5, 3]}, index=[7, 3, 5, 1])
    frame.to_parquet(tmp_path / "t.parquet")
    frame.to_csv(tmp_path / "t.csv", index=False)
    assert run("-t", tmp_path / "t.parquet", "-I") == run("-t", tmp_path / "t.csv", "-I")


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (["milk", "rice"], {}, "each basket must be a list"),
        ([[["nested"]]], {}, "an item must be"),
        ([], {}, "no data"),
        (7, {}, "cannot read a int"),
        (np.ones((2, 2)), {}, "needs a layout"),
        (MARKS, {"item_names": ["a"]}, "2 columns"),
        (pd.DataFrame({"a": [1, -2]}), {"layout": "onehot"}, "row 2: column 'a'"),
    ],
)
def test_errors(source, options, message):
    with pytest.raises(wa.InputError, match=message):
        wa.load(source, **options)


@pytest.mark.parametrize(
    "source",
    [
        pd.DataFrame({"items": [None, ["b"], np.nan, ["a", "b"]]})[1:],
        pd.DataFrame({"items": [frozenset("b"), None, frozenset("ab")]}),
        pd.DataFrame({"b": [True, np.nan, True], "a": [False, False, True]}),
        pd.DataFrame({"b": [1, np.nan, 1], "a": [np.nan, 0, 2]}).astype(pd.SparseDtype(float)),
        pd.DataFrame(MARKS, columns=["b", "a"]).astype(pd.SparseDtype(bool, True)),
    ],
)
def test_gaps_among_baskets(source, monkeypatch):
    monkeypatch.setitem(sys.modules, "scipy.sparse", None)
    assert cells_of(wa.load(source)) == [{"b"}, set(), {"a", "b"}]


def test_a_first_basket_may_be_missing_and_a_matrix_may_be_numpys_old_kind():
    assert cells_of(wa.load(pd.DataFrame({"items": [None, ["a"]]}))) == [set(), {"a"}]
    dense = scipy.sparse.csr_matrix(MARKS * 1).todense()
    assert cells_of(wa.load(dense, layout="onehot")) == [{"0"}, set(), {"0", "1"}]


@pytest.mark.parametrize(
    "make",
    [
        lambda rows: rows,
        np.array,
        lambda rows: pd.DataFrame(rows, dtype=object),
        lambda rows: pd.DataFrame([(Decimal(key), item) for key, item in rows]),
        lambda rows: pa.table({"id": [Decimal(k) for k, _ in rows], "item": [i for _, i in rows]}),
    ],
)
def test_long_ids_stay_apart(make):
    rows = [(2**60, 1), (2**60 + 1, 2), (2**60, 3)]
    assert cells_of(wa.load(make(rows), layout="pairs")) == [{"1", "3"}, {"2"}]


@pytest.mark.parametrize(
    "make",
    [
        lambda rows: rows,
        pa.array,
        pd.DataFrame,
        lambda rows: pa.table({"all": rows}),
        lambda rows: pl.DataFrame({"all": rows}),
    ],
)
def test_records_are_a_table_and_decimals_and_dates_are_numbers(make):
    rows = [
        {"a": "x", "n": Decimal("1.5"), "day": datetime.date(1970, 1, 2)},
        {"a": None, "n": Decimal("2.5"), "day": None},
    ]
    expected = {"a": ["x", None], "n": [1.5, 2.5], "day": [86_400_000, None]}
    assert cells_of(wa.load(make(rows))) == expected


def test_arrows_own_types():
    cells = ["z", None, "a", "z"]
    coded = pa.table({"c": pa.array(cells).dictionary_encode()})
    for frame in (
        coded.to_pandas(types_mapper=pd.ArrowDtype),
        pa.table({"c": pa.array(cells, pa.string_view())}),
    ):
        assert cells_of(wa.load(frame)) == {"c": cells}


def test_parquet_has_the_columns_that_pandas_gives(tmp_path):
    frame = pd.DataFrame({"item": ["a", "b", "a"], "shop": ["x/1", "x/1", "y"], "n": 2**60 + 1})
    for name in ("__null_dask_index__", "order"):
        frame.set_index(pd.Index([7, 7, 2], name=name)).to_parquet(tmp_path / "t.parquet")
        assert list(cells_of(wa.load(tmp_path / "t.parquet"))) == ["item", "shop", "n"]
    assert list(cells_of(wa.load(tmp_path / "t.parquet", ignore="order,n"))) == ["item", "shop"]
    frame[["item"]].set_index(pd.Index([7, 7, 2], name="order")).to_parquet(tmp_path / "t.parquet")
    assert cells_of(wa.load(tmp_path / "t.parquet", layout="pairs")) == [{"a", "b"}, {"a"}]
    frame.to_parquet(tmp_path / "parts", partition_cols=["shop"])
    assert cells_of(wa.load(tmp_path / "parts"))["shop"] == ["x/1", "x/1", "y"]
