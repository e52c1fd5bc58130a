"""A device's measured figures, and the noise channel that they imply. Times are in seconds."""

import math
from collections.abc import Sequence
from typing import NamedTuple


class QubitFigures(NamedTuple):
    t1: float | None = None
    t2: float | None = None
    readout_error: float | None = None
    readout_duration: float | None = None


class GateFigures(NamedTuple):
    """`error` is the average gate infidelity, and 1 marks a dead gate."""

    error: float | None = None
    duration: float | None = None

    @property
    def is_dead(self) -> bool:
        return self.error is not None and self.error >= 1


class GateNoise(NamedTuple):
    """What follows a gate: ρ → (1 - λ)ρ + λ·I/D on its qubits, then each one's relaxation towards |0>.

    Attributes:
        depolarising: λ. It can exceed 1, up to D²/(D² - 1).
        relaxation: for each of the gate's qubits in order, (exp(-t/T1), exp(-t/T2)): the factors on
            the excited population and on the coherences.
    """

    depolarising: float
    relaxation: tuple[tuple[float, float], ...]

    @property
    def infidelity(self) -> float:
        """One minus the whole channel's average gate fidelity."""
        dimension = 2 ** len(self.relaxation)
        process = math.prod((1 + population + 2 * coherence) / 4 for population, coherence in self.relaxation)
        process += self.depolarising * (1 / dimension**2 - process)
        return (1 - process) * dimension / (dimension + 1)


def gate_noise(gate: GateFigures, qubits: Sequence[QubitFigures]) -> GateNoise | None:
    """The channel of Aer's `NoiseModel.from_backend`: depolarising makes up what relaxation leaves."""
    relaxation = tuple(_relaxation(qubit, gate.duration or 0.0) for qubit in qubits)
    floor, dimension = GateNoise(0.0, relaxation).infidelity, 2 ** len(qubits)
    if (gate.error or 0.0) <= floor:
        return GateNoise(0.0, relaxation) if floor > 0 else None
    excess = min(gate.error or 0.0, dimension / (dimension + 1)) - floor
    strength = dimension * excess / max(dimension * (1 - floor) - 1, 1e-300)
    return GateNoise(min(strength, dimension**2 / (dimension**2 - 1)), relaxation)


def _relaxation(qubit: QubitFigures, duration: float) -> tuple[float, float]:
    t1 = qubit.t1 or math.inf
    t2 = min(qubit.t2 or math.inf, 2 * t1)
    return math.exp(-duration / t1), math.exp(-duration / t2)
