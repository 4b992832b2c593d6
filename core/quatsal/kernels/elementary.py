"""float32 logarithms and exponentials as plain arithmetic, good to a few units in the last place.

A call into the C library would stop the loop around it from being vectorised.
"""

import numpy as np
from numpy import float32 as f32
from numpy import int32 as i32

from quatsal.kernels.jit import inline

_LN2 = np.float32(np.log(2))
_LOG2E = np.float32(1 / np.log(2))
_SQRT_HALF_BITS = 0x3F3504F3
_MANTISSA_BITS = 23


@inline
def log(x: f32) -> f32:
    """The natural logarithm of a positive, normal number."""
    bits = f32(x).view(i32)
    exponent = i32(i32(bits - _SQRT_HALF_BITS) >> _MANTISSA_BITS)
    mantissa = i32(bits - (exponent << _MANTISSA_BITS)).view(f32)
    # log m = 2 artanh s, with |s| < 0.18 because m lies between sqrt(1/2) and sqrt(2).
    s = (mantissa - f32(1)) / (mantissa + f32(1))
    z = s * s
    series = f32(2) + z * (f32(2 / 3) + z * (f32(2 / 5) + z * f32(2 / 7)))
    return f32(exponent) * _LN2 + s * series


@inline
def exp(x: f32) -> f32:
    """e to the power of `x`, which is clipped to ±87."""
    y = min(max(f32(x), f32(-87)), f32(87)) * _LOG2E
    whole = np.rint(y)
    r = (y - whole) * _LN2
    tail = f32(1 / 24) + r * (f32(1 / 120) + r * f32(1 / 720))
    series = f32(1) + r * (f32(1) + r * (f32(1 / 2) + r * (f32(1 / 6) + r * tail)))
    return series * i32((i32(whole) + 127) << _MANTISSA_BITS).view(f32)


@inline
def power(x: f32, exponent: float) -> f32:
    """A positive number to any power."""
    return exp(log(x) * f32(exponent))
