"""Items as people read them: what is printed selects the rows that were counted."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import contingency

import wekapriori as wa


def people(seed, n_rows=300):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "age": rng.integers(1, 90, n_rows),
            "children": rng.integers(0, 4, n_rows),
            "price": rng.integers(-500, 5000, n_rows) / 100,
            "ratio": np.where(rng.random(n_rows) < 0.1, np.nan, rng.normal(0, 1e-3, n_rows)),
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 400, n_rows), "D"),
            "town": rng.choice(["a", "b"], n_rows),
        }
    )


def singles(data, **options):
    found = wa.find_itemsets(data, min_count=1, max_length=1, **options)
    return {itemset.items[0]: itemset.count for itemset in found}


@pytest.mark.parametrize("method", ["width", "frequency"])
@pytest.mark.parametrize("seed", range(2))
def test_each_printed_item_selects_its_rows(method, seed):
    frame, options = people(seed), {"discretize": method, "bins": 4}
    for item, count in singles(frame, **options).items():
        assert len(wa.load(frame, where=item)) == count
        search = {"min_count": 1, "min_confidence": 0, "max_length": 2, **options}
        assert set(wa.find_rules(frame, target=item, **search).consequence_count) == {count}
        assert set(wa.find_rules(frame, require=item, **search).premise_count) == {count}
        assert not wa.find_rules(frame, exclude=item, **search).premises.contains(item).any()


def test_items_have_no_more_digits_than_the_data():
    frame = pd.DataFrame(
        {
            "age": [20, 35, 36, 60, 61, 79],
            "children": [0, 0, 2, 2, 5, 5],
            "day": pd.date_range("2024-03-01", periods=6),
        }
    )
    assert set(singles(frame, discretize="frequency", bins=3)) == {
        *("age<=35", "35<age<=60", "age>60", "children=0", "children=2", "children=5"),
        *("day<=2024-03-02", "2024-03-02<day<=2024-03-04", "day>2024-03-04"),
    }


AGES = pd.DataFrame({"age": [3, 17, 17.5, 64, 65, 80, 90], "town": list("aaaabbb")})


@pytest.mark.parametrize(
    ("cuts", "expected"),
    [
        ("age=17,64", {"age<=17": 2, "17<age<=64": 2, "age>64": 3}),
        ({"age": [17, 64]}, {"age<=17": 2, "17<age<=64": 2, "age>64": 3}),
        ("age=child,17,adult,64,senior", {"age=child": 2, "age=adult": 2, "age=senior": 3}),
    ],
)
def test_a_cut_belongs_to_the_bin_below(cuts, expected):
    assert singles(AGES, cuts=cuts) == expected | {"town=a": 4, "town=b": 3}


@pytest.mark.parametrize(
    "command",
    [
        [],
        ["itemsets", "--min-count", 9],
        ["rules", "--min-count", 9],
        ["best", "--target", "town"],
        ["classify"],
        ["discretize"],
    ],
)
def test_every_command_takes_cuts(run, tmp_path, command):
    pd.concat([AGES] * 9).to_csv(file := tmp_path / "ages.csv", index=False)
    out = run(*command, "-t", file, "--cuts", "age=young,64,senior").out
    assert "senior" in out or "young" in out


@pytest.mark.parametrize("cuts", ["age=64,17", "age=a,17", "age=", "agee=17", "town=3"])
def test_bad_cuts_are_refused(cuts):
    with pytest.raises(wa.InputError, match=r"age|town"):
        singles(AGES, cuts=cuts)


def test_further_measures_follow_their_definitions():
    rules = wa.find_rules(people(0).dropna(), min_count=20, min_confidence=0, max_length=2, bins=3)
    n, r, p, q = rules.n_rows, rules.count, rules.premise_count, rules.consequence_count
    assert rules.kulczynski == pytest.approx((r / p + r / q) / 2)
    assert rules.jaccard == pytest.approx(r / (p + q - r))
    assert rules.imbalance == pytest.approx(abs(p - q) / (p + q - r))
    assert rules.certainty == pytest.approx((r / p - q / n) / (1 - q / n))
    inside, outside = r / p, (q - r) / (n - p)
    assert rules.zhang == pytest.approx((inside - outside) / np.maximum(inside, outside))
    assert rules.odds_ratio == pytest.approx(inside / (1 - inside) / (outside / (1 - outside)))
    assert (rules.odds_ratio_low * rules.odds_ratio_high) == pytest.approx(rules.odds_ratio**2)
    risk = contingency.relative_risk(r[0], p[0], q[0] - r[0], n - p[0])
    own = (rules.relative_risk[0], rules.relative_risk_low[0], rules.relative_risk_high[0])
    assert own == pytest.approx((risk.relative_risk, *risk.confidence_interval()))


def test_measures_are_shown_and_sorted_by(run):
    command = ["rules", "-t", "arff/letters.basket", "--min-count", 2, "--format", "csv"]
    heading = run(*command, "--measures", "odds-ratio", "--by", "jaccard").out.splitlines()[0]
    assert heading.endswith("jaccard,odds_ratio,odds_ratio_low,odds_ratio_high")


def test_integer_items_stay_integers_in_frames():
    assert wa.find_itemsets([[1, 2], [1]], min_count=2).to_pandas().itemsets[0] == {1}
    assert wa.find_itemsets([["1", "2"], ["1"]], min_count=2).to_pandas().itemsets[0] == {"1"}


def test_a_threshold_on_lift_brings_no_confidence_with_it():
    source = "arff/letters.basket"
    every = wa.find_rules(source, min_count=2, min_confidence=0)
    assert set(wa.find_rules(source, min_count=2, min_lift=1.1)) == set(every[every.lift >= 1.1])
    assert set(wa.find_rules(source, min_count=2)) == set(every[every.confidence >= 0.9])


def test_rules_take_a_least_length_and_a_holdout():
    frame, options = people(0), {"min_count": 9, "min_confidence": 0.5, "bins": 3}
    every = wa.find_rules(frame, **options)
    long = every[every.premises.length + every.consequences.length >= 3]
    assert set(wa.find_rules(frame, min_length=3, **options)) == set(long) != set(every)
    split = wa.find_rules(frame, holdout=0.3, **options)
    assert split.n_rows == 210
    assert (split.count + split.extras["holdout_count"] == split.evaluate(frame).count).all()


def test_a_cut_at_a_day_has_all_of_it_below():
    frame = pd.DataFrame({"at": pd.date_range("2024-03-01", periods=8, freq="6h")})
    assert singles(frame, cuts="at=2024-03-01") == {"at<=2024-03-01": 4, "at>2024-03-01": 4}
