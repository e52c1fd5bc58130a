"""The Hilbert-Schmidt distance d = 1 - |Tr(U†V)| / N between a target U and a circuit V."""

import math
from typing import Any, NamedTuple

import numpy as np

from qnnc.engine import dense, machine
from qnnc.engine.circuit import Circuit, Readout
from qnnc.engine.matrix import matrix_program
from qnnc.engine.objective import objective
from qnnc.engine.program import Program
from qnnc.engine.simd import registers, splat, to_blocks, total


class Overlap(NamedTuple):
    """`target` is [block, register, lane] with a column in each lane, the circuit's Cliffords undone."""

    program: Program
    target: np.ndarray
    scratch: np.ndarray

    @classmethod
    def of(cls, circuit: Circuit, target: np.ndarray, dtype: Any = np.float64) -> "Overlap":
        """For a circuit none of whose angles depend on a row."""
        program, images, signs = matrix_program(circuit, Readout.of((), circuit.width))
        columns = np.ascontiguousarray(target[images].T * signs, dtype=complex).view(float)
        return cls(program, to_blocks(columns, dtype), program.memory(dtype))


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
