"""Numeric one-qubit gates as the pair (a, b) of the matrix [[a, -b*], [b, a*]].

Two Python complex numbers multiply many times faster than a 2 by 2 array.
"""

import cmath
import math

from qnnc.model.gates import QUARTER, Gate, euler_angles

Rotation = tuple[complex, complex]
IDENTITY: Rotation = (1, 0)
TOLERANCE = 1e-9
"""Angles closer than this, in radians, are taken as equal."""

_HALF = math.sqrt(0.5)
_FIXED: dict[str, Rotation] = {"h": (-1j * _HALF, -1j * _HALF), "x": (0, -1j), "sx": (_HALF, -1j * _HALF)}


def rotation(gate: Gate) -> Rotation:
    if not gate.angles:
        return _FIXED[gate.name]
    if gate.name[0] == "u":
        return from_euler(*euler_angles(gate.angles))
    cos, sin = math.cos(gate.angles[0] / 2), math.sin(gate.angles[0] / 2)
    if gate.name == "rz":
        return complex(cos, -sin), 0
    return cos, (sin if gate.name == "ry" else -1j * sin)


def then(first: Rotation, second: Rotation) -> Rotation:
    (a, b), (c, d) = first, second
    return c * a - d.conjugate() * b, d * a + c.conjugate() * b


def inverse(turn: Rotation) -> Rotation:
    return turn[0].conjugate(), -turn[1]


def from_euler(theta: float, phi: float, lam: float) -> Rotation:
    """The inverse of `euler`."""
    cos, sin = math.cos(theta / 2), math.sin(theta / 2)
    return cmath.rect(cos, -(phi + lam) / 2), cmath.rect(sin, (phi - lam) / 2)


def euler(turn: Rotation) -> tuple[float, float, float]:
    """(θ, φ, λ) with θ in [0, π], for rz(λ), then ry(θ), then rz(φ)."""
    a, b = turn
    total, difference = -cmath.phase(a), cmath.phase(b)
    return 2 * math.atan2(abs(b), abs(a)), total + difference, total - difference


def wrapped(angle: float) -> float:
    """The same turn within [-π, π], with rounding errors removed from multiples of a quarter turn."""
    angle = math.remainder(angle, math.tau)
    nearest = round(angle / QUARTER) * QUARTER
    return nearest if abs(angle - nearest) < TOLERANCE else angle
