"""The circuits that the search edits.

A student is a list of nodes. Each node is rz then ry on its wires, followed by something diagonal:
a CZ (a link), an rz of an input (an upload) or the measurement (an end, one for each wire). A third
Euler angle would commute through that into the next node, so this form is general and has no slack.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from qnnc.engine.circuit import CZ, NONE, PAULI_Z, RY, RZ, Circuit
from qnnc.targets.rotations import Rotation, euler, from_euler, inverse, then

LINK, UPLOAD, END = range(3)
KIND, FIRST, SECOND, COLUMN, GLUED = range(5)
STRENGTH = 4  # a node's angles are rz, ry on its first wire, rz, ry on its second, and this
_STEP_KINDS = np.array([RZ, RY, RZ, RY, RZ, CZ])
_STEP_WIRES = np.array(
    [[FIRST] * 2, [FIRST] * 2, [SECOND] * 2, [SECOND] * 2, [FIRST, SECOND], [FIRST, SECOND]]
)
_USED = np.array([[1, 1, 1, 1, 0, 1], [1, 1, 0, 0, 1, 0], [1, 1, 0, 0, 0, 0], [1, 1, 0, 0, 1, 0]], bool)


@dataclass(frozen=True, eq=False)
class Student:
    """A circuit on wires that are not yet placed, and its head.

    Attributes:
        nodes: rows of (kind, first wire, second wire, column, glued). A glued node is part of the
            encoder: nothing is inserted before it on its wires, and it is never removed.
        angles: five for each node. The strength is an upload's scale, or an end's last rz.
        reads: each output's Pauli terms, as the engine's `Readout.of` takes them.
        head: rows of [weights, bias].
    """

    nodes: np.ndarray
    angles: np.ndarray
    reads: tuple
    head: np.ndarray
    loss: float = math.inf

    @cached_property
    def width(self) -> int:
        return int((self.nodes[:, KIND] == END).sum())

    @cached_property
    def links(self) -> list[tuple[int, int]]:
        return [(a, b) for a, b in self.nodes[self.nodes[:, KIND] == LINK, FIRST : SECOND + 1].tolist()]

    @cached_property
    def sees_phases(self) -> bool:
        return any(letter != PAULI_Z for terms in self.reads for _, product in terms for _, letter in product)

    @property
    def loose_links(self) -> np.ndarray:
        """The positions of the links that may be removed."""
        return np.flatnonzero((self.nodes[:, KIND] == LINK) & (self.nodes[:, GLUED] == 0))

    @cached_property
    def encoder_size(self) -> int:
        """How many nodes at the start are glued."""
        return int(self.nodes[:, GLUED].argmin())

    @property
    def uploads_once(self) -> bool:
        """Whether every input enters before any trained link."""
        return UPLOAD not in self.nodes[self.encoder_size :, KIND]

    @property
    def theta(self) -> np.ndarray:
        return np.concatenate([self.head.ravel(), self.angles.ravel()])

    def with_theta(self, theta: np.ndarray, loss: float) -> Student:
        head, angles = theta[: self.head.size], theta[self.head.size :]
        return Student(self.nodes, angles.reshape(-1, 5), self.reads, head.reshape(self.head.shape), loss)

    def circuit(self, nodes: slice = slice(None)) -> Circuit:
        """Of all nodes or some. The parameters are those of `theta`."""
        table = self.nodes[nodes]
        steps = np.empty((len(table), 6, 5), np.int64)
        steps[:, :, 0], steps[:, :, 1:3], steps[:, :, 4] = _STEP_KINDS, table[:, _STEP_WIRES], NONE
        steps[:, :, 3] = self.head.size + 5 * np.arange(len(self.nodes))[nodes, None] + np.arange(6)
        steps[:, STRENGTH, 4] = table[:, COLUMN]
        steps = steps[_USED[table[:, KIND] + (table[:, KIND] == END) * self.sees_phases]]
        return Circuit(steps, np.tile([1.0, 0.0], (len(steps), 1)), self.width)

    def with_link(self, position: int, wires: tuple[int, int], axes: np.ndarray) -> Student:
        """A link more, in the bases that the four angles `axes` give, less its nearest local gate."""
        nodes = np.insert(self.nodes, position, (LINK, *wires, NONE, 0), axis=0)
        angles = np.insert(self.angles, position, (*axes, 0.0), axis=0)
        for side, wire in enumerate(wires):
            _push(nodes, angles, position + 1, wire, inverse(_turn(axes[2 * side :], math.pi / 2)))
        return Student(nodes, angles, self.reads, self.head)

    def without_link(self, position: int, sign: int) -> Student:
        """The link becomes one of the two nearest local gates, rz(±π/2) on both wires."""
        nodes, angles = np.delete(self.nodes, position, axis=0), np.delete(self.angles, position, axis=0)
        for side, wire in enumerate(self.nodes[position, FIRST : SECOND + 1]):
            own = _turn(self.angles[position, 2 * side :], sign * math.pi / 2)
            _push(nodes, angles, position, wire, own)
        return Student(nodes, angles, self.reads, self.head)

    def bare(self) -> Student:
        """Without its loose links."""
        student = self
        for position in self.loose_links[::-1].tolist():
            student = student.without_link(position, 1)
        return student

    def released(self) -> Student:
        """With the encoder's links loose, and so the uploads that follow them."""
        nodes, linked = self.nodes.copy(), set()
        for node in nodes:
            if node[KIND] == LINK:
                linked.update(node[FIRST : SECOND + 1])
            if node[FIRST] in linked:
                node[GLUED] = 0
                linked -= {node[FIRST]} if node[KIND] == UPLOAD else set()
        return Student(nodes, self.angles, self.reads, self.head)

    def with_encoder_glued(self) -> Student:
        """With everything that leads up to an upload glued."""
        nodes, feeding = self.nodes.copy(), set[int]()
        for node in nodes[::-1]:
            if node[KIND] == UPLOAD or feeding & {node[FIRST], node[SECOND]}:
                node[GLUED] = 1
                feeding.update(node[FIRST : SECOND + 1])
        return Student(nodes, self.angles, self.reads, self.head).with_encoder_first()

    def with_encoder_first(self) -> Student:
        """The same circuit, with the glued nodes that wait for no other moved to the start."""
        late, later_wires = [], set[int]()
        for _, first, second, _, glued in self.nodes.tolist():
            late.append(not glued or first in later_wires or second in later_wires)
            later_wires.update((first, second) * late[-1])
        order = np.argsort(late, kind="stable")
        return Student(self.nodes[order], self.angles[order], self.reads, self.head)

    def places(self, wires: tuple[int, int]) -> list[int]:
        """The distinct positions at which a link on `wires` may be inserted."""
        found, following = [], dict.fromkeys(wires, False)
        for position, (kind, first, second, _, glued) in reversed(list(enumerate(self.nodes.tolist()))):
            if first in following or second in following:
                following.update({wire: not glued for wire in (first, second) if wire in following})
                if all(following.values()):
                    found.append(position if kind != END else len(self.nodes) - self.width)
        return found


def _push(nodes: np.ndarray, angles: np.ndarray, position: int, wire: int, turn: Rotation) -> None:
    """Puts `turn` on `wire` just before `position`, by folding it into the next two nodes there."""
    later = position + np.flatnonzero((nodes[position:, FIRST : SECOND + 1] == wire).any(1))[:2]
    slots = [(node, 0 if nodes[node, FIRST] == wire else 2) for node in later]
    node, at = slots[0]
    tilt, rest, before = euler(then(turn, _turn(angles[node, at:])))
    angles[node, at : at + 2] = before, tilt
    angles[slots[1] if len(slots) > 1 else (node, STRENGTH)] += rest


def _turn(angles: np.ndarray, after: float = 0.0) -> Rotation:
    """rz and ry by the first two angles, then rz(after)."""
    before, tilt = angles[:2].tolist()
    return from_euler(tilt, after, before)
