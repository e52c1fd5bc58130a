import cirq
import numpy as np
import pytest

from qnnc.errors import ValidationError
from qnnc.model import Gate, Model
from qnnc.targets import load_target
from qnnc.validation import check_agreement, check_native
from tests.validation.circuits import INPUTS, A, brickwork, features, reference_outputs


def test_a_native_circuit_passes_and_a_lookalike_does_not():
    model = Model.from_gates([Gate("rz", (0,), (A,)), Gate("sx", (0,)), Gate("cx", (0, 1))], INPUTS, 2)
    check_native(model, load_target("ibm"))
    decomposable = cirq.FrozenCircuit(cirq.ZZ(*cirq.LineQubit.range(2)) ** 0.3)
    with pytest.raises(ValidationError, match="cannot run ZZ"):
        check_native(Model(decomposable, (), (0, 1), (0, 1), ()), load_target("ibm"))


@pytest.mark.parametrize(
    ("name", "gate"),
    [
        ("ibm", Gate("h", (0,))),
        ("rigetti", Gate("rx", (0,), (0.3,))),
        ("rigetti", Gate("rx", (0,), (A,))),
        ("fake_almaden", Gate("cx", (0, 2))),
    ],
)
def test_a_foreign_gate_or_a_missing_coupler_fails(name, gate):
    with pytest.raises(ValidationError, match="cannot run"):
        check_native(Model.from_gates([gate], INPUTS, 3), load_target(name))


def test_reading_a_qubit_that_the_device_lacks_fails():
    with pytest.raises(ValidationError, match=r"\[20\]"):
        check_native(Model.from_gates([], (), 21), load_target("fake_almaden"))


@pytest.mark.parametrize("fault", [1e-5, np.nan])
def test_one_wrong_output_fails(fault):
    model = brickwork(3, 2)
    expected = reference_outputs(model, features(4))
    assert not check_agreement(model, features(4), expected).unchecked
    expected[2, 1] += fault
    with pytest.raises(ValidationError, match="Z1 on row 3"):
        check_agreement(model, features(4), expected)


def test_a_wrong_shape_fails():
    with pytest.raises(ValidationError, match="shape"):
        check_agreement(brickwork(3, 2), features(4), np.zeros((4, 1)))


def test_at_least_one_row_is_compared():
    with pytest.raises(ValidationError, match="row 1"):
        check_agreement(brickwork(3, 2), features(4), np.zeros((4, 3)), seconds=0)
