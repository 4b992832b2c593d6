"""Where crops go, checked before any work is done, and how a photograph's is saved."""

import io
from collections.abc import Sequence
from pathlib import Path

from PIL import Image, ImageOps

from quatsal.errors import SettingsError
from quatsal.files.outputs import Name, OutputError, check_outputs
from quatsal.image.imagefile import IMAGE_SUFFIXES, opened, read_image, unwarned
from quatsal.image.picture import Box, Size
from quatsal.media.encoding.formats import FORMATS
from quatsal.media.export.batch_outputs import BatchOutputs
from quatsal.media.export.inputs import Input

_VIRTUAL = "virtual"
_MODES = {
    "JPEG": ("L", "RGB", "CMYK"),
    "PNG": ("1", "L", "LA", "I;16", "RGB", "RGBA"),
    "WEBP": ("RGB", "RGBA"),
}
"""What each format holds as it is."""
_PICTURES = {".jpg": "JPEG", ".jpeg": "JPEG", ".png": "PNG", ".webp": "WEBP"}
_LOSSY = {".jpe", ".jfif", ".heic", ".heif", ".hif", ".avif"}
_NEITHER = {*IMAGE_SUFFIXES, ".avi", ".ts", ".json", ".txt", ".tsv", ".xlsx", ".npy"}
_PHOTO_QUALITY = 92


class CropOutputs(BatchOutputs):
    """Each of `outputs` is a table, a picture, a video, a folder, or "virtual".

    With none, crops go to a name made from the input's, in the current folder.
    """

    def __init__(self, inputs: list[Input], outputs: Sequence[str], *, overwrite: bool) -> None:
        self.virtual = _VIRTUAL in outputs
        if self.virtual and (len(inputs) > 1 or inputs[0].photo):
            raise SettingsError("the virtual camera shows one camera, stream or video")
        names = [name for name in outputs if name != _VIRTUAL]
        alone = f"{inputs[0].label}-crop{_own_suffix(inputs[0])}"
        default = [] if outputs else [alone if len(inputs) == 1 else "crops/"]
        super().__init__(inputs, names or default, "crops", overwrite=overwrite)
        planned: list[Name] = [*filter(None, map(self._path, inputs)), *set(self.tables) - {"-"}]
        check_outputs(planned, overwrite=overwrite, inputs=[f for i in inputs for f in i.files])
        self.prepare_tables()

    def _within(self, folder: Path, item: Input) -> Path:
        return folder / (item.label + _own_suffix(item))

    def _names_a_file(self, name: str, suffix: str) -> bool:
        if suffix not in (*_PICTURES, *FORMATS, *_NEITHER):
            return False
        photo = self._only_input(name).photo
        kind, allowed = ("photograph", _PICTURES) if photo else ("video", FORMATS)
        if suffix not in allowed:
            raise SettingsError(
                f"{name}: for a {kind}, give a folder, .csv, or {', '.join(allowed)}"
            )
        return True


def _own_suffix(item: Input) -> str:
    suffix = Path(item.spec).suffix.lower() if item.files else ""
    if suffix in (_PICTURES if item.photo else FORMATS):
        return suffix
    return (".jpg" if suffix in _LOSSY else ".png") if item.photo else ".mp4"


def encode_crop(
    source: Path, box: Box, size: Size | None, suffix: str, quality: int | None
) -> bytes:
    """Part of a photograph, with its transparency and colour profile where the format has them."""
    format, (x, y, width, height) = _PICTURES[suffix.lower()], box
    with opened(source) as image:
        ImageOps.exif_transpose(image, in_place=True)
        with unwarned():
            part = image.crop((x, y, x + width, y + height))
        profile = image.info.get("icc_profile")
        if part.mode == "P" or (part.mode in ("L", "RGB") and part.has_transparency_data):
            part = part.convert("RGBA" if part.has_transparency_data else "RGB")
        if part.mode not in _MODES[format]:
            part, profile = Image.fromarray(read_image(part)[..., ::-1]), None
    if size:
        part = part.resize(size, Image.Resampling.LANCZOS)
    file, level = io.BytesIO(), _PHOTO_QUALITY if quality is None else quality
    try:
        part.save(file, format, icc_profile=profile, quality=level)
    except (OSError, ValueError):
        raise OutputError(f"{source}: its crop is too large for {format}; give a .png") from None
    return file.getvalue()
