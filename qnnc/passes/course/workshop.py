"""Fits of one native model's angles and head to the syllabus."""

from __future__ import annotations

import math

import numpy as np

from qnnc.engine.program import Program
from qnnc.fitting.noise import device_program, shot_variances
from qnnc.fitting.optimise import Fit, minimise
from qnnc.fitting.tunable import Tunable
from qnnc.model import Model
from qnnc.passes.course import course
from qnnc.passes.course.effort import row_seconds
from qnnc.passes.job import Job

_LEAST_STEPS = 25


def affordable_rows(program: Program, seconds: float) -> int:
    return int(np.clip(seconds / row_seconds(program), 64, 3072))


class Workshop:
    """`steps` is how many evaluations the nominal `seconds` pay for."""

    def __init__(self, job: Job, model: Model, *, noisy: bool, seconds: float) -> None:
        self._job, self._syllabus = job, course(job).syllabus
        table = self._table = self._syllabus.table(model)
        self.tunable = Tunable(
            model, self._syllabus.real.features, first=table.size, free_encoder=job.rescales_inputs
        )
        target = job.target if noisy else None
        program, columns = device_program(model, self.tunable.gates, target, 1024, self.tunable.symbols)
        drill = self._syllabus.drill(max(affordable_rows(program, seconds / _LEAST_STEPS), 512))
        self.steps = int(seconds / row_seconds(program) / len(drill.features))
        variances = (
            shot_variances(model.observables, job.options.shots) if job.seeks_best_on_device else np.zeros(0)
        )
        self._problem = drill.examples(columns.values(drill.features)).problem(program, variances)
        self.start = np.r_[table.ravel(), self.tunable.start]
        self._reach = np.r_[
            np.full(table.size, self._syllabus.head_reach * job.retrains_head), self.tunable.reach
        ]

    def fit(
        self, theta: np.ndarray, steps: int, frozen: list[int] | None = None, goal: float = -math.inf
    ) -> Fit:
        reach = self._reach.copy()
        reach[frozen or []] = 0
        return minimise(self._problem, theta, steps=steps, goal=goal, stall=2e-4, reach=reach)

    def model(self, theta: np.ndarray) -> Model:
        model, table = self.tunable.model, theta[: self._table.size].reshape(self._table.shape)
        head = self._syllabus.head(table) if self._job.retrains_head else model.head
        return model.with_gates(self.tunable.gates_at(theta), head=head, layout=None)
