import pytest

from qnnc.targets import load_target
from qnnc.targets.lowering import lower_gates
from qnnc.targets.measuring import measured_circuits
from tests.validation.circuits import brickwork, features, reading, reference_outputs


@pytest.mark.parametrize("name", ["ibm", "rigetti", "fake_almaden"])
def test_the_groups_are_native_read_z_and_add_up(name):
    target, model = load_target(name), brickwork(3, 2)
    model = model.with_gates(lower_gates(model.gates, target), readout=(2, 0, 1))
    model = reading(model, "X0*Y1 - 2*Z0 + 0.5", "Y0*Z2", "Y1")
    circuits = measured_circuits(model, target)
    assert len(circuits) == 3
    for circuit in circuits:
        assert all(map(target.supports, circuit.gates))
        assert not set("XY") & set("".join(map(str, circuit.observables)))
    total = sum(reference_outputs(circuit, features(1)) for circuit in circuits)
    assert total == pytest.approx(reference_outputs(model, features(1)))


def test_a_model_that_reads_z_is_left_alone():
    model = reading(brickwork(2, 1), "Z0*Z1", "1")
    assert measured_circuits(model, load_target("ibm")) == [model]
