import numpy as np
import pytest
import sympy
from qiskit.primitives import StatevectorEstimator, StatevectorSampler
from qiskit_ibm_runtime import EstimatorV2, SamplerV2
from qiskit_ibm_runtime.fake_provider import FakeLimaV2
from qiskit_ibm_runtime.utils.utils import is_isa_circuit

import qnnc
from qnnc.integrations.extras import require
from qnnc.model import Gate, Model, Observable
from tests.integrations.references import compiled, random_head, rows

X = 3 * rows(3, 3)


def model(*observables, target="fake_lima"):
    """The inputs' names sort against their order, and one is unused."""
    z, b = sympy.symbols("z b")
    gates = [
        Gate("ry", (0,), (z,)),
        Gate("rx", (2,), (sympy.sin(b) + 1,)),
        Gate("cx", (0, 2)),
        Gate("ry", (1,), (b,)),
    ]
    plain = Model.from_gates(gates, ["z", "unused", "b"], 3)
    observables = tuple(map(Observable.parse, observables))
    return compiled(plain.with_fields(observables=observables, head=random_head(2, len(observables))), target)


@pytest.mark.parametrize(
    ("primitive", "options", "error"),
    [(StatevectorEstimator(), {}, 1e-9), (StatevectorSampler(seed=1), {"shots": 4000}, 0.06)],
)
def test_state_vector_primitives_hold_only_the_qubits_in_use(primitive, options, error):
    result = model("Z0*Z2 + 0.5", "X1 - 0.3*Y2", "Z1", "0", target="fake_fez")
    found = qnnc.run_primitive(result, primitive, X, **options)
    assert np.allclose(found.outputs, qnnc.predict(result, X).outputs, atol=error)


@pytest.mark.parametrize("kind", [SamplerV2, EstimatorV2])
def test_the_runtime_needs_no_second_transpile(kind):
    result, backend = model("Z0*Z2", "X1"), FakeLimaV2()
    assert is_isa_circuit(qnnc.to_qiskit(result, measure=False), backend.target) == ""
    found = qnnc.run_primitive(result, kind(mode=backend), X)
    assert np.allclose(found.outputs, qnnc.predict(result, X).outputs, atol=0.3)
    assert found.classes.shape == (3,)


def test_circuit_and_observables_bind_by_position():
    result = model("Z0", "X1*Z2")
    pub = (qnnc.to_qiskit(result, measure=False), qnnc.to_qiskit_observables(result), X[0])
    assert np.allclose(
        StatevectorEstimator().run([pub]).result()[0].data.evs, qnnc.predict(result, X).outputs[0]
    )
    with pytest.raises(qnnc.InputError, match="reads X or Y"):
        qnnc.to_qiskit(result)


def test_a_square_head_keeps_its_orientation():
    kernel, outputs = np.array([[1.0, 2.0], [3.0, 4.0]]), np.array([0.5, -1.0])
    head = qnnc.head_from_arrays(kernel, [0.1, 0.2], framework="keras", classes=np.array(["a", "b"]))
    assert np.allclose(head.scores(outputs), outputs @ kernel + [0.1, 0.2]) and head.classes == ("a", "b")
    assert np.array_equal(qnnc.head_to_arrays(head, framework="torch")[0], kernel.T)
    assert np.array_equal(qnnc.head_to_arrays(head, framework="keras")[0], kernel)
    with pytest.raises(qnnc.InputError, match="'torch'"):
        qnnc.head_to_arrays(head, framework="jax")


def test_a_missing_extra_gives_the_install_command():
    with pytest.raises(qnnc.InputError, match=r'pip install "\.\[pennylane\]"'):
        require("a_module_that_is_not_installed", "pennylane")
