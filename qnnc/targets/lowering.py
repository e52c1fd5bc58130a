"""Gates on coupled qubits to a target's native gates, with the fewest pulses between entanglers."""

import math
from collections.abc import Iterable, Iterator

from qnnc.errors import InputError
from qnnc.model.gates import QUARTER, Angle, Gate, elementary
from qnnc.targets.entanglers import rewritten
from qnnc.targets.rotations import IDENTITY, TOLERANCE, Rotation, euler, rotation, then, wrapped
from qnnc.targets.target import PHASES, Target

# The turns before and after an rz that make it a rotation about each axis.
_FRAMES = {
    "rz": (IDENTITY, IDENTITY),
    "rx": (rotation(Gate("h", (0,))), rotation(Gate("h", (0,)))),
    "ry": (rotation(Gate("sx", (0,))), rotation(Gate("rx", (0,), (-QUARTER,)))),
}


def lower_gates(
    gates: Iterable[Gate], target: Target, *, drop_leading_phases: bool = False, measured: Iterable[int] = ()
) -> list[Gate]:
    """Native gates with the same unitary, up to a global phase. A symbolic angle e becomes one rz(e + b).

    Args:
        gates: on physical qubits, each two-qubit gate on a live coupler.
        drop_leading_phases: the circuit starts from |0...0>, where Z rotations do nothing.
        measured: qubits that are only read in the Z basis, so that their last Z rotations do nothing.
    """
    wires = _Wires(target)
    for gate in gates:
        wires.add(gate)
    native = wires.finish()
    if drop_leading_phases:
        native = list(_without_phases(native, {q for gate in native for q in gate.qubits}))
    if measured := set(measured):
        native = list(_without_phases(reversed(native), measured))[::-1]
    return native


class _Wires:
    """Holds back each qubit's numeric turns until an entangler or a symbolic angle ends their run."""

    def __init__(self, target: Target) -> None:
        self.target = target
        self.native: list[Gate] = []
        self.turns: dict[int, Rotation] = {}
        self.symbolic: dict[int, tuple[Angle, float]] = {}  # an rz(e + b) that may absorb more into b

    def add(self, gate: Gate) -> None:
        if len(gate.qubits) == 2:
            self._entangle(gate)
        elif not gate.is_symbolic:
            (qubit,) = gate.qubits
            self.turns[qubit] = then(self.turns.get(qubit, IDENTITY), rotation(gate))
        elif gate.name in _FRAMES:
            (qubit,), (before, after) = gate.qubits, _FRAMES[gate.name]
            self.turns[qubit] = then(self.turns.get(qubit, IDENTITY), before)
            self.symbolic[qubit] = gate.angles[0], self._flush(qubit)
            self.turns[qubit] = after
        else:
            for step in elementary([gate]):
                self.add(step)

    def finish(self) -> list[Gate]:
        for qubit in sorted(self.turns):
            self._phase(qubit, self._flush(qubit))
        return self.native

    def _entangle(self, gate: Gate) -> None:
        native = self.target.entangler_on(*gate.qubits)
        if native is None:
            raise InputError(f"{self.target.name} has no live coupler {gate.qubits}; route the circuit first")
        if native.name != gate.name and self.target.supports(gate):
            native = gate
        order = (0, 1) if native.qubits == gate.qubits else (1, 0)
        for step in rewritten(Gate(gate.name, order), native.name):
            if len(step.qubits) == 1:
                qubit = native.qubits[step.qubits[0]]
                self.turns[qubit] = then(self.turns.get(qubit, IDENTITY), rotation(step))
                continue
            for qubit in native.qubits:
                if qubit in self.turns:
                    self._phase(qubit, self._flush(qubit))
            self.native.append(native)

    def _flush(self, qubit: int) -> float:
        """Emits the qubit's run but for its last Z rotation, whose angle is returned."""
        first, pulses, last = _pulses(self.turns.pop(qubit), (qubit,), self.target.one_qubit_gates)
        if not pulses and qubit not in self.symbolic:
            return first
        angle, shift = self.symbolic.pop(qubit, (None, 0.0))
        self._phase(qubit, first + shift, angle)
        self.native += pulses
        return last

    def _phase(self, qubit: int, shift: float, symbolic: "Angle | None" = None) -> None:
        angle = shift = wrapped(shift)
        if symbolic is not None:
            angle = symbolic + shift if shift else symbolic
        if shift or symbolic is not None:
            self.native.append(Gate(self.target.one_qubit_gates[0], (qubit,), (angle,)))


def _pulses(turn: Rotation, on: tuple[int], basis: tuple[str, ...]) -> tuple[float, list[Gate], float]:
    """The turn as a Z angle, native gates, and another Z angle."""
    theta, phi, lam = euler(turn)
    if theta < TOLERANCE:
        return phi + lam, [], 0.0
    is_quarter = abs(theta - QUARTER) < TOLERANCE
    if "u3" in basis:
        phases = wrapped(phi), wrapped(lam)
        return 0.0, [Gate("u2", on, phases) if is_quarter else Gate("u3", on, (theta, *phases))], 0.0
    quarter = Gate("sx", on) if "sx" in basis else Gate("rx", on, (QUARTER,))
    if is_quarter:
        return lam - QUARTER, [quarter], phi + QUARTER
    if math.pi - theta < TOLERANCE:
        half = (
            [Gate("x", on)]
            if "x" in basis
            else [quarter] * 2
            if "sx" in basis
            else [Gate("rx", on, (math.pi,))]
        )
        return 0.0, half, phi - lam + math.pi
    return lam, [quarter, Gate("rz", on, (theta - math.pi,)), quarter], phi + math.pi


def _without_phases(gates: Iterable[Gate], blind: set[int]) -> Iterator[Gate]:
    """Drops Z rotations on the `blind` qubits, until a gate comes that does not commute with them."""
    for gate in gates:
        if gate.name in PHASES:
            if gate.qubits[0] in blind:
                continue
        elif gate.name != "cz":
            blind.difference_update(gate.qubits[1:] if gate.name == "cx" else gate.qubits)
        yield gate
