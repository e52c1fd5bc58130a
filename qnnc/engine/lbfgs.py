"""Limited-memory BFGS (Nocedal and Wright, chapter 7), compiled whole so that fits run without the GIL."""

import math
from typing import Any

import numpy as np

from qnnc.engine.jit import inner, kernel
from qnnc.engine.objective import evaluate

REACHED, STALLED, EXHAUSTED = range(3)
_HISTORY = 40
_PATIENCE = 8


@inner
def _dot(a: np.ndarray, i: int, b: np.ndarray, j: int) -> float:
    result = 0.0
    for k in range(a.shape[1]):
        result += a[i, k] * b[j, k]
    return result


@inner
def _add(to: np.ndarray, i: int, amount: float, source: np.ndarray, j: int) -> None:
    for k in range(to.shape[1]):
        to[i, k] += amount * source[j, k]


@inner
def _direction(
    moves: np.ndarray, changes: np.ndarray, notes: np.ndarray, count: int, work: np.ndarray
) -> None:
    """Multiplies work[0] by the inverse Hessian. notes[i] is (move·change, scratch)."""
    first, last = max(0, count - _HISTORY), (count - 1) % _HISTORY
    for age in range(count - 1, first - 1, -1):
        i = age % _HISTORY
        notes[i, 1] = _dot(moves, i, work, 0) / notes[i, 0]
        _add(work, 0, -notes[i, 1], changes, i)
    if count:
        scale = notes[last, 0] / _dot(changes, last, changes, last)
        for k in range(work.shape[1]):
            work[0, k] *= scale
    for age in range(first, count):
        i = age % _HISTORY
        _add(work, 0, notes[i, 1] - _dot(changes, i, work, 0) / notes[i, 0], moves, i)


@kernel
def minimise(
    problem: Any,
    theta: np.ndarray,
    reach: np.ndarray,
    decay: np.ndarray,
    steps: int,
    goal: float,
    stall: float,
) -> tuple[float, int, int]:
    """Improves `theta` in place and returns (loss, evaluations, why it stopped).

    Args:
        reach: each parameter's natural step. Zero freezes it.
        decay: adds decay * theta² to the loss.
        steps: the most evaluations.
        goal: stop at this loss.
        stall: stop when several moves together gain less than this share of the loss.
    """
    size = len(theta)
    moves, changes = np.zeros((_HISTORY, size), np.float64), np.zeros((_HISTORY, size), np.float64)
    notes, trial, gradient = np.zeros((_HISTORY, 2), np.float64), np.zeros(size), np.zeros(size)
    work = np.zeros((4, size), np.float64)  # direction, gradient, move and change, in units of reach
    loss = milestone = math.inf
    length = slope = 0.0
    count: Any = np.int64(0)  # a plain 0 would compile its callees twice
    accepted = 0
    for used in range(1, steps + 1):
        for k in range(size):
            trial[k] = theta[k] + length * reach[k] * work[0, k]
        value = evaluate(problem, trial, gradient)
        for k in range(size):
            value += decay[k] * trial[k] ** 2
        if not value <= loss + 1e-4 * length * slope:
            if -length * slope < 1e-9 * abs(loss) + 1e-17:
                return loss, used, STALLED
            length *= min(0.5, max(0.1, -length * slope / (2 * (value - loss - length * slope))))
            continue
        for k in range(size):
            scaled = (gradient[k] + 2 * decay[k] * trial[k]) * reach[k]
            work[2, k], work[3, k] = length * work[0, k], scaled - work[1, k]
            work[0, k], work[1, k], theta[k] = -scaled, scaled, trial[k]
        loss, curvature, accepted = value, _dot(work, 2, work, 3), accepted + 1
        if loss <= goal:
            return loss, used, REACHED
        if accepted % _PATIENCE == 0:
            if milestone - loss <= stall * abs(loss):
                return loss, used, STALLED
            milestone = loss
        if curvature > 1e-12 * _dot(work, 3, work, 3):
            i, count = count % _HISTORY, count + 1
            notes[i, 0] = curvature
            for k in range(size):
                moves[i, k], changes[i, k] = work[2, k], work[3, k]
        _direction(moves, changes, notes, count, work)
        slope, norm = _dot(work, 0, work, 1), math.sqrt(_dot(work, 0, work, 0))
        if not slope < 0:
            return loss, used, STALLED
        length = min(1.0, 2.0 / norm) if count else 0.2 / norm
    return loss, steps, EXHAUSTED
