"""Sine, cosine and exponential of a vector. LLVM would call the C library once for each lane."""

import math

import numpy as np

from qnnc.engine.jit import inner
from qnnc.engine.simd import Vector, lanes, nearest, splat

_TAYLOR = np.array([1 / math.factorial(k) for k in range(24)])


@inner
def cos_sin(angle: Vector) -> tuple[Vector, Vector]:
    half = angle * 0.5 - nearest(angle * (0.5 / math.pi)) * math.pi
    square = half * half
    cos = sin = splat(angle, 0.0)
    for k in range(6 if lanes(angle) == 16 else 11, -1, -1):
        cos = _TAYLOR[2 * k] - cos * square
        sin = _TAYLOR[2 * k + 1] - sin * square
    sin *= half
    return cos * cos - sin * sin, sin * cos * 2.0


@inner
def exp_of_negative(x: Vector) -> Vector:
    """exp(x) for x <= 0, floored at exp(-32)."""
    small = max(x, -32.0) * (1 / 32)
    result = splat(x, 0.0)
    for k in range(7 if lanes(x) == 16 else 15, -1, -1):
        result = result * small + _TAYLOR[k]
    for _ in range(5):
        result *= result
    return result
