"""What each ansatz costs on a target, and which is the cheapest there."""

import numpy as np

from qnnc.ansatz import CIRCUITS, layered, parse_circuit
from qnnc.passes.exact import exact_compile
from qnnc.targets import Target
from qnnc.targets.cost import Cost, cost

_LAYERS = 4  # enough that the pulses at a circuit's two ends do not decide


def ansatz_cost(name: str, target: Target, *, qubits: int = 4, layers: int = 1) -> Cost:
    """The exact compile's, at generic angles."""
    name, layers = parse_circuit(name, layers) or (name, layers)
    circuit = layered(name, qubits, layers)
    model = circuit.bind(circuit.random_weights(np.random.default_rng(0)))
    return cost(exact_compile(model, target, keep_unitary=True), target)


def cheapest_ansatz(target: Target, qubits: int) -> str:
    """The entangling circuit with the fewest two-qubit gates; then pulses decide, and then depth."""
    costs = {
        name: ansatz_cost(name, target, qubits=qubits, layers=_LAYERS) for name in CIRCUITS if name != "c1"
    }
    return min(costs, key=lambda name: (costs[name].two_qubit, costs[name].pulses, costs[name].depth))
