"""What the verbs of evolution do."""

from evo_jupyter.notebook.actions import MODEL, Shown, said
from evo_jupyter.notebook.arguments import Arguments, Option, split
from evo_jupyter.notebook.session import Session

ROUNDS = Option("--rounds", "N")
MODEL_CALLS = Option("--model-calls", "N")
MARGIN = Option("--margin", "N")


def evolve(session: Session, arguments: Arguments) -> object:
    numbers = arguments.numbers(ROUNDS, MODEL_CALLS, MARGIN)
    return session.evo.evolve(model=arguments.value(MODEL), **numbers)


def patches(session: Session, arguments: Arguments) -> Shown:
    from evo_jupyter.evolution.views import decisions_bundle

    decisions = session.evo.patches()
    return Shown(decisions_bundle(decisions)) if decisions else said("No patch has been tried.")


def accept(session: Session, arguments: Arguments) -> Shown:
    return said(session.evo.accept(arguments.text).summary)


def reject(session: Session, arguments: Arguments) -> Shown:
    return said(f"Rejected: {session.evo.reject(arguments.text).patch.summary}")


def overlays(session: Session, arguments: Arguments) -> object:
    return session.evo.overlays(split(arguments.text, r"\s,"), **arguments.numbers(MODEL_CALLS))


def drift(session: Session, arguments: Arguments) -> Shown:
    return said("\n".join(map(str, session.evo.drift())) or "All the evidence still holds.")
