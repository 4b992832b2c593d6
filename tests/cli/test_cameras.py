import json

from quatsal.media.sources import cameras


def test_cameras_are_listed_for_people_and_for_programs(run, monkeypatch):
    found = [cameras.CameraInfo(2, "Lens", "/dev/video2")]
    monkeypatch.setattr(cameras, "list_cameras", lambda: found)
    assert run("cameras") == (0, " 2  Lens (/dev/video2)\n", "")
    assert json.loads(run("cameras", "--json")[1]) == [vars(found[0])]
    found.clear()
    assert run("cameras")[1].startswith("No cameras found")
