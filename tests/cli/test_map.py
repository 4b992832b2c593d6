import csv
import json
from pathlib import Path

import cv2
import numpy as np
import pytest

import quatsal
from quatsal.media.layout import Layout
from rigs.clips import spot, write_video


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for number in 2, 10, 11:
        save(f"photos/{number}.png", 10 * number)
    write_video("clip.mp4", [spot(30 + 10 * index, 70) for index in range(8)])


def save(name, x=50):
    Path(name).parent.mkdir(exist_ok=True)
    cv2.imencode(Path(name).suffix.lower(), spot(x, 40))[1].tofile(name)


def names(folder):
    return sorted(file.relative_to(folder).as_posix() for file in Path(folder).rglob("*.*"))


def table(name):
    with Path(name).open(newline="") as file:
        return list(csv.DictReader(file))


def test_one_photo_needs_no_output_name(run):
    assert run("map", "photos/2.png") == (0, "2-saliency.png: 1 frame\n", "")
    saved = cv2.imread("2-saliency.png", cv2.IMREAD_UNCHANGED)
    assert np.abs(saved - 255 * quatsal.saliency("photos/2.png")).max() <= 0.51


def test_npy_at_frame_and_at_grid_size(run):
    run("map", "photos/2.png", "-o", "full.npy")
    run("map", "photos", "-o", "grids", "--format", "npy", "--grid")
    result = quatsal.Detector()("photos/2.png")
    assert np.array_equal(np.load("full.npy"), result.resized())
    assert np.array_equal(np.load("grids/2.npy"), result.grid)


def test_a_picture_to_look_at(run):
    run("map", "photos/2.png", "-o", "seen.png", "--layout", "overlay")
    expected = quatsal.overlay("photos/2.png", quatsal.Detector()("photos/2.png"))
    assert np.array_equal(cv2.imread("seen.png"), expected)


def test_a_video_gives_what_the_library_gives(run):
    assert run("map", "clip.mp4", "-o", "a.npy", "-o", "a.csv", "-o", "a.jsonl", "--grid")[0] == 0
    detector = quatsal.Detector()
    with quatsal.open_source("clip.mp4") as source:
        results = [detector(frame.picture, frame.time) for frame in source]
    assert np.array_equal(np.load("a.npy"), [result.grid for result in results])
    lines = [json.loads(line) for line in Path("a.jsonl").read_text().splitlines()]
    for index, (row, line, result) in enumerate(zip(table("a.csv"), lines, results, strict=True)):
        assert float(row["time"]) == line["time"] == index / 10
        assert float(row["strength"]) == line["strength"] == round(result.strength, 3)
        assert (
            float(row["peak1_x"]) == line["peaks"][0]["x"] == pytest.approx(30 + 10 * index, abs=5)
        )
        assert (
            int(row["region1_width"]) == line["regions"][0]["width"] == result.regions()[0].box[2]
        )


def test_part_of_a_video_keeps_its_frame_numbers(run):
    _, output, _ = run(
        "map", "clip.mp4", "-o", "-", "-o", "maps", "--start", 0.25, "--duration", 0.2
    )
    assert [json.loads(line)["frame"] for line in output.splitlines()] == [3, 4]
    assert names("maps") == ["000003.png", "000004.png"]


@pytest.mark.parametrize("jobs", [1, 4])
def test_bad_inputs_are_reported_and_the_rest_finish_in_order(run, jobs):
    Path("photos/3.jpg").write_text("no picture")
    Path("bad.mp4").touch()
    inputs = "gone.png", "photos", "bad.mp4", "clip.mp4"
    status, _, error = run("map", *inputs, "-o", "out", "-o", "a.csv", "--jobs", jobs)
    assert status == 1
    assert [line.split(": ")[1] for line in error.splitlines()] == [
        "gone.png",
        "photos/3.jpg",
        "bad.mp4",
    ]
    assert names("out") == ["10.png", "11.png", "2.png", *(f"clip/00000{n}.png" for n in range(8))]
    assert [float(row["peak1_x"]) for row in table("a.csv")[:3]] == pytest.approx(
        [20, 100, 110], abs=3
    )


def test_two_inputs_never_share_an_output(run):
    inputs = "a/x.png", "a/x.jpg", "a/X.PNG", "a/x.jpg.png", "b/x.png", "a/y.png"
    for name in inputs:
        save(name)
    assert run("map", *inputs, "a/y.png", "-o", "out")[0] == 0
    assert len({name.lower() for name in names("out")}) == len(inputs)
    assert {"y.png", "b/x.png", "a/x.jpg.png"} < set(names("out"))


def test_a_rate_makes_a_folder_a_video(run):
    run("map", "photos", "--fps", 4, "-o", "a.csv", "-o", "a.npy", "--grid")
    assert [row["time"] for row in table("a.csv")] == ["0.0", "0.25", "0.5"]
    assert np.load("a.npy").shape == (3, 48, 64)


def test_a_files_name_is_no_formula(run):
    save("=SUM(1,2).png")
    run("map", "=SUM(1,2).png", "-o", "a.csv")
    assert table("a.csv")[0]["source"] == "./=SUM(1,2).png"


def test_outputs_are_replaced_only_on_request(run):
    for arguments in (
        ("photos", "-o", "out"),
        ("clip.mp4", "-o", "frames"),
        ("photos", "-o", "a.csv"),
    ):
        assert [run("map", *arguments, *more)[0] for more in ([], [], ["--overwrite"])] == [0, 1, 0]
    assert len(table("a.csv")) == 3


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("gone.png -o out", 1, "no such file"),
        ("notes.txt -o out/deep -o a.csv", 1, "not a video"),
        ("photos -o photos --overwrite", 1, "is an input"),
        ("photos -o a.png", 2, "3 inputs"),
        ("clip.mp4 -o a.png", 2, "a folder or a .npy"),
        ("notes.txt -o a.png", 1, "not a video or image"),
        ("clip.mp4 -o a.mp4", 2, "quatsal record"),
        ("photos -o a -o b", 2, "one place"),
        ("photos -o a --format bmp", 2, "png, npy"),
        ("photos -o a.csv --layout overlay", 2, "--layout"),
    ],
)
def test_a_mistake_gives_one_line_and_no_output(run, arguments, status, cause):
    Path("notes.txt").write_text("no picture")
    before = sorted(Path().rglob("*"))
    found, output, error = run("map", *arguments.split())
    assert (found, output, error.count("\n")) == (status, "", 1)
    assert cause in error
    assert sorted(Path().rglob("*")) == before


def test_a_table_may_go_in_the_new_folder_of_maps(run):
    assert run("map", "photos", "-o", "out/", "-o", "out/peaks.csv")[0] == 0
    assert names("out") == ["10.png", "11.png", "2.png", "peaks.csv"]


def test_a_picture_is_drawn_as_record_draws_it(run):
    flags = "--peaks", 2, "--boxes", "--caption", "--width", 96, "--colormap", "viridis"
    assert run("map", "photos/2.png", "-o", "seen.png", *flags)[0] == 0
    layout = Layout(peaks=2, boxes=True, caption=True, width=96, colormap="viridis")
    expected = layout(cv2.imread("photos/2.png"), quatsal.Detector()("photos/2.png"))
    assert np.array_equal(cv2.imread("seen.png"), expected)


def test_a_shorter_run_replaces_all_the_frames_of_the_last_and_nothing_else(run):
    run("map", "clip.mp4", "-o", "frames")
    save("frames/000007_mine.png")
    assert (
        run("map", "clip.mp4", "-o", "frames", "--duration", 0.2, "--grid", "--overwrite")[0] == 0
    )
    assert names("frames") == ["000000.png", "000001.png", "000007_mine.png"]
    assert cv2.imread("frames/000001.png").shape[:2] == (48, 64)


@pytest.mark.parametrize(
    ("output", "partial"),
    [("a.npy", "a.partial.npy"), ("a.csv", "a.partial.csv"), ("frames", "frames/partial")],
)
def test_a_run_that_fails_leaves_the_old_output(run, output, partial):
    cut = Path(write_video("cut.mkv", 200))
    cut.write_bytes(cut.read_bytes()[: cut.stat().st_size // 2])
    run("map", "clip.mp4", "-o", output)
    before = {file: file.read_bytes() for file in Path().rglob("*.*")}
    status, summary, error = run("map", cut, "-o", output, "--grid", "--overwrite")
    assert (status, summary.split(":")[0]) == (1, partial)
    assert f"{output} is left as it was" in error
    assert {file: file.read_bytes() for file in before} == before
    assert Path(partial).exists()
