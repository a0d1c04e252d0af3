"""Words that point at an earlier answer's rows: "those", "they", "their"."""

import re

from evo_jupyter.planner.inquiries.change import phrases
from evo_jupyter.planner.inquiries.outline import NOUN, Outline
from evo_jupyter.planner.tables import Tables
from kernel_tools.words import words

THOSE = r"\b(?:those|these|them|their|they|that (?:result|list)|the (?:above|last answer))\b"
_DEFINED_AFTER = (
    r"(?: ℕ+)? (?:𝕍|(?:who|that|which|with|whose|having|without|where|not|in|from|\w+ed|\w+ing)\b)"
)
_OF_THOSE = r"^(?:(?:which|who|how many|what \w+)(?: ones?)? (?:of|among)|(?:out )?of|among) $"
_AGAINST_THEIR_OWN = r"(?i)who .* (?:than|above|below) $"
_PRONOUN_OF_THE_MAIN_CLAUSE = (
    rf"(?i)^(?:how many|which|what|(?:total )?number of|list|show)(?: the| all)?[ 𝕍ℕ]+"
    rf"(?:{phrases.DID}|of|for|from|by|(?:belong|go|went) to|(?:are|were) (?:by|from|for)) $"
)


def those_in(outline: Outline) -> re.Match[str] | None:
    """Not in "those who left", nor where an earlier clause of the question says who they are."""
    for match in outline.find_all(THOSE):
        before, after = outline.masked[: match.start()], outline.masked[match.end() :]
        is_relative = re.match(r"(?: ℕ+)? (?:who|that|with|whose)\b", after)
        if re.match(_OF_THOSE, before, re.IGNORECASE) and not is_relative:
            return match
        is_pronoun = match[0].lower() in ("them", "their", "they")
        is_in_its_clause = is_pronoun and not re.search(_PRONOUN_OF_THE_MAIN_CLAUSE, before)
        has_antecedent = re.search(r"ℕ" if is_in_its_clause else r"ℕ.*(?:[,.?;]|\band\b)", before)
        # A word that is not in the data may be what the pronoun stands for.
        is_vague = is_pronoun and any(phrase in before for phrase in outline.unplaced)
        is_defined = not is_pronoun and re.match(_DEFINED_AFTER, after)
        is_reflexive = is_pronoun and re.match(_AGAINST_THEIR_OWN, before)
        if not (has_antecedent or is_vague or is_defined or is_reflexive):
            return match
    return None


def points_past(question: str, earlier: str, tables: Tables) -> bool:
    """ "These films" are all films, unless the earlier question was about films too."""
    outline = Outline(question, tables)
    those = those_in(outline)
    if not those or those[0].lower() not in ("these", "those"):
        return False
    nouns = [part for part in outline.of_kind(NOUN) if part.start == those.end() + 1]
    if not nouns:
        rest = question[those.end() + 1 :]
        unknown = next((phrase for phrase in outline.unplaced if rest.startswith(phrase)), "")
        is_new = set(words(unknown)).isdisjoint(words(earlier))
        return bool(unknown) and is_new and (not earlier or those[0].lower() == "these")
    known = Outline(earlier, tables).parts if earlier else []
    return all(part.item.term != nouns[0].item.term for part in known)
