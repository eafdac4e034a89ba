"""The documentation's examples run, and its reference and architecture match the code."""

import doctest
import re
import shlex
import shutil

import pytest
from conftest import ROOT

import wekapriori as wa
from wekapriori.cli.parser import COMMANDS

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_and_links(page, run, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "arff", tmp_path / "arff")
    monkeypatch.chdir(tmp_path)
    for example in "".join(blocks(page, "console")).split("$ wekapriori ")[1:]:
        command, _, expected = example.partition("\n")
        outcome = run(*shlex.split(command))
        assert (outcome.out + outcome.err).strip("\n") == expected.strip("\n")

    session = doctest.DocTestParser().get_doctest(
        "\n".join(blocks(page, "pycon")), {}, page.name, "", 0
    )
    assert doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(session).failed == 0

    for target in re.findall(r"\]\(([\w./]+)[#)]", page.read_text("utf-8")):
        assert (page.parent / target).exists()


@pytest.mark.parametrize("command", COMMANDS)
def test_every_option_is_documented(run, command):
    reference = (ROOT / "docs/commands.md").read_text("utf-8")
    options = set(re.findall(r"--[a-z-]+", run(*command.split(), "--help").out))
    assert {"--data", "--help"} <= options
    assert [option for option in options if f"`{option}`" not in reference] == []


def test_every_public_name_exists_and_is_documented():
    reference = (ROOT / "docs/library.md").read_text("utf-8")
    assert [name for name in wa.__all__ if getattr(wa, name).__name__ not in reference] == []


def test_ci_runs_the_readmes_test_command():
    assert blocks(ROOT / "README.md", "sh")[0].splitlines()[1] in (ROOT / ".ci/run").read_text()
