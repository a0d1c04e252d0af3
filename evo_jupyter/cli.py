"""The `evo-jupyter` command. Anything heavy is imported on use, which keeps `--help` quick."""

import os
import sys
from collections.abc import Sequence
from contextlib import closing
from datetime import datetime
from enum import IntEnum
from typing import TYPE_CHECKING

import click

from evo_jupyter.notebook.progress import Progress, TerminalLine
from evo_jupyter.printable import printable
from kernel_tools.errors import EvoError

if TYPE_CHECKING:
    from evo_jupyter.answer import Answer


class Exit(IntEnum):
    ANSWERED = 0
    ERROR = 1
    USAGE = 2
    UNKNOWN = 3
    AMBIGUOUS = 4
    INTERRUPTED = 130


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="evo-jupyter")
def main() -> None:
    """Ask your data a question and get an answer you can check, or an honest "I don't know"."""


@main.command(
    epilog="Exit codes: " + ", ".join(f"{code} {code.name.lower()}" for code in Exit) + "."
)
@click.argument("words", nargs=-1, metavar="QUESTION SOURCE...")
@click.option("-s", "--source", "sources", multiple=True, metavar="PATH", help="A source to read.")
@click.option("--on", multiple=True, metavar="NAME", help="Use only this source or table.")
@click.option(
    "--model", metavar="NAME", help="The model that answers. [default: EVO_MODEL or builtin]"
)
@click.option("--api-base", metavar="URL", help="The address of the model's server.")
@click.option(
    "--workspace",
    default=".evo",
    show_default=True,
    metavar="DIR",
    help="Where the ontology is kept.",
)
@click.option(
    "--today",
    type=click.DateTime(["%Y-%m-%d"]),
    metavar="YYYY-MM-DD",
    help="The date that periods count from.",
)
@click.option("--dayfirst/--monthfirst", default=None, help="How to read a date like 01/02/2024.")
@click.option("--decimal", metavar="MARK", help="The decimal mark in text files: . or ,")
@click.option("--trace", is_flag=True, help="Also print the terms, the path and the trace.")
@click.option("--json", "as_json", is_flag=True, help="Print the whole answer as JSON.")
@click.option("--csv", "as_csv", is_flag=True, help="Print the whole result as CSV.")
def ask(
    words: tuple[str, ...],
    sources: tuple[str, ...],
    on: tuple[str, ...],
    model: str | None,
    api_base: str | None,
    workspace: str,
    today: datetime | None,
    dayfirst: bool | None,
    decimal: str | None,
    trace: bool,
    as_json: bool,
    as_csv: bool,
) -> None:
    """Answer a question about files, folders or databases.

    An argument that exists as a path is a source, wherever it stands.
    """
    if trace + as_json + as_csv > 1:
        raise click.UsageError("Give only one of --trace, --json and --csv.")
    question, paths = _question_and_paths(words)
    if not paths and not sources:
        raise click.UsageError("Name a source: a file, a folder or a database that exists.")

    progress = Progress()
    try:
        with progress.shown_on(TerminalLine(sys.stderr)):
            from evo_jupyter.evo import Evo

            day = today.date() if today else None
            with closing(Evo(workspace, model, api_base, day, progress=progress)) as evo:
                for source in dict.fromkeys([*paths, *sources]):
                    evo.connect(source, dayfirst=dayfirst, decimal=decimal)
                answer = evo.ask(question, on=on)
    except EvoError as error:
        raise click.ClickException(printable(str(error))) from error
    except KeyboardInterrupt:
        sys.exit(Exit.INTERRUPTED)

    from evo_jupyter.view import answer_text
    from evo_jupyter.view.export import answer_json

    if as_csv:
        _print_csv(answer)
    else:
        click.echo(answer_json(answer) if as_json else answer_text(answer, unfolded=trace))
    sys.exit(Exit[answer.status.upper()])


def _question_and_paths(words: Sequence[str]) -> tuple[str, list[str]]:
    # Path.exists raises when a question is too long to be a file's name.
    paths = [word for word in words if os.path.exists(word)]  # noqa: PTH110
    others = [word for word in words if word not in paths]
    if not others or not others[0].strip():
        raise click.UsageError("The question is missing.")
    if len(others) > 1:
        question = max(others, key=lambda text: len(text.split()))
        others.remove(question)
        raise click.UsageError(
            f"No such file or folder: {others[0]!r}. If it is part of the question, "
            "put the whole question in quotes."
        )
    return others[0], paths


def _print_csv(answer: "Answer") -> None:
    """Only the result goes to standard output; a refusal or a note goes to standard error."""
    from evo_jupyter.view import answer_text
    from evo_jupyter.view.export import result_csv

    if answer.df is None:
        click.echo(answer_text(answer), err=True)
        return
    csv = result_csv(answer.df)
    click.echo((printable(csv) if sys.stdout.isatty() else csv).encode(errors="replace"), nl=False)
    for note in answer.notes:
        click.echo(f"Note: {printable(note)}", err=True)
