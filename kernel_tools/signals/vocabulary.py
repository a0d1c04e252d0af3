"""What the words in the names of tables and columns suggest. All are singular."""

from kernel_tools.abbreviations import readable
from kernel_tools.words import Words, singulars, word_set

NEVER_EVENTS = word_set(
    "birth birthday born death died due expiry expiration expire expired deadline until valid"
    " effective planned scheduled expected estimated required promised target forecast next"
    " renewal maturity eta founded founding established built vintage model retirement"
    " 生日 出生 到期 截止"
)
"""A time so named is a property of its row, or a plan."""

BEGINNINGS = word_set(
    "signup signed sign joined join hire hired registered registration enrolled since first"
    " launch launched release released"
)
"""When something came to be listed. That is an event only in a table of such events."""

AFTERMATH = word_set(
    "updated update modified edited changed last loaded load synced ingested imported etl end"
    " ended closed close resolved finished completed shipped ship shipping delivered delivery"
    " returned return canceled refunded deleted left paid approved"
)
"""Later steps in a row's life, which date it only when nothing else does."""

PLAIN_TIMES = word_set(
    "date time timestamp at on day month year period utc created event placed occurred opened"
    " posted recorded start started transaction"
)

LISTED_THINGS = word_set(
    "account actor agent airline airport artist author branch brand calendar category city"
    " client company contact country course currency customer date department doctor driver"
    " employee member merchant office patient person player product region rep seller shop sku"
    " singer staff store student subscriber supplier teacher team user vendor warehouse"
)
"""A table of these says what exists, and not what happened."""

HAPPENINGS = word_set(
    "appointment booking call claim commit event game incident invoice issue log match message"
    " order payment post purchase race review run sale session shipment ticket transaction"
    " trip visit"
)

CLASSIFICATIONS = word_set(
    "age band bucket category channel city class code color continent country currency day"
    " flag gender genre grade group hour kind language level method mode month outcome period"
    " priority province quarter rating reason region result segment severity sex size stage"
    " state status subcategory territory tier type week weekday year zip zone"
)
"""These sort events into groups. Unlike a person or a product, they do not come and go."""

_NOT_THE_THING = word_set(
    "id key no number name title label description raw clean data datum df table tbl dim lookup"
)


def words_in(name: str) -> Words:
    return singulars(readable(name))


def thing_named(name: str) -> str:
    """The noun that a name is about: `billing_country_name` is about a country."""
    nouns = [w for w in words_in(name) if w not in _NOT_THE_THING and not w.isdigit()]
    if nouns[-1:] == ["code"] and len(nouns) > 1:
        nouns.pop()
    return nouns[-1] if nouns else ""
