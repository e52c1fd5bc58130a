"""The perceptrons of Gratsea and Huembeli (arXiv:2105.01477). Each has two inputs and one output.

`qp` and `ru` follow the authors' code, which made their results, and the `-drawn` forms their Fig. 1.
The others are reconstructions from the paper's text, since no code for them is public.
"""

import math
from collections.abc import Iterator
from functools import cache

import sympy

from qnnc.ansatz.template import Template, Weights
from qnnc.model import Gate, Model, Observable

INPUTS = ("x0", "x1")

# A stage is a name and the qubits that it acts on. "e" encodes, "r" is a trained turn of each qubit,
# and "t" is a Toffoli gate. The target of the last one is measured.
_BODY = "r:01 cx:01 r:01 cx:01"
_UPLOAD = "e:01 r:01 cx:01 "
PERCEPTRONS = {
    "qp": f"e:01 {_BODY} t:012",
    "ru": 2 * _UPLOAD + "t:012",
    "qp-drawn": "e:01 r:01 cz:01 r:01 t:012",
    "ru-drawn": "e:01 r:01 cz:01 e:01 r:01 t:012",
    "deep": 4 * _UPLOAD + "t:012",
    "fig4a": f"e:01 {_BODY} {_BODY} t:012",
    "fig4b": f"e:01 {_BODY} t:012 t:013 r:23 cz:23 r:23 t:234",
    "fig4c": f"e:01 {_BODY} t:014 e:23 r:23 cx:23 r:23 cx:23 t:235 r:45 cz:45 r:45 t:456",
    "fig10": f"e:01 {_BODY} t:012 {_BODY} t:013 r:23 cz:23 r:23 t:234",
}


@cache
def perceptron(name: str, *, encoding: str = "rx") -> Template:
    """The weights are (φ, θ, ω) of each Rot in turn. See `encoding_gates` for `encoding`."""
    weights, gates = Weights(), list[Gate]()
    for stage in PERCEPTRONS[name].split():
        kind, _, digits = stage.partition(":")
        gates += _stage(kind, tuple(map(int, digits)), weights, encoding)
    output = int(digits[-1])
    model = Model.from_gates(gates, INPUTS, output + 1)
    return Template(model.with_fields(readout=(output,), observables=(Observable.z(0),)), (*weights.symbols,))


def encoding_gates(encoding: str) -> list[Gate]:
    """On qubits 0 and 1. `rx` turns each by one input; `rot` gives both H, then Rot(x0, x1, 0)."""
    first, second = map(sympy.Symbol, INPUTS)
    if encoding == "rx":
        return [Gate("rx", (0,), (first,)), Gate("rx", (1,), (second,))]
    turns = (("h", ()), ("rz", (first,)), ("ry", (second,)))
    return [Gate(name, (qubit,), angles) for qubit in (0, 1) for name, angles in turns]


def _stage(kind: str, qubits: tuple[int, ...], weights: Weights, encoding: str) -> list[Gate]:
    if kind == "e":
        return [gate.on(qubits) for gate in encoding_gates(encoding)]
    if kind == "r":
        return [Gate(axis, (qubit,), (weights.new(),)) for qubit in qubits for axis in ("rz", "ry", "rz")]
    return list(_toffoli(*qubits)) if kind == "t" else [Gate(kind, qubits)]


def _toffoli(a: int, b: int, target: int) -> Iterator[Gate]:
    """The usual form with six CX."""
    eighth = math.pi / 4
    yield Gate("h", (target,))
    for control, sign in ((b, -1), (a, 1), (b, -1), (a, 1)):
        yield from (Gate("cx", (control, target)), Gate("rz", (target,), (sign * eighth,)))
    yield from (Gate("h", (target,)), Gate("rz", (a,), (eighth,)), Gate("rz", (b,), (eighth,)))
    yield from (Gate("cx", (a, b)), Gate("rz", (b,), (-eighth,)), Gate("cx", (a, b)))
