"""Studies of videos, against scores worked out frame by frame with the plain reference."""

import csv
import json

import numpy as np
import pytest
from PIL import Image

from quatsal import Detector, Settings, open_source
from quatsal.evaluation import evaluate, load_dataset, tune, tuning
from quatsal.evaluation.data.samples import DatasetError
from rigs.clips import write_video
from tests.reference import metrics as reference

SIZE, RATE, FRAMES, VIEWERS = (96, 64), 20, 40, 6
NAMES = ("a.mp4", "b.mp4", "c.mp4")


def place(clip, time):
    return round(16 + 20 * clip + 10 * time), 14 + 17 * clip


def fixations():
    """People follow the square that moves. From 1.45 s on only four of them watch clip c."""
    random = np.random.default_rng(0)
    return [
        (name, viewer, start / 1000, 0.25, *random.normal(place(clip, start / 1000), 2).round(1))
        for clip, name in enumerate(NAMES)
        for viewer in range(VIEWERS)
        for start in range(200, 1950, 250)
        if not (clip == 2 and viewer > 3 and start > 1400)
    ]


def spanning(name, time):
    return [row for row in fixations() if row[0] == name and row[2] <= time + 1e-9 < sum(row[2:4])]


@pytest.fixture(scope="module")
def videos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("videos")
    for clip, name in enumerate(NAMES):
        pictures = np.full((FRAMES, SIZE[1], SIZE[0], 3), 110, np.uint8)
        pictures[:, 50:58, 4 + 12 * clip : 12 + 12 * clip] = 230
        for index, picture in enumerate(pictures):
            x, y = place(clip, index / RATE)
            picture[y - 4 : y + 4, x - 4 : x + 4] = 170
        write_video(folder / name, list(pictures), rate=RATE)
    return folder


@pytest.fixture
def study(videos, tmp_path):
    for name in NAMES:
        (tmp_path / name).hardlink_to(videos / name)

    def study(header="video,subject,start,duration,x,y", rows=None):
        lines = [",".join(map(str, row)) for row in rows or fixations()]
        (tmp_path / "gaze.csv").write_text("\n".join([header, *lines]))
        return tmp_path

    return study


def scores(folder, model=None):
    found = evaluate(folder, model, metrics=["nss", "shuffled_auc"], references=False)
    return np.array(list(found.best.per_image.values()))


def test_frames_are_scored_as_a_stream_against_the_gaze_that_spans_them(study):
    folder, looks = study(), {}
    for name in NAMES:
        frames = {index: spanning(name, index / RATE) for index in range(10, FRAMES, 5)}
        looks[name] = {i: np.array([r[4:] for r in rs]) for i, rs in frames.items() if len(rs) > 4}
    assert [len(frames) for frames in looks.values()] == [6, 6, 4]
    found = evaluate(folder).best
    for at, name in enumerate(NAMES):
        rest = [np.concatenate(list(looks[n].values())) for n in NAMES if n != name]
        others = np.concatenate([p.repeat(72 // len(p), axis=0) for p in rest])  # clips weigh alike
        detector, expected = Detector(), []
        with open_source(folder / name) as source:
            for frame in source:
                grid = detector(frame.picture, frame.time).grid
                if (points := looks[name].get(frame.index)) is not None:
                    expected.append(
                        reference.scores(grid, points, SIZE, (others + 0.5) / SIZE, 3.2)
                    )
        for metric, values in found.per_image.items():
            assert values[at] == pytest.approx(np.mean([e[metric] for e in expected]), abs=3e-3)


def samples(times, label):
    return [
        (name, viewer, label(time), x, y)
        for name in NAMES
        for time in times
        for _, viewer, _, _, x, y in spanning(name, time)
    ]


FRAME_TIMES = [index / RATE for index in range(FRAMES)]
FORMS = {
    "Clip,Participant,Onset,Duration,x,y": lambda: [
        (n[:-4], v, round(s * 1000), 250, x, y) for n, v, s, _, x, y in fixations()
    ],
    "stimulus,subject,start,duration,x,y": lambda: [(*r[:3], 250, *r[4:]) for r in fixations()],
    "video,subject,start_ms,end [ms],x,y": lambda: [
        (n, v, round(s * 1000), round(s * 1000) + 250, x, y) for n, v, s, _, x, y in fixations()
    ],
    "video,subject,time,x,y": lambda: samples(FRAME_TIMES, float),
    "video,subject,timestamp,x,y": lambda: samples(np.arange(200) / 100, lambda t: round(t * 1e3)),
    "video,note,time (s),x,y": lambda: samples(FRAME_TIMES, float),
    "video,subject,frame,x,y": lambda: samples(FRAME_TIMES, lambda time: round(time * RATE)),
    "video,subject,Frame number,x,y": lambda: [
        (NAMES[0], 0, 1, 5, 5),
        *samples(FRAME_TIMES, lambda time: round(time * RATE) + 1),
    ],
}


@pytest.mark.parametrize("header", FORMS)
def test_every_form_of_the_same_gaze_scores_the_same(study, header):
    expected = scores(study())
    assert scores(study(header, FORMS[header]())) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("header", "change", "message"),
    [
        ("video,subject,a,b,x,y", lambda s: s, "needs the columns start and duration, or time"),
        ("video,subject,start,duration,x,y", lambda s: s + 50, "neither as seconds nor as milli"),
        ("video,subject,start [s],duration,x,y", lambda s: s + 50, "after their video's end"),
        ("video,subject,start,duration,x,y", lambda s: 0, "no fixation spans a scored frame"),
    ],
)
def test_times_that_do_not_fit_are_refused(study, header, change, message):
    with pytest.raises(DatasetError, match=message):
        load_dataset(study(header, [(*r[:2], change(r[2]), *r[3:]) for r in fixations()]))


def test_a_study_of_three_viewers_is_scored_and_says_how(study):
    found = evaluate(study(rows=[row for row in fixations() if row[1] < 3]), metrics="nss")
    assert "those with 3 count" in found.dataset.describe()[1]
    assert found.best.scores["nss"].mean > 1


def test_thumbnails_do_not_turn_clips_into_stills_nor_a_stray_video_stills_into_clips(study):
    folder = study()
    for name in "abc":
        Image.new("RGB", SIZE).save(folder / f"{name}.png")
    assert load_dataset(study(rows=[(r[0][0], *r[1:]) for r in fixations()])).moving
    header = "stimulus,subject,start,duration,x,y"
    assert load_dataset(study(header)).moving
    assert not load_dataset(study(header, [(r[0][0] + ".png", *r[1:]) for r in fixations()])).moving


def test_motion_tells_models_apart_and_is_tuned(study, monkeypatch):
    dataset = load_dataset(study())
    still, moving = evaluate(dataset, [Settings(motion=0), Settings()], metrics="nss").results
    assert still.name == "qdct motion=0"
    assert still.differences["nss"].high < 0 == moving.differences["nss"].mean
    for name, few in (("SIGMAS", [0.039]), ("SCALES", []), ("WEIGHTS", []), ("BALANCES", [])):
        monkeypatch.setattr(tuning, name, few)
    tuned = tune(dataset, Settings(motion=0), metric="nss", folds=3)
    assert tuned.settings.motion > 0
    assert tuned.gain.low > 0


def test_maps_of_clips_score_as_the_function_that_made_them(study):
    dataset = load_dataset(study()).select(["b", "a.mp4"])
    (maps := dataset.samples[0].path.with_name("maps") / "a").mkdir(parents=True)
    greens = []
    for sample in dataset.samples:
        with open_source(sample.path) as source:
            greens.append([frame.image[..., 1].copy() for frame in source])
    np.save(maps.with_name("b.npy"), greens[0])
    for index, green in enumerate(greens[1], 1):
        Image.fromarray(green).save(maps / f"{index}.png")
    assert scores(dataset, maps.parent) == pytest.approx(scores(dataset, lambda bgr: bgr[..., 1]))
    np.save(maps.with_name("b.npy"), greens[0][:12])
    with pytest.raises(DatasetError, match=r"b\.npy: has no map for frame 15"):
        scores(dataset, maps.parent)


def test_the_command_gives_a_row_for_each_clip_and_a_report(run, study):
    folder = study()
    flags = ("--json", "--per-clip", folder / "rows.csv", "--report", folder / "report")
    status, output, errors = run("evaluate", folder, *flags)
    (found,) = json.loads(output)
    assert (status, found["dataset"]["images"]) == (0, 3)
    assert "3 clips" in errors
    rows = list(csv.DictReader((folder / "rows.csv").read_text().splitlines()))
    assert tuple(row["clip"] for row in rows) == NAMES
    assert np.mean([float(row["nss"]) for row in rows]) == pytest.approx(found["nss"])
    references = found["references"]
    assert references["centre blob"]["information_gain"] == pytest.approx(0, abs=1e-6)
    assert references["other observers"]["information_gain"] > 3
    assert "Best clips for qdct" in (folder / "report" / "index.html").read_text()
    assert (
        "is an input"
        in run("evaluate", folder, "--per-clip", folder / "gaze.csv", "--overwrite")[2]
    )
