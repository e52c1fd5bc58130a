import numpy as np
import pytest

import qnnc
from qnnc.targets.registry import registry_names
from tests.models import answers, layered_teacher, rows_for


@pytest.mark.parametrize("name", [*registry_names(), "fake_melbourne", "fake_sherbrooke", "fake_fez"])
def test_a_result_is_native_and_on_live_couplers(name):
    teacher = layered_teacher(4, 4)
    data = rows_for(teacher, labelled=True)
    result = qnnc.compress(teacher, target=name, data=data, recipe="fast", max_two_qubit=4, jobs=1)
    target, gates = result.target, result.model.gates
    pairs = [gate.qubits for gate in gates if len(gate.qubits) == 2]
    assert {gate.name for gate in gates} <= {*target.one_qubit_gates, *target.two_qubit_gates}
    assert all(map(target.supports, gates))
    assert pairs
    assert all(target.graph(4).has_edge(*pair) for pair in pairs)
    assert np.mean(answers(result.model, data.features) == data.labels) > 0.8
