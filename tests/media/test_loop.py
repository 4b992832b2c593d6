import pickle
import threading

import numpy as np
import pytest

from quatsal import Detector, open_source
from quatsal.algorithm import Algorithm
from quatsal.media.excerpt import Excerpt
from quatsal.media.frame import Frame
from quatsal.media.loop import FrameLoop
from tests.displays import texture


class Script:
    """A feed of frames with these epochs. None is a moment without a frame."""

    def __init__(self, *epochs):
        self.left = list(enumerate(epochs))

    @property
    def ended(self):
        return not self.left

    def read(self, timeout=None):
        index, epoch = self.left.pop(0)
        return None if epoch is None else Frame(None, index / 10, index, epoch=epoch)


class Notes(list):
    def write(self, frame, result):
        self.append(result)

    def close(self):
        self.append("closed")


def test_the_loop_resets_at_each_new_epoch_and_idles_in_gaps():
    notes = Notes()
    FrameLoop(
        Script(0, 0, None, 1, 1),
        lambda frame: frame.index,
        lambda: notes.append("reset"),
        idle=lambda seconds: notes.append("idle"),
    ).run(notes)
    assert notes == ["reset", 0, 1, "idle", "reset", 3, 4, "closed"]


def test_sinks_are_closed_after_a_failure():
    notes = Notes()
    with pytest.raises(ZeroDivisionError):
        FrameLoop(Script(0, 0, 0), lambda frame: 1 / (1 - frame.index), list).run(notes)
    assert notes == [1, "closed"]


def test_a_stop_ends_an_endless_source():
    stop, times = threading.Event(), []
    with open_source("demo", size=(160, 90), rate=1000) as source:
        for _, result in Excerpt(source, stop=stop).results(Detector()):
            times.append(result.time)
            if len(times) == 3:
                stop.set()
    assert times == [0, 0.001, 0.002]


class Counting(Algorithm):
    """Its peak moves one cell to the right with each frame that it remembers."""

    def __init__(self, settings, shape):
        self.shape = shape

    def __call__(self, rgb, motion):
        return self.advance(rgb, None, None)[0]

    def advance(self, rgb, moment, memory):
        count = 0 if memory is None else memory + 1
        raw = np.zeros(self.shape, np.float32)
        raw[20, 20 + count] = 1
        return raw, count


def test_an_algorithm_s_memory_follows_the_stream(monkeypatch):
    monkeypatch.setattr("quatsal.methods.spectral.fourier.Pft", Counting)
    detector, scene, other = Detector(algorithm="pft"), texture(1), texture(2)

    def seen(picture, time):
        result = detector(picture, time)
        return result.grid.argmax() % 64 - 20, result.cut

    assert [seen(scene, time)[0] for time in (0, 0.1, 0.2, 0.2, None, 0.3)] == [0, 1, 2, 2, 0, 3]
    detector = pickle.loads(pickle.dumps(detector))
    assert seen(scene, 0.4) == (4, False)
    assert [seen(other, time) for time in (0.5, 0.5, 0.6)] == [(0, True), (0, True), (1, False)]
    detector.reset()
    assert seen(other, 0.7) == (0, False)
    assert detector(other).time is None
