"""Other ways of writing a place: the code of a US state, and the adjective for a country."""

import re

_STATES = """
al alabama, ak alaska, az arizona, ar arkansas, ca california, co colorado, ct connecticut,
de delaware, fl florida, ga georgia, hi hawaii, id idaho, il illinois, in indiana, ia iowa,
ks kansas, ky kentucky, la louisiana, me maine, md maryland, ma massachusetts, mi michigan,
mn minnesota, ms mississippi, mo missouri, mt montana, ne nebraska, nv nevada, nh new hampshire,
nj new jersey, nm new mexico, ny new york, nc north carolina, nd north dakota, oh ohio,
ok oklahoma, or oregon, pa pennsylvania, ri rhode island, sc south carolina, sd south dakota,
tn tennessee, tx texas, ut utah, vt vermont, va virginia, wa washington, wv west virginia,
wi wisconsin, wy wyoming
"""
STATES = {" ".join(name): code for code, *name in map(str.split, _STATES.split(","))}

_US, _UK = ("usa", "us", "united states", "united states of america"), ("uk", "united kingdom")
_IRREGULAR = {
    **dict.fromkeys(("american", *_US), _US),
    **dict.fromkeys(("british", *_UK), _UK),
    "danish": ("denmark",),
    "dutch": ("netherlands",),
    "finnish": ("finland",),
    "french": ("france",),
    "german": ("germany",),
    "greek": ("greece",),
    "irish": ("ireland",),
    "norwegian": ("norway",),
    "polish": ("poland",),
    "portuguese": ("portugal",),
    "spanish": ("spain",),
    "swedish": ("sweden",),
    "swiss": ("switzerland",),
}
_ADJECTIVE = re.compile(r"([a-z]{3,}?)(?:ian|an|ese|ish)")
_ENDINGS = ("", "a", "ia", "y", "o", "e", "ey", "ium")


def countries_of(adjective: str) -> tuple[str, ...]:
    """What the country may be called: "Canada" among others, for "canadian"."""
    root = _ADJECTIVE.fullmatch(adjective)
    return _IRREGULAR.get(adjective) or tuple(root[1] + end for end in _ENDINGS if root)
