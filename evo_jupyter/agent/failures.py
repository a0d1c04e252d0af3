"""A provider's failure as a short error that says what to do."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from evo_jupyter.agent.redaction import redacted
from evo_jupyter.agent.settings import ModelSettings
from kernel_tools.errors import ModelError
from kernel_tools.tools.bounds import clipped

_MAX_ATTEMPTS = 4
_MAX_WAIT_SECONDS = 20
_BUSY = (429, 502, 503, 529)
_NO_CREDIT = re.compile(r"insufficient_quota|exceeded your current quota|credit balance", re.I)
_TOO_LONG = re.compile(
    r"context.(window|length|size)|(prompt|input) is too long|request too large|input token count",
    re.I,
)
_PASSING_FAULT = re.compile(r"server had an error|internal (server )?error", re.I)
# Gemini sends no Retry-After, and words its rate limit as others word a lack of credit.
_RETRY_IN = re.compile(r"retry in (\d+(?:\.\d+)?)s")
_UNREACHABLE = re.compile(r"Connection (error|refused|reset)|\[(Errno|WinError)|disconnected", re.I)
_OPTION = re.compile(
    r"\btool|function.?call|call a function|response.format|json.schema|grammar", re.I
)
_LITELLM_PREFIX = re.compile(r"^((litellm\.)?\w+(Error|Exception)\s*[:-]\s*)+")
_JSON_MESSAGE = re.compile(r'"(?:message|error)":\s*"((?:\\.|[^"\\])*)"')


class OptionRefusedError(ModelError):
    """The server takes no tools, or no schema for its reply."""


def explained(error: Exception, settings: ModelSettings, provider: str) -> ModelError:
    model, status, text = settings.name, _status(error), str(error)
    server = redacted(settings.api_base or provider, settings.api_base)
    said = _detail(text, settings)
    if isinstance(error, TimeoutError) or status in (408, 504):
        return ModelError(
            f"{model} timed out: no reply within {settings.timeout:g} seconds. Try again, or allow "
            "more time with Evo(model_timeout=...) or EVO_MODEL_TIMEOUT."
        )
    key = f"{provider.removesuffix('_chat').upper()}_API_KEY"
    if status == 401:
        return ModelError(
            f"The key for {model} is missing or was refused. Set a valid {key} in the environment."
        )
    if status == 403:
        return ModelError(f"{model} was forbidden: {said} Check what {key} may use.")
    if _has_no_credit(error):
        return ModelError(
            f"The account for {model} has no credit. Top it up, or name another model."
        )
    if status == 429 and not _TOO_LONG.search(text):
        wait = _retry_after(error)
        pause = f"{wait:.0f} seconds" if wait else "a minute"
        return ModelError(f"{model} is at its rate limit. Wait {pause}, then ask again.")
    if status == 413 or _TOO_LONG.search(text):
        return ModelError(
            f"The request does not fit the context window of {model}. Narrow it with --on SOURCE, "
            "or use a model or server setting with a larger context."
        )
    if status >= 500 and _UNREACHABLE.search(text):
        return ModelError(
            f"Cannot reach {server} for {model}. Check the address, and that the server is running."
        )
    if _OPTION.search(said):
        return OptionRefusedError(f"{model} refused the request: {said} Name another model.")
    if status == 404:
        return ModelError(f"{server} has no model {model}. Check its name and the address: {said}")
    return ModelError(f"{model} failed: {said} Try again, or name another model.")


def seconds_until_retry(error: Exception, attempts: int) -> float | None:
    """None if trying again soon would not help."""
    status, text = _status(error), str(error)
    is_busy = status in _BUSY or (status == 500 and _PASSING_FAULT.search(text))
    if not is_busy or attempts >= _MAX_ATTEMPTS or _has_no_credit(error) or _TOO_LONG.search(text):
        return None
    asked = _retry_after(error)
    wait = 2.0 ** (attempts - 2) if asked is None else asked
    return wait if wait <= _MAX_WAIT_SECONDS else None


def refuses_reply_limit(error: Exception) -> bool:
    """A small context may have no room for the longest reply, though it has for a usual one."""
    return _status(error) == 400 and "max_tokens" in str(error)


def _has_no_credit(error: Exception) -> bool:
    text = str(error)
    comes_back = _RETRY_IN.search(text) and "limit: 0" not in text
    return _status(error) == 402 or bool(_NO_CREDIT.search(text) and not comes_back)


def _status(error: Exception) -> int:
    status = getattr(error, "status_code", None)
    # LiteLLM reports Anthropic's 529 as a plain server error.
    return 529 if "overloaded_error" in str(error) else status if isinstance(status, int) else 500


def _retry_after(error: Exception) -> float | None:
    headers = getattr(error, "litellm_response_headers", None) or {}
    written = _RETRY_IN.search(str(error))
    given = str(headers.get("retry-after", written[1] if written else ""))
    with suppress(ValueError):
        return max(0.0, float(given))
    with suppress(ValueError, TypeError):
        return max(0.0, (parsedate_to_datetime(given) - datetime.now(UTC)).total_seconds())
    return None


def _detail(text: str, settings: ModelSettings) -> str:
    text = redacted(text, settings.api_base).partition("Traceback (most")[0]
    message = _JSON_MESSAGE.search(text)
    return clipped(message[1] if message else _LITELLM_PREFIX.sub("", text), 200).rstrip(". ") + "."
