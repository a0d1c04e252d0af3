"""The `evo-jupyter` command. Anything heavy is imported on use, which keeps `--help` quick."""

import atexit
import gc
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

import click

from evo_jupyter.cli_setup import (
    Command,
    Exit,
    Setup,
    connected,
    data_options,
    for_a_shell,
    model_options,
    text_and_sources,
)
from evo_jupyter.printable import printable

if TYPE_CHECKING:
    from evo_jupyter.answer import Answer


_EXIT_CODES = ", ".join(f"{code} {code.name.lower()}" for code in Exit)
_EPILOG = f"Exit codes: {_EXIT_CODES}.".replace("answered", "answered or passed")


def _number(name: str, default: int, about: str) -> Callable[[Command], Command]:
    return click.option(name, default=default, show_default=True, metavar="N", help=about)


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
@model_options
@data_options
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
    question, paths = text_and_sources(words, sources)
    if not question:
        raise click.UsageError("The question is missing.")

    with connected(paths, setup) as evo:
        answer = evo.ask(question, fresh, on=on)
    answer.next_steps = [for_a_shell(step) for step in answer.next_steps]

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
@_number("--findings", 7, "List at most N findings.")
@_number("--seconds", 30, "Stop looking after N seconds.")
@model_options
@data_options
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
    goal, paths = text_and_sources(words)
    with connected(paths, setup) as evo:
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
@model_options
@data_options
@click.option("--json", "as_json", is_flag=True, help="Print the whole report as JSON.")
def check(
    sources: tuple[str, ...],
    key: str | None,
    runs: int | None,
    as_json: bool,
    **setup: Unpack[Setup],
) -> None:
    """Ask an answer key's questions afresh, and grade the answers."""
    with connected(sources, setup) as evo:
        report = evo.check(key, runs=runs)
    click.echo(report.model_dump_json() if as_json else report)
    sys.exit(0 if report.status == "passed" else Exit[report.status.upper()])


@main.command()
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...")
@_number("--rounds", 5, "Stop after N rounds.")
@_number("--model-calls", 200, "Make at most N model calls.")
@_number("--margin", 1, "A patch must help N questions that it was not learnt from.")
@click.option(
    "--accept", multiple=True, metavar="PATCH", help="Put this patch in force, and learn nothing."
)
@model_options
@data_options
@click.option("--json", "as_json", is_flag=True, help="Print the whole report as JSON.")
def evolve(
    sources: tuple[str, ...],
    rounds: int,
    model_calls: int,
    margin: int,
    accept: tuple[str, ...],
    as_json: bool,
    **setup: Unpack[Setup],
) -> None:
    """Learn from the workspace's answer key, and keep the patches that pass the gate."""
    if accept and as_json:
        raise click.UsageError("Give only one of --accept and --json.")
    with connected(sources, setup) as evo:
        if accept:
            report = "\n".join(evo.accept(patch).summary for patch in accept)
        else:
            done = evo.evolve(rounds=rounds, model_calls=model_calls, margin=margin)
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
    with connected(sources, Setup(workspace=workspace)) as evo:
        made = evo.attach(notebook, all_sources=True)
    click.echo(printable(made.summary))


@main.command()
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...")
@click.option("--model", metavar="NAME", help="Also serve the patches evolved for this model.")
@data_options
def mcp(sources: tuple[str, ...], **setup: Unpack[Setup]) -> None:
    """Serve the manifest and the tools to an MCP client, over standard input and output.

    The client brings the model. Give the workspace of a notebook to share its definitions.
    """
    with connected(sources, setup) as evo:
        from evo_jupyter.mcp_server import serve

        serve(evo)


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
