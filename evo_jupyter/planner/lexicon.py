"""The planner's English, as data. A word that is neither here nor in the ontology is unplaced."""

from collections import defaultdict
from dataclasses import dataclass

from kernel_tools.words import Words, stem, word_set


@dataclass(frozen=True)
class Entry:
    tag: str
    meaning: str = ""
    about: str = ""
    """The quality that an adjective implies: "tallest" is about height."""


# Glue says how its neighbours relate, and is kept as the `lead` of the item after it.
GLUE = {
    "filler": """the, a, an, all, any, some, please, me, us, we, our, i, you, my, there, it, this,
        these, those, them, they, he, she, him, can, could, would, want, need, like to, know, also,
        ever, overall, altogether, in total, in all, so far, just, respective, corresponding,
        associated, related, in the database, in the data, in the dataset, in the table, table,
        dataframe, dataset, on record, listed, exist, exists, down, out, about, value, values,
        either, been, being, one, ones, all time, of all time, together, list of, combinations of,
        up, respectively, then, s, such, regarding, actually, specifically,
        relevant, as well, in the result, yet, still, anywhere, in the records, in our records,
        case insensitive, case insensitively""",
    "ask": """what, whats, which, show, list, give, find, return, display, get, tell, provide,
        identify, name, calculate, compute, report, retrieve, fetch, select, indicate, state, see,
        compare, showing, who, look up, list the result, list the results, describe, enumerate""",
    "does": "do, does, did",
    "is": "is, are, was, were, be, as, equal, equals, equal to, =, ==, exactly, only",
    "named": "named, called, titled, known as, entitled",
    "of": "of",
    "their": "their, its, his, her",
    "in": """in, at, on, for, during, within, among, amongst, across, into, inside, using, via,
        through""",
    "from": "from",
    "to": "to",
    "with": "with, has, have, had, having, whose, where, contain, contains, include, includes",
    "that": "that, which, who, whom, when",
    "by": "by, in terms of, based on, according to, as measured by",
    "each": """each, every, for each, for every, in each, by each, grouped by, group by, split by,
        broken down by, breakdown by, for different, in different, across different, of different,
        with different, from different, for the different, across the different, among different""",
    "per": "per",
    "and": "and, &, as well as, along with, together with, and also",
    "but": "but",
    "versus": "vs, vs ., versus, compared to, compared with",
    "both": "both, shared by, common to",
    "or": "or, nor",
    "comma": ",",
    "stop": ". , ? , ! , ; , :",
    # These say only that something came to be, so they add nothing to a question.
    "made": """make, makes, made, place, places, placed, occur, occurs, occurred, happen, happened,
        recorded, posted, submitted, generate, generated, generates, took place, logged, got,
        bring in, brings in, brought in""",
    # These join two things, so each needs something to join.
    "verb": """live, lives, lived, living, reside, resides, residing, located, based, situated,
        belong, belongs, belonged, belonging, come, comes, came, coming, work, works, worked,
        working, play, plays, played, playing, take, takes, took, taken, taking, use, uses, used,
        write, writes, wrote, written, produce, produces, produced, create, creates, created,
        release, releases, released, publish, publishes, published, issue, issued, offer, offers,
        offered, offering, provides, provided, serve, serves, served, serving, receive, receives,
        received, hold, holds, held, appear, appears, appeared, featured, involve, involves,
        involved, involving, participate, participates, participated, participating, attend,
        attends, attended, teach, teaches, taught, study, studies, studied, studying, possess,
        possesses, own, owns, owned, handle, handles, handled, given, gave, sell, sells, sold, buy,
        buys, bought, purchase, purchased, ordered, paid, pay, shared, enrolled, classified, found,
        stored, operate, operates, operated, covers, containing, teaching, producing, provide,
        providing, correspond, corresponds, affiliated, host, hosts, hosted, run, runs, feature,
        features, featuring, account for, accounts for, accounted for, make up, makes up, made up,
        part of, go to, goes to, went to, presented, shipped to, sent to, build, built, give,
        possessed, included, associate, achieved, represented, contained, choose, chose, chosen, go,
        gets, attending, holding, ran, goes, contributed, submit, in charge of, stay in,
        staying in, done""",
}

_OPERATORS = {
    Entry("count"): """how many, number of, count, count of, total number of, total count of, # of,
        count the number of, total count, no of, num of, counts, number, total number, numbers of,
        count the total number of, number of total, count how many, number of times, how many times,
        how often""",
    Entry("much"): "how much",
    Entry("share"): "percentage, percent, share, %, how many percent, percentages",
    Entry("share", "fraction"): "proportion, fraction",
    Entry("ratio"): "ratio",
    Entry("difference"): "difference, gap",
    Entry("operator", "ratio"): "divided by, /",
    Entry("operator", "difference"): "minus",
    Entry("sign", ">"): "positive",
    Entry("sign", "<"): "negative",
    Entry("spread"): "distribution, breakdown, frequency",
    Entry("aggregate", "sum"): "total, sum, combined, sum total, total amount of, summed",
    Entry("aggregate", "avg"): "average, mean, avg, on average",
    Entry("aggregate", "median"): "median",
    Entry("aggregate", "stddev"): "standard deviation, stddev, std",
    Entry("aggregate", "variance"): "variance of, variance in",
    Entry("range"): "range of",
    Entry("correlation"): "correlation, correlation between",
    Entry("running"): "cumulative, running total, running sum, cumulative sum",
    Entry("extreme", "max"): """highest, largest, biggest, greatest, maximum, max, maximal, peak,
        higher, larger, bigger, greater""",
    Entry("extreme", "min"): "lowest, smallest, minimum, min, minimal, lower, smaller",
    Entry("most", "max"): """most, most often, most frequently, most times, most commonly, more,
        most number of times""",
    Entry("most", "min"): "least, fewest, least often, least frequently, fewer, less",
    Entry("common", "max"): """most common, most frequent, most popular, most used, commonest,
        most active, most commonly used, most frequently used, busiest""",
    Entry("common", "min"): """least common, least frequent, least popular, least used, rarest,
        least active""",
    Entry("top", "max"): "top",
    Entry("top", "min"): "bottom",
    Entry("compare", ">"): """more than, greater than, higher than, larger than, bigger than, over,
        above, exceeding, exceeds, exceed, exceeded, in excess of, >""",
    Entry("compare", "<"): "less than, fewer than, lower than, smaller than, under, below, <",
    Entry("compare", ">="): """at least, no less than, no fewer than, not less than, >=,
        greater than or equal to, more than or equal to, higher than or equal to,
        larger than or equal to, equal to or greater than""",
    Entry("compare", "<="): """at most, no more than, not more than, up to, <=, within,
        less than or equal to, smaller than or equal to, lower than or equal to,
        equal to or less than""",
    Entry("or_beyond", ">="): """or more, or above, or higher, or greater, or over, and above, +,
        or older, or later, and over, or after, and later, onwards, onward""",
    Entry("or_beyond", "<="): """or less, or fewer, or below, or lower, or under, and below,
        or younger, or earlier, and under, or before, and earlier""",
    Entry("since", ">"): "after, later than",
    Entry("since", "<"): "before, earlier than, prior to",
    Entry("since", ">="): "since, on or after, in or after, starting from",
    Entry("since", "<="): "until, till, up to, through, on or before, in or before",
    Entry("between"): "between, in between, ranging from",
    Entry("not"): """not, no, neither, non, never, without, except, excluding, other than, outside,
        !=, <>, except for, apart from, zero, all but, everything but, yet to be,
        still to be, waiting to be""",
    Entry("missing"): "missing, null, empty, blank, nulls, blanks",
    Entry("either_way"): "with and without, with vs without, with versus without",
    Entry("truth", "yes"): "true, yes",
    Entry("truth", "no"): "false",
    Entry("distinct"): "distinct, different, unique, various, distinctive, at least once",
    Entry("like", "contains"): """contain, contains, containing, include, includes, including,
        mention, mentions, mentioning, has the word, with the word, has the substring,
        has the letter, with the letter, have the letter, have the word, having the word, like,
        substring, letter, word, phrase""",
    Entry("like", "starts"): """start with, starts with, starting with, begin with, begins with,
        beginning with""",
    Entry("like", "ends"): "end with, ends with, ending with, ends in, end in, ending in",
    Entry("sort"): """sorted, sort, ordered, order, ordering, ranked, rank, arranged, in order,
        in the order, sort the results, sort the result, order the result, order the results,
        sort the list, sort them, order them, sorted in, ordered in""",
    Entry("direction", "min"): """ascending, ascending order, asc, increasing, increasing order,
        alphabetical, alphabetically, alphabetical order, alphabetic order, lexicographic order,
        lexicographical order, ascending alphabetical order, from lowest to highest,
        from low to high, lowest first, from smallest to largest, from least to most,
        from the lowest to the highest, low to high, lowest to highest, smallest first,
        from least to greatest, lexicographically, from small to large, from early to late,
        from oldest to newest""",
    Entry("direction", "max"): """descending, descending order, desc, decreasing, decreasing order,
        reverse alphabetical order, descending alphabetical order, reversed lexicographical order,
        from highest to lowest, from high to low, highest first, from largest to smallest,
        from most to least, from most to fewest, from the highest to the lowest, high to low,
        highest to lowest, largest first, biggest first, reverse order, from large to small,
        from big to small, from newest to oldest, from greatest to least, newest first,
        latest first""",
    Entry("everything"): "information, info, details, everything, columns, data",
    Entry("rows"): "rows, row, records, record, entries, observations",
    Entry("name_of"): "name of, names of",
    Entry("name_of", "full"): "full name of, full names of",
    Entry("name_of", "amount"): "amount of, amounts of, value of",
    Entry("than"): "than",
    Entry("than_some"): "any, any of",
    Entry("than_all"): "any, any of, all, all of, every",
    Entry("name_of", "kind"): "type of, types of, kind of, kinds of",
}

UNLESS_IN_THE_DATA = {
    "duplicate": Entry("repeated"),
    "duplicated": Entry("repeated"),
    "active": Entry("distinct", "active"),
}
"""These are often a status, and are operators only where nothing is so called."""

# quality: (words for most of it, for least of it, for more of it, for less of it)
_ADJECTIVES = {
    "age": ("oldest, eldest", "youngest", "older than", "younger than"),
    "height": ("tallest, highest", "shortest, lowest", "taller than", "shorter than"),
    "weight": ("heaviest", "lightest", "heavier than", "lighter than"),
    "length": ("longest", "shortest", "longer than", "shorter than"),
    "width": ("widest", "narrowest", "wider than", "narrower than"),
    "depth": ("deepest", "shallowest", "deeper than", "shallower than"),
    "profit": ("most profitable", "least profitable", "", ""),
    "merit": ("best", "worst", "", ""),
    "speed": ("fastest", "slowest", "faster than", "slower than"),
    "size": ("largest, biggest", "smallest", "larger than, bigger than", "smaller than"),
    "rating": ("best rated, top rated, highest rated", "worst rated, lowest rated", "", ""),
    "salary": ("highest paid, best paid, top paid", "lowest paid", "", ""),
    "population": ("most populous, most populated", "least populous, least populated", "", ""),
    "price": (
        "most expensive, priciest, highest priced, most costly, costliest",
        "cheapest, least expensive, lowest priced",
        "more expensive than",
        "cheaper than",
    ),
    "units": (
        "best selling, top selling, most sold, bestselling",
        "worst selling, least sold",
        "",
        "",
    ),
    "time": ("latest, newest, most recent, most recently, last", "earliest, oldest, first", "", ""),
}

QUALITIES = {
    "age": word_set("age"),
    "height": word_set("height elevation altitude"),
    "weight": word_set("weight mass"),
    "length": word_set("length duration runtime distance"),
    "width": word_set("width"),
    "depth": word_set("depth"),
    "profit": word_set("profit"),
    "merit": word_set("rating star score profit revenue sale"),
    "speed": word_set("speed"),
    "size": word_set("size area amount total capacity"),
    "rating": word_set("rating star score"),
    "salary": word_set("salary pay wage"),
    "population": word_set("population"),
    "price": word_set("price cost fare"),
    "units": word_set("quantity unit"),
    "money": word_set("amount total revenue"),
    "location": word_set("location city country state address"),
}
"""The words by which a column shows that it holds a quality."""

DEMERITS = word_set("delay loss error defect wait latency churn complaint")
"""The best has the least of these."""

WAITS = word_set("wait waiting delay latency lag")
"""A time so named is not how long its row lasted."""
PERSONAL = word_set("sex gender age birth height weight salary")
"""What these say of one person, they do not say of another who deals with them."""

_ASKING = {
    "age": "how old, aged",
    "height": "how tall, tall",
    "weight": "how heavy, weigh, weighs, weighed, weighing",
    "length": "how long, length, duration, lasted, lasts, lasting",
    "size": "how big, how large",
    "price": "priced, costing",
    "rating": "rated, star, stars",
    "salary": "earn, earns, earned, earning",
    "units": "units, copies",
    "money": "money, spend, spends, spent, spending, pay, paid",
}

ASKING_VERBS = word_set("weigh weighs weighed weighing lasted lasts lasting")

GRAINS = {
    "year": "year, years, yearly, annual, annually",
    "quarter": "quarter, quarters, quarterly",
    "month": "month, months, monthly",
    "any": "trend, trends, over time",
    "week": "week, weeks, weekly",
    "day": "day, days, daily, date, dates",
    "weekday": "weekday, weekdays, day of the week, day of week, days of the week",
    "hour": "hour, hours, hour of the day, hour of day",
}

SYNONYMS = tuple(
    word_set(group)
    for group in (
        "amount total value",
        "customer client",
        "employee staff worker",
        "gender sex",
        "film movie",
        "song track",
        "country nation",
        "phone telephone",
        "title name",
        "type kind",
        "birth born birthday",
        "join signup registration",
        "manager supervisor boss",
    )
)
REPHRASINGS = {
    ("report", "to"): ("manager",),
    ("manager",): ("report", "to"),
    ("sale",): ("revenue",),
    ("revenue",): ("sale",),
    ("value",): ("revenue",),
}
"""Other names for a column, never for a table."""
OPPOSITE = {"max": "min", "min": "max"}
COMPARATIVES = {
    **dict.fromkeys(("more", "higher", "larger", "bigger", "greater"), ">"),
    **dict.fromkeys(("fewer", "less", "lower", "smaller"), "<"),
}
"""With no "than", they pick the best of the alternatives that the question lists."""
DETERMINERS = word_set("the a an each every per their its our total average")
PREPOSITIONS = word_set("by of with for in")
"""What follows these is a noun, though it may look like a verb: "by study topic"."""
LEAVES_OUT = word_set("without except excluding other apart using but")
"""What follows these is taken away from all the rows, so those with no value stay."""
BEFORE_A_COUNT = word_set("many of most fewest")
CAME_TO_BE = word_set("offered provided produced created written held located")
"""True of every row, so "how many are offered?" counts them all. Not so "paid" or "published"."""
DOERS = {
    stem(verb): tuple(nouns.split())
    for verbs, nouns in {
        "write wrote written": "author writer",
        "lead led": "lead leader head",
        "leave left quit": "left leave_date departure termination term_date exit_date",
        "terminate": "term_date",
        "responsible": "owner",
        "join sign register": "join signup registration registered hire_date",
    }.items()
    for verb in verbs.split()
}
"""Columns that a verb points at, where its ending does not give them."""
_ACTS = """admit admission, close closure, convert conversion, create creation, deliver delivery,
    depart departure, enroll enrollment, fail failure, pay paid payment, receive receipt,
    resolve resolution, respond response, send sent, ship shipment, submit submission,
    subscribe subscription, terminate term"""
ACTS = {stem(word): family[0] for family in map(str.split, _ACTS.split(",")) for word in family}
"""Verbs and their nouns, where stemming does not give them one root."""
OUTCOMES = word_set("status outcome result")
MISHAPS = word_set("return refund cancellation complaint chargeback")
"""The rate of these is a share of rows, where that of a tax or a fee is a price."""
SALE_VERBS = word_set(
    "sell sells sold buy buys bought purchase purchased purchases order ordered invoiced billed"
)
SALE_TABLES = word_set("order sale invoice purchase transaction")
MONEY_TABLES = word_set(
    "sale payment revenue expense spending cost refund donation charge fee deposit earning income"
)
ADDITIVE = word_set(
    "amount total revenue sale quantity unit count profit spend spending cost expense income"
    " volume fee tax payment click view visit hit impression goal point win vote tip subtotal"
    " 销售额 金额 数量"
)
NOT_ADDITIVE = word_set(
    "price rate ratio percent percentage average mean median age score rating rank ranking"
    " temperature height latitude longitude margin share index level per maximum minimum gpa"
    " elapsed humidity pressure speed voltage"
)
PERCENTAGES = word_set("percent percentage rate share discount")
LEVELS = word_set("population balance inventory stock headcount")
"""These say how much there is at one time, so their values at several times do not add up."""
UNSAID = word_set(
    "name code amount date time timestamp at on id value total count number description detail"
    " text flag is by to type in percent made placed from"
)
"""Words that people leave off a column's name: "status" for `status_code`."""
CLASSIFIERS = {
    word: word_set(kinds)
    for words, kinds in {
        "number": "key dimension time measure",
        "title name": "key dimension",
        "type kind status": "dimension",
        "year date time": "time",
        "amount value figure size": "measure",
        "member": "entity",
    }.items()
    for word in words.split()
}
"""Words that people add to a name, with the kinds of term that they suit: "phone number"."""
VERSION_WORDS = word_set("clean cleaned final new old copy all log information detail list")
FIRST_DAYS = word_set(
    "built founded founding established opened opening launch launched release released"
    " commissioned creation vintage"
)
"""A time so named says how old its row is."""
ORIGINS = word_set("origin source from departure start sender")
DESTINATIONS = word_set("destination to arrival end target recipient")
STARTS = word_set("start started created creation opened signup signed joined hire registered")
"""A time so named says when its row was new."""
NUMBER_WORDS = dict(
    zip(
        "one two three four five six seven eight nine ten eleven twelve".split(),  # noqa: SIM905
        range(1, 13),
        strict=True,
    ),
    fifteen=15,
    twenty=20,
    thirty=30,
    fifty=50,
    once=1,
    twice=2,
)
ORDINALS = {
    "second": 2,
    "2nd": 2,
    "third": 3,
    "3rd": 3,
    "fourth": 4,
    "4th": 4,
    "fifth": 5,
    "5th": 5,
}


def _phrases(listing: str) -> list[Words]:
    return (
        [(",",)] if listing == "," else [tuple(p.split()) for p in listing.split(",") if p.strip()]
    )


def _index() -> dict[Words, list[Entry]]:
    listings = {Entry(tag): listing for tag, listing in GLUE.items()} | _OPERATORS
    listings |= {Entry("grain", grain): listing for grain, listing in GRAINS.items()}
    senses = (("extreme", "max"), ("extreme", "min"), ("compare", ">"), ("compare", "<"))
    for quality, forms in _ADJECTIVES.items():
        for (tag, meaning), listing in zip(senses, forms, strict=True):
            listings[Entry(tag, meaning, quality)] = listing
    entries = defaultdict(list)
    for entry, listing in listings.items():
        for phrase in _phrases(listing):
            entries[phrase].append(entry)
    return dict(entries)


KEYWORDS = _index()
LONGEST_KEYWORD = max(map(len, KEYWORDS))
LONGEST_FROM = {phrase[0]: len(phrase) for phrase in sorted(KEYWORDS, key=len)}
"""How many words the longest keyword has that begins with this one."""
ASKS_FOR = {phrase: quality for quality, listing in _ASKING.items() for phrase in _phrases(listing)}


def is_glue(word: str) -> bool:
    return any(entry.tag in GLUE for entry in KEYWORDS.get((word,), ()))


def act_of(word: str) -> str:
    """What "delivered" and "deliveries" have in common."""
    return ACTS.get(stem(word), stem(word))
