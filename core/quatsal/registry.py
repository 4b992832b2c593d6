"""The algorithms on offer. The detector, the command line and the window all read this table."""

from dataclasses import dataclass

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


ALGORITHMS = {
    entry.name: entry
    for entry in (
        Entry(
            "qdct",
            "QDCT",
            "Sign of the quaternion cosine transform",
            "quatsal.methods.spectral.cosine:Qdct",
            _COLOR,
        ),
        Entry(
            "eigenpqft",
            "EigenPQFT",
            "Eigenaxis and eigenangle of the quaternion Fourier transform",
            "quatsal.methods.spectral.fourier:EigenPqft",
            _AXIS,
        ),
        Entry(
            "eigensr",
            "EigenSR",
            "EigenPQFT, weighted by the spectral residual",
            "quatsal.methods.spectral.fourier:EigenSr",
            _AXIS,
        ),
        Entry(
            "pqft",
            "PQFT",
            "Phase of the quaternion Fourier transform about one fixed axis",
            "quatsal.methods.spectral.fourier:Pqft",
            _AXIS,
        ),
        Entry(
            "dct",
            "DCT",
            "Sign of each channel's cosine transform (the image signature)",
            "quatsal.methods.spectral.cosine:Dct",
            _COLOR,
        ),
        Entry(
            "pft",
            "PFT",
            "Phase of each channel's Fourier transform",
            "quatsal.methods.spectral.fourier:Pft",
            _COLOR,
        ),
        Entry(
            "sr",
            "SR",
            "Spectral residual of each channel",
            "quatsal.methods.spectral.fourier:Sr",
            _COLOR,
        ),
        Entry(
            "wss",
            "WSS",
            "Wavelet scale saliency, at the scale where entropy peaks",
            "quatsal.methods.wavelet.subbands:Wss",
            _WAVELET,
        ),
        Entry(
            "dis",
            "DIS",
            "Wavelet scale saliency, at the scale where mutual information peaks",
            "quatsal.methods.wavelet.subbands:Dis",
            _WAVELET,
        ),
        Entry(
            "pss",
            "PSS",
            "Kadir and Brady's scale saliency, from histograms in growing discs",
            "quatsal.methods.wavelet.pss:Pss",
            _COLOR,
            weights=(1.0, 1.0, 1.0),
        ),
        Entry(
            "itti",
            "Itti-Koch",
            "Centre-surround pyramids of intensity, colour and orientation",
            "quatsal.methods.itti:Itti",
            _ALWAYS,
        ),
        Entry(
            "gaze",
            "Gaze",
            "Spectral maps fused with a tiny network fitted to eye tracking",
            "quatsal.methods.gaze.fusion:Gaze",
            _COLOR | {"center_bias"},
        ),
    )
}
