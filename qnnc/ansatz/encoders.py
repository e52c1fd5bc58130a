"""Angle encoders, and the networks that put one in front of a layered circuit."""

import re
from collections.abc import Sequence

from qnnc.ansatz.circuits import circuit_gates
from qnnc.ansatz.template import Template, Weights
from qnnc.errors import InputError
from qnnc.model import Angle, Gate, Model

_NAMED = {"1:1": "hz", "2:1": "hzx"}


def encoder_gates(encoder: str, angles: Sequence[Angle]) -> list[Gate]:
    """Each qubit gets an optional H, then the next angles about the axes named.

    `encoder` is `1:1` (which is `hz`), `2:1` (`hzx`), or any such letters: `hzy`, `x`, `yz`.
    """
    letters = _NAMED.get(encoder, encoder.lower())
    if not re.fullmatch("h?[xyz]+", letters):
        raise InputError(f"the encoder {encoder!r} is unknown; give 1:1, 2:1, or gates such as hzy or x")
    axes, gates = letters.removeprefix("h"), []
    for k, angle in enumerate(angles):
        qubit, turn = divmod(k, len(axes))
        if not turn and letters != axes:
            gates.append(Gate("h", (qubit,)))
        gates.append(Gate("r" + axes[turn], (qubit,), (angle,)))
    return gates


def network(encoder: Sequence[Gate], inputs: Sequence[str], ansatz: str, layers: int) -> Template:
    """The encoder, the layers on all its qubits, and Z on each."""
    weights, width = Weights(), encoder[-1].qubits[0] + 1
    gates = [*encoder, *circuit_gates(ansatz, range(width), layers, weights)]
    return Template(Model.from_gates(gates, inputs, width), tuple(weights.symbols))
