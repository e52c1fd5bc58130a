"""The exact d between two drafts, where it is cheap and the same for every input.

The ledger must assume that errors line up, which they seldom do. Measuring frees the difference.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from qnnc.fitting.synthesis import gates_matrix
from qnnc.model import Gate
from qnnc.passes.blocks.draft import Draft
from qnnc.passes.blocks.ledger import angle_of
from qnnc.passes.blocks.partition import partition

MAX_AMPLITUDES = 2**18


def is_measurable(draft: Draft) -> bool:
    """Symbolic gates cancel in Tr(U†V) if each comes before, or after, all two-qubit gates on its qubit."""
    if draft.layout is None or 2 ** (len(draft.qubits) + len(draft.layout.initial)) > MAX_AMPLITUDES:
        return False
    after_links, before_links = _symbolic_after_links(draft.gates), _symbolic_after_links(draft.gates[::-1])
    return after_links.isdisjoint(len(draft.gates) - 1 - k for k in before_links)


class Yardstick:
    """Measures the drafts that descend from a measurable one."""

    def __init__(self, reference: Draft) -> None:
        self.spent, self.columns = reference.spent, _columns(reference)

    @staticmethod
    def room(draft: Draft, budget: float) -> float:
        """The ledger's budget that leaves as much for new errors as is left if they add in squares."""
        return float(draft.spent + np.sqrt(max(0.0, budget**2 - draft.spent**2)))

    def measured(self, draft: Draft) -> Draft:
        """The draft with the error that it truly has."""
        columns = _columns(draft)
        miss = columns - self.columns * np.exp(1j * np.angle(np.vdot(self.columns, columns)))
        angle = angle_of(float(np.vdot(miss, miss).real) / (2 * columns.shape[-1]))
        return replace(draft, spent=min(draft.spent, self.spent + angle))


def _symbolic_after_links(gates: Iterable[Gate]) -> set[int]:
    linked, found = set[int](), set()
    for k, gate in enumerate(gates):
        if len(gate.qubits) == 2:
            linked.update(gate.qubits)
        elif gate.qubits[0] in linked and gate.is_symbolic:
            found.add(k)
    return found


def _columns(draft: Draft) -> np.ndarray:
    """The images of the basis states without the symbolic gates: an axis a qubit, ancillas first."""
    assert draft.layout is not None
    ends = (draft.layout.initial, draft.layout.final)
    axes, last = ([*(qubit for qubit in draft.qubits if qubit not in end), *end] for end in ends)
    state = np.eye(2 ** len(axes), 2 ** len(ends[0]), dtype=complex).reshape(*len(axes) * [2], -1)
    for qubits, gates in partition((gate for gate in draft.gates if not gate.is_symbolic), 4):
        width, wire = len(qubits), {qubit: k for k, qubit in enumerate(qubits)}
        matrix = gates_matrix((gate.on(wire) for gate in gates), max(2, width))
        matrix = (matrix if width > 1 else matrix[::2, ::2]).reshape(2 * width * [2])
        state = np.tensordot(matrix, state, (range(width, 2 * width), [axes.index(q) for q in qubits]))
        axes = [*qubits, *(qubit for qubit in axes if qubit not in wire)]
    return np.ascontiguousarray(state.transpose(*map(axes.index, last), -1))
