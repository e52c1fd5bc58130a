"""Searches over angles from random starts: the engine's L-BFGS, and SciPy's methods on the same objective."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import optimize

from qnnc.engine.objective import evaluate
from qnnc.errors import InputError
from qnnc.fitting.optimise import Fit, minimise

EXACT = 1e-13


@dataclass(frozen=True)
class Optimiser:
    """The best of `starts` runs of a method in METHODS, each with a budget of `calls` evaluations."""

    method: str = "lbfgs"
    starts: int = 1
    calls: int = 1000

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise InputError(f"the optimiser {self.method!r} is unknown; choose one of {', '.join(METHODS)}")
        if min(self.starts, self.calls) < 1:
            raise InputError(f"cannot make {self.starts} starts of {self.calls} calls; give at least one")

    def run(
        self, problem: Any, size: int, rng: np.random.Generator, expired: Callable[[], bool] = lambda: False
    ) -> Fit:
        """The best point seen. Once `expired`, that is the best so far."""
        watched = _Watched(problem, size, expired)
        with suppress(_Expired):
            for _ in range(self.starts):
                if watched.loss > EXACT:
                    METHODS[self.method](watched, rng, self.calls)
        return Fit(
            watched.theta, watched.loss, watched.calls, "reached" if watched.loss <= EXACT else "stalled"
        )


class _Expired(Exception):
    pass


class _Watched:
    """An objective that remembers its best point."""

    def __init__(self, problem: Any, size: int, expired: Callable[[], bool]) -> None:
        self.problem, self.expired = problem, expired
        self.theta, self.loss, self.calls = np.zeros(size), math.inf, 0
        self.bounds, self.gradient = [(-math.pi, math.pi)] * size, np.zeros(size)

    def __call__(self, theta: np.ndarray) -> float:
        theta = np.array(theta)
        return self.note(theta, evaluate(self.problem, theta, self.gradient), 1)

    def with_gradient(self, theta: np.ndarray) -> tuple[float, np.ndarray]:
        return self(theta), self.gradient.copy()

    def start(self, rng: np.random.Generator) -> np.ndarray:
        return rng.uniform(-math.pi, math.pi, len(self.theta))

    def note(self, theta: np.ndarray, loss: float, calls: int) -> float:
        self.calls += calls
        if loss < self.loss:
            self.theta, self.loss = theta, loss
        if self.expired():
            raise _Expired
        return loss


def _lbfgs(objective: _Watched, rng: np.random.Generator, calls: int) -> None:
    objective.note(*minimise(objective.problem, objective.start(rng), steps=calls, goal=EXACT)[:3])


def _dual_annealing(objective: _Watched, rng: np.random.Generator, calls: int) -> None:
    """The distillation paper's call. Its local search takes finite differences, and may overrun `calls`."""
    optimize.dual_annealing(
        objective,
        objective.bounds,
        initial_temp=5230.0,
        restart_temp_ratio=2e-5,
        visit=2.62,
        accept=-5.0,
        maxfun=calls,
        seed=rng,
    )


def _bfgs(objective: _Watched, rng: np.random.Generator, calls: int) -> None:
    start, options = objective.start(rng), {"maxiter": calls, "gtol": 1e-7}
    optimize.minimize(objective.with_gradient, start, method="BFGS", jac=True, options=options)


def _nelder_mead(objective: _Watched, rng: np.random.Generator, calls: int) -> None:
    start = objective.start(rng)
    simplex = np.vstack([start, start + np.eye(len(start))])  # SciPy's own is too small for angles
    options = {"maxfev": calls, "adaptive": True, "initial_simplex": simplex}
    optimize.minimize(objective, start, method="Nelder-Mead", options=options)


def _differential_evolution(objective: _Watched, rng: np.random.Generator, calls: int) -> None:
    """Five members for each angle. SciPy polishes the best one at the end."""
    generations = max(1, calls // (5 * len(objective.bounds)) - 1)
    optimize.differential_evolution(objective, objective.bounds, popsize=5, maxiter=generations, seed=rng)


METHODS: dict[str, Callable[[_Watched, np.random.Generator, int], None]] = {
    "lbfgs": _lbfgs,
    "dual-annealing": _dual_annealing,
    "bfgs": _bfgs,
    "nelder-mead": _nelder_mead,
    "differential-evolution": _differential_evolution,
}
