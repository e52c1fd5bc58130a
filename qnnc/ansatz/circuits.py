"""Circuits 1 to 19 of Sim, Johnson and Aspuru-Guzik (arXiv:1905.10876), at any width."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from qnnc.ansatz.template import Template, Weights
from qnnc.errors import InputError
from qnnc.model import Gate, Model

MAX_GATES = 50_000
MIRRORED = "-mirrored"

# One layer, as stages of GATE or GATE:PATTERN. A one-qubit gate acts on the qubits of its pattern, or on all.
CIRCUITS = {
    "c1": "rx rz",
    "c2": "rx rz cx:chain",
    "c3": "rx rz crz:chain",
    "c4": "rx rz crx:chain",
    "c5": "rx rz crz:all rx rz",
    "c6": "rx rz crx:all rx rz",
    "c7": "rx rz crz:even rx rz crz:odd",
    "c8": "rx rz crx:even rx rz crx:odd",
    "c9": "h cz:chain rx",
    "c10": "cz:chain cz:ends ry",
    "c11": "ry rz cx:even ry:odd rz:odd cx:odd",
    "c12": "ry rz cz:even ry:odd rz:odd cz:odd",
    "c13": "ry crz:up ry crz:down",
    "c14": "ry crx:up ry crx:down",
    "c15": "ry cx:up ry cx:down",
    "c16": "rx rz crz:even crz:odd",
    "c17": "rx rz crx:even crx:odd",
    "c18": "rx rz crz:up",
    "c19": "rx rz crx:up",
}
_BEFORE_FIRST_LAYER = {"c10": "ry"}

# (control, target) pairs for n qubits.
_PATTERNS: dict[str, Callable[[int], Iterable[tuple[int, int]]]] = {
    "chain": lambda n: ((i + 1, i) for i in reversed(range(n - 1))),
    "even": lambda n: ((i + 1, i) for i in range(0, n - 1, 2)),
    "odd": lambda n: ((i + 1, i) for i in range(1, n - 1, 2)),
    "ends": lambda n: [(0, n - 1)] * (n > 2),  # on two qubits it would undo the chain
    "all": lambda n: ((a, b) for a in reversed(range(n)) for b in reversed(range(n))),
    "up": lambda n: ((i, (i + 1) % n) for i in reversed(range(n))),
    "down": lambda n: ((i, (i - 1) % n) for i in (n - 1, *range(n - 1))),
}


def layered(name: str, width: int, layers: int) -> Template:
    """The circuit alone, with no inputs, reading Z on each qubit."""
    if not 1 <= width <= MAX_GATES:
        raise InputError(f"an ansatz cannot have {width} qubits; give from 1 to {MAX_GATES:,}")
    weights = Weights()
    gates = circuit_gates(name, range(width), layers, weights)
    return Template(Model.from_gates(gates, (), width), tuple(weights.symbols))


def circuit_gates(name: str, qubits: Sequence[int], layers: int, weights: Weights) -> list[Gate]:
    """Every rotation gets a weight of its own. `c2-mirrored` is `c2` with the qubits in reverse."""
    base = name.strip().lower().removesuffix(MIRRORED)
    if base not in CIRCUITS:
        raise InputError(f"the ansatz {name!r} is unknown; choose from c1 to c19, or one like c15{MIRRORED}")
    stages = CIRCUITS[base].split()
    size = sum(4 * len(qubits) ** (1 + stage.endswith("all")) for stage in stages) * layers
    if not 0 < size <= MAX_GATES:
        raise InputError(
            f"cannot build {layers} layers of {base} on {len(qubits)} qubits; "
            f"give at least one layer, and stay under about {MAX_GATES // 4:,} rotations"
        )
    qubits = qubits[::-1] if name.strip().lower().endswith(MIRRORED) else qubits
    stages = _BEFORE_FIRST_LAYER.get(base, "").split() + stages * layers
    return [gate.on(qubits) for stage in stages for gate in _stage(stage, len(qubits), weights)]


def parse_circuit(text: str, layers: int = 1) -> tuple[str, int] | None:
    """`c6x2` as ("c6", 2) and `c6` as ("c6", layers). None if the text has another form."""
    match = re.fullmatch(rf"(c\d+(?:{MIRRORED})?)(?:x(\d{{1,6}}))?", text.strip().lower())
    return (match[1], int(match[2] or layers)) if match else None


def _stage(stage: str, width: int, weights: Weights) -> Iterator[Gate]:
    name, _, pattern = stage.partition(":")
    pairs = [(a, b) for a, b in _PATTERNS[pattern](width) if a != b] if pattern else []
    if name in ("cx", "cz"):
        yield from (Gate(name, pair) for pair in pairs)
    elif name in ("crx", "crz"):
        for pair in pairs:
            # Under control, the Pauli that anticommutes with the axis reverses the second half turn.
            half, flip = weights.new() / 2, Gate("cz" if name == "crx" else "cx", pair)
            yield from (Gate(name[1:], pair[1:], (half,)), flip, Gate(name[1:], pair[1:], (-half,)), flip)
    else:
        for qubit in sorted(q for pair in pairs for q in pair) if pattern else range(width):
            yield Gate(name, (qubit,), () if name == "h" else (weights.new(),))
