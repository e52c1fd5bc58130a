"""The Hilbert-Schmidt distance d = 1 - |Tr(U†V)| / N between a target U and a circuit V.

Wire 0 is the most significant bit of a matrix index, as in Cirq.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from qnnc.engine import dense, machine
from qnnc.engine import frame as frames
from qnnc.engine.circuit import CX, CZ, Circuit
from qnnc.engine.jit import kernel
from qnnc.engine.objective import objective
from qnnc.engine.program import ROTATE, Program
from qnnc.engine.simd import registers, splat, to_blocks, total


class Overlap(NamedTuple):
    """`target` is [block, register, lane] with a column in each lane, the circuit's Cliffords undone."""

    program: Program
    target: np.ndarray
    scratch: np.ndarray

    @classmethod
    def of(cls, circuit: Circuit, target: np.ndarray, dtype: Any = np.float64) -> "Overlap":
        """For a circuit none of whose angles depend on a row."""
        tail, sources, numbers, images, signs = _assemble(*circuit)
        links, gains = np.zeros((0, 2), np.int32), np.zeros((0, 2))
        program = Program(tail[:0], tail, len(target), sources, numbers, links, gains, 0, 0)
        columns = np.ascontiguousarray(target[images].T * signs, dtype=complex).view(float)
        return cls(program, to_blocks(columns, dtype), program.memory(dtype))


@kernel
def _assemble(steps: np.ndarray, numbers: np.ndarray, width: int) -> tuple:
    """The rotations, and the Cliffords' product as: basis state k goes to signs[k] |images[k]>."""
    size, count, frame = 1 << width, 0, frames.new_frame(width)
    tail = np.zeros((len(steps), 6), np.int64)
    sources, halves = np.zeros((len(steps), 2), np.int64), np.zeros((len(steps), 2), np.float64)
    images, signs = np.zeros(size, np.int64), np.zeros(size, np.int64)
    for k in range(size):
        images[k], signs[k] = k, 1
    for k in range(len(steps)):
        kind, a, b = steps[k, 0], width - 1 - steps[k, 1], width - 1 - steps[k, 2]
        if kind < CX:
            flip, mask, sign = frames.real_form(frames.generator(frame, kind, a, b))
            tail[count, 0], tail[count, 1], tail[count, 3] = ROTATE, count, size
            tail[count, 4], tail[count, 5] = flip, mask
            for j in range(2):
                sources[count, j], halves[count, j] = steps[k, 3 + j], numbers[k, j] * sign / 2
            count += 1
            continue
        frames.absorb(frame, kind, a, b)
        for j in range(size):
            first, second = images[j] >> a & 1, images[j] >> b & 1
            if kind == CX:
                images[j] ^= first << b
            elif kind == CZ:
                signs[j] *= 1 - 2 * first * second
            else:
                images[j] ^= (first ^ second) * (1 << a | 1 << b)
    return tail[:count], sources[:count], halves[:count], images, signs


@objective(Overlap)
def _distance(problem: Overlap, theta: np.ndarray, gradient: np.ndarray) -> float:
    program, memory = problem.program, machine.lay_out(problem.program, problem.scratch)
    size, columns, target = program.tail_size, memory.columns, registers(problem.target)
    machine.set_angles(program, theta, memory.angles)
    dense.set_identity(columns, size)
    real = imaginary = splat(columns, 0.0)
    for start in range(0, 2 * size * len(problem.target), 2 * size):
        machine.run_tail(program.tail, memory.angles, columns + start)
        for i in range(start, start + 2 * size, 2):
            real += target[i] * columns[i] + target[i + 1] * columns[i + 1]
            imaginary += target[i] * columns[i + 1] - target[i + 1] * columns[i]
    re, im = total(real), total(imaginary)
    modulus = math.sqrt(re * re + im * im)
    # A zero trace has no phase, and any direction leads away from it.
    re, im = (-re / (modulus * size), -im / (modulus * size)) if modulus > 0 else (-1 / size, 0.0)
    adjoint = memory.column_adjoints
    for start in range(0, 2 * size * len(problem.target), 2 * size):
        for i in range(0, 2 * size, 2):
            a, b = target[start + i], target[start + i + 1]
            adjoint[i], adjoint[i + 1] = a * re - b * im, b * re + a * im
        machine.undo_tail(program.tail, memory.angles, columns + start, adjoint)
    for k in range(len(gradient)):
        gradient[k] = 0.0
    machine.add_angle_gradient(program, memory.angles, gradient)
    return 1.0 - modulus / size
