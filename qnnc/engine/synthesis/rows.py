"""A circuit as a table with one row for each two-qubit step.

A row turns its two wires about Z, then about Y, and then links them. Z commutes with both kinds of
link, so four angles a row reach every circuit of that structure. Wire 0 is the most significant bit.
Two rows come before the steps: the wire on which each qubit starts, and the one on which it ends.
"""

import cmath
import math

import numpy as np

from qnnc.engine.jit import inner

FIRST, SECOND, LINK, Y, Z, COLUMNS = 0, 1, 2, 3, 5, 7
"""The columns. Y and Z are followed by the second wire's angle."""
NO_LINK, CZ, CZ_SWAP = range(3)
INITIAL, FINAL, HEADER = range(3)
MAX_WIDTH = COLUMNS


@inner
def _absorb(waiting: np.ndarray, wire: int, y: float, z: float) -> None:
    """waiting[wire] is (a, b) of the matrix [[a, -b*], [b, a*]]."""
    phase, cos, sin = complex(math.cos(z / 2), math.sin(z / 2)), math.cos(y / 2), math.sin(y / 2)
    a, b = waiting[wire, 0] * phase.conjugate(), waiting[wire, 1] * phase
    waiting[wire, 0], waiting[wire, 1] = cos * a - sin * b, sin * a + cos * b


@inner
def _release(waiting: np.ndarray, wire: int, real: bool) -> tuple[float, float]:
    """The Y and Z angles of a wire's waiting turn, of which a Z rotation after a Y stays behind."""
    a, b = waiting[wire, 0], waiting[wire, 1]
    waiting[wire, 0], waiting[wire, 1] = 1.0, 0.0
    if real:
        return 2 * math.atan2(b.real, a.real), 0.0
    total, difference = -cmath.phase(a), cmath.phase(b)
    if b == 0:
        return 0.0, 2 * total
    _absorb(waiting, wire, 0.0, total + difference)
    return 2 * math.atan2(abs(b), abs(a)), total - difference


@inner
def tail_length(width: int, real: bool) -> int:
    return (width + 1) // 2 * (1 if real else 2)


@inner
def compact(rows: np.ndarray, width: int, real: bool) -> np.ndarray:
    """The same circuit as its linked rows, and then the few unlinked ones that turn every wire freely."""
    pairs, tail = (width + 1) // 2, tail_length(width, real)
    result, waiting = np.zeros((len(rows) + tail, COLUMNS)), np.zeros((width, 2), np.complex128)
    for wire in range(width):
        waiting[wire, 0] = 1.0
        result[INITIAL, wire], result[FINAL, wire] = rows[INITIAL, wire], rows[FINAL, wire]
    count = HEADER
    for k in range(HEADER, len(rows) + tail):
        if k < len(rows):
            a, b, link = int(rows[k, FIRST]), int(rows[k, SECOND]), rows[k, LINK]
            _absorb(waiting, a, rows[k, Y], rows[k, Z])
            _absorb(waiting, b, rows[k, Y + 1], rows[k, Z + 1])
            if link == NO_LINK:
                continue
        else:
            a = 2 * ((k - len(rows)) % pairs)
            b, link = (a + 1) % width, 0.0
        result[count, FIRST], result[count, SECOND], result[count, LINK] = a, b, link
        result[count, Y], result[count, Z] = _release(waiting, a, real)
        result[count, Y + 1], result[count, Z + 1] = _release(waiting, b, real)
        if link == CZ_SWAP:
            waiting[a, 0], waiting[b, 0] = waiting[b, 0], waiting[a, 0]
        count += 1
    return result[:count]
