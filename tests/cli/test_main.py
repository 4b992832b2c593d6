import subprocess
import sys

import pytest

from quatsal import Settings
from quatsal.wording import as_flags
from quatsal_app.cli.main import COMMANDS


def test_help_lists_every_command_without_loading_the_heavy_libraries():
    command = [sys.executable, "-X", "importtime", "-m", "quatsal_app", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert all(f"\n  {name} " in done.stdout for name in COMMANDS)
    imported = {line.rsplit("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "numba", "cv2", "av", "PyQt6", "rich"}


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["bench", "--no-such-flag"], 2, "--no-such-flag"),
        (["bench", "--algorithm", "best"], 2, "qdct, eigenpqft"),
        (["bench", "--preset", "missing.toml"], 2, "missing.toml"),
        (["recrod", "a.mp4"], 2, "did you mean 'record'"),
        (["Evalute", "toronto"], 2, "did you mean 'evaluate'"),
        (["mpa", "a.jpg"], 2, "did you mean 'map'"),
        (["holiday"], 1, "no such file or folder"),
        (["bench", "missing.mp4"], 1, "missing.mp4"),
    ],
)
def test_a_failure_is_one_line_and_a_status(run, arguments, status, words):
    actual, out, err = run(*arguments)
    assert (actual, out) == (status, "")
    assert len(err.splitlines()) == 1
    assert words in err


@pytest.mark.parametrize(
    "arguments",
    [
        "demo {}",
        "record demo {} -o a.mp4",
        "record demo -o {}",
        "record demo -o a.mp4 --start={}",
    ],
)
def test_an_address_in_the_wrong_place_keeps_its_secrets(run, arguments, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    status, _, err = run(
        *arguments.format("rtsp://me:hunter2@127.0.0.1:9/?token=t0ps3cret.mp4").split()
    )
    assert status
    assert "127.0.0.1" in err
    assert "hunter2" not in err
    assert "t0ps3cret" not in err


def test_settings_as_flags():
    settings = Settings(color_space="lab", size=(32, 24), weights="equal", center_bias=True)
    words = "--color-space lab --weights 1,1,1 --size 32x24 --center-bias"
    assert as_flags(settings) == words.split()
