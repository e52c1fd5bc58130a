"""A compiled model as a QNode."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pennylane as qml
import sympy

from qnnc.errors import InputError
from qnnc.integrations.models import model_of, trainable, with_head_folded
from qnnc.model import Angle, Gate, Model, Observable
from qnnc.model.angles import FUNCTIONS, is_symbolic
from qnnc.model.gates import elementary

_GATES = {
    **{name: getattr(qml, name.upper()) for name in ("rx", "ry", "rz", "u1", "u2", "u3")},
    **{name: getattr(qml, name.upper()) for name in ("x", "sx", "cz", "ecr", "iswap", "swap")},
    "h": qml.Hadamard,
    "cx": qml.CNOT,
    "sqrt_iswap": qml.SISWAP,
}


def to_qnode(
    result: Any, *, device: Any = None, embedding: Callable[..., Any] | None = None, **options: Any
) -> tuple[qml.QNode, np.ndarray]:
    """`qnode(inputs, weights)`, and its weights. It returns the head's scores, or else the observables.

    Args:
        device: by default `default.qubit`. The wires are the target's qubit numbers.
        embedding: for a model read with `embedding=False`, what prepares the state from the features.
            It is called as `embedding(inputs, wires=...)`.
        options: go to `qml.QNode`.
    """
    model = with_head_folded(model_of(result))
    gates, names, initial = trainable(model)
    start = None if embedding is None else _start_wires(model)

    def circuit(inputs: Any, weights: Any) -> Any:
        if embedding is not None:
            embedding(inputs, wires=start)
        values = _features(model, () if embedding else inputs) | {
            name: weights[k] for k, name in enumerate(names)
        }
        for gate in gates:
            _apply(gate, values)
        outputs = [qml.expval(_operator(observable, model)) for observable in model.observables]
        return outputs[0] if len(outputs) == 1 else outputs

    qnode = qml.QNode(circuit, device or qml.device("default.qubit"), **options)
    return qnode, qml.numpy.array(initial, requires_grad=True)


def _start_wires(model: Model) -> list[int]:
    if model.layout is None or model.inputs:
        raise InputError(
            "this model does not hold for every state; read it with embedding=False, and compress that "
            'with keep="unitary"'
        )
    return list(model.layout.initial)


def _features(model: Model, inputs: Any) -> dict[str, Any]:
    """A row, or a batch of rows."""
    inputs = np.asarray(inputs) if isinstance(inputs, list | tuple) else inputs
    count = 0 if inputs is None else (qml.math.shape(inputs) or (None,))[-1]
    if count != len(model.inputs):
        raise InputError(
            f"the model takes rows of {len(model.inputs)} features but got {count}; "
            "if its embedding was left out, give that to to_qnode"
        )
    return {name: inputs[..., k] for k, name in enumerate(model.inputs)}


def _apply(gate: Gate, values: Mapping[str, Any]) -> None:
    for part in [gate] if gate.name in _GATES else elementary([gate]):
        _GATES[part.name](*(_value(angle, values) for angle in part.angles), wires=part.qubits)


def _value(angle: Angle, values: Mapping[str, Any]) -> Any:
    """Through `qml.math`, so that gradients reach the features and the weights in any interface."""
    if not is_symbolic(angle):
        return float(angle)
    assert isinstance(angle, sympy.Expr)
    if angle.is_Symbol:
        return values[angle.name]
    parts = [_value(part, values) for part in angle.args]
    function = FUNCTIONS[angle.func]
    return (getattr(qml.math, function.__name__) if isinstance(function, np.ufunc) else function)(*parts)


def _operator(observable: Observable, model: Model) -> Any:
    sentence = qml.pauli.PauliSentence()
    for coefficient, product in observable.terms:
        sentence[qml.pauli.PauliWord({model.readout[k]: letter for k, letter in product})] += coefficient
    return sentence.operation(wire_order=model.readout[:1])
