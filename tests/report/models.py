"""A small classifier, quick to compress."""

import numpy as np
import sympy

import qnnc
from qnnc.model import Gate, Head, Model


def teacher(inputs=("a", "b", "c"), classes=None, layers=3):
    rng, width = np.random.default_rng(3), len(inputs)
    gates = [Gate("ry", (q,), (sympy.Symbol(name),)) for q, name in enumerate(inputs)]
    for _ in range(layers):
        gates += [Gate("cx", (q, (q + 1) % width)) for q in range(width)]
        gates += [Gate("ry", (q,), (float(rng.uniform(-1, 1)),)) for q in range(width)]
    head = Head(rng.normal(size=(2, width)) * 3, np.zeros(2), classes)
    return Model.from_gates(gates, inputs, width).with_fields(head=head)


def rows(model, count=150, seed=0):
    features = np.random.default_rng(seed).uniform(-1.5, 1.5, (count, len(model.inputs)))
    return features, qnnc.predict(model, features).classes
