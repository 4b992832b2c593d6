import json

import cv2


def test_json_has_a_row_for_each_colour_space_and_size(run):
    status, out, _ = run(
        "bench",
        "--algorithm",
        "dct",
        "--resolution",
        "64x48",
        "--resolution",
        "90x120",
        "--frames",
        5,
        "--json",
    )
    rows = [row for row in json.loads(out) if row["settings"]]
    assert status == 0
    assert [(row["settings"]["color_space"], row["resolution"]) for row in rows] == [
        (space, size) for size in ([64, 48], [90, 120]) for space in ("yuv", "lab", "icopp", "rgb")
    ]
    assert all(0 < row["median_ms"] <= row["p99_ms"] for row in rows)


def test_the_table_has_the_peer_or_says_how_to_get_it(run):
    _, out, err = run("bench", "--color-space", "yuv", "--resolution", "64x48", "--frames", 5)
    names = [line.split()[0] for line in out.splitlines()[2:]]
    assert names[:7] == ["qdct", "eigenpqft", "eigensr", "pqft", "dct", "pft", "sr"]
    assert "OpenCV" in names if hasattr(cv2, "saliency") else "opencv-contrib" in err


def test_paced_waits_a_frames_time_before_each_timed_call(run, monkeypatch):
    waits = []
    monkeypatch.setattr("quatsal_app.bench.timing.sleep", waits.append)
    _, out, _ = run("bench", "--paced", "--resolution", "64x48", "--frames", 4, "--json")
    rows = json.loads(out)
    assert [row["name"] for row in rows if row["settings"]] == ["qdct yuv"]
    assert waits.count(1 / 30) == 4 * len(rows)
