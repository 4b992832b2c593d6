"""Finds the file that a data set means by a name."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

from quatsal.evaluation.samples import DatasetError, some


class Catalog:
    """The files under a folder, at any depth, that have one of `suffixes`.

    A name may have another machine's folders in front, another letter case, another suffix or
    none, and may have lost its leading zeros in a spreadsheet. The closest match wins.
    """

    def __init__(self, folder: Path, suffixes: Collection[str]) -> None:
        self.folder = folder
        self._suffixes = suffixes
        self.files = sorted(
            path
            for path in folder.rglob("*")
            if path.suffix.lower() in suffixes and not self._hidden(path) and path.is_file()
        )
        self._by_key: dict[tuple[int, str], list[Path]] = defaultdict(list)
        for path in self.files:
            for key in self._keys(self.name(path)):
                self._by_key[key].append(path)

    def name(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix()

    def find(self, name: str) -> Path | None:
        """The file meant, or None. Raises a `DatasetError` if several fit equally well."""
        for key in self._keys(name):
            match self._by_key.get(key, []):
                case [path]:
                    return path
                case [_, *_] as paths:
                    if (exact := self.folder / name) in paths:
                        return exact
                    raise DatasetError(
                        f"{name!r} could be any of {some(map(self.name, paths))} in {self.folder}"
                    )
        return None

    def _hidden(self, path: Path) -> bool:
        return "/." in f"/{self.name(path)}"

    def _keys(self, name: str) -> list[tuple[int, str]]:
        """Ever looser forms of a name, each with its degree of looseness."""
        *folders, exact = re.split(r"[\\/]+", unicodedata.normalize("NFC", name).casefold())
        stem, dot, suffix = exact.rpartition(".")
        stem = stem if stem and dot + suffix in self._suffixes else exact
        number = re.sub(r"^0*(\d+)([.,]0+)?$", r"\1", stem)
        return [
            (looseness, "/".join([*folders[start:], last]))
            for start in range(len(folders) + 1)
            for looseness, last in enumerate((exact, stem, number))
        ]
