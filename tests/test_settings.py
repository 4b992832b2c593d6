import numpy as np
import pytest

from quatsal import Detector, Settings, presets
from quatsal.errors import SettingsError
from quatsal.settings import as_text

UNUSUAL = Settings(
    algorithm="eigensr",
    color_space="lab",
    weights=(0.1, 1e-7, 3),
    motion=0,
    axis=(-1, 0, 2.5),
    scales=(1, 1.2),
    sigma=0.05,
    size=(80, 45),
    stabilize=True,
    transform="qwt",
    mode="observer",
    center_bias=True,
)
# Users keep files like this one, so it must open unchanged in every release.
STORED = """
algorithm = "eigensr"
color_space = "lab"
weights = [0.1, 1e-07, 3.0]
motion = 0.0
axis = [-1.0, 0.0, 2.5]
scales = [1.0, 1.2]
sigma = 0.05
size = [80, 45]
stabilize = true
transform = "qwt"
mode = "observer"
center_bias = true
"""


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"algorithm": "qdtc"}, "qdct, eigenpqft"),
        ({"color_space": "hsv"}, "yuv, lab, icopp, rgb"),
        ({"weights": (1, -1, 1)}, "0 or more"),
        ({"weights": (1, 1)}, "three numbers"),
        ({"weights": (1, np.nan, 1)}, "three numbers"),
        ({"weights": (0, 0, 0), "motion": 0}, "at least one"),
        ({"motion": -1}, "0 or more"),
        ({"axis": (0, 0, 0)}, "not all zero"),
        ({"scales": ()}, "1 to 8 numbers"),
        ({"sigma": 2.5}, "from 0 to 1"),
        ({"size": (64.5, 48)}, "whole numbers"),
        ({"size": (0, 48)}, "from 1 to 1024"),
        ({"size": (1000, 48), "scales": (1, 2)}, "at most 1024"),
        ({"stabilize": "maybe"}, "true or false"),
        ({"colour": "lab"}, "'colour'.*color_space"),
        ({"order": "grb"}, "bgr, rgb"),
    ],
    ids=str,
)
def test_a_bad_setting_says_what_is_allowed(changes, words):
    with pytest.raises(SettingsError, match=words):
        Detector(**changes)


def test_weights_follow_the_colour_space_until_given():
    assert Settings().replace(color_space="icopp").channel_weights == (0.8, 1, 1)
    assert Settings(weights="equal").replace(color_space="icopp").channel_weights == (1, 1, 1)


@pytest.mark.parametrize("settings", [Settings(), UNUSUAL])
def test_settings_survive_text_and_files(settings, tmp_path):
    assert (
        Settings(**{name: as_text(value) for name, value in settings.as_dict().items()}) == settings
    )
    presets.save_preset(settings, tmp_path / "a.toml")
    assert presets.load_preset(tmp_path / "a.toml") == settings
    assert [file.name for file in tmp_path.iterdir()] == ["a.toml"]


@pytest.mark.parametrize(
    "text",
    [STORED, "\ufeff" + STORED.replace("\n", "\r\n"), STORED.upper(), STORED.replace("_", "-")],
    ids=["plain", "windows", "capitals", "hyphens"],
)
def test_presets_as_people_save_them(text, tmp_path):
    (tmp_path / "a.toml").write_bytes(text.encode())
    assert presets.load_preset(tmp_path / "a.toml") == UNUSUAL


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"sigmma = 0.1", "'sigmma'"),
        (b"algorithm = qdct", "line 1"),
        (b"sigma = 9", "sigma must be"),
        (b"sigma = true", "sigma must be"),
        (b"color_space = 'lab'\ncolor-space = 'rgb'", "twice"),
        (STORED.encode("utf-16"), "UTF-8"),
        (b" " * 70_000, "64 KiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_preset_is_named_with_its_fault(content, words, tmp_path):
    (tmp_path / "a.toml").write_bytes(content)
    with pytest.raises(SettingsError, match=f"a.toml: .*{words}"):
        presets.load_preset(tmp_path / "a.toml")


def test_a_preset_keeps_the_stabilize_that_it_names_and_otherwise_has_it_on():
    assert not presets.loads(STORED.replace("stabilize = true", "stabilize = false")).stabilize
    assert presets.loads(STORED.replace("stabilize = true", "")).stabilize
    assert not presets.loads(presets.dumps(Settings(stabilize=False))).stabilize
