"""The examples of the README and the manual run, page by page and in order.

An example is a `python` block, or a block of `%evo` lines. One that cannot run here has a comment
on the line above it, such as `<!-- not run: it needs a server -->`. What a page's examples take
for granted is in `pages.py`.
"""

import re
from pathlib import Path

import pytest

from evo_jupyter import Evo
from tests.manual.pages import variables_for
from tests.notebook.conftest import shell  # noqa: F401

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(
    r"^(?P<not_run><!-- not run: .+ -->\n)?```(?P<language>\w*)\n(?P<code>(?s:.*?))^```$", re.M
)


def examples(page):
    return [
        block["code"]
        for block in BLOCK.finditer(page.read_text(encoding="utf-8"))
        if not block["not_run"] and (block["language"] == "python" or block["code"][:4] == "%evo")
    ]


PAGES = [page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if examples(page)]


@pytest.fixture
def answers(monkeypatch):
    given, ask = [], Evo.ask

    def recorded(*arguments, **options):
        given.append(ask(*arguments, **options))
        return given[-1]

    monkeypatch.setattr(Evo, "ask", recorded)
    return given


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, shell, answers, tmp_path, monkeypatch):  # noqa: F811
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    # An example sets it, and this puts it back afterwards.
    monkeypatch.setenv("EVO_PYTHON", "")
    del shell.user_ns["orders"]
    evo = shell.run_line_magic("evo", "api")
    shell.user_ns.update(variables_for(page.stem, evo), evo=evo)
    for code in examples(page):
        assert not re.search(r"connect\W+(\w+://|\$)", code), "Mark it: it needs a server."
        answers.clear()
        shell.run_cell(code).raise_error()
        unanswered = [a.text for a in answers if a.status != "answered" and a.status not in code]
        assert unanswered == [], code
