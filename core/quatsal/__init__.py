"""Real-time visual saliency: where a person would look.

>>> import quatsal
>>> frame = next(iter(quatsal.open_source("demo")))
>>> heat = quatsal.saliency(frame.image)
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from quatsal.detector import Detector as Detector
    from quatsal.drawing import overlay as overlay
    from quatsal.errors import QuatsalError as QuatsalError
    from quatsal.media.sources import open_source as open_source
    from quatsal.result import Peak as Peak
    from quatsal.result import Region as Region
    from quatsal.result import Saliency as Saliency
    from quatsal.settings import Settings as Settings
    from quatsal.still import saliency as saliency
    from quatsal.yuv import YuvImage as YuvImage

# Names load on first use, so that `quatsal --help` never waits for numba.
_HOMES = {
    "Detector": "detector",
    "Peak": "result",
    "QuatsalError": "errors",
    "Region": "result",
    "Saliency": "result",
    "Settings": "settings",
    "YuvImage": "yuv",
    "open_source": "media.sources",
    "overlay": "drawing",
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
