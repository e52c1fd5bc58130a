"""Seeded models, and their outputs by Cirq's own simulator."""

import cirq
import numpy as np
import sympy

from qnnc.model import Gate, Model, Observable

INPUTS = ("a", "b")
A, B = sympy.symbols(INPUTS)


def features(rows):
    return np.random.default_rng(1).uniform(-1, 1, (rows, 2))


def brickwork(width, depth, *, seed=0, scale=3.0):
    """An encoder, then layers of random rotations and CX on alternating pairs of a line."""
    rng = np.random.default_rng(seed)
    gates = [Gate("ry", (q,), ((q % 3 + 1) * (A, B)[q % 2],)) for q in range(width)]
    for layer in range(depth):
        gates += [Gate("u3", (q,), tuple(rng.uniform(0, scale, 3))) for q in range(width)]
        gates += [Gate("cx", (q, q + 1)) for q in range(layer % 2, width - 1, 2)]
    return Model.from_gates(gates, INPUTS, width)


def reading(model, *observables):
    return model.with_fields(observables=tuple(map(Observable.parse, observables)))


def bound(model, row):
    return cirq.resolve_parameters(model.circuit.unfreeze(), dict(zip(model.inputs, row, strict=True)))


def reference_outputs(model, rows):
    qubits = [cirq.LineQubit(q) for q in model.qubits]
    index = {qubit: k for k, qubit in enumerate(qubits)}

    def mean(product, state):
        string = cirq.PauliString({cirq.LineQubit(model.readout[k]): axis for k, axis in product})
        return string.expectation_from_state_vector(state, index).real

    states = [bound(model, row).final_state_vector(qubit_order=qubits, dtype=np.complex128) for row in rows]
    return np.array(
        [[sum(c * mean(p, state) for c, p in o.terms) for o in model.observables] for state in states]
    )
