"""The teacher-student paper's ways to compare two models' predictions."""

import numpy as np

MAP_SIDE = 10
PICTURE_SIDE = 40
_EPSILON = 1e-4


def grid(low: np.ndarray, high: np.ndarray, side: int = MAP_SIDE) -> np.ndarray:
    """side² rows that span the first two inputs, the first running fastest. Others sit mid-range."""
    shares = np.full((side * side, max(2, len(low))), 0.5)
    shares[:, :2] = np.reshape(np.meshgrid(*2 * [np.linspace(0, 1, side)]), (2, -1)).T
    return low + shares[:, : len(low)] * (high - low)


def relative_entropy(teacher: np.ndarray, student: np.ndarray) -> float:
    """Between two prediction maps, made distributions as in the authors' code. The mean over any columns.

    It ignores an offset and nearly ignores scale, so zero does not mean equal predictions.
    """
    p, q = _distribution(teacher), _distribution(student)
    return float((p * np.log(p / q)).sum(0).mean())


def signs(values: np.ndarray) -> np.ndarray:
    return np.where(values >= 0, 1.0, -1.0)


def picture(values: np.ndarray) -> list[float]:
    """A map's first column, as it is stored for drawing."""
    return values[:, 0].round(3).tolist()


def _distribution(values: np.ndarray) -> np.ndarray:
    shifted = values - values.min(0) - _EPSILON
    return np.maximum(abs(shifted / shifted.sum(0)), 1e-300)
