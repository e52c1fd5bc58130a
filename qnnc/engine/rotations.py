"""Pauli rotations and expectations on a state of real registers.

Register 2k is the real part of amplitude k and 2k + 1 its imaginary part. There, i^m X^x Z^z is the
signed permutation r -> r ^ flip with the sign (-1)^parity(r & signs), so exp(-i t P / 2) turns
disjoint pairs of registers by t / 2, whatever the weight of P.
"""

from qnnc.engine.jit import inner
from qnnc.engine.simd import Registers, Vector, parity, splat


@inner
def _first_of_pair(pair: int, signs: int) -> int:
    """Counts through the registers whose sign is +."""
    pivot = signs & -signs
    register = pair + (pair & -pivot)
    return register + parity(register & signs) * pivot


@inner
def rotate(state: Registers, pairs: int, flip: int, signs: int, cos: Vector, sin: Vector) -> None:
    for pair in range(pairs):
        i = _first_of_pair(pair, signs)
        a, b = state[i], state[i ^ flip]
        state[i] = cos * a - sin * b
        state[i ^ flip] = cos * b + sin * a


@inner
def unrotate(
    state: Registers, adjoint: Registers, pairs: int, flip: int, signs: int, cos: Vector, sin: Vector
) -> Vector:
    """Undoes `rotate` on a state and its adjoint, and returns the derivative by the turning angle."""
    gain = loss = splat(state, 0.0)
    for pair in range(pairs):
        i = _first_of_pair(pair, signs)
        j = i ^ flip
        a, b, u, v = state[i], state[j], adjoint[i], adjoint[j]
        gain += v * a
        loss += u * b
        state[i] = cos * a + sin * b
        state[j] = cos * b - sin * a
        adjoint[i] = cos * u + sin * v
        adjoint[j] = cos * v - sin * u
    return gain - loss


@inner
def expectation(state: Registers, pairs: int, flip: int, signs: int) -> Vector:
    plus = minus = splat(state, 0.0)
    for pair in range(pairs):
        i = _first_of_pair(pair, signs)
        j = i ^ (signs & -signs)
        plus += state[i] * state[i ^ flip]
        minus += state[j] * state[j ^ flip]
    return plus - minus if signs else _unsigned_expectation(state, pairs, flip)


@inner
def _unsigned_expectation(state: Registers, pairs: int, flip: int) -> Vector:
    result = splat(state, 0.0)
    for i in range(2 * pairs):
        result += state[i] * state[i ^ flip]
    return result


@inner
def add_pauli(
    state: Registers, adjoint: Registers, pairs: int, flip: int, signs: int, weight: Vector
) -> None:
    """adjoint += weight * P state."""
    if signs == 0:
        for i in range(2 * pairs):
            adjoint[i] += weight * state[i ^ flip]
        return
    for pair in range(pairs):
        i = _first_of_pair(pair, signs)
        j = i ^ (signs & -signs)
        adjoint[i] += weight * state[i ^ flip]
        adjoint[j] -= weight * state[j ^ flip]


@inner
def join(state: Registers, size: int, qubit: Registers) -> None:
    """Extends a state of `size` amplitudes by a lone qubit, as its new top bit."""
    re0, im0, re1, im1 = qubit[0], qubit[1], qubit[2], qubit[3]
    top = state + 2 * size
    for i in range(0, 2 * size, 2):
        re, im = state[i], state[i + 1]
        state[i], state[i + 1] = re * re0 - im * im0, re * im0 + im * re0
        top[i], top[i + 1] = re * re1 - im * im1, re * im1 + im * re1


@inner
def unjoin(
    state: Registers, adjoint: Registers, size: int, qubit: Registers, qubit_adjoint: Registers
) -> None:
    re0, im0, re1, im1 = qubit[0], qubit[1], qubit[2], qubit[3]
    sum0 = sum1 = sum2 = sum3 = splat(state, 0.0)
    for i in range(0, 2 * size, 2):
        j = i + 2 * size
        a, b, c, d = state[i], state[i + 1], state[j], state[j + 1]
        re, im = a * re0 + b * im0 + c * re1 + d * im1, b * re0 - a * im0 + d * re1 - c * im1
        state[i], state[i + 1] = re, im
        a, b, c, d = adjoint[i], adjoint[i + 1], adjoint[j], adjoint[j + 1]
        adjoint[i], adjoint[i + 1] = (
            a * re0 + b * im0 + c * re1 + d * im1,
            b * re0 - a * im0 + d * re1 - c * im1,
        )
        sum0 += a * re + b * im
        sum1 += b * re - a * im
        sum2 += c * re + d * im
        sum3 += d * re - c * im
    qubit_adjoint[0], qubit_adjoint[1], qubit_adjoint[2], qubit_adjoint[3] = sum0, sum1, sum2, sum3
