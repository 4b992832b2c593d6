"""The inputs of a batch, each with a name for its output that no other shares."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from quatsal.media.sources.addresses import without_secrets
from quatsal.media.sources.base import SourceError
from quatsal.media.sources.kinds import is_photo, is_special
from quatsal.media.sources.photos import find_files


@dataclass
class Input:
    """A photograph, or a source of many frames."""

    spec: str
    """What `open_source` takes."""
    photo: bool
    files: list[Path]
    label: str = ""
    """A relative path with no extension, for its output."""

    @property
    def name(self) -> str:
        return self.spec if self.files else without_secrets(self.spec)


def gather(specs: Iterable[str], report: Callable[[str], None], *, runs: bool) -> list[Input]:
    """Expand folders and globs, and `report` what is missing. A file named twice counts once.

    With `runs`, the images of a folder or glob stay together, as the frames of one video.
    """
    found: dict[str, Input] = {}
    for spec in specs:
        if is_special(spec):
            found[spec] = Input(spec, False, [])
            continue
        try:
            files = find_files(spec)
        except SourceError as error:
            report(str(error))
            continue
        except OSError as error:
            report(f"{without_secrets(spec)}: {error.strerror}")
            continue
        folder = Path(spec).is_dir()
        if runs and len(files) > 1 and (folder or all(map(is_photo, files))):
            found[spec] = Input(spec, False, files)
            continue
        for file in files:
            item = Input(str(file), folder or is_photo(file), [file])
            found.setdefault(str(file.absolute()), item)
    inputs = list(found.values())
    _label(inputs)
    return inputs


def _label(inputs: list[Input]) -> None:
    """The file's stem if that is unique, or else its name, its folders too, and last a number."""
    paths = [_path_of(item) for item in inputs]
    if not paths:
        return
    labels = [path.stem for path in paths]
    same_folder = Counter((path.parent, path.stem.casefold()) for path in paths)
    uses = Counter(label.casefold() for label in labels)
    clashing = [path.parent for path in paths if uses[path.stem.casefold()] > 1]
    root = os.path.commonpath(clashing) if clashing else ""
    taken: set[str] = set()
    for item, path, label in zip(inputs, paths, labels, strict=True):
        if uses[label.casefold()] > 1:
            name = path.name if same_folder[path.parent, label.casefold()] > 1 else label
            label = str(path.parent.relative_to(root) / name)
        item.label, number = label, 1
        while item.label.casefold() in taken:  # some disks ignore letter case
            number += 1
            item.label = f"{label}-{number}"
        taken.add(item.label.casefold())


def _path_of(item: Input) -> Path:
    if not item.files:
        return Path(re.sub(r"\W+", "-", item.name).strip("-")).absolute()
    named = item.files[0] if len(item.files) == 1 else item.files[0].parent
    return Path(os.path.abspath(named))  # noqa: PTH100  (resolve would rename a link)
