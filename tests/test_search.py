"""The compiled search: the same results as Apriori's, and what loading it must not break."""

import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import naive
import numpy as np
import pytest
from conftest import ROOT

import wekapriori as wa

LONG_JOB = """
import numpy as np, wekapriori as wa
marks = np.random.default_rng(0).random((300, 20)) < 0.9
print(len(wa.find_itemsets(marks, 0.3, kind="maximal", progress=print)))
"""


def python(script, *arguments, cwd=ROOT, **environment):
    command, env = [sys.executable, "-c", script, *arguments], os.environ | environment
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def data_for(seed):
    """Tables, dense baskets over several words of a bitmap, and a wide catalogue."""
    rng = np.random.default_rng(seed)
    if seed % 3 == 0:
        return naive.random_table(seed, most_rows=900), 2
    if seed % 3 == 1:
        return wa.load(rng.random((200, 9)) < rng.uniform(0.3, 1.05, 9)), 10
    return wa.load([set((300 * rng.random(5) ** 4).astype(int).tolist()) for _ in range(600)]), 2


def results(data, count, threads):
    options = {"min_count": count, "threads": threads}
    return [
        *(list(wa.find_itemsets(data, kind=k, **options)) for k in ("all", "closed", "maximal")),
        list(wa.find_rules(data, **options)),
        list(wa.find_rules(data, max_consequence=1, **options)),
        list(wa.best_rules(data, **options)),
        str(wa.apriori(data, 30, threads=threads)),
    ]


@pytest.mark.parametrize("seed", range(9))
def test_the_algorithms_agree_in_order_on_any_number_of_threads(seed, force):
    data, count = data_for(seed)
    force("apriori")
    expected = results(data, count, 1)
    force("compiled")
    assert results(data, count, 1) == expected == results(data, count, 3)


def test_the_kernels_stay_within_their_arrays(tmp_path):
    """Two processes fill a new cache at once, with Numba's bounds checks on."""
    script = "import pytest, sys; sys.exit(pytest.main(sys.argv[1:]))"
    arguments = "-n0", "-p", "no:cacheprovider", "tests/test_search.py", "-k"

    def check(tests):
        return python(script, *arguments, tests, NUMBA_BOUNDSCHECK="1", NUMBA_CACHE_DIR=tmp_path)

    with ThreadPoolExecutor() as pool:
        outputs = list(pool.map(check, ["agree_in_order", "long_basket"]))
    assert "9 passed" in outputs[0]
    assert "2 passed" in outputs[1]


@pytest.mark.parametrize("kind", ["closed", "maximal"])
def test_one_long_basket_is_one_condensed_itemset(kind):
    found = wa.find_itemsets([list(range(300))], min_count=1, kind=kind, max_memory="20M")
    assert found.length.tolist() == [300]


def test_the_budget_stops_the_search(force):
    force("compiled", in_tiny_slices=False)
    marks = np.random.default_rng(0).random((100, 30)) < 0.9
    with pytest.raises(wa.MemoryBudgetError, match="a higher support"):
        wa.find_itemsets(marks, 0.1, kind="closed", max_memory="2M")


@pytest.mark.parametrize("command", [[], ["rules"], ["best"], ["itemsets", "--kind", "closed"]])
def test_a_short_command_does_not_import_numba(command):
    script = "import sys, wekapriori.cli as c; c.main(sys.argv[1:]); print('numba' in sys.modules)"
    assert python(script, *command, "-t", "arff/contact-lenses.arff").endswith("False\n")


def test_without_numba_or_a_folder_for_its_cache(tmp_path):
    """A file stands where each folder would be, since permissions do not stop every user."""
    ignored = shutil.ignore_patterns("__pycache__")
    package = shutil.copytree(ROOT / "wekapriori", tmp_path / "wekapriori", ignore=ignored)
    (blocked := package / "mine/depth/__pycache__").touch()
    folders = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], blocked)
    compiled = python(LONG_JOB, cwd=tmp_path, **folders)
    plain = python("import sys; sys.modules['numba'] = None" + LONG_JOB)
    assert "compiling" in compiled
    assert "compiling" not in plain
    assert compiled.split()[-1] == plain.split()[-1] != "0"


@pytest.mark.skipif(os.name != "posix", reason="sends SIGINT")
def test_ctrl_c_stops_a_search_that_would_take_hours():
    script = """
import signal, numpy as np, wekapriori as wa
signal.signal(signal.SIGINT, signal.default_int_handler)
marks = np.random.default_rng(0).random((20_000, 80)) < 0.9
wa.find_itemsets(marks, 0.1, kind="maximal", max_length=10, progress=print)
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-uc", script], **pipes) as child:
        try:
            next(line for line in child.stdout if line.startswith("about"))
            time.sleep(0.1)
            child.send_signal(signal.SIGINT)
            assert "KeyboardInterrupt" in child.communicate(timeout=30)[1]
        finally:
            child.kill()


@pytest.mark.parametrize("algorithm", ["apriori", "compiled"])
def test_constant_columns_get_an_answer_or_are_named(algorithm, force):
    force(algorithm, in_tiny_slices=False)
    baskets = [[f"i{n:02}" for n in range(17)]] * 2
    assert str(wa.apriori(baskets).rules[0]) == "i01 ==> i00"
    with pytest.raises(wa.MemoryBudgetError, match="ignore='i00,i01,"):
        wa.find_rules(baskets, 0.5, max_memory="40M")
    with pytest.raises(wa.MemoryBudgetError, match="at least 128,878,020"):
        wa.find_rules(baskets, 0.5, max_memory="2G")
    with pytest.raises(wa.InputError, match=r"only to tie.*i16"):
        wa.find_rules(baskets, 0.5, min_lift=1)
    assert str(wa.find_rules(baskets, 0.5, top=10)[0]) == "i00 ==> i01"
