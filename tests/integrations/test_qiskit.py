import subprocess
import sys

import numpy as np
import pytest
from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister, transpile
from qiskit.circuit import Parameter, ParameterVector
from qiskit.circuit.library import efficient_su2
from qiskit.primitives import StatevectorEstimator
from qiskit.providers.fake_provider import GenericBackendV2
from qiskit.quantum_info import Operator, SparsePauliOp, random_unitary
from qiskit.transpiler import CouplingMap, PassManager, generate_preset_pass_manager
from qiskit_aer import AerSimulator
from qiskit_ibm_runtime.utils.utils import is_isa_circuit

import qnnc
from tests.integrations.references import rows

LINE = GenericBackendV2(5, coupling_map=CouplingMap.from_line(5), control_flow=True, seed=1)
ONE_WAY = GenericBackendV2(4, ["ecr", "rz", "sx", "x"], coupling_map=[[0, 1], [2, 1], [2, 3]], seed=1)
SEEDED = {"seed_transpiler": 1, "optimization_level": 3}


def block(layers=10, seed=0, width=3):
    circuit = efficient_su2(width, reps=layers, entanglement="full")
    return circuit.assign_parameters(np.random.default_rng(seed).uniform(-3, 3, circuit.num_parameters))


def network(layers=10):
    x = ParameterVector("x", 3)
    circuit = QuantumCircuit(QuantumRegister(2, "left"), QuantumRegister(1, "right"))
    for k in range(3):
        circuit.ry(2 * x[k] + 0.1, k)
    return circuit.compose(block(layers))


def links(circuit):
    return sum(len(step.qubits) == 2 and step.name != "barrier" for step in circuit.data)


def values(circuit, x, labels=("ZII", "IXI", "IIY", "ZXZ")):
    observables = [[SparsePauliOp(label).apply_layout(circuit.layout)] for label in labels]
    return StatevectorEstimator().run([(circuit, observables, x)]).result()[0].data.evs


def distance(a, b):
    return 1 - abs(np.vdot(Operator.from_circuit(a).data, Operator(b).data)) / 2**b.num_qubits


@pytest.mark.parametrize(
    ("backend", "options"),
    [
        (LINE, {}),
        (ONE_WAY, {"initial_layout": [3, 1, 2]}),
        (LINE, {"optimization_level": 0}),
    ],
)
def test_the_stage_halves_a_deep_block_on_a_line(backend, options):
    circuit = network()
    result = transpile(circuit, backend, init_method="qnnc", **SEEDED | options)
    assert links(result) <= links(transpile(circuit, backend, **SEEDED)) / 2
    assert is_isa_circuit(result, backend.target) == ""
    assert list(result.parameters) == list(circuit.parameters)
    assert np.allclose(values(result, rows(3, 3)), values(circuit, rows(3, 3)), atol=1e-3)


def test_the_pass_keeps_the_matrix_and_the_registers():
    circuit = network().assign_parameters([0.1, 0.2, 0.3])
    result = qnnc.CompressPass()(circuit)
    assert links(result) <= 16 and result.qregs == circuit.qregs and result.layout is None
    assert np.allclose(Operator(result).data, Operator(circuit).data, atol=1e-3)


def test_after_routing_the_pass_stays_on_its_qubits():
    manager = generate_preset_pass_manager(backend=ONE_WAY, **SEEDED)
    before = manager.run(network())
    manager.post_optimization = PassManager(qnnc.CompressPass(ONE_WAY))
    result = manager.run(network())
    assert links(result) <= links(before) / 2 and is_isa_circuit(result, ONE_WAY.target) == ""
    assert np.allclose(values(result, rows(2, 3)), values(network(), rows(2, 3)), atol=1e-3)


def test_boundaries_stay_and_follow_their_qubits():
    inner = block(6, width=2)
    inner.swap(0, 1)
    inner.barrier(0, 1)
    circuit = QuantumCircuit(QuantumRegister(3), ClassicalRegister(1, "flag"), ClassicalRegister(3, "out"))
    circuit.append(inner.to_instruction(), [2, 0])
    circuit.compose(block(6, seed=1, width=2), [0, 1], inplace=True)
    circuit.measure(1, 0)
    circuit.reset(1)
    with circuit.if_test((circuit.clbits[0], 1)):
        circuit.x(2)
    circuit.compose(block(6, seed=2, width=2), [1, 2], inplace=True)
    circuit.measure([0, 1, 2], [1, 2, 3])
    result = transpile(circuit, LINE, init_method="qnnc", **SEEDED)
    assert [result.count_ops()[name] for name in ("barrier", "measure", "reset", "if_else")] == [1, 4, 1, 1]
    assert result.cregs == circuit.cregs and is_isa_circuit(result, LINE.target) == ""
    assert links(result) <= links(transpile(circuit, LINE, **SEEDED))
    alone = qnnc.CompressPass(permute=True)(circuit)
    assert links(alone) <= 9
    simulator = AerSimulator(seed_simulator=1)
    expected, *found = (
        simulator.run(c, shots=4000).result().get_counts()
        for c in (circuit.decompose(inner.name), result, alone)
    )
    assert all(abs(counts.get(key, 0) - count) < 150 for counts in found for key, count in expected.items())


def test_the_tolerance_covers_all_the_stretches():
    circuit = block(2)
    circuit.barrier()
    circuit.compose(block(2, seed=1), inplace=True)
    circuit.metadata = {"qnnc": {"tolerance": 0.3}, "mine": 1}
    result = transpile(circuit, basis_gates=["u", "cx"], init_method="qnnc", **SEEDED)
    assert links(result) < 12 and 1e-6 < distance(result, circuit) <= 0.3
    assert result.metadata == {"mine": 1} and "qnnc" in circuit.metadata


def test_with_data_only_the_outputs_are_kept():
    circuit, x = network(), rows(200, 3)
    options = {"keep": "outputs", "data": x, "observables": [SparsePauliOp("ZII")], "tolerance": 0.03}
    options["recipe"] = "fast"
    result = transpile(circuit, LINE, init_method="qnnc", unitary_synthesis_plugin_config=options, **SEEDED)
    fresh = rows(20, 3, seed=1)
    assert links(result) <= 8 and list(result.parameters) == list(circuit.parameters)
    assert np.std(values(result, fresh, ["ZII"]) - values(circuit, fresh, ["ZII"])) < 0.04


def test_a_parameter_that_cancels_stays():
    circuit, angle = block(6, width=2), Parameter("angle")
    circuit.rz(angle, 0)
    circuit.measure_all()
    result = qnnc.CompressPass(keep="outputs")(circuit)
    assert list(result.parameters) == [angle] and links(result) <= 1


def test_what_cannot_be_improved_is_left_to_qiskit():
    circuit = QuantumCircuit(4)
    for a, b in [(0, 1), (1, 2), (2, 3), (3, 0)]:
        circuit.rzz(Parameter(f"t{a}"), a, b)
    options = {"basis_gates": ["rzz", "rx", "rz", "cz"], **SEEDED}
    assert transpile(circuit, init_method="qnnc", **options) == transpile(circuit, **options)


def test_a_result_that_routes_through_spare_qubits_is_redone_without_them():
    ring = GenericBackendV2(8, coupling_map=CouplingMap.from_ring(8), seed=1)
    circuit = QuantumCircuit(7)
    for k in 2 * list(range(7)):
        circuit.cry(0.4 + k, k, (k + 1) % 7)
    result = qnnc.CompressPass(qnnc.load_target(ring), permute=True, recipe="fast")(circuit)
    assert result.qubits == circuit.qubits and distance(result, circuit) < 1e-8
    assert links(transpile(result, ring, routing_method="none")) <= links(result)


def test_the_synthesis_plugin():
    circuit, options = (
        QuantumCircuit(3),
        {"coupling_map": CouplingMap.from_line(3), "basis_gates": ["u", "cx"]},
    )
    circuit.unitary(random_unitary(8, seed=1), [2, 0, 1])
    result = transpile(circuit, unitary_synthesis_method="qnnc", **options, **SEEDED)
    assert links(result) <= 18 < links(transpile(circuit, **options, **SEEDED))
    assert np.allclose(Operator.from_circuit(result).data, Operator(circuit).data, atol=1e-3)


def test_options_that_cannot_work_are_not_ignored():
    split = block(2)
    split.barrier()
    split.compose(block(2), inplace=True)
    for options, message in [
        ({"tolerence": 0.1}, "takes no tolerence"),
        ({"keep": "outputs"}, "only at the end"),
        ({"max_two_qubit": 3}, "cannot be shared"),
    ]:
        with pytest.raises(qnnc.InputError, match=message):
            qnnc.CompressPass(**options)(split)
    with pytest.warns(UserWarning, match="data has no effect"):
        qnnc.CompressPass(data=rows(3, 3))


def test_an_unrelated_transpile_imports_nothing_heavy():
    script = "import sys, qiskit as q; q.transpile(q.QuantumCircuit(1)); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "qnnc.integrations.qiskit.plugins" in loaded
    assert {"cirq", "numba", "sympy", "qnnc.model"}.isdisjoint(loaded)
