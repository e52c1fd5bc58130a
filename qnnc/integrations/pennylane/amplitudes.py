"""Amplitude embedding, as rotations whose angles are formulae in the features.

The circuit is that of Möttönen et al., "Transformation of quantum states using uniformly controlled
rotations" (2004), for real amplitudes: 2**n - 1 rotations and 2**n - 2 CX on n qubits.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pennylane as qml
import sympy

from qnnc.errors import InputError
from qnnc.integrations.pennylane.calls import Call, probe, same_operations
from qnnc.model import Gate

MAX_QUBITS = 6
"""The formulae grow as 4**n."""
BLOCK_ONLY = "give embedding=False to compress the gates after it for any state"
_TINY = 1e-150  # keeps 0/0 away where features are 0
_TURN = 1.0  # moves the half-angle formula's pole off the negative axis, where features often lie


def embedded_tape(call: Call, count: int) -> Any:
    """The QNode's tape, if it starts by loading the features as amplitudes. Otherwise None."""
    tape = call.tape(probe(count))
    if not tape.operations or not isinstance(tape[0], qml.StatePrep | qml.MottonenStatePreparation):
        return None
    other = call.tape(probe(count, seed=1))
    if same_operations(tape.operations[:1], other.operations[:1]):
        return None
    if not same_operations(tape.operations[1:], other.operations[1:]):
        raise InputError("the features enter both as amplitudes and later on; embed them only once")
    return tape


def embedding_gates(call: Call, inputs: Sequence[str], qubits: Sequence[int]) -> list[Gate]:
    if len(qubits) > MAX_QUBITS:
        raise InputError(f"the amplitude embedding has more than {MAX_QUBITS} qubits; {BLOCK_ONLY}")
    padding = [_padding(call, len(inputs))] * (2 ** len(qubits) - len(inputs))
    amplitudes = [*map(sympy.Symbol, inputs), *map(sympy.Float, padding)]
    return [
        gate for k in range(len(qubits)) for gate in _multiplexed(_splits(amplitudes, k), qubits[: k + 1])
    ]


def _padding(call: Call, count: int) -> float:
    """The constant that fills the state up, once it is certain that the rest is the row itself."""
    rows = [probe(count, seed) * (-1) ** (np.arange(count) + seed) for seed in (2, 3)]
    with np.errstate(all="ignore"):
        states = [np.asarray(call.tape(row)[0].data[0]) for row in rows]
        scaled = [state * row[0] / state[0] for row, state in zip(rows, states, strict=True)]
    fill = float(scaled[0][-1].real)
    for row, state in zip(rows, scaled, strict=True):
        if len(state) < count or not np.allclose(
            state, np.pad(row, (0, len(state) - count), constant_values=fill)
        ):
            raise InputError(
                f"the QNode changes the features before it embeds them; do that to the data, or {BLOCK_ONLY}"
            )
    return fill


def _splits(amplitudes: list[sympy.Expr], level: int) -> list[sympy.Expr]:
    """For each value of the qubits before `level`, the ry angle that shares its weight between 0 and 1."""
    size = len(amplitudes) >> (level + 1)
    halves = [amplitudes[start : start + size] for start in range(0, len(amplitudes), size)]
    angles = []
    for zero, one in zip(halves[::2], halves[1::2], strict=True):
        if size == 1:
            cos, sin = math.cos(_TURN), math.sin(_TURN)
            x, y, offset = cos * zero[0] + sin * one[0], cos * one[0] - sin * zero[0], 2 * _TURN
        else:
            x, y, offset = _norm(zero), _norm(one), 0.0
        # 2 atan2(y, x), in functions that OpenQASM and Qiskit have.
        angles.append(4 * sympy.atan(y / (_norm(zero + one) + x + _TINY)) + offset)
    return angles


def _norm(values: list[sympy.Expr]) -> sympy.Expr:
    return sympy.sqrt(sympy.Add(*(value**2 for value in values)))


def _multiplexed(angles: list[sympy.Expr], qubits: Sequence[int]) -> Iterator[Gate]:
    """ry(angles[j]) on the last qubit where the others read j, the first as its highest bit."""
    *controls, target = qubits
    gray = [k ^ k >> 1 for k in range(len(angles))]
    for code, following in zip(gray, gray[1:] + gray[:1], strict=True):
        turn = sympy.Add(*((-1) ** (j & code).bit_count() * a / len(angles) for j, a in enumerate(angles)))
        yield Gate("ry", (target,), (turn if turn.free_symbols else float(turn),))
        if controls:
            yield Gate("cx", (controls[-(code ^ following).bit_length()], target))
