"""The collections that the library returns, and their exports."""

import csv
import gzip
import io
import json

import naive
import numpy as np
import pytest
from conftest import ROOT

import wekapriori as wa

LETTERS = ROOT / "arff/letters.basket"


@pytest.fixture
def rules():
    return wa.find_rules(LETTERS, min_count=2, min_confidence=0.5, by="lift")


def test_indexing(rules):
    listed = list(rules)
    assert (rules[0], rules[-1], rules[np.int64(2)]) == (listed[0], listed[-1], listed[2])
    assert list(rules[5:1:-2]) == listed[5:1:-2]
    assert list(rules[[3, 1]]) == [listed[3], listed[1]]
    assert list(rules[rules.lift > 1]) == [rule for rule in listed if rule.lift > 1]
    assert list(rules[rules.premises.contains("e")]) == [r for r in listed if "e" in r.premise]
    assert list(rules[[]]) == []
    for wrong in (len(rules), [True, False]):
        with pytest.raises(IndexError):
            rules[wrong]


def test_sorting_breaks_ties_by_count_then_by_items(rules):
    def rank(r):
        return r.confidence, -r.count, len(r.premise), r.premise, len(r.consequence), r.consequence

    assert list(rules.sort("confidence", descending=False)) == sorted(rules, key=rank)
    itemsets = wa.find_itemsets(LETTERS, min_count=2)
    assert list(itemsets.sort("count")) == sorted(
        itemsets, key=lambda s: (-s.count, len(s.items), s.items)
    )


def test_repr_is_short_and_the_notebook_table_escapes(rules):
    assert repr(rules).startswith(f"{len(rules)} rules, the first 10 shown\n")
    assert repr(rules).count("\n") == 11
    assert repr(rules[:0]) == "0 rules"
    assert "&lt;b&gt;" in wa.find_itemsets([["<b>"]], min_count=1)._repr_html_()


@pytest.mark.parametrize("seed", range(6))
def test_matches_and_evaluate_agree_with_brute_force(seed):
    table = naive.random_table(seed, most_rows=300)
    rules = wa.find_rules(table.take(np.arange(0, len(table), 2)), min_count=1, min_confidence=0.3)
    columns = naive.cells_of(table)
    rows = [
        {f"{name}={cell}" for name, cell in zip(columns, row)} for row in zip(*columns.values())
    ]
    assert rules.matches(table).tolist() == [
        [row >= set(r.premise) for r in list(rules)] for row in rows[:]
    ]
    assert naive.as_dict(rules.evaluate(table)).items() <= naive.rules(table, 1).items()


def test_evaluate_keeps_the_bins_and_matches_by_name(write):
    seen = write("seen.csv", "size,kind\n2,a\n3,a\n9,b\n10,b\n")
    rules = wa.find_rules(seen, min_count=2, bins=2, target="kind").sort()
    checked = rules.evaluate(write("other.csv", "extra,kind,size\nz,c,-50\nz,a,6\nz,b,1\n"))
    assert [(r.premise_count, r.count, r.consequence_count) for r in checked] == [
        (3, 1, 1),
        (0, 0, 1),
    ]
    assert np.isnan(checked.confidence[1])
    with pytest.raises(wa.InputError, match="no column 'size'"):
        rules.evaluate(write("short.csv", "kind\na\n"))


def test_recommend_ranks_new_items_by_their_best_rule(rules):
    suggested = rules.recommend(["e", "unheard of"])
    assert [(s.item, round(s.confidence, 2)) for s in suggested] == [
        ("a", 1),
        ("b", 1),
        ("c", 0.67),
    ]
    assert [s.item for s in rules.recommend(["a", "b", "e"], n=5)] == ["c"]
    assert rules.recommend([]) == []


def test_corrections_follow_their_definitions():
    rules = wa.apriori(ROOT / "arff/iris.arff", 30, bins=3).rules
    p, n = rules.p_values(), len(rules)
    rising = sorted(p)
    holm = [max(v * (n - k) for k, v in enumerate(rising) if v <= own) for own in p]
    bh = [min(v * n / (k + 1) for k, v in enumerate(rising) if v >= own) for own in p]
    for correction, expected in {"bonferroni": p * n, "holm": holm, "bh": bh}.items():
        assert rules.p_values(correction, n) == pytest.approx(expected, rel=1e-12, abs=0)
    level = float(np.median(holm))
    kept = rules.significant(level * 1.001, n_tests=n)
    assert 0 < len(kept) == sum(value <= level * 1.001 for value in holm) < n
    assert kept.to_pandas()["p_value"].max() <= level * 1.001


def test_both_filters_judge_the_full_set():
    options = {"min_count": 5, "bins": 4, "min_confidence": 0.6}
    every = wa.find_rules(ROOT / "arff/iris.arff", **options)
    both = wa.find_rules(ROOT / "arff/iris.arff", non_redundant=True, alpha=0.01, **options)
    assert list(both) == list(every[~every.is_redundant() & (every.p_values("holm") <= 0.01)])


def test_frames_have_mlxtends_columns(rules):
    frame, rule = rules.to_pandas(), rules[0]
    assert list(frame)[:14] == [
        *("antecedents", "consequents", "antecedent support", "consequent support", "support"),
        *("confidence", "lift", "representativity", "leverage", "conviction", "zhangs_metric"),
        *("jaccard", "certainty", "kulczynski"),
    ]
    assert (
        frame.iloc[0].to_dict().items()
        >= {
            "antecedents": frozenset(rule.premise),
            "consequents": frozenset(rule.consequence),
            "antecedent support": rule.premise_count / 10,
            "consequent support": rule.consequence_count / 10,
            **{m: getattr(rule, m) for m in ("support", "lift", "leverage", "conviction", "count")},
        }.items()
    )
    itemsets = wa.find_itemsets(LETTERS, 0.8).to_pandas()
    assert itemsets.to_dict("records") == [{"support": 0.8, "itemsets": frozenset("b"), "count": 8}]
    assert len(rules[:0].to_pandas()) == 0


def test_csv_and_json_hold_the_same_rules(run, rules, tiny_blocks):
    command = ["rules", "-t", LETTERS, "--min-count", 2, "--min-confidence", 0.5, "--by", "lift"]
    as_csv = list(csv.DictReader(io.StringIO(run(*command, "--format", "csv").out)))
    as_json = json.loads(run(*command, "--format", "json").out, parse_constant=pytest.fail)
    assert len(as_csv) == len(as_json) == len(rules)
    for rule, line, record in zip(rules, as_csv, as_json):
        assert line["premise"].split(", ") == record["premise"] == list(rule.premise)
        assert float(line["lift"]) == record["lift"] == rule.lift
        assert float(line["conviction"]) == rule.conviction
        assert record["conviction"] == (None if rule.confidence == 1 else rule.conviction)


@pytest.mark.parametrize("item", ["=SUM(A1)", "+1", "-1", "@x", "\t=1", '="a,b"'])
def test_an_item_is_never_a_formula(tmp_path, item):
    wa.find_itemsets([[item]], min_count=1).write(tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(newline="") as file:
        assert list(csv.reader(file))[1] == ["'" + item, "1", "1.0"]


def test_write_takes_its_format_from_the_suffix(tmp_path, rules):
    rules[:0].write(tmp_path / "none.json.gz")
    assert json.loads(gzip.decompress((tmp_path / "none.json.gz").read_bytes())) == []
