"""Finding the rows that a cell or a status line refers to."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from urllib.parse import unquote

from kernel_tools.ontology.ids import ROW
from kernel_tools.ontology.records import Replaceable
from kernel_tools.signals.supersession.registers import Register, Row
from kernel_tools.words import word_set, words

_LINK = re.compile(r"\[\[([^\]|]+)[^\]]*\]\]|\[([^\]]*)\]\(<?([^)\s>#]*)[^)]*\)")
_SEPARATOR = re.compile(r"[,;|&，、]|\band\b")
# "ADR 2 (queues)" and "0002 Queues" cite a number, and "2 of our servers" does not.
_OPENING_NUMBER = re.compile(r"(?:[^\W\d_]+[-_ ]*#?|#|0)\d+(?=[\s:.])|\d+(?=[:.] | \()")
_NOTHING = word_set("none na n a null nan nil tbd no nothing false 0 无")

Match = tuple[Register, Row]


class References:
    """`home` is where a bare number points. A key that is a code may be of any of `others`."""

    def __init__(self, home: Register, others: Sequence[Register]) -> None:
        self._home, self._others = home, others

    def find(self, text: str, beside: str = "") -> list[Match | Replaceable]:
        """What is not in the data comes back as absent. Links start from the file `beside`."""
        if whole := self._one(text):
            return [whole]
        if links := _LINK.findall(text):
            return [self._linked(page or label, target, beside) for page, label, target in links]
        parts = (part.strip(" \t\"'`*_[]().。") for part in _SEPARATOR.split(text))
        named = (part for part in parts if not _NOTHING.issuperset(words(part)))
        return [found for part in named for found in self._in_part(part)]

    def _in_part(self, part: str) -> Iterator[Match | Replaceable]:
        if found := self._one(part):
            yield found
        elif all(several := [self._one(each) for each in re.split(r"[\s/]+", part)]):
            yield from filter(None, several)
        else:
            opening = _OPENING_NUMBER.match(part)
            yield (opening and self._one(opening[0])) or self._absent(part)

    def _linked(self, label: str, target: str, beside: str) -> Match | Replaceable:
        path = posixpath.normpath(posixpath.join(posixpath.dirname(beside), unquote(target)))
        found = map(self._one, (path, posixpath.basename(path), label))
        return next(filter(None, found), None) or self._absent(label or target)

    def _one(self, text: str) -> Match | None:
        home = self._home
        others = () if text.strip().isdigit() else self._others
        for register in (home, *others):
            if len(rows := register.keyed(text)) == 1:
                return register, rows[0]
        # With no letters of its own, "DEC-7" could be any table's 7.
        prefixes = None if home.holds_documents else _prefixes(home)
        rows = home.named(text) or home.numbered(text, prefixes)
        return (home, rows[0]) if len(rows) == 1 else None

    def _absent(self, name: str) -> Replaceable:
        return Replaceable(id=f"{self._home.entity.id}{ROW}absent/{name}", kind="absent", name=name)


def _prefixes(register: Register) -> set[str]:
    return {
        word for name in (register.entity.name, *register.entity.aliases) for word in words(name)
    }
