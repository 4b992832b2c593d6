"""These tests load kernel modules, so they run only in the emulated machine of `.ci/driver`."""

import os

import pytest

from quatsal.media.sources import live
from tests.driver import kernel

collect_ignore_glob = [] if "QUATSAL_KERNEL" in os.environ else ["test_*.py"]


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """Emulation on a busy machine must not pass for a stalled camera."""
    for limit in "STALL_SECONDS", "START_SECONDS":
        monkeypatch.setattr(live, limit, kernel.PATIENCE)


@pytest.fixture
def vivid():
    with kernel.vivid():
        yield
