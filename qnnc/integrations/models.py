"""A compiled model, prepared for a framework that keeps its weights apart from its circuit."""

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import sympy

from qnnc.formats import loading
from qnnc.model import Angle, Gate, Model, Observable, Pauli
from qnnc.model.angles import is_symbolic
from qnnc.model.gates import QUARTER


class Trainable(NamedTuple):
    """Gates in which the symbols called `names` stand for the numbers `weights`."""

    gates: list[Gate]
    names: list[str]
    weights: np.ndarray


def model_of(result: Any) -> Model:
    """The model of a result, a folder that qnnc wrote, or anything else that `qnnc.load` reads."""
    model = getattr(result, "model", result)
    return model if isinstance(model, Model) else loading.load(model).model


def trainable(model: Model) -> Trainable:
    """Frees every numeric angle but the quarter turns, which make up native pulses and basis changes."""
    stem = "w" * (1 + max(map(len, model.inputs), default=0))  # longer than any input's name
    values: dict[str, float] = {}

    def freed(angle: Angle) -> Angle:
        if is_symbolic(angle) or abs(math.remainder(angle, QUARTER)) < 1e-9:
            return angle
        values[name := f"{stem}{len(values)}"] = float(angle)
        return sympy.Symbol(name)

    gates = [gate._replace(angles=tuple(map(freed, gate.angles))) for gate in model.gates]
    return Trainable(gates, list(values), np.array(list(values.values())))


def with_head_folded(model: Model) -> Model:
    """The model whose observables are the head's scores, which are sums of Pauli products too."""
    if model.head is None:
        return model
    one = Observable(((1.0, ()),))
    rows = np.column_stack([model.head.weights, model.head.bias])
    return model.with_fields(
        observables=tuple(_mix(row, [*model.observables, one]) for row in rows), head=None
    )


def renumbered(model: Model) -> Model:
    """The same model on qubits 0, 1, ..., so that a simulator need not hold the whole device."""
    number = {qubit: k for k, qubit in enumerate(model.used_qubits)}
    return model.with_gates(
        (gate.on(number) for gate in model.gates),
        qubits=tuple(number.values()),
        readout=tuple(number[qubit] for qubit in model.readout),
        layout=None,
    )


def without_unread_bits(model: Model) -> Model:
    """A network that was transpiled has a bit for every qubit of its device."""
    bits = sorted({k for observable in model.observables for k in observable.indices}) or [0]
    number = {bit: k for k, bit in enumerate(bits)}
    observables = tuple(
        Observable(tuple((c, tuple((number[k], p) for k, p in product)) for c, product in observable.terms))
        for observable in model.observables
    )
    return model.with_fields(readout=tuple(model.readout[bit] for bit in bits), observables=observables)


def _mix(shares: Iterable[float], observables: Iterable[Observable]) -> Observable:
    total: dict[Pauli, float] = defaultdict(float)
    for share, observable in zip(shares, observables, strict=True):
        for coefficient, product in observable.terms:
            total[product] += float(share * coefficient)
    return Observable(tuple((c, product) for product, c in total.items() if c) or ((0.0, ()),))
