"""What each verb does: read its arguments, call `Evo`, and say how the result is shown."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from evo_jupyter.notebook.arguments import (
    QUOTED,
    Arguments,
    Option,
    UsageError,
    cut,
    split,
    unquoted,
)
from evo_jupyter.notebook.session import Session
from evo_jupyter.printable import printable

if TYPE_CHECKING:
    from kernel_tools.ontology.patches import Version

OUTPUT = Option("-o", "NAME")
ON = Option("--on", "SOURCE", repeats=True)
FRESH = Option("--fresh")
MODEL = Option("--model", "MODEL")
DAYFIRST = Option("--dayfirst")
MONTHFIRST = Option("--monthfirst")
DECIMAL = Option("--decimal", "MARK")
TABLE = Option("--table", "TABLE")
ALIAS = Option("--alias", "ALIAS", repeats=True)
API_BASE = Option("--api-base", "URL")
REASON = Option("--reason", "TEXT")
UNKNOWN = Option("--unknown")
EXPLORE = Option("--explore")
FINDINGS = Option("--findings", "N")
SECONDS = Option("--seconds", "N")
RUNS = Option("--runs", "N")

_NAMED_SOURCE = re.compile(rf"(?P<source>.+)\s+as\s+(?P<name>{QUOTED}|[\w-]+)")


@dataclass(frozen=True)
class Shown:
    """Displayed wherever the line stands in its cell. Any other result is the line's value."""

    bundle: Mapping[str, object]


def said(result: object) -> Shown:
    return Shown({"text/plain": printable(str(result))})


def _changed(version: "Version", *effects: str) -> Shown:
    return said("\n".join([f"{version.summary} (version {version.id})", *effects]))


def ask(session: Session, arguments: Arguments) -> object:
    if EXPLORE in arguments:
        return explore(session, arguments)
    answer = session.evo.ask(
        unquoted(arguments.text),
        fresh=FRESH in arguments,
        on=arguments.values(ON),
        model=arguments.value(MODEL),
    )
    # The extension places the cell itself. Any other frontend would add one at every offer.
    if answer.python_cell and not (answer.replayed or session.has_frontend):
        session.offer_cell(answer.python_cell)
    return answer


def explore(session: Session, arguments: Arguments) -> object:
    return session.evo.explore(
        unquoted(arguments.text),
        fresh=FRESH in arguments,
        on=arguments.values(ON),
        model=arguments.value(MODEL),
        **arguments.numbers(FINDINGS, SECONDS),
    )


def connect(session: Session, arguments: Arguments) -> Shown:
    if DAYFIRST in arguments and MONTHFIRST in arguments:
        raise UsageError("Give --dayfirst or --monthfirst, not both.")
    dayfirst = True if DAYFIRST in arguments else False if MONTHFIRST in arguments else None
    source, name = _source_and_name(arguments.text, session.shell.user_ns)
    decimal = arguments.value(DECIMAL)
    return said(session.evo.connect(source, name, dayfirst=dayfirst, decimal=decimal))


def _source_and_name(text: str, variables: dict[str, object]) -> tuple[object, str | None]:
    name = None
    # Unlike Path.exists, this never raises.
    is_path = os.path.exists(os.path.expanduser(text))  # noqa: PTH110, PTH111
    if not is_path and (named := _NAMED_SOURCE.fullmatch(text)):
        text, name = named["source"].strip(), unquoted(named["name"])
    # `$NAME` is the notebook's variable, as in other magics, or else the environment's.
    text = text[1:] if text[:1] == "$" and text[1:] in variables else text
    source = variables.get(text, unquoted(text))
    if isinstance(source, str | Path):
        return os.path.expanduser(source), name  # noqa: PTH111
    return source, name or text


def build(session: Session, arguments: Arguments) -> Shown:
    text = arguments.text
    if text.isidentifier() and text not in session.shell.user_ns:
        raise UsageError(f"There is no variable {text}.")
    questions = session.shell.user_ns.get(text, split(text, ";"))
    if not isinstance(questions, list | tuple) or not all(isinstance(q, str) for q in questions):
        raise UsageError(f"{text} is not a list of questions.")
    return said(session.evo.build(questions))


def browse(session: Session, arguments: Arguments) -> Shown:
    from evo_jupyter.view.listings import hits_bundle

    hits = session.evo.browse(unquoted(arguments.text))
    return Shown(hits_bundle(hits)) if hits else said("No term matches.")


def resolve(session: Session, arguments: Arguments) -> Shown:
    from evo_jupyter.view.listings import resolutions_bundle

    return Shown(resolutions_bundle(session.evo.resolve(*split(arguments.text, ",;"))))


def cypher(session: Session, arguments: Arguments) -> object:
    return session.evo.cypher(unquoted(arguments.text))


def define(session: Session, arguments: Arguments) -> Shown:
    name, _, sql = map(str.strip, arguments.text.partition("="))
    if not name or not sql:
        raise UsageError("A definition is a name, an equals sign and SQL.")
    table, aliases = arguments.value(TABLE), arguments.values(ALIAS)
    made = session.evo.define(unquoted(name), sql, table=table, aliases=aliases)
    return _changed(made, *made.changes)


def supersede(session: Session, arguments: Arguments) -> Shown:
    names = cut(arguments.text, r"\sby\s")
    if len(names) != 2:
        raise UsageError("Give two names with `by` between them. Quote a name that holds “by”.")
    old, by = map(unquoted, names)
    return _changed(session.evo.supersede(old, by, reason=arguments.value(REASON)))


def teach(session: Session, arguments: Arguments) -> Shown:
    question, *rest = cut(arguments.text, "=", at_most=1)
    sql = unquoted(rest[0]) if rest else None
    return said(session.evo.teach(unquoted(question), sql, unknown=UNKNOWN in arguments))


def wrong(session: Session, arguments: Arguments) -> Shown:
    latest = session.evo.last_answer
    question = unquoted(arguments.text) or (latest and latest.question)
    if not question:
        raise UsageError("Nothing has been asked yet, so give the question.")
    session.evo.mark_wrong(question)
    return said(f"Marked the answer to “{question}” as wrong. `%evo teach` gives it the right SQL.")


def check(session: Session, arguments: Arguments) -> object:
    return session.evo.check(
        unquoted(arguments.text) or None,
        runs=arguments.numbers(RUNS).get("runs"),
        model=arguments.value(MODEL),
    )


def forget(session: Session, arguments: Arguments) -> Shown:
    from kernel_tools.ontology.patches import Version

    change = session.evo.forget(unquoted(arguments.text))
    return _changed(change) if isinstance(change, Version) else said(change)


def history(session: Session, arguments: Arguments) -> Shown:
    from evo_jupyter.view.listings import versions_bundle

    versions = session.evo.history()
    return Shown(versions_bundle(versions)) if versions else said("There are no versions yet.")


def diff(session: Session, arguments: Arguments) -> Shown:
    return said(session.evo.diff(*_words(arguments, at_most=2)))


def rollback(session: Session, arguments: Arguments) -> Shown:
    return _changed(session.evo.rollback(*_words(arguments, at_most=1)))


def model(session: Session, arguments: Arguments) -> Shown:
    if arguments.text:
        [name] = _words(arguments, at_most=1)
        session.evo.use_model(name, api_base=arguments.value(API_BASE))
    elif API_BASE in arguments:
        raise UsageError("Name the model that this server runs.")
    return said(f"Model: {session.evo.status().model}")


def status(session: Session, arguments: Arguments) -> Shown:
    return said(session.evo.status())


def panel(session: Session, arguments: Arguments) -> object:
    return session.evo.panel()


def api(session: Session, arguments: Arguments) -> object:
    return session.evo


def _words(arguments: Arguments, at_most: int) -> list[str]:
    words = split(arguments.text, r"\s")
    if not 0 < len(words) <= at_most:
        raise UsageError("That is too many words. If it is a question, start it with `%evo ask`.")
    return words
