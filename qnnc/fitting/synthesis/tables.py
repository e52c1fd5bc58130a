"""Gates to the engine's tables of rows, and back."""

from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np

from qnnc.engine.synthesis.rows import COLUMNS, CZ, CZ_SWAP, HEADER, LINK, NO_LINK
from qnnc.model.gates import QUARTER, Gate, elementary
from qnnc.targets.entanglers import rewritten


def link_of(entangler: str) -> int:
    """CX and ECR are CZ between one-qubit gates, and iSWAP is CZ then SWAP. Others are built from CZ."""
    return CZ_SWAP if entangler == "iswap" else CZ


def link_price(entangler: str) -> int:
    """How many of the device's two-qubit gates one link takes."""
    return 1 if entangler == "iswap" else _native_count("cz", entangler)


def native_count(gates: Iterable[Gate], entangler: str) -> int:
    """How many of the device's two-qubit gates these become."""
    return sum(_native_count(gate.name, entangler) for gate in gates if len(gate.qubits) == 2)


def link_count(table: np.ndarray) -> int:
    return int(np.count_nonzero(table[HEADER:, LINK]))


def to_table(gates: Iterable[Gate], width: int, link: int = CZ) -> np.ndarray:
    header = [*range(width), *(COLUMNS - width) * [0]]
    return np.array([header, header, *(row for gate in gates for row in _rows(gate, link))], dtype=float)


def to_gates(table: np.ndarray) -> Iterator[Gate]:
    for first, second, link, ya, yb, za, zb in table[HEADER:].tolist():
        a, b = int(first), int(second)
        turns = (("rz", a, za), ("ry", a, ya), ("rz", b, zb), ("ry", b, yb))
        yield from (Gate(name, (wire,), (angle,)) for name, wire, angle in turns if angle)
        if link == CZ:
            yield Gate("cz", (a, b))
        elif link == CZ_SWAP:
            yield from (Gate("rz", (a,), (-QUARTER,)), Gate("rz", (b,), (-QUARTER,)), Gate("iswap", (a, b)))


def _rows(gate: Gate, link: int) -> list[tuple[float, ...]]:
    a, b = gate.qubits[0], gate.qubits[-1] if len(gate.qubits) == 2 else int(gate.qubits[0] == 0)
    match gate.name:
        case "ry":
            return [(a, b, NO_LINK, gate.angles[0], 0, 0, 0)]
        case "rz" | "u1":
            return [(a, b, NO_LINK, 0, 0, gate.angles[0], 0)]
        case "rx":
            return [(a, b, NO_LINK, gate.angles[0], 0, QUARTER, 0), (a, b, NO_LINK, 0, 0, -QUARTER, 0)]
    if gate.angles:
        return [row for step in elementary([gate]) for row in _rows(step, link)]
    return _fixed_rows(gate, link)


@cache
def _fixed_rows(gate: Gate, link: int) -> list[tuple[float, ...]]:
    a, b = gate.qubits[0], gate.qubits[-1]
    if gate.name == "iswap" and link == CZ_SWAP:
        return [(a, b, CZ_SWAP, 0, 0, QUARTER, QUARTER)]
    if a != b and link == CZ_SWAP:
        steps = [step.on(gate.qubits) for step in rewritten(Gate(gate.name, (0, 1)), "iswap")]
    elif gate.name == "cz":
        return [(a, b, CZ, 0, 0, 0, 0)]
    elif gate.name == "cx":  # by Y rotations, so that a real circuit stays real
        return [(a, b, CZ, 0, -QUARTER, 0, 0), (a, b, NO_LINK, 0, QUARTER, 0, 0)]
    elif gate.name in ("swap", "iswap"):
        steps = [step.on(gate.qubits) for step in rewritten(Gate(gate.name, (0, 1)), "cx")]
    else:
        steps = list(elementary([gate]))
    return [row for step in steps for row in _rows(step, link)]


@cache
def _native_count(name: str, entangler: str) -> int:
    return sum(len(step.qubits) == 2 for step in rewritten(Gate(name, (0, 1)), entangler))
