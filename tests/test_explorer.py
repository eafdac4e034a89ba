"""The Explorer, as a process of its own, in a headless browser."""

import contextlib
import http.client
import io
import re
import shlex
import subprocess
import sys
from urllib.parse import urlsplit

import numpy as np
import pytest
from conftest import ROOT
from playwright.sync_api import expect
from python_calamine import CalamineWorkbook

LENSES = ROOT / "arff/contact-lenses.arff"
_SMALL_LIMIT = """
import sys, wekapriori.cli, wekapriori.explorer.forms as forms
forms.MOST_MEGABYTES = 2
sys.exit(wekapriori.cli.main(["explore", "--no-browser"]))
"""
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def address():
    command = [sys.executable, "-c", _SMALL_LIMIT]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+/", server.stderr.readline())[0]
        finally:
            server.terminate()
        assert "Traceback" not in server.stderr.read()


@pytest.fixture
def page(browser, address):
    """It must raise no error, and ask for nothing but our own address."""
    page, hosts, errors = browser.new_page(), set(), []
    page.on("request", lambda request: hosts.add(urlsplit(request.url).netloc))
    page.on("websocket", lambda socket: hosts.add(urlsplit(socket.url).netloc))
    page.on("pageerror", lambda event: errors.append(event))
    page.goto(address)
    expect(page.locator("#data")).to_contain_text("Start with some data")
    yield page
    page.close()
    assert (hosts, errors) == ({urlsplit(address).netloc}, [])


def drop(page, path, said="Read "):
    files = page.evaluate_handle(
        "([name, text]) => "
        "{ const d = new DataTransfer(); d.items.add(new File([text], name)); return d; }",
        [path.name, path.read_text()],
    )
    page.locator(".input-group:has(#upload)").dispatch_event("drop", {"dataTransfer": files})
    expect(page.locator("#data")).to_contain_text(said)


def start(page, tab, **fields):
    page.get_by_role("tab", name=tab).click()
    for id, value in fields.items():
        page.fill(f"#{id}", value)
    page.locator("button:visible", has_text="Start").click()


def test_from_a_dropped_arff_file_to_wekas_report(page, run, monkeypatch):
    drop(page, LENSES)
    expect(page.locator(".charts")).to_contain_text("hypermetrope")
    start(page, "Associate")
    expect(page.locator("#report")).to_contain_text("Best rules found")
    first = page.text_content("#report")
    assert first == run("-t", LENSES).out

    page.get_by_role("tab", name="Data").click()
    page.get_by_label("age", exact=True).check()
    start(page, "Associate", apriori_num_rules="3")
    expect(page.locator(".command")).to_contain_text("--ignore age -C 0.9 -N 3")
    monkeypatch.chdir(LENSES.parent)
    assert page.text_content("#report") == run(*shlex.split(page.inner_text(".command"))[1:]).out
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(page.inner_text(".python"))
    assert printed.getvalue() == page.text_content("#report") + "\n"

    page.select_option("#associate_runs", index=1)
    expect(page.locator(".command")).to_have_text("wekapriori -t contact-lenses.arff -C 0.9")
    with page.expect_download() as download:
        page.get_by_text("Download report").click()
    assert download.value.path().read_text() == first


def test_from_a_till_export_to_a_workbook(page):
    drop(page, ROOT / "arff/till.csv")
    page.get_by_text("How to read it").click()
    page.fill("#read_where", "quantity>0")
    expect(page.locator("#data")).to_contain_text("118 baskets")
    start(page, "Findings")
    expect(page.frame_locator("iframe").locator("#sentences")).to_contain_text("scone and tea")
    with page.expect_download() as download:
        page.get_by_text("Download workbook").click()
    book = CalamineWorkbook.from_filelike(io.BytesIO(download.value.path().read_bytes()))
    assert book.get_sheet_by_name("Rules", load_merged_cells=False).to_python()[1][:2] == [
        "scone, tea",
        "jam",
    ]


def test_a_pasted_exercise_with_fpgrowth_and_step_by_step(page, run, write):
    text = "T1: a, b\nT2: a, b, c\nT3: a, c\nT4: b"
    page.fill("#exercise", text)
    page.get_by_text("Use this text").click()
    expect(page.locator("#data")).to_contain_text("4 baskets")
    options = "weka.associations.FPGrowth -P 2 -I -1 -N 10 -T 0 -C 0.6 -D 0.05 -U 1.0 -M 0.1"
    start(page, "Associate", option_string=options)
    expect(page.locator("#report")).to_contain_text("FPGrowth found")
    assert page.text_content("#report") == run(*options.split(), "-t", write("e.txt", text)).out
    page.get_by_label("Step by step").check()
    start(page, "Associate")
    expect(page.locator("#report")).to_contain_text("Pass 2")


def test_a_question_becomes_a_choice(page, write):
    rng = np.random.default_rng(0)
    lines = (f"{n // 4},p{rng.integers(12)},s{rng.integers(15)}\n" for n in range(200))
    drop(page, write("log.csv", "order,product,sku\n" + "".join(lines)), "several ways")
    page.get_by_role("button", name="Item column: sku").click()
    expect(page.locator("#data")).to_contain_text("50 baskets of 15 items")


def test_errors_stand_in_place_and_no_field_reaches_a_path(page, tmp_path):
    page.select_option("#sample", "iris.arff")
    start(page, "Associate", apriori_lower_bound="10")
    expect(page.get_by_role("alert")).to_contain_text("\u201clowerBoundMinSupport\u201d must be")
    assert page.input_value("#apriori_lower_bound") == "10"
    for flag in ("-o", "-t", "--save", "--join", "--cluster", "--help"):
        start(page, "Associate", option_string=f"-N 3 {flag} {tmp_path / 'x'}")
        expect(page.get_by_role("alert")).to_contain_text(f"'{flag}' in the option string is no")
    assert not [*tmp_path.iterdir()]


def test_users_text_stays_text(page, write):
    name = "<b>x</b> **y** [z](z)"
    drop(page, write("<i>.csv", f"{name},other\n" + f"{name}!,v\n" * 3))
    expect(page.locator("#ignore")).to_contain_text(name)
    start(page, "Associate")
    expect(page.locator("#report")).to_contain_text(name)
    assert page.locator(".tab :is(b, i, strong, a[href=z])").count() == page.locator("a i").count()


def test_a_long_run_shows_progress_and_stops(page, write):
    cells = np.random.default_rng(0).choice(["left", "right"], (1500, 180))
    drop(page, write("wide.csv", "\n".join(map(",".join, [[f"c{n}" for n in range(180)], *cells]))))
    start(page, "Associate", apriori_lower_bound="0.05")
    expect(page.locator("#associate_progress")).to_contain_text("cycle")
    page.locator("#associate_stop").click()
    expect(page.get_by_role("alert")).to_have_text("The run was stopped.")


def test_too_large_a_file_is_refused(page, write):
    page.set_input_files("#upload", write("big.csv", "a,b\n" * 600_000))
    expect(page.locator("#upload_progress")).to_contain_text("Over 2 MB")


@pytest.mark.parametrize("header", ["Host", "Origin"])
def test_a_request_for_another_site_is_refused(address, header):
    with contextlib.closing(http.client.HTTPConnection(urlsplit(address).netloc)) as connection:
        connection.request("GET", "/", headers={header: "other.invalid"})
        assert connection.getresponse().status == 403


def test_the_samples_are_those_of_the_project():
    samples = [*(ROOT / "wekapriori/explorer/samples").iterdir()]
    assert [s.read_bytes() for s in samples] == [
        (ROOT / "arff" / s.name).read_bytes() for s in samples
    ]


def test_what_stops_it_from_starting(fails, address, monkeypatch):
    assert "no such file" in fails("explore", "nothing.csv")
    assert "try another --port" in fails("explore", "--port", urlsplit(address).port)
    monkeypatch.setitem(sys.modules, "shiny", None)
    assert "the extra 'app'" in fails("explore")


def test_a_pasted_table_of_counts_and_the_fields_that_go_with_others(page):
    page.fill("#exercise", (ROOT / "arff/games.csv").read_text())
    page.get_by_text("Use this text").click()
    expect(page.locator("#data")).to_contain_text("a table of 10,000 rows")
    page.get_by_role("tab", name="Associate").click()
    page.select_option("#apriori_weka", "3.8")
    start(page, "Associate", option_string="Scheme: Apriori -N 2 -C 0.5")
    expect(page.locator("#report")).to_contain_text("lift:")
    page.get_by_label("Step by step").check()
    start(page, "Associate", explain_min_count="3000")
    expect(page.locator("#report")).to_contain_text("if 3,000 of the 10,000 rows")
