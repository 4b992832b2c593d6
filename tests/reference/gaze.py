"""`gaze` in plain float64, straight from the weights file and the model card."""

from importlib.util import find_spec
from pathlib import Path

import numpy as np
from scipy import fft, ndimage

WEIGHTS = Path(find_spec("quatsal").origin).parent / "methods" / "gaze" / "weights.npz"
YUV = np.array([[0.299, 0.587, 0.114], [-0.147, -0.289, 0.436], [0.615, -0.515, -0.1]])


def stored():
    with np.load(WEIGHTS) as file:
        return {name: array.astype(float) for name, array in file.items()}


def convolve(x, weights, stride=1, dilation=1):
    """Correlate (inputs, rows, cols) with (outputs, inputs or 1, n, n), repeating the edges."""
    margin = weights.shape[-1] // 2 * dilation
    padded = np.pad(x, ((0, 0), (margin, margin), (margin, margin)), "edge")
    total = 0
    for i, j in np.ndindex(weights.shape[2:]):
        window = padded[:, i * dilation :, j * dilation :][:, : x.shape[1], : x.shape[2]]
        window, tap = window[:, ::stride, ::stride], weights[:, :, i, j]
        total += tap[..., None] * window if tap.shape[1] == 1 else np.tensordot(tap, window, 1)
    return total


def relu(x):
    return x.clip(0)


def hardswish(x):
    return x * (x + 3).clip(0, 6) / 6


def network(rgb):
    """Of (3, rows, cols): the logs of the still map and the video map, of mean 1; and faces."""
    arrays = stored()

    def layer(name, x, **options):
        weights = arrays[f"{name}.weights"] * arrays[f"{name}.scale"]
        return convolve(x, weights, **options) + arrays[f"{name}.bias"][:, None, None]

    def gated(name, x):
        if f"{name}.squeeze.bias" not in arrays:
            return x
        hidden = relu(layer(f"{name}.squeeze", x.mean((1, 2), keepdims=True)))
        return x * (layer(f"{name}.excite", hidden) + 3).clip(0, 6) / 6

    x = hardswish(layer("stem", (rgb.astype(float) - rgb.mean()) / (rgb.std() + 0.05), stride=2))
    x, stages = x + layer("0.0", relu(layer("0.0.filter", x))), {}
    for stage, count in (1, 2), (2, 3), (3, 4), (4, 2):
        bend = relu if stage < 3 else hardswish
        for index in range(count):
            name, stride = f"{stage}.{index}", 2 if index == 0 and stage < 4 else 1
            inner = bend(layer(f"{name}.filter", bend(layer(f"{name}.widen", x)), stride=stride))
            x = stages[stage] = layer(name, gated(f"{name}.filter", inner)) + (x if index else 0)
    x = hardswish(layer("scene", x))
    x = hardswish(x + layer("context", gated("around", hardswish(layer("around", x, dilation=2)))))
    x = stages[2] + layer("merged", layer("coarse", x).repeat(2, 1).repeat(2, 2))
    mixed = hardswish(layer("mixed", x))
    maps = np.exp(layer("maps", hardswish(layer("last", hardswish(layer("near", mixed))))))
    x = layer("outlines", hardswish(layer("wholes", hardswish(layer("parts", stages[4])))))
    x = hardswish(mixed + layer("edges", x.repeat(2, 1).repeat(2, 2)))
    odds = np.exp(layer("faces", hardswish(layer("evidence", x))))
    return np.concatenate([np.log(maps / maps.mean((1, 2), keepdims=True)), odds / (1 + odds)])


def smooth(plane, sigma):
    def blur(values):
        return ndimage.gaussian_filter(values, sigma, mode="constant", truncate=3)

    return blur(plane) / blur(np.ones(plane.shape))


def pool(planes, step):
    rows = planes.shape[-2]
    return planes.reshape(*planes.shape[:-2], rows // step, step, -1, step).mean((-3, -1))


def doubled(plane):
    """Keys' cubic convolution, with the edges repeated."""
    for _ in range(2):
        places = (np.arange(2 * len(plane)) + 0.5) / 2 + 1.5
        d = abs(places[:, None] - np.arange(len(plane) + 4))
        near, far = 1.5 * d**3 - 2.5 * d**2 + 1, -0.5 * d**3 + 2.5 * d**2 - 4 * d + 2
        plane = (np.select([d < 1, d < 2], [near, far]) @ np.pad(plane, ((2, 2), (0, 0)), "edge")).T
    return plane


def onto(planes, shape):
    """Area means, by way of a grid that both sizes divide."""
    (rows, cols), lead = planes.shape[-2:], planes.shape[:-2]
    down = planes.repeat(shape[0], -2).reshape(*lead, shape[0], rows, cols).mean(-2)
    return down.repeat(shape[1], -1).reshape(*lead, *shape, cols).mean(-1)


def qdct(rgb, motion):
    colors = np.tensordot(YUV * [[0.2], [1], [1]], rgb, 1)
    spectrum = fft.dctn([motion, *colors], axes=(1, 2), norm="ortho")
    signs = spectrum / np.linalg.norm(spectrum, axis=0)
    return (fft.idctn(signs, axes=(1, 2), norm="ortho") ** 2).sum(0) + 1e-4


def finish(logs, spectral):
    fused, peak = np.exp(doubled(logs) - doubled(logs).max()), smooth(spectral, 2.5) ** 8
    lone = min(peak.max() / peak.sum() / 0.12, 1)
    return fused + 8 * lone**2 * fused.mean() * peak / peak.max()


def still(rgb, detail):
    """The raw map, at the size of `rgb`. The network sees `detail`."""
    spectral = qdct(rgb, 0 * rgb[0])
    surprise = np.log(pool(smooth(spectral, 1.5), 2))
    return finish(onto(network(detail)[0], surprise.shape) + 0.2 * surprise, spectral)


def carry(then, now, maps):
    """The maps of picture `then` in `now`, and the change that no shift explains."""

    def shifted(planes, down, across):
        padded = np.pad(planes, ((0, 0), (5, 5), (5, 5)), "edge")
        return np.roll(padded, (-down, -across), (1, 2))[:, 5:-5, 5:-5]

    colors = {(-1, -1): [0], (1, 1): [0], (-1, 1): [2], (1, -1): [2], (0, 0): [0, 1, 2]}
    costs, moved = [], []
    for y, x in np.array(list(np.ndindex(9, 9))) - 4:
        if y * y + x * x <= 16:
            differences = [
                (shifted(now, i, j) - shifted(then, i + y, j + x))[colors.get((i, j), [1])]
                for i, j in np.array(list(np.ndindex(3, 3))) - 1
            ]
            costs.append((np.concatenate(differences) ** 2).mean(0) + 1e-4 * (1 + y * y + x * x))
            moved.append(shifted(maps, y, x))
    weights = np.array(costs)[:, None] ** -4
    return (weights * moved).sum(0) / weights.sum(0), np.sqrt(np.min(costs, 0))


def stream(frames):
    """The raw maps of (time, rgb, detail, motion) frames, the first of which is at time 0."""
    arrays, before, looked, seen, kept, averages, scenery = stored(), 0, 0, None, None, 0, 0

    def shares(spans, step, time):
        return np.maximum(1 - np.exp(-step / np.array(spans)), step / time)[:, None, None]

    for time, rgb, detail, motion in frames:
        due, small, late = seen is None, pool(rgb, 2), 0 < time - before < 0.045
        if not due:
            maps, unexplained = carry(seen[0], small, kept)
            novelty = relu(unexplained - 4 * maps[5] - 0.08)
            early = time + late * (time - before) - looked > 0.148
            due = time - looked > 0.298 or (early and novelty.max() > 2 * maps[5].mean())
        if due:
            *both, faces = onto(network(detail), small.shape[1:])
            both = np.exp(both)
            means = np.array([both[1]] * 2 + [0 * both[1]] * 4)
            if time:
                fine = onto(relu(abs(detail[1] - seen[1]) - 0.02), faces.shape)
                means[2:] = [
                    smooth(c, 0.7) for c in (relu(unexplained - 0.02), fine, fine, novelty)
                ]
                old = np.concatenate([np.exp(maps[3:5]), maps[5:9]])
                means = old + shares([0.4, 5, 0.1, 0.4, 2, 0.5], time - looked, time) * (
                    means - old
                )
            logs = np.log(np.array([*both, smooth(both[1], 2.5), *means[:2]]) + np.exp(-8))
            looked, seen = time, (small, detail[1])
            kept = np.concatenate([logs, means[2:], [faces]])
            maps = maps if late else kept
        blurred = np.array([pool(smooth(motion, sigma), 2) for sigma in (1.5, 5)] * 2)
        share = shares([0.5, 0.5, 2, 2], time - before, time) if time else 1
        scenery += (shares([2], time - before, time) if time else 1) * (small - scenery)
        strange = np.log1p(smooth(abs(small - scenery).mean(0), 0.7) / 0.1)
        averages, before = averages + share * (blurred - averages), time
        moving = np.concatenate([maps[5:9], blurred[:2], averages])
        overall = [np.full_like(plane, plane.mean()) for plane in moving[::2]]
        spectral = qdct(rgb, motion)
        surprise = np.log(pool(smooth(spectral, 1.5), 2))
        cues = [
            maps[9],
            *maps[:5],
            *np.log1p(np.array([*moving, *overall]) / 0.004),
            strange,
            surprise,
            np.log(maps[9] + 0.01),
            ndimage.correlate1d(maps[1], [-1, 0, 1], 0, mode="nearest"),
        ]
        hidden = np.tensordot(arrays["head.hidden"], cues, 1).clip(arrays["head.floors"][..., None])
        yield finish(np.tensordot(arrays["head.out"], hidden, 1), spectral)
