"""Adam (Kingma and Ba, arXiv:1412.6980) on mini-batches, an epoch at a time without the GIL."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from qnnc.engine.jit import kernel
from qnnc.engine.objective import evaluate
from qnnc.engine.program import Program
from qnnc.engine.simd import lane_count
from qnnc.engine.supervised import Supervised
from qnnc.errors import InputError
from qnnc.fitting.examples import Examples

_BETA1, _BETA2, _EPSILON = 0.9, 0.999, 1e-7


@dataclass(frozen=True, kw_only=True)
class Adam:
    """The defaults are the distillation paper's. It gives no batch size, so that one is Keras's."""

    epochs: int = 10
    rate: float = 0.2
    batch: int = 32
    shuffle: bool = True

    def __post_init__(self) -> None:
        if self.epochs < 1 or self.batch < 1 or not 0 < self.rate < math.inf:
            raise InputError(
                f"cannot train for {self.epochs} epochs in batches of {self.batch} at the rate {self.rate}; "
                "give a positive number for each"
            )

    def descend(
        self,
        program: Program,
        table: tuple[np.ndarray, np.ndarray],
        theta: np.ndarray,
        *,
        softmax: bool,
        reach: np.ndarray,
        rng: np.random.Generator,
    ) -> Iterator[float]:
        """Improves `theta` in place on (values, targets), and yields each epoch's mean loss over batches."""
        values, targets = table
        places, shares, blocks = _layout(len(values), min(self.batch, len(values)))
        moments, order = np.zeros((2, len(theta))), np.arange(len(values))
        for epoch in range(self.epochs):
            if self.shuffle or not epoch:
                rows = (rng.permutation(order) if self.shuffle else order)[places]
                examples = Examples.of(values[rows], targets[rows], softmax=softmax, weights=shares)
                problem = examples.problem(program)
            yield _epoch(problem, blocks, epoch, theta, moments, self.rate * reach)


def _layout(rows: int, batch: int) -> tuple[np.ndarray, np.ndarray, int]:
    """The row and the weight in each lane, when every batch is padded to whole blocks, and how many."""
    lanes = lane_count(np.float32)
    blocks, slots = -(-batch // lanes), np.arange(-(-batch // lanes) * lanes)
    places = np.arange(0, rows, batch)[:, None] + slots
    used = (slots < batch) & (places < rows)
    return np.where(used, places, 0).ravel(), (used / used.sum(1, keepdims=True)).ravel(), blocks


@kernel
def _epoch(
    whole: Supervised, blocks: int, epoch: int, theta: np.ndarray, moments: np.ndarray, rates: np.ndarray
) -> float:
    batches, gradient, loss = len(whole.targets) // blocks, np.zeros(len(theta)), 0.0
    for batch in range(batches):
        start, end, step = batch * blocks, (batch + 1) * blocks, epoch * batches + batch + 1.0
        features, targets = whole.features[start:end], whole.targets[start:end]
        part = Supervised(whole.program, features, targets, whole.softmax, whole.variances, whole.scratch)
        loss += evaluate(part, theta, gradient)
        unbias = math.sqrt(1 - _BETA2**step) / (1 - _BETA1**step)
        for k in range(len(theta)):
            slope = gradient[k] * batches  # the rows' weights add up to 1 over the whole epoch
            moments[0, k] += (1 - _BETA1) * (slope - moments[0, k])
            moments[1, k] += (1 - _BETA2) * (slope * slope - moments[1, k])
            theta[k] -= rates[k] * unbias * moments[0, k] / (math.sqrt(moments[1, k]) + _EPSILON)
    return loss
