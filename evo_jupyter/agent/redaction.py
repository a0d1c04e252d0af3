"""Taking keys and passwords out of a provider's words."""

import os
import re
from urllib.parse import unquote

_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSW|CREDENTIAL", re.IGNORECASE)
_URL = re.compile(r"\b(\w+://)(?:[^\s/]*@)?([^\s/?#'\"]+)[^\s'\"]*")
_SECRET_SHAPE = re.compile(r"\b(?:sk|gsk|xai|hf)[-_][\w*.-]{6,}|\b(?:Bearer|Basic) [\w+/=.-]{8,}")
_SECRET_IN_URL = re.compile(r"(?<=://)([^/:@]*):(.*)@|(?<=://)([^/:@]+)@|=([^&#]+)|/([\w-]{16,})")
_MIN_SECRET_CHARACTERS = 6


def redacted(text: str, api_base: str | None = None) -> str:
    secrets = {
        value
        for name, value in os.environ.items()
        if _SECRET_NAME.search(name) and len(value) >= _MIN_SECRET_CHARACTERS
    }
    address = api_base if api_base and "://" in api_base else f"http://{api_base or ''}"
    for parts in _SECRET_IN_URL.findall(address):
        secrets.update(form for part in parts if len(part) > 2 for form in (part, unquote(part)))
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, "***")
    return _SECRET_SHAPE.sub("***", _URL.sub(r"\1\2", text))
