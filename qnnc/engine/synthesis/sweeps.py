"""Rows applied to the columns of a matrix, one column in each lane, and their adjoint gradient.

A state is `size` registers of real parts and, unless it is real, as many of imaginary parts. Four
registers that differ in a row's two bits are loaded once for both its rotations and its link.
`cos` and `sin` hold half angles: two Y angles for each row, and then two Z angles for each.
"""

from typing import Any

import numpy as np

from qnnc.engine.jit import inner
from qnnc.engine.simd import Registers, Vector, splat, total
from qnnc.engine.synthesis.rows import CZ_SWAP, NO_LINK


@inner
def _corner(count: int, a: int, b: int) -> int:
    """Counts through the indices in which the bits a and b are clear."""
    count += count & -min(a, b)
    return count + (count & -max(a, b))


@inner
def _turn(x: Vector, y: Vector, cos: Any, sin: Any) -> tuple[Vector, Vector]:
    return x * cos - y * sin, y * cos + x * sin


@inner
def _phases(state: Registers, size: int, a: int, b: int, ca: Any, sa: Any, cb: Any, sb: Any) -> None:
    c0, s0, c1, s1 = ca * cb - sa * sb, sa * cb + ca * sb, ca * cb + sa * sb, sa * cb - ca * sb
    for count in range(size >> 2):
        re = state + _corner(count, a, b)
        im = re + size
        im[0], re[0] = _turn(im[0], re[0], c0, s0)
        im[b], re[b] = _turn(im[b], re[b], c1, s1)
        re[a], im[a] = _turn(re[a], im[a], c1, s1)
        re[a + b], im[a + b] = _turn(re[a + b], im[a + b], c0, s0)


@inner
def forward(state: Registers, size: int, parts: int, bits: np.ndarray, cos: Any, sin: Any) -> None:
    """bits[row] is (first wire's bit, second wire's bit, link)."""
    for row in range(len(bits)):
        a, b, link, y = bits[row, 0], bits[row, 1], bits[row, 2], 2 * row
        if parts == 2:
            z = y + 2 * len(bits)
            _phases(state, size, a, b, cos[z], sin[z], cos[z + 1], sin[z + 1])
        ca, sa, cb, sb = cos[y], sin[y], cos[y + 1], sin[y + 1]
        sign = splat(state, 1.0 if link == NO_LINK else -1.0)
        to_a, to_b = (b, a) if link == CZ_SWAP else (a, b)
        for count in range(size * parts >> 2):
            at = state + _corner(count, a, b)
            x0, x2 = _turn(at[0], at[a], ca, sa)
            x1, x3 = _turn(at[b], at[a + b], ca, sa)
            at[0], at[to_b] = _turn(x0, x1, cb, sb)
            at[to_a], x3 = _turn(x2, x3, cb, sb)
            at[a + b] = x3 * sign


@inner
def _phase_slopes(state: Registers, adjoint: Registers, size: int, a: int, b: int) -> tuple[float, float]:
    even = odd = splat(state, 0.0)
    for count in range(size >> 2):
        i = _corner(count, a, b)
        re, im, u, v = state + i, state + (i + size), adjoint + i, adjoint + (i + size)
        even += (u[0] * im[0] - v[0] * re[0]) - (u[a + b] * im[a + b] - v[a + b] * re[a + b])
        odd += (u[b] * im[b] - v[b] * re[b]) - (u[a] * im[a] - v[a] * re[a])
    return total(even + odd), total(even - odd)


@inner
def backward(
    state: Registers,
    adjoint: Registers,
    size: int,
    parts: int,
    bits: np.ndarray,
    cos: Any,
    sin: Any,
    out: Any,
) -> None:
    """Undoes `forward` on a state and its adjoint, and writes the derivatives by the half angles."""
    for row in range(len(bits) - 1, -1, -1):
        a, b, link, y = bits[row, 0], bits[row, 1], bits[row, 2], 2 * row
        ca, sa, cb, sb = cos[y], -sin[y], cos[y + 1], -sin[y + 1]
        sign = splat(state, 1.0 if link == NO_LINK else -1.0)
        to_a, to_b = (b, a) if link == CZ_SWAP else (a, b)
        slope_a = slope_b = splat(state, 0.0)
        for count in range(size * parts >> 2):
            i = _corner(count, a, b)
            at, by = state + i, adjoint + i
            x0, x1, x2, x3 = at[0], at[to_b], at[to_a], at[a + b] * sign
            u0, u1, u2, u3 = by[0], by[to_b], by[to_a], by[a + b] * sign
            slope_a += u2 * x0 - u0 * x2 + u3 * x1 - u1 * x3
            slope_b += u1 * x0 - u0 * x1 + u3 * x2 - u2 * x3
            (x0, x1), (x2, x3) = _turn(x0, x1, cb, sb), _turn(x2, x3, cb, sb)
            (u0, u1), (u2, u3) = _turn(u0, u1, cb, sb), _turn(u2, u3, cb, sb)
            (at[0], at[a]), (at[b], at[a + b]) = _turn(x0, x2, ca, sa), _turn(x1, x3, ca, sa)
            (by[0], by[a]), (by[b], by[a + b]) = _turn(u0, u2, ca, sa), _turn(u1, u3, ca, sa)
        out[y], out[y + 1] = total(slope_a), total(slope_b)
        if parts == 2:
            z = y + 2 * len(bits)
            out[z], out[z + 1] = _phase_slopes(state, adjoint, size, a, b)
            _phases(state, size, a, b, cos[z], -sin[z], cos[z + 1], -sin[z + 1])
            _phases(adjoint, size, a, b, cos[z], -sin[z], cos[z + 1], -sin[z + 1])
