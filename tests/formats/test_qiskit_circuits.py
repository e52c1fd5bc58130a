import io
import operator
import random

import pytest
import sympy
from qiskit import QuantumCircuit, qasm3
from qiskit import qpy as qiskit_qpy
from qiskit.circuit import AnnotatedOperation, ControlModifier, Gate, InverseModifier, Parameter, library
from qiskit.quantum_info import SparsePauliOp, random_clifford, random_unitary
from qiskit_aer.noise import depolarizing_error

from qnnc.errors import InputError
from qnnc.formats import qasm, qpy
from qnnc.formats.qiskit_circuits import from_qiskit, to_parameter_expression, to_qiskit, to_sympy
from tests.formats.references import (
    CASES,
    assert_same,
    every_gate_model,
    gates_on_each_qubit,
    qiskit_unitary,
    unitary,
)

A, B = Parameter("a"), Parameter("b")
VALUES = {"a": 0.7, "b": -1.3}
STANDARD = {
    name: gate
    for name, gate in library.get_standard_gate_name_mapping().items()
    if isinstance(gate, Gate) and gate.num_qubits
}


def holding(operation):
    circuit = QuantumCircuit(4)
    circuit.append(operation, [2, 0, 3, 1][: operation.num_qubits])
    return circuit


@pytest.mark.parametrize("name", STANDARD)
def test_standard_gates_keep_their_phase_under_control(name):
    gate = STANDARD[name]
    modifiers = [InverseModifier(), ControlModifier(1)] if gate.num_qubits < 4 else []
    symbolic, numeric = (
        holding(AnnotatedOperation(gate.base_class(*[a, 7.1, -0.4, a][: len(gate.params)]), modifiers))
        for a in (A, 0.7)
    )
    assert_same(unitary(from_qiskit(symbolic), VALUES), qiskit_unitary(numeric))


@pytest.mark.parametrize(
    "operation",
    [
        library.RYGate(A).control(2, ctrl_state=1, annotated=False),
        library.RYGate(0.3).control(2, ctrl_state=1, annotated=True),
        library.CXGate(ctrl_state=0),
        library.SwapGate().power(0.3, annotated=True),
        library.UnitaryGate(random_unitary(4, seed=1)),
        library.UnitaryGate(random_unitary(8, seed=2)),
        library.UnitaryGate(random_unitary(4, seed=3)).control(1, annotated=True),
        library.PermutationGate([2, 0, 1]),
        library.QFTGate(3),
        library.PauliEvolutionGate(SparsePauliOp(["XYI", "ZZI", "III", "IIY"], [0.3, -1, 2, 0.5]), 0.8),
        random_clifford(3, seed=4),
    ],
    ids=lambda operation: operation.name,
)
def test_composite_operations_agree_with_qiskit(operation):
    circuit = holding(operation)
    assert_same(unitary(from_qiskit(circuit), VALUES), qiskit_unitary(circuit, VALUES))


def test_loops_are_unrolled_and_bits_are_in_order():
    circuit, expected = QuantumCircuit(2, 3), QuantumCircuit(2)
    with circuit.for_loop(range(1, 4)) as k:
        circuit.rx(k * A, 0)
    circuit.measure([0, 1], [2, 0])
    expected.rx(6 * A, 0)
    source = from_qiskit(circuit)
    assert (source.symbols, source.measured) == (("a",), (1, 0))
    assert_same(unitary(source, VALUES), qiskit_unitary(expected, VALUES))


def _random_expression(rng, depth):
    """One expression over Qiskit's parameters, and its value."""
    if depth == 0:
        return rng.choice([(A, 0.7), (B, -1.3), (2, 2), (0.5, 0.5)])
    (left, x), (right, y) = (_random_expression(rng, rng.randrange(depth)) for _ in range(2))
    if hasattr(left, "sin") and rng.random() < 0.3:
        left, x = left.sin(), float(sympy.sin(x))
    function = rng.choice([operator.add, operator.sub, operator.mul, *[operator.truediv] * (abs(y) > 0.01)])
    return function(left, right), function(x, y)


def test_expressions_convert_both_ways():
    rng = random.Random(0)
    for _ in range(200):
        expression, value = _random_expression(rng, 4)
        angle = to_sympy(expression)
        assert float(sympy.sympify(angle).subs(VALUES)) == pytest.approx(value)
        circuit = holding(library.RXGate(to_parameter_expression(angle, {"a": A, "b": B})))
        assert circuit.assign_parameters(VALUES, strict=False).data[0].params[0] == pytest.approx(value)


def test_native_circuits_round_trip_with_the_users_parameters():
    model = every_gate_model()
    circuit = to_qiskit(model, parameters={"a": A, "b": B})
    assert list(circuit.parameters) == [A, B]
    assert_same(qiskit_unitary(circuit, VALUES), unitary(model, VALUES))
    for source in map(from_qiskit, (circuit, qasm3.loads(qasm.dumps(model)))):
        assert gates_on_each_qubit(source, VALUES) == gates_on_each_qubit(model, VALUES)
        assert source.measured == model.readout


@pytest.mark.parametrize("inputs", [("b", "a", "unused"), ("x[2]", "x[10]", "x[11]")])
def test_qpy_output_binds_by_position_in_feature_order(inputs):
    model, row = every_gate_model(inputs), [0.7, -1.3, 5.0]
    (circuit,) = qiskit_qpy.load(io.BytesIO(qpy.dumps(model)))
    expected = unitary(model, dict(zip(inputs, row, strict=True)))
    assert_same(qiskit_unitary(circuit.assign_parameters(row)), expected)


def _measured_then_used():
    circuit = QuantumCircuit(1, 1)
    circuit.measure(0, 0)
    circuit.x(0)
    return circuit


@pytest.mark.parametrize(
    ("circuit", "cause"),
    [
        (_measured_then_used(), "mid-circuit measurement"),
        (holding(library.HGate()).compose(holding(library.Reset())), "reset after use"),
        (holding(Gate("secret", 1, [])), "unknown gate secret"),
        (holding(Gate("rx", 1, [0.1])), "unknown gate rx"),
        (holding(depolarizing_error(0.1, 1).to_instruction()), "noise channel"),
        (holding(library.RXGate(float("nan"))), "not a finite real"),
        (holding(library.PauliEvolutionGate(SparsePauliOp(["X", "Z"]), A)), "non-commuting"),
    ],
)
def test_refusals(circuit, cause):
    with pytest.raises(InputError, match=f"^Qiskit circuit: .*{cause}"):
        from_qiskit(circuit)


def test_a_cut_qpy_file_is_refused_at_any_length():
    content = (CASES / "qiskit-vqc-default" / "model.qpy").read_bytes()
    for length in range(0, len(content) - 40, len(content) // 25):
        with pytest.raises(InputError, match=r"^m\.qpy: "):
            qpy.loads(content[:length], "m.qpy")


def test_the_sympy_text_of_an_old_qpy_file_is_not_evaluated(capsys):
    content = (CASES / "qiskit-0-46-qpy" / "model.qpy").read_bytes()
    assert b"Symbol('x[0]')" in content
    with pytest.raises(InputError, match="Qiskit cannot load"):
        qpy.loads(content.replace(b"Symbol('x[0]')", b"print('x[0]' )"))
    assert capsys.readouterr().out == ""


def test_a_parameters_name_stays_text(capsys):
    name = "print('ran')"
    assert from_qiskit(holding(library.RXGate(2 * Parameter(name) + 1))).symbols == (name,)
    assert capsys.readouterr().out == ""
