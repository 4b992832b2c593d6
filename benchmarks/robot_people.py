"""A virtual head that sees 0.4 of the width of real footage: how much of 32 viewers' gaze it keeps
in view on the HEVC clips, and how much of the time it shows the head of whoever is in a room.
Three arguments may name weights fitted without each fold of HEVC, to watch that fold with.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np

import quatsal
from benchmarks.figures import Figure, show
from fitting.data import unseen
from quatsal.attention import Attention, Follow, Limits, Robot, VirtualHead
from quatsal.image.picture import Picture, size_of
from rigs import footage
from rigs.footage import Track

VIEW = 0.4
ROBOTS: dict[str, Callable[[], Robot]] = {
    "Never moving": lambda: Robot(VirtualHead(limits=Limits((0, 0), (0, 0)), view=VIEW)),
    "Exploring": lambda: Robot(VirtualHead(view=VIEW), attention=Attention()),
    "Following": lambda: Robot(VirtualHead(view=VIEW), attention=Follow()),
}
_GAZE = {"Exploring": 50, "Following": 62}


def frames(path: Path) -> Iterator[tuple[Picture, float]]:
    with quatsal.open_source(path) as source:
        yield from ((frame.picture, frame.time) for frame in source)


def calm(tracks: list[Track]) -> tuple[float, float]:
    """Saccades and moves a minute."""
    minutes = sum(track.minutes for track in tracks)
    return sum(t.saccades for t in tracks) / minutes, sum(t.moves for t in tracks) / minutes


def hevc(folds: Sequence[Path]) -> Iterator[Figure]:
    (these, those), fixations = footage.halves(), footage.fixations()
    tracks, kept = {}, {}
    for clip in these + those:
        played = list(frames(path := footage.HEVC / f"{clip}.avi"))
        for name, robot in ROBOTS.items():
            with unseen(path, folds):
                tracks[name, clip] = track = Track.of(robot(), played)
            kept[name, clip] = 100 * track.gaze_in_view(fixations[clip], size_of(played[0][0]))
    for name in ROBOTS:
        parts = these + those, these, those
        gazes = [np.mean([kept[name, clip] for clip in part]) for part in parts]
        saccades, moves = zip(
            *(calm([tracks[name, c] for c in part]) for part in parts), strict=True
        )
        for what, (whole, first, second), unit, target in (
            ("gaze in view", gazes, "%", {"at_least": _GAZE.get(name)}),
            ("saccades", saccades, "a minute", {"at_most": 12 if name == "Following" else None}),
            ("moves of any kind", moves, "a minute", {}),
        ):
            note = f"{first:.1f} on every second scene, {second:.1f} on the others"
            yield Figure(f"{name}: {what}", whole, unit, note=note, **target)


def walking() -> Iterator[Figure]:
    with quatsal.open_source(footage.WALKING) as source:
        empty, heads = None, []
        for frame in source:
            empty = frame.image if empty is None else empty
            heads.append(np.reshape(footage.head_in(frame.image, empty) or (), (-1, 2)))
    for name, robot in ROBOTS.items():
        track = Track.of(robot(), frames(footage.WALKING))
        note = "{:.1f} saccades and {:.1f} moves a minute".format(*calm([track]))
        least = 90 if name in _GAZE else None
        yield Figure(
            f"{name}: a walker's head in view",
            100 * track.holds(heads),
            "%",
            at_least=least,
            note=note,
        )


def measure(folds: Sequence[Path] = ()) -> list[Figure]:
    return [*hevc(folds), *walking()]


if __name__ == "__main__":
    show(measure([Path(name) for name in sys.argv[1:]]))
