import numpy as np
import pytest

from quatsal.methods.gaze.network import Network
from tests.reference import gaze as reference


@pytest.fixture
def exact_network(monkeypatch):
    """The oracle's, as the network's rounding would hide a small slip in what follows it."""
    monkeypatch.setattr(Network, "begin", lambda _, rgb: rgb)
    monkeypatch.setattr(Network, "conclude", lambda _, rgb: np.float32(reference.network(rgb)))
