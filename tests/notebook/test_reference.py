"""docs/magics.md says what the code does."""

import re
from pathlib import Path

import click
import pytest

from evo_jupyter.cli import Exit, main
from evo_jupyter.notebook.verbs import CELL_USAGE, VERBS

REFERENCE = (Path(__file__).parents[2] / "docs" / "magics.md").read_text(encoding="utf-8")


def rows(heading):
    section = re.search(rf"^#+ {heading}\n(.*?)(?=^#|\Z)", REFERENCE, re.MULTILINE | re.DOTALL)
    return re.findall(r"^\| `(.+?)` \| (.+) \|$", section[1], re.MULTILINE)


def test_verbs():
    assert rows("Verbs") == [(verb.usage, verb.summary) for verb in VERBS.values()]


def test_cell_magic():
    assert CELL_USAGE in REFERENCE


@pytest.mark.parametrize("name", main.commands)
def test_command_options(name):
    options = [option for option in main.commands[name].params if isinstance(option, click.Option)]
    assert [usage for usage, _ in rows(f"`evo-jupyter {name}`")] == [
        f"{', '.join(option.opts + option.secondary_opts)} {option.metavar or ''}".strip()
        for option in options
    ]


def test_exit_codes():
    documented = [(int(code), meaning.split(":")[0]) for code, meaning in rows("Exit codes")]
    assert documented == [(code, code.name.capitalize()) for code in Exit]
