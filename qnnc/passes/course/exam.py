"""Marks models on rows that no fit saw.

Each held-out row comes with jittered copies. They smooth its mark, but the real row stays the unit of
evidence: standard errors are taken over real rows.
"""

from __future__ import annotations

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import softmax, stdtrit

from qnnc.fitting.noise import shot_variances
from qnnc.model import Dataset, Model
from qnnc.model.angles import is_symbolic
from qnnc.model.gates import QUARTER, elementary
from qnnc.passes.course.syllabus import Syllabus
from qnnc.passes.job import Job

CONFIDENCE = 0.9
FEW_ROWS = 10
_ROWS, _DRAWS = 3000, 6
_OPTIMISM = 0.45  # accuracy that training adds on its own rows, for each parameter a row


class Shortfall(NamedTuple):
    """How far a model falls behind the teacher, in the tolerance's unit, and the one-sided bound."""

    estimate: float
    bound: float


class Exam:
    """`features` holds the real rows first, then each round of copies."""

    def __init__(self, job: Job, syllabus: Syllabus) -> None:
        assert job.data is not None and job.held_out is not None
        self.syllabus, self.keep, self.shots = syllabus, job.keep, job.options.shots
        self._training_rows = None if job.validated else len(job.data) + len(job.held_out)
        rows = min(_ROWS, syllabus.row_limit)
        self.real, width = job.held_out[:rows], syllabus.width / 2
        rng = np.random.default_rng([job.options.seed, 2])
        if len(self.real) < FEW_ROWS:
            self.real, width = self._padded(), syllabus.width
        groups = self._groups(self.real.features)
        rounds = range(rows // len(self.real) - 1)
        copies = (syllabus.jitter.around(self.real.features, groups, width, rng) for _ in rounds)
        self.features = np.concatenate([self.real.features, *copies])
        self.teacher_outputs = syllabus.teacher_outputs(self.features)
        self.taught = syllabus.scores(job.teacher, self.teacher_outputs)

    def merits(self, model: Model, outputs: np.ndarray, *, shot_noise: bool) -> np.ndarray:
        """For each real row: the expected accuracy or agreement, or minus the squared error.

        Accuracy is taken against the coach, which is smoother than the labels and leaves them unused.
        """
        reference = self._reference
        spread = np.sqrt(shot_variances(model.observables, self.shots)) * shot_noise
        noise = np.random.default_rng(0).standard_normal((_DRAWS // 2, *outputs.shape)) * spread
        scores = self.syllabus.scores(model, outputs + np.concatenate([noise, -noise]))
        if not self.syllabus.classifies:
            return -self._by_row(((scores - reference) ** 2).mean((0, 2)))
        chances = softmax(reference, axis=1) if self.keep == "accuracy" else _one_hot(reference)
        return self._by_row(chances[np.arange(len(chances)), scores.argmax(-1)].mean(0))

    def shortfall(self, scores: np.ndarray) -> Shortfall:
        """Of a model with these noiseless scores on `features`."""
        if self.keep == "accuracy":
            losses = self._errors(scores) - self._errors(self.taught) - self.allowance
            return _bounded(losses)
        if self.syllabus.classifies:
            return _bounded(self._by_row(scores.argmax(1) != self.taught.argmax(1)))
        squares = (scores - self.taught) ** 2
        # The promise is about the real rows, so the copies may raise this bound but not lower it.
        found = [
            _bounded(rows)
            for column in squares.T
            for rows in (self._by_row(column), column[: len(self.real)])
        ]
        return Shortfall(*np.sqrt(np.max(found, axis=0)).tolist())

    @cached_property
    def _reference(self) -> np.ndarray:
        return self.syllabus.reference(self.features, self.taught)

    @cached_property
    def allowance(self) -> float:
        """How much better the teacher looks for having been trained on these rows.

        It is what its parameters could have memorised, but at most its lead over the coach's kernel,
        to which the rows are new.
        """
        if self._training_rows is None or self.syllabus.coach is None:
            return 0.0
        error, load = (
            self._errors(self.taught).mean(),
            _parameter_count(self.syllabus.teacher) / self._training_rows,
        )
        lead = self._errors(self.syllabus.coach.kernel(self.features)).mean() - error
        return float(np.clip(lead, 0, _OPTIMISM * load if self.syllabus.classifies else 2 * load * error))

    def _errors(self, scores: np.ndarray) -> np.ndarray:
        assert self.real.labels is not None
        if self.syllabus.classifies:
            return (scores.argmax(1).reshape(-1, len(self.real)) != self.real.labels).mean(0)
        return (scores[: len(self.real), 0] - self.real.labels) ** 2  # a copy's true value is unknown

    def _by_row(self, values: np.ndarray) -> np.ndarray:
        return values.reshape(-1, len(self.real)).mean(0)

    def _groups(self, features: np.ndarray) -> np.ndarray:
        """Each row's class by the reference, or any other if no fitted row has that one."""
        groups = self.syllabus.groups_of(
            self.syllabus.reference(features, self.syllabus.teacher_scores(features))
        )
        return np.where(np.isin(groups, self.syllabus.groups), groups, self.syllabus.groups[0])

    def _padded(self) -> Dataset:
        """Too few rows say nothing alone, so the fitted rows and wider copies of them stand in."""
        held, fitted = self.real, self.syllabus.real
        features = np.concatenate([held.features, fitted.features])
        if held.labels is None or fitted.labels is None:
            return Dataset(features)
        return Dataset(features, np.concatenate([held.labels, fitted.labels]))


def standard_error(values: np.ndarray) -> float:
    return float(values.std(ddof=1) / math.sqrt(len(values))) if len(values) > 1 else 0.0


def _bounded(values: np.ndarray) -> Shortfall:
    mean = float(values.mean())
    return Shortfall(
        mean, mean + float(stdtrit(max(len(values) - 1, 1), CONFIDENCE)) * standard_error(values)
    )


def _one_hot(scores: np.ndarray) -> np.ndarray:
    return np.eye(scores.shape[1])[scores.argmax(1)]


def _parameter_count(model: Model) -> int:
    """Distinct trained angles, and the head."""
    angles = (angle for gate in elementary(model.gates) for angle in gate.angles if not is_symbolic(angle))
    trained = {round(abs(angle), 9) for angle in angles if abs(math.remainder(angle, QUARTER)) > 1e-9}
    return len(trained) + (model.head.weights.size + model.head.bias.size if model.head else 0)
