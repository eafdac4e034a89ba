"""`explain` beside the naive miner, and FPGrowth beside recorded Weka."""

import gzip
import itertools
import json
import re
from collections import Counter
from itertools import combinations, pairwise

import naive
import pandas as pd
import pytest
import scipy.stats
from conftest import ROOT
from record_fpgrowth import table_text

import wekapriori as wa

FPGROWTH = "weka.associations.FPGrowth"
TEXTBOOK = [list(basket) for basket in ["125", "24", "23", "124", "13", "23", "13", "1235", "123"]]


def spelt(itemsets):
    return ["".join(itemset.items) for itemset in itemsets]


def test_the_textbooks_third_pass():
    explanation = wa.explain(TEXTBOOK, min_count=2, min_confidence=0.7)
    merged, pruned, large, lacks = explanation[2]
    assert spelt(merged) == ["123", "125", "135", "234", "235", "245"]
    assert (spelt(pruned), spelt(large)) == (["135", "234", "235", "245"], ["123", "125"])
    assert list(map("".join, lacks)) == ["35", "34", "35", "45"]
    assert re.search(r"5 ==> 1, 2 +2/2 = 1.000  kept", str(explanation))


@pytest.mark.parametrize("seed", range(25))
def test_explain_agrees_with_the_naive_miner(seed):
    table = naive.random_table(seed)
    explanation, every = (
        wa.explain(table, min_count=2, min_confidence=0.6),
        naive.itemsets(table, 2),
    )
    assert {s.items: s.count for own in explanation for s in own.large} == every
    for before, own in pairwise(explanation):
        parents = combinations([itemset.items for itemset in before.frequent], 2)
        assert [itemset.items for itemset in own.merged] == [
            (*a, b[-1]) for a, b in parents if a[:-1] == b[:-1]
        ]
        lacking = [
            c
            for c in [itemset.items for itemset in own.merged]
            if not {*combinations(c, len(c) - 1)} <= every.keys()
        ]
        assert [itemset.items for itemset in own.pruned] == lacking
        assert all(set(sub) < set(c) and sub not in every for c, sub in zip(lacking, own.lacks))
    n_kept = sum(r / p >= 0.6 for r, p, _ in naive.rules(table, 2).values())
    assert str(explanation).count("  kept") == n_kept


def test_a_table_shows_masks_and_a_large_input_is_refused(run, fails):
    out = run("explain", "-t", "arff/weather.nominal.arff", "--min-count", 4).out
    assert re.search(r"\[ 1 -1 -1 -1  0\]  \{outlook=overcast, play=yes\} +4  frequent", out)
    assert "--max-length" in fails(
        "explain", "-t", "arff/iris.arff", "--min-count", 1, "--bins", 50
    )


def cases(version):
    with gzip.open(ROOT / f"tests/recorded/fpgrowth-{version}.jsonl.gz", "rt") as file:
        return [
            pytest.param(version, c, id=f"{version}-{c['seed']}") for c in map(json.loads, file)
        ]


def without_ties(report, count_of):
    """All but the rules; each rule's rank; and the rules, with items of equal count by name."""
    rest, ranks, rules = [], [], Counter()
    for line in report.split("\n"):
        if not (rule := re.fullmatch(r"( *\d+\. )\[(.*)\]: (\d+) ==> \[(.*)\]: (\d+)(.*)", line)):
            rest.append(line)
            continue
        number, premise, p, consequence, r, measures = rule.groups()
        sides = [side.split(", ") for side in (premise, consequence)]
        assert all(side == sorted(side, key=count_of.get, reverse=True) for side in sides)
        rest.append(number)
        ranks.append(re.search("<.*>", measures)[0])
        rules[ranks[-1], *map(frozenset, sides), p, r, measures] += 1
    return rest, ranks, rules


@pytest.mark.parametrize(("version", "case"), [*cases("3.6"), *cases("3.8")])
def test_fpgrowth_prints_what_weka_does(version, case, run, write):
    file, flags = write("t.arff", table_text(case["seed"])), case["flags"]
    ours = run(FPGROWTH, "-t", file, *flags, "--weka", version).out
    count_of = counts_of_items(file, flags)
    (rest, ranks, rules), theirs = (without_ties(r, count_of) for r in (ours, case["stdout"]))
    assert (rest, ranks) == theirs[:2]
    is_cut = (sizes := re.search(r"found (\d+) .* top (\d+)", ours)) and sizes[1] != sizes[2]
    differing = (rules - theirs[2]) + (theirs[2] - rules)
    assert {rule[0] for rule in differing} <= {*ranks[-1:] * bool(is_cut)}


def counts_of_items(file, flags):
    cells = naive.cells_of(wa.load(file))
    rows = [{f"{name}={cell}" for name, cell in zip(cells, row)} for row in zip(*cells.values())]
    if "-transactions" in flags:
        is_first = "-P" in flags and flags[flags.index("-P") + 1] == "1"
        label = {a.name: a.labels[0 if is_first else -1] for a in wa.load(file).attributes}
        wanted = [
            f"{name}={label[name]}" for name in flags[flags.index("-transactions") + 1].split(",")
        ]
        rows = [
            row for row in rows if (any if "-use-or" in flags else all)(i in row for i in wanted)
        ]
    return Counter(item for row in rows for item in row)


def test_fpgrowth_takes_sheets_and_refuses_what_weka_does(run, fails, write):
    sheet = write("t.csv", "tea,bun,jam\n" + "1,1,0\n" * 3 + "0,0,0\n")
    assert "1. [tea=1]: 3 ==> [bun=1]: 3" in run("-t", sheet, FPGROWTH).out
    assert "'outlook' has 3" in fails(FPGROWTH, "-t", "arff/weather.nominal.arff")
    assert "not weka.associations.Tertius" in fails("weka.associations.Tertius", "-t", sheet)


@pytest.mark.parametrize("name", ["t.csv", "t.arff"])
def test_nominal_numbers_are_in_rising_order(write, name):
    heading = "n\n" if name == "t.csv" else "@relation r\n@attribute n numeric\n@data\n"
    table = wa.load(write(name, heading + "10\n9\n-1\n2.5\n9\n"), nominal="n", layout="table")
    assert table.attributes[0].labels == ("-1", "2.5", "9", "10")
    assert table.columns[0].values.tolist() == [3, 2, 0, 1, 2]


HAN_AND_KAMBER = ROOT / "arff/electronics.txt"


def test_the_published_fp_tree_and_pattern_bases(run):
    """Han, Kamber and Pei, Data Mining, third edition, figure 6.7 and table 6.2."""
    text = run("explain", HAN_AND_KAMBER, "--method", "fpgrowth", "--min-count", 2).out
    tree = text.partition("root\n")[2].partition("\n\n")[0].splitlines()
    assert [(len(line) // 2 - 3, line.strip()) for line in tree] == [
        (0, "I2:7"), (1, "I1:4"), (2, "I5:1"), (2, "I4:1"), (2, "I3:2"), (3, "I5:1"), (1, "I4:1"),
        (1, "I3:2"), (0, "I1:2"), (1, "I3:2"),
    ]  # fmt: skip
    steps = wa.explain(HAN_AND_KAMBER, min_count=2, method="fpgrowth")
    assert {step.item: (dict(step.pattern_base), step.tree.lines()) for step in steps} == {
        "I5": ({("I2", "I1"): 1, ("I2", "I1", "I3"): 1}, ["I2:2", "  I1:2"]),
        "I4": ({("I2", "I1"): 1, ("I2",): 1}, ["I2:2"]),
        "I3": ({("I2", "I1"): 2, ("I2",): 2, ("I1",): 2}, ["I2:4", "  I1:2", "I1:2"]),
        "I1": ({("I2",): 4}, ["I2:4"]),
        "I2": ({}, []),
    }


@pytest.mark.parametrize("seed", range(10))
def test_fp_growth_shows_the_miners_itemsets_and_aprioris_rules(seed):
    table = naive.random_table(seed, most_rows=60, most_columns=4)
    options = {"min_count": 2, "max_length": [None, 2][seed % 2], "zero_as_missing": seed % 3 == 0}
    text = str(wa.explain(table, method="fpgrowth", **options))
    listed = "".join(re.findall(r"  frequent itemsets\n((?:    .*\n?)*)", text))
    shown = sorted(
        (sorted(items.split(", ")), int(n)) for items, n in re.findall(r"{(.*)}:(\d+)", listed)
    )
    assert shown == sorted((sorted(s.items), s.count) for s in wa.find_itemsets(table, **options))
    assert text.partition("\nRules")[2] == str(wa.explain(table, **options)).partition("\nRules")[2]


def test_the_limits_of_an_fp_tree():
    with pytest.raises(wa.InputError, match="up to 200 rows"):
        wa.explain([["a"]] * 201, 0.5, method="fpgrowth")
    with pytest.raises(wa.InputError, match="over 5,000 frequent itemsets"):
        wa.explain([range(40)], 0.5, method="fpgrowth")


@pytest.fixture
def counted(write):
    """A table of counts as R writes it, and its expanded rows."""
    cells = list(itertools.product(["1st", "2nd", "Crew"], ["Male", "Female"], ["No", "Yes"]))
    counts = [0, 57, 4, 140, 154, 14, 13, 80, 670, 192, 3, 20]
    lines = [",".join(cell) for cell in cells]
    compact = "".join(f"{at},{line},{n}\n" for at, (line, n) in enumerate(zip(lines, counts), 1))
    expanded = "".join(f"{line}\n" * n for line, n in zip(lines, counts))
    header = "Class,Sex,Survived"
    return write("a/t.csv", f",{header},Freq\n{compact}"), write("b/t.csv", f"{header}\n{expanded}")


@pytest.mark.parametrize(
    "command",
    [
        "-C 0.7",
        "itemsets --min-count 1 --where Sex=Male",
        "rules --min-support 0.1 --min-confidence 0.5 --alpha 0.01 --measures chi_square",
        "best --target survived --holdout 0.3",
        "explain --min-support 0.2",
        "classify --target SURVIVED",
        "discretize",
    ],
)
def test_a_table_of_counts_gives_what_its_rows_do(run, counted, command):
    expected = run(*command.split(), "-t", counted[1]).out
    assert expected.count("\n") > 5
    guessed = run(*command.split(), "-t", counted[0])
    assert "as often as 'Freq' says" in guessed.err
    assert (
        guessed.out
        == run(*command.split(), "-t", counted[0], "--count-column", "Freq").out
        == expected
    )


def test_saved_rules_and_models_meet_a_table_of_counts(run, counted, tmp_path):
    rules = wa.find_rules(counted[0], 0.1, min_confidence=0.5)
    assert list(rules.evaluate(counted[0])) == list(rules.evaluate(counted[1])) == list(rules)
    assert len(wa.train_classifier(counted[0]).predict(counted[0])) == 12
    assert len(wa.load(counted[0], count_column="none")) == 12


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.arff", "@relation r\n@attribute a {x,y}\n@attribute k real\n@data\n{1 3}\n{0 y,1 2}\n"),
        ("t.csv", "a,b,k\n1,0,3\n0,1,2\n"),
        ("t.csv", 'items,k\n"a,b",3\n"b,c",2\n'),
    ],
)
def test_counts_in_other_layouts(write, name, text):
    counts = wa.describe(write(name, text), count_column="k").item_counts
    assert {2, 3} <= {*counts.values()} <= {2, 3, 5}


@pytest.mark.parametrize(
    "text",
    [
        "a,b,count\nx,u,3\nx,u,5\nx,v,2\ny,u,7\ny,v,9\n",  # a cell is measured twice
        "a,b,height\nx,u,3\nx,v,2\ny,u,7\ny,v,9\n",
        "a,b,count\nx,u,3.5\nx,v,2\ny,u,7\ny,v,9\n",
        "a,b,count\nx,u,3\nx,v,2\ny,w,7\ny,s,9\nz,u,4\nt,w,4\n",  # few of the combinations
    ],
)
def test_what_is_no_table_of_counts(write, text):
    assert len(wa.load(write("t.csv", text))) == text.count("\n") - 1


@pytest.mark.parametrize("count", ["2.5", "-1", "", "many"])
def test_a_count_must_be_whole(fails, write, count):
    file = write("t.csv", f"a,b,k\nx,u,3\ny,v,{count}\n")
    assert "line 3" in fails("describe", file, "--count-column", "k")


def test_counts_past_the_budget_and_a_cross_table(fails, write):
    huge = write("t.csv", "a,b,k\nx,u,3\ny,v,1e15\n")
    assert "smaller counts" in fails("describe", huge, "--count-column", "k", status=3)
    assert "a line for each" in fails(
        "describe", write("t.csv", ",coffee,none\ntea,150,50\nnone,650,150\n")
    )


def test_the_measures_that_exercises_compare():
    """Han, Kamber and Pei's games and videos, example 6.9."""
    rules = wa.find_rules(ROOT / "arff/games.csv", 0.4, min_confidence=0.6, target="video=yes")
    figures = [rules.chi_square[0], rules.cosine[0], rules.all_confidence[0]]
    assert figures == pytest.approx([555.6, 4000 / (6000 * 7500) ** 0.5, 4000 / 7500], rel=1e-3)
    assert rules.with_columns(cosine=[7])["cosine"].tolist() == [7]


def test_chi_square_counts_the_known_rows():
    rules = wa.find_rules(ROOT / "arff/survey.csv", 0.1, min_confidence=0, max_length=2)
    assert rules.n_known.min() < rules.n_rows
    table = wa.load(ROOT / "arff/survey.csv")
    frame = pd.DataFrame(naive.cells_of(table))
    rule = next(
        at
        for at, r in enumerate(rules)
        if r.premise[0].startswith("smok") and r.consequence[0].startswith("cough")
    )
    sides = (side[0].split("=") for side in (rules[rule].premise, rules[rule].consequence))
    known = [(frame[column] == label)[frame[column].notna()] for column, label in sides]
    expected = scipy.stats.chi2_contingency(pd.crosstab(*known), correction=False).statistic
    assert rules.chi_square[rule] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        ("-c 0.5", "for a confidence give -C 0.5"),
        ("-c nothing", "there is no column 'nothing'"),
        ("rules --min-support 2", "give --min-count 2"),
        ("best --min-support 300", "give --min-count 300"),
        ("--min-support 0.2", "give -M here, or use the command rules"),
        ("rules -C 0.5", "give --min-confidence here"),
        ("--numRules 5", "give -N here"),
        ("-lowerBoundMinSupport=0.3", "give -M here"),
        ("weka.associations.FPGrowth --numRulesToFind 5", "give -N here"),
        ("rules --min-suport 1", "the nearest is --min-support"),
    ],
)
def test_advice_names_the_cause(fails, command, advice):
    assert advice in fails(*command.split(), "-t", "arff/contact-lenses.arff")


@pytest.mark.parametrize(
    "words",
    [
        ["-N 3 -C 0.8"],
        ["weka.associations.Apriori -N 3 -C 0.8"],
        ["apriori", "-N", "3", "-C", "0.8"],
    ],
)
def test_other_ways_to_ask_for_the_main_job(run, words):
    data = "-t", "arff/contact-lenses.arff"
    assert run(*words, *data) == run("-N", 3, "-C", 0.8, *data)


@pytest.mark.parametrize("job", ["-Z", "weka.associations.FPGrowth"])
def test_a_notice_where_false_is_the_item(run, job):
    data = "-t", "arff/weather.nominal.arff", "--ignore", "outlook,temperature"
    assert "makes 'windy=FALSE'" in run(job, *data).err
    assert "windy=FALSE" not in run(*data).err


@pytest.mark.parametrize("option", ["--target", "-c"])
def test_the_class_of_classify_in_any_case(run, option):
    report = run("classify", "arff/contact-lenses.arff", option, "AGE", "--folds", 0).out
    assert report.startswith("Scorecard for age")
