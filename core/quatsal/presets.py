"""Settings as TOML files."""

import unicodedata
from os import PathLike
from pathlib import Path

import tomli_w

from quatsal.errors import SettingsError
from quatsal.files.outputs import write_file
from quatsal.files.toml_files import load_file, parse_toml
from quatsal.settings import Settings, as_text

MAX_BYTES = 65_536


def dumps(settings: Settings) -> str:
    """Write every setting, so that a preset keeps its meaning if a default changes."""
    values = settings.as_dict()
    return tomli_w.dumps(values | {"weights": values["weights"] or as_text(None)})


def loads(text: str) -> Settings:
    """Read a preset. Letter case is free, and a setting left out keeps its default."""
    table = parse_toml(unicodedata.normalize("NFKC", text).lower())
    values = {key.replace("-", "_"): value for key, value in table.items()}
    if len(values) < len(table):
        raise SettingsError("a setting is given twice, once with '-' and once with '_'")
    return Settings().replace(**values)


def load_preset(path: str | PathLike[str]) -> Settings:
    """Read a preset file, or raise a `SettingsError` that names the file and the cause."""
    too_large = f"larger than {MAX_BYTES // 1024} KiB, so not a preset"
    return load_file(path, loads, "a preset", MAX_BYTES, too_large)


def save_preset(settings: Settings, path: str | PathLike[str]) -> None:
    """Write a preset file. One that is there is replaced only once the new one is whole."""
    write_file(Path(path), dumps(settings), overwrite=True)
