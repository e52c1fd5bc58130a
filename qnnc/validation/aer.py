"""Runs of steps on Aer, with the inputs left symbolic so that all rows share one circuit."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from qiskit import QuantumCircuit
from qiskit.circuit import Instruction, ParameterVector
from qiskit.circuit.library import RXGate, RYGate, RZGate, UnitaryGate
from qiskit_aer import AerSimulator

from qnnc.validation.steps import Fixed, Step, Turn

_ROTATIONS = {"X": RXGate, "Y": RYGate, "Z": RZGate}


def unitary_gate(matrix: np.ndarray) -> Instruction:
    return UnitaryGate(matrix, check_input=False)


def aer_circuit(
    steps: Sequence[Step], width: int, instruction: Callable[[np.ndarray], Instruction]
) -> QuantumCircuit:
    """A circuit with one parameter for each turn, and `instruction(matrix)` for each fixed step."""
    circuit = QuantumCircuit(width)
    angles = iter(ParameterVector("angle", sum(isinstance(step, Turn) for step in steps)))
    for step in steps:
        gate = instruction(step.matrix) if isinstance(step, Fixed) else _ROTATIONS[step.axis](next(angles))
        circuit.append(gate, step.qubits[::-1], copy=False)  # Qiskit's first qubit is the least significant
    return circuit


def saved_data(circuit: QuantumCircuit, radians: np.ndarray, **options: Any) -> list[dict[str, Any]]:
    """What the circuit saves on each row of `radians[row, parameter]`."""
    binds = dict(zip(circuit.parameters, radians.T[: circuit.num_parameters].tolist(), strict=True))
    simulator = AerSimulator(fusion_enable=False, **{"shots": 1, **options})
    result = simulator.run(circuit, parameter_binds=[binds] if binds else None).result()
    if not result.success:
        raise RuntimeError(f"Aer failed: {result.status}")
    found = [experiment.data.to_dict() for experiment in result.results]
    return found if binds else found * len(radians)
