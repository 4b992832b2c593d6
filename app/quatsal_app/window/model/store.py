"""Keeps the window's state between runs, as JSON that every later release must still open."""

import dataclasses
import itertools
import json
import os
from pathlib import Path
from typing import Any

import platformdirs

from quatsal.analysis.areas import as_areas
from quatsal.files.outputs import write_file
from quatsal.settings import Settings
from quatsal_app.window.model.state import WindowState
from quatsal_app.window.model.updates import Notice

VERSION = 2
"""The second added the crop and the areas."""
MAX_BYTES = 8 << 20


def default_path() -> Path:
    folder = os.environ.get("QUATSAL_CONFIG") or platformdirs.user_config_path("quatsal", False)
    return Path(folder, "window.json")


def load(path: Path) -> tuple[WindowState, Notice | None]:
    """Read the state. A file that cannot be used is set aside, and the notice says where."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ValueError("it is too large")
        return _parse(json.loads(path.read_bytes())), None
    except (FileNotFoundError, NotADirectoryError):
        return WindowState(), None
    except (OSError, ValueError, TypeError, RecursionError) as error:
        text = f"The saved settings could not be read ({error}), so these are the defaults."
    try:
        names = (path.with_suffix(f".unread-{number}.json") for number in itertools.count(1))
        kept = path.rename(next(name for name in names if not name.exists()))
    except OSError:
        return WindowState(), Notice(text, "warning")
    return WindowState(), Notice(f"{text} The file is kept as {kept.name}.", "warning", file=kept)


def save(state: WindowState, path: Path) -> None:
    """Write the state. The file is replaced only once the new one is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    text = json.dumps({"version": VERSION} | dataclasses.asdict(state), indent=2)
    write_file(path, text, overwrite=True)


def _parse(values: object) -> WindowState:
    if not isinstance(values, dict) or values.pop("version", None) not in (1, VERSION):
        raise ValueError("they are not in a format that this release knows")
    fields: dict[str, Any] = {
        key: tuple(item) if isinstance(item, list) else item for key, item in values.items()
    }
    panes = tuple(Settings().replace(**pane) for pane in fields.pop("panes", [{}]))
    marked = tuple((str(spec), as_areas(dict(areas))) for spec, areas in fields.pop("marked", ()))
    return WindowState(panes=panes, marked=marked, **fields)
