import pytest

from quatsal.media.sources import live
from rigs import doubles
from rigs.webcam import attached


@pytest.fixture
def webcam():
    with attached() as camera:
        yield camera


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(live, "STALL_SECONDS", 0.5)
    monkeypatch.setattr(live, "START_SECONDS", 1.5)


@pytest.fixture
def http(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with doubles.http_server(tmp_path) as server:
        yield server


@pytest.fixture
def rtsp(tmp_path):
    if not doubles.MEDIAMTX.exists():
        pytest.skip("no RTSP server; run .ci/setup/mediamtx.sh")
    server = doubles.RtspServer(tmp_path)
    server.start()
    yield server
    server.kill()
