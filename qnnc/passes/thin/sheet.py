"""The rows on which a thinned circuit must follow the teacher, and how its errors count."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from qnnc.passes.course import Syllabus
from qnnc.passes.distil.lesson import class_contrasts


class Sheet(NamedTuple):
    """Errors are squared differences in contrasts of the scores.

    Attributes:
        contrasts: [contrast, score]: each score alone or, for a classifier, each pair's difference.
        wanted: the teacher's [row, contrast].
        weights: [row, contrast]. A classifier's count near its class boundaries.
    """

    features: np.ndarray
    contrasts: np.ndarray
    wanted: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, syllabus: Syllabus, rows: int) -> Sheet:
        """Even rows are for fitting, and odd ones show what a fit is worth."""
        drill = syllabus.drill(2 * rows)
        scores = syllabus.teacher_scores(drill.features) * syllabus.sharpness
        contrasts, weights = np.eye(scores.shape[1]), np.ones(scores.shape)
        if syllabus.classifies:
            # Softened, since a large change can also turn a row of which the teacher is sure.
            contrasts, weights = class_contrasts(scores * 0.7)
        weights = weights * (2 * drill.weights / drill.weights.sum())[:, None]
        return cls(drill.features, contrasts, scores @ contrasts.T, weights)

    def misses(self, outputs: np.ndarray, head: np.ndarray, rows: slice) -> np.ndarray:
        """Weighted [row, contrast], so that the squares of a column add up to its error."""
        mixed = self.contrasts @ head
        return (outputs @ mixed[:, :-1].T + mixed[:, -1] - self.wanted[rows]) * np.sqrt(self.weights[rows])


FITTED, CHECKED = slice(0, None, 2), slice(1, None, 2)
