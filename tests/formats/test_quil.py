import cirq
import numpy as np
import pytest
import sympy

from qnnc.errors import InputError
from qnnc.formats import quil
from qnnc.formats.quil.gates import QUIL_GATES
from qnnc.model import Gate, Model
from tests.formats.references import assert_same, every_gate_model, one_angle_model, unitary

VALUES = {"a": 0.7, "b": -1.3}
HEADER = "DECLARE a REAL\nDECLARE b REAL[1]\nI 0; I 1; I 2  # every qubit\n"
P, Q, R = cirq.LineQubit.range(3)


def pyquil_unitary(text, memory):
    pyquil = pytest.importorskip("pyquil")
    from pyquil.simulation.tools import program_unitary

    values = {
        pyquil.quilatom.MemoryReference(name, k): x for name in memory for k, x in enumerate(memory[name])
    }
    bound = pyquil.Program()
    for gate in pyquil.Program(text).instructions:
        if isinstance(gate, pyquil.quilbase.Gate):
            angles = [complex(pyquil.quilatom.substitute(angle, values)).real for angle in gate.params]
            bound += pyquil.quilbase.Gate(gate.name, angles, gate.qubits)
    return program_unitary(bound, 3).reshape([2] * 6).transpose(2, 1, 0, 5, 4, 3).reshape(8, 8)


@pytest.mark.parametrize("name", sorted(QUIL_GATES.keys() - {"PISWAP"}))
def test_standard_gates_agree_with_pyquil_phase_included(name):
    matrices = pytest.importorskip("pyquil.simulation.matrices").QUANTUM_GATES
    gate = QUIL_GATES[name]
    angles = f"({', '.join(['a', 'b', '0.4'][: gate.angles])})" if gate.angles else ""
    matrix = matrices[name](*[0.7, -1.3, 0.4][: gate.angles]) if gate.angles else matrices[name]
    source = quil.loads(HEADER + f"CONTROLLED DAGGER {name}{angles} {' '.join('3102'[: gate.qubits + 1])}")
    qubits = [cirq.LineQubit(int(k)) for k in "3102"[: gate.qubits + 1]]
    expected = cirq.Circuit(cirq.MatrixGate(matrix.conj().T).controlled().on(*qubits))
    assert_same(unitary(source, VALUES), expected.unitary(qubit_order=cirq.LineQubit.range(4)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "FORKED RX(a, -b/2) 2 0",
            [cirq.rx(0.7)(P).controlled_by(R, control_values=[0]), cirq.rx(0.65)(P).controlled_by(R)],
        ),
        ("RY(2*a[0]^2 - cos(b) + 1.5e-1) 0", [cirq.ry(0.98 - np.cos(1.3) + 0.15)(P)]),
        (
            "DEFCIRCUIT G(%t) u v:\n    RY(%t*a) u\n    CNOT u v\nDAGGER G(2) 2 1\nHALT\nX 0",
            [cirq.CX(R, Q), cirq.ry(-1.4)(R)],
        ),
        ("G 1\nDEFGATE G:\n\t0.5+0.5i, 0.5-0.5i\n\t0.5-0.5i, 0.5+0.5i", [cirq.X(Q) ** 0.5]),
        ("DEFGATE G AS PERMUTATION:\n    1, 2, 3, 0\nG 0 1", [cirq.X(Q), cirq.CX(Q, P)]),
        (
            "DEFGATE G(%t, %p):\n    cos(%t), -sin(%t)\n    cis(%p)*sin(%t), cis(%p)*cos(%t)\n"
            "CONTROLLED G(a, b) 0 1",
            [cirq.ry(1.4)(Q).controlled_by(P), cirq.CZ(P, Q) ** (-1.3 / np.pi)],
        ),
        (
            "DEFGATE G(%t):\n    cos(%t)+0.6i*sin(%t), 0.8i*sin(%t)\n"
            "    0.8i*sin(%t), cos(%t)-0.6i*sin(%t)\nG(a) 0",
            [cirq.ry(-np.arccos(0.6))(P), cirq.rz(-1.4)(P), cirq.ry(np.arccos(0.6))(P)],
        ),
    ],
)
def test_modifiers_expressions_and_definitions(text, expected):
    actual = unitary(quil.loads(HEADER + text), VALUES)
    assert_same(actual, cirq.Circuit(expected).unitary(qubit_order=[P, Q, R]))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("RX(0.1 0", "line 4: syntax error"),
        ("FOO 0", "unknown gate FOO"),
        ("RX(w) 0", "w is not declared"),
        ("RX(a[1]) 0", "out of range"),
        ("RX(2i) 0", "not a finite real"),
        ("RX(-a^2) 0", "disagree"),
        ("CNOT 0", "takes 0 angle"),
        ("MEASURE 0\nX 0", "mid-circuit measurement"),
        ("JUMP-WHEN @there ro[0]", "mid-circuit measurement"),
        ("X 0\nRESET", "reset after use"),
        ('PRAGMA ADD-KRAUS X 0 "(1 0 0 1)"', "noise channel"),
        ("DEFGATE G:\n    1, 1\n    0, 1\nG 0", "not unitary"),
        ("DEFGATE G(%t):\n    1, 0\n    0, cis(%t*%t)\nG(a) 0", "not a product"),
        ("DECLARE w REAL[999999999]", "100,000 parameters"),
        ("FORKED " * 40 + "X 0", "500,000 gates"),
    ],
    ids=lambda value: value[:30],
)
def test_refusals(text, cause):
    with pytest.raises(InputError, match=f"^m.quil: .*{cause}"):
        quil.loads(HEADER + text, "m.quil")


def test_output_agrees_in_pyquil_and_reads_back():
    model = every_gate_model(("x[0]", "x[1]", "un-used"))
    text, values = quil.dumps(model), {"x[0]": 0.7, "x[1]": -1.3}
    source = quil.loads(text)
    assert (source.symbols, source.measured) == (model.inputs, model.readout)
    assert_same(unitary(source, values), unitary(model, values))
    assert_same(pyquil_unitary(text, {"x": [0.7, -1.3]}), unitary(model, values))


def test_functions_and_powers_agree_in_pyquil():
    a = sympy.Symbol("a")
    model = one_angle_model(1 - sympy.sin(a) ** 0.3 + 2 ** (-a)).with_fields(qubits=(0, 1, 2))
    assert_same(pyquil_unitary(quil.dumps(model), {"a": [0.7]}), unitary(model, VALUES))
    with pytest.raises(InputError, match=r"cannot express acos.*QPY"):
        quil.dumps(one_angle_model(sympy.acos(a)))


def test_native_gates_come_out_as_they_are():
    gates = [Gate("rx", (0,), (-np.pi / 2,)), Gate("rz", (1,), (sympy.Symbol("a") / 2,)), Gate("cz", (0, 1))]
    assert quil.dumps(Model.from_gates(gates, ["a"], 2)).splitlines() == [
        "DECLARE a REAL[1]",
        "DECLARE ro BIT[2]",
        "RX(-pi/2) 0",
        "RZ(0.5*a[0]) 1",
        "CZ 0 1",
        "MEASURE 0 ro[0]",
        "MEASURE 1 ro[1]",
    ]
