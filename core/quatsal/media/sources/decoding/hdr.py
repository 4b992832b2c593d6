"""HDR and wide-gamut video, brought to an ordinary screen.

Light is counted in units of HDR reference white, 203 cd/m2. FFmpeg's scaler can do this too, but
takes seconds to start and clips the highlights.
"""

from functools import cache

import av
import numpy as np
from av.video.reformatter import ColorPrimaries, ColorTrc

from quatsal.arrays import Bytes, Floats
from quatsal.image.convert import reformat
from quatsal.image.picture import Size
from quatsal.kernels.jit import kernel

_WHITE = 203
_GAMMA = 2.4
_KNEE = 0.5
"""Light up to here is kept as it is; the rest is rolled off towards 1."""
_CODES, _STEPS = 1024, 16384
_BT2020_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]], np.float32
)
_ENCODE = np.round(255 * np.linspace(0, 1, _STEPS) ** (1 / _GAMMA)).astype(np.uint8)


def tone_map(frame: av.VideoFrame, size: Size) -> Bytes:
    """The frame as BGR with BT.709 primaries, at `size`."""
    width, height = size
    green, blue, red = (
        np.frombuffer(plane, np.uint16).reshape(height, -1)  # type: ignore[call-overload]
        for plane in reformat(frame, "gbrp10le", size).planes
    )
    wide = frame.color_primaries != ColorPrimaries.BT709
    gamut = _BT2020_TO_BT709 if wide else np.eye(3, dtype=np.float32)
    out = np.empty((height, width, 3), np.uint8)
    _map(red, green, blue, *_curves(frame.color_trc), gamut, _ENCODE, out)
    return out


@cache
def _curves(transfer: int) -> tuple[Floats, Floats]:
    """For each code: its linear light, and the gain for a pixel whose largest code it is."""
    signal = np.linspace(0, 1, _CODES)
    if transfer == ColorTrc.SMPTE2084:
        root = signal ** (32 / 2523)
        ratio = np.maximum(root - 107 / 128, 0) / (2413 / 128 - 2392 / 128 * root)
        shown = linear = ratio ** (8192 / 1305) * 10_000 / _WHITE
    elif transfer == ColorTrc.ARIB_STD_B67:
        upper = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        linear = np.where(signal <= 0.5, signal**2 / 3, upper)
        shown = linear**1.2 * 1000 / _WHITE  # system gamma, on the largest channel
    else:
        return (signal**_GAMMA).astype(np.float32), np.ones(_CODES, np.float32)
    excess = np.maximum(shown - _KNEE, 0) / (1 - _KNEE)
    rolled = np.minimum(shown, _KNEE) + (1 - _KNEE) * excess / (1 + excess)
    # One gain for all three channels keeps hue and saturation.
    return linear.astype(np.float32), (rolled / np.maximum(linear, 1e-12)).astype(np.float32)


@kernel
def _map(
    red: Bytes,
    green: Bytes,
    blue: Bytes,
    linear: Floats,
    gain: Floats,
    gamut: Floats,
    encode: Bytes,
    out: Bytes,
) -> None:
    width = out.shape[1]
    top, last = np.uint16(_CODES - 1), np.float32(_STEPS - 1)
    light = np.empty((3, width), np.float32)
    steps = np.empty((3, width), np.uint16)
    # Three passes over each row, so that the arithmetic between the look-ups vectorises.
    for y in range(out.shape[0]):
        for x in range(width):
            r, g, b = min(red[y, x], top), min(green[y, x], top), min(blue[y, x], top)
            scale = gain[max(r, g, b)] * last
            light[0, x] = linear[r] * scale
            light[1, x] = linear[g] * scale
            light[2, x] = linear[b] * scale
        for channel in range(3):
            from_r, from_g, from_b = gamut[channel, 0], gamut[channel, 1], gamut[channel, 2]
            for x in range(width):
                mixed = from_r * light[0, x] + from_g * light[1, x] + from_b * light[2, x]
                steps[channel, x] = np.int32(min(max(mixed + np.float32(0.5), np.float32(0)), last))
        for x in range(width):
            for channel in range(3):
                out[y, x, 2 - channel] = encode[steps[channel, x]]
