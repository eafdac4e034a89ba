"""Data that is already in Python."""

import datetime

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
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), {}, "'a'"),
    ],
)
def test_errors(source, options, message):
    with pytest.raises(wa.InputError, match=message):
        wa.load(source, **options)
