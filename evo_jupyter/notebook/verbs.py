"""The verbs of `%evo`. Parsing, help, completion and the reference's test all read this table."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from evo_jupyter.notebook import actions, evolution_actions, sharing_actions
from evo_jupyter.notebook.arguments import Arguments, Option, UsageError
from evo_jupyter.notebook.session import Session


@dataclass(frozen=True)
class Verb:
    name: str
    operand: str
    """What follows the verb, as help writes it. In brackets when it may be left out."""
    summary: str
    run: Callable[[Session, Arguments], object]
    options: tuple[Option, ...] = ()
    completes: Literal["terms", "python", "verbs", "nothing"] = "nothing"

    @property
    def usage(self) -> str:
        return " ".join(filter(None, ["%evo", self.name, self.operand, *map(str, self.options)]))

    def check(self, arguments: Arguments) -> None:
        if arguments.problems:
            raise UsageError(arguments.problems[0])
        if arguments.text and not self.operand:
            raise UsageError(
                f"Nothing follows {self.name}. If this is a question, start it with `%evo ask`."
            )
        if not arguments.text and self.operand and not self.operand.startswith("["):
            raise UsageError(f"{self.operand.partition(' [')[0]} is missing.")


def _help(session: Session, arguments: Arguments) -> actions.Shown:
    if verb := VERBS.get(arguments.text):
        return actions.said(f"{verb.usage}\n    {verb.summary}")
    return actions.said(overview())


ASK = Verb(
    "ask",
    "QUESTION",
    "Answer a question. The verb may be left out.",
    actions.ask,
    (actions.OUTPUT, actions.ON, actions.FRESH, actions.MODEL, actions.EXPLORE),
    completes="terms",
)

VERBS = {
    verb.name: verb
    for verb in (
        ASK,
        Verb(
            "explore",
            "[GOAL]",
            "List what stands out in the data, as `--explore` does.",
            actions.explore,
            (*ASK.options[:-1], actions.FINDINGS, actions.SECONDS),
            completes="terms",
        ),
        Verb(
            "connect",
            "SOURCE [as NAME]",
            "Add a file, a folder, a database URL, $ENV_VAR or a variable.",
            actions.connect,
            (actions.DAYFIRST, actions.MONTHFIRST, actions.DECIMAL),
            completes="python",
        ),
        Verb(
            "build",
            "[QUESTION; QUESTION... or VARIABLE]",
            "Learn the sources now, and not at the first question.",
            actions.build,
            completes="python",
        ),
        Verb("browse", "[TEXT]", "Search the terms.", actions.browse, completes="terms"),
        Verb(
            "resolve",
            "PHRASE [, PHRASE]...",
            "Show what each phrase stands for in the data.",
            actions.resolve,
            completes="terms",
        ),
        Verb("cypher", "QUERY", "Read the ontology's graph into a DataFrame.", actions.cypher),
        Verb(
            "define",
            "NAME = SQL",
            "Give a name to a metric, a dimension or a filter.",
            actions.define,
            (actions.TABLE, actions.ALIAS),
        ),
        Verb(
            "supersede",
            "OLD by NEW",
            "Record that a table, a document or a term is replaced.",
            actions.supersede,
            (actions.REASON,),
            completes="terms",
        ),
        Verb(
            "teach",
            "QUESTION [= SQL]",
            "Put a question into the answer key. With no SQL, confirm its latest answer.",
            actions.teach,
            (actions.UNKNOWN,),
            completes="terms",
        ),
        Verb(
            "wrong",
            "[QUESTION]",
            "Mark the latest answer as wrong, so that its question is worked out anew.",
            actions.wrong,
            completes="terms",
        ),
        Verb(
            "check",
            "[FILE]",
            "Ask the answer key's questions afresh, and grade the answers.",
            actions.check,
            (actions.RUNS, actions.MODEL),
            completes="python",
        ),
        Verb(
            "evolve",
            "",
            "Learn from what was taught, and keep the patches that pass the gate.",
            evolution_actions.evolve,
            (
                evolution_actions.ROUNDS,
                evolution_actions.MODEL_CALLS,
                evolution_actions.MARGIN,
                actions.MODEL,
            ),
        ),
        Verb("patches", "", "List the patches that were tried.", evolution_actions.patches),
        Verb("accept", "PATCH", "Put a waiting patch in force.", evolution_actions.accept),
        Verb("reject", "PATCH", "Turn a patch down for good.", evolution_actions.reject),
        Verb(
            "overlays",
            "[MODEL]...",
            "Compare the backbones' overlays, and grade each under these models too.",
            evolution_actions.overlays,
            (evolution_actions.MODEL_CALLS,),
        ),
        Verb("drift", "", "List what the data no longer bears out.", evolution_actions.drift),
        Verb(
            "forget",
            "NAME or QUESTION",
            "Remove a term or a taught question.",
            actions.forget,
            completes="terms",
        ),
        Verb("history", "", "List the ontology's versions.", actions.history),
        Verb("diff", "VERSION [VERSION]", "Show what changed between versions.", actions.diff),
        Verb("rollback", "VERSION", "Go back to an earlier version.", actions.rollback),
        Verb("attach", "", "Put the ontology into this notebook.", sharing_actions.attach),
        Verb("adopt", "", "Merge the attached ontology into yours.", sharing_actions.adopt),
        Verb(
            "export",
            "FILE",
            "Write the ontology of these sources as Ossie, or as an attachment for `.evo.json`.",
            sharing_actions.export,
            completes="python",
        ),
        Verb(
            "load",
            "PATH",
            "Bring in definitions from dbt, Ossie, EvoOntology or an export.",
            sharing_actions.load,
            completes="python",
        ),
        Verb(
            "model",
            "[NAME]",
            "Choose the model that answers, or show which one does.",
            actions.model,
            (actions.API_BASE,),
        ),
        Verb("status", "", "Show the sources, the model and the version.", actions.status),
        Verb("panel", "", "Show the latest answer and the ontology as a widget.", actions.panel),
        Verb("api", "", "Return this notebook's Evo object.", actions.api),
        Verb("help", "[VERB]", "Show how the verbs are used.", _help, completes="verbs"),
    )
}

CELL_USAGE = " ".join(["%%evo", *map(str, ASK.options)])


def overview() -> str:
    entries = [f"{verb.usage}\n    {verb.summary}" for verb in VERBS.values()]
    return "\n".join([f"{CELL_USAGE}\n    Answer the question in this cell.", *entries])


def find_verb(line: str) -> tuple[Verb, str]:
    """The verb that starts the line, and the rest. A line with no verb is a question."""
    first, *rest = line.split(maxsplit=1) or ["help"]
    if first in ("-h", "--help"):
        first = "help"
    return (VERBS[first], "".join(rest)) if first in VERBS else (ASK, line.strip())
