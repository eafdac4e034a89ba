"""The design: its layers, the work that the engine saves, and a library that explains itself."""

import inspect
import pickle
import re
import subprocess
import sys
from pathlib import Path

import arff
import naive
import numpy as np
import pytest
from conftest import ROOT

import wekapriori as wa
from wekapriori.mine.count.dense import DenseCounter

LENSES = ROOT / "arff/contact-lenses.arff"
FUNCTIONS = [wa.apriori, wa.find_itemsets, wa.find_rules, wa.best_rules, wa.train_classifier]


def test_the_layers():
    command = [Path(sys.executable).with_name("lint-imports"), "--no-cache"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@pytest.fixture
def counted(monkeypatch, force):
    """The number of candidates that are counted, by their length."""
    force("apriori")
    sizes, count = np.zeros(20, int), DenseCounter.count

    def spy(self, tree):
        sizes[len(tree)] += len(tree[-1].item)
        return count(self, tree)

    monkeypatch.setattr(DenseCounter, "count", spy)
    return sizes


def test_pruned_candidates_are_not_counted(counted):
    """The merge gives six triples, of which four lack a subset."""
    baskets = ["125", "24", "23", "124", "13", "23", "13", "1235", "123", "5", "4", "125", "24"]
    assert len(wa.find_itemsets(map(list, baskets), min_count=2)) == 13
    assert counted[3] == 2


def test_implied_counts_are_not_counted(counted):
    marks = np.random.default_rng(0).random((200, 2)) < 0.7
    assert len(wa.find_itemsets(marks.repeat(4, axis=1), min_count=2)) == 2**8 - 1
    assert counted[3:].sum() == 0


def test_a_fine_descent_mines_few_of_its_cycles():
    states = []
    result = wa.apriori(
        np.random.default_rng(0).random((5000, 5)) < 0.4, delta=0.001, progress=states.append
    )
    assert result.cycles == 900
    assert sum("level 1:" in state for state in states) < 100


def test_a_small_result_holds_only_itself():
    marks = np.random.default_rng(0).random((300, 14)) < 0.9
    rules = wa.find_rules(marks, 0.1, max_consequence=1)
    assert len(pickle.dumps(rules)) > 10**6
    for few in (rules[:10], wa.find_rules(marks, 0.1, top=10), wa.find_itemsets(marks, 0.1)[-10:]):
        assert len(pickle.dumps(few)) < 4000
    assert rules[:10].premises._store.nbytes < 1000


@pytest.mark.parametrize("seed", range(10))
def test_flat_rules_behave_as_those_in_a_lattice(seed):
    table = naive.random_table(seed)
    rules = wa.find_rules(table, min_count=1, min_confidence=0.5)
    flat = rules.evaluate(table)
    assert list(flat.sort("lift")) == list(rules.sort("lift"))
    assert flat.is_redundant().tolist() == rules.is_redundant().tolist()
    assert flat.premises.contains("a").tolist() == rules.premises.contains("a").tolist()


@pytest.mark.parametrize("seed", range(10))
def test_masks_go_both_ways(seed):
    table = naive.random_table(seed)
    counts = naive.masks(table, 0) | {(-1,) * len(table.columns): len(table)}
    own = wa.Itemsets.from_masks(table, list(counts))
    assert own.count.tolist() == list(counts.values())
    assert list(map(tuple, own.masked().tolist())) == list(counts)
    found = wa.find_itemsets(table, min_count=2)
    assert list(wa.Itemsets.from_masks(table, found.masked())) == list(found)


@pytest.mark.parametrize("masks", [[[0, 0]], [[0.5] * 5], [[3, -1, -1, -1, -1]], [0] * 5])
def test_wrong_masks(masks):
    with pytest.raises(wa.InputError, match="mask"):
        wa.Itemsets.from_masks(LENSES, masks)


@pytest.mark.parametrize("form", [arff.DENSE, arff.DENSE_GEN, arff.LOD, arff.COO])
@pytest.mark.parametrize("encoded", [False, True])
def test_what_liac_arff_loads(write, form, encoded):
    text = "@relation r\n@attribute a {y,x}\n@attribute n real\n@data\n{0 x}\n{1 2.5}\n{0 ?,1 ?}\n"
    decoded = arff.loads(text, encode_nominal=encoded, return_type=form)
    assert naive.cells_of(wa.load(decoded)) == naive.cells_of(wa.load(write("t.arff", text)))


@pytest.mark.parametrize("function", [wa.load, wa.describe, wa.cross_validate, *FUNCTIONS])
def test_help_shows_and_explains_every_keyword(function):
    _, *parameters = inspect.signature(function).parameters.values()
    assert all(p.kind != p.VAR_KEYWORD and p.annotation != p.empty for p in parameters)
    assert [p.name for p in parameters if f"\n{p.name}\n    " not in function.__doc__] == []
    assert {"layout", "where", "threads"} <= {p.name for p in parameters}
    with pytest.raises(TypeError, match="min_suport"):
        function(LENSES, min_suport=0.5)


def test_the_data_can_be_named_without_a_flag(run):
    with_flag = run("rules", "-t", LENSES, "--min-count", 5)
    assert "==>" in with_flag.out
    assert run("rules", LENSES, "--min-count", 5) == with_flag
    assert run("rules", "--min-count", 5, LENSES) == with_flag


@pytest.mark.parametrize("result", [wa.find_rules, wa.find_itemsets, wa.best_rules])
def test_a_result_shows_only_documented_names(result):
    reference = (ROOT / "docs/library.md").read_text("utf-8")
    public = [name for name in dir(result(LENSES, min_count=5)) if not name.startswith("_")]
    assert [name for name in public if not re.search(rf"[`.]{name}\b", reference)] == []


def test_an_error_names_the_keyword_in_python_and_the_flag_on_the_command_line(fails):
    with pytest.raises(wa.InputError, match=r"^`lower_bound` must"):
        wa.apriori(LENSES, lower_bound=10)
    assert ": -M must" in fails("-t", LENSES, "-M", 10)
