"""Every Python example in the manual runs, and prints what the manual shows."""

import doctest
import re
from pathlib import Path

import pytest

import games
import marl
import solvers
from tests.optional import require_pettingzoo

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    return re.findall(r"^```(python|pycon)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


@pytest.mark.parametrize("page", list(filter(blocks, PAGES)), ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for language, code in blocks(page):
        if "pettingzoo" in code:  # such examples come last on their page
            require_pettingzoo()
        if language == "python":
            exec(code, names)
        else:
            session = doctest.DocTestParser().get_doctest(code, names, page.name, str(page), 0)
            runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
            assert not runner.run(session, clear_globs=False).failed
            names = session.globs


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("package", [games, solvers, marl], ids=lambda package: package.__name__)
def test_every_public_name_has_a_docstring(package):
    named = {name: getattr(package, name).__doc__ for name in package.__all__}
    assert [name for name, text in named.items() if not text or text.startswith(f"{name}(")] == []
