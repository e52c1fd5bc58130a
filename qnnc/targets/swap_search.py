"""A beam search for the routing with the fewest native gates.

SABRE counts swaps. But a swap next to a block on the same pair merges into it, and then adds one
gate instead of three, or none, or even saves one. This search prices that in.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import rustworkx as rx

from qnnc.targets.losses import losses
from qnnc.targets.target import Target

NARROWEST, WIDEST, EFFORT = 96, 512, 24_000
"""The beam holds EFFORT / blocks states, within these limits."""
LOOKAHEAD = 32
_STAY = -1


class Task(NamedTuple):
    """A block on the wires a and b, and its cost without and with a swap."""

    a: int
    b: int
    plain: int
    swapped: int


class Step(NamedTuple):
    """A swap of two physical qubits, or else the next block of the wires that are on them."""

    p: int
    q: int
    is_swap: bool


class Route(NamedTuple):
    start: dict[int, int]
    steps: list[Step]


def searched_routes(
    tasks: Sequence[Task], starts: Sequence[dict[int, int]], target: Target, swap_cost: int, passes: int
) -> list[Route]:
    """One route a forward pass. Between them a backward pass finds better starts, as in SABRE."""
    qubits, wires = losses(target).qubits, sorted(starts[0])
    column, place = ({label: k for k, label in enumerate(labels)} for labels in (wires, qubits))
    tasks = [Task(column[a], column[b], *costs) for a, b, *costs in tasks]
    places, routes = np.array([[place[start[wire]] for wire in wires] for start in starts]), []
    for k in range(2 * passes - 1):
        beam = _Beam(places, tasks[:: -1 if k % 2 else 1], target, swap_cost)
        if k % 2 == 0:
            first, steps = beam.best()
            start = {wire: qubits[p] for wire, p in zip(wires, places[first], strict=True)}
            routes.append(Route(start, [Step(qubits[p], qubits[q], is_swap) for p, q, is_swap in steps]))
        places = beam.places
    return routes


class _Beam:
    """Takes the tasks in order. A state is a row of `places`: where each wire is, with the cost so far."""

    def __init__(self, places: np.ndarray, tasks: Sequence[Task], target: Target, swap_cost: int) -> None:
        self.places, self.costs = places, np.zeros(len(places))
        self.distance, self.neighbours = _distances(target), losses(target).neighbours
        self.pairs = np.array([task[:2] for task in tasks])
        self.history: list[tuple[np.ndarray, np.ndarray, np.ndarray | None]] = []
        self.capacity, width = max(NARROWEST, min(WIDEST, EFFORT // len(tasks))), places.shape[1]
        self.salt = np.random.default_rng(0).integers(2**62, size=width)
        self.weights = 0.5 * swap_cost * (1 - 1 / (width / 2 + 2)) ** np.arange(LOOKAHEAD)
        for k, task in enumerate(tasks):
            while self._approach(k, swap_cost):
                pass
            self._apply(k, task)

    def best(self) -> tuple[int, list[Step]]:
        """Which start the cheapest state came from, and its steps."""
        state, steps = int(np.argmin(self.costs)), []
        for parents, swaps, blocks in reversed(self.history):
            if swaps[state, 0] != _STAY:
                steps.append(Step(*swaps[state], is_swap=True))  # type: ignore[misc]
            state = parents[state]
            if blocks is not None:
                steps.append(Step(*blocks[state], is_swap=False))  # type: ignore[misc]
        return state, steps[::-1]

    def _approach(self, k: int, swap_cost: int) -> bool:
        """Where task k's wires are apart, tries each swap that brings them closer."""
        ends = self.places[:, self.pairs[k]]
        gaps = self.distance[ends[:, 0], ends[:, 1]]
        near = np.flatnonzero(gaps == 1)
        if len(near) == len(gaps):
            return False
        options = self.neighbours[ends]
        closer = self.distance[options, ends[:, ::-1, None]] == np.maximum(gaps - 1, 0.5)[:, None, None]
        state, end, option = np.nonzero(closer)
        swaps = np.column_stack([ends[state, end], options[state, end, option]])
        owed = np.concatenate([np.zeros(len(near)), gaps[state] - 2]) * swap_cost
        self._advance(k, near, 0, state, swaps, swap_cost, owed, None)
        return True

    def _apply(self, k: int, task: Task) -> None:
        ends, every = self.places[:, self.pairs[k]], np.arange(len(self.places))
        self._advance(k, every, task.plain, every, ends, task.swapped, 0.0, ends)

    def _advance(
        self,
        k: int,
        staying: np.ndarray,
        stay_cost: int,
        moving: np.ndarray,
        swaps: np.ndarray,
        move_cost: int,
        owed: np.ndarray | float,
        blocks: np.ndarray | None,
    ) -> None:
        """Keeps the most promising distinct children: states as they are, and states after a swap."""
        parents = np.concatenate([staying, moving])
        swaps = np.concatenate([np.full((len(staying), 2), _STAY), swaps])
        costs = np.concatenate([self.costs[staying] + stay_cost, self.costs[moving] + move_cost])
        places, p, q = self.places[parents], swaps[:, :1], swaps[:, 1:]
        places = np.where(places == p, q, np.where(places == q, p, places))
        ahead = self.pairs[k + 1 : k + 1 + LOOKAHEAD]
        gaps = self.distance[places[:, ahead[:, 0]], places[:, ahead[:, 1]]]
        order = np.argsort(costs + owed + gaps @ self.weights[: len(ahead)], kind="stable")
        kept = order[np.sort(np.unique((places @ self.salt)[order], return_index=True)[1])[: self.capacity]]
        self.places, self.costs = places[kept], costs[kept]
        self.history.append((parents[kept], swaps[kept], blocks))


@lru_cache(maxsize=16)
def _distances(target: Target) -> np.ndarray:
    adjacent = np.isfinite(losses(target).coupler).astype(float)
    return rx.distance_matrix(rx.PyGraph.from_adjacency_matrix(adjacent), null_value=np.inf)
