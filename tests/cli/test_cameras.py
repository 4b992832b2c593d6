import json

from quatsal.media.sources.cameras.modes import Mode
from rigs.webcam import attached


def test_cameras_are_listed_for_people_and_for_programs(run):
    with attached() as camera:
        camera.modes = [
            Mode(*mode, "mjpeg") for mode in [(48, 32, 30), (96, 64, 7.5), (96, 64, 30)]
        ]
        status, text, _ = run("cameras")
        [listed] = json.loads(run("cameras", "--json")[1])
        camera.plugged = False
        assert run("cameras")[1].startswith("No cameras found")
    assert (status, camera.grabbed) == (0, 0)
    assert text.startswith(" 0  Desk & Co")
    assert text.splitlines()[1:] == [
        "    opens in 96x64 at 30 fps",
        "       96x64    30, 7.5 fps",
        "       48x32    30 fps",
    ]
    assert listed.keys() == {"index", "name", "device", "modes", "default", "problem"}
    assert listed["modes"][1] == {"width": 96, "height": 64, "rate": 7.5, "format": "mjpeg"}
