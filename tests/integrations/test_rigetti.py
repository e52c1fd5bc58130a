"""These need the cirq-rigetti extra, which .ci/rigetti installs."""

import itertools

import cirq
import numpy as np
import pytest
import sympy

import qnnc

cirq_rigetti = pytest.importorskip("cirq_rigetti")
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")

X = sympy.Symbol("x")


@pytest.fixture
def aspen(monkeypatch):
    monkeypatch.setenv("ALLOW_DEPRECATION_IN_TEST", "True")
    lattice = qnnc.load_target("rigetti-aspen").graph().subgraph(range(20))
    architecture = {
        "family": "Aspen",
        "nodes": [{"node_id": qubit} for qubit in lattice],
        "edges": [{"node_ids": list(pair)} for pair in lattice.edges],
    }
    isa = {"name": "Aspen", "architecture": architecture, "instructions": [], "benchmarks": []}
    return cirq_rigetti.RigettiQCSAspenDevice(isa)


def network(qubits):
    circuit = cirq.Circuit(cirq.ry(X * (k + 1)).on(qubit) for k, qubit in enumerate(qubits))
    for k, (a, b) in enumerate(2 * list(itertools.combinations(qubits, 2))):
        circuit += [cirq.CNOT(a, b), cirq.ry(0.3 + k).on(a), cirq.rx(0.7 * k).on(b)]
    return circuit + cirq.measure(*qubits, key="m")


def test_the_exporter_takes_a_result_for_the_aspen_device(aspen, tmp_path):
    teacher = network(cirq.LineQubit.range(3))
    circuit = qnnc.to_cirq(qnnc.compress(teacher, target=aspen, tolerance=1e-6))
    aspen.validate_circuit(circuit)
    qubits = sorted(circuit.all_qubits())
    assert "x" in str(cirq_rigetti.quil_output.QuilOutput(circuit, qubits))
    text = str(cirq_rigetti.quil_output.QuilOutput(cirq.resolve_parameters(circuit, {X: 0.4}), qubits))
    assert "DEFGATE" not in text
    (path := tmp_path / "exported.quil").write_text(text)
    assert np.allclose(qnnc.predict(path).outputs, qnnc.predict(teacher, [[0.4]]).outputs, atol=1e-5)


def test_the_transformer_works_on_octagonal_qubits(aspen):
    circuit = network([cirq_rigetti.OctagonalQubit(k) for k in range(3)])
    result = qnnc.transformer(circuit, target=aspen)
    aspen.validate_circuit(result)
    assert np.allclose(
        qnnc.predict(result, [[0.4]]).outputs, qnnc.predict(circuit, [[0.4]]).outputs, atol=1e-3
    )
