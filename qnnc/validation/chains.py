"""Aer's matrix-product-state method, for light cones too wide for a state vector."""

from collections.abc import Sequence

import networkx as nx
import numpy as np
from qiskit.quantum_info import Pauli as QiskitPauli

from qnnc.model import Pauli
from qnnc.validation.aer import aer_circuit, saved_data, unitary_gate
from qnnc.validation.parts import Part
from qnnc.validation.steps import Step, renumbered, turn_angles

MAX_BOND = 32
MAX_LOST_WEIGHT = 1e-11
FIRST_PROBE = 64


def chain_means(part: Part, inputs: Sequence[str], features: np.ndarray) -> dict[Pauli, np.ndarray]:
    """Each of the part's factors on every row, or nothing if the bond limit truncates a row's state."""
    order = _chain_order(part)
    steps, radians = renumbered(part.steps, order), turn_angles(part.steps, inputs, features)
    # Truncated runs are the slowest, so find them on a short prefix of the first row.
    length = FIRST_PROBE
    while length < len(steps):
        if _exact_run(steps[:length], order, [], radians[:1]) is None:
            return {}
        length *= 2
    means = np.empty((len(features), len(part.factors)))
    for rows in filter(len, np.split(np.arange(len(features)), [1])):
        if (found := _exact_run(steps, order, part.factors, radians[rows])) is None:
            return {}
        means[rows] = found
    return dict(zip(part.factors, means.T, strict=True))


def _chain_order(part: Part) -> list[int]:
    """The qubits, with coupled ones close together."""
    graph = nx.Graph(step.qubits for step in part.steps if len(step.qubits) == 2)
    graph.add_nodes_from(part.qubits)
    return list(nx.utils.reverse_cuthill_mckee_ordering(graph))


def _exact_run(
    steps: list[Step], order: list[int], factors: list[Pauli], radians: np.ndarray
) -> list[list[float]] | None:
    """Aer truncates silently, so the circuit is undone after reading: only an intact state returns to |0>."""
    body = aer_circuit(steps, len(order), unitary_gate)
    circuit = body.copy()
    for k, factor in enumerate(factors):
        letters = QiskitPauli("".join(axis for _, axis in reversed(factor)))
        circuit.save_expectation_value(letters, [order.index(qubit) for qubit, _ in factor], f"mean{k}")
    circuit.compose(body.inverse(), inplace=True, copy=False)
    for qubit in range(len(order)):
        circuit.save_probabilities([qubit], f"end{qubit}")
    rows = saved_data(
        circuit,
        radians,
        method="matrix_product_state",
        matrix_product_state_max_bond_dimension=MAX_BOND,
        max_memory_mb=-1,  # Aer refuses by an estimate that ignores the bond limit
    )
    if any(sum(row[f"end{qubit}"][1] for qubit in range(len(order))) > MAX_LOST_WEIGHT for row in rows):
        return None
    return [[row[f"mean{k}"] for k in range(len(factors))] for row in rows]
