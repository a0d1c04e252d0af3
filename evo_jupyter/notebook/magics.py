"""`%evo`, `%%evo`, `%%evo_ontology` and `%%evo_python`."""

import keyword
from collections.abc import Iterator
from contextlib import contextmanager

from IPython.core.interactiveshell import InteractiveShell
from IPython.core.magic import Magics, cell_magic, line_cell_magic, magics_class, no_var_expand

from evo_jupyter.notebook.actions import OUTPUT, Shown, said
from evo_jupyter.notebook.arguments import Arguments, UsageError, parse
from evo_jupyter.notebook.completion import install_completion
from evo_jupyter.notebook.session import Session
from evo_jupyter.notebook.syntax import install_syntax, rescue_questions
from evo_jupyter.notebook.verbs import ASK, CELL_USAGE, Verb, find_verb, overview
from evo_jupyter.printable import printable
from kernel_tools.errors import EvoError


def install(shell: InteractiveShell) -> None:
    # After `%reload_ext` the connected sources and the chosen model are still there.
    if EvoMagics.__name__ in shell.magics_manager.registry:
        return
    session = Session(shell)
    shell.register_magics(EvoMagics(session))
    shell.events.register("pre_run_cell", session.note_cell)
    install_syntax(shell.input_transformer_manager)
    rescue_questions(shell)
    install_completion(session)


@magics_class
class EvoMagics(Magics):
    def __init__(self, session: Session) -> None:
        super().__init__(session.shell)
        self.session = session

    @no_var_expand
    @line_cell_magic
    def evo(self, line: str, cell: str | None = None) -> object:
        verb, rest = find_verb(line) if cell is None else (ASK, line.strip())
        arguments = parse(rest, verb.options)
        if cell is not None:
            arguments.text = f"{arguments.text}\n{cell}".strip()
        with (
            _without_traceback(usage=verb.usage if cell is None else CELL_USAGE),
            self.session.progress.shown_on(self.session.progress_line()),
        ):
            result = _run(self.session, verb, arguments)
        if isinstance(result, Shown):
            self.session.shell.display_pub.publish(dict(result.bundle))
            return None
        return result

    evo.__doc__ = overview()

    @no_var_expand
    @cell_magic
    def evo_ontology(self, line: str, cell: str) -> None:
        """Use the ontology that came with this notebook. `%evo attach` writes this cell."""
        with _without_traceback(usage="%%evo_ontology"):
            report = self.session.evo.use_attachment(f"{line}\n{cell}")
        self.session.shell.display_pub.publish(dict(said(report).bundle))

    @no_var_expand
    @cell_magic
    def evo_python(self, line: str, cell: str) -> None:
        """Keep Python that a model wrote from running, until its reader deletes this line."""
        report = "Not run: a model wrote this cell. Read it, then delete its first line to run it."
        self.session.shell.display_pub.publish(dict(said(report).bundle))


def _run(session: Session, verb: Verb, arguments: Arguments) -> object:
    variables = session.shell.user_ns
    name = arguments.value(OUTPUT)
    if name is not None:
        _unbind_answer(name, variables)
    verb.check(arguments)
    result = verb.run(session, arguments)
    if name is not None:
        variables[name] = result
    return result


def _unbind_answer(name: str, variables: dict[str, object]) -> None:
    """If the cell fails, later cells must not take an earlier answer for this one."""
    from evo_jupyter import Answer

    if not name.isidentifier() or keyword.iskeyword(name):
        raise UsageError(f"{OUTPUT.flag} needs a Python name, and {name} is not one.")
    if isinstance(variables.get(name), Answer):
        del variables[name]


@contextmanager
def _without_traceback(usage: str) -> Iterator[None]:
    """The error still fails the cell, but IPython shows these lines for it."""
    try:
        yield
    except (EvoError, KeyboardInterrupt) as error:
        message = printable(str(error)) if isinstance(error, EvoError) else "Stopped."
        lines = [f"\x1b[31m{type(error).__name__}\x1b[0m: {message}"]
        if isinstance(error, UsageError):
            lines.append(f"Usage: {usage}")
        vars(error)["_render_traceback_"] = lambda: ["\n".join(lines)]
        raise
