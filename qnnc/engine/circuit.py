"""What the engine is given: a circuit and its readout, as arrays."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

RX, RY, RZ, RZZ, CX, CZ, SWAP = range(7)
# Noise, for `density` alone. DEPOLARISE keeps the share `factor` of the state. RELAX keeps `factor` of
# the excited population and `offset` of the coherences.
DEPOLARISE, RELAX = 7, 8
NONE = -1
PAULI_X, PAULI_Z, PAULI_Y = 1, 2, 3  # bit 0 flips, bit 1 signs


class Step(NamedTuple):
    """One gate. A rotation's angle is offset + factor * theta[parameter] * features[row, column].

    A parameter or column of NONE counts as 1. One-qubit gates have `second` equal to `first`.
    """

    kind: int
    first: int
    second: int
    parameter: int = NONE
    column: int = NONE
    factor: float = 0.0
    offset: float = 0.0


class Circuit(NamedTuple):
    """Steps in time order: `steps` has their five integers, `numbers` their factor and offset."""

    steps: np.ndarray
    numbers: np.ndarray
    width: int

    @classmethod
    def of(cls, steps: Sequence[tuple], width: int) -> "Circuit":
        table = np.array(steps, dtype=float).reshape(-1, len(Step._fields))
        return cls(table[:, :5].astype(np.int64), table[:, 5:].copy(), width)


class Readout(NamedTuple):
    """Term t adds coefficients[t] * <the Pauli product letters[t, wire]> to output number outputs[t]."""

    letters: np.ndarray
    outputs: np.ndarray
    coefficients: np.ndarray
    size: int

    @classmethod
    def of(cls, sums: Sequence[Iterable[tuple[float, Iterable[tuple[int, int]]]]], width: int) -> "Readout":
        """From each output's (coefficient, (wire, letter) pairs) terms."""
        terms = [(k, *term) for k, terms in enumerate(sums) for term in terms]
        letters = np.zeros((len(terms), width), np.int64)
        for t, (_, _, product) in enumerate(terms):
            for wire, letter in product:
                letters[t, wire] = letter
        outputs, coefficients = np.array([t[0] for t in terms], int), np.array([t[1] for t in terms], float)
        return cls(letters, outputs, coefficients, len(sums))
