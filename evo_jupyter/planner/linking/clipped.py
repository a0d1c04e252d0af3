"""Finds the words in the data's names that a word of the question may have been cut to."""

from evo_jupyter.planner.tables import Tables
from kernel_tools.abbreviations import abbreviates


def cuts_of(word: str, tables: Tables) -> list[tuple[str, bool]]:
    """Each with whether it surely is: `car` is "carrier" only if the rest of its name fits too."""
    cuts = []
    for short in tables.vocabulary if word.isalpha() else ():
        if _surely_is(short, word, tables):
            cuts.append((short, True))
        elif word.startswith(short) and 3 <= len(short) < len(word) - 1:
            cuts.append((short, False))
    return cuts


def _surely_is(short: str, word: str, tables: Tables) -> bool:
    if not short.endswith(word):
        return short[0] == word[0] and any(
            abbreviates(short, w) for w in (word, word.removesuffix("ed"))
        )
    before = short.removesuffix(word)
    if len(before) < 2:
        # `vclass` and `gtype` begin with the initial of what they classify.
        return bool(before) and word in ("class", "type", "name")
    # A server folds `xyCountry` to one word, after a prefix that all its siblings share.
    return len(word) > 3 and any(prefix.startswith(before) for prefix in tables.prefixes)
