"""The dense classical layer after the measurements."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from qnnc.errors import InputError


@dataclass(frozen=True, eq=False)
class Head:
    """scores = weights @ observables + bias.

    With several rows, the class is the largest score. One row is a numeric prediction, unless
    `classes` lists two labels: then a positive score means the second.
    """

    weights: np.ndarray
    bias: np.ndarray
    classes: tuple[str | int | float, ...] | None = None

    def __post_init__(self) -> None:
        for name in ("weights", "bias"):
            values = np.array(getattr(self, name), dtype=float)
            values.setflags(write=False)
            object.__setattr__(self, name, values)
        if self.weights.ndim != 2 or not self.weights.size or self.bias.shape != self.weights.shape[:1]:
            raise InputError(
                f"the head has weights of shape {self.weights.shape} and a bias of shape {self.bias.shape}; "
                "give one row of weights and one bias for each class"
            )
        if not (np.isfinite(self.weights).all() and np.isfinite(self.bias).all()):
            raise InputError("the head holds NaN or infinity; export it from a run that did not diverge")
        if self.classes is not None and not len(self.classes) == len(set(self.classes)) == self.class_count:
            raise InputError(
                f"the head lists the classes {list(self.classes)} but scores {self.class_count}; "
                "list each class once, in the order of the rows of weights"
            )

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Head)
            and np.array_equal(self.weights, other.weights)
            and np.array_equal(self.bias, other.bias)
            and self.classes == other.classes
        )

    def __hash__(self) -> int:
        return hash((self.weights.shape, self.classes))

    @property
    def is_classifier(self) -> bool:
        return len(self.bias) > 1 or self.classes is not None

    @property
    def class_count(self) -> int:
        return max(2, len(self.bias))

    @property
    def labels(self) -> tuple[str | int | float, ...]:
        """A classifier's classes as listed, or else 0, 1, ..."""
        return self.classes or tuple(range(self.class_count))

    def scores(self, outputs: np.ndarray) -> np.ndarray:
        return outputs @ self.weights.T + self.bias

    def predict(self, outputs: np.ndarray) -> np.ndarray:
        """Each row's position among the classes, or its numeric prediction."""
        scores = self.scores(outputs)
        if len(self.bias) > 1:
            return scores.argmax(-1)
        return (scores[..., 0] > 0).astype(int) if self.is_classifier else scores[..., 0]
