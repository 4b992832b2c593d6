"""The things that can be scored: the detector, a folder of maps, or any function."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from quatsal.arrays import Bytes, Floats
from quatsal.detector import Detector
from quatsal.evaluation.data.catalog import Catalog
from quatsal.evaluation.data.samples import Dataset, DatasetError, Sample, count, some
from quatsal.evaluation.truth import Scores, Truth
from quatsal.image.imagefile import IMAGE_SUFFIXES, read_image
from quatsal.settings import DESCRIPTIONS, Settings, as_text
from quatsal.wording import differing, telling

Candidate = Settings | str | PathLike[str] | Callable[[Bytes], ArrayLike]
_MOVING = {"motion", "stabilize"}


@dataclass(frozen=True)
class Trial:
    """One picture's turn. `image()` gives its BGR pixels, and decodes them only the first time."""

    sample: Sample
    truth: Truth
    image: Callable[[], Bytes]


class Contender:
    """Makes a map for each picture. Several threads call it at once."""

    name: str
    settings: Settings | None = None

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


class Function(Contender):
    """A function from a BGR image to a map."""

    def __init__(self, function: Callable[[Bytes], ArrayLike]) -> None:
        self.name = getattr(function, "__name__", type(function).__name__)
        self._function = function

    def map(self, trial: Trial) -> Floats:
        # The copy keeps a function that writes on its input from spoiling the next model's.
        result = self._function(trial.image().copy())
        return _as_map(getattr(result, "grid", result), f"{self.name} on {trial.sample.name}")


class Maps(Contender):
    """Another model's maps: for each picture, a grey image or NPY file of the same name."""

    def __init__(self, folder: Path, dataset: Dataset) -> None:
        if not folder.is_dir():
            raise DatasetError(f"{folder}: no such folder of maps")
        self.name = str(folder)
        catalog = Catalog(folder, {*IMAGE_SUFFIXES, ".npy"}, [s.path for s in dataset.samples])
        files = catalog.match(sample.name for sample in dataset.samples)
        if missing := [name for name, file in files.items() if not file]:
            raise DatasetError(
                f"{folder}: no map for {count(len(missing), 'image')} ({some(missing)}); "
                "a map has its image's name, with any image suffix or .npy"
            )
        self._files = {name: file for name, file in files.items() if file}
        owners: dict[Path, str] = {}
        for name, file in self._files.items():
            if owners.setdefault(file, name) != name:
                raise DatasetError(f"{file} could be the map of {owners[file]} or of {name}")

    def map(self, trial: Trial) -> Floats:
        file = self._files[trial.sample.name]
        try:
            return _as_map(_read_map(file), str(file))
        except (OSError, ValueError, EOFError) as error:
            raise DatasetError(f"{file}: not readable as a map ({error})") from None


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
        return trial.truth.score_observers(trial.sample.subjects, tuple(metrics))


def reference_models(dataset: Dataset) -> list[Contender]:
    """Chance, a Gaussian with a quarter of each side as its sigma, and the other observers."""
    bell = np.exp(-0.5 * np.linspace(-2, 2, 129, dtype=np.float32) ** 2)
    models: list[Contender] = [
        Fixed("chance", np.ones((1, 1), np.float32)),
        Fixed("centre blob", np.outer(bell, bell)),
    ]
    return models + [Observers()] * any(sample.subjects.any() for sample in dataset.samples)


def in_effect(settings: Settings) -> tuple[tuple[str, Any], ...]:
    """The settings that decide a photograph's map. Where these are equal, so are the maps."""
    values = settings.as_dict() | {"weights": settings.channel_weights}
    return tuple(item for item in values.items() if item[0] in settings.entry.uses - _MOVING)


def make_models(candidates: Iterable[Candidate], dataset: Dataset) -> list[Contender]:
    """Name and wrap the candidates, leaving out settings that would repeat earlier ones' maps."""
    distinct: dict[object, Candidate] = {}
    for item in candidates:
        distinct.setdefault(in_effect(item) if isinstance(item, Settings) else id(item), item)
    also = differing(item for item in distinct.values() if isinstance(item, Settings))
    return [
        Detecting(item, name_of(item, also))
        if isinstance(item, Settings)
        else Function(item)
        if callable(item)
        else Maps(Path(item), dataset)
        for item in distinct.values()
    ]


def name_of(settings: Settings, also: Iterable[str] = ()) -> str:
    """The algorithm, and those of its settings that are not the default or are among `also`."""
    return " ".join(
        as_text(value) if DESCRIPTIONS[name].choices else f"{name}={as_text(value)}"
        for name, value in telling(settings, {"algorithm", *also}).items()
        if name not in _MOVING
    )
