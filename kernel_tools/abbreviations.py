"""Abbreviations that column names commonly use, and what they stand for."""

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
fy fiscal year, grp group, hrs hours, hr hour, ht height, img image, info information,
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
_RUN_ON_ENDINGS = ("name", "date", "code", "type", "price", "count", "amount", "desc", "id")
_WHOLE_WORDS = word_set(
    "account acid android barcode candidate discount grid humid hybrid invalid liquid madrid"
    " mandate nickname prepaid prototype pyramid rapid solid surname unpaid update valid"
)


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


def _split_run_on(word: str) -> Words:
    if word not in _WHOLE_WORDS:
        for ending in _RUN_ON_ENDINGS:
            if word.endswith(ending) and len(word) - len(ending) >= 3:
                return (word.removesuffix(ending), ending)
    return (word,)
