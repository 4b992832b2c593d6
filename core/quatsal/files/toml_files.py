"""Reading the TOML files that users write by hand."""

import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from quatsal.errors import SettingsError
from quatsal.files.outputs import Name

T = TypeVar("T")


def parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise SettingsError(f"not valid TOML: {error}") from None


def load_file(path: Name, parse: Callable[[str], T], what: str, limit: int, too_large: str) -> T:
    """Parse a file of up to `limit` bytes that holds `what`. A `SettingsError` names the file."""
    file = Path(path)
    try:
        if file.stat().st_size > limit:
            raise SettingsError(too_large)
        return parse(file.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise SettingsError(f"{file}: {what} must be saved as UTF-8 text") from None
    except OSError as error:
        raise SettingsError(f"{file}: {error.strerror}") from None
    except SettingsError as error:
        raise SettingsError(f"{file}: {error}") from None
