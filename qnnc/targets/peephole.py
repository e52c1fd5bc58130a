"""Exact rewrites that remove two-qubit gates: merging those on one pair, and cancelling equal ones."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from qnnc.model.gates import Gate, elementary
from qnnc.targets.rotations import IDENTITY, TOLERANCE, Rotation, inverse, rotation, then
from qnnc.targets.synthesis import SWAP, entangler_count, fewest_entanglers, synthesised, unitary

EFFORT = 300_000
"""Rounds of rewriting stop when they have visited about this many gates."""
_H = rotation(Gate("h", (0,)))


@dataclass
class Block:
    """The one-qubit gates that lead up to a numeric `body`, which starts and ends with an entangler."""

    qubits: tuple[int, ...]
    lead: list[Gate]
    body: list[Gate]

    def local(self) -> tuple[Gate, ...]:
        """The body on the qubits 0 and 1."""
        place = {qubit: k for k, qubit in enumerate(self.qubits)}
        return tuple(gate.on(place) for gate in self.body)

    def costs(self, native: str) -> tuple[int, int]:
        """The native gates needed as it is, and with a swap merged into it."""
        body = self.local()
        return _cost(body, native), _cost((*body, SWAP), native)


def pair_blocks(gates: Iterable[Gate]) -> tuple[list[Block], list[Gate]]:
    """The longest runs on one pair of qubits, in order, and the one-qubit gates after the last of them."""
    blocks: list[Block] = []
    latest: dict[int, Block] = {}
    waiting: dict[int, list[Gate]] = defaultdict(list)
    for gate in gates:
        if len(gate.qubits) == 1:
            waiting[gate.qubits[0]].append(gate)
            if gate.is_symbolic:
                latest.pop(gate.qubits[0], None)
            continue
        a, b = gate.qubits
        between = waiting.pop(a, []) + waiting.pop(b, [])
        if a in latest and latest[a] is latest.get(b):
            latest[a].body += [*between, gate]
        else:
            latest[a] = latest[b] = Block(gate.qubits, between, [gate])
            blocks.append(latest[a])
    return blocks, [gate for run in waiting.values() for gate in run]


def simplified(gates: Sequence[Gate], native: str) -> list[Gate]:
    """The same unitary on the same pairs of qubits, at no more `native` gates."""
    result, count = list(gates), entangler_count(gates, native)
    for _ in range(2 + EFFORT // (len(gates) + 1)):
        result = merged(_cancelled(result), native)
        before, count = count, entangler_count(result, native)
        if count == before:
            break
    return result


def with_swaps_as_cx(gates: Iterable[Gate]) -> Iterator[Gate]:
    """Each swap as three CX, turned like the last gate on its pair so that the outer ones may cancel."""
    direction: dict[frozenset[int], tuple[int, ...]] = {}
    for gate in gates:
        if gate.name == "swap":
            pair = direction.get(frozenset(gate.qubits), gate.qubits)
            yield from (Gate("cx", qubits) for qubits in (pair, pair[::-1], pair))
        else:
            direction[frozenset(gate.qubits)] = gate.qubits
            yield gate


def merged(gates: Iterable[Gate], native: str) -> list[Gate]:
    """Resynthesises each block that gains by it."""
    blocks, tail = pair_blocks(gates)
    result: list[Gate] = []
    for block in blocks:
        body = block.body
        if len(body) > 1 and (shorter := _resynthesised(block.local(), native)) is not None:
            body = [gate.on(block.qubits) for gate in shorter]
        result += block.lead + body
    return result + tail


@lru_cache(maxsize=4096)
def _cost(body: tuple[Gate, ...], native: str) -> int:
    return min(entangler_count(body, native), fewest_entanglers(unitary(body), native))


@lru_cache(maxsize=4096)
def _resynthesised(body: tuple[Gate, ...], native: str) -> list[Gate] | None:
    """None unless it saves gates, or reveals a swap, which routing may get for free."""
    matrix = unitary(body)
    fewest, count = fewest_entanglers(matrix, native), entangler_count(body, native)
    if fewest > count or fewest == count < 3:
        return None
    gates = synthesised(matrix, native)
    return gates if fewest < count or gates[-1] == SWAP else None


def _cancelled(gates: Sequence[Gate]) -> list[Gate]:
    """Removes pairs of CX or CZ between which everything commutes with them.

    With CX read as H, CZ, H, each qubit's history falls into stretches of gates that commute with Z.
    Two gates cancel if they lie in the same stretch on both qubits.
    """
    turns: dict[int, Rotation] = defaultdict(lambda: IDENTITY)
    stretch: dict[int, int] = defaultdict(int)
    unmatched: dict[frozenset[tuple[int, int]], int] = {}
    dropped: set[int] = set()
    for k, gate in enumerate(gates):
        if len(gate.qubits) == 1:
            (qubit,) = gate.qubits
            turns[qubit], commutes = _turned(turns[qubit], gate)
            stretch[qubit] += not commutes
            continue
        for qubit, frame in zip(gate.qubits, (IDENTITY, _H if gate.name == "cx" else IDENTITY), strict=True):
            stretch[qubit] += gate.name not in ("cx", "cz") or abs(then(turns[qubit], frame)[1]) > TOLERANCE
            turns[qubit] = frame
        key = frozenset((qubit, stretch[qubit]) for qubit in gate.qubits)
        if gate.name in ("cx", "cz") and unmatched.setdefault(key, k) != k:
            dropped |= {unmatched.pop(key), k}
    return [gate for k, gate in enumerate(gates) if k not in dropped]


def _turned(turn: Rotation, gate: Gate) -> tuple[Rotation, bool]:
    """The turn with the gate's numeric part added, and whether its symbolic part commutes with Z."""
    if not gate.is_symbolic:
        return then(turn, rotation(gate)), True
    commutes = True
    for step in elementary([gate]):
        if step.is_symbolic:
            probe = then(turn, rotation(step._replace(angles=(1.0,))))
            commutes &= abs(then(probe, inverse(turn))[1]) < TOLERANCE
        else:
            turn = then(turn, rotation(step))
    return turn, commutes
