import json

import pytest

from quatsal import Settings
from quatsal.presets import load_preset
from tests.evaluation.studies import make_study


@pytest.fixture
def study(tmp_path):
    make_study(tmp_path / "study", images=4, decoy=True)
    return tmp_path / "study"


def test_the_preset_holds_what_was_reported_and_evaluates(run, study, tmp_path):
    preset = tmp_path / "mine.toml"
    status, output, _ = run(
        "tune",
        study,
        "-o",
        preset,
        "--folds",
        2,
        "--weights",
        "5,1,1",
        "--color-space",
        "lab",
        "--json",
    )
    assert status == 0
    found = json.loads(output)
    assert load_preset(preset) == Settings(**found["settings"]) != Settings(**found["start"])
    assert found["gain"]["mean"] == pytest.approx(found["after"]["mean"] - found["before"]["mean"])
    (row,) = json.loads(run("evaluate", study, "--preset", preset, "--json")[1])
    assert row["settings"]["color_space"] == "lab"
    assert row["shuffled_auc"] > found["before"]["mean"]


def test_an_existing_preset_is_replaced_only_when_asked(run, study, tmp_path):
    (preset := tmp_path / "mine.toml").write_text("sigma = 0.5")
    status, _, errors = run("tune", study, "-o", preset, "--folds", 2)
    assert (status, preset.read_text()) == (1, "sigma = 0.5")
    assert "--overwrite" in errors
    assert (
        "Cross-validated gain" in run("tune", study, "-o", preset, "--folds", 2, "--overwrite")[1]
    )
    assert load_preset(preset).sigma < 0.5


@pytest.mark.parametrize(("folds", "message"), [(1, "2 or more"), (5, "too few for 5 folds")])
def test_impossible_folds(run, study, tmp_path, folds, message):
    assert message in run("tune", study, "-o", tmp_path / "mine.toml", "--folds", folds)[2]
    assert not (tmp_path / "mine.toml").exists()
