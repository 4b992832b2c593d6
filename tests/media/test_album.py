import doctest
import itertools
import threading

import cv2
import numpy as np
import pytest

from quatsal import Detector
from quatsal.errors import ImageError, QuatsalError, SettingsError
from quatsal.media import album
from quatsal.media.album import detect_all
from quatsal.parallel import in_order
from tests import displays

STACK = np.stack([np.roll(displays.texture(0, 160, 120), 3 * k, 1) for k in range(40)])
GRIDS = [Detector(algorithm="sr", order="rgb")(picture).grid for picture in STACK]


def refilled():
    buffer = STACK[0].copy()
    for picture in STACK:
        buffer[:] = picture
        yield buffer


@pytest.mark.parametrize("jobs", [None, 1, 3])
def test_a_stack_a_list_and_a_generator_give_each_pictures_result_in_order(jobs):
    for pictures in STACK, list(STACK), refilled():
        results = detect_all(pictures, algorithm="sr", order="rgb", jobs=jobs)
        np.testing.assert_allclose([result.grid for result in results], GRIDS, atol=1e-4)
    assert len(list(detect_all(STACK[..., 0], jobs=jobs))) == 40
    assert list(detect_all([], jobs=jobs)) == []


def test_a_folder_names_its_files_and_a_bad_one_is_raised_in_turn_or_told(tmp_path):
    files = [tmp_path / f"{number}.png" for number in range(12)]
    for file, picture in zip(files, STACK, strict=False):
        cv2.imwrite(str(file), picture[..., ::-1])
    files[10].write_bytes(b"")
    for pictures in tmp_path, f"{tmp_path}/*.png", iter(files):
        errors = []
        results = list(detect_all(pictures, algorithm="sr", on_error=errors.append))
        assert [result.path for result in results] == files[:10] + files[11:]
        assert [str(error) for error in errors] == [f"{files[10]}: the file is empty"]
        np.testing.assert_allclose(results[-1].grid, GRIDS[11], atol=1e-4)
    for pictures in tmp_path, [*STACK[:10], None], iter([*STACK[:10], None]):
        results = detect_all(pictures, jobs=2)
        assert len(list(itertools.islice(results, 10))) == 10
        with pytest.raises(ImageError):
            next(results)


def test_wrong_use_is_refused_at_the_call(tmp_path):
    for one in STACK[0], STACK[0, ..., 0], None:
        with pytest.raises(ImageError, match="many pictures"):
            detect_all(one)
    for options in {"jobs": 0}, {"algorithm": "x"}:
        with pytest.raises(SettingsError):
            detect_all(STACK, **options)
    with pytest.raises(QuatsalError, match="no images"):
        detect_all(tmp_path)


def test_work_runs_side_by_side_and_only_a_little_ahead():
    pair, numbers = threading.Barrier(2, timeout=20), itertools.count()

    def work(number):
        if number < 2:
            pair.wait()
        return -number

    results = in_order(work, numbers, 2)
    assert list(itertools.islice(results, 100)) == [-number for number in range(100)]
    results.close()
    assert next(numbers) <= 110


def test_the_docstring_example():
    outcome = doctest.testmod(album)
    assert (outcome.attempted, outcome.failed) == (2, 0)
