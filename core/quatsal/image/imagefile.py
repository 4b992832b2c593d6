"""Image files and Pillow images, read as a viewer shows them."""

import io
import struct
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError
from PIL.ImageFile import ImageFile

from quatsal.arrays import Bytes
from quatsal.errors import ImageError
from quatsal.image.pixels import MAX_PIXELS, Pixels, check_size

if TYPE_CHECKING:
    from quatsal.image.levels import Exposure

_FORMATS = {
    "JPEG": ".jpg .jpeg .jpe .jfif",
    "PNG": ".png .apng",
    "GIF": ".gif",
    "BMP": ".bmp",
    "PPM": ".ppm .pgm .pbm .pnm",
    "TIFF": ".tif .tiff",
    "WEBP": ".webp",
    "AVIF": ".avif",
    "JPEG2000": ".jp2",
    "HEIF": ".heic .heif .hif",
}
# Listed so that a folder of them is reported, not passed over.
_UNREADABLE = ".jxl"
IMAGE_SUFFIXES = frozenset(" ".join([*_FORMATS.values(), _UNREADABLE]).split())
"""In lower case, with the dot."""

BACKDROP = (128, 128, 128)
"""What shows through transparency."""

_ORIENTATION = 0x0112
_FILTERS = threading.Lock()
_DAMAGED = OSError, SyntaxError, ValueError, EOFError, RuntimeError, IndexError, struct.error


def read_image(
    source: str | PathLike[str] | Image.Image, exposure: "Exposure | None" = None
) -> Bytes:
    """Return a picture as upright sRGB, of shape (height, width, 3) in BGR order.

    EXIF orientation and colour profiles are applied, and transparency is laid over mid-grey.
    An animation gives its first frame. Deep frames of one video share an `exposure`.
    Raises `ImageError`, which names the file and the cause.
    """
    pixels = read_pixels(source)
    if pixels.dtype == np.uint8:
        return pixels
    from quatsal.image.levels import Exposure  # An ordinary photograph need not wait for numba.

    pixels = (exposure or Exposure()).as_bytes(pixels)
    return pixels.repeat(3, axis=2) if pixels.shape[2] == 1 else pixels


def read_pixels(source: str | PathLike[str] | Image.Image) -> Pixels:
    """As `read_image`, but a deep picture stays uint16, and has one channel if it is grey."""
    if isinstance(source, Image.Image):
        return _as_shown(source)
    with opened(source) as image:
        deep = _deep_color(image, source)
        return _as_shown(image) if deep is None else deep


def image_size(path: str | PathLike[str]) -> tuple[int, int]:
    """The width and height that `read_image` would give, from the file's header."""
    with opened(path) as image:
        width, height = image.size
        # Pillow would decode a whole PNG to look for EXIF, and has already turned a TIFF's size.
        tagged = image.format != "TIFF" and (image.format != "PNG" or "exif" in image.info)
        turned = tagged and image.getexif().get(_ORIENTATION) in (5, 6, 7, 8)
        return (height, width) if turned else (width, height)


def is_animation(path: Path) -> bool:
    """Whether the file is a GIF or PNG with more than one frame."""
    try:
        with opened(path) as image:
            return image.format in ("GIF", "PNG") and bool(getattr(image, "is_animated", False))
    except ImageError:
        return False  # read_image says what is wrong with it


@contextmanager
def opened(source: str | PathLike[str]) -> Iterator[ImageFile]:
    """The file as Pillow holds it. Any fault in it, also in the block, becomes an `ImageError`."""
    try:
        with Path(source).open("rb") as file, _identified(file) as image:
            check_size(*image.size)
            yield image
        return
    except Image.DecompressionBombError:
        limit = min(MAX_PIXELS, 2 * (Image.MAX_IMAGE_PIXELS or MAX_PIXELS))
        cause = f"the picture is past the limit of {limit / 1e6:g} megapixels"
    except ImageError as error:
        cause = str(error)
    except _DAMAGED as error:
        cause = getattr(error, "strerror", None) or f"damaged image: {' '.join(str(error).split())}"
    raise ImageError(f"{source}: {cause}")


@contextmanager
def unwarned() -> Iterator[None]:
    """Pillow warns from 89 megapixels on, which phones exceed. All threads share the filters."""
    with (
        _FILTERS,
        warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
    ):
        yield


def _identified(file: BinaryIO) -> ImageFile:
    with unwarned(), suppress(UnidentifiedImageError):
        return Image.open(file, formats=[name for name in _FORMATS if name != "HEIF"])
    file.seek(0)
    start = file.read(16)
    import pillow_heif

    if pillow_heif.is_supported(start):
        return pillow_heif.HeifImageFile(_whole_heif(file))  # type: ignore[no-untyped-call]
    known = f"not an image in a known format ({', '.join(_FORMATS)}), or a damaged one"
    raise ImageError(known if start else "the file is empty")


def _whole_heif(file: BinaryIO) -> BinaryIO:
    """libheif would leave the tiles that are missing blank, and say nothing."""
    start, end = 0, file.seek(0, io.SEEK_END)
    while start + 16 <= end:
        file.seek(start)
        size, kind, long_size = struct.unpack(">I4sQ", file.read(16))
        start += max(long_size if size == 1 else size or end - start, 8)
        if start > end and kind == b"mdat":
            raise EOFError("the file is cut short")
    file.seek(0)
    return file


def _deep_color(image: ImageFile, path: str | PathLike[str]) -> Pixels | None:
    """16-bit colour, of which Pillow keeps only the upper byte.

    That is enough with transparency or a profile: those come from editors, which fill the range.
    """
    arguments = str(image.tile[0].args) if image.tile else ""
    deep = ";16" in arguments or (image.format == "PPM" and "65535" in arguments)
    if not deep or image.mode not in ("RGB", "RGBA") or image.format not in ("PNG", "TIFF", "PPM"):
        return None
    profile = image.info.get("icc_profile")
    if profile and _to_srgb(profile, "RGB"):
        return None
    if image.has_transparency_data and image.convert("RGBA").getchannel("A").getextrema()[0] != 255:
        return None
    import cv2

    return cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH)


def _as_shown(image: Image.Image) -> Pixels:
    check_size(*image.size)
    image.load()
    if image.getexif().get(_ORIENTATION, 1) != 1:
        image = ImageOps.exif_transpose(image)
    if image.mode[0] in "IF":
        return _deep_grey(np.asarray(image))[..., None]
    profile = image.info.get("icc_profile")
    alpha = None
    if image.has_transparency_data:
        image = image.convert("RGBA")
        alpha = image.getchannel("A")
    if image.mode not in ("RGB", "L", "CMYK"):
        image = image.convert("RGB")
    if profile and (transform := _to_srgb(profile, image.mode)):
        image = transform.apply(image)
    if image.mode != "RGB":
        image = image.convert("RGB")
    if alpha is not None:
        image = Image.composite(image, Image.new("RGB", image.size, BACKDROP), alpha)
    pixels = np.frombuffer(bytearray(image.tobytes("raw", "BGR")), np.uint8)
    return pixels.reshape(image.height, image.width, 3)


def _deep_grey(values: Pixels) -> Pixels:
    """As uint16. Measurements past the usual range, such as kelvins, fill it; gaps are black."""
    if values.dtype.itemsize == 2:
        return values.astype(np.uint16)
    known = np.isfinite(values)
    low, high = (
        float(values.min(where=known, initial=2**31 - 1)),
        float(values.max(where=known, initial=-(2**31))),
    )
    usual = 1 if values.dtype.kind == "f" else 65535
    if low >= 0 and high <= usual:
        low, high = 0, usual
    scaled = (np.where(known, values, low) - low) * (65535 / (high - low or 1))
    return (scaled + 0.5).astype(np.uint16)


@lru_cache(maxsize=8)
def _to_srgb(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    try:
        embedded = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if (embedded.profile.profile_description or "").startswith("sRGB"):
            return None
        srgb = ImageCms.createProfile("sRGB")
        # Without its one-pixel cache a transform can be shared between threads.
        return ImageCms.buildTransform(embedded, srgb, mode, "RGB", flags=ImageCms.Flags.NOCACHE)
    except (OSError, ImageCms.PyCMSError):
        return None  # viewers ignore a broken profile too
