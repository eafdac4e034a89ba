"""The HTML page, in a headless browser."""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

import wekapriori as wa

BROWSER = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
HOSTILE = [
    "</script><script>window.owned=1</script>",
    '<img src="x" onerror="window.owned=1">',
    "<!--",
    "$style",
]

pytestmark = pytest.mark.skipif(
    not BROWSER and not os.environ.get("CI"), reason="Chromium is not installed"
)


@pytest.fixture(scope="module")
def browser():
    flags = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=BROWSER, args=flags)
        yield browser
        browser.close()


@pytest.fixture
def show(browser, tmp_path):
    """Open rules as a page. It must raise no error and fetch nothing."""
    page, file, events = browser.new_page(), tmp_path / "rules.html", []
    page.on("request", lambda request: events.append(request.url))
    page.on("pageerror", lambda error: events.append(str(error)))
    page.on("console", lambda message: events.append(message.text))

    def show(rules):
        rules.write(file)
        page.goto(file.as_uri())
        return page

    yield show
    page.close()
    assert events == [file.as_uri()]


def column(page, number):
    return page.locator(f"#rows td:nth-child({number})").all_text_contents()


@pytest.fixture
def rules():
    baskets = [["tea", "teapot"]] * 9 + [["tea", "milk"]] * 2 + [["milk", "oats"]] * 10
    return wa.find_rules(baskets, min_count=1, min_confidence=0, by="lift")


def test_sorting_and_the_settings(show, rules):
    page = show(rules)
    assert "minimum confidence" in page.inner_text("#settings")
    page.click("th:has-text('count')")
    assert column(page, 4) == ["10", "10", "9", "9", "2", "2"]
    page.click("th:has-text('count')")
    assert column(page, 4) == ["2", "2", "9", "9", "10", "10"]
    page.click("th:has-text('conviction')")
    assert column(page, 9)[:2] == ["∞", "∞"]


def test_search_and_filter_by_item(show, rules):
    page = show(rules)
    page.fill("#search", "OATS")
    assert sorted(column(page, 2)) == ["milk", "oats"]
    page.fill("#search", "")
    page.select_option("#item", label="tea")
    page.select_option("#side", "premise")
    assert column(page, 3) == ["teapot", "milk"]


def test_the_plot_and_the_table_are_linked(show, rules):
    page = show(rules)
    page.hover("#rows tr:nth-child(2)")
    assert page.inner_text("#pointed").startswith(str(rules[1]))
    place = page.evaluate("({x: x.place(rules[4].support), y: y.place(rules[4].confidence)})")
    page.click("#plot", position=place)
    assert page.inner_text("#rows .selected td") == "5"


def test_hostile_names_stay_text(show):
    page = show(wa.find_rules([HOSTILE], min_count=1, max_length=2))
    assert set(column(page, 2)) == set(HOSTILE)
    assert page.evaluate("[window.owned, document.images.length]") == [None, 0]


def test_many_rules_are_paged_and_the_limit_is_stated(show):
    page = show(wa.find_rules([range(10)], min_count=1))
    assert "first 20,000 of 57,002 rules" in page.inner_text("#limit")
    page.click("#next")
    assert column(page, 1) == [str(number) for number in range(101, 201)]


def test_no_rules(show, rules):
    assert show(rules[:0]).inner_text("#status") == "No rules"
