"""What the documents say about something."""

from evo_jupyter.answer import Answer
from evo_jupyter.planner import refusal
from evo_jupyter.planner.inquiries.document_frames import Request, read_request
from evo_jupyter.planner.tables import Tables
from evo_jupyter.planner.tokens import Sentence
from kernel_tools.signals.supersession.lookup import DOCUMENT_NOUNS, rows_titled_with, sources_named
from kernel_tools.signals.supersession.vocabulary import is_retired, is_unaccepted
from kernel_tools.sources.documents.search import roots
from kernel_tools.sources.documents.tables import DocumentTable, PassageTable, passage_tables
from kernel_tools.sources.documents.topics import meaningful
from kernel_tools.sql.query import ONTOLOGY_DIALECT
from kernel_tools.tools.bounds import clipped
from kernel_tools.tools.search_documents import Quote, search
from kernel_tools.tools.toolbox import Toolbox
from kernel_tools.words import name_words, singulars

_MAX_QUOTES = 3
_AS_GOOD = 0.9
"""The share of the best score that another passage needs."""
_MAX_TEXT_CHARACTERS = 400


def answer_documents(sentence: Sentence, tables: Tables) -> Answer | None:
    box = tables.box
    if not passage_tables(box.tables):
        return None
    beside_data = any(not isinstance(t, DocumentTable | PassageTable) for t in box.tables)
    request = read_request(sentence.question, beside_data)
    if request is None or not request.wanted:
        return None
    with box.step("search_documents", " ".join(request.wanted)) as step:
        quotes = search(box, lambda index: index.with_all(request.wanted))
        is_named = not _means_any_document(request.who, box)
        quotes = _of_document(request.who, quotes, box) if is_named else quotes
        step.output = f"{len(quotes)} found"
    if not quotes:
        return None
    per_document = _best_of_each(quotes)
    usable = [q for q in per_document if is_named or not any(c.retires for c in q.chains(box))]
    chosen = _as_good(usable, request)
    answer = _quoting(sentence.question, chosen, box) if chosen else None
    floor = min((quote.found.score for quote in chosen), default=0) * _AS_GOOD
    is_usable = set(map(id, usable))
    aside = [
        quote
        for quote in per_document
        if id(quote) not in is_usable and (quote.found.score >= floor or _is_titled(quote, request))
    ][:_MAX_QUOTES]
    answer = answer or _only_superseded(sentence.question, request, aside[0], box)
    answer.superseded = [c.signal(q in aside) for q in chosen + aside for c in q.chains(box)]
    return answer


def _means_any_document(who: str, box: Toolbox) -> bool:
    names = (name for t in passage_tables(box.tables) for name in (t.name, t.source.name))
    nouns = DOCUMENT_NOUNS.union(singulars(name_words(" ".join(names))), ["record", "architecture"])
    return nouns.issuperset(singulars(name_words(" ".join(meaningful(who)))))


def _of_document(who: str, quotes: list[Quote], box: Toolbox) -> list[Quote]:
    shelves = [table for table in box.built if isinstance(table, DocumentTable)]
    found = [each for each in sources_named(box, who, shelves) if each.kind == "document"]
    named = {source.id for source in found or rows_titled_with(box, who, shelves)}
    stem = roots(" ".join(meaningful(who)))
    # A README beside data has no row to be found by.
    return [
        quote
        for quote in quotes
        if quote.source_id(box) in named
        or stem in (roots(quote.found.document.path), roots(quote.found.document.path[:-3]))
    ]


def _best_of_each(quotes: list[Quote]) -> list[Quote]:
    best: dict[tuple[PassageTable, str], Quote] = {}
    for quote in quotes:
        best.setdefault((quote.table, quote.found.document.path), quote)
    return list(best.values())


def _as_good(quotes: list[Quote], request: Request) -> list[Quote]:
    if request.wants_documents and (titled := [q for q in quotes if _is_titled(q, request)]):
        # The less else a title says, the more its document is about the topic.
        return sorted(titled, key=lambda q: len(name_words(q.found.document.title)))[:_MAX_QUOTES]
    return [q for q in quotes[:_MAX_QUOTES] if q.found.score >= quotes[0].found.score * _AS_GOOD]


def _is_titled(quote: Quote, request: Request) -> bool:
    title = set(roots(quote.found.document.title).split())
    return title.issuperset(roots(" ".join(request.wanted)).split())


def _quoting(question: str, quotes: list[Quote], box: Toolbox) -> Answer:
    by_table: dict[PassageTable, list[Quote]] = {}
    for quote in quotes:
        by_table.setdefault(quote.table, []).append(quote)
    queries = [table.quoting([quote.found for quote in own]) for table, own in by_table.items()]
    sql = " UNION ALL ".join(f"({query})" for query in queries) if queries[1:] else queries[0]
    result = box.execute_sql(sql, ONTOLOGY_DIALECT)
    best = quotes[0].found
    said = clipped(" ".join(best.passage.quote.split()), _MAX_TEXT_CHARACTERS)
    statuses = ((q.found.document, q.found.document.fields.get("status", "")) for q in quotes)
    return Answer(
        question=question,
        status="answered",
        text=f"{best.document.title} ({best.location}) says: “{said}”",
        df=result.frame,
        sql=result.query.sql,
        notes=[
            f"The status of {document.path} is {status}."
            for document, status in statuses
            if is_retired(status) or is_unaccepted(status)
        ],
    )


def _only_superseded(question: str, request: Request, quote: Quote, box: Toolbox) -> Answer:
    title = quote.found.document.title
    by = " and ".join(f"“{chain.end.name}”" for chain in quote.chains(box))
    reason = f"No document in force covers that. “{title}” does, but it is superseded by {by}."
    step = f'To read it anyway, ask: What does "{title}" say about {request.topic}?'
    return refusal.unknown(question, reason, [step])
