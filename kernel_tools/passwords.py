"""Taking the passwords out of any database URL in a text."""

import re

_SECRET_OPTION = r"\w*(?:pass|pwd|secret|token|key|credential|odbc_connect)\w*"
# A web address may be a value that a question asks about, and must stay as it is.
_DATABASE_URL = re.compile(r"\b(?!https?:)[a-z][\w+]*://\S+", re.IGNORECASE)
# Up to the last @, since a password may hold one too.
_BEFORE_HOST = re.compile(r"(?<=://)([^:/]*):.*@")
_IN_OPTIONS = re.compile(rf"(?<=[?&;])({_SECRET_OPTION})=[^&]+", re.IGNORECASE)


def without_passwords(text: str) -> str:
    """postgresql://ann:s3cret@db/shop -> postgresql://ann:***@db/shop"""

    def hidden(url: re.Match[str]) -> str:
        return _BEFORE_HOST.sub(r"\1:***@", _IN_OPTIONS.sub(r"\1=***", url[0]))

    return _DATABASE_URL.sub(hidden, text) if "://" in text else text


def is_secret_option(name: str) -> bool:
    return bool(re.fullmatch(_SECRET_OPTION, name, re.IGNORECASE))
