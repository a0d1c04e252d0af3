"""Names and phrases as comparable words: `cstAmt_MTD`, "costs" and "成本" alike."""

import re
import unicodedata
from functools import lru_cache

import inflection
import Stemmer

CJK = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
# Chinese and Japanese have no spaces, so each character stands as a word.
WORD = re.compile(rf"[{CJK}]|[^\W_{CJK}]+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_ACCENT = re.compile("[\u0300-\u036f]")
_SPELLINGS = {
    "colour": "color",
    "centre": "center",
    "licence": "license",
    "organisation": "organization",
    "programme": "program",
    "cancelled": "canceled",
    "grey": "gray",
    "enrolment": "enrollment",
    "neighbourhood": "neighborhood",
    "catalogue": "catalog",
    "labour": "labor",
    "behaviour": "behavior",
    "defence": "defense",
    "offence": "offense",
}
_ENDS_IN_S = re.compile(r"(campus|bonus|census|virus|focus|genus|lens|gas|canvas|bias)(?:es)?")
# After a consonant, "-o" takes "-es", except in clipped and borrowed words: photo, memo, piano.
_TAKES_ES = re.compile(r"(?:er|at|ch|et|ed|rg|[cd]an|uit)o$|(?:us|lens)$")
_stemmer = Stemmer.Stemmer("english")

Words = tuple[str, ...]


def word_set(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


def fold(text: str) -> str:
    """Without case or accents."""
    if text.isascii():
        return text.lower()
    return _ACCENT.sub("", unicodedata.normalize("NFKD", text)).casefold()


def words(text: str) -> Words:
    return tuple(WORD.findall(fold(text)))


@lru_cache(maxsize=1 << 16)
def name_words(name: str) -> Words:
    """The words of an identifier.

    >>> name_words("InvoiceLine_ID")
    ('invoice', 'line', 'id')
    """
    return words(name if name.islower() else _CAMEL_HUMP.sub(" ", name))


def spoken(parts: Words) -> str:
    """Words joined as they are written: with spaces, except between Chinese characters."""
    text = " ".join(parts)
    return text if text.isascii() else re.sub(rf"(?<=[{CJK}]) (?=[{CJK}])", "", text)


@lru_cache(maxsize=1 << 17)
def singular(word: str) -> str:
    if ending := _ENDS_IN_S.fullmatch(word):
        return ending[1]
    if word == "people" or (word.endswith(("s", "men", "children")) and len(word) > 2):
        if not word.endswith(("ss", "us", "is")):
            word = inflection.singularize(word)
        elif word in ("skus", "menus", "cpus", "gpus", "kpis", "apis"):
            word = word[:-1]
    return word


def plural(phrase: str) -> str:
    if _TAKES_ES.search(phrase):
        return phrase + "es"
    return inflection.pluralize(phrase) if phrase[-1:].isalpha() and phrase.isascii() else phrase


@lru_cache(maxsize=1 << 17)
def stem(word: str) -> str:
    """The root shared by "ship", "shipped" and "shipping"."""
    return str(_stemmer.stemWord(_comparable(word)))


def singulars(parts: Words) -> Words:
    """For comparing, so British spellings become American ones too."""
    return tuple(map(_comparable, parts))


@lru_cache(maxsize=1 << 17)
def _comparable(word: str) -> str:
    word = singular(word)
    return _SPELLINGS.get(word, word)
