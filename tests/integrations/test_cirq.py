import itertools

import cirq
import numpy as np
import pytest
import sympy

import qnnc
from tests.integrations.references import rows

NAMED = [cirq.NamedQubit(name) for name in ("c", "a", "b")]
GRID = cirq.GridQubit.rect(2, 3)
X = sympy.symbols("x0:3")


class Lattice(cirq.Device):
    metadata = cirq.GridDeviceMetadata(
        [(a, b) for a, b in itertools.combinations(GRID, 2) if a.is_adjacent(b)],
        cirq.Gateset(cirq.CZ, cirq.PhasedXZGate, cirq.MeasurementGate),
    )

    def validate_operation(self, operation):
        is_link = len(operation.qubits) == 2 and not cirq.is_measurement(operation)
        if operation not in self.metadata.gateset or not set(operation.qubits) <= set(GRID):
            raise ValueError(operation)
        if is_link and not operation.qubits[0].is_adjacent(operation.qubits[1]):
            raise ValueError(operation)


def block(qubits, layers=8, seed=0):
    rng = np.random.default_rng(seed)
    return cirq.Circuit(
        [cirq.CNOT(a, b), cirq.rx(rng.uniform(-3, 3)).on(a), cirq.ry(rng.uniform(-3, 3)).on(b)]
        for _ in range(layers)
        for a, b in itertools.combinations(qubits, 2)
    )


def network(qubits):
    return cirq.Circuit(cirq.ry(2 * x).on(qubit) for x, qubit in zip(X, qubits, strict=True)) + block(qubits)


def links(circuit):
    return sum(len(op.qubits) == 2 and not cirq.is_measurement(op) for op in circuit.all_operations())


def distance(a, b):
    order, values = sorted(a.all_qubits() | b.all_qubits()), dict(zip(X, (0.3, -1.1, 2.0), strict=True))
    u, v = (cirq.resolve_parameters(c, values).unitary(order) for c in (a, b))
    return 1 - abs(np.vdot(u, v)) / len(u)


def test_symbols_qubits_and_keys_are_kept_and_gatesets_compose():
    reads = [
        cirq.measure(NAMED[2], NAMED[0], key="pair", invert_mask=(True,)),
        cirq.measure(NAMED[1], key="one"),
    ]
    circuit = network(NAMED) + reads
    result = qnnc.transformer(circuit.freeze())
    assert links(result) <= 16 and distance(result, circuit) < 1e-8
    assert result.all_qubits() == set(NAMED) and cirq.parameter_symbols(result) == set(X)
    assert set(result[-1]) == set(reads)
    lowered = cirq.optimize_for_target_gateset(result, gateset=cirq.CZTargetGateset())
    assert links(lowered) <= links(result) and distance(lowered, circuit) < 1e-7


def test_a_gateset_is_a_target():
    gateset, circuit = cirq.SqrtIswapTargetGateset(), block(NAMED[:2])
    result = qnnc.transformer(circuit, target=gateset)
    assert gateset.validate(result) and links(result) <= 6 and distance(result, circuit) < 1e-8


def test_boundaries_stay():
    a, b = NAMED[:2]
    stops = [
        cirq.CZ(a, b).with_tags("keep"),
        cirq.measure(a, key="m"),
        cirq.X(b).with_classical_controls("m"),
        cirq.reset(a),
        cirq.depolarize(0.1).on(b),
        cirq.CircuitOperation(block([a, b]).freeze()),
    ]
    circuit = cirq.Circuit([block([a, b], seed=k), stop] for k, stop in enumerate(stops))
    result = qnnc.transformer(circuit, context=cirq.TransformerContext(tags_to_ignore=("keep",)))
    assert [op for op in result.all_operations() if op in stops] == stops
    assert links(result) <= 3 * len(stops) + 2
    first, second = (
        cirq.final_density_matrix(cirq.defer_measurements(c), dtype=np.complex128) for c in (result, circuit)
    )
    assert np.allclose(first, second, atol=1e-3)


def test_deep_enters_subcircuits_and_counts_their_repetitions():
    line = cirq.LineQubit.range(2)
    inner = cirq.CircuitOperation(block(line).freeze(), repetitions=3).with_qubits(*NAMED[:2])
    circuit = cirq.Circuit(inner.with_tags("mine"), inner.with_tags("keep"))
    context = cirq.TransformerContext(deep=True, tags_to_ignore=("keep",))
    result = qnnc.transformer(circuit, context=context, tolerance=0.05)
    entered, ignored = result.all_operations()
    assert ignored == inner.with_tags("keep") and entered.tags == ("mine",)
    assert links(entered.untagged.circuit) <= 3 and distance(result, circuit) <= 0.05


@pytest.mark.parametrize("qubits", [GRID[:3], [GRID[0], GRID[2]]])
def test_on_a_device_every_qubit_stays_in_its_place(qubits):
    circuit = block(qubits)
    result = qnnc.transformer(circuit, target=Lattice())
    Lattice().validate_circuit(result)
    assert links(result) <= 18 and distance(result, circuit) < 1e-8


def test_with_data_the_measurements_follow_their_qubits():
    circuit = network(NAMED) + cirq.measure(NAMED[0], key="y", invert_mask=(True,))
    result = qnnc.transformer(
        circuit, target=Lattice(), keep="outputs", data=rows(200, 3), tolerance=0.03, recipe="fast"
    )
    Lattice().validate_circuit(result)
    assert cirq.measurement_key_names(result) == {"y"} and links(result) <= 8
    found, expected = (qnnc.predict(c, rows(20, 3, seed=1), inputs=X).outputs for c in (result, circuit))
    assert np.sqrt(np.mean((found - expected) ** 2)) < 0.04


def test_a_result_goes_onto_its_device():
    circuit = cirq.Circuit(block(NAMED, layers=1), cirq.measure(*NAMED, key="m"))
    result = qnnc.to_cirq(qnnc.compress(circuit, target=Lattice()))
    Lattice().validate_circuit(result)
    assert np.allclose(qnnc.predict(result).outputs, qnnc.predict(circuit).outputs, atol=0.01)


def test_nothing_gets_longer_and_no_qubit_is_lost():
    a, b, c = NAMED
    partial = cirq.Circuit(cirq.CZ(a, b) ** 0.3, cirq.FSimGate(0.2, X[0]).on(b, c))
    assert qnnc.transformer(partial) == partial
    cancelled = qnnc.transformer(cirq.Circuit(cirq.CNOT(a, b), cirq.CNOT(a, b)))
    assert links(cancelled) == 0 and cancelled.all_qubits() == {a, b}


def test_refusals():
    with pytest.raises(qnnc.InputError, match="not a live qubit"):
        qnnc.transformer(block(NAMED), target=Lattice())
    with pytest.raises(qnnc.InputError, match="no layout"):
        qnnc.transformer(block(NAMED), permute=True)


def test_an_angle_that_no_file_could_hold_passes_through():
    (a, b), point = cirq.LineQubit.range(2), {"x": 0.3, "y": -0.8}
    layer = [cirq.CX(a, b), cirq.rx(0.3)(a), cirq.ry(0.2)(b)]
    circuit = cirq.Circuit(cirq.rx(sympy.atan2(*sympy.symbols("x y")))(a), [layer] * 5)
    before, after = (cirq.resolve_parameters(c, point) for c in (circuit, qnnc.transformer(circuit)))
    cirq.testing.assert_allclose_up_to_global_phase(after.unitary(), before.unitary(), atol=1e-4)
