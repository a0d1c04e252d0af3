"""Abbreviations that column names commonly use, and what they stand for."""

import re
from functools import lru_cache

from kernel_tools.words import Words, name_words, word_set

_LISTING = """
acct account, acc account, addr address, adj adjustment, amt amount, appt appointment,
app application, apt apartment, attr attribute, avg average, bal balance, bldg building,
cat category, ccy currency, cd code, chg charge, chnl channel, cls class, cntry country,
cnt count, comm commission, crs course, cst cost, ctry country, ctr center, cty city,
curr currency, cust customer, datetime date time, dept department, descr description,
desc description, dest destination, diag diagnosis, disc discount, dist distance,
dob birth date, doc document, dst destination, dttm date time, dt date, dur duration,
emp employee, enr enrollment, evt event, flg flag, fname first name, freq frequency,
fy fiscal year, grp group, hrs hours, ht height, img image, info information,
lat latitude, lbl label, len length, lname last name, lng longitude, loc location,
lon longitude, lvl level, mbr member, mfr manufacturer, mgr manager, mkt market, mnth month,
msg message, mtd month to date, mth month, nbr number, nm name, num number, ord order,
org organization, pct percent, perc percent, pkg package, pmt payment, pop population,
pos position, prc price, prd product, prod product, prof professor, proj project, pts points,
pymt payment, qtd quarter to date, qtr quarter, qty quantity, rcvd received, repo repository,
rep representative, rev revenue, rgn region, seg segment, seq sequence, shp shipping, sls sales,
src source, sts status, stu student, supp supplier, svc service, tel telephone,
temp temperature, tot total, trans transaction, trx transaction, ts timestamp, txn transaction,
tx transaction, typ type, usr user, val value, vndr vendor, vol volume, whs warehouse, wk week,
wt weight, yrs years, yr year, ytd year to date
"""
ABBREVIATIONS: dict[str, Words] = {
    short: tuple(long) for short, *long in (entry.split() for entry in _LISTING.split(","))
}

# Names written without a separator are split only at these, so "update" stays whole.
_RUN_ON_ENDINGS = word_set(
    "name date code type price count amount desc id year status number score data info group"
)
_WHOLE_WORDS = word_set(
    "account acid android barcode candidate discount grid humid hybrid invalid liquid madrid"
    " mandate nickname prepaid prototype pyramid rapid solid surname unpaid update valid"
    " metadata underscore"
)
_NUMBERED = re.compile(r"([a-z]{5,})(\d+)")

# These stand for several words, or are words themselves, so only a question can spell them out.
_CLIPPINGS = """
admin administrator administration, alt altitude, arr arrival, assoc association,
auth author authority, boro borough, cal calorie, cand candidate, cap capacity,
cert certificate certification, chol cholesterol, co company county, cond condition,
conf conference confidence, corp corporation, cyl cylinder, deg degree,
dep departure department deposit, dir director direction, edu education, equip equipment,
est estimate estimated, exp experience expense expiry, fac facility faculty, fed federal,
gov government, grad graduate graduation, hosp hospital, hr hour, hwy highway, inc income incident,
ind industry, ins insurance, inst institution instructor, juris jurisdiction, lang language,
lic license, long longitude, mag magnitude, maint maintenance, matl material, med median medication,
mun municipality, nat nationality, obs observation, op operating operator, own owner, pax passenger,
perf performance, precip precipitation, pres pressure, prog program, prop property,
pub publisher publication, reg region registration, req request, res result resident,
resp response respondent, ret return, rpt report, sal salary, sch school, sched scheduled schedule,
sec section sector, sev severity, spec specialty, st state status street, stat status, stn station,
sys system, terr territory, util utility utilization, veh vehicle, ver version, vic victim,
vis visibility
"""
_MAY_STAND_FOR = {short: long for short, *long in map(str.split, _CLIPPINGS.split(","))}
_VOWELS = re.compile(r"(?<!^)[aeiou]")
_UNSAYABLE_END = re.compile(r"[^aeiouyrlw](?:[lr]|nt)$")
_NO_WORD_ENDS_SO = re.compile(r"(?:[vjq]|[^i]c|sp|[^aeiouyrlw]l|[^aeiouy]r)$")


def expand(parts: Words) -> Words:
    return tuple(word for part in parts for word in ABBREVIATIONS.get(part, (part,)))


@lru_cache(maxsize=1 << 16)
def readable(name: str) -> Words:
    """An identifier in full words.

    >>> readable("cst_amt_mtd")
    ('cost', 'amount', 'month', 'to', 'date')
    """
    if name.lower() in ABBREVIATIONS:
        return ABBREVIATIONS[name.lower()]
    return expand(tuple(piece for word in name_words(name) for piece in _split_run_on(word)))


def abbreviates(short: str, word: str) -> bool:
    """`wdth`, `elev` and `dep`, but not `car` for "carrier": that may be a word of its own."""
    if word in _MAY_STAND_FOR.get(short, ()):
        return True
    if not 3 <= len(short) < len(word) or short[0] != word[0]:
        return False
    if word.startswith(short) and _NO_WORD_ENDS_SO.search(short):
        return True
    skeleton = _VOWELS.sub("", word)
    if _VOWELS.sub("", short) == skeleton and _UNSAYABLE_END.search(short) and len(short) > 3:
        return True
    if len(short) == 3:
        return short == skeleton and short[0] not in "aeiou" and "y" not in short
    letters = iter(skeleton)
    is_close = short[1] == skeleton[1:2] and len(short) >= 0.6 * len(skeleton)
    return is_close and all(letter in letters for letter in short)


@lru_cache(maxsize=1 << 16)
def _split_run_on(word: str) -> Words:
    if numbered := _NUMBERED.fullmatch(word):
        return (*_split_run_on(numbered[1]), numbered[2])
    if word not in _WHOLE_WORDS:
        for ending in _RUN_ON_ENDINGS:
            if word.endswith(ending) and len(word) - len(ending) >= 3:
                return (word.removesuffix(ending), ending)
    return (word,)
