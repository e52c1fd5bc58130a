"""What a native circuit costs on its device."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from qnnc.errors import InputError
from qnnc.model import Gate, Model
from qnnc.model.cones import observed_qubits
from qnnc.targets.target import PHASES, Target


@dataclass(frozen=True)
class Cost:
    """Figures for one shot. Those that the calibration does not give are None.

    Attributes:
        qubits: the physical qubits that are used or read.
        depth: layers of gates, without Z rotations, which devices apply in software.
        gates: how many there are of each name.
        pulses: one-qubit pulses. A u3 takes two.
        duration: seconds along the longest path, without measurement.
        fidelity: the product of 1 - error over the gates and the observed qubits' readouts. It ranks
            circuits; it leaves out idle time and crosstalk, and does not predict accuracy.
    """

    qubits: tuple[int, ...]
    depth: int
    gates: dict[str, int]
    two_qubit: int
    pulses: int
    duration: float | None
    fidelity: float | None


def cost(model: Model, target: Target) -> Cost:
    if foreign := next((gate for gate in model.gates if not target.supports(gate)), None):
        raise InputError(
            f"{target.name} cannot run {foreign.name} on the qubits {foreign.qubits}; compile the model first"
        )
    real = [gate for gate in model.gates if gate.name not in PHASES]
    is_timed = target.size is not None and all(target.duration(gate) is not None for gate in real)
    return Cost(
        qubits=model.used_qubits,
        depth=int(_longest_path(real, lambda gate: 1)),
        gates=dict(Counter(gate.name for gate in model.gates).most_common()),
        two_qubit=model.two_qubit_count,
        pulses=sum(2 if gate.name == "u3" else 1 for gate in real if len(gate.qubits) == 1),
        duration=_longest_path(real, lambda gate: target.duration(gate) or 0.0) if is_timed else None,
        fidelity=_fidelity(real, observed_qubits(model), target) if target.is_noisy else None,
    )


def _longest_path(gates: Iterable[Gate], length: Callable[[Gate], float]) -> float:
    ends: dict[int, float] = defaultdict(float)
    for gate in gates:
        ends.update(dict.fromkeys(gate.qubits, max(ends[qubit] for qubit in gate.qubits) + length(gate)))
    return max(ends.values(), default=0.0)


def _fidelity(gates: Iterable[Gate], read: Iterable[int], target: Target) -> float:
    errors = [*map(target.infidelity, gates), *map(target.readout_error, read)]
    return math.prod((1 - error for error in errors), start=1.0)
