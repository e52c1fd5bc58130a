import numpy as np
import pytest
from qiskit import ClassicalRegister, QuantumCircuit
from qiskit.circuit.library import real_amplitudes, zz_feature_map
from qiskit.primitives import BackendSamplerV2
from qiskit.quantum_info import SparsePauliOp
from qiskit.transpiler import CouplingMap, generate_preset_pass_manager
from qiskit_ibm_runtime.fake_provider import FakeManilaV2
from qiskit_ibm_runtime.utils.utils import is_isa_circuit
from qiskit_machine_learning.algorithms import VQC, VQR, NeuralNetworkClassifier
from qiskit_machine_learning.neural_networks import EstimatorQNN, SamplerQNN
from qiskit_machine_learning.optimizers import COBYLA, OptimizerResult
from scipy.special import softmax

import qnnc
from qnnc.model import Observable
from tests.integrations.references import compiled, random_head, rows

X, WEIGHTS = 3 * rows(6, 3), np.random.default_rng(1).uniform(-3, 3, 9)
FEATURES, ANSATZ = zz_feature_map(3, reps=1), real_amplitudes(3, reps=2)
CIRCUIT = FEATURES.compose(ANSATZ)
# Reversed, so that reading them in the circuit's order would go wrong.
PARAMETERS = {"input_params": list(FEATURES.parameters)[::-1], "weight_params": list(ANSATZ.parameters)[::-1]}
PLACING = generate_preset_pass_manager(
    1, coupling_map=CouplingMap.from_line(5), initial_layout=[2, 1, 0], seed_transpiler=0
)


def untrained(fun, x0, **_):
    result = OptimizerResult()
    result.x = WEIGHTS
    return result


def fitted(labels, **options):
    return VQC(feature_map=FEATURES, ansatz=ANSATZ, optimizer=untrained, **options).fit(X, np.array(labels))


def measured(pairs, name):
    circuit = CIRCUIT.copy()
    circuit.add_register(ClassicalRegister(len(pairs), name))
    for qubit, bit in pairs:
        circuit.measure(qubit, bit)
    return circuit


@pytest.mark.parametrize(
    "options",
    [
        {"circuit": CIRCUIT},
        {"circuit": CIRCUIT, "interpret": lambda n: n.bit_count() % 2, "output_shape": 2},
        {"circuit": CIRCUIT, "interpret": lambda n: (n % 3, int(n > 4)), "output_shape": (3, 2)},
        {"circuit": measured([(2, 0), (0, 1)], "meas")},
        {"circuit": measured([(1, 1), (2, 0)], "c"), "interpret": lambda n: n % 3, "output_shape": 3},
        {"circuit": CIRCUIT, "pass_manager": PLACING},
        {"circuit": PLACING.run(measured([(0, 0), (1, 1), (2, 2)], "meas"))},
    ],
)
def test_sampler_network_is_read_as_it_computes(options):
    network = SamplerQNN(**options, **PARAMETERS)
    expected = [network.forward(row, WEIGHTS).ravel() for row in X[:2]]
    assert np.allclose(qnnc.predict(qnnc.from_qnn(network, WEIGHTS), X[:2]).outputs, expected)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"observables": [SparsePauliOp(["IXZ", "III"], [0.5, 2]), SparsePauliOp("YII")]},
        {"pass_manager": PLACING},
    ],
)
def test_estimator_network_there_and_back(options):
    network = EstimatorQNN(circuit=CIRCUIT, default_precision=0, **options, **PARAMETERS)
    result = compiled(qnnc.from_qnn(network, WEIGHTS), "fake_fez")
    back, weights = qnnc.to_estimator_qnn(result, default_precision=0)
    assert back.circuit.num_qubits <= 4
    assert np.allclose(back.forward(X, weights), network.forward(X, WEIGHTS))


@pytest.mark.parametrize(
    ("labels", "options"),
    [
        (["b", "a"] * 3, {}),
        ([7, 3, 5] * 2, {"output_shape": 3}),
        ([7, 3, 5] * 2, {}),  # Qiskit then never predicts the third class
        ([0, 1] * 3, {"interpret": lambda n: n.bit_count() % 2, "output_shape": 2}),
    ],
)
def test_vqc_there_and_back(labels, options):
    vqc = fitted(labels, **options)
    model = qnnc.from_vqc(vqc)
    assert list(qnnc.predict(model, X).classes) == list(vqc.predict(X))
    back = qnnc.to_vqc(compiled(model))
    assert isinstance(back, VQC) and isinstance(back.neural_network, SamplerQNN)
    assert np.allclose(back.predict_proba(X), vqc.predict_proba(X))
    assert back.score(X, vqc.predict(X)) == 1
    assert set(back.feature_map.parameters) >= set(back.neural_network.input_params)
    network, weights = qnnc.to_sampler_qnn(compiled(model))
    assert np.allclose(network.forward(X, weights), vqc.predict_proba(X))


def test_one_hot_targets_can_come_back():
    vqc = fitted(np.eye(2)[[0, 1] * 3])
    assert np.array_equal(qnnc.to_vqc(qnnc.from_vqc(vqc), one_hot=True).predict(X), vqc.predict(X))


def test_other_trained_models():
    regressor = VQR(feature_map=FEATURES, ansatz=ANSATZ, optimizer=untrained).fit(X, X[:, 0])
    exact = EstimatorQNN(circuit=CIRCUIT, default_precision=0, **PARAMETERS)
    assert np.allclose(qnnc.predict(qnnc.from_vqc(regressor), X).outputs, regressor.predict(X), atol=0.07)
    classifier = NeuralNetworkClassifier(exact, optimizer=untrained).fit(X, np.array([-1, 1] * 3))
    model = qnnc.from_vqc(classifier)
    assert list(qnnc.predict(model, X).classes) == list(classifier.predict(X).ravel())
    assert list(qnnc.to_vqc(model).predict(X)) == list(classifier.predict(X).ravel())


@pytest.fixture(scope="module")
def retrained():
    observables = tuple(map(Observable.parse, ["Z0*Z2", "Z1", "Z2"]))
    model = qnnc.from_vqc(fitted([0, 1, 2] * 2, output_shape=3))
    return compiled(model.with_fields(observables=observables, head=random_head(3, 3, (9, 4, 6))))


def test_a_retrained_head_comes_back_too(retrained):
    expected = qnnc.predict(retrained, X)
    scores = retrained.head.scores(expected.outputs)
    vqc = qnnc.to_vqc(retrained)
    assert list(vqc.predict(X)) == list(expected.classes)
    assert np.allclose(vqc.predict_proba(X), softmax(scores, axis=1)[:, [1, 2, 0]])
    assert list(qnnc.predict(qnnc.from_vqc(vqc), X).classes) == list(expected.classes)
    network, weights = qnnc.to_estimator_qnn(retrained, default_precision=0)
    assert np.allclose(network.forward(X, weights), scores)
    with pytest.raises(qnnc.InputError, match="freeze_head"):
        qnnc.to_sampler_qnn(retrained)


@pytest.mark.filterwarnings("ignore:COBYLA")
def test_the_returned_vqc_can_train_on(retrained):
    vqc = qnnc.to_vqc(retrained)
    network, weights = vqc.neural_network, vqc.weights
    step = 1e-5 * np.random.default_rng(0).normal(size=len(weights))
    change = network.forward(X[:1], weights + step) - network.forward(X[:1], weights - step)
    assert np.allclose(network.backward(X[:1], weights)[1] @ step, change / 2, rtol=1e-4, atol=1e-12)
    vqc.optimizer = COBYLA(maxiter=len(weights) + 2)
    assert not np.allclose(vqc.fit(X[:3], np.array([4, 6, 9])).weights, weights)


def test_on_a_device_the_circuit_is_left_as_compiled(retrained):
    backend = FakeManilaV2()
    sampler = BackendSamplerV2(backend=backend, options={"seed_simulator": 1, "default_shots": 2000})
    vqc = qnnc.to_vqc(retrained, sampler=sampler)
    assert is_isa_circuit(vqc.circuit, backend.target) == ""
    assert np.allclose(vqc.predict_proba(X[:2]), qnnc.to_vqc(retrained).predict_proba(X[:2]), atol=0.12)


def test_refusals():
    class Squared(EstimatorQNN):
        def _forward(self, inputs, weights):
            return super()._forward(inputs, weights) ** 2

    with pytest.raises(qnnc.InputError, match="fit it first"):
        qnnc.from_vqc(VQC(feature_map=FEATURES, ansatz=ANSATZ))
    with pytest.raises(qnnc.InputError, match="9 weights but got 8"):
        qnnc.from_qnn(EstimatorQNN(circuit=CIRCUIT, **PARAMETERS), WEIGHTS[1:])
    with pytest.raises(qnnc.InputError, match="cannot tell what a Squared"):
        qnnc.from_qnn(Squared(circuit=CIRCUIT, **PARAMETERS), WEIGHTS)
    with pytest.raises(qnnc.InputError, match="too many"):
        qnnc.from_qnn(SamplerQNN(circuit=QuantumCircuit(24)))
