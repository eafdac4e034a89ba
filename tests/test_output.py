"""No run loses a file, leaves half of one, or lets an item pass for anything but text."""

import errno
import gzip
import io
import json
import os
import pickle
import signal
import subprocess
import sys
from types import SimpleNamespace

import pytest
from conftest import ROOT

import wekapriori as wa
from wekapriori.cli import main

LENSES = ROOT / "arff/contact-lenses.arff"
PROGRAM = f"{sys.executable} -m wekapriori"
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell and signals")


def shell(command, folder):
    return subprocess.run(command, shell=True, cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize(
    "command",
    [
        "-t g?.csv -o g1.csv",
        "-t . -o g2.csv",
        "-t g1.csv -o link.txt",
        "classify -t g1.csv --test g[2].csv --save g2.csv",
        "classify -t g1.csv --save m.json -o ./m.json",
    ],
)
def test_an_output_is_never_an_input_or_another_output(fails, write, monkeypatch, command):
    files = [write(name, "a,b\nx,y\n") for name in ("g1.csv", "g2.csv")]
    monkeypatch.chdir(files[0].parent)
    os.link("g1.csv", "link.txt")
    assert "write to another file" in fails(*command.split())
    assert [file.read_text() for file in files[0].parent.iterdir()] == ["a,b\nx,y\n"] * 3


@posix_only
@pytest.mark.parametrize(
    ("command", "part"),
    [
        ("-t - -o f < f", "is an input"),
        ("-t f >> f", "is an input"),
        ("-t f >&-", "closed"),
        ("-t - <&-", "closed"),
        ("-t f -o loop", "symbolic links"),
    ],
)
def test_what_a_shell_can_do_to_the_streams(write, command, part):
    file = write("f", "a,b\nx,y\n")
    file.with_name("loop").symlink_to("loop")
    done = shell(f"{PROGRAM} {command}", file.parent)
    assert (done.returncode, done.stderr.count("\n"), file.read_text()) == (2, 1, "a,b\nx,y\n")
    assert part in done.stderr


@posix_only
@pytest.mark.parametrize("redirection", ["-o /dev/stdout >> log", "-o /dev/fd/3 3>> log"])
def test_a_log_is_appended_to(write, redirection):
    log = write("log", "before\n")
    shell(f"{PROGRAM} -t {LENSES} {redirection}", log.parent)
    assert log.read_text() == f"before\n{wa.apriori(LENSES)}"


@posix_only
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_leaves_no_draft(tmp_path, name):
    script = (
        "import signal; from wekapriori.write.files import replace_file; "
        f"signal.signal(signal.{name}, signal.SIG_DFL); "  # nohup would have it ignored
        f"replace_file('out', (str(signal.raise_signal(signal.{name})) for _ in 'x'))"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path)
    assert (done.returncode, list(tmp_path.iterdir())) == (-getattr(signal, name), [])


@pytest.mark.parametrize("suffix", ["tex", "feather", "tsv", "docx", "csv.zip"])
def test_a_suffix_never_gets_another_format(run, fails, tmp_path, suffix):
    file = tmp_path / f"r.{suffix}"
    assert "csv, json" in fails("-t", LENSES, "-o", file)
    with pytest.raises(wa.InputError, match="csv, json"):
        wa.apriori(LENSES).rules.write(file)
    assert not file.exists()
    assert run("-t", LENSES, "-o", file, "--format", "csv").status == 0


def test_htm_is_a_page_and_gzip_keeps_the_name(run, tmp_path):
    run("-t", LENSES, "-o", tmp_path / "r.htm.gz")
    packed = (tmp_path / "r.htm.gz").read_bytes()
    assert packed[10:16] == b"r.htm\0"
    assert gzip.decompress(packed).startswith(b"<!DOCTYPE html>")


@pytest.mark.parametrize(
    "command",
    ["itemsets --min-count 1", "rules --min-count 1", "best --target c", "classify --folds 2"],
)
def test_controls_in_items_are_escaped(run, write, command):
    file = write("t.csv", "a,c\n" + '"x\n1 forged",\x1b[2J\x07\nplain,other\n' * 30)
    out = run(*command.split(), "-t", file).out
    assert r"x\n1 forged" in out
    assert not {"\x1b", "\x07"} & set(out)
    assert len(wa.find_rules(file, min_count=1, require=r"a=x\n1 forged")) == 1


def test_every_result_pickles():
    for result in (
        wa.apriori(LENSES, verbose=True, list_itemsets=True),
        wa.apriori(LENSES, class_rules=True),
        wa.find_itemsets(LENSES, 0.2),
        wa.find_rules(LENSES, 0.1, target="contact-lenses"),
        wa.best_rules(ROOT / "arff/iris.arff"),
        wa.train_classifier(LENSES),
        wa.train_classifier(LENSES).evaluate(LENSES),
    ):
        assert str(pickle.loads(pickle.dumps(result))) == str(result)


def test_further_columns_of_any_kind(tmp_path):
    rules = wa.apriori(LENSES).rules[:3]
    more = rules.with_columns(ok=[True, False, True], note=["b", "=1", None], n=[1, None, 3])
    more.write(tmp_path / "r.json")
    records = json.loads((tmp_path / "r.json").read_text())
    assert [(r["ok"], r["note"], r["n"]) for r in records] == [
        (True, "b", 1),
        (False, "=1", None),
        (True, "", 3),
    ]
    more.write(tmp_path / "r.csv")
    assert ",False,'=1,\n" in (tmp_path / "r.csv").read_text()
    assert "False" in repr(more)
    assert more.sort("note").extras["note"].tolist() == ["b", "=1", ""]
    assert more.sort("ok").extras["ok"].tolist() == [True, True, False]
    for wrong in ({"x": [1, 2]}, {"x": 1}, {"lift": [1, 2, 3]}):
        with pytest.raises(wa.InputError, match="column"):
            rules.with_columns(**wrong)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.parametrize("format", ["csv", "xlsx", "png"])
def test_a_full_disk_gets_one_line_and_nothing_is_saved(fails, write, format):
    saved = write("r.json", "older")
    command = ["best", LENSES, "--save", saved, "-o", "/dev/full", "--format", format]
    assert "No space left" in fails(*command)
    assert [file.read_text() for file in saved.parent.iterdir()] == ["older"]


@posix_only
def test_a_workbook_that_outgrows_the_disk_gets_one_line(tmp_path):
    ended = shell(f"ulimit -f 4; {PROGRAM} rules {LENSES} --min-count 1 -o r.xlsx", tmp_path)
    assert (ended.returncode, ended.stderr.count("\n"), os.listdir(tmp_path)) == (2, 1, [])


def test_a_picture_never_has_boxes_for_letters(monkeypatch):
    monkeypatch.setattr("matplotlib.font_manager.findSystemFonts", list)
    with pytest.raises(wa.InputError, match="no installed font has '\u8336'; install"):
        wa.find_rules([["\u8336", "bun"]], 1).plot()


def test_a_closed_pipe_on_windows_is_no_failure(monkeypatch, tmp_path):
    class Closed(io.FileIO):
        def write(self, _):
            raise OSError(errno.EINVAL, "Invalid argument")

    with Closed(tmp_path / "pipe", "w") as pipe:
        monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(pipe))
        monkeypatch.setattr(
            "wekapriori.cli.sys", SimpleNamespace(**vars(sys) | {"platform": "win32"})
        )
        assert main([str(LENSES)]) == 0


def test_the_progress_line_makes_no_lock_between_processes():
    program = (
        "import sys, time; from wekapriori.base.progress import ProgressLine\n"
        "with ProgressLine() as line: line('counting'); time.sleep(1.4)\n"
        "print('tqdm' in sys.modules, 'multiprocessing.synchronize' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "True False\n"
