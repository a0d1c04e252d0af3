"""Sorts a question's items by the part they play: shown, grouped by, tested, ranked or sorted."""

from dataclasses import dataclass, field

from evo_jupyter.planner import predicates
from evo_jupyter.planner.grammar_bounds import BOUNDS
from evo_jupyter.planner.grammar_conditions import CONDITIONS, ENTITY_CONDITIONS
from evo_jupyter.planner.grammar_measures import MEASURES
from evo_jupyter.planner.grammar_nouns import NOUNS
from evo_jupyter.planner.grammar_ranking import RANKING, as_rank
from evo_jupyter.planner.grammar_values import VALUES
from evo_jupyter.planner.items import ATTACHES, BREAKS, COORDINATES, Item
from evo_jupyter.planner.plan import NoPlanError, negate
from evo_jupyter.planner.tables import Tables
from evo_jupyter.planner.tokens import Sentence

_PREPOSITIONS = ("of", "in", "from", "to", "by", "named")
_SINGLE = ("top", "rank", "distinct", "outer", "count", "much", "spread", "share", "who", "when")


@dataclass
class Clauses:
    shown: list[Item] = field(default_factory=list)
    measures: list[Item] = field(default_factory=list)
    groups: list[Item] = field(default_factory=list)
    mentions: list[Item] = field(default_factory=list)
    """Tables that are named without being asked for."""
    conditions: list[Item] = field(default_factory=list)
    """Conditions and periods."""
    absences: list[list[Item]] = field(default_factory=list)
    """What follows each "no" or "never"."""
    order: list[Item] = field(default_factory=list)
    words: dict[str, Item] = field(default_factory=dict)
    """The operators that bear on the whole question, by tag."""


def parse(items: list[Item], sentence: Sentence, tables: Tables) -> Clauses:
    for rules in (NOUNS, VALUES, BOUNDS, ENTITY_CONDITIONS, MEASURES, CONDITIONS, RANKING):
        items = rules.apply(items, tables)
    return _Sorter(items, sentence, tables).sort()


class _Sorter:
    def __init__(self, items: list[Item], sentence: Sentence, tables: Tables) -> None:
        self._items = items
        self._sentence = sentence
        self._tables = tables
        self._clauses = Clauses()
        self._latest: list[Item] | None = None
        """The list that took the item before, which a following "and" continues."""

    def sort(self) -> Clauses:
        items, at = self._items, 0
        while at < len(items):
            item = items[at]
            at += 1
            if item.led_by("or") and item.tag != "period":
                raise self._misfit(item, "“or” before")
            if item.led_by("versus"):
                raise self._misfit(item, "the comparison with")
            if item.tag == "not":
                at = self._negation(item, at)
            elif item.tag == "end":
                self._end(item, items[at - 2] if at > 1 else item)
            elif item.tag in ("distinct", "top") and items[at].tag != "end":
                self._operator(item)
                items[at] = items[at].but(lead=items[at].lead - {"of"} | item.lead)
            else:
                self._place(item, items[at])
        return self._clauses

    def _place(self, item: Item, following: Item) -> None:
        clauses = self._clauses
        if (
            item.tag == "measure"
            and "extreme" in item.marks
            and item.lead == {"is"}
            and clauses.shown
        ):
            item = as_rank(item)
        if (
            item.tag == "number"
            and following.tag in ("entity", "field", "grain")
            and not following.lead
        ):
            self._operator(item.but(tag="top"))
            self._items[self._items.index(following)] = following.but(lead=item.lead)
        elif item.tag in _SINGLE:
            self._operator(item)
        elif item.tag in ("order", "direction"):
            self._add(clauses.order, item)
        elif item.tag == "measure":
            self._add(clauses.measures, item)
        elif item.tag in ("condition", "period"):
            self._condition(item)
        elif item.tag in ("entity", "field", "grain"):
            self._noun(item, following)
        elif item.tag == "aggregate" and item.meaning == "avg" and following.tag == "end":
            self._operator(item.but(tag="outer"))
        else:
            raise self._misfit(item)

    def _operator(self, item: Item) -> None:
        earlier = self._clauses.words.setdefault(item.tag, item)
        if earlier is not item and (item.tag != "distinct"):
            raise self._misfit(item, "a second")
        self._latest = None

    def _condition(self, item: Item) -> None:
        is_loose = "weak" in item.marks and not item.led_by(*_PREPOSITIONS, "with", "is")
        earlier = self._clauses.conditions[-1:]
        # In "above the average of the Paris shops", Paris narrows the average and not the rows.
        is_loose |= bool(earlier) and "overall" in earlier[0].marks and not item.led_by("and")
        if "needs_field" in item.marks or is_loose or item.led_by("each", "per"):
            raise self._misfit(item)
        self._add(self._clauses.conditions, item)

    def _noun(self, item: Item, following: Item) -> None:
        clauses = self._clauses
        continues = bool(item.lead & COORDINATES) and not item.lead & (ATTACHES | {"ask"})
        if item.marks & {"verbal", "qualifier"} and not (
            continues and "sale" not in item.marks and self._latest is clauses.shown
        ):
            self._verb(item)
        elif item.led_by("per") and item.tag == "field" and item.ref.kind == "measure":
            raise NoPlanError(
                f"“per {item.ref.name}” asks for a ratio. Define it as a metric.", final=True
            )
        elif (
            item.led_by("each", "per")
            or self._is_grouped_by(item, following)
            or (continues and self._latest is clauses.groups and not item.led_by("their"))
        ):
            self._add(clauses.groups, item)
        elif continues and self._latest is clauses.order and item.tag == "field":
            self._add(clauses.order, item.but(tag="order"))
        elif item.tag == "grain" and (
            item.meaning == "any" or self._sentence.word(item.start).endswith(("ly", "al"))
        ):
            self._add(clauses.groups, item)
        elif item.led_by("that") and any(
            item.value == other.value is not None for other in (*clauses.groups, *clauses.shown)
        ):
            return  # "For each city, the shops in that city" only names the group again.
        elif self._is_asked_for(item, continues):
            self._add(clauses.shown, item)
        elif item.tag == "entity":
            self._add(clauses.mentions, item)
        elif item.tag == "field" and item.led_by("with") and item.ref.kind != "measure":
            present = negate(predicates.is_missing(item.ref))
            self._add(clauses.conditions, item.but(tag="condition", condition=present, value=None))
        else:
            raise self._misfit(item)

    def _verb(self, item: Item) -> None:
        """A verb that points at a term is never shown, unless "who" or "when" asks for it."""
        words = self._clauses.words
        asks = "when" if item.tag == "field" and item.ref.kind == "time" else "who"
        if "verbal" in item.marks and "sale" not in item.marks and words.pop(asks, None):
            self._add(self._clauses.shown, item)
        elif item.tag == "entity":
            self._clauses.mentions.append(item)
        else:
            raise self._misfit(item)

    def _is_grouped_by(self, item: Item, following: Item) -> bool:
        """ "Sales by customer" groups, but "albums by artists from Chile" only narrows."""
        if not item.led_by("by"):
            return False
        if item.tag != "entity":
            return True
        narrows = item.led_by("verb", "made") or following.tag in ("condition", "not", "rank")
        return not (
            "named" in item.marks or self._has_article(item) or ("plural" in item.marks and narrows)
        )

    def _has_article(self, item: Item) -> bool:
        return self._sentence.word(item.start - 1) in ("the", "a", "an", "any", "some", "all")

    def _is_asked_for(self, item: Item, continues: bool) -> bool:
        clauses = self._clauses
        if "named" in item.marks and item.lead - {"ask", "is"}:
            return False
        if item.led_by("ask"):
            # "Who made the order?" does not ask for the order.
            return not item.led_by("made", "verb") and not (
                item.tag == "entity" and item.led_by("with")
            )
        if item.led_by("their") and not item.led_by(*_PREPOSITIONS):
            return bool(clauses.shown or clauses.groups)
        if continues:
            in_list = self._latest is clauses.shown or self._latest is clauses.measures
            return in_list or (item.tag != "entity" and not item.led_by(*_PREPOSITIONS))
        is_first = not (clauses.shown or clauses.measures)
        if item.led_by("of") and is_first and clauses.words.keys() & {"spread", "share"}:
            return True
        if item.led_by(*_PREPOSITIONS) or item.lead & ATTACHES:
            return False
        return is_first or (item.tag != "entity" and "summed" in item.marks)

    def _negation(self, no: Item, start: int) -> int:
        """ "Not" reaches to the end of its clause if a table is named in it; else one condition."""
        items, end = self._items, start
        while items[end].tag in ("entity", "condition", "period") and (
            end == start or not items[end].lead & (BREAKS | {"each", "per", "ask"})
        ):
            if (
                end > start
                and items[end].tag == "entity"
                and self._is_grouped_by(items[end], items[end + 1])
            ):
                break
            end += 1
        scope = items[start:end]
        if not scope or any("needs_field" in item.marks for item in scope):
            raise self._misfit(no)
        first = scope[0]
        is_adjective = first.tag == "condition" and self._sentence.word(no.start) == "non"
        has_object = first.tag == "entity" or (
            len(scope) > 1 and scope[1].tag == "entity" and not scope[1].lead
        )
        if is_adjective or (
            has_object
            and first.tag != "entity"
            and not no.lead & ATTACHES
            and not first.lead & ATTACHES
            and self._sentence.word(no.start) not in ("no", "without")
        ):
            has_object = False
        if has_object:
            self._clauses.absences.append(scope)
            return end
        does = (
            first.lead & ATTACHES
            or no.led_by("with", "does")
            or self._sentence.word(no.start) in ("never", "without")
        )
        marks = ("negated", "does_not") if does and not is_adjective else ("negated",)
        self._condition(first.but(lead=no.lead | first.lead).marked(*marks))
        return start + 1

    def _end(self, end: Item, last: Item) -> None:
        """A verb with nothing after it may carry the question: "which tracks have sold?"."""
        is_inverted = any(item.led_by("does") for item in self._items)
        about_amount = (
            last.tag in ("measure", "rank") and getattr(last.value, "function", "") != "count"
        )
        about_amount = about_amount or last.tag == "rank" or "summed" in last.marks
        if end.led_by("verb") and not (is_inverted or about_amount or self._clauses.groups):
            raise NoPlanError("the question ends in a verb that nothing in the data stands for.")
        if (
            end.led_by("each", "per", "by", "or")
            and not is_inverted
            and not end.led_by("verb", "with", "in")
        ):
            raise NoPlanError("the question ends before it says what to group by.")
        self._latest = None

    def _add(self, part: list[Item], item: Item) -> None:
        part.append(item)
        self._latest = part

    def _misfit(self, item: Item, prefix: str = "") -> NoPlanError:
        words = f"{prefix} “{self._sentence.text(item.start, item.end)}”".strip()
        return NoPlanError(f"I cannot tell what part {words} plays in the question.")
