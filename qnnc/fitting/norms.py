"""The entrywise norm (Σ |V - pU|^k)^(1/k) between a target U and a circuit V.

A global phase has no effect on a circuit, so p = Tr(U†V) / |Tr(U†V)| takes it out first.
"""

from typing import NamedTuple

import numpy as np

from qnnc.engine import dense, machine
from qnnc.engine.jit import inner
from qnnc.engine.objective import objective
from qnnc.engine.overlap import Overlap
from qnnc.engine.simd import Registers, lanes, registers, scalars


class Entrywise(NamedTuple):
    """`power` is k: 1 for the L1 norm and 2 for L2."""

    overlap: Overlap
    power: float


@inner
def _place(matrix: Registers, entry: int) -> int:
    return entry // lanes(matrix) * 2 * lanes(matrix) + entry % lanes(matrix)


@inner
def _get(matrix: Registers, entry: int) -> complex:
    at = _place(matrix, entry)
    return complex(scalars(matrix)[at], scalars(matrix)[at + lanes(matrix)])


@inner
def _set(matrix: Registers, entry: int, value: complex) -> None:
    at = _place(matrix, entry)
    scalars(matrix)[at], scalars(matrix)[at + lanes(matrix)] = value.real, value.imag


@inner
def _norm(u: Registers, v: Registers, adjoint: Registers, entries: int, power: float) -> float:
    """Also writes its derivative by V to `adjoint`, with the part that comes through p."""
    trace, total, twist = 1e-30 + 0j, 0.0, 0.0
    for entry in range(entries):
        trace += _get(u, entry).conjugate() * _get(v, entry)
    phase = trace / abs(trace)
    for entry in range(entries):
        gap = _get(v, entry) - phase * _get(u, entry)
        pull = gap * abs(gap) ** (power - 2) if gap != 0 else 0j
        total += (pull.conjugate() * gap).real
        twist += (phase * pull.conjugate() * _get(u, entry)).imag
        _set(adjoint, entry, pull)
    norm = total ** (1 / power)
    scale = norm / total if total > 0 else 0.0
    for entry in range(entries):
        _set(adjoint, entry, scale * (_get(adjoint, entry) + 1j * twist * _get(u, entry) / trace.conjugate()))
    return norm


@objective(Entrywise)
def _entrywise(problem: Entrywise, theta: np.ndarray, gradient: np.ndarray) -> float:
    program, target = problem.overlap.program, problem.overlap.target
    memory, span = machine.lay_out(program, problem.overlap.scratch), 2 * program.tail_size
    columns, adjoints = memory.columns, memory.column_adjoints
    machine.set_angles(program, theta, memory.angles)
    dense.set_identity(columns, program.tail_size)
    for block in range(len(target)):
        machine.run_tail(program.tail, memory.angles, columns + block * span)
    norm = _norm(registers(target), columns, adjoints, target.size // 2, problem.power)
    for block in range(len(target)):
        machine.undo_tail(program.tail, memory.angles, columns + block * span, adjoints + block * span)
    for k in range(len(gradient)):
        gradient[k] = 0.0
    machine.add_angle_gradient(program, memory.angles, gradient)
    return norm
