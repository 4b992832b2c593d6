import csv
import io
import json
from html.parser import HTMLParser

import numpy as np
import pytest
from PIL import Image

from quatsal import Detector, QuatsalError, open_source
from quatsal.analysis.analyzing import analyze
from quatsal.result.shares import attention
from rigs.clips import spot, write_video

LEFT, RIGHT = (16, 48, 48, 48), (126, 48, 48, 48)
AREAS = {"left": LEFT, "right": RIGHT}
FLAGS = ("--area", "left=16,48,48,48", "--area", "right=126,48,48,48", "--algorithm", "qdct")


def scene(seed, x):
    """A red square on a faint pattern of its own, so that a change of scene is a cut."""
    ground = np.random.default_rng(seed).integers(0, 14, (3, 4, 1)) + 40 + 130 * seed
    image = np.array(Image.fromarray(ground.repeat(3, 2).astype(np.uint8)).resize((192, 144)))
    image[66:78, x - 6 : x + 6] = 30, 30, 230
    return image


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    write_video(folder / "ad.mp4", [scene(0, 40)] * 10 + [scene(1, 150)] * 20)
    Image.fromarray(spot(40, 72)[..., ::-1]).save(folder / "poster.png")
    return folder


def test_each_shot_gives_its_attention_to_its_own_square(folder):
    found = analyze(folder / "ad.mp4", AREAS, algorithm="qdct")
    assert [(shot["start"], shot["end"]) for shot in found["shots"]] == [(0, 1), (1, 3)]
    first, second = (shot["areas"] for shot in found["shots"])
    assert first["left"]["share"] > 3 * first["right"]["share"]
    assert second["right"]["share"] > 3 * second["left"]["share"]
    left, right = found["areas"].values()
    assert (left["top_first"], left["top_seconds"]) == (0, 1)
    assert (right["top_first"], right["top_seconds"]) == (1, 2)
    assert (first["right"]["top_first"], right["top_share"]) == (None, 0.6667)
    mean = (first["left"]["share"] + 2 * second["left"]["share"]) / 3
    assert left["share"] == pytest.approx(mean, abs=2e-4)
    assert left["lift"] == pytest.approx(left["share"] * 12, abs=0.01)
    for shot, x in zip(found["shots"], (40, 150), strict=True):
        box = shot["regions"][0]["box"]
        assert box[0] < x < box[0] + box[2] < box[0] + 64


def test_a_share_is_the_mean_over_its_span_by_how_long_frames_are_shown(tmp_path):
    times = [0, 0.1, 0.2, 0.8, 0.9, 1.0]
    write_video(tmp_path / "a.mkv", [spot(x, 72) for x in (40, 40, 90, 60, 40, 40)], times=times)
    with open_source(tmp_path / "a.mkv") as source:
        detector = Detector()
        shares = [attention(detector(f.picture, f.time))[:, :21].sum() for f in source]
    areas = {"a": {"box": (0, 0, 63, 144), "start": 0.1, "end": 0.9}}
    found = analyze(tmp_path / "a.mkv", areas, algorithm="qdct")["areas"]["a"]
    assert found["share"] == pytest.approx(np.average(shares[1:4], weights=(1, 6, 1)), abs=1e-4)


def test_a_blank_picture_has_no_regions_and_shares_by_size():
    found = analyze(np.full((144, 192, 3), 90, np.uint8), AREAS)
    assert (found["algorithm"], found["shots"][0]["regions"]) == ("gaze", [])
    assert [found["areas"]["left"][key] for key in ("share", "lift", "top_share")] == [0.0833, 1, 0]


def test_json_csv_and_the_table_agree_with_python(run, folder):
    expected = analyze(folder, AREAS, algorithm="qdct")
    assert [each["duration"] for each in expected] == [None, 3]
    assert json.loads(run("analyze", folder, *FLAGS, "--json")[1]) == expected
    rows = list(csv.DictReader(io.StringIO(run("analyze", folder, *FLAGS, "--csv")[1])))
    assert [row["shot"] for row in rows] == ["", "", "", "", "1", "1", "2", "2"]
    assert float(rows[-1]["share"]) == expected[1]["shots"][1]["areas"]["right"]["share"]
    status, output, errors = run("analyze", folder, *FLAGS)
    assert (status, errors) == (0, "")
    assert "Shot 2, 1.00 to 3.00 s" in output
    assert f"{expected[0]['areas']['left']['share']:.1%}" in output
    assert "region 1" in run("analyze", folder, "--algorithm", "qdct", "--csv")[1]


def test_the_report_is_self_contained_and_names_stay_text(run, folder, tmp_path):
    name = '=1+1"><script>漢'
    flags = ("analyze", folder, *FLAGS, "--area", f"{name}=0,0,9,9@2-", "--report", tmp_path)
    assert f"\"'{name[:4]}" in run(*flags, "--csv")[1]
    page, tags = (tmp_path / "index.html").read_text("utf-8"), []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(page)
    assert not {"script", "link"} & {tag for tag, _ in tags}
    assert "&lt;script&gt;漢" in page
    assert str(folder) not in page
    assert [each["src"][:15] for tag, each in tags if tag == "img"] == ["data:image/jpeg"] * 3
    assert [tag for tag, _ in tags].count("polyline") == 3
    assert "--overwrite" in run(*flags)[2]
    assert run(*flags, "--overwrite", tmp_path / "gone.png")[0] == 1
    assert (tmp_path / "index.html").read_text("utf-8") == page


@pytest.mark.parametrize(
    ("area", "status", "message"),
    [
        ("logo=200,0,9,9", 1, "ad.mp4: area 'logo' (200,0,9,9) lies outside the 192x144 picture"),
        ("logo=190,0,9,9", 0, "'logo' (190,0,9,9) is partly outside"),
        ("logo=0.1,0.1,0.3,0.3", 1, "give it in pixels"),
        ("logo=0,0,9,9@5-", 1, "'logo' is timed outside its 0 to 3 s"),
        ("left=0,0,9,9", 2, "'left' is given twice"),
        ("logo", 2, "NAME=X,Y,W,H"),
    ],
)
def test_a_wrong_area_is_named_in_one_line(run, folder, area, status, message):
    found, _, errors = run("analyze", folder / "ad.mp4", *FLAGS, "--area", area)
    assert (found, errors.count("\n")) == (status, 1)
    assert message in errors


def test_python_raises_where_the_command_fails(folder):
    with pytest.raises(QuatsalError, match=r"'a' .* lies outside"):
        analyze(folder / "poster.png", {"a": (200, 0, 9, 9)}, algorithm="qdct")
    with pytest.raises(QuatsalError, match=r"gone\.png: no such file"):
        analyze([folder / "poster.png", folder / "gone.png"])
    with pytest.raises(QuatsalError, match="needs a duration"):
        analyze("demo")
