"""The default optimiser, for any of the engine's objectives."""

import math
from typing import Any, Literal, NamedTuple

import numpy as np

from qnnc.engine import lbfgs

StopReason = Literal["reached", "stalled", "exhausted"]
_REASONS: tuple[StopReason, ...] = ("reached", "stalled", "exhausted")


class Fit(NamedTuple):
    theta: np.ndarray
    loss: float
    evaluations: int
    reason: StopReason


def minimise(
    problem: Any,
    start: np.ndarray,
    *,
    steps: int,
    goal: float = -math.inf,
    stall: float = 1e-4,
    reach: np.ndarray | None = None,
    decay: np.ndarray | None = None,
) -> Fit:
    """L-BFGS from `start`. See `qnnc.engine.lbfgs.minimise` for the options."""
    theta = np.array(start, dtype=float)
    reach = np.ones(len(theta)) if reach is None else reach
    decay = np.zeros(len(theta)) if decay is None else decay
    loss, used, reason = lbfgs.minimise(problem, theta, reach, decay, int(steps), float(goal), float(stall))
    return Fit(theta, loss, used, _REASONS[reason])
