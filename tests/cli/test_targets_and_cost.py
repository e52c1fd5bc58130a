import json

import pytest
from qiskit_ibm_runtime.fake_provider import FakeManilaV2

import qnnc
from qnnc.formats.qiskit_circuits import to_qiskit
from qnnc.model import Gate, Model

TEACHER = "benchmarks/suite/iris-c2x10/teacher.qasm"


def test_targets_lists_the_registry_and_the_backends(run):
    assert all(name in run("targets").out for name in ("rigetti-ankaa", "ibm-heron", "fake_almaden"))
    listing = json.loads(run("targets", "--json").out)
    assert [entry["name"] for entry in listing["targets"]] == qnnc.list_targets()
    assert "fake_fez" in listing["backends"]


def test_targets_describes_one(run):
    ankaa = json.loads(run("targets", "rigetti-ankaa", "--json").out)
    assert (ankaa["qubits"], len(ankaa["couplers"]), ankaa["gates"][-1]) == (82, 140, "iswap")
    assert "0 live (144 dead)" in run("targets", "fake_kyoto").out
    assert "any number" in run("targets", "ibm").out


@pytest.mark.parametrize("arguments", [("targets", "ibm-egle"), ("cost", TEACHER, "--target", "ibm-egle")])
def test_an_unknown_target_exits_2(run, arguments):
    result = run(*arguments)
    assert (result.code, result.out) == (2, "") and "did you mean ibm-eagle" in result.err


def test_cost_compiles_a_model_that_is_not_native(run):
    found = json.loads(run("cost", TEACHER, "--target", "ibm", "--json").out)
    assert (found["two_qubit"], found["duration"], found["fidelity"]) == (30, None, None)
    assert set(found["gates"]) <= {"rz", "sx", "x", "cx"}
    assert "unknown" not in run("cost", TEACHER, "--target", "fake_almaden").out


def test_the_cost_of_a_native_model_agrees_with_qiskit():
    gates = [
        Gate("sx", (0,)),
        Gate("rz", (0,), (1.0,)),
        Gate("cx", (0, 1)),
        Gate("x", (2,)),
        Gate("cx", (2, 1)),
    ]
    model, backend = Model.from_gates(gates, (), 3), FakeManilaV2()
    found, circuit = qnnc.cost(model, backend), to_qiskit(model, width=5, measure=False)
    assert (found.qubits, found.two_qubit, found.pulses) == ((0, 1, 2), 2, 2)
    assert found.gates == circuit.count_ops()
    assert found.depth == circuit.depth(lambda step: step.name != "rz")
    assert found.duration == pytest.approx(circuit.estimate_duration(backend.target), rel=1e-6)
    fidelity = 1.0
    for name, qubits in [gate[:2] for gate in gates] + [("measure", (q,)) for q in range(3)]:
        fidelity *= 1 - backend.target[name][qubits].error
    assert found.fidelity == pytest.approx(fidelity, abs=1e-3)  # relaxation can exceed a reported error
