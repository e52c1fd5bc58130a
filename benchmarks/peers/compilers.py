"""Whole compilers, on Qiskit circuits."""

import socket
from typing import Any, NamedTuple

from qiskit import QuantumCircuit, qasm2, transpile
from qiskit.transpiler import CouplingMap, Target
from qiskit.transpiler.passes import RemoveBarriers

from benchmarks.peers.synthesis import from_qasm2


class Routed(NamedTuple):
    """The original's k-th qubit starts on initial[k] and ends on final[k]."""

    circuit: QuantumCircuit
    initial: tuple[int, ...]
    final: tuple[int, ...]


def line(width: int) -> Target:
    return Target.from_configuration(["rz", "sx", "x", "cz", "measure"], width, CouplingMap.from_line(width))


def level_3(circuit: QuantumCircuit, target: Target, **options: Any) -> QuantumCircuit:
    """The best of eight seeds."""
    bare = RemoveBarriers()(circuit)
    tries = (
        transpile(bare, target=target, optimization_level=3, seed_transpiler=s, **options) for s in range(8)
    )
    return min(tries, key=QuantumCircuit.num_nonlocal_gates)


def qiskit_on_line(circuit: QuantumCircuit, *, degree: float) -> Routed:
    best = level_3(circuit, line(circuit.num_qubits), approximation_degree=degree)
    return Routed(best, tuple(best.layout.initial_index_layout()), tuple(best.layout.final_index_layout()))


def bqskit_on_line(circuit: QuantumCircuit, *, level: int, epsilon: float) -> Routed:
    """With blocks of three qubits, and a worker on each core."""
    import bqskit
    from bqskit.ir.gates import CZGate, U3Gate
    from bqskit.ir.lang.qasm2 import OPENQASM2Language
    from bqskit.runtime import default_server_port, default_worker_port

    for port in (default_server_port, default_worker_port):
        # BQSKit starts a runtime on these ports, and would attach to any other that held them.
        socket.create_server(("localhost", port)).close()
    width = circuit.num_qubits
    machine = bqskit.MachineModel(width, [(k, k + 1) for k in range(width - 1)], {CZGate(), U3Gate()})
    given = OPENQASM2Language().decode(qasm2.dumps(circuit))
    found, initial, final = bqskit.compile(
        given, machine, level, max_synthesis_size=3, synthesis_epsilon=epsilon, seed=0, with_mapping=True
    )
    return Routed(from_qasm2(found.to("qasm")), tuple(initial), tuple(final))


def pytket_peephole(circuit: QuantumCircuit) -> QuantumCircuit:
    from pytket import OpType
    from pytket.passes import AutoRebase, FullPeepholeOptimise
    from pytket.qasm import circuit_from_qasm_str, circuit_to_qasm_str

    found = circuit_from_qasm_str(
        qasm2.dumps(transpile(circuit, basis_gates=["u3", "cx"], optimization_level=0))
    )
    FullPeepholeOptimise(allow_swaps=False).apply(found)
    AutoRebase({OpType.CX, OpType.U3}).apply(found)
    return from_qasm2(circuit_to_qasm_str(found))
