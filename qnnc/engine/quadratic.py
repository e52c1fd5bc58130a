"""A weighted squared error over any number of rows, at a cost that does not depend on them.

After a fixed encoder, a combination u of the scores is Tr(M ρ(row)) with M = V† (u·(W O + b)) V. So
its squared error over the rows is (m - h)ᵀ G (m - h) plus a constant, where m lists Re M + Im M, G is
the Gram matrix of the rows' states listed likewise, and h is the best possible m.
"""

from typing import NamedTuple

import numpy as np

from qnnc.engine import dense, machine
from qnnc.engine.jit import inner
from qnnc.engine.objective import objective
from qnnc.engine.program import Program
from qnnc.engine.rotations import add_pauli
from qnnc.engine.simd import Registers, registers, scalars, splat

SIZE = 16
"""The matrices' dimension: four qubits, so that a row of single-precision entries is one vector."""
SPARE_REGISTERS = 8 * SIZE


class Quadratic(NamedTuple):
    """theta starts with the head, as for `Supervised`. Arrays are in single precision.

    Attributes:
        program: from `matrix_program`, on four wires.
        contrasts: the combinations u, one in each row.
        grams: G of each.
        best: h of each.
    """

    program: Program
    contrasts: np.ndarray
    grams: np.ndarray
    best: np.ndarray
    scratch: np.ndarray


@inner
def _apply_gram(gram: Registers, error: Registers, result: Registers) -> None:
    entries = scalars(error)
    for k in range(0, SIZE, 8):
        r0 = r1 = r2 = r3 = r4 = r5 = r6 = r7 = splat(error, 0.0)
        for j in range(SIZE * SIZE):
            row, x = gram + (j * SIZE + k), splat(error, entries[j])
            r0, r1, r2, r3 = r0 + row[0] * x, r1 + row[1] * x, r2 + row[2] * x, r3 + row[3] * x
            r4, r5, r6, r7 = r4 + row[4] * x, r5 + row[5] * x, r6 + row[6] * x, r7 + row[7] * x
        out = result + k
        out[0], out[1], out[2], out[3], out[4], out[5], out[6], out[7] = r0, r1, r2, r3, r4, r5, r6, r7


@inner
def _to_hermitian(listed: Registers, matrix: Registers) -> None:
    """Twice the Hermitian matrix whose Re + Im is `listed`."""
    source, result = scalars(listed), scalars(matrix)
    for k in range(SIZE):
        for c in range(SIZE):
            result[2 * k * SIZE + c] = source[c * SIZE + k]
    for k in range(SIZE):
        transposed = matrix[2 * k]
        matrix[2 * k], matrix[2 * k + 1] = listed[k] + transposed, listed[k] - transposed


@inner
def _weight(contrast: np.ndarray, theta: np.ndarray, stride: int, output: int) -> float:
    result = 0.0
    for c in range(len(contrast)):
        result += contrast[c] * theta[c * stride + output]
    return result


@objective(Quadratic)
def _quadratic(problem: Quadratic, theta: np.ndarray, gradient: np.ndarray) -> float:
    program, memory = problem.program, machine.lay_out(problem.program, problem.scratch)
    code, stride, unitary, loss = program.code, program.outputs + 1, memory.columns, 0.0
    first, second, error, pull = (
        memory.spare,
        memory.spare + 2 * SIZE,
        memory.spare + 4 * SIZE,
        memory.spare + 6 * SIZE,
    )
    for k in range(len(gradient)):
        gradient[k] = 0.0
    machine.set_angles(program, theta, memory.angles)
    dense.set_identity(unitary, SIZE)
    machine.run_tail(program.tail, memory.angles, unitary)
    dense.pack(unitary, SIZE, memory.matrix, memory.inverse)
    dense.clear(memory.column_adjoints, 2 * SIZE)
    for u in range(len(problem.contrasts)):
        contrast = problem.contrasts[u]
        bias = _weight(contrast, theta, stride, program.outputs)
        for i in range(2 * SIZE):
            first[i] = unitary[i] * bias
        for t in range(len(code)):
            weight = _weight(contrast, theta, stride, program.links[t, 0]) * program.gains[t, 0]
            add_pauli(unitary, first, SIZE, code[t, 4], code[t, 5], splat(first, weight))
        dense.multiply(memory.inverse, SIZE, first, second)
        for k in range(SIZE):
            error[k] = second[2 * k] + second[2 * k + 1] - registers(problem.best)[u * SIZE + k]
        _apply_gram(registers(problem.grams) + u * SIZE**3, error, pull)
        loss += dense.dot(error, pull, SIZE)
        # With Y the derivative by M, that by V is 2 D V Y and that by a weight is <V, O V Y>.
        _to_hermitian(pull, first)
        dense.multiply(memory.matrix, SIZE, first, second)
        slope = dense.dot(unitary, second, 2 * SIZE)
        for c in range(len(contrast)):
            gradient[c * stride + program.outputs] += contrast[c] * slope
        for t in range(len(code)):
            output = program.links[t, 0]
            dense.clear(first, 2 * SIZE)
            add_pauli(second, first, SIZE, code[t, 4], code[t, 5], splat(first, program.gains[t, 0]))
            slope, weight = dense.dot(unitary, first, 2 * SIZE), 2 * _weight(contrast, theta, stride, output)
            for c in range(len(contrast)):
                gradient[c * stride + output] += contrast[c] * slope
            for i in range(2 * SIZE):
                memory.column_adjoints[i] += first[i] * weight
    machine.undo_tail(program.tail, memory.angles, unitary, memory.column_adjoints)
    machine.add_angle_gradient(program, memory.angles, gradient)
    return loss
