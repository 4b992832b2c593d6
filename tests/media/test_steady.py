import numpy as np
import pytest

from quatsal import Detector
from quatsal.media.steady import Steady
from rigs.clips import spot


def raw_and_steady(pictures):
    detector, steady = Detector(), Steady()
    results = [detector(picture, index / 30) for index, picture in enumerate(pictures)]
    steadied = [steady(result, index / 30) for index, result in enumerate(results)]
    return (np.array([result.grid for result in run]) for run in (results, steadied))


def test_noise_on_a_still_scene_does_not_flicker():
    noise = np.random.default_rng(0).normal(0, 4, (40, 144, 192, 3))
    raw, steady = raw_and_steady((spot(60, 50) + noise).astype(np.uint8))
    assert np.abs(np.diff(steady, axis=0)).mean() < 0.15 * np.abs(np.diff(raw, axis=0)).mean()


@pytest.mark.parametrize("light", [1, 0.1])
@pytest.mark.parametrize("speed", [1, 4, 16])
def test_a_moving_object_leaves_no_trail(speed, light):
    pictures = [(spot(x, 70) * light).astype(np.uint8) for x in range(20, 170, speed)][:30]
    raw, steady = raw_and_steady(pictures)
    assert (steady - raw).max() < 0.15
    assert steady[raw > 0.8] == pytest.approx(raw[raw > 0.8], abs=0.05)


def test_new_settings_a_new_size_and_a_reset_show_at_once():
    steady, picture = Steady(), spot(60, 50)
    steady(Detector()(picture))
    for result in Detector(sigma=0.1)(picture), Detector(sigma=0.1)(picture.swapaxes(0, 1)):
        assert steady(result) is result
    steady.reset()
    assert steady(result) is result
