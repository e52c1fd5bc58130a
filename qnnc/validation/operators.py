"""The trace of U†V for wide circuits, by growing V U† as a matrix product operator.

Gates of V multiply from the left and those of U from the right, in step, so that the operator
stays close to the identity however entangled the circuits' states are. This is the alternating
scheme of equivalence checking, on a chain of tensors.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import scipy.linalg

from qnnc.validation.steps import Fixed

MAX_BOND = 64
NEGLIGIBLE = 1e-13
"""The weight that one split may always drop."""
STUDENT, TEACHER = 0, 1
_SWAP = np.eye(4)[[0, 2, 1, 3]]


class Chain:
    """tensors[site][left bond, student's wire, teacher's wire, right bond], of norm 1 before truncation.

    Attributes:
        wires: for the student and the teacher, the wire at each site. Both change as gates need.
        centre: the site that holds the norm; the others are isometries towards it.
        lost: the weight that truncation dropped.
    """

    def __init__(self, wires: Sequence[int], teacher_width: int) -> None:
        """The identity from the teacher's wire k to `wires[k]`, and |0><0| on the wires after those."""
        identity, zero = np.eye(2) / np.sqrt(2), np.diag([1.0, 0.0])
        self.ends = [identity if k < teacher_width else zero for k in range(len(wires))]
        self.tensors = [end.reshape(1, 2, 2, 1).astype(complex) for end in self.ends]
        self.wires = (list(wires), list(range(len(wires))))
        self.centre, self.lost = 0, 0.0

    def sites(self, side: int, step: Fixed) -> list[int]:
        return [self.wires[side].index(qubit) for qubit in step.qubits]

    def apply(self, side: int, step: Fixed, *, only_if_simpler: bool = False) -> bool:
        """Multiplies a gate in, perhaps only if it lowers the entanglement between neighbouring sites."""
        matrix = step.matrix if side == STUDENT else step.matrix.conj()
        sites = self.sites(side, step)
        if len(sites) == 1:
            self.tensors[sites[0]] = _multiplied(matrix, self.tensors[sites[0]], [1 + side])
            return True
        if only_if_simpler and abs(sites[0] - sites[1]) > 1:
            return False
        site = self._bring_together(*sorted(sites))
        before = self._pair(site)
        pair = _multiplied(matrix, before, [1 + side, 3 + side][:: 1 if sites[0] < sites[1] else -1])
        # Routing leaves swaps in V. Pairing the wires afresh takes them out of the operator.
        crossed = pair.transpose(0, 3, 2, 1, 4, 5)
        purity, crossed_purity = _purity(pair), _purity(crossed)
        if only_if_simpler and max(purity, crossed_purity) <= _purity(before) * (1 + 1e-9):
            return False
        if crossed_purity > purity * (1 + 1e-9):
            pair = crossed
            _exchange(self.wires[STUDENT], site)
        self._split(site, pair)
        return True

    def overlap(self, final: Sequence[int]) -> float:
        """|Tr(U†V)|/N, where the teacher's wire k is the student's `final[k]` and the others end in |0>."""
        for wire, partner in enumerate(final):
            here, there = self.wires[TEACHER].index(wire), self.wires[STUDENT].index(partner)
            if here != there:
                site = self._bring_together(*sorted((here, there)))
                self._split(site, self._pair(site).transpose(0, 3, 2, 1, 4, 5))
                _exchange(self.wires[STUDENT], site)
        row = np.ones(1)
        for tensor, wire in zip(self.tensors, self.wires[TEACHER], strict=True):
            row = row @ np.einsum("asb->ab", (tensor * self.ends[wire][:, :, None]).sum(2))
        return float(abs(row[0]))

    def _bring_together(self, low: int, high: int) -> int:
        for site in range(low, high - 1):
            self._split(site, self._pair(site).transpose(0, 3, 4, 1, 2, 5))
            for wires in self.wires:
                _exchange(wires, site)
        return high - 1

    def _pair(self, site: int) -> np.ndarray:
        """Two neighbouring tensors as one, with the centre moved into them."""
        tensors = self.tensors
        for k in range(self.centre, site):
            q, r = np.linalg.qr(tensors[k].reshape(-1, tensors[k].shape[-1]))
            tensors[k], tensors[k + 1] = q.reshape(-1, 2, 2, len(r)), np.tensordot(r, tensors[k + 1], 1)
        for k in range(self.centre, site + 1, -1):
            q, r = np.linalg.qr(tensors[k].reshape(len(tensors[k]), -1).T)
            tensors[k], tensors[k - 1] = q.T.reshape(len(r), 2, 2, -1), tensors[k - 1] @ r.T
        self.centre = min(max(self.centre, site), site + 1)
        return np.tensordot(tensors[site], tensors[site + 1], 1)

    def _split(self, site: int, pair: np.ndarray) -> None:
        left, values, right = scipy.linalg.svd(pair.reshape(4 * len(pair), -1), False, lapack_driver="gesvd")
        tails = np.cumsum(values[::-1] ** 2)[::-1]
        bond = max(1, min(MAX_BOND, int((tails > NEGLIGIBLE).sum())))
        self.lost += float((values[bond:] ** 2).sum())
        self.tensors[site] = left[:, :bond].reshape(-1, 2, 2, bond)
        self.tensors[site + 1] = (values[:bond, None] * right[:bond]).reshape(bond, 2, 2, -1)
        self.centre = site + 1


class Queue:
    """One circuit's steps that wait to be multiplied in, each with its share of the way through."""

    def __init__(self, steps: Sequence[Fixed]) -> None:
        self.steps = steps
        before, after = _depths(steps), _depths(steps[::-1])[::-1]
        self.progress = [(b + 0.5) / (b + a + 1) for b, a in zip(before, after, strict=True)]
        self.waiting: dict[int, deque[int]] = defaultdict(deque)
        for k, step in enumerate(steps):
            for qubit in step.qubits:
                self.waiting[qubit].append(k)

    def ready(self, qubits: Iterable[int]) -> list[int]:
        """The steps on `qubits` that wait for no other."""
        firsts = dict.fromkeys(self.waiting[q][0] for q in qubits if self.waiting[q])
        return [k for k in firsts if all(self.waiting[q][0] == k for q in self.steps[k].qubits)]

    def remove(self, k: int) -> None:
        for qubit in self.steps[k].qubits:
            self.waiting[qubit].popleft()


class Overlap(NamedTuple):
    """|Tr(U†V)|/N of what truncation kept, and the weight that it dropped."""

    value: float
    lost: float


def chain_overlap(
    teacher: Sequence[Fixed],
    student: Sequence[Fixed],
    *,
    initial: Sequence[int],
    final: Sequence[int],
    max_lost: float,
) -> Overlap | None:
    """None once more than `max_lost` is dropped. `initial` lists all the student's wires, spare ones last."""
    student, wire_of = _without_swaps(student)
    chain, queues = Chain(initial, len(final)), (Queue(student), Queue(teacher))
    while ready := [
        (queue.progress[k], side, k)
        for side, queue in enumerate(queues)
        for k in queue.ready(chain.wires[side])
    ]:
        _, side, k = min(ready)
        chain.apply(side, queues[side].steps[k])
        queues[side].remove(k)
        _catch_up(chain, queues, chain.sites(side, queues[side].steps[k]))
        if chain.lost > max_lost:
            return None
    value = chain.overlap([wire_of.get(qubit, qubit) for qubit in final])
    return Overlap(value, chain.lost) if chain.lost <= max_lost else None


def _catch_up(chain: Chain, queues: Sequence[Queue], sites: list[int]) -> None:
    """Multiplies in, ahead of their turn, the gates near `sites` that undo entanglement."""
    while sites:
        site = sites.pop()
        for side, queue in enumerate(queues):
            for k in queue.ready([chain.wires[side][site]]):
                if chain.apply(side, queue.steps[k], only_if_simpler=True):
                    queue.remove(k)
                    sites += chain.sites(side, queue.steps[k])


def _without_swaps(steps: Iterable[Fixed]) -> tuple[list[Fixed], dict[int, int]]:
    """The steps with swaps made by renaming wires, and the wire on which each moved qubit ends."""
    kept, wire_of = [], dict[int, int]()
    for step in steps:
        wires, matrix = tuple(wire_of.get(q, q) for q in step.qubits), step.matrix
        if len(wires) == 2 and _gate_purity(_SWAP @ matrix) > _gate_purity(matrix) + 1e-9:
            matrix = _SWAP @ matrix
            wire_of.update(zip(step.qubits, wires[::-1], strict=True))
        kept.append(Fixed(wires, matrix))
    return kept, wire_of


def _depths(steps: Sequence[Fixed]) -> list[int]:
    """The most two-qubit steps on any path to each step."""
    reached, depths = defaultdict[int, int](int), []
    for step in steps:
        depths.append(max(reached[q] for q in step.qubits))
        reached.update(dict.fromkeys(step.qubits, depths[-1] + len(step.qubits) - 1))
    return depths


def _multiplied(matrix: np.ndarray, tensor: np.ndarray, axes: list[int]) -> np.ndarray:
    product = np.tensordot(matrix.reshape(2 * len(axes) * [2]), tensor, (range(-len(axes), 0), axes))
    return np.moveaxis(product, range(len(axes)), axes)


def _purity(pair: np.ndarray) -> float:
    """The sum of the fourth powers of the Schmidt values between two sites: largest for a product."""
    matrix = pair.reshape(4 * len(pair), -1)
    return float(np.linalg.norm(matrix @ matrix.conj().T) ** 2)


def _gate_purity(matrix: np.ndarray) -> float:
    return _purity(matrix.reshape(1, 2, 2, 2, 2, 1).transpose(0, 1, 3, 2, 4, 5) / 2)


def _exchange(wires: list[int], site: int) -> None:
    wires[site], wires[site + 1] = wires[site + 1], wires[site]
