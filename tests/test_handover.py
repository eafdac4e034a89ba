"""Rules at work: saved, compared, recommending, drawn and in a workbook."""

import csv
import io
import json
import random
import zipfile

import naive
import numpy as np
import pytest
from conftest import ROOT, assert_holds_all_of
from matplotlib.figure import Figure
from python_calamine import CalamineWorkbook
from scipy.stats import chi2_contingency

import wekapriori as wa

IRIS, TILL = ROOT / "arff/iris.arff", ROOT / "arff/till.csv"
SAVED = ROOT / "tests/fixtures/rules-version-1.json"
LOG = {"basket": "receipt", "item": "product", "where": "quantity>0"}


def shoppers(seed, n):
    rng = np.random.default_rng(seed)
    return [
        sorted({*(12 * rng.random(rng.integers(6)) ** 2).astype(int).tolist()}) for _ in range(n)
    ]


@pytest.mark.parametrize(
    ("make", "data"),
    [
        (lambda: wa.find_rules(TILL, min_count=3, min_confidence=0.5, **LOG), TILL),
        (lambda: wa.find_rules(IRIS, 0.1, bins=3, holdout=0.1, alpha=0.05, measures="zhang"), IRIS),
        (lambda: wa.find_rules(IRIS, 0.2, cuts="petallength=short,2,long"), IRIS),
        (lambda: wa.find_rules(IRIS, 0.9), IRIS),
        (lambda: wa.apriori(IRIS).rules.with_columns(note=list("abcdefghij")), IRIS),
        (lambda: wa.best_rules(IRIS, target="class"), IRIS),
    ],
)
def test_saved_rules_are_the_same_rules(make, data, tmp_path):
    rules = make()
    rules.save(tmp_path / "r.json")
    again = wa.load_rules(tmp_path / "r.json")
    assert (str(again), list(again), again.n_tests) == (str(rules), list(rules), rules.n_tests)
    assert list(again.evaluate(data)) == list(rules.evaluate(data))


def test_rules_of_version_1_open_whole(tmp_path):
    """The fixture must never be written again."""
    rules = wa.load_rules(SAVED)
    rules.save(tmp_path / "again.json")
    assert_holds_all_of(json.loads((tmp_path / "again.json").read_text()), SAVED)
    assert (str(rules[0]), rules[0].count) == ("petallength<=2 ==> class=Iris-setosa", 50)
    assert list(rules.evaluate(IRIS)) == list(rules)


def test_any_one_wrong_value_in_saved_rules_is_refused_or_harmless(run, write):
    statuses = set()
    for seed in range(150):
        rng, saved = random.Random(seed), json.loads(SAVED.read_text())
        inner = saved
        while inner and isinstance(inner, dict | list) and (inner is saved or rng.random() < 0.8):
            keys = list(inner) if isinstance(inner, dict) else range(len(inner))
            outer, key = inner, rng.choice(keys)
            inner = outer[key]
        outer[key] = rng.choice([None, -1, "x", [], {}, [[1]], 1e999, 99])
        statuses.add(
            run("evaluate", "-t", IRIS, "--rules", write("r.json", json.dumps(saved))).status
        )
    assert statuses == {0, 2}


def test_evaluate_shows_old_figures_and_tests_the_change(run, write, tmp_path):
    rows = ["a,tea,jam"] * 40 + ["a,tea,bun"] * 10 + ["b,tea,jam"] * 25 + ["b,tea,bun"] * 25
    file, saved = write("t.csv", "\n".join(["shop,drink,food", *rows])), tmp_path / "r.json"
    search = ["--target", "food=jam", "--exclude", "shop", "--min-count", 5, "--min-confidence", 0]
    run("rules", "-t", file, "--where", "shop=a", *search, "--save", saved)
    out = run("evaluate", "-t", file, "--where", "shop=b", "--rules", saved, "--format", "json").out
    (rule,) = json.loads(out)
    assert (rule["old_confidence"], rule["confidence"]) == (0.8, 0.5)
    assert rule["p_change"] == pytest.approx(chi2_contingency([[40, 10], [25, 25]]).pvalue)


def naive_suggestions(ranked, held, n, is_open):
    best = {}
    for rule in ranked:
        for item in rule.consequence if set(rule.premise) <= held else ():
            if is_open(item):
                best.setdefault(item, (item, rule.confidence, rule))
    return list(best.values())[:n]


@pytest.mark.parametrize("n", [1, 3, None])
def test_recommendations_are_those_of_a_plain_loop(n, monkeypatch):
    monkeypatch.setattr("wekapriori.results.recommend._ROWS_PER_BLOCK", 70)
    rules = wa.find_rules(shoppers(0, 900), min_count=2, min_confidence=0.05)
    baskets, ranked = [*shoppers(1, 150), ["unknown"]], list(rules.sort())
    for basket, own in zip(baskets, rules.recommend_all(baskets, n), strict=True):
        held = set(map(str, basket))
        assert own == naive_suggestions(ranked, held, n, lambda item, held=held: item not in held)
    assert rules.recommend(baskets[0], n) == rules.recommend_all(baskets[:1], n)[0]


@pytest.mark.parametrize("seed", range(5))
def test_in_a_table_only_empty_cells_get_suggestions(seed):
    table = naive.random_table(seed)
    rules, cells = wa.find_rules(table, min_count=1, min_confidence=0), naive.cells_of(table)
    for row, own in zip(zip(*cells.values()), rules.recommend_all(table, 4), strict=True):
        filled = {name: value for name, value in zip(cells, row) if value is not None}
        held = {f"{name}={value}" for name, value in filled.items()}
        is_open = lambda item, filled=filled: item.split("=")[0] not in filled  # noqa: E731
        assert own == naive_suggestions(rules.sort(), held, 4, is_open)


def test_recommend_gives_each_baskets_id(run, write, tmp_path):
    log = ["--basket", "receipt", "--item", "product"]
    run(
        "rules",
        "-t",
        TILL,
        *log,
        "--min-count",
        5,
        "--min-confidence",
        0.5,
        "--save",
        tmp_path / "r.json",
    )
    carts = write("new.csv", "day,receipt,product,quantity\nd,007,pesto,1\nd,8,socks,1\n")
    out = run("recommend", "-t", carts, "--rules", tmp_path / "r.json", "-N", 1).out
    rows = [(row["receipt"], row["item"], row["rule"]) for row in csv.DictReader(io.StringIO(out))]
    assert rows == [("007", "pasta", "pesto ==> pasta"), ("8", "", "")]


def test_a_hit_rate_beside_the_best_sellers():
    baskets = [[f"left{n % 20}", f"right{n % 20}"] for n in range(400)] + [["alone"]]
    rate = wa.find_rules(baskets, min_count=2).hit_rate(baskets, 1)
    assert (rate.rules, rate.with_suggestions, rate.n_baskets) == (1, 1, 400)
    assert rate.best_sellers < 0.05
    pairs = [["tea", "bun"]] * 50  # the best sellers are those of the rules' own data
    assert wa.find_rules(baskets, min_count=2).hit_rate(pairs, 1)[:3] == (0, 0, 0)
    assert wa.find_rules(baskets + pairs, min_count=60).hit_rate(pairs, 1)[:3] == (0, 1, 0)


@pytest.mark.parametrize("kind", ["graph", "scatter", "matrix"])
@pytest.mark.parametrize("n_rules", [0, 1, 500])
def test_every_label_lies_within_the_picture(kind, n_rules):
    baskets = [[f"$\\{item}$ " + "long name " * item for item in own] for own in shoppers(0, 900)]
    figure = Figure((12, 6.75), layout="constrained")
    rules = wa.find_rules(baskets, min_count=2, min_confidence=0)[:n_rules]
    axes = figure.add_subplot()
    assert rules.plot(kind, axes) is axes
    figure.draw_without_rendering()
    box = axes.get_tightbbox()
    assert figure.bbox.contains(box.x0, box.y0) and figure.bbox.contains(box.x1, box.y1)
    assert axes.bbox.width > 0.3 * figure.bbox.width


@pytest.mark.parametrize(
    ("suffix", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")]
)
def test_a_suffix_gives_a_picture(run, tmp_path, suffix, start):
    run("-t", IRIS, "-o", file := tmp_path / f"r.{suffix}", "--plot", "matrix")
    assert file.read_bytes().startswith(start)


def test_a_workbook_has_numbers_and_items_as_text(tmp_path):
    rules = wa.find_rules([["=1+1", "007"]] * 3 + [["007"]], min_count=1, min_confidence=0).sort()
    rules.write(file := tmp_path / "r.xlsx")
    book = CalamineWorkbook.from_path(file)
    assert book.get_sheet_by_name("Rules", load_merged_cells=False).to_python()[1] == [
        "=1+1",
        "007",
        3,
        3,
        4,
        0.75,
        1,
        1,
        0,
        "inf",
        "Of the 3 baskets with =1+1, 3 (100%) have 007, against 100% of all.",
    ]
    assert ["minimum confidence", "0"] in book.get_sheet_by_name(
        "Settings", load_merged_cells=False
    ).to_python()
    page = zipfile.ZipFile(file).read("xl/worksheets/sheet1.xml")
    assert b'state="frozen"' in page and b"<autoFilter" in page and b"<f>" not in page


def test_results_act_like_frames():
    baskets = shoppers(0, 200)
    rules = wa.find_rules(baskets, min_count=5, min_confidence=0)
    assert np.array_equal(rules["lift"], rules.lift) and rules["premise"][3] == rules[3].premise
    assert list(rules.head(2)) == list(rules[:2])
    keys = [(r.count, -r.lift) for r in rules.sort(["count", "lift"], descending=[False, True])]
    assert keys == sorted(keys)
    itemsets = wa.find_itemsets(baskets, min_count=5)
    assert np.array_equal(itemsets.matches(baskets).sum(axis=0), itemsets["count"])
    assert "<table>" in wa.apriori(IRIS)._repr_html_()


def test_an_item_is_suggested_once_however_many_rules_offer_it():
    baskets = shoppers(0, 4096)
    rules = wa.find_rules(baskets, min_count=1, min_confidence=0)
    assert len(rules) > 3000
    suggested = rules.recommend_all(baskets, None)
    assert all(len({one.item for one in own}) == len(own) for own in suggested)
