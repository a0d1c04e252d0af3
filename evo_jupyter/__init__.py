"""Ask your data a question and get an answer you can check, or an honest "I don't know"."""

from importlib import import_module
from typing import TYPE_CHECKING

from evo_jupyter.collector import collector_paused

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell

    from evo_jupyter.answer import Answer
    from evo_jupyter.evo import Evo
    from kernel_tools.errors import EvoError

__all__ = ["Answer", "Evo", "EvoError"]

# Imported on first use, so that `%load_ext` loads neither pandas nor any engine.
_HOMES = {
    "Answer": "evo_jupyter.answer",
    "Evo": "evo_jupyter.evo",
    "EvoError": "kernel_tools.errors",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    with collector_paused():
        globals()[name] = found = getattr(import_module(_HOMES[name]), name)
    return found


def load_ipython_extension(shell: "InteractiveShell") -> None:
    from evo_jupyter.notebook.magics import install

    install(shell)
