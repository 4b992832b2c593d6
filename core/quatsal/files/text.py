"""Saving small files that users keep."""

from pathlib import Path

from quatsal.files.outputs import write_file


def replace_text(path: Path, text: str) -> None:
    write_file(path, text, overwrite=True)
