"""Fits of a fixed number of CX on a line to a unitary. Matrices and circuits are Qiskit's."""

import itertools

import numpy as np
from qiskit import QuantumCircuit, qasm2
from qiskit.quantum_info import Operator


def aqc(target: Operator, count: int) -> QuantumCircuit:
    from qiskit.synthesis.unitary.aqc import AQC, CNOTUnitCircuit, FastCNOTUnitObjective, make_cnot_network

    width = target.num_qubits
    links = make_cnot_network(width, network_layout="spin", connectivity_type="line", depth=count)
    circuit = CNOTUnitCircuit(width, links)
    AQC(seed=0).compile_unitary(target.data, circuit, FastCNOTUnitObjective(width, links))
    return QuantumCircuit(width).compose(circuit)


def qfactor(target: Operator, count: int) -> QuantumCircuit:
    from bqskit import Circuit
    from bqskit.ir.gates import CXGate, VariableUnitaryGate

    width, turn = target.num_qubits, VariableUnitaryGate(1)
    fitted, circuit = Circuit(width), QuantumCircuit(width)
    for qubits in _ladder(width, count):
        fitted.append_gate(turn if len(qubits) == 1 else CXGate(), qubits)
    fitted.instantiate(target.reverse_qargs().data, method="qfactor", multistarts=2, seed=0)
    for operation in fitted:
        if operation.num_qudits == 1:
            circuit.unitary(operation.get_unitary().numpy, list(operation.location))
        else:
            circuit.cx(*operation.location)
    return circuit


def squander(target: Operator, count: int) -> QuantumCircuit:
    from squander import Circuit, N_Qubit_Decomposition_custom, Qiskit_IO

    ansatz = Circuit(target.num_qubits)
    for qubits in _ladder(target.num_qubits, count):
        (ansatz.add_U3 if len(qubits) == 1 else ansatz.add_CNOT)(*reversed(qubits))
    config = {"max_outer_iterations": 1, "max_inner_iterations": 1000, "parallel": 0}
    fit = N_Qubit_Decomposition_custom(np.ascontiguousarray(target.data.conj().T), config=config)
    fit.set_Gate_Structure(ansatz)
    fit.set_Optimized_Parameters(np.random.default_rng(0).uniform(0, 2 * np.pi, fit.get_Parameter_Num()))
    fit.set_Cost_Function_Variant(3)  # Hilbert-Schmidt
    fit.set_Optimizer("BFGS")
    fit.set_Verbose(0)
    fit.Start_Decomposition()
    return Qiskit_IO.get_Qiskit_Circuit(fit.get_Circuit(), fit.get_Optimized_Parameters())


def from_qasm2(text: str) -> QuantumCircuit:
    return qasm2.loads(text, custom_instructions=qasm2.LEGACY_CUSTOM_INSTRUCTIONS)


def _ladder(width: int, count: int) -> list[tuple[int, ...]]:
    """Where the gates go: a general turn on each qubit, then bricks of a CX and two more turns."""
    firsts = itertools.cycle([*range(0, width - 1, 2), *range(1, width - 1, 2)])
    bricks = (on for a in itertools.islice(firsts, count) for on in ((a, a + 1), (a,), (a + 1,)))
    return [*((qubit,) for qubit in range(width)), *bricks]
