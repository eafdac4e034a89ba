"""The command line's manners, its memory budget and its progress."""

import io
import json
import os
import re
import signal
import subprocess
import sys
import threading
import tracemalloc
import weakref

import numpy as np
import pytest
from conftest import ROOT

import wekapriori as wa
from wekapriori.base import budget
from wekapriori.cli import main

LENSES = "arff/contact-lenses.arff"
REPORT = (ROOT / "tests/recorded/contact-lenses.txt").read_text()
PROGRAM = [sys.executable, "-m", "wekapriori"]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and file modes")


@pytest.mark.parametrize(
    "arguments",
    [
        f"-t {LENSES} -N 10 -T 0 -C 0.9 -D 0.05 -U 1.0 -M 0.1 -S -1.0 -c -1",
        f"weka.associations.Apriori -t {LENSES}",
        f"-t {LENSES} -N 3 weka.associations.Apriori -N 10",
        f"--data {LENSES} --num-rules 3 -N 10 --metric confidence --min-metric=0.9",
    ],
)
def test_ways_to_write_the_main_job(run, arguments):
    assert run(*arguments.split()) == (0, REPORT, "")


@pytest.mark.parametrize(
    ("arguments", "part"),
    [
        ("", "-t FILE"),
        ("-N 5", "-t FILE"),
        ("-t nowhere.arff", "nowhere.arff: cannot be read"),
        ("rulse -t x", "'rules'"),
        ("-t @ -X", "unknown option '-X'"),
        ("-t @ -N", "expected one argument"),
        ("-t @ -N ten", "'ten'"),
        ("-t @ -C 90", "for 90% write 0.9"),
        ("-t @ -M 10%", "write 0.1"),
        ("-t @ -C nan", "not nan"),
        ("-t @ -D -0.1", "-D"),
        ("-t @ -D 1e-12", "cycles"),
        ("-t @ -U 0", "-U"),
        ("-t @ -S 5", "-S"),
        ("-t @ -T 4", "-T"),
        ("-t @ -A -T 1", "-A"),
        ("-t @ -A -c 6", "from 1 to 5"),
        ("-t @ --weka 3.7", "3.6, 3.8"),
        ("-t @ --bins 0", "--bins"),
        ("-t @ --threads 0", "--threads"),
        ("-t @ --max-memory lots", "such as 500M"),
        ("-t @ -o nowhere/out.txt", "no such folder"),
        ("-t arff/iris.arff --discretize mdl -c 1", "nominal class"),
        ("itemsets -t @", "--min-support"),
        ("itemsets -t @ --min-support 5", "for 5% write 0.05"),
        ("itemsets -t @ --min-count 2 --kind free", "closed"),
        ("itemsets -t @ --min-count 2 -o out.html", "not html"),
        ("rules -t @ --min-count 2 --target contact-lenses=non", "'contact-lenses=none'"),
        ("rules -t @ --min-count 2 --require age", "one item of a column"),
        ("rules -t @ --min-count 2 --require age=young --target age", "also excluded or a target"),
        ("rules -t @ --min-count 2 --by colour", "lift"),
        ("best -t @ --holdout 1", "one part empty"),
        ("discretize -t arff/letters.basket", "takes a table"),
    ],
)
def test_a_mistake_gets_one_helpful_line(fails, arguments, part):
    assert part in fails(*arguments.replace("@", LENSES).split())


def test_notices_come_only_with_success(run, fails):
    binned, too_few = run("-t", "arff/iris.arff", "-N", 99).err.splitlines()
    assert "'petalwidth' into 10 bins of equal width" in binned
    assert too_few.endswith(
        "of 99 rules down to support 0.1; for more, try a lower -M or a lower -C"
    )
    assert "binned" not in fails("-t", "arff/iris.arff", "-A", "-c", 9)


def test_version_and_exports_of_the_main_job(run):
    assert run("--version") == (0, f"wekapriori {wa.__version__}\n", "")
    assert json.loads(run("-t", LENSES, "--format", "json").out)[0]["premise"] == [
        "tear-prod-rate=reduced"
    ]


def test_a_failed_run_leaves_the_output_alone(run, fails, write, monkeypatch):
    kept = write("out.txt", "precious")
    fails("-t", "nowhere.arff", "-o", kept)
    assert "is an input" in fails("-t", kept, "-o", kept)

    def interrupted(self):
        yield "half"
        raise KeyboardInterrupt

    monkeypatch.setattr(wa.AprioriResult, "pieces", interrupted)
    assert run("-t", LENSES, "-o", kept) == (130, "", "")
    assert [file.read_text() for file in kept.parent.iterdir()] == ["precious"]


@posix_only
def test_replacing_a_file_keeps_its_mode_and_its_links(run, write):
    private = write("private.txt", "old")
    private.chmod(0o600)
    private.with_name("link.txt").symlink_to(private)
    assert run("-t", LENSES, "-o", private.with_name("link.txt")).status == 0
    assert (private.read_text(), private.stat().st_mode & 0o777) == (REPORT, 0o600)


def test_standard_input_and_utf8_output_on_any_console():
    done = subprocess.run(
        [*PROGRAM, "-t", "-"],
        input="a,b\n茶,é\n".encode(),
        capture_output=True,
        env={**os.environ, "PYTHONIOENCODING": "ascii"},
    )
    assert "b=é 1 ==> a=茶 1".encode() in done.stdout


def test_the_main_job_imports_no_extra():
    check = "import sys; from wekapriori.cli import main; main(sys.argv[1:]); print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", check, "-t", ROOT / LENSES], capture_output=True, text=True
    )
    assert "numpy" in done.stdout.split()
    assert not {"pandas", "scipy", "sklearn", "dask", "narwhals", "tqdm"} & set(done.stdout.split())


def test_a_missing_extra_is_named(fails, monkeypatch):
    monkeypatch.setitem(sys.modules, "xlsxwriter", None)
    assert "[excel]" in fails("rules", "-t", LENSES, "--min-count", 3, "--format", "xlsx")


@pytest.fixture
def dense(write):
    """Every subset of a row's 18 items is large: a quarter of a million itemsets."""
    return write("dense.dat", " ".join("abcdefghijklmnopqr") + "\n")


@posix_only
@pytest.mark.parametrize("ending", ["closed pipe", "Ctrl-C"])
def test_ending_early_is_quiet(dense, ending):
    command = [*PROGRAM, "itemsets", "-t", dense, "--min-count", "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.read(100)
        if ending == "Ctrl-C":
            process.send_signal(signal.SIGINT)
            process.stdout.read()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 130 if ending == "Ctrl-C" else 0)


@pytest.mark.parametrize(
    ("command", "part"),
    [
        ("itemsets --min-count 1 --max-memory 5M", "stopped at level"),
        ("rules --min-count 1 --max-memory 60M", "rules would pass"),
        ("-N 100000000 --max-memory 60M", "a lower -N"),
    ],
)
def test_a_job_past_the_budget_is_refused_within_it(fails, dense, command, part):
    tracemalloc.start()
    try:
        assert part in fails(*command.split(), "-t", dense, status=3)
        assert tracemalloc.get_traced_memory()[1] < 75 * 2**20
    finally:
        tracemalloc.stop()


def test_a_hopeless_job_is_refused_before_it_fills_the_budget():
    with pytest.raises(wa.MemoryBudgetError, match="level 4 with 37,881 itemsets"):
        wa.find_itemsets([range(61)], min_count=1, max_memory="100G")
    with pytest.raises(
        wa.MemoryBudgetError, match=r"level 2 with 5,000 itemsets; try `ignore='0,1,"
    ):
        wa.apriori([range(5000)], max_memory="100G")
    assert (
        len(wa.find_itemsets([range(61)], min_count=1, max_length=4, max_memory="200M")) == 559_736
    )


def test_results_keep_their_budget(dense):
    itemsets = wa.find_itemsets(dense, min_count=1, max_memory="40M")
    with pytest.raises(wa.MemoryBudgetError, match="data frame"):
        itemsets.to_pandas()
    assert itemsets[:10].masked().shape == (10, 18)


def test_output_is_the_same_for_any_number_of_threads(tiny_blocks):
    baskets = np.random.default_rng(0).random((300, 9)) < 0.6
    one, many = (wa.find_rules(baskets, 0.05, min_confidence=0.6, threads=k) for k in (1, 5))
    assert list(one) == list(many) != []


def test_progress_is_opt_in_and_only_on_a_terminal(monkeypatch, run):
    states = []
    wa.apriori(ROOT / LENSES, progress=states.append)
    assert states[0].startswith("loading")
    assert "cycle 16, support 0.2, level 3: 6 itemsets" in states

    monkeypatch.setattr("wekapriori.base.progress._QUIET_SECONDS", 0)
    assert run("-t", LENSES).err == ""
    drawn, terminal = threading.Event(), io.StringIO()
    terminal.isatty, terminal.flush = lambda: True, drawn.set
    monkeypatch.setattr(sys, "stderr", terminal)
    monkeypatch.setattr(wa.AprioriResult, "pieces", lambda self: [str(drawn.wait(30))])
    assert main(["-t", LENSES]) == 0
    assert re.fullmatch(r"(\r[a-z][^\r]+)+\r +\r", terminal.getvalue())


def test_options_count_before_wekas_class_name(run):
    assert run("-N", 3, "weka.associations.Apriori", "-t", LENSES) == run("-t", LENSES, "-N", 3)


@pytest.mark.parametrize(
    ("command", "useful", "useless"),
    [
        ("itemsets --min-support 1 --max-memory 5M", "--max-length", "a support"),
        ("rules --min-count 1 --max-memory 60M --top 5 --non-redundant", "-consequence", "--top"),
        ("rules --min-count 1 --max-memory 60M --max-consequence 1", "--top", "-consequence"),
        ("rules --min-count 2 --min-confidence 0", "lower support", "confidence"),
        ("rules --min-count 1 --min-lift 2 --max-length 2", "--min-lift", "support"),
    ],
)
def test_advice_names_only_what_would_help(run, dense, command, useful, useless):
    advice = run(*command.split(), "-t", dense).err.partition("try ")[2]
    assert useful in advice
    assert useless not in advice


def test_a_refusal_keeps_the_notices(fails, write):
    file = write(
        "t.csv", "Title\n" + ",".join("abcdefghijklmnopqrst") + "\n" + ("x," * 19 + "x\n") * 3
    )
    assert "the title 'Title' was left out" in fails("-t", file, "--max-memory", "1M", status=3)


def test_a_look_ahead_never_fails_a_job():
    marks = np.random.default_rng(0).random((10_000, 370)) < 0.9
    marks[:, :4] = True
    result = wa.apriori(marks, delta=0.001, max_memory="200M")
    assert (result.cycles, len(result.rules)) == (1, 10)


def test_a_result_keeps_its_threads_and_a_job_leaves_nothing_behind(tiny_blocks, monkeypatch):
    table = wa.load(ROOT / LENSES)
    before = weakref.getweakrefcount(table)
    rules = wa.find_rules(table, min_count=1, threads=1)
    assert weakref.getweakrefcount(table) == before
    monkeypatch.setattr(threading.Thread, "start", pytest.fail)
    assert len(rules.evaluate(table).non_redundant().sort("lift").p_values()) > 0


@pytest.mark.parametrize(
    ("entry", "file"),
    [("0::/jobs/7/step", "jobs/7/memory.max"), ("4:memory:/a/b", "memory/a/memory.limit_in_bytes")],
)
@pytest.mark.skipif(sys.platform != "linux", reason="control groups are a part of Linux")
def test_the_limit_of_a_nested_control_group_binds(write, tmp_path, monkeypatch, entry, file):
    (tmp_path / file).parent.mkdir(parents=True)
    write(file, f"{10 * 2**20}\n")
    monkeypatch.setattr(budget, "_PROCESS_GROUPS", write("cgroup", f"{entry}\n"))
    monkeypatch.setattr(budget, "_GROUP_ROOT", tmp_path)
    monkeypatch.setattr(budget, "machine_memory", budget.machine_memory.__wrapped__)
    with pytest.raises(wa.MemoryBudgetError, match="budget of 6 MB"):
        wa.find_itemsets([range(20)], min_count=1)
