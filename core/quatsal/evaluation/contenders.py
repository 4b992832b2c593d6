"""The things that can be scored: the detector, a folder of maps, or any function."""

import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from quatsal.arrays import Bytes, Floats
from quatsal.detector import Detector
from quatsal.evaluation.data.catalog import Catalog
from quatsal.evaluation.data.samples import Dataset, DatasetError, Sample, count, some
from quatsal.evaluation.truth import CENTER_BLOB, FRAME_GROUPS, MAX_GROUPS, Scores, Truth
from quatsal.image.imagefile import IMAGE_SUFFIXES, read_image
from quatsal.media.frame import Frame
from quatsal.media.sources.photos import find_files
from quatsal.registry import ALGORITHMS
from quatsal.settings import DESCRIPTIONS, Settings, as_text
from quatsal.wording import differing, telling

Candidate = Settings | Detector | str | PathLike[str] | Callable[[Bytes], ArrayLike]
_MOVING = {"motion", "stabilize"}
_CALLING = threading.RLock()
"""Users' functions take turns, as a detector or network inside one is seldom safe to share."""


@dataclass(frozen=True)
class Trial:
    """One picture's or frame's turn. `image()` decodes its BGR pixels only the first time."""

    sample: Sample
    truth: Truth
    subjects: NDArray[np.intp]
    image: Callable[[], Bytes]
    index: int = 0
    """A frame's number in its clip."""


class Contender:
    """Makes a map for each picture or frame. Several threads call it at once."""

    name: str
    settings: Settings | None = None

    def for_clip(self) -> "Contender":
        """The one that is to `see` all frames of one clip, in order."""
        return self

    def see(self, frame: Frame) -> None:
        pass

    def map(self, trial: Trial) -> Floats:
        raise NotImplementedError

    def score(self, trial: Trial, metrics: Iterable[str]) -> Scores:
        return trial.truth.score(self.map(trial), tuple(metrics))


class Detecting(Contender):
    """The product's own detector."""

    settings: Settings

    def __init__(self, settings: Settings, name: str = "") -> None:
        self.name, self.settings = name, settings
        self._idle: list[Detector] = []

    def for_clip(self) -> Contender:
        return _Watching(Detector(self.settings))

    def map(self, trial: Trial) -> Floats:
        # Threads borrow detectors, so a wide sweep on many cores needs only a few of each.
        image = trial.image()
        try:
            detector = self._idle.pop()
        except IndexError:
            detector = Detector(self.settings)
        grid = detector(image).grid
        self._idle.append(detector)
        return grid


class _Watching(Contender):
    def __init__(self, detector: Detector) -> None:
        self._detector = detector

    def see(self, frame: Frame) -> None:
        self._result = self._detector(frame.picture, frame.time)

    def map(self, trial: Trial) -> Floats:
        return self._result.grid


class Function(Contender):
    """A function from a BGR image to a map."""

    def __init__(self, function: Callable[[Bytes], ArrayLike]) -> None:
        self.name = getattr(function, "__name__", type(function).__name__)
        self._function = function

    def map(self, trial: Trial) -> Floats:
        # The copy keeps a function that writes on its input from spoiling the next model's.
        image = trial.image().copy()
        with _CALLING:
            result = self._function(image)
            return _as_map(getattr(result, "grid", result), f"{self.name} on {trial.sample.name}")


class Maps(Contender):
    """Another model's maps: for each picture, a grey image or NPY file of the same name.

    A clip has a folder of those with one for each frame, or an NPY file of (frames, rows, columns).
    """

    def __init__(self, folder: Path, dataset: Dataset) -> None:
        if not folder.is_dir():
            raise DatasetError(
                f"{folder}: no such folder of maps, nor an algorithm ({', '.join(ALGORITHMS)})"
            )
        self.name, self._moving = str(folder), dataset.moving
        catalog = Catalog(folder, {*IMAGE_SUFFIXES, ".npy"}, [s.path for s in dataset.samples])
        names = {
            s.name: s.name.rpartition(".")[0] if s.timeline else s.name for s in dataset.samples
        }
        found = catalog.match(names.values())
        self._frames = {
            name: find_files(str(folder / stem))
            for name, stem in names.items()
            if dataset.moving and (folder / stem).is_dir()
        }
        self._files = {name: file for name, stem in names.items() if (file := found[stem])}
        if missing := [name for name in names if not (name in self._files or name in self._frames)]:
            how = (
                "a clip's maps are a folder of images, or an .npy file, with its name"
                if dataset.moving
                else "a map has its image's name, with any image suffix or .npy"
            )
            raise DatasetError(
                f"{folder}: no map for {count(len(missing), dataset.noun)} ({some(missing)}); {how}"
            )
        owners: dict[Path, str] = {}
        for name, file in self._files.items():
            if owners.setdefault(file, name) != name:
                raise DatasetError(f"{file} could be the map of {owners[file]} or of {name}")

    def map(self, trial: Trial) -> Floats:
        frames = self._frames.get(trial.sample.name)
        file = frames[0].parent if frames else self._files[trial.sample.name]
        try:
            file = frames[trial.index] if frames else file
            values = np.asarray(_read_map(file))
            if self._moving and not frames and values.ndim > 2:
                values = values[trial.index]
            saliency = _as_map(values, str(file))
        except IndexError:
            raise DatasetError(f"{file}: has no map for frame {trial.index}") from None
        except (OSError, ValueError, EOFError) as error:
            raise DatasetError(f"{file}: not readable as a map ({error})") from None
        if saliency.max() <= 0 and saliency.min() < 0:
            raise DatasetError(
                f"{file}: no value is above 0, as in a log density, but its exponential does not "
                "add up to 1; save the density itself"
            )
        return saliency


def _read_map(file: Path) -> ArrayLike:
    if file.suffix.lower() == ".npy":
        return np.load(file, mmap_mode="r")
    with Image.open(file) as image:
        if image.mode.startswith(("I", "F")) or image.mode == "L":
            return np.asarray(image)
        pixels = read_image(image)
    if np.ptp(pixels[::4, ::4], axis=2).mean() > 4:
        raise DatasetError(f"{file}: a map must be grey; colours cannot be read back as values")
    return pixels[..., 1]


def _as_map(values: ArrayLike, source: str) -> Floats:
    array = np.asarray(values)
    array = array.squeeze() if array.ndim > 2 else array
    if array.ndim != 2 or not array.size or array.dtype.kind not in "buif":
        raise DatasetError(f"{source}: a map is a 2-D array of numbers, not {array.shape}")
    if array.dtype.kind == "f":
        if array.max() <= 0 and array.size > 1:
            density = np.exp(array, dtype=np.float64)
            array = density if abs(density.sum() - 1) < 0.02 else array  # it was a log density
        if not np.isfinite(array).all():
            raise DatasetError(f"{source}: the map holds NaN or infinity")
        # No metric depends on scale, and this keeps squares within single precision.
        array = array / (np.abs(array).max() or 1)
    return np.ascontiguousarray(array, np.float32)


class Fixed(Contender):
    """The same map for every picture."""

    def __init__(self, name: str, saliency: Floats) -> None:
        self.name, self._saliency = name, saliency

    def map(self, trial: Trial) -> Floats:
        return self._saliency


class Observers(Contender):
    """Where the other people looked."""

    name = "other observers"

    def score(self, trial: Trial, metrics: Iterable[str]) -> Scores:
        groups = FRAME_GROUPS if trial.sample.timeline else MAX_GROUPS
        return trial.truth.score_observers(trial.subjects, tuple(metrics), groups)


def reference_models(dataset: Dataset) -> list[Contender]:
    """Chance, the centre blob, and the other observers."""
    models: list[Contender] = [
        Fixed("chance", np.ones((1, 1), np.float32)),
        Fixed("centre blob", CENTER_BLOB),
    ]
    return models + [Observers()] * any(sample.subjects.any() for sample in dataset.samples)


def in_effect(settings: Settings, moving: bool = False) -> tuple[tuple[str, Any], ...]:
    """The settings that decide the map of a photograph or, if `moving`, of a frame of a clip."""
    values = settings.as_dict() | {"weights": settings.channel_weights}
    used = settings.entry.uses - (set() if moving else _MOVING)
    return tuple(item for item in values.items() if item[0] in used)


def make_models(candidates: Iterable[Candidate], dataset: Dataset) -> list[Contender]:
    """Name and wrap the candidates, leaving out settings that would repeat earlier ones' maps."""
    distinct: dict[object, Any] = {}
    for item in candidates:
        if isinstance(item, Detector):
            item = item.settings
        elif isinstance(item, str) and item.lower() in ALGORITHMS and not Path(item).is_dir():
            item = Settings().replace(algorithm=item)
        key = in_effect(item, dataset.moving) if isinstance(item, Settings) else id(item)
        distinct.setdefault(key, item)
    also = differing(item for item in distinct.values() if isinstance(item, Settings))
    return [
        Detecting(item, name_of(item, also, dataset.moving))
        if isinstance(item, Settings)
        else Function(item)
        if callable(item)
        else Maps(Path(item), dataset)
        for item in distinct.values()
    ]


def name_of(settings: Settings, also: Iterable[str] = (), moving: bool = False) -> str:
    """The algorithm, and those of its settings that are not the default or are among `also`."""
    return " ".join(
        as_text(value) if DESCRIPTIONS[name].choices else f"{name}={as_text(value)}"
        for name, value in telling(settings, {"algorithm", *also}).items()
        if moving or name not in _MOVING
    )
