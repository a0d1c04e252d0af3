"""The examples of the README and the manual run, page by page and in order.

An example is a `python` block, or an `sh` block of `evo-jupyter` lines. One that cannot run here
has a comment on the line above it, such as `<!-- not run: it needs a server -->`. A quotation
straight after one is its answer. What a page's examples take for granted is in `pages.py`.
"""

import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from evo_jupyter import Evo
from evo_jupyter.cli import main
from tests.manual.pages import variables_for
from tests.notebook.conftest import shell  # noqa: F401

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(
    r"^(?P<not_run><!-- not run: .+ -->\n)?```(?P<language>\w*)\n(?P<code>(?s:.*?))^```$"
    r"(\n\n> (?P<quoted>.+))?",
    re.M,
)


def examples(page):
    return [
        block
        for block in BLOCK.finditer(page.read_text(encoding="utf-8"))
        if not block["not_run"]
        and (block["language"] == "python" or block["code"].startswith("evo-jupyter "))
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


def run_commands(lines):
    for line in lines.splitlines():
        result = CliRunner().invoke(main, shlex.split(line)[1:])
        assert result.exit_code == 0, f"{line}\n{result.output}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, shell, answers, tmp_path, monkeypatch):  # noqa: F811
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    del shell.user_ns["orders"]
    shell.user_ns.update(variables_for(page.stem), evo=shell.run_line_magic("evo", "api"))
    for example in examples(page):
        code = example["code"]
        assert not re.search(r"connect\W+(\w+://|\$)", code), "Mark it: it needs a server."
        answers.clear()
        if example["language"] == "python":
            shell.run_cell(code).raise_error()
        else:
            run_commands(code)
        if example["quoted"]:
            assert answers[-1].text == example["quoted"]
        else:
            declined = [a.text for a in answers if a.status != "answered" and a.status not in code]
            assert declined == [], code
