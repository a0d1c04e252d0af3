"""Other ways of writing a place: the code of a US state or a country, and its adjective."""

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

_COUNTRIES = """
ar arg argentina, at aut austria, au aus australia, be bel belgium, br bra brazil, ca can canada,
ch che switzerland, cl chl chile, cn chn china, co col colombia, cz cze czechia, de deu germany,
dk dnk denmark, eg egy egypt, es esp spain, fi fin finland, fr fra france, gr grc greece,
hk hkg hong kong, hu hun hungary, id idn indonesia, ie irl ireland, il isr israel, in ind india,
it ita italy, jp jpn japan, ke ken kenya, kr kor south korea, mx mex mexico, my mys malaysia,
ng nga nigeria, nl nld netherlands, no nor norway, nz nzl new zealand, pe per peru,
ph phl philippines, pk pak pakistan, pl pol poland, pt prt portugal, ro rou romania, ru rus russia,
sa sau saudi arabia, se swe sweden, sg sgp singapore, th tha thailand, tr tur turkey,
tw twn taiwan, ua ukr ukraine, vn vnm vietnam, za zaf south africa
"""
_CODES = {
    " ".join(name): (two, three) for two, three, *name in map(str.split, _COUNTRIES.split(","))
}
_US = ("usa", "us", "united states", "united states of america")
_UK = ("uk", "gb", "gbr", "united kingdom")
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


def countries_of(word: str) -> list[str]:
    """What the country may be stored as: "canada", "ca" or "can" among others, for "canadian"."""
    root = _ADJECTIVE.fullmatch(word)
    names = _IRREGULAR.get(word) or tuple(root[1] + end for end in _ENDINGS if root)
    return [*names, *(code for name in (word, *names) for code in _CODES.get(name, ()))]
