"""A question cut into words, numbers, dates, quotations and marks."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, cast

from kernel_tools.words import CJK, fold

Kind = Literal["quoted", "date", "number", "word", "mark"]

_LETTER = rf"[^\W_{CJK}]"
_UNIT = "(?:[ckm]?m|[km]?g|lbs?|ft|mi|mph|ms|min|[kMG][bBW])"
_TOKEN = re.compile(
    rf"""
      (?P<quoted> "[^"]+" | “[^”]+” | `[^`]+` | 「[^」]+」 | (?<!\w)['‘].+?['’](?!\w) )
    | (?P<date> \d{{4}}-\d\d?(?:-\d\d?)?(?!\d) | \d{{1,4}}[/.]\d\d?[/.]\d{{2,4}} )
    | (?P<number> (?<![\w.])[-−]?[$€£¥]?(?:\d{{1,3}}(?:,\d{{3}})+(?!\d)|\d+|(?=\.\d))(?:\.\d+)?
                  (?:(?={_UNIT}\b)|[kKM]?(?!{_LETTER}|[.,]\d{{1,2}}\b)) )
    | (?P<word> {_LETTER}+?(?=n['’]t\b) | n['’]t\b | \b[A-Z]{{1,2}}-(?![\w-]) | [{CJK}]
              | \d+(?:[.,]\d+)+ | {_LETTER}+(?:(?<!\d)[+\#]+)? )
    | (?P<mark> [<>!=]= | <> | [^\s\w\-–—'’"()\[\]（）] )
    """,
    re.VERBOSE,
)
_WRITTEN_OUT = {"n't": "not", "n’t": "not", "。": ".", "、": ",", "≥": ">=", "≤": "<="}


@dataclass(frozen=True)
class Token:
    kind: Kind
    text: str
    """As typed, but without its quotation marks."""
    word: str
    start: int
    end: int


@dataclass(frozen=True)
class Sentence:
    question: str
    tokens: Sequence[Token]

    def text(self, start: int, end: int) -> str:
        """Tokens `start` to `end` as they were typed."""
        if end - start == 1:
            return self.tokens[start].text
        return self.question[self.tokens[start].start : self.tokens[end - 1].end]

    def word(self, at: int) -> str:
        return self._words.get(at, "")

    @cached_property
    def _words(self) -> dict[int, str]:
        return {at: token.word for at, token in enumerate(self.tokens) if token.kind != "quoted"}

    def is_code(self, at: int) -> bool:
        """In capitals among lower-case words: the US, grade A."""
        text = self.tokens[at].text
        return (
            text.isupper()
            and text != "I"
            and not self.question.isupper()
            and not self.opens_sentence(at)
        )

    def opens_sentence(self, at: int) -> bool:
        return at == 0 or self.word(at - 1) in (".", "?", "!")


def tokenize(question: str) -> Sentence:
    tokens = []
    for match in _TOKEN.finditer(question):
        kind = cast(Kind, match.lastgroup)
        text = match[0][1:-1] if kind == "quoted" else match[0]
        word = fold(text)
        word = _WRITTEN_OUT.get(word, word)
        tokens.append(Token(kind, text, word, match.start(), match.end()))
    return Sentence(question, tokens)
