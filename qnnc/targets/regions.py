"""Good connected patches of a device, in different shapes, for a search to build circuits on."""

import itertools
from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from qnnc.targets.losses import losses
from qnnc.targets.target import Target

GATES_PER_COUPLER = 3
"""How many gates a coupler is expected to carry, for weighing its error against readout error."""
SHAPES = 12
EFFORT = 300


class Region(NamedTuple):
    """Wire k is the physical qubit `qubits[k]`, and `edges` are all the live couplers between wires."""

    qubits: tuple[int, ...]
    edges: tuple[tuple[int, int], ...]


class _Patch(NamedTuple):
    loss: float
    degrees: dict[int, int]
    own_loss: float
    coupler_loss: float


@lru_cache(maxsize=64)
def regions(target: Target, width: int, count: int) -> tuple[Region, ...]:
    """Up to `count` connected regions with different degree sequences, the least noisy first.

    With room for two, the best connected shape is among them. Empty if no live part is that wide.
    """
    if target.size is None:
        return (Region(tuple(range(width)), tuple(itertools.combinations(range(width), 2))),)
    loss = losses(target)
    links = [{int(b): float(row[b]) for b in np.flatnonzero(np.isfinite(row))} for row in loss.coupler]
    own = (loss.readout + 2 * GATES_PER_COUPLER * loss.pulse).tolist()
    shapes = [[_Patch(own[k], {k: 0}, own[k], 0.0) for k in np.argsort(own, kind="stable").tolist()]]
    for _ in range(width - 1):
        shapes = _grown(
            [patch for shape in shapes for patch in shape], links, own, max(1, EFFORT // width**2)
        )
    best = [shape[0] for shape in shapes if shape]
    if len(best) > count > 1:
        densest = max(best, key=lambda patch: sum(patch.degrees.values()))
        best.insert(min(best.index(densest), count - 1), best.pop(best.index(densest)))
    return tuple(_region(sorted(patch.degrees), links, loss.qubits) for patch in best[:count])


def _grown(
    patches: list[_Patch], links: list[dict[int, float]], own: list[float], keep: int
) -> list[list[_Patch]]:
    """The best `keep` patches of each shape that have one more qubit, the best shape first."""
    shapes: dict[tuple[int, ...], dict[frozenset[int], _Patch]] = defaultdict(dict)
    for patch in patches:
        for new in sorted({b for a in patch.degrees for b in links[a]} - patch.degrees.keys()):
            joined = [a for a in links[new] if a in patch.degrees]
            degrees = patch.degrees | {a: patch.degrees[a] + 1 for a in joined} | {new: len(joined)}
            own_loss, coupler_loss = (
                patch.own_loss + own[new],
                patch.coupler_loss + sum(links[new][a] for a in joined),
            )
            # A spare coupler is a choice rather than more gates, so couplers count by their mean.
            total = own_loss + GATES_PER_COUPLER * len(patch.degrees) * 2 * coupler_loss / sum(
                degrees.values()
            )
            shapes[tuple(sorted(degrees.values()))][frozenset(degrees)] = _Patch(
                total, degrees, own_loss, coupler_loss
            )
    ranked = [sorted(shape.values(), key=lambda patch: patch.loss)[:keep] for shape in shapes.values()]
    return sorted(ranked, key=lambda shape: (round(shape[0].loss, 9), -sum(shape[0].degrees.values())))[
        :SHAPES
    ]


def _region(places: list[int], links: list[dict[int, float]], qubits: list[int]) -> Region:
    pairs = itertools.combinations(range(len(places)), 2)
    return Region(
        tuple(qubits[k] for k in places), tuple((a, b) for a, b in pairs if places[b] in links[places[a]])
    )
