"""What a kernel that holds no attachment does about one: nothing, and it imports nothing."""

from evo_jupyter.answer import Answer
from evo_jupyter.evolution.key.entries import Key
from kernel_tools.tools.toolbox import Toolbox


class Unborrowed:
    """`Borrowed` takes its place on first need."""

    def settle(self, box: Toolbox) -> None:
        pass

    def unsettle(self) -> None:
        pass

    def key(self, own: Key, box: Toolbox) -> Key:
        return own

    def annotate(self, answer: Answer, own: Key | None, box: Toolbox) -> None:
        pass

    def drop(self, name: str) -> str | None:
        return None

    def describe(self) -> list[str]:
        return []
