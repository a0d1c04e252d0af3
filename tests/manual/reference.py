"""Rewrites the generated parts of docs/magics.md: `python -m tests.manual.reference`."""

import inspect
import re
from collections import defaultdict
from pathlib import Path

import click

from evo_jupyter import Evo
from evo_jupyter.cli import main
from evo_jupyter.notebook.verbs import CELL_USAGE, VERBS

PAGE = Path(__file__).parents[2] / "docs" / "magics.md"
_GENERATED = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.S)
_METHODS_WITH_NO_VERB = ("settle", "mark_wrong", "use_model", "use_attachment", "close")
_NOTEBOOK_WIRING = ("self", "progress", "running_cell")


def regenerated(page):
    parts = {"cell": _cell, "verbs": _verbs, "methods": _methods, "commands": _commands}
    return _GENERATED.sub(lambda part: f"{part[1]}{parts[part[2]]()}\n{part[3]}", page)


def _cell():
    return f"```text\n{CELL_USAGE}\n```"


def _verbs():
    rows = [(f"`{verb.usage}`", verb.summary) for verb in VERBS.values()]
    return _table(("Line", "Effect"), rows)


def _methods():
    names = [*(verb for verb in VERBS if hasattr(Evo, verb)), *_METHODS_WITH_NO_VERB]
    calls = [f"evo.{name}{_parameters(getattr(Evo, name))}" for name in names]
    return "\n".join(["```text", f"Evo{_parameters(Evo)}", *calls, "```"])


def _parameters(function):
    return inspect.Signature(
        [
            parameter.replace(annotation=parameter.empty)
            for name, parameter in inspect.signature(function).parameters.items()
            if name not in _NOTEBOOK_WIRING
        ]
    )


def _commands():
    commands, takers = [], defaultdict(list)
    for name, command in main.commands.items():
        context = click.Context(command)
        arguments = " ".join(command.collect_usage_pieces(context)[1:])
        commands.append((f"`evo-jupyter {name} {arguments}`", command.get_short_help_str(200)))
        for option in command.params:
            if isinstance(option, click.Option):
                takers[option.get_help_record(context)].append(name)
    options = [
        (f"`{usage}`", ", ".join(names), re.sub(r" +\[x>=\d\]| (?= )", "", effect))
        for (usage, effect), names in takers.items()
    ]
    return "\n\n".join(
        [_table(("Command", "Effect"), commands), _table(("Option", "For", "Effect"), options)]
    )


def _table(header, rows):
    first, *rest = (f"| {' | '.join(row)} |" for row in (header, *rows))
    return "\n".join([first, "|---" * len(header) + "|", *rest])


if __name__ == "__main__":
    PAGE.write_text(regenerated(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
