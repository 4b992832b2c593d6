import re
import subprocess
import sys

import pytest

from rigs.clips import spot, write_video


def test_dask_spreads_a_folder_of_videos(tmp_path, request):
    places = {"a.mp4": (40, 100), "b.MKV": (150, 30)}
    for name, place in places.items():
        write_video(tmp_path / name, [spot(*place)] * 5)
    example = request.config.rootpath / "examples" / "dask_folder.py"
    printed = subprocess.check_output([sys.executable, example, tmp_path], text=True)
    found = {
        name: (int(x), int(y)) for name, x, y in re.findall(r"(\S+): \((\d+), (\d+)\)", printed)
    }
    assert found == {name: pytest.approx(place, abs=8) for name, place in places.items()}
