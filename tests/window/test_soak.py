from benchmarks.soak import soak
from quatsal_app.qt.startup import application


def test_random_use_leaves_nothing_behind(qtbot, tmp_path):
    application()
    found = soak(tmp_path, 300)
    assert found["recordings"] > 0
    assert [found[name] for name in ("exceptions", "threads", "widgets", "unplayable")] == [0] * 4
