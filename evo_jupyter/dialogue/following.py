"""Makes a whole question of what was said, has it answered, and says how it was taken."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from evo_jupyter.agent.settings import BUILTIN
from evo_jupyter.answer import Answer
from evo_jupyter.charts.request import ChartRequest, chart_request
from evo_jupyter.dialogue.chain import chained, unchained
from evo_jupyter.dialogue.cues import Leaning, leaning_in_chinese, leaning_of, without_link
from evo_jupyter.dialogue.history import Dialogue, Turn
from evo_jupyter.dialogue.pointers import points_past
from evo_jupyter.dialogue.variables import variable_in
from evo_jupyter.evolution.key.entries import Key
from evo_jupyter.planner import refusal
from evo_jupyter.planner.chinese import UnplacedError, in_english
from evo_jupyter.planner.plan import NoPlanError
from evo_jupyter.planner.tables import Tables
from evo_jupyter.replay.asked import Asked
from evo_jupyter.replay.standing import standing_for
from kernel_tools.sql.as_written import in_source_dialect
from kernel_tools.sql.lineage import Lineage
from kernel_tools.tools.toolbox import Toolbox

if TYPE_CHECKING:
    from evo_jupyter.agent.earlier import Earlier

_ASK_WHOLE = "Ask it as a whole question."


@dataclass
class Following:
    respond: Callable[[Asked, Toolbox], Answer]
    """Answers a question that stands alone."""
    key: Key | None
    replay: bool

    def answer(self, asked: Asked, box: Toolbox, dialogue: Dialogue | None) -> Answer:
        """With no dialogue, only a chain that is written out has an earlier question."""
        said = asked.question
        if dialogue is None:
            return _answer_of(self._alone(asked, box))
        if named := self._named(asked, box, dialogue):
            earlier, follow_up = named
            asked = replace(asked, question=follow_up, on=dialogue.sources_in(asked.on))
            dialogue.follow(said, None)
            turn, notes = self._after(earlier, Leaning.RESULT, asked, box), list[str]()
        else:
            turn, notes = self._in_turn(asked, box, dialogue)
        _answer_of(turn).notes[1:1] = notes
        dialogue.add(said, turn)
        return _answer_of(turn)

    def _named(self, asked: Asked, box: Toolbox, dialogue: Dialogue) -> tuple[Turn, str] | None:
        if named := variable_in(asked.question, dialogue, Tables(box)):
            return named
        turn = next(filter(None, map(dialogue.answer_named, asked.on)), None)
        return (turn, f"Of those, {asked.question}") if turn else None

    def _in_turn(self, asked: Asked, box: Toolbox, dialogue: Dialogue) -> tuple[Turn, list[str]]:
        said = asked.question
        leaning = self._leaning(said, box)
        earlier, notes = None, list[str]()
        if leaning is not Leaning.NONE:
            earlier, notes = dialogue.earlier(said, afresh=not self.replay)
        if leaning is Leaning.RESULT and points_past(
            said, earlier.question if earlier else "", Tables(box)
        ):
            leaning, earlier = Leaning.NONE, None
        dialogue.follow(said, earlier)
        if earlier:
            return self._after(earlier, leaning, asked, box), notes
        if leaning in (Leaning.QUESTION, Leaning.RESULT):
            reason = "This follows an earlier question, and none has been asked."
            step = f"Run the cell with that question first. Or {_ASK_WHOLE.lower()}"
            return Turn("", answer=refusal.unknown(said, reason, [step])), []
        try:
            return self._alone(asked, box), []
        except BaseException:
            # What comes next must not attach itself to the question before this one.
            dialogue.add(said, _turn(asked, box))
            raise

    def _leaning(self, said: str, box: Toolbox) -> Leaning:
        text, chart = chart_request(said, box.tables)
        if chart and not text:
            return Leaning.QUESTION
        if unchained(said)[0]:
            return Leaning.NONE
        try:
            leaning = leaning_of(in_english(text, Tables(box)), Tables(box))
        except NoPlanError:
            return leaning_in_chinese(text)
        return Leaning.NONE if leaning is Leaning.MAYBE and self._is_taught(said) else leaning

    def _alone(self, asked: Asked, box: Toolbox) -> Turn:
        head, last = unchained(asked.question)
        if head and (leaning := self._leaning(last, box)) is not Leaning.NONE:
            earlier = Turn(head, asked.on)
            return self._after(earlier, leaning, replace(asked, question=last), box)
        return self._responded(asked, box)

    def _responded(self, asked: Asked, box: Toolbox) -> Turn:
        turn = _turn(asked, box)
        turn.answer = answer = self.respond(asked, box)
        if result := box.result_of(answer.df):
            turn.query = replace(result.query, lineage=Lineage([]), reads={})
        return turn

    def _after(self, earlier: Turn, leaning: Leaning, asked: Asked, box: Toolbox) -> Turn:
        said = asked.question
        if earlier.tables and not asked.on:
            asked = replace(asked, on=earlier.on)
            box = replace(box, tables=[t for t in box.tables if t.name in earlier.tables])
        box.build(f"{earlier.question} {said}")
        text, chart = chart_request(said, box.tables)
        try:
            turn = self._followed(earlier, leaning, replace(asked, question=text), box)
        except NoPlanError as error:
            chain = chained(earlier.question, text)
            turn = Turn(chain, answer=_refused(chain, error, box), instead=earlier)
        answer = _answer_of(turn)
        answer.follows = earlier.question
        answer.chart_request = chart
        if not chart and leaning is not Leaning.RESULT:
            answer.chart_request = _chart_of(earlier, box)
        is_shown_whole = earlier.question in (answer.question, unchained(answer.question)[0])
        whole = "" if is_shown_whole else f", and is read as “{answer.question}”"
        answer.notes.insert(0, f"“{said}” follows “{earlier.question}”{whole}.")
        turn.instead = earlier if answer.status == "unknown" else turn.instead
        return turn

    def _followed(self, earlier: Turn, leaning: Leaning, asked: Asked, box: Toolbox) -> Turn:
        if not asked.question:
            return self._again(earlier, earlier.question, asked, box)
        chain = replace(asked, question=chained(earlier.question, asked.question))
        if leaning is Leaning.RESULT:
            return self._about_result(earlier, chain, box)
        if asked.settings.name != BUILTIN or self._has_a_query(chain, box):
            return self._responded(replace(chain, earlier=_context(earlier, False)), box)
        tables = Tables(box, standing_for(box, chain.question).choices)
        return self._again(earlier, self._folded(chain.question, tables), asked, box)

    def _again(self, earlier: Turn, question: str, asked: Asked, box: Toolbox) -> Turn:
        asked = replace(asked, question=question)
        if earlier.basis and unchained(question)[0] == earlier.basis.question:
            return self._about_result(earlier.basis, asked, box)
        return self._alone(asked, box)

    def _about_result(self, earlier: Turn, chain: Asked, box: Toolbox) -> Turn:
        calls = 0
        if earlier.answer is None:
            earlier = self._alone(replace(chain, question=earlier.question), box)
            calls = _answer_of(earlier).usage.model_calls
        if _answer_of(earlier).df is None:
            raise NoPlanError("the earlier question has no result to ask about.")
        turn = self._responded(replace(chain, earlier=_context(earlier, True)), box)
        turn.basis = earlier
        _answer_of(turn).usage.model_calls += calls
        return turn

    def _folded(self, question: str, tables: Tables) -> str:
        """A link about a result stays a link, and later ones are written into it."""
        from evo_jupyter.dialogue.rewriting import rewritten

        head, last = unchained(question)
        last = in_english(chart_request(last, tables.box.tables)[0], tables)
        if not head:
            return without_link(last)
        if leaning_of(last, tables) is Leaning.RESULT:
            return chained(head, last)
        before, latest = unchained(self._folded(head, tables))
        whole = rewritten(latest, last, tables)
        return chained(before, whole) if before else whole

    def _has_a_query(self, asked: Asked, box: Toolbox) -> bool:
        is_saved = self.replay and standing_for(box, asked.question).query_on(asked.on)
        return bool(is_saved) or self._is_taught(asked.question)

    def _is_taught(self, question: str) -> bool:
        return bool(self.key and any(entry.asks(question) for entry in self.key.questions))


def _answer_of(turn: Turn) -> Answer:
    assert turn.answer is not None
    return turn.answer


def _turn(asked: Asked, box: Toolbox) -> Turn:
    return Turn(asked.question, asked.on, list(box.by_name) if asked.on else [])


def _chart_of(turn: Turn, box: Toolbox) -> ChartRequest | None:
    """A follow-up's whole question no longer holds the words that asked for its chart."""
    return turn.answer.chart_request if turn.answer else chart_request(turn.question, box.tables)[1]


def _context(earlier: Turn, is_about_result: bool) -> "Earlier":
    from evo_jupyter.agent.earlier import Earlier

    if not is_about_result and earlier.answer and earlier.answer.change:
        return Earlier(earlier.answer.change.sql)
    sql = in_source_dialect(earlier.query) if earlier.query else None
    return Earlier(sql, earlier.answer if is_about_result else None)


def _refused(question: str, error: NoPlanError, box: Toolbox) -> Answer:
    if isinstance(error, UnplacedError):
        return refusal.not_understood(question, error.phrases, [], Tables(box))
    if error.options:
        return refusal.ambiguous(question, str(error), error.options, "Ask the one you mean.")
    return refusal.unknown(question, str(error), [_ASK_WHOLE, refusal.NAME_A_MODEL])
