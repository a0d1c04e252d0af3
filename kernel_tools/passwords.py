"""Taking the passwords out of any database URL in a text."""

import re

_SECRET_OPTION = r"\w*(?:pass|pwd|secret|token|key|credential|odbc_connect)\w*"
# Up to the last @, since a password may hold one too.
_BEFORE_HOST = re.compile(r"(?<=://)([^\s:/]*):\S*@")
_IN_OPTIONS = re.compile(rf"(?<=[?&;])({_SECRET_OPTION})=[^\s&]+", re.IGNORECASE)


def without_passwords(text: str) -> str:
    """postgresql://ann:s3cret@db/shop -> postgresql://ann:***@db/shop"""
    if "://" not in text:
        return text
    return _IN_OPTIONS.sub(r"\1=***", _BEFORE_HOST.sub(r"\1:***@", text))


def is_secret_option(name: str) -> bool:
    return bool(re.fullmatch(_SECRET_OPTION, name, re.IGNORECASE))
