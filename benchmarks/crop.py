"""How much of people's gaze a crop keeps, how calmly it moves, and how fast it is.

    uv run --with smartcrop --with "pyvips[binary]" python -m benchmarks.crop [photos|clips|speed]

Three more arguments may name weights fitted without each fold of HEVC, to crop that fold with.

Photographs are OSIE's held-out ones, cropped square from decoded pixels by each rival in turn. The
part `faces` needs PyTorch, as their heads are model-labelled by OWL-ViT. The main head is the one
most looked at, with a tenth of the looks or more; it is cut if 10% to 90% of what could show does.
Clips are HEVC's, with the gaze of the frames that `quatsal evaluate` scores, averaged within a clip
and then over clips. A move is a run of frames in which the box changes. Acceleration is taken over
quarter seconds, away from jumps, in frame widths. Video speed is the best of three runs of the
command in this process, taking turns with plain PyAV on all cores.
"""

import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

import quatsal
from benchmarks import recording
from benchmarks.figures import Figure, show
from benchmarks.recording_clips import KINDS, clip
from fitting.data import split, unseen
from quatsal.evaluation import load_dataset
from quatsal.evaluation.data.samples import Sample
from quatsal.framing.aspect import CROP_DEFAULTS, Aspect, box_around
from quatsal.framing.live_crop import LiveCrop
from quatsal.framing.planner import Framed, plan
from quatsal.image.imagefile import read_image
from quatsal.image.picture import Box
from quatsal.media.excerpt import Excerpt
from quatsal.media.frame import Frame
from rigs.folders import DATA

UPRIGHT, CLOSE = Aspect.of("9:16"), Aspect.of("16:9", 2)
_JUMP = 0.1
"""A box that moves by more of the frame's width between two frames, or at a cut, has jumped."""


def kept(points: np.ndarray, box: Box) -> float:
    offsets = points + 0.5 - box[:2]
    return float(((offsets >= 0) & (offsets < box[2:])).all(axis=1).mean())


def central(aspect: Aspect, size: tuple[int, int]) -> Box:
    whole = 0, 0, *size
    return box_around((size[0] / 2, size[1] / 2), aspect.size_in(whole, 2), whole)


def photos() -> list[Figure]:
    import pyvips
    import smartcrop

    def by_smartcrop(rgb: np.ndarray) -> Box:
        # Asked for a thumbnail, as in its README, it works on a reduced picture: its fastest use.
        top = smartcrop.SmartCrop().crop(Image.fromarray(rgb), 100, 100, min_scale=1)["top_crop"]
        return top["x"], top["y"], top["width"], top["height"]

    def by_vips(rgb: np.ndarray) -> Box:
        side = min(rgb.shape[:2])
        part = pyvips.Image.new_from_array(rgb, interpretation="srgb").smartcrop(
            side, side, interesting="attention"
        )
        return -part.xoffset, -part.yoffset, side, side

    rivals: dict[str, Callable[[np.ndarray], Box]] = {
        "quatsal": partial(quatsal.crop, aspect="1:1", order="rgb"),
        "smartcrop": by_smartcrop,
        "libvips": by_vips,
        "the centre": lambda rgb: central(Aspect(1), rgb.shape[1::-1]),
    }
    scores: dict[str, list[tuple[float, float]]] = {name: [] for name in rivals}
    samples = split("osie", held_out=True).samples
    for sample in samples * 2:  # The first round loads the code.
        rgb = read_image(sample.path)[..., ::-1].copy()
        for name, rival in rivals.items():
            start = time.perf_counter()
            box = rival(rgb)
            scores[name].append((time.perf_counter() - start, kept(sample.points, box)))
    figures = []
    for name, pairs in scores.items():
        seconds, shares = np.transpose(pairs[len(samples) :])
        median, mean = 1000 * np.median(seconds), 1000 * seconds.mean()
        note = f"{median:.2f} ms a photograph at the median, and a mean of {mean:.2f}"
        figures.append(
            Figure(f"Fixations in a square: {name}", 100 * shares.mean(), "%", note=note)
        )
    return figures


def faces() -> list[Figure]:
    from fitting.faces import find_heads

    samples, mains = split("osie", held_out=True).samples, []
    for sample, heads in zip(samples, find_heads([each.path for each in samples]), strict=True):
        middles, sides = heads.reshape(-1, 2, 2).swapaxes(0, 1) * sample.size
        first, last = ((middles + sides * side).clip(0, sample.size) for side in (-0.5, 0.5))
        boxes = np.hstack([first, last - first])
        shares = [kept(sample.points, box) for box in boxes]
        if max(shares, default=0) >= 0.1:
            mains.append((sample, boxes[np.argmax(shares)]))

    def shown(head: np.ndarray, box: Box) -> float:
        last = np.minimum(head[:2] + head[2:], np.add(box[:2], box[2:]))
        return np.prod((last - np.maximum(head[:2], box[:2])).clip(0) / np.minimum(head, box)[2:])

    figures = []
    for aspect in "1:1", "16:9", "9:16", "3:1":
        ours, centre = np.transpose(
            [
                (
                    shown(head, quatsal.crop(each.path, aspect)),
                    shown(head, central(Aspect.of(aspect), each.size)),
                )
                for each, head in mains
            ]
        )
        cut, cut_there = ((abs(each - 0.5) < 0.4).sum() for each in (ours, centre))
        note = f"of {len(mains)}; {(ours <= 0.1).sum()} left out; the centre cuts {cut_there}"
        figures.append(Figure(f"Main heads cut at {aspect}", cut, "", note=note))
    return figures


def judge(
    sample: Sample, framed: Iterable[Framed], cuts: list[bool]
) -> tuple[float, int, int, float, float]:
    """The gaze kept, the moves, the jumps, the peak acceleration and the seconds."""
    frames, boxes = zip(*framed, strict=True)
    assert sample.timeline
    gazes = (sample.points[sample.timeline.at(frame.index, frame.position)] for frame in frames)
    shares = [kept(gaze, box) for gaze, box in zip(gazes, boxes, strict=True) if len(gaze)]
    times = np.array([frame.position for frame in frames])
    places = np.array([complex(*box[:2]) for box in boxes]) / sample.size[0]
    jumped = (abs(np.diff(places)) > _JUMP) | (np.diff(places) != 0) & cuts[1:]
    steps = np.where(jumped, 0, np.diff(places))
    moves = np.diff(times[1:][steps != 0], prepend=-np.inf) > 0.5
    path = np.interp(np.arange(0, times[-1], 0.25), times[1:], steps.cumsum())
    peak = abs(np.diff(path, 2)).max() / 0.25**2
    return float(np.mean(shares)), moves.sum(), jumped.sum(), peak, times[-1]


def ways(results: list[tuple[Frame, quatsal.Saliency]]) -> dict[str, Iterable[Framed]]:
    def followed(aspect: Aspect) -> list[Framed]:
        follow = LiveCrop(aspect)
        return [(frame, follow(result)) for frame, result in results]

    found: dict[str, Iterable[Framed]] = {}
    for name, aspect in ("9:16", UPRIGHT), ("16:9 at zoom 2", CLOSE):
        found[f"{name}, planned"] = plan(results, aspect)
        found[f"{name}, live"] = followed(aspect)
        found[f"{name}, the centre"] = [(f, central(aspect, r.frame_size)) for f, r in results]
    return found


def watched(sample: Sample) -> list[tuple[Frame, quatsal.Saliency]]:
    with quatsal.open_source(sample.path) as source:
        results = Excerpt(source).results(quatsal.Detector(**CROP_DEFAULTS))
        return [(Frame(np.empty((0, 0), np.uint8), f.time, f.index), r) for f, r in results]


def clips(folds: list[Path]) -> list[Figure]:
    rows: dict[str, list[tuple[float, ...]]] = {}
    samples = load_dataset(DATA / "gaze" / "hevc").samples
    for sample in samples:
        with unseen(sample.path, folds):
            results = watched(sample)
        for name, framed in ways(results).items():
            rows.setdefault(name, []).append(judge(sample, framed, [r.cut for _, r in results]))
    figures = []
    for name, table in rows.items():
        shares, moves, jumps, peaks, seconds = np.transpose(table)
        minutes = seconds.sum() / 60
        note = (
            f"{moves.sum() / minutes:.1f} moves and "
            f"{jumps.sum() / minutes:.1f} jumps a minute; peak {peaks.max():.2f} widths/s²"
        )
        figures.append(Figure(f"Gaze kept: {name}", 100 * shares.mean(), "%", note=note))
    return figures


def speed() -> list[Figure]:
    figures = []
    with tempfile.TemporaryDirectory() as folder:
        video = Path(folder, "a.mp4")
        command = partial(recording.quatsal, "crop", "--aspect", "9:16", "-o", video)
        for kind in KINDS:
            source = clip(kind, 10)
            ours, decoding, transcoding = recording.best(
                partial(command, source),
                partial(recording.decode, source),
                partial(recording.transcode, source, video, (608, 1080)),
            )
            name = f"Cropping 1080p to 9:16, {kind}, over a plain decode plus a plain transcode"
            note = f"{ours:.2f} s against {decoding:.2f} + {transcoding:.2f}"
            figures.append(Figure(name, ours / (decoding + transcoding), "x", note=note))
        short, long = (
            recording.peak_megabytes(*command.args, clip("fixed camera", s)) for s in (70, 280)
        )
    note = f"{short:.0f} MB for 70 s"
    return [*figures, Figure("Memory, 280 s of 1080p", long, "MB", note=note)]


if __name__ == "__main__":
    names = [name for name in sys.argv[1:] if not name.endswith(".npz")]
    folds = [Path(name) for name in sys.argv[1:] if name not in names]
    parts = {"photos": photos, "clips": partial(clips, folds), "speed": speed}
    chosen = [(parts | {"faces": faces})[name] for name in names or parts]
    show([figure for part in chosen for figure in part()])
