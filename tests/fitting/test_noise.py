import numpy as np
import pytest
from qiskit_aer import AerSimulator
from qiskit_aer.noise import NoiseModel
from qiskit_ibm_runtime import fake_provider

from qnnc.fitting import simulate
from qnnc.fitting.noise import noisy_outputs
from qnnc.fitting.tunable import Tunable
from qnnc.formats.qiskit_circuits import to_qiskit
from qnnc.passes.exact import exact_compile
from qnnc.targets import load_target
from qnnc.validation import noisy_expectations
from tests.models import layered_teacher, rows_for


@pytest.mark.parametrize("backend", [fake_provider.FakeManilaV2(), fake_provider.FakeBurlingtonV2()])
def test_our_noise_model_is_that_of_aer(backend):
    target, noise = load_target(backend), NoiseModel.from_backend(backend)
    model = exact_compile(layered_teacher(), target, keep_unitary=False)
    row = rows_for(model, 1).features
    circuit = to_qiskit(model, measure=False).assign_parameters(dict(zip(model.inputs, row[0], strict=True)))
    for qubit in model.readout:
        circuit.save_probabilities([qubit], label=str(qubit))
    found = AerSimulator(method="density_matrix", noise_model=noise).run(circuit, shots=1).result().data()
    flips = {
        e["gate_qubits"][0][0]: e["probabilities"]
        for e in noise.to_dict()["errors"]
        if e["type"] == "roerror"
    }
    expected = [found[str(qubit)] @ np.array(flips[qubit]) @ [1, -1] for qubit in model.readout]
    np.testing.assert_allclose(noisy_outputs(model, target, row)[0], expected, atol=1e-9)


def test_wide_circuits_fade_about_as_they_do_in_aer(monkeypatch):
    monkeypatch.setattr("qnnc.engine.density.MAX_LINKS", 0)
    target = load_target("fake_almaden")
    model = exact_compile(layered_teacher(5, 4), target, keep_unitary=False)
    rows = rows_for(model, 20).features
    truth = noisy_expectations(model, target, rows).outputs
    assert (
        abs(noisy_outputs(model, target, rows) - truth).mean()
        < abs(simulate.outputs(model, rows) - truth).mean() / 2
    )


@pytest.mark.parametrize("free_encoder", [False, True])
@pytest.mark.parametrize("name", ["fake_almaden", "rigetti"])
def test_a_tunable_model_starts_as_the_model(name, free_encoder):
    model = exact_compile(layered_teacher(), load_target(name), keep_unitary=False)
    rows = rows_for(model, 20).features
    tunable = Tunable(model, rows, first=0, free_encoder=free_encoder)
    rebuilt = model.with_gates(tunable.gates_at(np.array(tunable.start)))
    assert tunable.tilts
    np.testing.assert_allclose(simulate.outputs(rebuilt, rows), simulate.outputs(model, rows), atol=1e-12)
