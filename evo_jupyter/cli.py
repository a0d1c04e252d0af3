"""The `evo-jupyter` command. Anything heavy is imported on use, which keeps `--help` quick."""

import atexit
import gc
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import datetime
from enum import IntEnum
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict, Unpack

import click

from evo_jupyter.notebook.progress import Progress, TerminalLine
from evo_jupyter.printable import printable
from kernel_tools.errors import EvoError
from kernel_tools.passwords import without_passwords
from kernel_tools.sources.addresses import is_address
from kernel_tools.sources.patterns import is_there

if TYPE_CHECKING:
    from evo_jupyter.answer import Answer
    from evo_jupyter.evo import Evo


class Exit(IntEnum):
    ANSWERED = 0
    ERROR = 1
    USAGE = 2
    UNKNOWN = 3
    AMBIGUOUS = 4
    FAILED = 5
    INCOMPLETE = 6
    INTERRUPTED = 130


_EXIT_CODES = ", ".join(f"{code} {code.name.lower()}" for code in Exit)
_EPILOG = f"Exit codes: {_EXIT_CODES}.".replace("answered", "answered or passed")


class Setup(TypedDict):
    """The options of every command that asks questions."""

    model: str | None
    api_base: str | None
    workspace: str
    today: datetime | None
    dayfirst: bool | None
    decimal: str | None


_SETUP_OPTIONS = (
    click.option(
        "--model", metavar="NAME", help="The model that answers. [default: EVO_MODEL or builtin]"
    ),
    click.option("--api-base", metavar="URL", help="The address of the model's server."),
    click.option(
        "--workspace",
        default=".evo",
        show_default=True,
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


def _with_setup(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_SETUP_OPTIONS):
        command = option(command)
    return command


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="evo-jupyter")
def main() -> None:
    """Ask your data a question and get an answer you can check, or an honest "I don't know"."""
    # Otherwise the process ends by searching all its modules for garbage, several times over.
    atexit.register(gc.freeze)


@main.command(epilog=_EPILOG)
@click.argument("words", nargs=-1, metavar="QUESTION SOURCE...")
@click.option("-s", "--source", "sources", multiple=True, metavar="PATH", help="A source to read.")
@click.option("--on", multiple=True, metavar="NAME", help="Use only this source or table.")
@click.option("--fresh", is_flag=True, help="Work out even a question that was taught or saved.")
@_with_setup
@click.option("--trace", is_flag=True, help="Also print the terms, the path and the trace.")
@click.option("--json", "as_json", is_flag=True, help="Print the whole answer as JSON.")
@click.option("--csv", "as_csv", is_flag=True, help="Print the whole result as CSV.")
def ask(
    words: tuple[str, ...],
    sources: tuple[str, ...],
    on: tuple[str, ...],
    fresh: bool,
    trace: bool,
    as_json: bool,
    as_csv: bool,
    **setup: Unpack[Setup],
) -> None:
    """Answer a question about files, folders or databases.

    An argument that is a path or a pattern of files is a source, wherever it stands.
    """
    if trace + as_json + as_csv > 1:
        raise click.UsageError("Give only one of --trace, --json and --csv.")
    question, paths = _question_and_paths(words)
    if not paths and not sources:
        raise click.UsageError("Name a source: a file or folder that exists, or a database URL.")

    with _connected([*paths, *sources], setup) as evo:
        answer = evo.ask(question, fresh, on=on)

    from evo_jupyter.view import answer_text
    from evo_jupyter.view.export import answer_json

    if as_csv:
        _print_csv(answer)
    else:
        click.echo(answer_json(answer) if as_json else answer_text(answer, unfolded=trace))
    sys.exit(Exit[answer.status.upper()])


@main.command(epilog=_EPILOG)
@click.argument("words", nargs=-1, metavar="[GOAL] SOURCE...")
@click.option("--on", multiple=True, metavar="NAME", help="Use only this source or table.")
@click.option("--fresh", is_flag=True, help="Ask the model anew where to look.")
@click.option("--findings", default=7, show_default=True, metavar="N", help="The most to list.")
@click.option("--seconds", default=30, show_default=True, metavar="N", help="The time to spend.")
@_with_setup
@click.option("--json", "as_json", is_flag=True, help="Print the findings and their rows as JSON.")
def explore(
    words: tuple[str, ...],
    on: tuple[str, ...],
    fresh: bool,
    findings: int,
    seconds: int,
    as_json: bool,
    **setup: Unpack[Setup],
) -> None:
    """List what stands out in files, folders or databases, with a goal or without."""
    goal, paths = ("", words) if all(map(is_there, words)) else _question_and_paths(words)
    if not paths:
        raise click.UsageError("Name a source: a file, a folder or a database that exists.")
    with _connected(paths, setup) as evo:
        made = evo.explore(goal, fresh, on=on, findings=findings, seconds=seconds)

    from evo_jupyter.view import answer_text
    from evo_jupyter.view.export import answer_json

    click.echo(answer_json(made) if as_json else answer_text(made))
    sys.exit(Exit[made.status.upper()])


@main.command(epilog=_EPILOG)
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...")
@click.option("--key", metavar="FILE", help="The answer key. [default: the workspace's key.yaml]")
@click.option(
    "--runs",
    type=click.IntRange(min=1),
    metavar="N",
    help="How often each question is asked. [default: 1 for builtin, else 3]",
)
@_with_setup
@click.option("--json", "as_json", is_flag=True, help="Print the whole report as JSON.")
def check(
    sources: tuple[str, ...],
    key: str | None,
    runs: int | None,
    as_json: bool,
    **setup: Unpack[Setup],
) -> None:
    """Ask an answer key's questions afresh, and grade the answers."""
    with _connected(sources, setup) as evo:
        report = evo.check(key, runs=runs)
    click.echo(report.model_dump_json() if as_json else report)
    sys.exit(0 if report.status == "passed" else Exit[report.status.upper()])


@main.command()
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...")
@click.option("--rounds", type=click.IntRange(min=1), metavar="N", help="At most so many rounds.")
@click.option("--model-calls", type=click.IntRange(min=0), metavar="N", help="At most so many.")
@click.option(
    "--margin", type=click.IntRange(min=1), metavar="N", help="The questions a patch must help."
)
@click.option("--accept", multiple=True, metavar="PATCH", help="Only put this patch in force.")
@_with_setup
@click.option("--json", "as_json", is_flag=True, help="Print the whole report as JSON.")
def evolve(
    sources: tuple[str, ...],
    rounds: int | None,
    model_calls: int | None,
    margin: int | None,
    accept: tuple[str, ...],
    as_json: bool,
    **setup: Unpack[Setup],
) -> None:
    """Learn from the workspace's answer key, and keep the patches that pass the gate."""
    given = {"rounds": rounds, "model_calls": model_calls, "margin": margin}
    with _connected(sources, setup) as evo:
        if accept:
            report = "\n".join(evo.accept(patch).summary for patch in accept)
        else:
            done = evo.evolve(model=None, **{k: v for k, v in given.items() if v is not None})
            report = done.model_dump_json() if as_json else str(done)
    click.echo(report if as_json else printable(report))


@main.command()
@click.argument("notebook", metavar="NOTEBOOK")
@click.argument("sources", nargs=-1, metavar="[SOURCE]...")
@click.option(
    "--workspace",
    metavar="DIR",
    help="Where the ontology is kept. [default: .evo beside the notebook, or else here]",
)
def attach(notebook: str, sources: tuple[str, ...], workspace: str | None) -> None:
    """Put the ontology of a closed notebook's sources into it.

    Its questions and saved answers name its sources. Each SOURCE is added to those.
    """
    # The notebook's kernel ran in the notebook's folder.
    beside = Path(notebook).parent / ".evo"
    workspace = workspace or (str(beside) if beside.is_dir() else ".evo")
    setup = Setup(
        workspace=workspace, model=None, api_base=None, today=None, dayfirst=None, decimal=None
    )
    with _connected(sources, setup) as evo:
        made = evo.attach(notebook, all_sources=True)
    click.echo(printable(made.summary))


@main.command()
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...")
@_with_setup
def mcp(sources: tuple[str, ...], **setup: Unpack[Setup]) -> None:
    """Serve the manifest and the tools to an MCP client, over standard input and output.

    The client brings the model. Give the workspace of a notebook to share its definitions.
    """
    with _connected(sources, setup) as evo:
        from evo_jupyter.mcp_server import serve

        serve(evo)


@contextmanager
def _connected(sources: Sequence[str], setup: Setup) -> Iterator["Evo"]:
    progress = Progress()
    try:
        with progress.shown_on(TerminalLine(sys.stderr)):
            from evo_jupyter import Evo

            options = (setup["workspace"], setup["model"], setup["api_base"], setup["today"])
            with closing(Evo(*options, progress=progress)) as evo:
                for source in dict.fromkeys(sources):
                    evo.connect(source, dayfirst=setup["dayfirst"], decimal=setup["decimal"])
                yield evo
    except EvoError as error:
        raise click.ClickException(printable(str(error))) from error
    except KeyboardInterrupt:
        sys.exit(Exit.INTERRUPTED)


def _question_and_paths(words: Sequence[str]) -> tuple[str, list[str]]:
    paths = [word for word in words if is_address(word) or is_there(word)]
    others = [word for word in words if word not in paths]
    if not others or not others[0].strip():
        raise click.UsageError("The question is missing.")
    if len(others) > 1:
        question = max(others, key=lambda text: len(text.split()))
        others.remove(question)
        raise click.UsageError(
            f"No such file or folder: {without_passwords(others[0])!r}. "
            "If it is part of the question, put the whole question in quotes."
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
