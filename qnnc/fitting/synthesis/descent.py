"""One seeded search for ever shorter circuits."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from qnnc.engine.synthesis.moves import Space
from qnnc.engine.synthesis.rows import COLUMNS, FINAL, FIRST, HEADER, INITIAL, LINK, SECOND, Y, Z
from qnnc.engine.synthesis.walk import EXACT, walk
from qnnc.fitting.synthesis.demand import Demand
from qnnc.fitting.synthesis.tables import link_of, to_table

GROWTH_SHARE = 0.25
SPARE_LINKS = 8
OVERDRAFT = 1_500_000
"""Removals that succeed go on beyond the effort, by at most this much."""
HEAT = 3.0
"""Over the number of links: the share by which annealing lets the loss rise."""


class Aim(NamedTuple):
    """Effort goes into the fewest links within the loss `goal`, but no fewer than `links`.

    Below that, links are removed quickly for as long as the loss stays within `limit`.
    """

    goal: float
    links: int = 0
    limit: float = 0.0


class Rung(NamedTuple):
    loss: float
    table: np.ndarray
    real: bool


Ladder = dict[int, Rung]
"""The best circuit known for each number of links."""


def foothold(ladder: Ladder, aim: Aim) -> int | None:
    """The fewest links that meet the goal."""
    goals = {links: max(aim.goal * (links >= aim.links), EXACT) for links in ladder}
    return min((links for links, goal in goals.items() if ladder[links].loss <= goal), default=None)


class Descent:
    """Extends a ladder with real circuits (Y rotations only), or with general ones."""

    def __init__(
        self, demand: Demand, aim: Aim, ladder: Ladder, *, real: bool, seed: tuple[int, ...]
    ) -> None:
        self.demand, self.aim, self.real = demand, aim._replace(goal=max(aim.goal, EXACT)), real
        self.generic = demand.generic_links(real)
        self.most = self.generic + self.generic // 4 + SPARE_LINKS
        known = foothold(ladder, aim)
        self.is_long = known is None or 3 * known > 2 * self.generic
        self.most = self.most if self.is_long else min(self.most, max(ladder) + 1)
        self.ladder = {links: rung for links, rung in ladder.items() if rung.real or not real}
        self.random, self.spent = np.random.default_rng(seed), 0.0
        loose = np.zeros((2, demand.width), np.int64)
        loose[INITIAL, list(demand.freedom.inputs)] = loose[FINAL, list(demand.freedom.outputs)] = 1
        edges = np.sort(np.array(demand.edges, dtype=np.int64), axis=1)
        state = self.random.integers(1 << 63, size=1, dtype=np.uint64)
        self.space = Space(edges, link_of(demand.entangler), loose, state)
        self.problem = demand.problem(real=real, links=self.most + 1, dtype=np.float32)

    def run(self, effort: float, *, explore: bool) -> Ladder:
        """`explore` also looks for other starts, and fills in the rungs below the goal."""
        if explore and self.aim.goal < 1:
            self._grow(GROWTH_SHARE * effort)
        if explore and self.is_long and self._foothold() > self.generic + 2:
            self._start_generic(effort + OVERDRAFT)
        self._descend(effort)
        links = min(self._foothold(), self.most + 1)
        while explore and 0 < links <= self.most and self.spent < effort + OVERDRAFT:
            if self._loss(links - 1) == math.inf or links < self._foothold():
                self._remove(links)
            links = links - 1 if self._loss(links - 1) <= self.aim.limit else 0
        return self.ladder

    def _descend(self, effort: float) -> None:
        """Removes a link, and anneals only where that alone misses the goal."""
        while self.aim.links < (links := self._foothold()) <= self.most:
            self._remove(links)
            if self._foothold() == links:
                self._anneal(links - 1, effort - self.spent, self.aim.goal)
            if self._foothold() == links or self.spent > effort + OVERDRAFT:
                return
        if 0 < links == self.aim.links <= self.most:
            self._anneal(links, effort - self.spent, EXACT)

    def _grow(self, effort: float) -> None:
        """Climbs from no links, which finds short circuits that the known ones do not hint at."""
        rung = self._walk(self._random_table(0), 0, 0, min(effort / 20, 200), self.aim.goal)
        for links in range(1, min(self._foothold(), self.generic)):
            if self.spent >= effort or rung.loss <= self.aim.goal:
                break
            rung = self._walk(rung.table, links, 1, effort * links / 100, self.aim.goal)

    def _start_generic(self, effort: float) -> None:
        """Nearly any circuit with enough angles fits, so random ones replace a long circuit at once."""
        first = min(self.generic, self.aim.links) if self.aim.goal >= 1 else self.generic
        for links in range(first, min(self._foothold(), self.most + 1), 1 + self.generic // 100):
            for _ in range(2):
                self._walk(self._random_table(links), links, 0, 0, 0)
                if self._foothold() <= links:
                    return
            if self.spent > effort:
                return

    def _remove(self, links: int) -> None:
        """Twin links often go together where neither can go alone."""
        table = self.ladder[links].table
        if self._walk(table, links - 1, -1, 0, 0).loss > EXACT and links >= 2:
            self._walk(table, links - 2, -2, 0, 0)

    def _anneal(self, links: int, effort: float, goal: float) -> None:
        # Even with the effort spent, a few dozen moves are worth their cost in a small circuit.
        self._walk(self.ladder[links].table, links, 0, min(max(effort, 500), 20_000 * 3**links), goal)

    def _walk(self, table: np.ndarray, links: int, change: int, effort: float, goal: float) -> Rung:
        heat = HEAT / (links + 4) * (1 if self.real else 0.5)
        table, loss, spent = walk(self.problem, self.space, table, change, float(effort), float(goal), heat)
        self.spent += spent
        rung = Rung(loss, table, self.real)
        if loss < self._loss(links):
            self.ladder[links] = rung
        return rung

    def _random_table(self, links: int) -> np.ndarray:
        """Links that take the edges in turn, with every qubit left in place."""
        rows = np.zeros((links + self.demand.width, COLUMNS))
        rows[:links, [FIRST, SECOND]] = np.resize(self.random.permutation(self.space.edges), (links, 2))
        rows[:links, LINK] = self.space.link
        rows[links:, FIRST] = np.arange(self.demand.width)
        rows[links:, SECOND] = np.roll(rows[links:, FIRST], 1)
        rows[:, Y : Z + 2] = self.random.uniform(-math.pi, math.pi, (len(rows), 4))
        return np.vstack([to_table([], self.demand.width)[:HEADER], rows])

    def _foothold(self) -> int:
        links = foothold(self.ladder, self.aim)
        return self.most + 1 if links is None else links

    def _loss(self, links: int) -> float:
        return self.ladder[links].loss if links in self.ladder else math.inf
