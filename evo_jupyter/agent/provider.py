"""One exchange with a model. Only this module imports LiteLLM, which takes seconds."""

import logging
import os
import re
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from queue import Empty, SimpleQueue
from threading import Lock, Thread
from typing import Any

from evo_jupyter.agent.failures import explained, refuses_reply_limit, seconds_until_retry
from evo_jupyter.agent.settings import ModelSettings
from evo_jupyter.collector import collector_paused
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
_OLLAMA_CONTEXT_TOKENS = 16_384
_BROKEN_OFF = re.compile(r"error|insufficient|abort", re.IGNORECASE)
_POLL_SECONDS = 0.05
_importing = Lock()


@dataclass(frozen=True)
class Reply:
    message: Message
    """As it must be sent back: some providers sign their reasoning."""
    finish_reason: str
    """LiteLLM's, or "error" if the server broke off."""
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
        if name == "ollama":
            # On that route LiteLLM only imitates tools, and reports a cut reply as a whole one.
            self._model = f"ollama_chat/{settings.name.removeprefix('ollama/')}"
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
        if self._model.startswith("ollama_chat/"):
            request["num_ctx"] = _ollama_context(messages, request)
        while True:
            outcome = _in_background(lambda: _exchange(messages, request), settings.timeout)
            if isinstance(outcome, Reply):
                return outcome
            if not reply_tokens and refuses_reply_limit(outcome) and request.pop("max_tokens", 0):
                continue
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


def _ollama_context(messages: list[Message], request: dict[str, Any]) -> int:
    """Ollama silently drops what does not fit its small default, and reloads at each new size."""
    needed = len(str([messages, request.get("tools")]).encode()) // 3 + request["max_tokens"]
    size = _OLLAMA_CONTEXT_TOKENS
    while size < needed:
        size *= 2
    return size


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
    with _importing, collector_paused():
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
    choice = response.choices[0] if response.choices else _litellm().Choices()
    usage = getattr(response, "usage", None)
    # LiteLLM calls it "stop" when the server gave up halfway.
    ending = (choice.get("provider_specific_fields") or {}).get("native_finish_reason")
    return Reply(
        message=_as_received(choice.message.model_dump(exclude_none=True)),
        finish_reason="error" if _BROKEN_OFF.search(ending or "") else choice.finish_reason or "",
        input_tokens=getattr(usage, "prompt_tokens", 0) or 0,
        output_tokens=getattr(usage, "completion_tokens", 0) or 0,
        cost=response._hidden_params.get("response_cost") or None,
    )


def _as_received(message: Message) -> Message:
    """LiteLLM files signed reasoning away, where the server that wants it back does not look."""
    filed = {k: v for k, v in message.pop("provider_specific_fields", {}).items() if v}
    if "reasoning_details" in filed:
        message["reasoning_details"] = filed.pop("reasoning_details")
    return message | {"provider_specific_fields": filed} if filed else message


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
