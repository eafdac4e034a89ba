"""The main job against recorded Weka output, and where it departs from Weka on purpose."""

import gzip
import json
import re

import pytest
from conftest import ROOT
from record_weka import table_text

import wekapriori as wa

CASES = [
    pytest.param(version, json.loads(line), id=f"{version}-{number}")
    for version in ("3.6", "3.8")
    for number, line in enumerate(
        gzip.decompress(
            (ROOT / f"tests/recorded/weka-{version}.jsonl.gz").read_bytes()
        ).splitlines()
    )
]
SUPPORT = re.compile(r"Minimum support: ([\d.]+) \((\d+) instances\)")


def replay(run, write, version, case):
    data = write("table.arff", table_text(case["table"]))
    binning = ["--discretize", case["discretize"], "--bins", case["bins"]]
    ours, wekas = run("-t", data, *case["flags"], *binning, "--weka", version).out, case["stdout"]
    if "-A" in case["flags"]:  # Weka hides a report that has only one-item rules
        reports = re.split(r"(?=\nApriori\n)", ours)
        ours = (
            "".join(r for r in reports if "L(2)" in r) or "\nNo large itemsets and rules found!\n\n"
        )
    assert SUPPORT.sub("", ours) == SUPPORT.sub("", wekas)
    return SUPPORT.findall(ours), SUPPORT.findall(wekas)


@pytest.mark.parametrize(("version", "case"), CASES)
def test_report_is_wekas(run, write, version, case):
    ours, wekas = replay(run, write, version, case)
    delta = float(case["flags"][case["flags"].index("-D") + 1])
    for (support, count), (wekas_support, wekas_count) in zip(ours, wekas):
        # Weka's header is too high after a last step that was cut short, or by a drifting row.
        assert 0 <= float(wekas_support) - float(support) <= delta + 0.01
        assert support != wekas_support or int(wekas_count) - int(count) in (0, 1) or delta == 0.01
    assert [s for s, _ in ours[:-1]] == [s for s, _ in wekas[:-1]]


@pytest.mark.parametrize(("version", "case"), CASES[::7])
def test_report_does_not_depend_on_blocks(run, write, tiny_blocks, version, case):
    replay(run, write, version, case)


def test_contact_lenses_from_the_library():
    result = wa.apriori(wa.load(ROOT / "arff/contact-lenses.arff"), num_rules=10, min_metric=0.9)
    assert str(result) == (ROOT / "tests/recorded/contact-lenses.txt").read_text()
    assert (result.min_support, result.cycles, len(result.itemsets)) == (0.2, 16, 11 + 21 + 6)
    assert str(result.rules[0]) == "tear-prod-rate=reduced ==> contact-lenses=none"


@pytest.fixture
def table(write):
    """`xy` is the row x,y of columns a and b."""

    def table(*rows):
        declared = "".join(f"@attribute {name} {{x,y}}\n" for name in "abcd"[: len(rows[0])])
        return write("t.arff", f"@relation t\n{declared}@data\n" + "\n".join(map(",".join, rows)))

    return table


@pytest.mark.parametrize(
    ("rows", "flags", "expected"),
    [
        (["xx"] * 3 + ["yy"], "-D 0.3 -M 0.6 -N 2", "Minimum support: 0.7 (3 instances)"),
        (["xx"] * 9 + ["yy"], "-N 4", "Minimum support: 0.15 (1 instances)"),
        (["xxx"] * 7 + ["yyy"] * 93, "-A -M 0.07", "a=x 7 ==> c=x 7"),
        (["xx"] * 3 + ["yy"], "-A", " 1. a=x 3 ==> b=x 3    conf:(1)"),
        (["xx"] * 3 + ["yy"], "-A -c first", " 1. b=x 3 ==> a=x 3"),
        (["xx"] * 3 + ["yy"], "-U 0.5", " 1. b=y 1 ==> a=y 1"),
        (["xxx"] * 3 + ["yyy"], "-A -S 0.01", "Best rules found:\n\n\n"),
        (["xxx"] * 3 + ["yyy"], "-A -Z", " 1. a=y 1 ==> c=y 1"),
        (["?xxx", "?xxx", "?yyy"], "-A -R -c 2", " 1. c=x 2 ==> b=x 2"),
        (["xx?", "xx?", "yy?"], "-A -R", " 1. a=x 2 ==> b=x 2"),
        (["xx"] * 3 + ["yy"], "-D 0", "No large itemsets and rules found!"),
        (["xx"] * 3 + ["yy"], "-N 0 -D 0.3", "Number of cycles performed: 1\n"),
        (["xxx"] * 3 + ["yyy"], "-A -N 2147483647", "Number of cycles performed: 1\n"),
        (["xx"] * 3 + ["yy"], "-N 1 -B {}", "\n1{b=x{3{a=x{3{1{1.33{0.19{0{0.75\n"),
    ],
)
def test_where_weka_is_wrong_or_odd(run, table, rows, flags, expected):
    assert expected in run("-t", table(*rows), *flags.split()).out


def test_a_removed_class_is_an_error(fails, table):
    assert "-R removes the class" in fails("-t", table("?xx", "?yy"), "-A", "-R", "-c", 1)


def test_bin_labels_get_the_decimals_that_tell_them_apart(run, write):
    out = run("discretize", "-t", write("t.csv", "a\n0\n0.000001\n")).out
    assert "(0.0000003-0.0000004]" in out


def test_mdl_leaves_out_rows_without_a_class(run, write):
    data = write("t.csv", "a,c\n1,x\n2,x\n3,y\n4,y\n5,?\n")
    out = run("discretize", "-t", data, "--discretize", "mdl").out
    assert out.endswith("'\\'(2.5-inf)\\'',?\n")


@pytest.mark.parametrize("delta", [0.001, 0.013])
def test_looking_ahead_counts_the_same_cycles_as_mining_each(delta):
    data = wa.load(ROOT / "arff/iris.arff")
    quick, stepwise = (wa.apriori(data, 5, delta=delta, verbose=v) for v in (False, True))
    assert str(stepwise).endswith(str(quick))
    assert quick.cycles > 50
