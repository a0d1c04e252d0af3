"""Which model to ask, and how much one question may spend."""

from dataclasses import dataclass, field, replace

from kernel_tools.environment import count_in

BUILTIN = "builtin"


@dataclass(frozen=True)
class ModelSettings:
    name: str
    api_base: str | None = field(default=None, repr=False)
    timeout: float = 120

    def named(self, name: str | None) -> "ModelSettings":
        """The settings for one question that names its own model.

        Another provider's model must not send its key to this one's server.
        """
        if not name or name == self.name:
            return self
        keeps_server = not self.api_base or BUILTIN in (name, self.name)
        keeps_server = keeps_server or _provider(name) == _provider(self.name)
        return replace(self, name=name, api_base=self.api_base if keeps_server else None)


@dataclass(frozen=True)
class Budget:
    turns: int
    tokens: int
    reply_tokens: int | None
    """None leaves the choice to what is known of the model."""

    @classmethod
    def from_environment(cls) -> "Budget":
        return cls(
            turns=count_in("EVO_MAX_TURNS") or 8,
            tokens=count_in("EVO_MAX_TOKENS") or 100_000,
            reply_tokens=count_in("EVO_MAX_REPLY_TOKENS"),
        )


def _provider(model: str) -> str:
    if "/" in model:
        return model.partition("/")[0].removesuffix("_chat")
    from evo_jupyter.agent.provider import provider_of

    return provider_of(model) or ""
