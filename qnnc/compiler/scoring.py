"""Scores and their intervals, from outputs on rows."""

import math

import numpy as np
from scipy.special import stdtrit

from qnnc.compiler.figures import Estimate, Scores
from qnnc.model import Dataset, Model

_Z = 1.645


def scores(
    model: Model, outputs: np.ndarray, rows: Dataset, teacher: Model, taught: np.ndarray, method: str
) -> Scores:
    """From outputs[draw, row, observable] and the noiseless teacher's `taught[row, observable]`."""
    found: dict[str, Estimate] = {}
    if model.head is not None and teacher.head is not None:
        answers, theirs = model.head.predict(outputs), teacher.head.predict(taught)
        if model.head.is_classifier:
            found["agreement"] = _share((answers == theirs).mean(0))
        else:
            found["rms_error"] = _root(_mean(((answers - theirs) ** 2).mean(0)))
        if rows.labels is not None and model.head.is_classifier:
            found["accuracy"] = _share((answers == rows.labels).mean(0))
        elif rows.labels is not None:
            found["squared_error"] = _mean(((answers - rows.labels) ** 2).mean(0))
    if model.observables == teacher.observables and model.head == teacher.head:
        squares = ((outputs - taught) ** 2).mean(0)
        found.setdefault("rms_error", _root(_mean(squares[:, squares.mean(0).argmax()])))
    return Scores(rows=len(rows), method=method, **found)


def _share(hits: np.ndarray) -> Estimate:
    """Wilson's interval, which stays honest near 0 and 1."""
    share, pull = float(hits.mean()), _Z**2 / len(hits)
    centre = (share + pull / 2) / (1 + pull)
    half = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return Estimate(value=share, low=max(centre - half, 0.0), high=min(centre + half, 1.0))


def _mean(values: np.ndarray) -> Estimate:
    mean, count = float(values.mean()), len(values)
    half = float(stdtrit(count - 1, 0.95) * values.std(ddof=1)) / math.sqrt(count) if count > 1 else 0.0
    return Estimate(value=mean, low=max(mean - half, 0.0), high=mean + half)


def _root(estimate: Estimate) -> Estimate:
    return Estimate(
        value=math.sqrt(estimate.value), low=math.sqrt(estimate.low), high=math.sqrt(estimate.high)
    )
