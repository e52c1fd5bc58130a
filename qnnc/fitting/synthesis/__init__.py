"""Short circuits for a unitary of a few qubits, on given couplers.

The search follows the instantiate-and-edit scheme of numerical synthesis: every structure that it
visits has all its angles fitted, and links are added, removed and moved by simulated annealing.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import networkx as nx
import numpy as np

from qnnc.errors import InputError
from qnnc.fitting.synthesis.demand import Demand, Errors, Freedom, gates_matrix
from qnnc.fitting.synthesis.descent import Aim
from qnnc.fitting.synthesis.search import Synthesis, search
from qnnc.fitting.synthesis.tables import link_price, native_count
from qnnc.model import Gate

__all__ = [
    "MAX_QUBITS",
    "Aim",
    "Demand",
    "Errors",
    "Freedom",
    "Synthesis",
    "gates_matrix",
    "link_price",
    "native_count",
    "search",
    "synthesise",
]

MAX_QUBITS = 5
DEFAULT_EFFORT = {2: 5_000, 3: 300_000, 4: 2_400_000, 5: 8_000_000}


def synthesise(
    matrix: np.ndarray,
    edges: Iterable[Sequence[int]],
    *,
    entangler: str = "cz",
    goal: float = 1e-8,
    max_two_qubit: int | None = None,
    permute: bool = False,
    known: Sequence[Gate] | None = None,
    effort: float | None = None,
    seed: int = 0,
    run: Callable[..., Iterable[Any]] = map,
) -> Synthesis | None:
    """The shortest circuit found with d = 1 - |Tr(U†V)|/N at most `goal`, in rz, ry and cz or iswap.

    None if there is none, or none shorter than `known`. `lower_gates` makes the result native.

    Args:
        matrix: a unitary on 2 to 5 qubits. Wire 0 is the most significant bit, as in Cirq.
        edges: the coupled pairs of wires, which must connect them all.
        max_two_qubit: ask instead for the closest circuit within this many two-qubit gates.
        permute: whether the qubits may end in another order, which the result's `final` gives.
        known: a circuit for the matrix on those edges, to start from.
        effort: about as many microseconds of one core.
        run: maps a function over tasks, such as `Pool.map`. The result does not depend on it.
    """
    width = len(matrix).bit_length() - 1
    pairs = tuple(sorted({(min(edge), max(edge)) for edge in edges}))
    _check(np.asarray(matrix), width, pairs)
    freedom = Freedom(outputs=tuple(range(width)) if permute else ())
    demand = Demand(np.asarray(matrix, dtype=complex), pairs, entangler, freedom)
    aim = Aim(goal) if max_two_qubit is None else Aim(1.0, max_two_qubit // link_price(entangler))
    found = search(demand, aim, known=known, effort=effort or DEFAULT_EFFORT[width], seed=seed, run=run)
    if max_two_qubit is not None:
        return next((circuit for circuit in found[::-1] if circuit.count <= max_two_qubit), None)
    return next((circuit for circuit in found if circuit.errors.distance <= max(goal, 1e-16)), None)


def _check(matrix: np.ndarray, width: int, edges: Sequence[tuple[int, int]]) -> None:
    if not 2 <= width <= MAX_QUBITS or matrix.shape != (1 << width, 1 << width):
        raise InputError(f"cannot synthesise a matrix of shape {matrix.shape}; give 2 to {MAX_QUBITS} qubits")
    if not np.allclose(matrix.conj().T @ matrix, np.eye(len(matrix)), atol=1e-6):
        raise InputError("the matrix to synthesise is not unitary")
    graph = nx.Graph(edges)
    if set(graph) != set(range(width)) or not nx.is_connected(graph) or nx.number_of_selfloops(graph):
        raise InputError(f"the couplers {list(edges)} do not connect the wires 0 to {width - 1}")
