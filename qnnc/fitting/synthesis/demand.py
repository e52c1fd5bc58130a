"""What a synthesised circuit must do, and how far a given one is from doing it."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from qnnc.engine.simd import allocate, from_blocks, lane_count, to_blocks
from qnnc.engine.synthesis.bfgs import Problem, polish, scratch_size
from qnnc.engine.synthesis.rows import FINAL, HEADER, INITIAL, MAX_WIDTH
from qnnc.fitting.synthesis.tables import link_count, to_table
from qnnc.model import Gate

_ROWS_AT_ONCE = 256
"""The kernel's scratch space grows with the square of the rows."""


class Freedom(NamedTuple):
    """What need not be kept of a unitary. `zeros` is ignored where `parities` are given.

    Attributes:
        inputs: wires whose qubits may start in any order.
        outputs: wires whose qubits may end in any order.
        zeros: wires that start in |0>.
        parities: if given, nothing follows but the reading of these products of Z.
    """

    inputs: tuple[int, ...] = ()
    outputs: tuple[int, ...] = ()
    zeros: tuple[int, ...] = ()
    parities: tuple[tuple[int, ...], ...] | None = None


class Errors(NamedTuple):
    """How far V is from U, up to a phase and within the freedom.

    Attributes:
        distance: d = 1 - |Tr(U†V)|/N, or with less to keep, the like mean square over what is kept.
        worst: the most by which any observable of norm 1 can differ, on any state of any larger system.
    """

    distance: float
    worst: float


@dataclass(frozen=True, eq=False)
class Demand:
    """Do what `matrix` does, with `entangler` on `edges`. Wire 0 is the most significant bit."""

    matrix: np.ndarray
    edges: tuple[tuple[int, int], ...]
    entangler: str = "cz"
    freedom: Freedom = Freedom()  # noqa: RUF009 (a tuple)

    @property
    def width(self) -> int:
        return len(self.matrix).bit_length() - 1

    @cached_property
    def is_real(self) -> bool:
        """Whether Y rotations and links can do it. From three qubits on, their determinant is 1."""
        if self.width < 3 or abs(self._dephased.imag).max() > 1e-6:
            return False
        return self.freedom.parities is not None or bool(np.linalg.det(self._dephased.real) > 0)

    def generic_links(self, real: bool) -> int:
        """The fewest links whose angles are as many as the conditions to meet."""
        _, goal, weights = self._matrices
        size, columns = goal.shape
        if self.freedom.parities is not None:
            conditions = int(np.count_nonzero(weights)) // (2 if real else 1)
        else:
            conditions = size * columns - columns * (columns + 1) // 2
            conditions = conditions if real else 2 * conditions + columns - 1
        return max(0, math.ceil((conditions - self.width * (1 if real else 3)) / (2 if real else 4)))

    def problem(self, *, real: bool, links: int, dtype: Any) -> Problem:
        """The engine's form, with room for circuits of so many links."""
        start, goal, weights = self._matrices
        parts = [start.real, goal.real] if real else [start.real, start.imag, goal.real, goal.imag]
        return _problem([*parts, weights], links, dtype)

    def errors(self, table: np.ndarray) -> Errors:
        """Computed from the two matrices in double precision, whatever the fit believed."""
        start, goal, weights = self._matrices
        rows, columns = (_moved_indices(table[end, : self.width]) for end in (FINAL, INITIAL))
        found = table_matrix(table, self.width)[np.ix_(rows, columns)] @ start
        if self.freedom.parities is not None:
            # V†PV - U†PU has the norm of the commutator of P with VU†.
            gaps = (signs[:, None] * found - found * signs for signs in self._signs)
            worst = max((np.linalg.norm(gap, 2) for gap in gaps), default=0.0)
            return Errors(float((weights * abs(found) ** 2).sum() / 2), float(worst))
        aligned = goal * np.exp(1j * np.angle(np.vdot(goal, found)))
        distance = float((weights * abs(found - aligned) ** 2).sum() / 2)
        if self.freedom.zeros:
            return Errors(distance, 2 * min(1.0, float(np.linalg.norm(found - aligned, 2))))
        spread = np.ptp(np.angle(np.linalg.eigvals(aligned.conj().T @ found)))
        return Errors(distance, 2 * math.sin(min(spread, math.pi) / 2))

    @cached_property
    def _dephased(self) -> np.ndarray:
        return self.matrix * np.exp(-1j * np.angle(self.matrix.flat[abs(self.matrix).argmax()]))

    @cached_property
    def _signs(self) -> np.ndarray:
        """signs[parity, basis state]."""
        parities = self.freedom.parities or ()
        signs = [1 - 2 * (_bits(self.width)[:, list(wires)].sum(1) % 2) for wires in parities]
        return np.reshape(signs, (len(parities), len(self.matrix)))

    @cached_property
    def _matrices(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """(start, goal, squared weights), as the engine's loss takes them."""
        matrix, size = self._dephased, len(self.matrix)
        if self.freedom.parities is not None:
            crossing = (self._signs[:, :, None] != self._signs[:, None, :]).any(0)
            return matrix.conj().T, np.zeros((size, size)), crossing / size
        used = ~_bits(self.width)[:, list(self.freedom.zeros)].any(1)
        return np.eye(size)[:, used], matrix[:, used], np.full((size, used.sum()), 1 / used.sum())


def gates_matrix(gates: Iterable[Gate], width: int) -> np.ndarray:
    """The unitary of numeric gates on two or more wires, up to a phase."""
    return table_matrix(to_table(gates, width), width)


def table_matrix(table: np.ndarray, width: int) -> np.ndarray:
    """The unitary of a table's steps, whatever its header says."""
    size, header = 1 << width, to_table([], width)
    zero, matrix = np.zeros((size, size)), np.eye(size, dtype=complex)
    for first in range(HEADER, len(table), _ROWS_AT_ONCE):
        steps = np.vstack([header, table[first : first + _ROWS_AT_ONCE]])
        problem = _problem([matrix.real, matrix.imag, zero, zero, zero], link_count(steps), np.float64)
        polish(problem, steps, 0, 0.0)
        state = problem.scratch[: 2 * len(problem.matrices) // 5].reshape(2, -1, size, lane_count(np.float64))
        matrix = (from_blocks(state[0], size) + 1j * from_blocks(state[1], size)).T
    return matrix


def _problem(matrices: list[np.ndarray], links: int, dtype: Any) -> Problem:
    size, columns = matrices[0].shape
    padded = np.zeros((len(matrices), -(-columns // lane_count(dtype)) * lane_count(dtype), size))
    padded[:, :columns] = np.transpose(matrices, (0, 2, 1))
    registers = to_blocks(padded.reshape(-1, size), dtype).reshape(-1, lane_count(dtype))
    parts = len(matrices) // 2
    scratch = allocate(scratch_size(registers, parts, links + MAX_WIDTH + 1), dtype)
    return Problem(registers, scratch, size.bit_length() - 1, parts)


def _bits(width: int) -> np.ndarray:
    """bits[basis state, wire]."""
    return np.arange(1 << width)[:, None] >> np.arange(width)[::-1] & 1


def _moved_indices(wires: np.ndarray) -> np.ndarray:
    """The index of each basis state once qubit k is on wires[k]."""
    return _bits(len(wires)) @ (1 << len(wires) - 1 - wires.astype(int))
