"""What the commands have in common: their options, their sources and their errors."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import datetime
from enum import IntEnum
from typing import TYPE_CHECKING, TypedDict

import click

from evo_jupyter.notebook.progress import Progress, TerminalLine
from evo_jupyter.printable import printable
from kernel_tools.errors import EvoError
from kernel_tools.passwords import without_passwords
from kernel_tools.sources.addresses import is_address
from kernel_tools.sources.patterns import is_there

if TYPE_CHECKING:
    from evo_jupyter.evo import Evo

Command = Callable[..., None]


class Exit(IntEnum):
    ANSWERED = 0
    ERROR = 1
    USAGE = 2
    UNKNOWN = 3
    AMBIGUOUS = 4
    FAILED = 5
    INCOMPLETE = 6
    INTERRUPTED = 130


class Setup(TypedDict, total=False):
    model: str | None
    api_base: str | None
    workspace: str
    today: datetime | None
    dayfirst: bool | None
    decimal: str | None


def _together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


model_options = _together(
    click.option(
        "--model", metavar="NAME", help="The model that answers. [default: EVO_MODEL or builtin]"
    ),
    click.option("--api-base", metavar="URL", help="The address of the model's server."),
)
data_options = _together(
    click.option(
        "--workspace",
        default=".evo",
        show_default=True,
        type=click.Path(file_okay=False),
        metavar="DIR",
        help="Where the ontology is kept.",
    ),
    click.option(
        "--today",
        type=click.DateTime(["%Y-%m-%d"]),
        metavar="YYYY-MM-DD",
        help="The date that periods count from.",
    ),
    click.option(
        "--dayfirst/--monthfirst", default=None, help="How to read a date like 01/02/2024."
    ),
    click.option("--decimal", metavar="MARK", help="The decimal mark in text files: . or ,"),
)


@contextmanager
def connected(sources: Sequence[str], setup: Setup) -> Iterator["Evo"]:
    progress = Progress()
    try:
        with progress.shown_on(TerminalLine(sys.stderr)):
            from evo_jupyter import Evo

            given = (setup.get("model"), setup.get("api_base"), setup.get("today"))
            with closing(Evo(setup["workspace"], *given, progress=progress)) as evo:
                dayfirst, decimal = setup.get("dayfirst"), setup.get("decimal")
                for source in dict.fromkeys(sources):
                    evo.connect(source, dayfirst=dayfirst, decimal=decimal)
                yield evo
    except EvoError as error:
        raise click.ClickException(printable(str(error))) from error
    except KeyboardInterrupt:
        sys.exit(Exit.INTERRUPTED)


def text_and_sources(words: Sequence[str], named: Sequence[str] = ()) -> tuple[str, list[str]]:
    """The one argument that is no source, if there is one. `named` are sources in any case."""
    sources = [word for word in words if is_address(word) or is_there(word)]
    others = [word for word in words if word not in sources]
    if len(others) > 1:
        others.remove(max(others, key=lambda text: len(text.split())))
        raise click.UsageError(
            f"No such file or folder: {without_passwords(others[0])!r}. "
            "If it is part of the question, put the whole question in quotes."
        )
    if not sources and not named:
        raise click.UsageError("Name a source: a file or folder that exists, or a database URL.")
    return "".join(others).strip(), [*sources, *named]


def for_a_shell(advice: str) -> str:
    """Advice that names magics, as a shell can follow it."""
    advice = advice.replace("`%evo model NAME`", "`--model NAME`")
    advice = advice.replace("`%evo evolve`", "`evo-jupyter evolve`")
    return f"{advice} That takes a notebook." if "%evo" in advice else advice
