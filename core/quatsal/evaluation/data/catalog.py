"""Finds the files that a data set means by its names."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path

from quatsal.evaluation.data.samples import DatasetError, some


class Catalog:
    """The files under a folder, at any depth, that have one of `suffixes` and are not in `ignore`.

    A name may have another machine's folders in front, another letter case, another suffix or
    none, and may have lost its leading zeros in a spreadsheet. The closest match wins.
    """

    def __init__(self, folder: Path, suffixes: Collection[str], ignore: Iterable[Path]) -> None:
        self.folder, self._suffixes = folder, suffixes
        self.files: list[Path] = []
        ignored = {path.resolve() for path in ignore}
        for parent, folders, files in os.walk(folder):
            real = Path(parent).resolve()
            for names in (folders, files):
                names[:] = sorted(n for n in names if n[0] != "." and real / n not in ignored)
            self.files += [Path(parent, n) for n in files if Path(n).suffix.lower() in suffixes]
        self._by_key: dict[tuple[int, str], list[Path]] = defaultdict(list)
        for path in self.files:
            for key in self._keys(self.name(path)):
                self._by_key[key].append(path)

    def name(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix()

    def match(self, names: Iterable[str]) -> dict[str, Path | None]:
        """The file that each name means, or None. It is an error if several fit equally."""
        found = {name: self._find(name) for name in names}
        # Where a/1.png is named rightly, a missing b/1.png or a/1.jpg is another picture.
        loose = {name for name, path in found.items() if path and self._differs(name, path)}
        taken = {path for name, path in found.items() if name not in loose}
        return found | {name: None for name in loose if found[name] in taken}

    def _find(self, name: str) -> Path | None:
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

    def _differs(self, name: str, path: Path) -> bool:
        """Whether the name states a folder or a suffix that is not the file's."""
        folders, _, suffix = self._split(name)
        real_folders, _, real_suffix = self._split(str(path.absolute()))
        return suffix not in ("", real_suffix) or folders[-1:] not in ([], real_folders[-1:])

    def _split(self, name: str) -> tuple[list[str], str, str]:
        *folders, last = re.split(r"[\\/]+", unicodedata.normalize("NFKC", name).casefold())
        stem, dot, suffix = last.rpartition(".")
        parts = (stem, dot + suffix) if stem and dot + suffix in self._suffixes else (last, "")
        return [folder for folder in folders if folder != "."], *parts

    def _keys(self, name: str) -> list[tuple[int, str]]:
        """Ever looser forms of a name, each with its degree of looseness."""
        folders, stem, suffix = self._split(name)
        number = re.sub(r"^0*(\d+)([.,]0+)?$", r"\1", stem)
        return [
            (looseness, "/".join([*folders[start:], last]))
            for start in range(len(folders) + 1)
            for looseness, last in enumerate((stem + suffix, stem, number))
        ]
