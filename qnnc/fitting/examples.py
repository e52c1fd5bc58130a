"""Rows and what a model should score on them, laid out once for many fits."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from qnnc.engine.program import Program
from qnnc.engine.simd import to_blocks
from qnnc.engine.supervised import Supervised, spare_registers
from qnnc.model import Head

_NO_SHOT_NOISE = np.zeros(0)


@dataclass(frozen=True, eq=False)
class Examples:
    features: np.ndarray
    targets: np.ndarray
    softmax: bool
    rows: int

    @classmethod
    def of(
        cls,
        values: np.ndarray,
        targets: np.ndarray,
        *,
        softmax: bool,
        weights: np.ndarray | None = None,
        dtype: Any = np.float32,
    ) -> Examples:
        """values[row, column] for the angles, and targets[row, score]: probabilities under `softmax`."""
        weights = np.ones(len(values)) if weights is None else weights
        table = np.column_stack([targets, weights / weights.sum()])
        return cls(to_blocks(values, dtype), to_blocks(table, dtype), softmax, len(values))

    def problem(self, program: Program, variances: np.ndarray = _NO_SHOT_NOISE) -> Supervised:
        """The mean loss of a program whose parameters start with its head (see `head_parameters`)."""
        spare = spare_registers(program.outputs, self.targets.shape[1] - 1)
        scratch = program.memory(self.features.dtype, spare)
        return Supervised(program, self.features, self.targets, self.softmax, variances, scratch)


def head_parameters(head: Head) -> np.ndarray:
    return np.column_stack([head.weights, head.bias]).ravel()
