"""Whether a question means the same whatever was asked before it."""

import re

from kernel_tools.tools.mentions import find_mentions
from kernel_tools.tools.toolbox import Toolbox
from kernel_tools.words import words

_LEANS_ON_THE_LAST = re.compile(
    r"^(and|but|or|also|now|then|only|just|same|instead|again|excluding|without|except)\b"
    r"|^((ok|okay|so) )?(what|how) about\b"
    r"|\b(of|among|for|from|about|are|were|sort|split|break|show|list) (those|these|them)\b"
    r"(?! (who|that|which|with|whose)\b)"
    r"|^(sort|split|break|show|plot|why is|why was) (it|that)\b"
    r"|\b(instead|again|as well|the above|previous (answer|result|question))$"
    r"|^(by|per|for|in) \w+( \w+)?$"
)
_SHORT = 4


def is_fragment(box: Toolbox, question: str) -> bool:
    """In any language, a few words that name values and nothing to ask of them are one."""
    said = words(question)
    mentions = find_mentions(box, question) if len(said) <= _SHORT else []
    senses = [sense for mention in mentions for sense in mention.senses]
    names_only_values = bool(senses) and all(sense.values for sense in senses)
    return names_only_values or bool(_LEANS_ON_THE_LAST.search(" ".join(said)))
