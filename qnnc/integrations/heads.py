"""The head as the plain arrays of a Torch `Linear` or a Keras `Dense` layer."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from qnnc.errors import InputError
from qnnc.formats.documents import to_numpy
from qnnc.integrations.models import model_of
from qnnc.model import Head


def head_from_arrays(
    weights: Any, bias: Any = None, *, framework: str, classes: Sequence | None = None
) -> Head:
    """`framework` is "torch" or "keras". It has no default, as a square matrix hides the difference."""
    matrix = _oriented(np.atleast_2d(as_array(weights)), framework)
    offsets = np.zeros(len(matrix)) if bias is None else np.atleast_1d(as_array(bias))
    return Head(matrix, offsets, None if classes is None else tuple(np.asarray(classes).tolist()))


def head_to_arrays(result: Any, *, framework: str) -> tuple[np.ndarray, np.ndarray]:
    """(weights, bias) of a Head or a result's head, shaped for "torch" or "keras"."""
    head = result if isinstance(result, Head) else model_of(result).head
    if head is None:
        raise InputError("the model has no head; give it one with head= when you compress it")
    return _oriented(head.weights, framework).copy(), head.bias.copy()


def as_array(tensor: Any) -> np.ndarray:
    """A plain array of floats, also from a Torch tensor that records gradients."""
    try:
        return np.array(to_numpy(tensor), dtype=float)
    except (TypeError, ValueError):
        raise InputError(
            f"a {type(tensor).__name__} is no array of numbers; give the weights' values"
        ) from None


def _oriented(matrix: np.ndarray, framework: str) -> np.ndarray:
    if framework not in ("torch", "keras"):
        raise InputError(
            f"the framework {framework!r} is unknown; give 'torch' for one row of weights a class, "
            "or 'keras' for one column"
        )
    return matrix.T if framework == "keras" else matrix
