"""Where a batch's tables go, and what it makes of each input."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path

from quatsal.errors import SettingsError
from quatsal.files.outputs import OutputError
from quatsal.media.export.inputs import Input
from quatsal.media.export.rows import split_outputs, suffix_of


class BatchOutputs(ABC):
    """Among `outputs` are tables, and one `place` for `what` is made: a file or a folder."""

    def __init__(
        self, inputs: list[Input], outputs: Sequence[str], what: str, *, overwrite: bool
    ) -> None:
        self.overwrite, self._inputs, self._what = overwrite, inputs, what
        self.tables, name = split_outputs(outputs, what)
        self.place = None if name is None else Path(name)
        self._is_file = name is not None and self._names_a_file(name, suffix_of(name))
        if name and not self._is_file and Path(name).exists() and not Path(name).is_dir():
            raise OutputError(f"{name} exists, and is not a folder")

    def prepare(self, item: Input) -> Path | None:
        """The path for what is made of an input, in a folder that now exists."""
        path = self._path(item)
        if path and not self._is_file:
            path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def prepare_tables(self) -> None:
        """Make the folder now, if a table goes in it."""
        if self.place and self.place in (Path(name).parent for name in self.tables):
            self.place.mkdir(parents=True, exist_ok=True)

    def _path(self, item: Input) -> Path | None:
        if self.place is None or self._is_file:
            return self.place
        return self._within(self.place, item)

    def _only_input(self, name: str) -> Input:
        """The one input that a file can be for."""
        if (count := len(self._inputs)) > 1:
            raise SettingsError(
                f"{name} cannot hold the {self._what} of {count} inputs; give a folder"
            )
        return self._inputs[0]

    @abstractmethod
    def _names_a_file(self, name: str, suffix: str) -> bool:
        """False for a folder. A file that will not do is refused."""

    @abstractmethod
    def _within(self, folder: Path, item: Input) -> Path: ...
