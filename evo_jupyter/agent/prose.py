"""The words that a model gives with its query. It wrote them before the query ran."""

from evo_jupyter.agent.grounding import strange_names, strange_numbers
from kernel_tools.sql.checks import Fault
from kernel_tools.sql.clauses import filter_literals
from kernel_tools.tools.mentions import find_mentions
from kernel_tools.tools.toolbox import Result, Toolbox
from kernel_tools.words import words

_ROWS_SEARCHED = 100
_REPAIR = "Give the same query with text that says only what was looked for, and states no result."


class Prose:
    def __init__(self, box: Toolbox, question: str, text: str, result: Result) -> None:
        self._box, self._text = box, text
        frame, query = result.frame, result.query
        head = frame.head(_ROWS_SEARCHED).to_csv(index=False, header=False, sep="\t")
        self._facts = [question, head, *filter_literals(query.tree)]
        if len(frame) > 1:
            self._facts.append(str(len(frame)))
        names = [name for table in query.reads for name in (table.name, *table.columns)]
        self._names, self._doubtful = strange_names(text, [*self._facts, *names])

    def faults(self) -> list[Fault]:
        """The message does not repeat the claim, which would then be shown after all."""
        strange = self._names or strange_numbers(self._text, self._facts)
        if not strange:
            return []
        what = "a name" if self._names else "a number or date"
        where = "that is not in the result, the question or the query's filters."
        hint = f"Your text states {what} ({', '.join(strange)}) {where} {_REPAIR}"
        return [Fault("prose", f"The model's sentence states {what} {where}", hint)]

    def subject(self) -> str:
        """The text, or nothing if it may name something that the result does not bear out."""
        known = set(words("\n".join(self._facts)))
        is_stray = any(
            all(sense.values for sense in mention.senses) and not known >= set(words(mention.text))
            for mention in find_mentions(self._box, self._text)
        )
        return "" if self._doubtful or is_stray else self._text
