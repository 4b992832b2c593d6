import numpy as np
import pytest

from quatsal import YuvImage
from quatsal.errors import ImageError
from quatsal.image.shrink import shrink
from tests.reference import spectral as reference

BIG = np.random.default_rng(0).integers(0, 256, (203, 317, 4), np.uint8)
BGR = np.ascontiguousarray(BIG[..., :3])
VIEWS = {
    "plain": BGR,
    "bgra": BIG,
    "alpha cut off": BIG[..., :3],
    "crop": BGR[7:150, 11:290],
    "every other": BGR[::2, ::3],
    "mirrored": BGR[:, ::-1],
    "upside down": BGR[::-1],
    "channels reversed": BGR[..., ::-1],
    "bgra reversed": BIG[..., ::-1],
    "turned": np.rot90(BGR),
    "planar": np.moveaxis(np.ascontiguousarray(np.moveaxis(BGR, 2, 0)), 0, 2),
    "fortran": np.asfortranarray(BGR),
    "one channel of three": BGR[..., 1:2],
    "grey, broadcast": np.broadcast_to(BGR[..., :1], BGR.shape),
    "one row, broadcast": np.broadcast_to(BGR[:1], BGR.shape),
    "one column, broadcast": np.broadcast_to(BGR[:, :1], BGR.shape),
    "every tenth column": BGR[:, ::10],
    "one column": BGR[:, 5:6],
    "one row": BGR[5:6],
    "one pixel": BGR[3:4, 3:4],
    "read-only": np.frombuffer(BGR.tobytes(), np.uint8).reshape(BGR.shape),
}


def expected(image, shape, white=255):
    rgb = image[..., 2::-1] if image.shape[2] > 1 else image.repeat(3, axis=2)
    return np.moveaxis(reference.area_mean(rgb, shape), 2, 0) / white


@pytest.mark.parametrize("name", VIEWS)
def test_any_layout_in_memory(name):
    image = VIEWS[name]
    writable = image.flags.writeable
    np.testing.assert_allclose(shrink(image, (48, 64)), expected(image, (48, 64)), atol=2e-6)
    np.testing.assert_allclose(
        shrink(image, (9, 7), "rgb"), expected(image, (9, 7))[::-1], atol=2e-6
    )
    assert image.flags.writeable == writable


def test_random_sizes_and_types():
    random = np.random.default_rng(1)
    for _ in range(60):
        height, width, rows, columns = (
            np.exp(random.uniform(0, (7, 7, 4.5, 4.5))).astype(int).tolist()
        )
        dtype, white = [(np.uint8, 255), (np.uint16, 65535), (np.float32, 1)][random.integers(3)]
        image = (random.random((height, width, random.choice((1, 3, 4)))) * white).astype(dtype)
        shape = rows, columns
        np.testing.assert_allclose(shrink(image, shape), expected(image, shape, white), atol=5e-6)


@pytest.mark.parametrize("white", [255, 65535])
def test_large_bands_are_summed_in_batches(white):
    image = np.random.default_rng(2).integers(0, white, (301, 1003, 3), np.min_scalar_type(white))
    np.testing.assert_allclose(shrink(image, (2, 9)), expected(image, (2, 9), white), atol=5e-6)


@pytest.mark.parametrize("rows", [250, 251, 258, 1000])
def test_tall_bands_of_white_do_not_overflow(rows):
    np.testing.assert_allclose(
        shrink(np.full((2 * rows - 1, 200, 3), 255, np.uint8), (2, 2)), 1, atol=1e-5
    )


@pytest.mark.parametrize(
    ("matrix", "full_range", "red"),
    [
        ("bt601", False, (81, 90, 240)),
        ("bt709", False, (63, 102, 240)),
        ("bt601", True, (76, 85, 255)),
    ],
)
def test_yuv_planes_give_the_standards_red(matrix, full_range, red):
    padded = [np.full((n, 2 * n + 9), v, np.uint8) for n, v in zip((100, 50, 50), red, strict=True)]
    image = YuvImage(*(plane[:, :-9] for plane in padded), matrix, full_range)
    np.testing.assert_allclose(shrink(image, (3, 4)).mean(axis=(1, 2)), (1, 0, 0), atol=0.006)


@pytest.mark.parametrize("plane", [BGR, BGR[:0, :, 0], BGR[..., 0] / 255])
def test_a_bad_yuv_plane_is_refused(plane):
    with pytest.raises(ImageError, match="uint8"):
        YuvImage(BGR[..., 0], plane, BGR[..., 2])
