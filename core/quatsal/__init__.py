"""Real-time visual saliency: what stands out, and where a person would look.

>>> import quatsal
>>> frame = next(iter(quatsal.open_source("demo")))
>>> heat = quatsal.saliency(frame.image)
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from quatsal.analysis.analyzing import analyze as analyze
    from quatsal.detector import Detector as Detector
    from quatsal.drawing.heatmap import overlay as overlay
    from quatsal.errors import QuatsalError as QuatsalError
    from quatsal.framing.best_box import crop as crop
    from quatsal.image.yuv import YuvImage as YuvImage
    from quatsal.media.album import detect_all as detect_all
    from quatsal.media.sources.kinds import open_source as open_source
    from quatsal.result.peaks import Peak as Peak
    from quatsal.result.regions import Region as Region
    from quatsal.result.saliency import Saliency as Saliency
    from quatsal.settings import Settings as Settings
    from quatsal.still import saliency as saliency

# Names load on first use, so that `quatsal --help` never waits for numba.
_HOMES = {
    "Detector": "detector",
    "Peak": "result.peaks",
    "QuatsalError": "errors",
    "Region": "result.regions",
    "Saliency": "result.saliency",
    "Settings": "settings",
    "YuvImage": "image.yuv",
    "analyze": "analysis.analyzing",
    "crop": "framing.best_box",
    "detect_all": "media.album",
    "open_source": "media.sources.kinds",
    "overlay": "drawing.heatmap",
    "saliency": "still",
}
__all__ = list(_HOMES)


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'quatsal' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"quatsal.{_HOMES[name]}"), name)
        return globals()[name]
