import itertools

import cv2
import numpy as np
import pytest

import quatsal
from quatsal.errors import SettingsError
from quatsal.framing.aspect import Aspect
from quatsal.framing.best_box import best_box
from quatsal.framing.faces import grazes_a_head
from tests.framing.scenes import seen

HEADS = {
    "1025": (192, 59, 165, 223),
    "1041": (0, 69, 256, 262),
    "1113": (461, 165, 108, 128),
    "1297": (377, 21, 175, 189),
    "1385": (189, 10, 180, 255),
    "1433": (271, 25, 166, 186),
    "1505": (114, 100, 138, 188),
    "1513": (213, 26, 153, 180),
}
"""The first held-out OSIE photographs with one large head, model-labelled by OWL-ViT."""


@pytest.mark.parametrize(
    ("text", "ratio", "pixels"),
    [
        ("9:16", 9 / 16, None),
        (" 16 x 9 ", 16 / 9, None),
        ("32x9", 32 / 9, None),
        ("4/5", 0.8, None),
        ("1,91:1", 1.91, None),
        ("2.39", 2.39, None),
        (1, 1, None),
        (0.5, 0.5, None),
        ((1200, 630), 1200 / 630, None),
        ("1080x1920", 9 / 16, (1080, 1920)),
    ],
)
def test_aspects_as_people_type_them(text, ratio, pixels):
    assert Aspect.of(text) == Aspect(ratio, 1, pixels)


@pytest.mark.parametrize(
    "text", ["", "wide", "0:1", "1:0", "-1:2", "9,16", "1:2:3", "100:1", "9000x9000", float("nan")]
)
def test_impossible_aspects(text):
    with pytest.raises(SettingsError):
        Aspect.of(text)


def test_the_box_has_the_shape_and_lies_inside_any_picture():
    random = np.random.default_rng(0)
    for _ in range(30):
        width, height = np.exp(random.uniform(0, 6.5, 2)).astype(int)
        ratio, zoom = np.exp(random.uniform(-2, 2)), random.choice([1, 2.5])
        image = random.integers(256, size=(height, width, 3), dtype=np.uint8)
        x, y, across, down = quatsal.crop(image, ratio, zoom=zoom, algorithm="qdct")
        assert 0 <= x < x + across <= width
        assert 0 <= y < y + down <= height
        assert across == pytest.approx(min(width, height * ratio) / zoom, abs=1)
        assert down == pytest.approx(min(height, width / ratio) / zoom, abs=1)


def test_two_subjects_that_fit_are_both_kept():
    x, _, width, _ = best_box(seen([(600, 300, 1), (1100, 300, 0.6)]), Aspect(1))
    assert x + 50 < 600
    assert x + width - 50 > 1100


@pytest.mark.parametrize("place", range(300, 560, 40))
def test_a_face_is_not_cut_through_for_the_sake_of_a_crowd(place):
    crowd = [(x, y, 0.6) for x in (950, 1100) for y in (150, 350, 550)]
    x, _, _, _ = best_box(seen([(place, 300, 1), *crowd]), Aspect(1))
    assert abs(x - place) > 60


@pytest.mark.parametrize("bars", [0, 100])
def test_heads_in_photographs_are_not_cut(data, bars):
    shown = []
    for name, (x, y, across, down) in HEADS.items():
        picture = cv2.imread(str(data / "gaze" / "osie" / "stimuli" / f"{name}.jpg"))
        picture = np.pad(picture, ((0, 0), (bars, bars), (0, 0)))
        for aspect in "16:9", "9:16":
            left, top, width, height = quatsal.crop(picture, aspect)
            inside = np.zeros(picture.shape[:2], bool)
            inside[top : top + height, left : left + width] = True
            shown.append(inside[y : y + down, x + bars : x + bars + across].mean())
    assert not [share for share in shown if 0 < share < 0.93]
    assert np.mean(shown) > 0.85


def test_the_top_of_a_head_is_kept_though_more_is_looked_at_below():
    blobs, head = [(640, 200, 0.5), (640, 520, 1), (400, 500, 1)], (560, 45, 160, 210)
    assert best_box(seen(blobs), Aspect(2.39))[1] > 45
    assert best_box(seen(blobs, heads=[head]), Aspect(2.39))[1] <= 45


def test_of_two_heads_that_touch_and_cannot_both_be_whole_one_is():
    heads = (400, 150, 240, 300), (680, 150, 240, 300)
    result = seen([(560, 330, 1), (760, 330, 0.9)], heads=heads)
    result._faces[10:30, 32:34] = 0.5
    x, _, width, _ = best_box(result, Aspect.of("9:16"))
    assert x <= 400
    assert x + width >= 640


@pytest.mark.parametrize(
    ("box", "grazes"),
    [
        ((0, 0, 720, 720), False),  # It lies against the picture's own edge.
        ((100, 0, 720, 720), True),
        ((210, 0, 720, 720), True),
        ((300, 0, 720, 720), False),
        ((0, 200, 1280, 400), True),
        ((400, 200, 400, 400), False),
    ],
)
def test_an_edge_by_a_head_is_noticed(box, grazes):
    assert grazes_a_head(seen([(100, 200, 1)], heads=[(0, 90, 200, 240)]), box) == grazes


def test_a_glance_is_trusted_only_where_no_head_is_grazed(data):
    settled = []
    for name, aspect in itertools.product(HEADS, map(Aspect.of, ("1:1", "9:16", "3:1"))):
        path = data / "gaze" / "osie" / "stimuli" / f"{name}.jpg"
        glance, full = (quatsal.Detector(algorithm="gaze", scales=k)(path) for k in (0.5625, 1))
        settled.append(not grazes_a_head(glance, best_box(glance, aspect)))
        assert quatsal.crop(path, aspect.ratio) == best_box(glance if settled[-1] else full, aspect)
    assert 0 < sum(settled) < len(settled)


def test_a_blank_picture_is_cropped_in_the_middle():
    assert quatsal.crop(np.full((300, 500), 90, np.uint8), "1:1") == (100, 0, 300, 300)


def test_a_thing_at_the_edge_is_kept_by_default():
    image = np.full((640, 480, 3), 128, np.uint8)
    image[590:620, 100:130] = 0, 0, 255
    assert quatsal.crop(image, "1:1") == (0, 160, 480, 480)
