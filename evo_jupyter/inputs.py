"""Reads what a caller hands to `Evo`, and says what is wrong with it."""

import inspect
import os
import re
from datetime import date, datetime

from kernel_tools.errors import EvoError
from kernel_tools.passwords import without_passwords
from kernel_tools.sources.connections import spark_frames_in
from kernel_tools.sources.frames import frames_in

MAX_QUESTION_CHARACTERS = 4000
# Half of an emoji that was cut, or a byte from a terminal in another encoding.
_SURROGATE = re.compile("[\ud800-\udfff]")


def as_question(text: str) -> str:
    if not 0 < len(text.strip()) <= MAX_QUESTION_CHARACTERS:
        raise EvoError(f"Ask a question of 1 to {MAX_QUESTION_CHARACTERS:,} characters.")
    return as_words(text.strip())


def as_words(text: str) -> str:
    """A question, a name or a reason, which may be journalled or sent to a model."""
    if len(text) > MAX_QUESTION_CHARACTERS:
        raise EvoError(f"That text is longer than {MAX_QUESTION_CHARACTERS:,} characters.")
    # A mistyped `%evo connect URL` arrives as a question.
    return without_passwords(unbroken(text))


def unbroken(text: str) -> str:
    if broken := _SURROGATE.search(text):
        raise EvoError(f"That text holds a broken character, {broken[0]!a}. Type it again.")
    return text


def as_date(day: date | str | None) -> date | None:
    try:
        day = date.fromisoformat(day) if isinstance(day, str) else day
    except ValueError as error:
        raise EvoError(f"today must be a date such as 2025-03-31, not {day!r}.") from error
    return day.date() if isinstance(day, datetime) else day


def as_seconds(given: float | None, variable: str, default: float) -> float:
    """A time limit: the one given, or else the environment's."""
    try:
        seconds = float(os.environ.get(variable) or default if given is None else given)
    except (TypeError, ValueError):
        seconds = 0
    if not seconds > 0:
        name = variable if given is None else "A timeout"
        raise EvoError(f"{name} must be a number of seconds above zero.")
    return seconds


def variable_name(source: object) -> str | None:
    """The name under which the caller of `connect` holds this DataFrame."""
    caller = inspect.currentframe()
    for _ in range(2):
        caller = caller and caller.f_back
    scopes = (caller.f_locals, caller.f_globals) if caller else ()
    frames = (each for scope in scopes for each in (*frames_in(scope), *spark_frames_in(scope)))
    held = (name for name, frame in frames if frame is source)
    return next(held, None)
