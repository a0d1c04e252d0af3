"""Puts a Chinese question to the planner, and names what it could not place in Chinese."""

import re
import unicodedata
from collections.abc import Callable
from itertools import groupby

from evo_jupyter.answer import Answer
from evo_jupyter.planner import lexicon as english
from evo_jupyter.planner import refusal
from evo_jupyter.planner.chinese import UnplacedError, has_chinese, lexicon
from evo_jupyter.planner.chinese.clauses import Clauses
from evo_jupyter.planner.chinese.english import english_of
from evo_jupyter.planner.chinese.segments import Word, segmented
from evo_jupyter.planner.plan import NoPlanError
from evo_jupyter.planner.tables import Tables

_MAX_CHARACTERS = 200


def translated(question: str, tables: Tables) -> str:
    words = _chinese_words(question, tables)
    return _translated(words) if words else question


def answer_chinese(
    question: str, tables: Tables, ask: Callable[[str, Tables], Answer]
) -> Answer | None:
    """None for a question in another language. `ask` answers one in English."""
    words = _chinese_words(question, tables)
    if any(word.tag == lexicon.UNPLACED for word in words) and tables.box.build(None):
        tables = Tables(tables.box, tables.choices)
        words = _chinese_words(question, tables)
    if not words:
        return None
    try:
        text = _translated(words)
    except UnplacedError as error:
        return refusal.not_understood(question, error.phrases, [], tables)
    except NoPlanError as error:
        return refusal.unknown(question, str(error), ["Reword it.", refusal.NAME_A_MODEL])
    with tables.box.step("translate", question) as step:
        step.output = text
    answer = ask(text, tables)
    said = {word.english: word.said for word in words if word.english}
    if answer.unplaced:
        # These are words of ours, which the user has never seen.
        reason = f"The planner cannot read it as “{text}”."
        known = [said[phrase] for phrase in answer.unplaced if phrase in said]
        return refusal.unknown(question, reason, ["Reword it.", refusal.NAME_A_MODEL], known)
    answer.question = question
    for resolution in answer.resolved:
        resolution.mention = said.get(resolution.mention, resolution.mention)
    if answer.status == "unknown":
        answer.notes.append(f"It was read as “{text}”.")
    return answer


def _chinese_words(question: str, tables: Tables) -> list[Word]:
    """None for English that holds Chinese names."""
    if len(question) > _MAX_CHARACTERS:
        return []
    text = unicodedata.normalize("NFKC", question)
    words = segmented(text, tables)
    for idiom in (idiom for idiom in lexicon.IDIOMS if idiom in text):
        plain = segmented(text.replace(idiom, lexicon.IDIOMS[idiom]), tables)
        words = words if any(word.tag == lexicon.UNPLACED for word in plain) else plain
    has_grammar = any(
        word.said in lexicon.GRAMMAR and has_chinese(word.said) and not word.part for word in words
    )
    latin = re.findall(r"[a-z]+", " ".join(w.said.lower() for w in _runs(words) if not w.part))
    is_english = sum((word,) in english.KEYWORDS for word in latin) > has_grammar
    return [] if is_english else words


def _runs(words: list[Word]) -> list[Word]:
    """With characters that are left over side by side as one word."""
    joined: list[Word] = []
    for is_left_over, run in groupby(words, lambda word: word.tag == lexicon.UNPLACED):
        same = list(run)
        joined += [Word(lexicon.UNPLACED, "".join(w.said for w in same))] if is_left_over else same
    return joined


def _translated(words: list[Word]) -> str:
    if phrases := [word.said for word in _runs(words) if word.tag == lexicon.UNPLACED]:
        raise UnplacedError(phrases)
    return english_of(Clauses(words))
