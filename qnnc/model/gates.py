"""Named gates: the plain view of a Cirq circuit that passes, writers and the engine work on.

Names and angles are those of OpenQASM. Every conversion here holds up to a global phase.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import cirq
import numpy as np
import sympy

Angle: TypeAlias = "float | sympy.Expr"
QUARTER = math.pi / 2
ONTO_Z = {"X": ("ry", -QUARTER), "Y": ("rx", QUARTER)}
"""The rotation and angle after which a Pauli letter is read as Z."""


class Gate(NamedTuple):
    name: str
    qubits: tuple[int, ...]
    angles: tuple[Angle, ...] = ()

    @property
    def is_symbolic(self) -> bool:
        return any(isinstance(angle, sympy.Basic) for angle in self.angles)

    def on(self, qubit_of: Any) -> Gate:
        """This gate with each qubit q moved to `qubit_of[q]`."""
        return Gate(self.name, tuple(qubit_of[q] for q in self.qubits), self.angles)


@dataclass(frozen=True)
class UGate(cirq.Gate):
    """IBM's u1(λ), u2(φ, λ) or u3(θ, φ, λ), according to the number of angles."""

    angles: tuple[Angle, ...]

    def _num_qubits_(self) -> int:
        return 1

    def _decompose_(self, qubits: tuple[cirq.Qid, ...]) -> list[cirq.Operation]:
        theta, phi, lam = euler_angles(self.angles)
        (qubit,) = qubits
        return [_phase(lam).on(qubit), cirq.ry(theta).on(qubit), _phase(phi).on(qubit)]

    def _unitary_(self) -> Any:
        if self._is_parameterized_():
            return NotImplemented
        theta, phi, lam = map(float, euler_angles(self.angles))
        c, s = math.cos(theta / 2), math.sin(theta / 2)
        return np.array([[c, -s], [s, c]]) * np.exp(1j * np.array([[0, lam], [phi, phi + lam]]))

    def _is_parameterized_(self) -> bool:
        return cirq.is_parameterized(self.angles)

    def _parameter_names_(self) -> Any:
        return cirq.parameter_names(self.angles)

    def _resolve_parameters_(self, resolver: cirq.ParamResolver, recursive: bool) -> UGate:
        return UGate(tuple(resolver.value_of(angle, recursive) for angle in self.angles))

    def __str__(self) -> str:
        return f"U{len(self.angles)}({', '.join(map(str, self.angles))})"


@dataclass(frozen=True)
class EcrGate(cirq.Gate):
    """IBM's echoed cross-resonance gate, (X⊗I - Y⊗X)/√2."""

    def _num_qubits_(self) -> int:
        return 2

    def _unitary_(self) -> np.ndarray:
        x, y = cirq.unitary(cirq.X), cirq.unitary(cirq.Y)
        return (np.kron(x, np.eye(2)) - np.kron(y, x)) / math.sqrt(2)

    def __str__(self) -> str:
        return "ECR"


FIXED_GATES: dict[str, cirq.Gate] = {
    "h": cirq.H,
    "x": cirq.X,
    "sx": cirq.X**0.5,
    "cx": cirq.CNOT,
    "cz": cirq.CZ,
    "ecr": EcrGate(),
    "iswap": cirq.ISWAP,
    "swap": cirq.SWAP,
    "sqrt_iswap": cirq.SQRT_ISWAP,
    "syc": cirq.FSimGate(QUARTER, math.pi / 6),
}
ROTATIONS: dict[str, Callable[[Angle], cirq.Gate]] = {"rx": cirq.rx, "ry": cirq.ry, "rz": cirq.rz}


def to_operation(gate: Gate) -> cirq.Operation:
    qubits = map(cirq.LineQubit, gate.qubits)
    if gate.name in ROTATIONS:
        return ROTATIONS[gate.name](*gate.angles).on(*qubits)
    return (UGate(gate.angles) if gate.angles else FIXED_GATES[gate.name]).on(*qubits)


def to_circuit(gates: Iterable[Gate]) -> cirq.FrozenCircuit:
    return cirq.FrozenCircuit([to_operation(gate) for gate in gates])


def euler_angles(angles: tuple[Angle, ...]) -> tuple[Angle, ...]:
    """(θ, φ, λ) of u1, u2 or u3, which is rz(λ), then ry(θ), then rz(φ)."""
    return ((0.0, 0.0), (QUARTER,), ())[len(angles) - 1] + angles


def elementary(gates: Iterable[Gate]) -> Iterator[Gate]:
    """The same circuit in rx, ry, rz, cx, cz and swap. Each symbolic angle stays one rotation."""
    for gate in gates:
        if gate.name in ("u1", "u2", "u3"):
            theta, phi, lam = euler_angles(gate.angles)
            steps = (("rz", lam), ("ry", theta), ("rz", phi))
            yield from (Gate(name, gate.qubits, (angle,)) for name, angle in steps if angle != 0)
        elif gate.name in _DEFINITIONS:
            yield from (step.on(gate.qubits) for step in _DEFINITIONS[gate.name])
        else:
            yield gate


def half_turns(angle: Angle) -> Angle:
    return angle / (sympy.pi if isinstance(angle, sympy.Basic) else math.pi)


def _phase(angle: Angle) -> cirq.Gate:
    return cirq.Z ** half_turns(angle)


_DEFINITIONS = {
    "h": (Gate("rz", (0,), (math.pi,)), Gate("ry", (0,), (QUARTER,))),
    "x": (Gate("rx", (0,), (math.pi,)),),
    "sx": (Gate("rx", (0,), (QUARTER,)),),
    "ecr": (
        Gate("rz", (0,), (QUARTER,)),
        Gate("rx", (1,), (QUARTER,)),
        Gate("cx", (0, 1)),
        Gate("rx", (0,), (math.pi,)),
    ),
    "iswap": (
        Gate("cz", (0, 1)),
        Gate("swap", (0, 1)),
        Gate("rz", (0,), (QUARTER,)),
        Gate("rz", (1,), (QUARTER,)),
    ),
    "sqrt_iswap": (
        *(Gate("rx", (q,), (QUARTER,)) for q in (0, 1)),
        Gate("cx", (0, 1)),
        Gate("rx", (0,), (-math.pi / 4,)),
        Gate("rz", (1,), (-math.pi / 4,)),
        Gate("cx", (0, 1)),
        *(Gate("rx", (q,), (-QUARTER,)) for q in (0, 1)),
    ),
    "syc": (
        Gate("cx", (0, 1)),
        Gate("rz", (1,), (7 * math.pi / 12,)),
        Gate("cx", (1, 0)),
        Gate("cx", (0, 1)),
        *(Gate("rz", (q,), (11 * math.pi / 12,)) for q in (0, 1)),
    ),
}
