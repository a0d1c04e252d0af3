"""One exchange with a model. Only this module imports LiteLLM, which takes seconds."""

import logging
import os
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from queue import Empty, SimpleQueue
from threading import Lock, Thread
from typing import Any

from evo_jupyter.agent.failures import explained, seconds_until_retry
from evo_jupyter.agent.settings import ModelSettings
from kernel_tools.errors import ModelError
from kernel_tools.tools.toolbox import Progress

Message = dict[str, Any]

# Otherwise LiteLLM fetches price lists and tokenizers, and loads .env into the kernel.
_QUIET_ENVIRONMENT = {
    "LITELLM_MODE": "PRODUCTION",
    "LITELLM_OFFLINE_MODE": "true",
    "LITELLM_LOCAL_MODEL_COST_MAP": "true",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "true",
}
_REPLY_TOKENS, _REASONING_REPLY_TOKENS = 4096, 16_000
# A reply held to a schema is one call, so a long one means that the model is looping.
_SCHEMA_REPLY_TOKENS = 1024
_POLL_SECONDS = 0.05
_importing = Lock()


@dataclass(frozen=True)
class Reply:
    message: Message
    """As it must be sent back: some providers sign their reasoning."""
    finish_reason: str
    input_tokens: int
    output_tokens: int
    cost: float | None


class Provider:
    def __init__(self, settings: ModelSettings, progress: Progress) -> None:
        self._settings = settings
        self._progress = progress
        if "litellm" not in sys.modules:
            progress("Loading LiteLLM")
        name = provider_of(settings.name)
        if name is None and not settings.api_base:
            raise ModelError(
                f"No provider is known for the model {settings.name}. Write it as provider/model, "
                "such as ollama_chat/qwen3, or openai/NAME with --api-base for your own server."
            )
        self.name = name or "openai"
        self._model = settings.name if name else f"openai/{settings.name}"
        self._key = self._stand_in_key()

    def complete(self, messages: list[Message], reply_tokens: int | None, **options: Any) -> Reply:
        settings, attempt = self._settings, 0
        request = {
            "model": self._model,
            "api_base": settings.api_base,
            "api_key": self._key,
            "timeout": settings.timeout,
            "max_tokens": reply_tokens or self._default_reply_tokens("response_format" in options),
            "max_retries": 0,
            "drop_params": True,
            **options,
        }
        while True:
            outcome = _in_background(lambda: _exchange(messages, request), settings.timeout)
            if isinstance(outcome, Reply):
                return outcome
            attempt += 1
            wait = seconds_until_retry(outcome, attempt)
            if wait is None:
                # Not chained, since the provider's own error may quote a key.
                raise explained(outcome, settings, self.name)
            self._progress(f"{settings.name} is busy; trying again in {wait:g} s")
            time.sleep(wait)

    def _stand_in_key(self) -> str | None:
        """A server of the user's own may need no key, though the client insists on one."""
        missing = _litellm().validate_environment(self._model)["missing_keys"]
        if not missing or not all(name.endswith("_API_KEY") for name in missing):
            return None
        addresses = (os.environ.get(f"{self.name.upper()}_{e}") for e in ("API_BASE", "BASE_URL"))
        if self._settings.api_base or any(addresses):
            return "none"
        raise ModelError(
            f"{self._settings.name} needs a key. Set {' or '.join(missing)} in the environment."
        )

    def _default_reply_tokens(self, has_schema: bool) -> int:
        known = _litellm().model_cost
        facts = known.get(self._model) or known.get(self._model.partition("/")[2]) or {}
        plain = _SCHEMA_REPLY_TOKENS if has_schema else _REPLY_TOKENS
        wanted = _REASONING_REPLY_TOKENS if facts.get("supports_reasoning") else plain
        return min(wanted, int(facts.get("max_output_tokens") or wanted))


def provider_of(model: str) -> str | None:
    litellm = _litellm()
    try:
        return str(litellm.get_llm_provider(model)[1])
    except litellm.BadRequestError:
        return None


@cache
def _litellm() -> Any:
    # In the background, so that the stop button cannot leave it half imported.
    outcome = _in_background(_import_quietly, float("inf"))
    if isinstance(outcome, Exception):
        raise ModelError(f"LiteLLM cannot be loaded ({outcome}). Reinstall it.") from outcome
    return outcome


def _import_quietly() -> Any:
    with _importing:
        for name, value in _QUIET_ENVIRONMENT.items():
            os.environ.setdefault(name, value)
        import litellm

        litellm.suppress_debug_info = True
        litellm.disable_hf_tokenizer_download = True
        # Its log lines quote addresses and the provider's errors.
        logging.getLogger("LiteLLM").setLevel(logging.CRITICAL)
        return litellm


def _exchange(messages: list[Message], request: dict[str, Any]) -> Reply:
    response = _litellm().completion(messages=[dict(each) for each in messages], **request)
    choice, usage = response.choices[0], getattr(response, "usage", None)
    return Reply(
        message=choice.message.model_dump(exclude_none=True),
        finish_reason=choice.finish_reason or "",
        input_tokens=getattr(usage, "prompt_tokens", 0) or 0,
        output_tokens=getattr(usage, "completion_tokens", 0) or 0,
        cost=response._hidden_params.get("response_cost") or None,
    )


def _in_background(work: Callable[[], Any], timeout: float) -> Any:
    """What `work` returns or raises. The wait ends at the stop button on every platform."""
    outcomes: SimpleQueue[object] = SimpleQueue()

    def attempt() -> None:
        try:
            outcomes.put(work())
        except Exception as error:
            outcomes.put(error)

    Thread(target=attempt, daemon=True).start()
    deadline = time.monotonic() + timeout
    while time.monotonic() < deadline:
        try:
            return outcomes.get(timeout=_POLL_SECONDS)
        except Empty:
            continue
    return TimeoutError()
