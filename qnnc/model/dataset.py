"""Rows of inputs, with or without labels."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Dataset:
    """`features[row, k]` is the model's input k.

    `labels` holds integers for a classifier (positions among the head's classes) and floats for a
    numeric target. `positions` is where each row stood, once some have been selected.
    """

    features: np.ndarray
    labels: np.ndarray | None = None
    positions: np.ndarray | None = None

    @property
    def numbers(self) -> np.ndarray:
        """Each row's place in the user's data, from 0."""
        return np.arange(len(self)) if self.positions is None else self.positions

    def __len__(self) -> int:
        return len(self.features)

    def __getitem__(self, rows: np.ndarray | slice) -> Dataset:
        return Dataset(
            self.features[rows], None if self.labels is None else self.labels[rows], self.numbers[rows]
        )
