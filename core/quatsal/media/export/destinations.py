"""Where a batch's maps and tables go, checked before any work is done."""

from collections.abc import Sequence
from pathlib import Path

from quatsal.errors import SettingsError
from quatsal.files.outputs import check_outputs
from quatsal.image.imagefile import IMAGE_SUFFIXES
from quatsal.media.encoding.formats import FORMATS
from quatsal.media.export.batch_outputs import BatchOutputs
from quatsal.media.export.frame_folder import frames_in
from quatsal.media.export.inputs import Input
from quatsal.media.sources.kinds import open_source
from quatsal.settings import choose

_MAPS = (".png", ".npy", ".jpg", ".jpeg")
_NEITHER = {*IMAGE_SUFFIXES, *FORMATS, ".avi", ".json", ".txt", ".tsv", ".xlsx", ".npz", ".mat"}


class Destinations(BatchOutputs):
    """Each of `outputs` is a table ("-" for standard output), a map's file, or a folder of maps.

    With none, maps go to a name made from the input's, in the current folder.
    """

    def __init__(
        self, inputs: list[Input], outputs: Sequence[str], format: str | None, *, overwrite: bool
    ) -> None:
        self._format = format
        self.suffix = "." + choose("format", (format or "png").lstrip("."), ("png", "npy", "jpg"))
        super().__init__(inputs, outputs or [self._default(inputs)], "maps", overwrite=overwrite)
        planned = [Path(name) for name in self.tables if name != "-"]
        for item in inputs:
            path = self._path(item)
            if path and (item.photo or self.suffix == ".npy"):
                planned.append(path)
            elif path:
                planned += frames_in(path, self.suffix)
        files = [file for item in inputs for file in item.files]
        check_outputs(planned, overwrite=overwrite, inputs=files)

    def _within(self, folder: Path, item: Input) -> Path:
        """The file for an input's maps, or the folder for its frames' pictures."""
        if item.photo or self.suffix == ".npy":
            return folder / (item.label + self.suffix)
        return folder if len(self._inputs) == 1 else folder / item.label

    def _default(self, inputs: list[Input]) -> str:
        if len(inputs) > 1:
            return "saliency/"
        one_file = inputs[0].photo or self.suffix == ".npy"
        return f"{inputs[0].label}-saliency{self.suffix if one_file else '/'}"

    def _names_a_file(self, name: str, suffix: str) -> bool:
        if suffix not in _MAPS:
            if suffix in _NEITHER:
                hint = "; `quatsal record` writes video" * (suffix in FORMATS)
                raise SettingsError(
                    f"{name}: give a folder, or .png, .jpg, .npy, .csv or .jsonl{hint}"
                )
            return False
        if self._format and suffix.replace("jpeg", "jpg") != self.suffix:
            raise SettingsError(f"{name} does not end in {self.suffix}, the format asked for")
        item = self._only_input(name)
        if suffix != ".npy" and not item.photo:
            if len(item.files) == 1 and item.files[0].is_file():
                open_source(Path(item.spec)).close()  # it may be no video at all
            raise SettingsError(f"{name} cannot hold a video's maps; give a folder or a .npy file")
        self.suffix = suffix
        return True
