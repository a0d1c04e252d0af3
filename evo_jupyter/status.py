"""What `%evo status` shows."""

from pathlib import Path

from pydantic import BaseModel

from evo_jupyter.agent.settings import BUILTIN
from kernel_tools.sources.catalog import Connected


class Status(BaseModel):
    model: str
    workspace: Path
    version: str | None
    sources: list[Connected]
    definitions: list[str]
    attached: list[str] = []
    """What came with the notebook, and what of it is not used."""

    def __str__(self) -> str:
        privacy = " (nothing leaves this machine)" if self.model == BUILTIN else ""
        return "\n".join(
            [
                f"Model: {self.model}{privacy}",
                f"Workspace: {self.workspace}, version {self.version or 'none yet'}",
                "\n  ".join(["Sources:", *map(str, self.sources)])
                if self.sources
                else "No sources",
                f"Definitions: {', '.join(self.definitions) or 'none'}",
                *self.attached,
            ]
        )
