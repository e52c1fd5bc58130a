"""A long run of gates that is the same for every row, applied as one matrix.

The run is simulated once on the basis states (a column in each lane), and so is its gradient.
A packed matrix holds entry (k, c) as two scalars at 2 * (c * size + k).
"""

from qnnc.engine.jit import inner
from qnnc.engine.simd import Registers, lanes, scalars, splat, total


@inner
def _place(like: Registers, size: int, k: int, c: int) -> int:
    """The scalar index of the real part of entry (k, c) among blocks of columns."""
    return (c // lanes(like) * 2 * size + 2 * k) * lanes(like) + c % lanes(like)


@inner
def clear(memory: Registers, count: int) -> None:
    for i in range(count):
        memory[i] = 0.0


@inner
def dot(left: Registers, right: Registers, count: int) -> float:
    result = splat(left, 0.0)
    for i in range(count):
        result += left[i] * right[i]
    return total(result)


@inner
def column_blocks(like: Registers, size: int) -> int:
    return (size + lanes(like) - 1) // lanes(like)


@inner
def set_identity(columns: Registers, size: int) -> None:
    clear(columns, 2 * size * column_blocks(columns, size))
    for k in range(size):
        scalars(columns)[_place(columns, size, k, k)] = 1.0


@inner
def pack(columns: Registers, size: int, matrix: Registers, inverse: Registers) -> None:
    source, forward, backward = scalars(columns), scalars(matrix), scalars(inverse)
    for c in range(size):
        for k in range(size):
            at = _place(columns, size, k, c)
            re, im = source[at], source[at + lanes(columns)]
            forward[2 * (c * size + k)], forward[2 * (c * size + k) + 1] = re, im
            backward[2 * (k * size + c)], backward[2 * (k * size + c) + 1] = re, -im


@inner
def multiply(matrix: Registers, size: int, source: Registers, result: Registers) -> None:
    """Four amplitudes at a time, which keeps eight sums in the processor's registers."""
    m = scalars(matrix)
    for k in range(0, 2 * size, 8):
        r0 = i0 = r1 = i1 = r2 = i2 = r3 = i3 = splat(source, 0.0)
        for c in range(0, 2 * size, 2):
            re, im, at = source[c], source[c + 1], c * size + k
            r0, i0 = r0 + re * m[at] - im * m[at + 1], i0 + im * m[at] + re * m[at + 1]
            r1, i1 = r1 + re * m[at + 2] - im * m[at + 3], i1 + im * m[at + 2] + re * m[at + 3]
            r2, i2 = r2 + re * m[at + 4] - im * m[at + 5], i2 + im * m[at + 4] + re * m[at + 5]
            r3, i3 = r3 + re * m[at + 6] - im * m[at + 7], i3 + im * m[at + 6] + re * m[at + 7]
        out = result + k
        out[0], out[1], out[2], out[3], out[4], out[5], out[6], out[7] = r0, i0, r1, i1, r2, i2, r3, i3


@inner
def add_outer(sums: Registers, size: int, adjoint: Registers, source: Registers) -> None:
    """sums[k, c] += adjoint[k] * conj(source[c]), in each lane."""
    for k in range(0, 2 * size, 2):
        u, v, row = adjoint[k], adjoint[k + 1], sums + k * size
        for c in range(0, 2 * size, 2):
            re, im = source[c], source[c + 1]
            row[c], row[c + 1] = row[c] + u * re + v * im, row[c + 1] + v * re - u * im


@inner
def gather(sums: Registers, size: int, columns: Registers) -> None:
    """The derivative by the matrix, summed over lanes and laid out as columns."""
    clear(columns, 2 * size * column_blocks(columns, size))
    for k in range(size):
        for c in range(size):
            at = _place(columns, size, k, c)
            scalars(columns)[at] = total(sums[2 * (k * size + c)])
            scalars(columns)[at + lanes(columns)] = total(sums[2 * (k * size + c) + 1])
