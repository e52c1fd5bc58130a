"""Rows of inputs, with or without labels."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Dataset:
    """`features[row, k]` is the model's input k.

    `labels` holds integers for a classifier (positions among the head's classes) and floats for a
    numeric target.
    """

    features: np.ndarray
    labels: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.features)

    def __getitem__(self, rows: np.ndarray | slice) -> Dataset:
        return Dataset(self.features[rows], None if self.labels is None else self.labels[rows])
