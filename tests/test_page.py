"""The HTML page, in a headless browser."""

import re

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT

import wekapriori as wa

HOSTILE = [
    "</script><script>window.owned=1</script>",
    '<img src="x" onerror="window.owned=1">',
    "<!--",
    "$style",
]


@pytest.fixture
def show(browser, tmp_path):
    """Open rules as a page. It must raise no error and fetch nothing."""
    page, file, events = browser.new_page(), tmp_path / "rules.html", []
    page.set_default_timeout(15_000)
    page.on("request", lambda request: events.append(request.url))
    page.on("pageerror", lambda error: events.append(str(error)))
    page.on("console", lambda message: events.append(message.text))

    def show(rules):
        rules.write(file)
        page.goto(file.as_uri())
        return page

    yield show
    page.close()
    assert set(events) == {file.as_uri()}


def column(page, name):
    heads = page.locator("#heads th").all_text_contents()
    return page.locator(f"#rows td:nth-child({heads.index(name) + 1})").all_text_contents()


def selected(page):
    return page.locator("#rows .selected td:first-child").all_text_contents()


def fits(page, selector):
    boxes = page.locator(selector).evaluate_all(
        "all => all.map(e => e.getBoundingClientRect().right)"
    )
    return max(boxes) <= page.viewport_size["width"]


@pytest.fixture
def rules():
    baskets = [["tea", "teapot"]] * 9 + [["tea", "milk"]] * 2 + [["milk", "oats"]] * 10
    return wa.find_rules(baskets, min_count=1, min_confidence=0, by="lift")


def test_sorting_and_the_settings(show, rules):
    page = show(rules)
    assert "minimum confidence" in page.inner_text("#settings")
    page.click("th:has-text('count')")
    assert column(page, "count") == ["10", "10", "9", "9", "2", "2"]
    page.click("th:has-text('count')")
    assert column(page, "count") == ["2", "2", "9", "9", "10", "10"]
    page.click("th:has-text('conviction')")
    assert column(page, "conviction")[:2] == ["∞", "∞"]


def test_search_and_the_item_both_heed_the_side(show, rules):
    page = show(rules)
    page.fill("#search", "OATS")
    assert sorted(column(page, "premise")) == ["milk", "oats"]
    page.select_option("#side", "consequence")
    assert column(page, "premise") == ["milk"]
    page.click("#clear")
    page.select_option("#item", label="tea")
    page.select_option("#side", "premise")
    assert column(page, "consequence") == ["teapot", "milk"]


def test_limits_and_the_download(show, tmp_path):
    rules = wa.find_rules(
        [["=a", "b, c", "d"]] * 3 + [["d", "=a"], ["d"]], min_count=1, min_confidence=0
    )
    page = show(rules)
    page.click("summary")
    page.get_by_label("min confidence").fill("0.7")
    page.get_by_label("max count").fill("3")
    with page.expect_download() as download:
        page.click("#download")
    rules[(rules.confidence >= 0.7) & (rules.count <= 3)].write(tmp_path / "own.csv")
    assert (
        pd.read_csv(download.value.path(), dtype={"lift": float})
        .astype(object)
        .equals(pd.read_csv(tmp_path / "own.csv").astype(object))
    )
    assert "=a, b, c" in column(page, "premise")


def test_filters_hold_after_leaving_and_coming_back(show, rules):
    page = show(rules)
    page.fill("#search", "oats")
    page.click("summary")
    page.get_by_label("min confidence").fill("0.9")
    page.goto("about:blank")
    page.go_back()
    assert (page.input_value("#search"), column(page, "premise")) == ("oats", ["oats"])


def test_a_dot_gives_the_rule_that_shows_and_lists_the_rest(show):
    baskets = [["a", "common"]] * 5 + [["b", "rare"]] * 5 + [["common"]] * 30 + [["rare"]]
    rules = wa.find_rules(baskets, min_count=5, min_confidence=0)
    page = show(rules)
    at = [str(rule) for rule in rules].index("b ==> rare")
    page.click("#plot", position=page.evaluate(f"({{x: x.of({at}), y: y.of({at})}})"))
    assert selected(page) == [str(at + 1)]
    page.click("#same-point")
    assert column(page, "premise") == ["a", "b"]


def test_one_selection_survives_sorting_but_not_a_filter(show, rules):
    page = show(rules)
    page.click("#rows tr:nth-child(2) td:first-child")
    page.hover("#rows tr:nth-child(5)")
    page.click("th:has-text('count')")
    assert selected(page) == ["2"]
    assert page.inner_text("#pointed").startswith(rules.sentences()[1])
    page.fill("#search", "oats")
    assert (selected(page), page.inner_text("#pointed")[:5]) == ([], "Click")


def test_the_keyboard_and_the_graph_select_too(show, rules):
    page = show(rules)
    page.focus("#plot")
    for _ in range(3):
        page.keyboard.press("ArrowRight")
    assert selected(page) == ["3"]
    page.select_option("#picture", "graph")
    page.locator("#graph circle", has_text=rules.sentences()[4]).click()
    assert selected(page) == ["5"]


def test_a_shortlist_fits_a_laptop_and_paper_and_explains_itself(show):
    shortlist = wa.best_rules(ROOT / "arff/iris.arff", target="class", holdout=0.3)
    page = show(shortlist)
    assert page.locator(".sentence").all_text_contents() == shortlist.sentences()
    assert column(page, "applies to") == list(map(str, shortlist.premise_count))
    assert {"premise", "consequence", "holdout confidence"} <= {
        *page.locator("dt").all_inner_texts()
    }
    assert re.search(r"Held out, \d+% \(\d+ of \d+\): confirmed", page.inner_text(".sentence"))
    for media, width in (("screen", 1366), ("print", 720)):
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 768})
        assert fits(page, "th")


@pytest.mark.parametrize("width", [390, 1366])
def test_a_long_name_leaves_the_figures_in_view(show, width):
    page = show(wa.find_rules([["x" * 200, *range(6)]], min_count=1))
    page.set_viewport_size({"width": width, "height": 700})
    assert fits(page, "td, select")


def test_headings_stay_in_view(show):
    page = show(wa.find_rules([range(6)], min_count=1))
    page.locator("#rows tr").nth(80).scroll_into_view_if_needed()
    assert page.locator("#heads").bounding_box()["y"] == pytest.approx(0, abs=2)


def test_numbers_are_rounded_as_in_the_terminal(show):
    baskets = [["a", "b"]] * 13 + [["a"]] * 3 + [["c", "d"]] * 3 + [["c"]] * 13 + [[]] * 2016
    rules = wa.find_rules(baskets, min_count=1, min_confidence=0)
    page = show(rules)
    for at, name in enumerate(["count", "support", "confidence", "lift", "leverage"]):
        assert column(page, name) == [line.split()[at] for line in repr(rules).splitlines()[2:]]
    assert "0.812" in column(page, "confidence")


def test_hostile_names_stay_text(show):
    page = show(wa.find_rules([HOSTILE], min_count=1, max_length=2))
    assert set(column(page, "premise")) == set(HOSTILE)
    assert page.evaluate("[window.owned, document.images.length]") == [None, 0]


def test_many_rules_are_paged(show):
    page = show(wa.find_rules([range(10)], min_count=1))
    page.click("#next")
    assert page.inner_text("#status") == "101\u2013200 of 57,002 rules"
    assert column(page, "#") == [str(number) for number in range(101, 201)]


def test_a_cut_page_says_what_it_covers(show, rules, monkeypatch):
    monkeypatch.setattr("wekapriori.write.html.MAX_RULES", 4)
    page = show(rules)
    assert page.inner_text("#status").endswith("among the first 4 of 6")
    page.fill("#search", "nothing")
    assert page.inner_text("#status").endswith("among the first 4 of 6")


def test_no_rules(show, rules):
    assert "Try a lower support" in show(rules[:0]).inner_text("#status")


@pytest.fixture
def groceries():
    """Yogurt goes with fruit in many baskets, and with rare things in a few."""
    rng = np.random.default_rng(0)
    baskets = [[f"item {n}" for n in rng.choice(25, 3)] for _ in range(600)]
    for basket in baskets[:120]:
        basket += ["yogurt", *["fruit"] * (rng.random() < 0.7)]
    return wa.find_rules(baskets, min_count=3, min_confidence=0.3, by="confidence")


@pytest.mark.parametrize("width", [390, 1366])
def test_the_graph_puts_the_chosen_item_at_the_centre(show, groceries, width):
    page = show(groceries)
    page.set_viewport_size({"width": width, "height": 768})
    page.select_option("#item", label="yogurt")
    page.select_option("#picture", "graph")
    hub, names = page.locator("#graph .hub").bounding_box(), page.locator("#graph .name")
    assert names.all_text_contents()[:2] == ["yogurt", "fruit"]
    assert hub["x"] < names.first.bounding_box()["x"] < hub["x"] + hub["width"]
    assert page.locator("#graph").bounding_box()["width"] > min(width, 960) - 40
    assert (
        page.locator("#graph line[marker-end]").count()
        == page.locator("#graph circle").count()
        <= 10
    )
    assert "listed rules" in page.inner_text("#graph-title") and fits(page, "#graph text")
    names.nth(1).click()
    assert (page.input_value("#item"), names.first.text_content()) == ("fruit", "fruit")


def test_long_labels_are_wrapped_and_stay_apart(show):
    names = [
        f"the status of the checking account{sign}no account at this bank" for sign in ("=", "!=")
    ]
    rules = wa.find_rules([[name, "bad"] for name in names] + [["good"]], min_count=1)
    page = show(rules)
    page.select_option("#picture", "graph")
    assert sorted(page.locator("#graph .name").all_text_contents()) == sorted(["bad", *names])
    assert page.locator("#graph .name tspan").count() > 3
    axes = rules.plot()
    assert {*names} <= {text.get_text().replace("\n", " ") for text in axes.texts}


def test_selecting_sorting_and_escape(show, groceries):
    page = show(groceries)
    page.set_viewport_size({"width": 1366, "height": 768})
    listed = page.inner_text("#status")
    page.click("#rows tr:first-child .item")
    assert (selected(page), page.inner_text("#status")) == (["1"], listed)
    page.click("th:has-text('confidence')")
    page.click("th:has-text('confidence')")
    assert page.inner_text("#status") == listed
    page.keyboard.press("Escape")
    assert page.inner_text("#pointed").startswith("Click")
    page.click("#plot", position=page.evaluate("({x: x.of(90), y: y.of(90)})"))
    assert 0 < page.locator("#rows .selected").bounding_box()["y"] < 768


def test_an_item_alone_as_the_consequence_and_what_a_print_covers(show, write):
    log = write(
        "t.csv", "basket,item,n\n" + "".join(f"{b},{i},1\n" for b in range(9) for i in "abc")
    )
    rules = wa.find_rules(log, basket="basket", item="item", where="n>0", min_count=1)
    page = show(rules)
    page.select_option("#item", label="a")
    page.select_option("#side", "alone")
    page.click("summary")
    page.get_by_label("min lift").fill("1")
    page.emulate_media(media="print")
    assert column(page, "consequence") == ["a"] * 3
    assert (
        page.inner_text("#filters")
        == "Only the rules with a alone as the consequence; lift at least 1."
    )
    assert page.locator("#settings dd").all_inner_texts()[:2] == ["t.csv", "n>0"]
    assert page.evaluate("getComputedStyle(document.querySelector('thead')).position") == "static"

    page = show(rules.compare(log, where="n=1"))
    settings = dict(
        zip(*(page.locator(f"#settings {tag}").all_inner_texts() for tag in ("dt", "dd")))
    )
    assert (settings["where"], settings["old where"]) == ("n=1", "n>0")
    assert "own data it was 100%" in page.inner_text(".sentence")


def test_arabic_names_keep_their_place_and_survive_the_download(show):
    tea, milk = "\u0634\u0627\u064a", "\u062d\u0644\u064a\u0628"
    page = show(wa.find_rules([[tea, milk]] * 2, min_count=1, target=milk))
    first, second = (name.bounding_box()["x"] for name in page.locator(".sentence bdi").all())
    assert first < second
    with page.expect_download() as download:
        page.click("#download")
    assert download.value.path().read_bytes().startswith(b"\xef\xbb\xbfpremise")


def test_filters_are_kept_by_name_when_the_file_is_made_again(show, rules, tmp_path):
    page = show(rules)
    page.select_option("#item", label="oats")
    wa.find_rules([["apple", "banana"], ["oats", "rye"]], min_count=1).write(
        tmp_path / "rules.html"
    )
    page.reload()
    assert (page.input_value("#item"), sorted(column(page, "premise"))) == ("oats", ["oats", "rye"])


def test_the_conviction_of_wekas_report_is_explained(show):
    page = show(wa.apriori(ROOT / "arff/contact-lenses.arff", weka="3.8").rules)
    assert "Weka's report adds 1" in page.inner_text("#settings")
