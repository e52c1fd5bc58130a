"""Removes one-qubit pulses that the pick does not need.

A general one-qubit gate takes two pulses, but only one if its tilt is a quarter or half turn, and
none without a tilt. So tilts are rounded, nearest first, and the other angles refitted to make up.
"""

import math
from collections.abc import Sequence

from qnnc.model.gates import QUARTER
from qnnc.passes.choice import choose
from qnnc.passes.course.workshop import Workshop
from qnnc.passes.job import Candidate, Job
from qnnc.passes.lower import lower

_TRIAL_STEPS = 30


def pulses(
    job: Job, candidates: Sequence[Candidate], *, price: float = 5e-4, seconds: float = 0.4
) -> list[Candidate]:
    """Replaces the pick by a version with fewer pulses, unless that breaks its promise.

    Args:
        price: the share of the loss that rounding one tilt may add.
        seconds: nominal core-seconds.
    """
    pick = None if job.certified or job.clock.expired() else choose(job, candidates)
    if pick is None or not pick.fitted:
        return list(candidates)
    job.clock.report("Removing pulses", 0.0)
    workshop = Workshop(job, pick.model, noisy=False, seconds=seconds)
    if workshop.steps < 3 * _TRIAL_STEPS:
        return list(candidates)
    fit = workshop.fit(workshop.start, _TRIAL_STEPS)
    waiting, rounded, steps = list(workshop.tunable.tilts), list[int](), workshop.steps
    while waiting and steps > 0:
        tilt = min(waiting, key=lambda k: abs(math.remainder(fit.theta[k], QUARTER)))
        waiting.remove(tilt)
        theta = fit.theta.copy()
        theta[tilt] = round(theta[tilt] / QUARTER) * QUARTER
        trial = workshop.fit(theta, _TRIAL_STEPS, [*rounded, tilt], goal=fit.loss)
        steps -= trial.evaluations
        if trial.loss <= fit.loss * (1 + price):
            fit, rounded = trial, [*rounded, tilt]
    lean = Candidate(
        lower(workshop.model(fit.theta), job.target, keep_unitary=False), pick.origin, fitted=True
    )
    if not rounded or choose(job, [lean]) is None:
        return list(candidates)
    size = pick.model.two_qubit_count
    return [*(c for c in candidates if c.model.two_qubit_count != size or not c.fitted), lean]
