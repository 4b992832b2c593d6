import os
import threading
from pathlib import Path

import pytest

from quatsal_app.cli.main import main

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def data():
    """The folder of eye-tracking sets, clips and format samples, which is not in the repository."""
    folder = Path(os.environ.get("QUATSAL_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip(f"no test data at {folder}; set QUATSAL_DATA")
    return folder


@pytest.fixture
def run(capsys):
    """Run the command line in this process; gives its exit status, output and error text."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return stop.value.code or 0, *capsys.readouterr()

    return run


@pytest.fixture(autouse=True)
def no_leaked_threads():
    before = set(threading.enumerate())
    yield
    started = [t for t in set(threading.enumerate()) - before if not t.name.startswith("Dummy")]
    for thread in started:
        thread.join(3)
    assert not [thread.name for thread in started if thread.is_alive()]
