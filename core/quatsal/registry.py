"""The algorithms on offer. The detector, the command line and the window all read this table."""

from __future__ import annotations

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from quatsal.algorithm import Algorithm
    from quatsal.arrays import Shape
    from quatsal.settings import Settings

_ALWAYS = frozenset({"algorithm", "motion", "scales", "sigma", "size", "stabilize"})
_COLOR = _ALWAYS | {"color_space", "weights"}
_AXIS = _COLOR | {"axis"}
_WAVELET = _COLOR | {"transform", "mode"}


@dataclass(frozen=True)
class Entry:
    """One algorithm. `factory` is "module:name", imported when the algorithm is first used."""

    name: str
    label: str
    summary: str
    factory: str
    uses: frozenset[str]
    weights: tuple[float, float, float] | None = None
    """Its recommended colour weights, if they are not the colour space's."""

    def create(self, settings: Settings, shape: Shape) -> Algorithm:
        """Plan the algorithm for a grid of `shape`."""
        return resolve_name(self.factory)(settings, shape)

    def why_not(self, setting: str) -> str | None:
        """Say why `setting` has no effect on this algorithm, or None if it has one."""
        if setting in self.uses:
            return None
        users = ", ".join(entry.label for entry in ALGORITHMS.values() if setting in entry.uses)
        return f"This has no effect on {self.label}; it applies to {users}."


ALGORITHMS = {
    entry.name: entry
    for entry in (
        Entry(
            "qdct",
            "QDCT",
            "Sign of the quaternion cosine transform",
            "quatsal.spectral.cosine:Qdct",
            _COLOR,
        ),
        Entry(
            "eigenpqft",
            "EigenPQFT",
            "Eigenaxis and eigenangle of the quaternion Fourier transform",
            "quatsal.spectral.fourier:EigenPqft",
            _AXIS,
        ),
        Entry(
            "eigensr",
            "EigenSR",
            "EigenPQFT, weighted by the spectral residual",
            "quatsal.spectral.fourier:EigenSr",
            _AXIS,
        ),
        Entry(
            "pqft",
            "PQFT",
            "Phase of the quaternion Fourier transform about one fixed axis",
            "quatsal.spectral.fourier:Pqft",
            _AXIS,
        ),
        Entry(
            "dct",
            "DCT",
            "Sign of each channel's cosine transform (the image signature)",
            "quatsal.spectral.cosine:Dct",
            _COLOR,
        ),
        Entry(
            "pft",
            "PFT",
            "Phase of each channel's Fourier transform",
            "quatsal.spectral.fourier:Pft",
            _COLOR,
        ),
        Entry(
            "sr",
            "SR",
            "Spectral residual of each channel",
            "quatsal.spectral.fourier:Sr",
            _COLOR,
        ),
        Entry(
            "wss",
            "WSS",
            "Wavelet scale saliency, at the scale where entropy peaks",
            "quatsal.wavelet.saliency:Wss",
            _WAVELET,
        ),
        Entry(
            "dis",
            "DIS",
            "Wavelet scale saliency, at the scale where mutual information peaks",
            "quatsal.wavelet.saliency:Dis",
            _WAVELET,
        ),
        Entry(
            "pss",
            "PSS",
            "Kadir and Brady's scale saliency, from histograms in growing discs",
            "quatsal.wavelet.pss:Pss",
            _COLOR,
            weights=(1.0, 1.0, 1.0),
        ),
        Entry(
            "itti",
            "Itti-Koch",
            "Centre-surround pyramids of intensity, colour and orientation",
            "quatsal.itti:Itti",
            _ALWAYS,
        ),
        Entry(
            "gaze",
            "Gaze",
            "Spectral maps fused with a tiny network fitted to eye tracking",
            "quatsal.gaze.model:Gaze",
            _ALWAYS | {"center_bias"},
        ),
    )
}
