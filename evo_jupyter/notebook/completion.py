"""Tab completion of verbs, options, sources and terms."""

import re
from collections.abc import Iterable

from IPython.core.completer import (
    CompletionContext,
    SimpleCompletion,
    SimpleMatcherResult,
    context_matcher,
)

from evo_jupyter.notebook.actions import ON, TABLE
from evo_jupyter.notebook.session import Session
from evo_jupyter.notebook.syntax import EVO_CELL, EVO_LINE
from evo_jupyter.notebook.verbs import ASK, VERBS, Verb, find_verb
from kernel_tools.errors import EvoError

# Above IPython's own matchers, which would offer Python names within a question.
_MATCHER_PRIORITY = 100
_MAX_TERM_WORDS = 4


def install_completion(session: Session) -> None:
    @context_matcher(priority=_MATCHER_PRIORITY, identifier="evo_jupyter")  # type: ignore[untyped-decorator]
    def matcher(context: CompletionContext) -> SimpleMatcherResult:
        try:
            return _complete(session, context)
        except EvoError:
            # The same error is shown when the cell runs; here it would print over the editor.
            return _nothing()

    session.shell.Completer.custom_matchers.append(matcher)


def _complete(session: Session, context: CompletionContext) -> SimpleMatcherResult:
    typed = context.text_until_cursor
    if EVO_CELL.match(context.full_text):
        if magic := EVO_CELL.match(typed):
            rest = typed[magic.end() :]
            return _after_verb(session, ASK, rest) if rest else _nothing()
        return _terms(session, typed)
    if magic := EVO_LINE.match(typed):
        rest = typed[magic.end() :]
        if any(name.startswith(rest) for name in VERBS):
            return _offer(VERBS, rest, "verb")
        verb, _ = find_verb(rest)
        return _after_verb(session, verb, rest.removeprefix(f"{verb.name} "))
    return _nothing()


def _after_verb(session: Session, verb: Verb, typed: str) -> SimpleMatcherResult:
    *_, previous, word = ["", *re.split(r"\s+", typed)]
    options = {option.flag: option for option in verb.options}
    if word.startswith("-"):
        return _offer(options, word, "option")
    if options.get(previous) in (ON, TABLE):
        return _offer(session.evo.source_names(), word, "source")
    if previous in options and options[previous].value:
        return _nothing()
    if verb.completes == "terms":
        return _terms(session, typed)
    if verb.completes == "verbs":
        return _offer(VERBS, word, "verb")
    # IPython's own matchers know paths and variables.
    return _nothing()


def _terms(session: Session, typed: str) -> SimpleMatcherResult:
    """A term may have several words, so the longest ending that starts one is completed."""
    starts = [word.start() for word in re.finditer(r"\w+", typed)][-_MAX_TERM_WORDS:]
    endings = [typed[start:] for start in starts]
    if not re.search(r"\w$", typed):
        endings.append("")
    for ending in endings:
        if terms := session.evo.completions(ending):
            return _result(terms, ending, "term")
    return _nothing()


def _offer(names: Iterable[str], typed: str, kind: str) -> SimpleMatcherResult:
    start = typed.casefold()
    return _result([name for name in names if name.casefold().startswith(start)], typed, kind)


def _result(names: list[str], typed: str, kind: str) -> SimpleMatcherResult:
    return {
        "completions": [SimpleCompletion(name, type=kind) for name in names],
        "matched_fragment": typed,
        "suppress": True,
    }


def _nothing() -> SimpleMatcherResult:
    return {"completions": []}
