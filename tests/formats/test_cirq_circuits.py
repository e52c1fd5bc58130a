import json

import cirq
import pytest
import sympy

from qnnc.errors import InputError
from qnnc.formats import cirq_json
from qnnc.formats.cirq_circuits import from_cirq
from tests.formats.references import assert_same, every_gate_model, one_angle_model, unitary

A, B = sympy.symbols("a b")
P, Q, R = cirq.LineQubit.range(3)
VALUES = {"a": 0.7, "b": -1.3}
CODE = "print('ran')"


def through_json(circuit):
    return cirq_json.loads(cirq.to_json(circuit))


@pytest.mark.parametrize("read", [from_cirq, through_json])
@pytest.mark.parametrize("qubits", [cirq.GridQubit.rect(1, 3, -1, -1), cirq.NamedQubit.range(3, prefix="n")])
def test_any_qubits_subcircuits_and_tags(read, qubits):
    p, q, r = qubits
    block = cirq.CircuitOperation(cirq.FrozenCircuit(cirq.ry(B)(p), cirq.CZ(p, q) ** A))
    circuit = cirq.Circuit(
        cirq.H(r).with_tags("first"),
        block.repeat(2).with_params({"b": "a"}),
        block.with_qubits(r, q).repeat(-1),
        cirq.rx(A**2 / 3)(p).controlled_by(r, control_values=[0]),
        cirq.PhasedISwapPowGate(phase_exponent=0.2, exponent=0.3)(p, r),
        cirq.X(p) * cirq.Y(q),
        cirq.SingleQubitCliffordGate.X_sqrt(q),
        cirq.wait(q, nanos=5),
    )
    source = read(circuit)
    assert (source.qubits, source.symbols, source.ordered) == ((0, 1, 2), ("a", "b"), False)
    assert_same(unitary(source, VALUES), cirq.resolve_parameters(circuit, VALUES).unitary())


@pytest.mark.parametrize(
    "gate",
    [
        cirq.ms(A),
        cirq.ISWAP**A,
        cirq.H**A,
        cirq.SWAP**A,
        cirq.FSimGate(A, B),
        cirq.PhasedXZGate(x_exponent=A, z_exponent=B, axis_phase_exponent=0.2),
        cirq.GlobalPhaseGate(sympy.exp(sympy.I * A)),
    ],
    ids=str,
)
def test_symbolic_gates_keep_their_phase_under_control(gate):
    circuit = cirq.Circuit(gate.controlled(control_values=[0]).on(*[R, P, Q][: cirq.num_qubits(gate) + 1]))
    assert_same(unitary(from_cirq(circuit), VALUES), cirq.resolve_parameters(circuit, VALUES).unitary())


def test_bits_follow_keys_and_an_inverted_bit_is_flipped():
    circuit = cirq.Circuit(cirq.measure(P, key="m10"), cirq.measure(R, Q, key="m2", invert_mask=(True,)))
    source = from_cirq(circuit)
    assert (source.measured, list(source.circuit.all_operations())) == ((2, 1, 0), [cirq.X(R)])


@pytest.mark.parametrize("read", [from_cirq, through_json])
@pytest.mark.parametrize(
    ("operations", "cause"),
    [
        ([], "empty"),
        ([cirq.measure(P), cirq.X(P)], "mid-circuit measurement"),
        ([cirq.measure(P, key="m"), cirq.X(Q).with_classical_controls("m")], "mid-circuit measurement"),
        ([cirq.H(P), cirq.reset(P)], "reset after use"),
        ([cirq.amplitude_damp(0.1)(P)], "noise channel"),
        ([cirq.X.with_probability(0.5)(P)], "noise channel"),
        ([cirq.measure_single_paulistring(cirq.X(P) * cirq.X(Q))], "not a plain measurement"),
        ([cirq.XPowGate(dimension=3)(cirq.LineQid(0, 3))], r"qutrit \(dimension 3\)"),
        (
            [
                cirq.CircuitOperation(
                    cirq.FrozenCircuit(cirq.X(P)), repetitions=10**9, use_repetition_ids=False
                )
            ],
            "500,000",
        ),
        ([cirq.rx(float("nan"))(P)], "NaN|not a finite"),
    ],
)
def test_refusals(read, operations, cause):
    with pytest.raises(InputError, match=cause):
        read(cirq.Circuit(operations))


@pytest.mark.parametrize(
    "angle",
    [
        CODE,
        {"cirq_type": "sympy.Add", "args": [CODE, 1]},
        {"cirq_type": "sympy.Mul", "args": [{"name": CODE}, 2]},
        {"cirq_type": "sympy.Add", "args": [{"cirq_type": "NamedQubit", "name": CODE}, 1]},
        {"cirq_type": "sympy.Rational", "p": CODE, "q": 1},
        {"cirq_type": "sympy.Not", "args": [CODE]},
    ],
)
def test_text_in_json_is_never_evaluated(angle, capsys):
    text = cirq.to_json(cirq.Circuit(cirq.rx(0.125)(P))).replace("0.125", json.dumps(angle))
    with pytest.raises(InputError, match="field"):
        cirq_json.loads(text)
    assert capsys.readouterr().out == ""


def test_text_in_a_parameter_map_is_a_name(capsys):
    block = cirq.CircuitOperation(cirq.FrozenCircuit(cirq.rx(2 * A + 1)(P))).with_params({"a": "other"})
    text = cirq.to_json(cirq.Circuit(block)).replace("other", CODE)
    assert cirq_json.loads(text).symbols == (CODE,)
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize(
    ("old", "new"), [('"x": 1', '"x": null'), ('"global_shift": 0.0', '"global_shift": null')]
)
def test_damage_that_cirq_lets_through_is_refused(old, new):
    with pytest.raises(InputError, match=r"^m\.json: "):
        cirq_json.loads(cirq.to_json(cirq.Circuit(cirq.CZ(P, Q) ** 0.5)).replace(old, new), "m.json")


def test_output_loads_in_plain_cirq():
    model = every_gate_model()
    circuit = cirq.read_json(json_text=cirq_json.dumps(model))
    assert circuit[-1].operations == (cirq.measure(R, P, key="c"),)
    assert_same(cirq.resolve_parameters(circuit, VALUES).unitary(), unitary(model, VALUES))


def test_a_function_names_the_formats_that_can_hold_it():
    with pytest.raises(InputError, match=r"cannot express sin.*QPY"):
        cirq_json.dumps(one_angle_model(sympy.sin(A)))
