import json
import os
import shutil
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

from wekapriori.cli import main
from wekapriori.mine.choice import Choice

ROOT = Path(__file__).parents[1]


def assert_holds_all_of(migrated, older_file):
    older = json.loads(older_file.read_text())
    assert older.pop("version") < migrated["version"]
    assert older.pop("reading").items() <= migrated["schema"].items()
    assert older.items() <= migrated.items()


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def run(capsys, monkeypatch):
    """Run the command line in this process, in the project's folder."""
    monkeypatch.chdir(ROOT)

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return Outcome(status, *capsys.readouterr())

    return run


@pytest.fixture
def fails(run):
    """Run a command that must fail with one line and no output, and return that line."""

    def fails(*arguments, status=2):
        outcome = run(*arguments)
        assert (outcome.status, outcome.out, outcome.err.count("\n")) == (status, "", 1), outcome
        return outcome.err

    return fails


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def shop():
    """A log in no order, and a catalogue that lacks its last product."""
    rng = np.random.default_rng(0)
    baskets, ids = rng.integers(1000, 1300, 1500), np.arange(17)
    log = {
        "basket_id": baskets,
        "household_id": baskets % 70,
        "product_id": 100 + rng.choice(18, 1500),
    }
    products = {
        "product_id": 100 + ids,
        "name": ["twin", "twin", *(f"product {n}" for n in ids[2:])],
        "category": [f"c{n % 6}" for n in ids],
        "department": [f"d{n % 3}" for n in ids],
    }
    return pd.DataFrame(log | {"sales": rng.integers(1, 900, 1500) / 100}), pd.DataFrame(products)


@pytest.fixture
def force(monkeypatch):
    """Make all later jobs use one algorithm."""

    def force(algorithm, in_tiny_slices=True):
        def prefers_compiled(self, levels, at_any_cost=False):
            return algorithm == "compiled"

        monkeypatch.setattr(Choice, "prefers_compiled", prefers_compiled)
        if algorithm == "compiled" and in_tiny_slices:
            for name, value in {
                "WORK_PER_SLICE": 300,
                "FOUND_PER_SLICE": 40,
                "FIRST_ROOM": 8,
            }.items():
                monkeypatch.setattr(f"wekapriori.mine.depth._{name}", value)

    return force


@pytest.fixture
def tiny_blocks(monkeypatch):
    """Make small data cross every block boundary, on threads, as large data does."""
    for name, value in {
        "base.threads._SECONDS_BEFORE_THREADS": -1,
        "base.threads._SECONDS_PER_HANDOVER": 0,
        "read.text.chunks.CHUNK_SIZE": 150,
        "mine.count.bitmaps._WORDS_IN_CACHE": 8,
        "mine.count.bitmaps._WORDS_PER_TASK": 200,
        "mine.count.dense._PAIRS_PER_BLOCK": 40,
        "mine.count.dense._WORDS_PER_PROJECTED_ITEM": -(10**6),
        "mine.count.sparse._PAIRS_PER_BLOCK": 300,
        "mine.levels._CANDIDATES_PER_BLOCK": 30,
        "rules.make._RULES_PER_BLOCK": 60,
        "mine.count.rows._OCCURRENCES_PER_BLOCK": 500,
        "recommender.pairs._PAIRS_PER_BLOCK": 200,
        "recommender.ridge._CELLS_PER_BLOCK": 500,
        "results.points._OFFERS_PER_BLOCK": 300,
        "weka.ranking._MARGIN": 4,
        "select.top_k._SPARE_RULES": 2,
        "write.listing._LINES_PER_JOIN": 3,
    }.items():
        monkeypatch.setattr(f"wekapriori.{name}", value)


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    names = ["chromium", "chromium-browser", "google-chrome"]
    if not (path := next(filter(None, map(shutil.which, names)), None)) and not os.environ.get(
        "CI"
    ):
        pytest.skip("Chromium is not installed")
    flags = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=flags)
        yield browser
        browser.close()
