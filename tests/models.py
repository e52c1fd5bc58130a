"""Small teachers and data for tests."""

from pathlib import Path

import numpy as np
import sympy

from qnnc.model import Dataset, Gate, Head, Model, Observable
from qnnc.validation import noiseless_outputs

SUITE = Path(__file__).parents[1] / "benchmarks" / "suite"


def suite_case(name):
    """The model and options of a trained teacher, as `compress` takes them."""
    folder = SUITE / name
    return folder / "teacher.qasm", {"head": folder / "head.json", "data": folder / "train.csv"}


def layered_teacher(width=3, layers=5, *, uploads=1, scores=3, observables=None, seed=0):
    """RY inputs and layers of rotations and a CX chain, with a head of `scores` rows if any."""
    rng, inputs, gates = np.random.default_rng(seed), [f"x{k}" for k in range(width)], []
    for layer in range(layers):
        if layer < uploads:
            gates += [Gate("ry", (q,), (sympy.Symbol(name),)) for q, name in enumerate(inputs)]
        gates += [Gate(axis, (q,), (rng.uniform(-3, 3),)) for q in range(width) for axis in ("rx", "rz")]
        gates += [Gate("cx", (q, q + 1)) for q in range(width - 1)]
    model = Model.from_gates(gates, inputs, width)
    if observables:
        model = model.with_fields(observables=tuple(map(Observable.parse, observables)))
    if not scores:
        return model
    return model.with_fields(
        head=Head(4 * rng.normal(size=(scores, len(model.observables))), np.zeros(scores))
    )


def rows_for(model, count=300, *, labelled=False, seed=0):
    """Uniform rows, labelled by the model itself if asked."""
    features = np.random.default_rng(seed).uniform(-1, 1, (count, len(model.inputs)))
    return Dataset(features, answers(model, features) if labelled else None)


def cirq_outputs(model, features):
    return noiseless_outputs(model, features).outputs


def answers(model, features):
    return model.head.predict(cirq_outputs(model, features))
