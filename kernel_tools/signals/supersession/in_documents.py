"""What a document says of its own replacement: in front matter, under Status, or in a notice."""

import re
from collections.abc import Iterator

from kernel_tools.signals.supersession.claims import Claim
from kernel_tools.signals.supersession.registers import as_day
from kernel_tools.signals.supersession.vocabulary import (
    PARTLY,
    REPLACED,
    REPLACES,
    Direction,
    direction_of,
    is_partial,
    is_retired,
)
from kernel_tools.sources.documents.document import Document

_STATEMENT = re.compile(
    rf"(?P<lead>[^.\n;]*?)(?:(?P<by>\b(?:{REPLACED}|deprecated|obsolete)\b"
    rf"(?:[ ,(]+(?:{PARTLY}|on [\d-]+|[\d-]+)[,)]?)*"
    r"(?:[ -](?:by|with|in favou?r of)\b|\W+see\b)|被(?=.*(?:取代|替代)))"
    rf"|\b(?:{REPLACES})\b)[\s:*_|]*(?P<other>(?:[^.\n;]|\.\S|\.(?=[^\[\]\n]*\]))+)",
    re.IGNORECASE,
)
_ITSELF = (
    r"this (\w+ )?(adr|document|doc|decision|record|page|policy|rfc|proposal|runbook|guide|note)"
)
# Prose about one thing replacing another is no statement about the document.
_ABOUT_ITSELF = re.compile(
    rf"[\W_]*((note|warning|important|update|deprecated|status)[\W_]+)?(({_ITSELF}|this)\b"
    rf"( (is|was|has|been|now|will|would|be|to|also|{PARTLY}))*|{PARTLY})?[\W_]*",
    re.IGNORECASE,
)
_SOME_OF = re.compile(r"(parts?|sections?|some)\b[^\[]*? of ", re.IGNORECASE)
_NOT_YET = re.compile(r"\b(will|would|to be|may|might|proposed)\b", re.IGNORECASE)
_DENIED = re.compile(r"\b(not|never|no longer)\b", re.IGNORECASE)
_DAY = re.compile(r"\b(?:on )?(\d{4}-\d\d-\d\d)\b(?![-\w])")
_TELLTALE = re.compile(rf"{REPLACED}|{REPLACES}|deprecated|obsolete|取代|替代", re.IGNORECASE)
_REASONS = ("superseded_reason", "supersession_reason", "reason")
_DAYS = ("superseded_on", "superseded_at", "superseded_date")


def claims_in_document(document: Document) -> Iterator[Claim]:
    fields, path = document.fields, document.path
    reason = next((fields[name] for name in _REASONS if name in fields), "")
    day = next((as_day(fields[name]) for name in _DAYS if name in fields), None)
    for name, other in fields.items():
        if direction := direction_of(name):
            why = reason or f"{path} says {name}: {other}"
            when = day if direction == "replaced_by" else None
            yield Claim(path, direction, other, why, when, is_partial(name))
    yield from _statements(document, document.status_text, is_status=True)
    for passage in document.passages:
        if _TELLTALE.search(passage.quote):
            yield from _statements(document, passage.quote, is_status=False)


def _statements(document: Document, text: str, is_status: bool) -> Iterator[Claim]:
    status = document.fields.get("status", "")
    # "Partly superseded" often leaves it to the body to say by what.
    awaits_name = (is_retired(status) or is_partial(status)) and not _STATEMENT.search(
        document.status_text
    )
    for match in _STATEMENT.finditer(text):
        lead, other = match["lead"], match["other"]
        direction: Direction = "replaced_by" if match["by"] else "replaces"
        is_own = is_status or _ABOUT_ITSELF.fullmatch(lead) or (awaits_name and match["by"])
        if is_own and not _DENIED.search(lead):
            day, some = _DAY.search(match[0]), _SOME_OF.match(other)
            yield Claim(
                document.path,
                direction,
                re.sub(
                    rf"\b({PARTLY})\b|取代|替代",
                    "",
                    _DAY.sub("", other[some.end() if some else 0 :]),
                ),
                reason=f"{document.path} says “{match[0].strip(' *_>-|')}”",
                day=as_day(day[1]) if day else None,
                partial=bool(some) or is_partial(match[0]),
                proposed=bool(_NOT_YET.search(lead)),
                certain=is_status and direction == "replaced_by",
            )
