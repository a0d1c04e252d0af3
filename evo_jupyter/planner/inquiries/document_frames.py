"""The wordings in which people ask for a passage, and the words that it must then hold."""

import re
from dataclasses import dataclass

from kernel_tools.sources.documents.topics import meaningful

_POLICY = r"(?:polic(?:y|ies)|rules?|process|procedures?|guidance|guidelines?|stance|approach)"
_COVERS = (
    r"(?:covers?|mentions?|describes?|discuss(?:es)?|explains?|defines?|deals? with|address(?:es)?"
    r"|(?:talks?|is|are|says?(?: anything| something)?) about)"
)
_WE = r"(?:we|i|you|one)"
_MODAL = r"(?:do|does|should|can|must|may|shall)"
_ABOUT = r"(?:about|on|regarding|concerning|for|to|around|of)"
# These ask for a text in so many words.
_EXPLICIT = (
    rf"what (?:do|does|did) (?P<who>.+?) (?:say|state|tell us|tell me) {_ABOUT} (?P<x>.+)",
    rf"(?:which|what) (?P<who>.+?) (?P<which>{_COVERS}) (?P<x>.+)",
    rf"(?:do|does) (?P<who>.+?) {_COVERS} (?P<x>.+)",
    rf"(?:what(?: is|['’]s| are)|do we have|is there) (?:(?:our|the|an?|any) )?"
    rf"{_POLICY} {_ABOUT} (?P<x>.+)",
    r"what(?: is|['’]s) (?:our|the) (?P<x>.+) (?:policy|process|procedure)",
    r"according to (?P<who>[^,]+), (?P<x>.+)",
    r"search (?P<who>.+?) for (?P<x>.+)",
    r"where (?:is|are) (?P<x>.+) (?:documented|described|explained|mentioned)",
    r"what (?:does|do) (?P<x>.+) mean",
    r"what(?: is|['’]s) the (?:definition|meaning) of (?P<x>.+)",
    r"how (?:is|are) (?P<x>.+) (?:defined|calculated|computed)",
    r"(?P<x>.*(?:文档|文件|政策|规定|手册).*(?:什么|怎么|如何|哪).*|哪.(?:文档|文件).+)",
)
# These ask how things are done, unless they also speak of an amount.
_PRACTICE = (
    rf"(?:how|how often|how long|how soon|when|where|why|what) {_MODAL} {_WE} (?P<x>.+)",
    r"how to (?P<x>.+)",
    r"(?P<x>.*(?:如何|怎么|怎样|多久).+)",
)
_AMOUNTS = re.compile(
    r"\b(how (many|much)|number of|count|total|sum|average|mean|median|most|least|highest|lowest"
    r"|top|per|percent\w*|rank|compare|perform|(last|this) (year|quarter|month|week))\b"
    r"|多少|总|平均|最",
    re.IGNORECASE,
)
_PATTERNS = [
    (frame in _EXPLICIT, re.compile(frame, re.IGNORECASE)) for frame in (*_EXPLICIT, *_PRACTICE)
]


@dataclass(frozen=True)
class Request:
    topic: str
    wanted: list[str]
    who: str = ""
    """What the question calls the documents, or the one document, that it is put to."""
    wants_documents: bool = False
    """It asks which documents, so each that has the topic in its title is as good."""


def read_request(question: str, beside_data: bool) -> Request | None:
    """With no data to mistake it for, any question that is not about an amount will do."""
    said = " ".join(question.split()).rstrip("?？.。! ")
    counts = _AMOUNTS.search(said)
    for is_explicit, pattern in _PATTERNS:
        match = pattern.fullmatch(said)
        if match and (is_explicit or not counts):
            parts = match.groupdict()
            who = parts.get("who", "")
            return Request(parts["x"], meaningful(parts["x"]), who, "which" in parts)
    return None if beside_data or counts else Request(said, meaningful(said))
