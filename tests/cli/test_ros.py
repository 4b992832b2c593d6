import sys


def test_without_rclpy_it_says_how_to_get_it(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "rclpy", None)
    status, _, error = run("ros", "--ros-args", "-p", "fov:=70")
    assert status == 1
    assert "setup.bash" in error
    assert error.count("\n") == 1
