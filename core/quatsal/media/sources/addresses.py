"""Stream addresses, which often hold passwords."""

import re

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]+://", re.IGNORECASE)
# A mistyped address. Up to the last @, as people do not escape the @, / or # in a password.
_LOGIN = re.compile(r"^(\s*[a-z][a-z0-9+.-]+:?/+)?[^/:]*:.*@", re.IGNORECASE | re.DOTALL)
# Some cameras take the password in the query, and some in the path.
_REST = re.compile(r"(\?|pass\w*=|pwd=|token=|key=).+", re.IGNORECASE | re.DOTALL)


def is_address(text: str) -> bool:
    return bool(_SCHEME.match(text.strip()))


def without_secrets(text: str) -> str:
    """`text`, fit to be shown or saved: an address loses its login and its query."""
    if is_address(text):
        scheme, rest = text.strip().split("://", 1)
        if "@" in rest and _REST.search(rest.rpartition("@")[0]):
            return f"{scheme}://..."  # the @ may be in a login or in a query: show neither side
        return scheme + "://" + _REST.sub(r"\1...", rest.rpartition("@")[2])
    return _LOGIN.sub(r"\1", text)


def secrets_of(text: str) -> list[str]:
    """The login and the query of an address anywhere in `text`, to be struck from a message."""
    rest = text.partition("://")[2]
    login, at, place = rest.rpartition("@")
    return [login + at, *(match[0] for match in _REST.finditer(place))]
