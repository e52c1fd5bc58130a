import cirq
import numpy as np
import pytest
import sympy

from qnnc.ansatz import CIRCUITS, Template, layered
from qnnc.ansatz.encoders import encoder_gates
from qnnc.errors import InputError

Q = cirq.LineQubit.range(4)
WEIGHTS = dict(
    zip(CIRCUITS, (8, 8, 11, 11, 28, 28, 19, 19, 4, 8, 12, 12, 16, 16, 8, 11, 11, 12, 12), strict=True)
)
CX_COUNTS = dict(zip(CIRCUITS, (0, 3, 6, 6, 24, 24, 6, 6, 3, 4, 3, 3, 16, 16, 8, 6, 6, 8, 8), strict=True))


def unitary(name, width=4):
    circuit = layered(name, width, 1)
    angles = circuit.random_weights(np.random.default_rng(0))
    return circuit.bind(angles).circuit.unitary(), iter(angles)


@pytest.mark.parametrize("name", CIRCUITS)
def test_sizes_and_widths(name):
    circuit = layered(name, 4, 1)
    assert (len(circuit.weights), circuit.model.two_qubit_count) == (WEIGHTS[name], CX_COUNTS[name])
    for width in (1, 2, 5):
        assert layered(name, width, 2).model.circuit.all_qubits() == set(cirq.LineQubit.range(width))


@pytest.mark.parametrize(("name", "turn"), [("c13", cirq.rz), ("c14", cirq.rx)])
def test_rings_of_controlled_rotations(name, turn):
    found, angles = unitary(name)
    expected = cirq.Circuit()
    for ring in ([(3, 0), (2, 3), (1, 2), (0, 1)], [(3, 2), (0, 3), (1, 0), (2, 1)]):
        expected += [cirq.ry(next(angles))(q) for q in Q]
        expected += [turn(next(angles)).controlled()(Q[a], Q[b]) for a, b in ring]
    assert cirq.equal_up_to_global_phase(found, expected.unitary())


def test_c11_turns_only_its_inner_qubits_twice():
    found, angles = unitary("c11")
    expected = cirq.Circuit()
    for qubits, pairs in ((Q, [(1, 0), (3, 2)]), (Q[1:3], [(2, 1)])):
        expected += [turn(next(angles))(q) for turn in (cirq.ry, cirq.rz) for q in qubits]
        expected += [cirq.CX(Q[a], Q[b]) for a, b in pairs]
    assert cirq.equal_up_to_global_phase(found, expected.unitary())


def test_c10_has_its_first_turns_once():
    assert len(layered("c10", 4, 3).weights) == 16


def test_mirrored():
    pairs = [gate.qubits for gate in layered("c15-mirrored", 4, 1).model.gates if gate.name == "cx"]
    assert pairs == [(0, 3), (1, 0), (2, 1), (3, 2), (0, 1), (3, 0), (2, 3), (1, 2)]


def test_encoders():
    a, b, c = sympy.symbols("a b c")
    assert encoder_gates("1:1", [a]) == [("h", (0,), ()), ("rz", (0,), (a,))]
    assert [gate[:2] for gate in encoder_gates("2:1", [a, b, c])] == [
        ("h", (0,)), ("rz", (0,)), ("rx", (0,)), ("h", (1,)), ("rz", (1,)),
    ]  # fmt: skip


def test_loosening_recovers_the_weights():
    circuit = layered("c9", 3, 2)
    assert len(Template.loosened(circuit.bind(np.linspace(0.1, 0.6, 6))).weights) == 6


@pytest.mark.parametrize(
    "size", [("c20", 4, 1), ("c2", 0, 1), ("c2", 4, 0), ("c6", 10_000, 1), ("c2", 4, 10**9)]
)
def test_refusals(size):
    with pytest.raises(InputError):
        layered(*size)
