import os
import threading

import pytest

from quatsal_app.cli.main import main
from rigs.folders import DATA

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture(scope="session")
def data():
    """The folder of eye-tracking sets, clips and format samples, which is not in the repository."""
    if not DATA.is_dir():
        pytest.skip(f"no test data at {DATA}; set QUATSAL_DATA")
    return DATA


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
