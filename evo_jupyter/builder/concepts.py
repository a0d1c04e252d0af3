"""Business concepts that a model reads out of questions. Only those a probe confirms are kept."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from pydantic import BaseModel

from evo_jupyter.agent.conversation import Conversation
from evo_jupyter.agent.settings import ModelSettings
from evo_jupyter.builder.concept_probes import confirm
from evo_jupyter.builder.definitions import draft_definition
from evo_jupyter.builder.drafts import Draft
from evo_jupyter.evolution.revisions import with_codes
from kernel_tools.errors import EvoError, OntologyError
from kernel_tools.ontology.records import Mapping, Record, Term
from kernel_tools.tools.bounds import clipped
from kernel_tools.tools.briefing import briefing
from kernel_tools.tools.declarations import Sql
from kernel_tools.tools.mentions import find_mentions
from kernel_tools.tools.preview import without_values
from kernel_tools.tools.resolve import terms_named
from kernel_tools.tools.tool import Text, Texts, Tool
from kernel_tools.tools.toolbox import Toolbox

_INSTRUCTIONS = """\
You extend an ontology with the business concepts that analysts' questions use and that it lacks: \
metrics, filters and dimensions, each with the other names that it goes by.
Do not answer the questions. Propose reusable concepts, with no date or LIMIT of one question.
Write SQL in the dialect of its table, and another table's column as table.column.
Use only the columns and labels shown. Call propose once, with an empty list if none is lacking."""
_BRIEFING_SCALE = 3
_MAX_NAME_CHARACTERS = 80
_MAX_DESCRIPTION_CHARACTERS = 300


class Concept(BaseModel):
    name: str
    table: Text = ""
    sql: Sql
    aliases: Texts = []
    description: Text = ""


class Propose(Tool):
    tool_name = "propose"
    concepts: list[Concept]


@dataclass
class _Verdicts:
    harm_of: Callable[[Sequence[Record]], str | None]
    accepted: dict[str, str] = field(default_factory=dict)
    rejected: dict[str, str] = field(default_factory=dict)
    """Each name with the reason."""


def propose_concepts(
    box: Toolbox,
    settings: ModelSettings,
    questions: Sequence[str],
    harm_of: Callable[[Sequence[Record]], str | None],
) -> tuple[list[str], list[str]]:
    """A line for each concept that was committed, and for each that was not."""
    distinct = list(dict.fromkeys(filter(None, map(str.strip, questions))))
    size = box.ontology.tool("propose").limits["questions"]
    verdicts = _Verdicts(harm_of)
    for start in range(0, len(distinct), size):
        box.progress(f"Proposing concepts from question {start + 1} of {len(distinct)}")
        _propose_for(box, settings, distinct[start : start + size], verdicts)
    rejected = [f"{name}: {reason}" for name, reason in verdicts.rejected.items()]
    return list(verdicts.accepted.values()), rejected


def _propose_for(
    box: Toolbox, settings: ModelSettings, questions: Sequence[str], verdicts: _Verdicts
) -> None:
    listing = "\n".join(f"- {clipped(question, 1000)}" for question in questions)
    known = briefing(box, listing, find_mentions(box, listing), _BRIEFING_SCALE)
    task = f"{known}\n\nQuestions:\n{listing}"
    conversation = Conversation(box, settings, _INSTRUCTIONS, task, [Propose])
    most = box.ontology.tool("propose").limits["concepts"]
    for is_repair in (False, True):
        needs_repair = False
        for call in conversation.next_calls():
            proposal = call.checked([Propose])
            if isinstance(proposal, Propose):
                faults = [f for c in proposal.concepts[:most] if (f := _judge(box, c, verdicts))]
                for extra in proposal.concepts[most:]:
                    verdicts.rejected[extra.name] = f"Only {most} are probed at a time."
            else:
                faults = [str(proposal)]
                if is_repair:
                    verdicts.rejected["The model's proposal"] = faults[0]
            needs_repair |= bool(faults)
            request = "Propose again only these, corrected, or leave them out:"
            conversation.tell("\n".join([request, *faults]) if faults else "Done.")
        if not needs_repair:
            return


def _judge(box: Toolbox, concept: Concept, verdicts: _Verdicts) -> str | None:
    """Commits the concept or records why not. Returns the fault, if a repair could help."""
    name = clipped(concept.name.strip(), _MAX_NAME_CHARACTERS)
    if name in verdicts.accepted:
        return None
    if terms_named(box, name):
        verdicts.rejected[name] = "A term already has this name."
        return None
    try:
        draft = _confirmed(box, name, concept)
    except EvoError as error:
        verdicts.rejected[name] = without_values(error)
        return f"{name}: {verdicts.rejected[name]}"
    # The model is not told, since it never sees the answer key.
    if harm := verdicts.harm_of(draft.records):
        verdicts.rejected[name] = harm
        return None
    sql = next(record.sql for record in draft.records if isinstance(record, Mapping))
    line = f"{name} = {sql} on {draft.table.name}"
    writes = {record.id: record for record in draft.records}
    box.ontology.commit(writes, "model", f"Proposed {line}")  # type: ignore[arg-type]
    verdicts.accepted[name] = line
    verdicts.rejected.pop(name, None)
    return None


def _confirmed(box: Toolbox, name: str, concept: Concept) -> Draft:
    aliases = [clipped(alias, _MAX_NAME_CHARACTERS) for alias in concept.aliases]
    draft = draft_definition(
        box,
        name,
        concept.sql,
        concept.table or None,
        [alias for alias in aliases if not terms_named(box, alias)],
        origin="model",
        description=clipped(concept.description, _MAX_DESCRIPTION_CHARACTERS),
    )
    ids = {record.id for record in with_codes(box, draft).records}
    # A definition whose column is away today is not in force, and is still its author's.
    if any(term.id in ids for term in box.ontology.authored(Term)):
        raise OntologyError("A definition already has this name.")
    confirm(box, draft)
    return draft
