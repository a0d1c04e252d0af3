"""docs/magics.md says what the code does."""

import re

from evo_jupyter.cli_setup import Exit
from tests.manual.reference import PAGE, regenerated

REFERENCE = PAGE.read_text(encoding="utf-8")


def test_the_generated_parts_are_current():
    assert REFERENCE.count("<!-- generated: ") == 4
    assert regenerated(REFERENCE) == REFERENCE, "Run `python -m tests.manual.reference`."


def test_exit_codes():
    documented = re.findall(r"^\| `(\d+)` \| (\w+)", REFERENCE, re.M)
    assert documented == [(str(code.value), code.name.capitalize()) for code in Exit]
