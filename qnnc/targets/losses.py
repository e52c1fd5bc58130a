"""A device's errors as arrays of -log(fidelity), which add up along a circuit."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from qnnc.model.gates import Gate
from qnnc.targets.target import Target


class Losses(NamedTuple):
    """Arrays are indexed by place in `qubits`, the live qubits in order.

    Attributes:
        coupler: infinite where there is no live coupler.
        neighbours: each qubit's, padded with the qubit itself.
    """

    qubits: list[int]
    pulse: np.ndarray
    readout: np.ndarray
    coupler: np.ndarray
    degree: np.ndarray
    neighbours: np.ndarray


@lru_cache(maxsize=16)
def losses(target: Target) -> Losses:
    qubits = sorted(target.live_qubits)
    place = {qubit: k for k, qubit in enumerate(qubits)}
    coupler = np.full((len(qubits), len(qubits)), math.inf)
    for pair in target.couplers:
        a, b = (place[qubit] for qubit in pair)
        coupler[a, b] = coupler[b, a] = _loss(target.infidelity(target.entangler_on(*pair)), 4)  # type: ignore[arg-type]
    degree = np.isfinite(coupler).sum(axis=1)
    neighbours = np.repeat(np.arange(len(qubits))[:, None], degree.max(initial=1), axis=1)
    for k, row in enumerate(coupler):
        neighbours[k, : degree[k]] = np.flatnonzero(np.isfinite(row))
    pulse = np.array([_loss(target.infidelity(Gate(target.one_qubit_gates[1], (q,))), 2) for q in qubits])
    readout = np.array([_loss(target.readout_error(q), 2) for q in qubits])
    return Losses(qubits, pulse, readout, coupler, degree, neighbours)


def _loss(error: float, dimension: int) -> float:
    """-log of the share of a signal that survives. A bit that flips half the time keeps none."""
    return -math.log(max(1 - error * dimension / (dimension - 1), 1e-6))
