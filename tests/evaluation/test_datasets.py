import numpy as np
import pytest
from PIL import Image
from scipy.io import savemat

from quatsal.errors import SettingsError
from quatsal.evaluation import load_dataset
from quatsal.evaluation.data.samples import DatasetError
from tests.evaluation.studies import picture


@pytest.mark.parametrize(
    ("folder", "name", "images", "degree", "first"),
    [
        ("osie", "OSIE", 700, 24, ("1001.jpg", 394.5, 264.7)),
        ("crowd", "crowd", 500, None, ("001.jpg", 238.9, 227.3)),
        ("kootstra", "Kootstra", 3, 35, ("images/nature_03.png", 476.7, 311.5)),
        ("siena12", "siena12", 12, None, ("moon.jpg", 511, 391)),
    ],
)
def test_published_sets(data, folder, name, images, degree, first):
    dataset = load_dataset(data / "gaze" / folder)
    assert (dataset.name, len(dataset.samples), dataset.pixels_per_degree) == (name, images, degree)
    (sample,) = (sample for sample in dataset.samples if sample.name == first[0])
    assert sample.points[0] == pytest.approx(first[1:])
    assert sample.subjects.max() > 10
    assert len(dataset.missing_images) == (97 if name == "Kootstra" else 0)


def test_toronto_is_found_inside_its_archive(tmp_path):
    folder = tmp_path / "eyetrackingdata" / "fixdens"
    white = np.empty((1, 2), object)
    for index in range(2):
        picture(folder / "Original Image Set" / f"{index + 1}.jpg")
        white[0, index] = np.zeros((30, 40), np.uint8)
        white[0, index][5 + index, 33] = 1
    savemat(folder / "origfixdata.mat", {"white": white})
    dataset = load_dataset(tmp_path)
    assert [sample.points.tolist() for sample in dataset.samples] == [[[33, 5]], [[33, 6]]]
    with pytest.raises(SettingsError, match="which fixation came first"):
        load_dataset(tmp_path, drop_first=True)


@pytest.mark.parametrize("depth", [1, 2])  # Windows unpacks an archive into a folder of its name
def test_mit1003_as_judd_gives_it(tmp_path, depth):
    maps, stimuli = (tmp_path / (name * depth) for name in ("ALLFIXATIONMAPS/", "ALLSTIMULI/"))
    maps.mkdir(parents=True)
    for name, size in (("wide", (64, 40)), ("tall.v2", (40, 64))):
        picture(stimuli / f"{name}.jpeg", size)
        marks = np.zeros(size[::-1], np.uint8)
        marks[[3, 20], [30, 11]] = 255
        Image.fromarray(marks).save(maps / f"{name}_fixPts.jpg")
        picture(maps / f"{name}_fixMap.jpg", size)
    dataset = load_dataset(tmp_path)
    assert (dataset.name, dataset.pixels_per_degree) == ("MIT1003", 35)
    assert [sample.size for sample in dataset.samples] == [(40, 64), (64, 40)]
    assert all(sample.points.tolist() == [[30, 3], [11, 20]] for sample in dataset.samples)


@pytest.mark.parametrize(("folder", "stem"), [("MIT1003", "a"), ("renamed", "i1000274881")])
def test_mit1003_from_fixatons_loses_the_central_fixation(tmp_path, folder, stem):
    root = tmp_path / folder
    picture(root / "STIMULI" / f"{stem}.jpeg")
    (paths := root / "SCANPATHS" / stem).mkdir(parents=True)
    (paths / "ab").write_text("20 15 0 0.2\n3 4 0.3 0.5\n90 4 0.6 0.9\n")
    (paths / "cd").write_text("20 15 0 0.2\n")
    (paths / "ef").write_text("")
    dataset = load_dataset(root)
    assert dataset.samples[0].points.tolist() == [[2, 3]]
    assert dataset.fixations_left_out == {"at the start of a viewing": 2, "outside the picture": 1}
    assert load_dataset(root, drop_first=False).fixations == 3


def test_an_unknown_layout_lists_the_known_ones(tmp_path):
    with pytest.raises(DatasetError, match=r"Toronto.*MIT1003.*FixaTons.*Kootstra.*OSIE.*CSV"):
        load_dataset(tmp_path)


@pytest.mark.parametrize("content", [b"", b"MATLAB 5.0 MAT-file" + bytes(300)])
def test_a_damaged_file_is_named(tmp_path, content):
    (tmp_path / "origfixdata.mat").write_bytes(content)
    with pytest.raises(DatasetError, match=r"origfixdata\.mat: not readable as Toronto"):
        load_dataset(tmp_path)


def test_a_folder_of_several_sets_is_refused(tmp_path):
    for marker in ("a/SCANPATHS", "b/ALLFIXATIONMAPS"):
        (tmp_path / marker).mkdir(parents=True)
    with pytest.raises(DatasetError, match="several data sets"):
        load_dataset(tmp_path)
