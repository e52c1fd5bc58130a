import numpy as np
import pytest
from qiskit import QuantumCircuit, transpile
from qiskit.circuit import Parameter
from qiskit_aer import AerSimulator
from qiskit_aer.noise import NoiseModel

from benchmarks.scoring import classes, rules
from benchmarks.scoring.devices import backend, noise_of
from benchmarks.scoring.outcomes import Listing, probabilities

X, Y = Parameter("x"), Parameter("y")
COLUMNS = {"x": np.array([0.3, -1.2, 2.0, 0.7]), "y": np.array([1.1, 0.4, -0.6, 2.5])}


def encoder(*angles):
    circuit = QuantumCircuit(1)
    for angle in angles:
        circuit.rz(angle, 0)
    return Listing.of(circuit)


@pytest.mark.parametrize("noisy", [False, True])
def test_probabilities_equal_aers(noisy):
    device, circuit, read = backend("fake_almaden"), QuantumCircuit(3), [2, 0]
    circuit.ry(2 * X + 0.1, 0)
    circuit.rx(X * Y, 2)
    circuit.cx(0, 1)
    circuit.ry(0.4, 1)
    circuit.cx(2, 1)
    circuit.cx(1, 0)
    circuit.rx(Y, 0)
    native = transpile(circuit, device, initial_layout=[0, 1, 2], optimization_level=0)
    measured = QuantumCircuit(native.num_qubits, 2).compose(native)
    measured.measure(read, [0, 1])
    native.save_probabilities(read)
    model = NoiseModel.from_backend(device) if noisy else None
    simulator = AerSimulator(method="density_matrix", noise_model=model)
    binds = [{symbol: COLUMNS[symbol.name].tolist() for symbol in (X, Y)}]
    expected = np.array(
        [r.data.probabilities for r in simulator.run(native, parameter_binds=binds).result().results]
    )
    if noisy:
        low, high = (model._local_readout_errors[qubit,].probabilities for qubit in read)
        expected = expected @ np.kron(high, low)
    found = probabilities(Listing.of(measured), COLUMNS, noise_of("fake_almaden") if noisy else None)
    np.testing.assert_allclose(found, expected, atol=1e-9)


def test_classes_multiply_bits():
    head = {"observables": ["Z0*Z1", "Z1"], "weights": [[2, 0], [0, 1]], "bias": [0, 0]}
    assert classes(np.eye(4), head).tolist() == [0, 1, 1, 0]


def test_inputs_may_be_rescaled():
    rules.check_encoder(encoder(Y / 2 + 1, -X), encoder(X, Y), COLUMNS)


@pytest.mark.parametrize("angles", [(X, 2 * X), (X + Y,), (X * X,)])
def test_the_encoder_may_not_grow(angles):
    with pytest.raises(ValueError, match="encoder"):
        rules.check_encoder(encoder(*angles), encoder(X, Y), COLUMNS)


@pytest.mark.parametrize("observables", [["Z0", "Z1"], ["X0"], ["Z2"], ["2*Z0"]])
def test_the_head_may_not_grow(observables):
    with pytest.raises(ValueError, match=r"more than|no product"):
        rules.check_head({"observables": observables}, {"observables": ["Z0"]}, 2)


def test_gates_must_lie_on_couplers():
    circuit = QuantumCircuit(3)
    circuit.cx(0, 2)
    with pytest.raises(ValueError, match="lacks cx"):
        rules.check_native(Listing.of(circuit), backend("fake_almaden").target)
