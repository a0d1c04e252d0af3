"""Which model to ask, and how much one question may spend."""

from dataclasses import dataclass, field, replace

BUILTIN = "builtin"


@dataclass(frozen=True)
class ModelSettings:
    name: str
    api_base: str | None = field(default=None, repr=False)
    timeout: float = 120
    max_turns: int = 8
    max_tokens: int = 100_000

    def named(self, name: str | None) -> "ModelSettings":
        """The settings for one question that names its own model."""
        return replace(self, name=name) if name else self
