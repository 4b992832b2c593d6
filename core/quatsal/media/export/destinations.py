"""Where a batch's maps and tables go, checked before any work is done."""

from collections.abc import Sequence
from pathlib import Path

from quatsal.errors import SettingsError
from quatsal.files.outputs import OutputError, check_outputs
from quatsal.image.imagefile import IMAGE_SUFFIXES
from quatsal.media.encoding.formats import FORMATS
from quatsal.media.export.frame_folder import frames_in
from quatsal.media.export.inputs import Input
from quatsal.media.export.rows import split_outputs, suffix_of
from quatsal.media.sources.kinds import open_source
from quatsal.settings import choose

_MAPS = (".png", ".npy", ".jpg", ".jpeg")
_NEITHER = {*IMAGE_SUFFIXES, *FORMATS, ".avi", ".json", ".txt", ".tsv", ".xlsx", ".npz", ".mat"}


class Destinations:
    """Each of `outputs` is a table ("-" for standard output), a map's file, or a folder of maps.

    With none, maps go to a name made from the input's, in the current folder.
    """

    def __init__(
        self, inputs: list[Input], outputs: Sequence[str], format: str | None, *, overwrite: bool
    ) -> None:
        self.overwrite = overwrite
        self.suffix = "." + choose("format", (format or "png").lstrip("."), ("png", "npy", "jpg"))
        self.tables, maps = split_outputs(outputs or [self._default(inputs)], "maps")
        self.maps = None if maps is None else Path(maps)
        self._alone = len(inputs) == 1
        self._is_file = maps is not None and self._names_a_file(maps, inputs, format)
        planned = [Path(name) for name in self.tables if name != "-"]
        for item in inputs:
            path = self._path(item)
            if path and (item.photo or self.suffix == ".npy"):
                planned.append(path)
            elif path:
                planned += frames_in(path, self.suffix)
        files = [file for item in inputs for file in item.files]
        check_outputs(planned, overwrite=overwrite, inputs=files)

    def prepare(self, item: Input) -> Path | None:
        """The file for an input's maps, or the folder for its frames' pictures."""
        path = self._path(item)
        if path and not self._is_file:
            path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def prepare_tables(self) -> None:
        """Make the folder of maps now, if a table goes in it."""
        if self.maps and self.maps in (Path(name).parent for name in self.tables):
            self.maps.mkdir(parents=True, exist_ok=True)

    def _path(self, item: Input) -> Path | None:
        if self.maps is None or self._is_file:
            return self.maps
        if item.photo or self.suffix == ".npy":
            return self.maps / (item.label + self.suffix)
        return self.maps if self._alone else self.maps / item.label

    def _default(self, inputs: list[Input]) -> str:
        if len(inputs) > 1:
            return "saliency/"
        one_file = inputs[0].photo or self.suffix == ".npy"
        return f"{inputs[0].label}-saliency{self.suffix if one_file else '/'}"

    def _names_a_file(self, name: str, inputs: list[Input], format: str | None) -> bool:
        suffix = suffix_of(name)
        if suffix not in _MAPS:
            if suffix in _NEITHER:
                hint = "; `quatsal record` writes video" * (suffix in FORMATS)
                raise SettingsError(
                    f"{name}: give a folder, or .png, .jpg, .npy, .csv or .jsonl{hint}"
                )
            if Path(name).exists() and not Path(name).is_dir():
                raise OutputError(f"{name} exists, and is not a folder")
            return False
        if format and suffix.replace("jpeg", "jpg") != self.suffix:
            raise SettingsError(f"{name} does not end in {self.suffix}, the format asked for")
        if not self._alone:
            raise SettingsError(
                f"{name} cannot hold the maps of {len(inputs)} inputs; give a folder"
            )
        if suffix != ".npy" and not inputs[0].photo:
            if len(inputs[0].files) == 1 and inputs[0].files[0].is_file():
                open_source(Path(inputs[0].spec)).close()  # it may be no video at all
            raise SettingsError(f"{name} cannot hold a video's maps; give a folder or a .npy file")
        self.suffix = suffix
        return True
