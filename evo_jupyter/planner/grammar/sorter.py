"""Sorts merged items by the part that they play. An item with no part rejects the reading."""

from dataclasses import replace
from itertools import pairwise

from evo_jupyter.planner import lexicon, predicates
from evo_jupyter.planner.grammar.clauses import Clauses
from evo_jupyter.planner.grammar.contents import lacks
from evo_jupyter.planner.grammar.ranking import as_rank
from evo_jupyter.planner.items import ATTACHES, BREAKS, COORDINATES, PREPOSITIONS, Item, Mark
from evo_jupyter.planner.plan import NoPlanError, Ref, is_aggregate, negate
from evo_jupyter.planner.tables import Tables
from evo_jupyter.planner.tokens import Sentence
from kernel_tools.sources.values import values_of

_NOUNS = ("entity", "field", "grain")
_OPERATORS = ("rank", "outer", "count", "much", "spread", "share", "who", "when", "often")
_ARTICLES = ("the", "a", "an", "any", "some", "all")


class Sorter:
    def __init__(self, items: list[Item], sentence: Sentence, tables: Tables) -> None:
        self._waiting = list(items)
        self._sentence = sentence
        self._tables = tables
        self._is_inverted = any(item.led_by("does") for item in items)
        self._has_subject = any(map(self._is_subject, items[1:])) or sentence.word(0) == "where"
        self._clauses = Clauses()
        self._latest: list[Item] | None = None
        """The part that took the item before, which a following "and" continues."""

    def sort(self) -> Clauses:
        previous = self._waiting[0]
        while self._waiting:
            item = self._waiting.pop(0)
            if item.tag == "end" and item.led_by("or", "versus"):
                raise NoPlanError("the question ends before its alternative.")
            if item.led_by("versus") or (item.led_by("or") and item.tag != "period"):
                raise self._misfit(item, "the alternative")
            if item.tag == "end":
                self._end(item, previous)
            else:
                self._place(item, following=self._waiting[0])
            previous = item
        return self._with_implied_spread()

    def _with_implied_spread(self) -> Clauses:
        """ "Gender split by office" counts the rows of each, and does not list them."""
        clauses = self._clauses
        for group in clauses.groups[:1] if not (clauses.measures or clauses.words) else ():
            if self._sentence.word(group.start - 2) in ("split", "breakdown", "down"):
                return clauses.plus("words", Item("spread", group.start - 2, group.start))
        return clauses

    def _place(self, item: Item, following: Item) -> None:
        clauses = self._clauses
        is_numeral = item.tag == "number" and following.tag in _NOUNS and not following.lead
        if item.tag in ("distinct", "top", "running") or is_numeral:
            # These stand inside a noun phrase, whose glue belongs to the noun.
            self._operator(item.but(tag="top") if is_numeral else item)
            self._waiting[0] = following.but(lead=following.lead - {"of"} | item.lead)
        elif item.tag == "not":
            self._negation(item)
        elif (
            item.has(Mark.EXTREME)
            and item.tag == "measure"
            and (item.lead == {"is"} or (item.lead == {"of"} and self._latest is clauses.mentions))
            and clauses.shown
        ):
            self._operator(as_rank(item))
        elif (
            item.tag == "aggregate"
            and item.meaning == "avg"
            and (following.tag == "end" or self._sentence.word(item.start) == "on")
        ):
            self._operator(item.but(tag="outer"))
        elif item.tag in _OPERATORS:
            self._operator(item)
        elif item.tag in ("order", "direction"):
            self._add(clauses.order, item)
        elif item.tag == "measure":
            is_adjective = following.tag == "entity" and not (
                following.lead or following.marks & ~Mark.PLURAL
            )
            if is_adjective and item.measure.function == "distinct":
                # "How many online shops" does not count the values of `online`.
                raise self._misfit(following)
            self._add(clauses.measures, item)
        elif item.tag in ("condition", "period"):
            self._condition(item)
        elif item.tag in _NOUNS:
            self._noun(item, following)
        else:
            raise self._misfit(item)

    def _operator(self, item: Item) -> None:
        if self._clauses.words.setdefault(item.tag, item) is not item and item.tag != "distinct":
            raise self._misfit(item, "a second")
        self._latest = None

    def _condition(self, item: Item) -> None:
        conditions = self._clauses.conditions
        is_by_chance = item.has(Mark.WEAK) and not item.led_by(*PREPOSITIONS, "with", "is")
        # In "above the average of the Paris shops", Paris narrows the average and not the rows.
        narrows_average = conditions and conditions[-1].has(Mark.OVERALL) and not item.led_by("and")
        if (
            item.has(Mark.NEEDS_FIELD)
            or is_by_chance
            or narrows_average
            or item.led_by("each", "per")
        ):
            raise self._misfit(item)
        is_last = self._waiting[0].tag != "entity" or bool(self._waiting[0].lead)
        is_verb = self._sentence.word(item.end - 1).endswith("ed") and not item.lead
        latest = self._latest
        self._add(conditions, item.marked(Mark.PREDICATE, is_verb and is_last))
        if Mark.ADJECTIVE | Mark.PLURAL in item.marks:
            self._latest = latest  # It is its own noun, so a list goes on: "hires and exits".

    def _noun(self, noun: Item, following: Item) -> None:
        clauses = self._clauses
        is_listed = bool(noun.lead & COORDINATES) and not noun.lead & (ATTACHES | {"ask"})
        continued = self._latest if is_listed else None
        if (
            noun.has(Mark.SALE | Mark.QUALIFIER)
            or (noun.has(Mark.VERBAL) and continued is not clauses.shown)
            or ("who" in clauses.words and noun.place and noun.place.via and following.tag == "end")
        ):
            self._verb(noun)
        elif noun.led_by("per") and noun.is_quantity and noun.ref.name not in ("hour", "week"):
            reason = f"“per {noun.ref.name}” asks for a ratio. Define it as a metric."
            # "Per day" is for each date, and not for each number in a column of that name.
            raise NoPlanError(reason, final=noun.ref.name != "day")
        elif self._is_group(noun, following) or (
            continued is clauses.groups and not noun.led_by("their")
        ):
            self._add(clauses.groups, noun)
        elif continued is clauses.order and noun.tag == "field":
            self._add(clauses.order, noun.but(tag="order"))
        elif noun.led_by("that", "of") and noun.value in [
            n.value for n in clauses.nouns if n.value
        ]:
            return  # "For each city, the shops in that city" only names the group again.
        elif self._is_asked_for(noun, is_listed):
            before = map(self._sentence.word, (noun.start - 2, noun.start - 1))
            noun = noun.marked(Mark.LISTED, noun.is_quantity and self._sentence.word(0) == "list")
            self._add(clauses.shown, noun.marked(Mark.EVERY, "all" in before))
        elif noun.tag == "entity":
            if noun.led_by("and", "but") and noun.where in (m.where for m in clauses.mentions):
                # "Staff over 50 and staff under 30" joins the two conditions.
                if following.tag == "end" and noun.led_by("made"):
                    raise self._misfit(noun, "a second")
                self._waiting[0] = following.but(lead=following.lead | noun.lead & BREAKS)
            self._add(clauses.mentions, noun)
        elif self._calls_rows(noun, following):
            rows = noun.but(tag="entity", place=noun.where, value=None)
            self._add(
                clauses.mentions, rows.marked(Mark.BY_COLUMN, not self._tables.is_unique(noun.ref))
            )
        elif noun.tag == "field" and self._is_had(noun) and self._is_optional(noun):
            present = negate(lacks(noun.ref, self._tables))
            self._add(clauses.conditions, noun.but(tag="condition", condition=present, value=None))
        else:
            raise self._misfit(noun)

    def _calls_rows(self, noun: Item, following: Item) -> bool:
        """In "the positions of players", the rows go by the name of their column `player`."""
        if noun.tag != "field" or not noun.has(Mark.PLURAL) or noun.has(Mark.GENERIC):
            return False
        tables, profile = self._tables, self._tables.profile(noun.ref)
        is_varied = profile and profile.filled and profile.distinct > profile.filled / 2
        is_a_name = is_varied and noun.ref.type == "text" and not tables.is_reference(noun.ref)
        is_described = following.tag in ("condition", "period") and bool(following.lead)
        return (
            bool(is_a_name)
            and not noun.lead & BREAKS
            and (noun.led_by("of", "in") or (noun.led_by("with") and is_described))
        )

    def _is_had(self, field: Item) -> bool:
        """ "With a coupon", or "used a coupon"."""
        before = self._sentence.word(field.start - 2), self._sentence.word(field.start - 1)
        return field.led_by("with") or (before[0] in ("use", "used") and before[1] in ("a", "an"))

    def _is_optional(self, field: Item) -> bool:
        """Only some customers have a fax. Every order has a status, so more was meant."""
        if field.is_quantity:
            profile = self._tables.profile(field.ref)
            is_one = self._sentence.word(field.start - 1) in ("a", "an", "any")
            return is_one and profile is not None and profile.low == 0
        is_stated = self._waiting[0].tag == "condition" and self._waiting[0].led_by("in", "is")
        return self._tables.may_be_missing(field.ref) and not is_stated

    def _is_subject(self, item: Item) -> bool:
        """Of a clause that may end in its verb: "the cities where staff live"."""
        before = {self._sentence.word(item.start - back) for back in (1, 2)}
        is_relative = item.lead == {"that"} or (item.lead == {"with"} and "where" in before)
        is_relative = is_relative or (not item.lead and item.has(Mark.ARTICLE))
        return is_relative and item.tag in ("entity", "condition", "bound")

    def _verb(self, verb: Item) -> None:
        """A verb that points at a term is never shown, unless "who" or "when" asks for it."""
        words = self._clauses.words
        asking = "when" if verb.tag == "field" and verb.ref.kind == "time" else "who"
        fits = verb.tag == "field" or verb.where.via or self._tables.is_person(verb.where)
        if asking in words and fits and not verb.has(Mark.SALE | Mark.QUALIFIER):
            del words[asking]
            self._add(self._clauses.shown, verb)
        elif verb.tag == "entity":
            self._clauses.mentions.append(verb)
        elif verb.value in [noun.value for noun in self._clauses.nouns]:
            # "Donors who donated to" only says what donors do.
            self._waiting[0] = self._waiting[0].but(lead=self._waiting[0].lead | verb.lead)
        elif verb.ref.kind == "time":
            self._event(verb)
        else:
            raise self._misfit(verb)

    def _event(self, verb: Item) -> None:
        """ "Were shipped" holds for the rows with a shipping date. "Are due" needs a period."""
        tables, word = self._tables, self._sentence.word(verb.end - 1)
        is_a_value = any(values_of(tables.box.by_name[verb.where.table]).find((word,)))
        is_past = word.endswith(("ed", "paid", "sent")) and tables.has_happened(verb.ref)
        if not is_past and self._waiting[0].tag == "condition":
            raise self._misfit(verb)  # "Born in Oslo" is not about a date.
        event = verb.but(tag="condition", value=None, condition=predicates.took_place(verb.ref))
        event = event.but(marks=Mark.EVENT).marked(Mark.UNDATED, is_a_value or not is_past)
        self._condition(event)
        self._latest = None

    def _is_group(self, noun: Item, following: Item) -> bool:
        if noun.tag == "grain":
            return (
                noun.meaning == "any" or noun.has(Mark.ADVERB) or noun.led_by("each", "per", "by")
            )
        if not (noun.tag == "entity" and noun.led_by("by")):
            # "The number of staff for cities with more than 2" is for each of them.
            is_tested = following.condition is not None and is_aggregate(following.condition)
            is_each = noun.tag == "field" and noun.lead == {"in"} and noun.has(Mark.PLURAL)
            return noun.led_by("each", "per", "by") or (is_each and is_tested)
        # "Sales by customer" groups, but "books by authors from Chile" only narrows.
        if self._follows_a_verb(noun) and following.led_by("with", "that", "from"):
            return noun.led_by("each")
        narrows = self._follows_a_verb(noun) or following.tag in ("condition", "not", "rank")
        is_particular = noun.has(Mark.NAMED) or self._sentence.word(noun.start - 1) in _ARTICLES
        return noun.led_by("each") or not (is_particular or (noun.has(Mark.PLURAL) and narrows))

    def _follows_a_verb(self, noun: Item) -> bool:
        verbs = (m for m in self._clauses.mentions if m.has(Mark.VERBAL))
        return noun.led_by("verb", "made") or any(0 < noun.start - v.end <= 2 for v in verbs)

    def _is_asked_for(self, noun: Item, is_listed: bool) -> bool:
        clauses, is_entity = self._clauses, noun.tag == "entity"
        if noun.has(Mark.NAMED) and noun.lead - {"ask", "is"}:
            return False
        if noun.led_by("ask"):
            # "Who made the order?" does not ask for the order.
            return not (noun.led_by("made", "verb") or (is_entity and noun.led_by("with")))
        follows_preposition = noun.led_by(*PREPOSITIONS)
        if noun.led_by("their") and not follows_preposition:
            return bool(clauses.nouns)
        if is_listed:
            in_list = self._latest is clauses.shown or self._latest is clauses.measures
            return in_list or not (is_entity or follows_preposition)
        is_first = not (clauses.shown or clauses.measures)
        share = [word for word in clauses.words.values() if word.tag == "share"]
        if follows_preposition or noun.lead & ATTACHES:
            return noun.led_by("of") and (
                (is_first and "spread" in clauses.words)
                or any(0 <= noun.start - word.end <= 2 for word in share)
            )
        return is_first or noun.has(Mark.SUMMED)

    def _negation(self, no: Item) -> None:
        """A negation of a thing reaches to the end of its clause; any other, over one condition."""
        scope, word = self._rest_of_clause(), self._sentence.word(no.start)
        if not scope or any(item.has(Mark.NEEDS_FIELD) for item in scope):
            raise self._misfit(no)
        first, *rest = scope
        negates_verb = word != "non" and bool(
            (no.lead | first.lead) & ATTACHES or word in ("never", "without")
        )
        describes_thing = bool(rest) and rest[0].tag == "entity" and not rest[0].lead
        if first.tag == "entity" or (describes_thing and (negates_verb or word == "no")):
            self._clauses.absences.append(scope)
            del self._waiting[: len(scope)]
            return
        if rest and rest[0].tag == "condition" and not rest[0].lead and not first.has(Mark.WALKED):
            raise NoPlanError("I cannot tell how far the negation reaches.")
        never = negates_verb and (first.lead & ATTACHES or no.led_by("with") or word != "not")
        negated = first.but(lead=no.lead | first.lead).marked(Mark.NEGATED)
        negated = negated.marked(Mark.NEVER, never or no.led_by("does"))
        if negated.has(Mark.NEVER) or lexicon.LEAVES_OUT & {word, self._sentence.word(no.end)}:
            negated = self._keeping_the_missing(negated)
        self._condition(negated)
        del self._waiting[0]

    def _keeping_the_missing(self, item: Item) -> Item:
        """An order with no coupon did not use that coupon."""
        test = item.test
        if test and test.equals and isinstance(test.subject, Ref):
            keeps = self._tables.may_be_missing(test.subject)
            return item.but(condition=replace(test, keeps_missing=keeps))
        return item

    def _rest_of_clause(self) -> list[Item]:
        scope: list[Item] = []
        for item, following in pairwise(self._waiting):
            is_group = item.tag == "entity" and self._is_group(item, following)
            starts_anew = scope and (item.lead & (BREAKS | {"ask"}) or is_group)
            if starts_anew or item.tag not in ("entity", "condition", "period"):
                break
            scope.append(item)
        return scope

    def _end(self, end: Item, last: Item) -> None:
        """A verb with nothing after it may carry the question: "which papers were published?"."""
        if end.led_by("verb") and not self._is_idle(end, last):
            raise NoPlanError("the question ends in a verb that nothing in the data stands for.")
        if end.led_by("each", "per") and not (
            self._clauses.nouns and end.led_by("with", "in", "from", "verb")
        ):
            raise NoPlanError("the question ends before it says what to group by.")
        self._latest = None

    def _is_idle(self, end: Item, last: Item) -> bool:
        """The verb at the end only joins two nouns, or says what is true of every row."""
        clauses, verb = self._clauses, map(self._sentence.word, (last.end, last.end + 1))
        is_amount = (
            last.tag == "rank"
            or last.has(Mark.SUMMED)
            or (last.tag == "measure" and last.measure.ref)
        )
        has_object = end.led_by("in", "to", "from") and (
            clauses.mentions or last.has(Mark.FULL_NAME)
        )
        joins_two = self._is_inverted or self._has_subject or has_object or clauses.groups
        return bool(is_amount or joins_two) or not lexicon.CAME_TO_BE.isdisjoint(verb)

    def _add(self, part: list[Item], item: Item) -> None:
        part.append(item)
        self._latest = part

    def _misfit(self, item: Item, prefix: str = "") -> NoPlanError:
        words = f"{prefix} “{self._sentence.text(item.start, item.end)}”".strip()
        return NoPlanError(f"I cannot tell what part {words} plays in the question.")
