import subprocess
import sys

import numpy as np
import pytest

from quatsal.analysis.areas import Area, as_areas, load_areas, parse_area, save_areas
from quatsal.errors import SettingsError


def test_areas_come_back_from_a_file_as_they_were_saved(tmp_path):
    areas = {
        'the "Größe" [x].y': Area(np.array([40, 20, 200, 90])),
        "price": Area((0.5, 1, 2, 3), start=2, end=5.5),
    }
    save_areas(areas, tmp_path / "a.toml")
    assert list(load_areas(tmp_path / "a.toml").items()) == list(areas.items())


def test_a_typed_file_may_give_bare_boxes(tmp_path):
    text = "logo = [1, 2, 3, 4]\r\n[price]\r\nBox = [5, 6, 7, 8]\r\nend = 3\r\n"
    (tmp_path / "a.toml").write_bytes(text.encode("utf-8-sig"))
    expected = {"logo": Area((1, 2, 3, 4)), "price": Area((5, 6, 7, 8), end=3)}
    assert load_areas(tmp_path / "a.toml") == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("logo = [1, 2, 3]", "'logo': a box is four numbers"),
        ("logo = [1, 2, 3, nan]", "four numbers"),
        ("logo = [1, 2, 0, 4]", "above 0"),
        ("[logo]\nbox = [1, 2, 3, 4]\nstop = 3", "'stop'"),
        ("[logo]\nbox = [1, 2, 3, 4]\nstart = 3\nend = 2", "end after it starts"),
        ("[logo]\nbox = [1, 2, 3, 4]\nstart = '0:03'", "seconds"),
        ("logo = 1, 2, 3, 4", "not valid TOML"),
    ],
)
def test_a_malformed_file_is_named_with_the_cause(tmp_path, text, cause):
    (tmp_path / "a.toml").write_text(text)
    with pytest.raises(SettingsError, match=rf"a\.toml: .*{cause}"):
        load_areas(tmp_path / "a.toml")


def test_a_flag_gives_a_name_a_box_and_a_span():
    assert parse_area("a=b=1, 2,3,4@1.5-") == {"a=b": Area((1, 2, 3, 4), start=1.5)}
    assert parse_area("me@x=-1,2,3,4@-2") == {"me@x": Area((-1, 2, 3, 4), end=2)}
    for wrong in ("1,2,3,4", "a=1,2,3,x", "a=1,2,3,4@5"):
        with pytest.raises(SettingsError, match="NAME=X,Y,W,H"):
            parse_area(wrong)


def test_a_span_holds_its_start_but_not_its_end():
    area = as_areas({"a": {"box": (0, 0, 1, 1), "start": 1, "end": 2}})["a"]
    assert [area.counts_at(time) for time in (0.9, 1, 2, None)] == [False, True, False, True]


def test_areas_load_without_numba():
    code = "import sys, quatsal.analysis.areas; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
