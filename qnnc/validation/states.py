"""State vectors in Cirq, in double precision, with many rows on a last tensor axis."""

import math
from collections.abc import Sequence

import cirq
import numpy as np

from qnnc.model import Observable, Pauli
from qnnc.model.observable import group_of, measurement_groups
from qnnc.validation.outputs import bit_masks, parities, qubits_of
from qnnc.validation.parts import Part
from qnnc.validation.steps import Fixed, Step, renumbered, turn_angles

MAX_QUBITS = 22
BATCH_AMPLITUDES = 2**16
_ONTO_Z = {"X": cirq.unitary(cirq.H), "Y": cirq.unitary(cirq.X**0.5)}


def state_cost(width: int, steps: int) -> float:
    return math.inf if width > MAX_QUBITS else 1e-8 * (steps + 2) * (2**width + 16)


def evolved(state: np.ndarray, steps: Sequence[Step], radians: np.ndarray) -> np.ndarray:
    """`state[qubit 0, qubit 1, ..., row]` after the steps, whose k-th turn is by `radians[row, k]`."""
    angles = iter(radians.T)
    for step in steps:
        if isinstance(step, Fixed):
            tensor = step.matrix.reshape(2 * len(step.qubits) * [2])
            state = cirq.targeted_left_multiply(tensor, state, step.qubits)
        else:
            halves = state.reshape(1 << step.qubits[0], 2, -1, state.shape[-1])
            state = np.einsum("ijr,ajbr->aibr", step.matrices(next(angles)), halves).reshape(state.shape)
    return state


def state_means(part: Part, inputs: Sequence[str], features: np.ndarray) -> dict[Pauli, np.ndarray]:
    """Each of the part's factors on every row."""
    read = qubits_of(part.factors)
    order = [*(q for q in part.qubits if q not in read), *reversed(read)]
    steps, radians = renumbered(part.steps, order), turn_angles(part.steps, inputs, features)
    bases = measurement_groups(Observable(((1.0, factor),)) for factor in part.factors)
    groups = np.array([group_of(factor, bases) for factor in part.factors])
    masks = np.array(bit_masks(part.factors, read))
    changes = [renumbered(_basis_change(basis), order) for basis in bases]

    means = np.empty((len(features), len(part.factors)))
    batch = max(1, BATCH_AMPLITUDES >> len(order))
    for start in range(0, len(features), batch):
        rows = slice(start, start + batch)
        state = evolved(_zeros(len(order), len(radians[rows])), steps, radians[rows])
        for group, change in enumerate(changes):
            found = _probabilities(evolved(state, change, radians[rows]), len(read))
            means[rows, groups == group] = parities(found)[:, masks[groups == group]]
    return dict(zip(part.factors, means.T, strict=True))


def _basis_change(basis: dict[int, str]) -> list[Step]:
    return [Fixed((qubit,), _ONTO_Z[axis]) for qubit, axis in basis.items() if axis != "Z"]


def _zeros(width: int, rows: int) -> np.ndarray:
    state = np.zeros((*width * [2], rows), np.complex128)
    state[width * (0,)] = 1
    return state


def _probabilities(state: np.ndarray, bits: int) -> np.ndarray:
    """probabilities[row, outcome] of the last `bits` qubits."""
    return (state.real**2 + state.imag**2).reshape(-1, 1 << bits, state.shape[-1]).sum(0).T
