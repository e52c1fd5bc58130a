"""Random engine circuits, and what Cirq makes of them."""

import cirq
import numpy as np

from qnnc.engine.circuit import CX, NONE, RZZ, Readout, Step
from qnnc.engine.objective import evaluate

COLUMNS, PARAMETERS = 3, 6
PAULIS = {1: cirq.X, 2: cirq.Z, 3: cirq.Y}


def random_steps(rng, width, count, *, first=0, uploads=True, relaxed=True):
    kinds = [kind for kind in range(7 if width > 1 else 3) if relaxed or kind != RZZ]
    steps = []
    for kind in rng.choice(kinds, count):
        a, b = rng.permutation(width)[:2] if kind >= RZZ else [rng.integers(width)] * 2
        parameter = first + rng.integers(PARAMETERS) if rng.random() < 0.7 else NONE
        column = rng.integers(COLUMNS) if uploads and rng.random() < 0.3 else NONE
        steps.append(
            Step(kind, a, b) if kind >= CX else Step(kind, a, b, parameter, column, *rng.normal(size=2))
        )
    return steps


def random_readout(rng, width, outputs):
    def product():
        return [(wire, rng.integers(1, 4)) for wire in rng.permutation(width)[: rng.integers(3)]]

    return Readout.of([[(rng.normal(), product()) for _ in range(2)] for _ in range(outputs)], width)


def cirq_operation(step, theta, row=None):
    angle = step.offset + step.factor * (theta[step.parameter] if step.parameter != NONE else 1) * (
        row[step.column] if step.column != NONE else 1
    )
    zz = cirq.ZZPowGate(exponent=angle / np.pi, global_shift=-0.5)
    gate = [cirq.rx(angle), cirq.ry(angle), cirq.rz(angle), zz, cirq.CX, cirq.CZ, cirq.SWAP][step.kind]
    return gate.on(*map(cirq.LineQubit, map(int, dict.fromkeys(step[1:3]))))


def cirq_outputs(density, readout):
    qubits = cirq.LineQubit.range(readout.letters.shape[1])
    outputs = np.zeros(readout.size)
    for letters, k, coefficient in zip(*readout[:3], strict=True):
        string = cirq.PauliString({q: PAULIS[p] for q, p in zip(qubits, letters, strict=True) if p})
        outputs[k] += coefficient * np.trace(string.matrix(qubits) @ density).real
    return outputs


def assert_gradient_matches_finite_differences(problem, theta):
    gradient, unused = np.empty_like(theta), np.empty_like(theta)
    evaluate(problem, theta, gradient)
    slopes = [
        (evaluate(problem, theta + step, unused) - evaluate(problem, theta - step, unused)) / 2e-6
        for step in 1e-6 * np.eye(len(theta))
    ]
    np.testing.assert_allclose(gradient, slopes, atol=1e-6)
