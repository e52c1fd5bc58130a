"""Several descents, in waves that share their best circuits, and the circuits that come of them."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from qnnc.engine.synthesis.bfgs import polish
from qnnc.engine.synthesis.rows import FINAL, HEADER, INITIAL, Z
from qnnc.engine.synthesis.walk import EXACT
from qnnc.fitting.synthesis.demand import Demand, Errors
from qnnc.fitting.synthesis.descent import Aim, Descent, Ladder, Rung, foothold
from qnnc.fitting.synthesis.tables import link_count, link_of, link_price, native_count, to_gates, to_table
from qnnc.model import Gate

WAVE_EFFORT = 400_000
"""The most that one task may spend, so that a time limit is noticed soon."""
WAVE_TASKS = 2
ROUNDING = 1e-20
"""Polishing stops at this distance."""


@dataclass(frozen=True)
class Synthesis:
    """Gates that take qubit k from the wire initial[k] to final[k], with `count` native entanglers."""

    gates: list[Gate]
    initial: tuple[int, ...]
    final: tuple[int, ...]
    count: int
    errors: Errors


def search(
    demand: Demand,
    aim: Aim,
    *,
    known: Sequence[Gate] | None = None,
    effort: float,
    seed: int = 0,
    run: Callable[..., Iterable[Any]] = map,
    expired: Callable[[], bool] = bool,
) -> list[Synthesis]:
    """Circuits with ever more gates and ever less error, all shorter than the known one.

    Args:
        known: a circuit on the demand's edges that meets it exactly.
        effort: about as many microseconds of one core. A search that sees no hope stops sooner.
        run: maps a function over tasks, in order. The result does not depend on how.
    """
    ladder: Ladder = {}
    if known is not None:
        table = to_table(known, demand.width, link_of(demand.entangler))
        ladder[link_count(table)] = Rung(0.0, table, not table[HEADER:, Z:].any())
    waves = math.ceil(effort / (WAVE_TASKS * WAVE_EFFORT))
    kinds = [True, False] if demand.is_real else [False] * (WAVE_TASKS if effort > WAVE_EFFORT else 1)
    for wave in range(waves):
        task = partial(_descend, demand, aim, ladder, effort / waves / len(kinds), wave == 0)
        before = foothold(ladder, aim)
        for found in list(run(task, [(real, (seed, wave, k)) for k, real in enumerate(kinds)])):
            ladder = ladder | {k: r for k, r in found.items() if k not in ladder or r.loss < ladder[k].loss}
        links = foothold(ladder, aim)
        if expired() or links is None or links == 0 or (wave and links == before and _is_stuck(ladder, aim)):
            break
        kinds = [ladder[links].real and demand.is_real] * WAVE_TASKS
    ceiling = math.inf if known is None else native_count(known, demand.entangler)
    return _finished(demand, aim, ladder, ceiling)


def _descend(
    demand: Demand, aim: Aim, ladder: Ladder, effort: float, explore: bool, task: tuple[bool, tuple[int, ...]]
) -> Ladder:
    real, seed = task
    return Descent(demand, aim, ladder, real=real, seed=seed).run(effort, explore=explore)


def _is_stuck(ladder: Ladder, aim: Aim) -> bool:
    """Whether every shorter circuit is so far from the goal that more annealing will not get there."""
    links = foothold(ladder, aim) or 0
    if aim.goal >= 1:
        return ladder[links].loss <= EXACT
    return all(rung.loss > 3 * max(aim.goal, EXACT) for fewer, rung in ladder.items() if fewer < links)


def _finished(demand: Demand, aim: Aim, ladder: Ladder, ceiling: float) -> list[Synthesis]:
    """The useful rungs, fitted to the last digit and measured."""
    price, found = link_price(demand.entangler), []
    least = max(aim.goal, aim.limit, EXACT)
    for links, rung in sorted(ladder.items()):
        if links * price >= ceiling or least <= 100 * ROUNDING:
            break
        if rung.loss > least + 100 * EXACT or links > 2 * demand.generic_links(False) + 8:
            continue
        problem = demand.problem(real=False, links=links, dtype=np.float64)
        table = polish(problem, rung.table, 3000 if rung.loss < 1e-6 else 60, ROUNDING)[0]
        errors = demand.errors(table)
        initial, final = (tuple(map(int, table[end, : demand.width])) for end in (INITIAL, FINAL))
        found.append(Synthesis(list(to_gates(table)), initial, final, link_count(table) * price, errors))
        least = errors.distance
    return found
