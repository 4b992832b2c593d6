from collections import Counter

import numpy as np
import pytest
from PIL import Image

from quatsal import Detector, Settings
from quatsal.errors import ImageError, SettingsError
from quatsal.evaluation import evaluate, load_dataset, scoring, tune
from quatsal.evaluation.contenders import make_models
from quatsal.evaluation.data.samples import DatasetError
from quatsal.evaluation.report import probes_for
from tests.evaluation.studies import make_study
from tests.reference import metrics as reference


@pytest.fixture
def study(tmp_path):
    make_study(tmp_path / "study")
    return load_dataset(tmp_path / "study")


def redness(image):
    return image[..., 2].astype(int) - image[..., 1]


def test_scores_are_those_of_the_detectors_own_maps(study):
    settings = Settings(color_space="rgb", sigma=0.08)
    result = evaluate(study, settings, references=False).best
    for index, sample in enumerate(study.samples[:3]):
        others = np.concatenate([s.relative for s in study.samples if s is not sample])
        grid = Detector(settings)(sample.path).grid
        expected = reference.scores(grid, sample.points, sample.size, others, max(sample.size) / 30)
        found = {name: values[index] for name, values in result.per_image.items()}
        assert found == pytest.approx(expected, abs=1e-3)


def test_reference_rows_and_paired_differences(study):
    found = evaluate(study, [Settings(weights=(1, 0, 0)), Settings()])
    grey, color = found.results
    chance, center, observers = (row.scores["shuffled_auc"] for row in found.references)
    assert chance == (0.5, 0.5, 0.5)
    assert center.mean == pytest.approx(0.5, abs=1e-9)
    assert observers.low > 0.9
    assert found.best is color
    gap = grey.differences["nss"]
    assert gap.mean == pytest.approx(grey.scores["nss"].mean - color.scores["nss"].mean)
    assert gap.low < gap.mean < gap.high < 0
    assert color.differences["nss"] == (0, 0, 0)
    assert evaluate(study, [grey.settings, Settings()], metrics="kl").best.settings == Settings()


def test_each_image_is_decoded_once(study, monkeypatch):
    reads, read_image, steps = [], scoring.read_image, []
    monkeypatch.setattr(scoring, "read_image", lambda path: reads.append(path) or read_image(path))
    sweep = [Settings(), Settings(sigma=0.1)]
    found = evaluate(study, sweep, probes=sweep, progress=lambda *step: steps.append(step))
    assert Counter(reads) == {sample.path: 1 for sample in study.samples}
    assert steps[-1] == (8, 8)
    assert found.probes[sweep[1]] == pytest.approx(found.results[1].scores["shuffled_auc"].mean)


def test_a_sweep_leaves_out_settings_without_effect(study):
    sweep = [
        Settings(algorithm=algorithm, color_space=space, axis=axis, motion=motion)
        for algorithm in ("qdct", "pqft", "itti")
        for space in ("yuv", "lab")
        for axis in ((1, 1, 1), (1, 0, 0))
        for motion in (0, 1)
    ]
    assert [model.name for model in make_models([*sweep, Settings(weights="0.2,1,1")], study)] == [
        "qdct yuv",
        "qdct lab",
        "pqft yuv axis=1,1,1",
        "pqft yuv axis=1,0,0",
        "pqft lab axis=1,1,1",
        "pqft lab axis=1,0,0",
        "itti",
    ]


def test_the_report_probes_grow_with_the_colour_spaces_not_with_the_sweep():
    assert len(probes_for([Settings(weights=(1, 1, n)) for n in range(500)])) < 100


@pytest.mark.parametrize(
    "save",
    [
        lambda values, path: Image.fromarray(values.astype(np.uint8)).save(path),
        lambda values, path: Image.fromarray(values.astype(np.uint8)).convert("RGB").save(path),
        lambda values, path: Image.fromarray(values.astype(np.uint16)).save(path),
        lambda values, path: np.save(path.with_suffix(".npy"), values[None] * 1e-60),
    ],
)
def test_maps_from_files_score_as_the_function_that_made_them(study, tmp_path, save):
    (maps := tmp_path / "maps").mkdir()
    for sample in study.samples:
        save(redness(np.asarray(Image.open(sample.path))[..., ::-1]), maps / sample.name)
    from_files, direct = evaluate(study, [maps, redness], references=False).results
    assert direct.name == "redness"
    assert direct.scores["auc"].mean > 0.9
    for name, values in direct.per_image.items():
        assert from_files.per_image[name] == pytest.approx(values, abs=1e-4)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda file: None, r"no map for 1 image \(3.png\)"),
        (lambda file: file.write_text("text"), r"3.png: not readable as a map"),
        (lambda file: Image.new("RGB", (9, 9), "red").save(file), "3.png: a map must be grey"),
        (lambda file: np.save(file.with_suffix(""), [[np.nan, 1]]), "3.npy: the map holds NaN"),
        (lambda file: np.save(file.with_suffix(""), np.ones((3, 4, 5))), "3.npy: a map is a 2-D"),
    ],
)
def test_a_bad_map_is_named(study, tmp_path, spoil, message):
    (maps := tmp_path / "maps").mkdir()
    for number in (0, 1, 2, 4, 5, 6, 7):
        Image.new("L", (4, 4)).save(maps / f"{number}.png")
    spoil(maps / "3.png")
    with pytest.raises(DatasetError, match=message):
        evaluate(study, maps)


def test_a_damaged_picture_stops_the_run(study):
    study.samples[2].path.write_bytes(study.samples[2].path.read_bytes()[:500])
    with pytest.raises(ImageError, match=r"2\.png"):
        evaluate(study)


def test_limits(study, tmp_path):
    with pytest.raises(SettingsError, match="1 to 1,000 configurations, not 1,001"):
        evaluate(study, [Settings(sigma=n / 2000) for n in range(1001)])
    make_study(tmp_path / "one", images=1)
    with pytest.raises(DatasetError, match="at least two"):
        evaluate(tmp_path / "one", metrics="shuffled_auc")


def test_tuning_learns_that_these_people_ignore_brightness(tmp_path):
    make_study(tmp_path, images=12, decoy=True)
    start = Settings(weights=(5, 1, 1), motion=2)
    tuning = tune(tmp_path, start, metric="nss", folds=3)
    luma, *chroma = tuning.settings.channel_weights
    assert luma < max(chroma)
    assert tuning.settings.motion == 2
    assert tuning.gain.low > 0
    assert tuning.before == pytest.approx(evaluate(tmp_path, start).best.scores["nss"])


def test_the_gain_is_measured_on_images_that_the_fit_did_not_see(tmp_path):
    """With fixations that have nothing to do with the pictures, only overfitting can gain."""
    make_study(tmp_path, images=12)
    random = np.random.default_rng(0)
    rows = [f"{n},{x},{y}" for n in range(12) for x, y in random.integers(5, 85, (3, 2))]
    (tmp_path / "fixations.csv").write_text("\n".join(["image,x,y", *rows]))
    tuning = tune(tmp_path, folds=3)
    assert tuning.gain.low < 0
    assert tuning.after.mean < evaluate(tmp_path, tuning.settings).best.scores["shuffled_auc"].mean
