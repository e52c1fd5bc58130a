"""A Qiskit circuit's exact outcome probabilities on many rows at once.

Qiskit gives the gates' matrices and Aer their errors. Multiplying them here, with one-qubit gates folded
into the next two-qubit gate, is many times faster than one AerSimulator experiment for each row.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from qiskit import QuantumCircuit
from qiskit.circuit import ParameterExpression
from qiskit.quantum_info import Operator, pauli_basis

from benchmarks.scoring.devices import Noise

Columns = dict[str, np.ndarray]
_PAULIS = {count: pauli_basis(count).to_matrix(array=True) for count in (1, 2)}
_BIT_FROM_PAULIS = np.array([[1, 0, 0, 1], [1, 0, 0, -1]]) / 2
_BATCH_ENTRIES = 2**16


class Step(NamedTuple):
    operation: Any
    qubits: tuple[int, ...]


class Listing(NamedTuple):
    """A circuit's gates, and the qubit that each classical bit reads."""

    steps: list[Step]
    read: list[int]

    @classmethod
    def of(cls, circuit: QuantumCircuit) -> "Listing":
        steps, read = [], dict[int, int]()
        for item in (item for item in circuit.data if item.name != "barrier"):
            qubits = tuple(circuit.find_bit(qubit).index for qubit in item.qubits)
            if any(qubit in read.values() for qubit in qubits):
                raise ValueError(f"{item.name} acts on {qubits} after a measurement")
            if item.name == "measure":
                read[circuit.find_bit(item.clbits[0]).index] = qubits[0]
            else:
                steps.append(Step(item.operation, qubits))
        if max(read, default=-1) >= len(read):
            raise ValueError(f"the classical bits {sorted(read)} leave a gap")
        return cls(steps, [read[bit] for bit in sorted(read)])

    @property
    def active(self) -> list[int]:
        """The measured qubits, highest bit first, then the others in use."""
        return list(dict.fromkeys([*reversed(self.read), *(q for step in self.steps for q in step.qubits)]))


def is_symbolic(angle: Any) -> bool:
    return isinstance(angle, ParameterExpression) and bool(angle.parameters)


def angle_values(angle: Any, columns: Columns) -> np.ndarray:
    if not is_symbolic(angle):
        return np.array([float(angle)])
    symbols = list(angle.parameters)
    rows = zip(*(columns[symbol.name].tolist() for symbol in symbols), strict=True)
    return np.array([angle.bind_all(dict(zip(symbols, row, strict=True))) for row in rows], dtype=float)


def probabilities(listing: Listing, columns: Columns, noise: Noise | None = None) -> np.ndarray:
    """[row, outcome], where bit k of an outcome is classical bit k."""
    active, rows = listing.active, len(next(iter(columns.values())))
    blocks = [
        (
            [active.index(qubit) + 1 for qubit in qubits],
            np.broadcast_to(matrices, (rows, *matrices.shape[1:])),
        )
        for qubits, matrices in _blocks(listing, columns, noise)
    ]
    zero = np.array([1.0, 0, 0, 1] if noise else [1 + 0j, 0])
    batch, found = max(1, _BATCH_ENTRIES // len(zero) ** len(active)), []
    for first in range(0, rows, batch):
        state = np.ones(min(batch, rows - first))
        for _ in active:
            state = np.multiply.outer(state, zero)
        for axes, matrices in blocks:
            state = _applied(matrices[first : first + batch], state, axes)
        chances = state.clip(0) if noise else abs(state) ** 2
        found.append(chances.reshape(len(state), 2 ** len(listing.read), -1).sum(2))
    table = np.concatenate(found)
    return table / table.sum(1, keepdims=True)


def _blocks(listing: Listing, columns: Columns, noise: Noise | None) -> Iterator[tuple[tuple, np.ndarray]]:
    """Qubits, most significant first, and matrices[row or 1]. With noise, the last ones read the bits."""
    size = 4 if noise else 2
    waiting = dict.fromkeys(listing.active, np.eye(size)[None])
    for operation, qubits in listing.steps:
        matrices = _unitaries(operation, columns)
        if noise:
            matrices = noise.after(operation.name, qubits) @ _transfer(matrices, len(qubits))
        if len(qubits) == 1:
            waiting[qubits[0]] = matrices @ waiting[qubits[0]]
            continue
        low, high = qubits
        before = waiting[high][:, :, None, :, None] * waiting[low][:, None, :, None, :]
        yield (high, low), matrices @ before.reshape(-1, size**2, size**2)
        waiting[low] = waiting[high] = np.eye(size)[None]
    for qubit, matrices in waiting.items():
        yield (qubit,), noise.confusion(qubit) @ _BIT_FROM_PAULIS @ matrices if noise else matrices


def _unitaries(operation: Any, columns: Columns) -> np.ndarray:
    if not any(map(is_symbolic, operation.params)):
        return Operator(operation).data[None]
    angles = np.column_stack(np.broadcast_arrays(*(angle_values(a, columns) for a in operation.params)))
    return np.array([operation.base_class(*row).to_matrix() for row in angles.tolist()])


def _transfer(unitaries: np.ndarray, count: int) -> np.ndarray:
    turned = unitaries[:, None] @ _PAULIS[count] @ unitaries.conj().swapaxes(1, 2)[:, None]
    return np.einsum("pij,rqji->rpq", _PAULIS[count], turned).real / 2**count


def _applied(matrices: np.ndarray, state: np.ndarray, axes: list[int]) -> np.ndarray:
    front = range(1, len(axes) + 1)
    state = np.moveaxis(state, axes, front)
    product = matrices @ state.reshape(len(state), matrices.shape[2], -1)
    shape = state.shape if len(axes) == 2 else (*matrices.shape[:2], *state.shape[2:])
    return np.moveaxis(product.reshape(shape), front, axes)
