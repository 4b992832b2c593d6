import numpy as np
import pytest

from benchmarks import shares
from fitting.data import split
from quatsal import Detector, Settings
from quatsal.result.shares import calibration
from rigs.clips import spot

GAZE = Settings(algorithm="gaze")


def test_the_stated_error_is_the_real_one_and_beats_the_bare_map(data):
    detector, fit, found = Detector(GAZE), calibration(GAZE, False), []
    for seed, sample in enumerate(split("osie", held_out=True).samples):
        viewing = [(detector(sample.path), sample.relative.T)]
        found.append([shares.errors(viewing, each, seed).mean() for each in (fit, shares.RAW)])
    calibrated, bare = np.mean(found, axis=0)
    assert calibrated == pytest.approx(fit.error, abs=0.003)
    assert calibrated < bare


def test_no_error_is_claimed_for_settings_that_were_not_measured():
    for settings in (GAZE.replace(sigma=0.1), Settings(algorithm="itti")):
        assert calibration(settings, True).error is None


@pytest.mark.parametrize("time", [None, 0.0])
def test_a_lone_object_in_a_corner_gets_several_times_its_size(time):
    assert Detector(GAZE)(spot(24, 20), time).share((0, 0, 48, 36)) > 3 / 16


def test_black_bars_get_no_attention():
    framed = np.pad(spot(100, 60, (320, 180)), ((60, 60), (0, 0), (0, 0)))
    assert Detector()(framed).share((0, 0, 320, 50)) < 0.001
