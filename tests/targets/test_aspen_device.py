import itertools
import warnings

import cirq
import pytest
import sympy

from qnnc.model import Gate, Model
from qnnc.passes.exact import exact_compile
from qnnc.targets import load_target
from qnnc.targets.cirq_devices import device_circuit

cirq_rigetti = pytest.importorskip("cirq_rigetti")


def test_results_pass_the_aspen_devices_own_check(monkeypatch):
    monkeypatch.setenv("ALLOW_DEPRECATION_IN_TEST", "True")
    lattice = load_target("rigetti-aspen").graph().subgraph(range(20))
    architecture = {
        "family": "Aspen",
        "nodes": [{"node_id": qubit} for qubit in lattice],
        "edges": [{"node_ids": list(pair)} for pair in lattice.edges],
    }
    gates = [Gate("ry", (q,), (sympy.Symbol("x"),)) for q in range(5)]
    gates += [Gate("cx", pair) for pair in itertools.combinations(range(5), 2)]
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        isa = {"name": "Aspen", "architecture": architecture, "instructions": [], "benchmarks": []}
        device = cirq_rigetti.RigettiQCSAspenDevice(isa)
        target = load_target(device)
        compiled = exact_compile(Model.from_gates(gates, "x", 5), target, keep_unitary=True)
        circuit = device_circuit(compiled.gates, target)
        device.validate_circuit(circuit)
    assert target.writes_quil and (target.size, len(target.live_qubits)) == (16, 15)
    assert all(isinstance(qubit, int) for qubit in compiled.qubits)
    assert {op.gate for op in circuit.all_operations() if len(op.qubits) == 2} == {cirq.CZ}
