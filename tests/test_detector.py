import doctest
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from PIL import Image

import quatsal
from quatsal import Detector, Settings, detector, pipeline, still
from quatsal.errors import ImageError, SettingsError
from quatsal.registry import ALGORITHMS
from tests import displays

IMAGE = displays.texture(4)
MOVING, _ = displays.pop_out("motion", 1)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_algorithm_keeps_the_contract(algorithm):
    detect = Detector(algorithm=algorithm, scales=(1, 1.5), size=(32, 24))
    for shape in (1, 1), (2, 900), (7, 5):
        image = np.ascontiguousarray(np.resize(IMAGE, (*shape, 3)))
        heat = detect(image).resized()
        assert (heat.shape, heat.dtype) == (shape, np.float32)
        assert 0 <= heat.min() <= heat.max() <= 1
    for color in 0, 255, (31, 200, 77):
        result = detect(np.full((511, 681, 3), color, np.uint8))
        assert not result.grid.any()
        assert (result.strength, result.confidence, result.peaks(), result.regions()) == (
            0,
            0,
            [],
            [],
        )
    result = detect(IMAGE)
    assert (result.grid.min(), result.grid.max(), result.grid.shape) == (0, 1, (24, 32))
    assert detect(np.rot90(IMAGE)).grid.shape == (32, 24)


def test_every_kind_of_picture_gives_the_same_map(tmp_path):
    expected = quatsal.saliency(IMAGE)
    cv2.imwrite(str(tmp_path / "a.png"), IMAGE)
    alpha = np.full((*IMAGE.shape[:2], 1), np.nan)
    for picture, order in [
        (IMAGE[..., ::-1].copy(), "rgb"),
        (IMAGE.astype(np.uint16) * 257, "bgr"),
        ((IMAGE.astype(np.uint16) * 257).astype(">u2"), "bgr"),
        (IMAGE.astype(np.float32) / 255, "bgr"),
        (np.dstack([IMAGE / 255, alpha]), "bgr"),
        (tmp_path / "a.png", "rgb"),
        (str(tmp_path / "a.png"), "bgr"),
        (Image.fromarray(IMAGE[..., ::-1]), "bgr"),
    ]:
        np.testing.assert_allclose(quatsal.saliency(picture, order=order), expected, atol=1e-3)
    grey = IMAGE[..., 0]
    np.testing.assert_allclose(
        quatsal.saliency(grey), quatsal.saliency(np.dstack([grey] * 3)), atol=1e-4
    )


def test_8k():
    image = np.full((4320, 7680, 3), 90, np.uint8)
    image[1000:1300, 6000:6300] = 20, 20, 230
    result = Detector()(image)
    assert result.peaks(1)[0][:2] == pytest.approx((6150, 1150), abs=150)
    assert result.resized().shape == (4320, 7680)


def spoiled(value, where=(479, 639, 2)):
    image = IMAGE.astype(np.float32) / 255
    image[where] = value
    return image


@pytest.mark.parametrize(
    ("picture", "words"),
    [
        (spoiled(np.nan), "NaN"),
        (spoiled(np.nan, (3, 0, 0)), "NaN"),
        (spoiled(np.inf), "from 0 to 1"),
        (spoiled(1.5, (205, 300, 1)), "from 0 to 1"),
        (spoiled(-0.2), "from 0 to 1"),
        (IMAGE.astype(float), "from 0 to 1"),
        (IMAGE.astype(int), "uint8, uint16 or floats"),
        (np.zeros((3, 48, 64), np.uint8), "height, width"),
        (np.zeros(5, np.uint8), "height, width"),
        (np.zeros((0, 5, 3), np.uint8), "from 1x1"),
        (np.broadcast_to(np.uint8(0), (20000, 20000)), "150 megapixels"),
        (None, "not None"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_pictures_and_settings_leave_the_detector_as_it_was(picture, words):
    tried, untouched = Detector(), Detector()
    for frame, time in MOVING[:-1]:
        tried(frame, time=time), untouched(frame, time=time)
    with pytest.raises(ImageError, match=words):
        tried(picture, time=5)
    with pytest.raises(SettingsError):
        tried.configure(algorithm="sr", weights=(-1, 1, 1))
    with pytest.raises(SettingsError, match="finite"):
        tried(IMAGE, time=np.nan)
    with pytest.raises(SettingsError, match="invertible"):
        tried(IMAGE, time=5, pose=np.zeros((3, 3)))
    assert (tried(*MOVING[-1]).grid == untouched(*MOVING[-1]).grid).all()


def test_configure_takes_effect_on_the_next_frame_and_results_are_the_callers():
    detect = Detector()
    first = detect(IMAGE)
    kept = first.grid.copy()
    detect.configure(color_space="lab")
    assert (detect(IMAGE).grid == Detector(Settings(color_space="lab"))(IMAGE).grid).all()
    detect(IMAGE[::-1])
    assert (first.grid == kept).all()
    assert repr(detect) == "Detector(color_space='lab')"


def test_a_pickled_detector_carries_on_its_stream():
    original = Detector(algorithm="eigenpqft", order="rgb", stabilize=True)
    for frame, time in MOVING[:-1]:
        original(frame, time=time)
    copied = pickle.loads(pickle.dumps(original))(*MOVING[-1])
    assert copied.motion.any()
    np.testing.assert_allclose(copied.grid, original(*MOVING[-1]).grid, atol=1e-5)


def test_the_one_call_form_plans_once_per_thread_and_is_safe_in_threads(monkeypatch):
    images = [displays.texture(seed, 160, 120) for seed in range(4)]
    expected = [Detector(algorithm="eigensr")(image).resized() for image in images]
    plans = []
    monkeypatch.setattr(detector, "Pipeline", lambda *a: plans.append(a) or pipeline.Pipeline(*a))
    with ThreadPoolExecutor(4) as pool:
        maps = list(
            pool.map(lambda image: quatsal.saliency(image, algorithm="eigensr"), images * 50)
        )
    np.testing.assert_allclose(maps, expected * 50, atol=1e-4)
    assert 1 <= len(plans) <= 4


def test_the_library_loads_no_qt():
    code = "import quatsal, sys; [getattr(quatsal, n) for n in dir(quatsal)]; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert "quatsal.detector" in loaded
    assert "PyQt" not in loaded


@pytest.mark.parametrize("module", [quatsal, detector, still])
def test_docstring_examples(module):
    outcome = doctest.testmod(module)
    assert outcome.attempted
    assert not outcome.failed
