"""Abbreviations that column names commonly use, and what they stand for."""

from functools import lru_cache

from kernel_tools.words import Words, name_words, word_set

_LISTING = """
acc account, acct account, addr address, adj adjustment, amt amount, appt appointment,
apt apartment, attr attribute, avg average, bal balance, bldg building, cat category,
ccy currency, cd code, chg charge, chnl channel, cls class, cnt count, cntry country,
comm commission, crs course, cst cost, ctr center, ctry country, cty city, curr currency,
cust customer, dept department, desc description, descr description, dest destination,
diag diagnosis, disc discount, dist distance, dob birth date, doc document, dst destination,
dt date, datetime date time, dttm date time, dur duration, emp employee, enr enrollment,
evt event, flg flag, fname first name, freq frequency, fy fiscal year, grp group, hr hour,
hrs hours, ht height, img image, info information, lat latitude, lbl label, len length,
lname last name, lng longitude, loc location, lon longitude, lvl level, mbr member,
mfr manufacturer, mgr manager, mkt market, mnth month, msg message, mtd month to date,
mth month, nbr number, nm name, num number, ord order, org organization, pct percent,
perc percent, pkg package, pmt payment, pop population, pos position, prc price, prd product,
prod product, prof professor, proj project, pts points, pymt payment, qtd quarter to date,
qtr quarter, qty quantity, rcvd received, rep representative, rev revenue, rgn region,
seg segment, seq sequence, shp shipping, sls sales, src source, stu student, sts status,
supp supplier, svc service, tel telephone, temp temperature, tot total, trans transaction,
trx transaction, ts timestamp, tx transaction, txn transaction, typ type, usr user, val value,
vol volume, vndr vendor, whs warehouse, wk week, wt weight, yr year, yrs years, ytd year to date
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
