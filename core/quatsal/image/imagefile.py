"""Image files and Pillow images, read as a viewer shows them."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from os import PathLike
from pathlib import Path

import numpy as np
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from quatsal.arrays import Bytes
from quatsal.errors import ImageError
from quatsal.image.pixels import MAX_PIXELS, check_size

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
}
# Pillow cannot read these. They are listed so that a folder of them is reported, not passed over.
_UNREADABLE = ".heic .heif .jxl"
IMAGE_SUFFIXES = frozenset(" ".join([*_FORMATS.values(), _UNREADABLE]).split())
"""In lower case, with the dot."""

BACKDROP = (128, 128, 128)
"""What shows through transparency."""

_ORIENTATION = 0x0112

# Pillow's own limit would warn about a 100-megapixel photograph.
if Image.MAX_IMAGE_PIXELS is not None:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)


def read_image(source: str | PathLike[str] | Image.Image) -> Bytes:
    """Return a picture as upright sRGB, of shape (height, width, 3) in BGR order.

    EXIF orientation and colour profiles are applied, and transparency is laid over mid-grey.
    An animation gives its first frame. Raises `ImageError`, which names the file and the cause.
    """
    if isinstance(source, Image.Image):
        return _as_shown(source)
    with _opened(source) as image:
        return _as_shown(image)


def image_size(path: str | PathLike[str]) -> tuple[int, int]:
    """The width and height that `read_image` would give, from the file's header."""
    with _opened(path) as image:
        width, height = image.size
        # Pillow would decode a whole PNG to look for EXIF, and has already turned a TIFF's size.
        tagged = image.format != "TIFF" and (image.format != "PNG" or "exif" in image.info)
        turned = tagged and image.getexif().get(_ORIENTATION) in (5, 6, 7, 8)
        return (height, width) if turned else (width, height)


@contextmanager
def _opened(source: str | PathLike[str]) -> Iterator[Image.Image]:
    try:
        with Image.open(source, formats=tuple(_FORMATS)) as image:
            yield image
        return
    except UnidentifiedImageError:
        known = f"not an image in a known format ({', '.join(_FORMATS)})"
        cause = known if Path(source).stat().st_size else "the file is empty"
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        cause = f"larger than the limit of {MAX_PIXELS // 10**6} megapixels"
    except ImageError as error:
        cause = str(error)
    except (OSError, SyntaxError, ValueError, EOFError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or f"damaged image: {error}"
    raise ImageError(f"{source}: {cause}")


def is_animation(path: Path) -> bool:
    """Whether the file is a GIF or PNG with more than one frame."""
    try:
        with Image.open(path, formats=("GIF", "PNG")) as image:
            return bool(getattr(image, "is_animated", False))
    except (OSError, IndexError, Image.DecompressionBombError, Image.DecompressionBombWarning):
        return False  # read_image says what is wrong with it


def _as_shown(image: Image.Image) -> Bytes:
    check_size(*image.size)
    image.load()
    if image.getexif().get(_ORIENTATION, 1) != 1:
        image = ImageOps.exif_transpose(image)
    profile = image.info.get("icc_profile")
    if image.mode[0] in "IF":
        image = _eight_bits(image)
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


def _eight_bits(image: Image.Image) -> Image.Image:
    """Deep grey, which Pillow would clip. Values past the usual range widen it."""
    values = np.nan_to_num(np.asarray(image, np.float32), posinf=0, neginf=0)
    low = min(values.min(), 0)
    high = max(values.max(), 1 if image.mode == "F" else 65535)
    return Image.fromarray(((values - low) * (255 / (high - low)) + 0.5).astype(np.uint8))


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
