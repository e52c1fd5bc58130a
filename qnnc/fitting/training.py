"""Training a template's weights, and its head, on rows of data."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from qnnc.ansatz import Template
from qnnc.engine.program import Program
from qnnc.fitting import simulate
from qnnc.fitting.adam import Adam
from qnnc.fitting.examples import Examples, head_parameters
from qnnc.fitting.optimise import minimise
from qnnc.fitting.translate import translate
from qnnc.model import Head

_HEAD_DECAY = 1e-4  # a large head would amplify the device's noise


class TrainingSet(NamedTuple):
    """targets[row, k] for each row of features: class probabilities under `softmax`, else scores."""

    features: np.ndarray
    targets: np.ndarray
    softmax: bool = False


class Trained(NamedTuple):
    """`losses` has an entry for each epoch."""

    weights: np.ndarray
    head: Head
    losses: list[float]


@dataclass(frozen=True)
class FullBatch:
    """L-BFGS on all rows at once, as one epoch."""

    steps: int = 300


class Network:
    """A template, translated once for many fits."""

    def __init__(self, template: Template) -> None:
        self.template = template
        self.circuit, self.readout, self.columns = translate(template.model, template.positions)

    def outputs(self, weights: np.ndarray, features: np.ndarray) -> np.ndarray:
        return simulate.run(self._program(0, len(features)), weights, self.columns.values(features))

    def fit(
        self,
        training_set: TrainingSet,
        weights: np.ndarray,
        trainer: Adam | FullBatch,
        rng: np.random.Generator,
        *,
        head: Head | None = None,
        train_head: bool = False,
    ) -> Trained:
        """Without a head, the targets are for the outputs themselves."""
        head = head or Head(np.eye(self.readout.size), np.zeros(self.readout.size))
        two_sided = training_set.softmax and len(head.bias) == 1
        dense = np.outer((-0.5, 0.5) if two_sided else 1.0, head_parameters(head)).ravel()
        theta = np.concatenate([dense, weights])
        reach = np.concatenate([np.full(len(dense), float(train_head)), np.ones(len(weights))])
        losses = list(self._descend(training_set, theta, reach, trainer, rng))
        if train_head:
            rows = theta[: len(dense)].reshape(-1, self.readout.size + 1)
            rows = rows[1:] - rows[:1] if two_sided else rows
            head = Head(rows[:, :-1], rows[:, -1], head.classes)
        return Trained(theta[len(dense) :], head, losses)

    def _descend(
        self,
        training_set: TrainingSet,
        theta: np.ndarray,
        reach: np.ndarray,
        trainer: Adam | FullBatch,
        rng: np.random.Generator,
    ) -> Iterator[float]:
        table, softmax = (
            (self.columns.values(training_set.features), training_set.targets),
            training_set.softmax,
        )
        offset = len(theta) - len(self.template.weights)
        if isinstance(trainer, Adam):
            program = self._program(offset, trainer.batch)
            yield from trainer.descend(program, table, theta, softmax=softmax, reach=reach, rng=rng)
            return
        problem = Examples.of(*table, softmax=softmax).problem(
            self._program(offset, len(training_set.targets))
        )
        decay = _HEAD_DECAY * softmax * reach * (np.arange(len(theta)) < offset)
        found = minimise(problem, theta, steps=trainer.steps, reach=reach, decay=decay)
        theta[:] = found.theta
        yield found.loss

    def _program(self, offset: int, rows: int) -> Program:
        """The weights start at theta[offset]."""
        steps = self.circuit.steps.copy()
        steps[steps[:, 3] >= 0, 3] += offset
        return simulate.assemble(self.circuit._replace(steps=steps), self.readout, rows)


def probabilities(head: Head, outputs: np.ndarray) -> np.ndarray:
    """chances[row, class] of a classifier."""
    scores = head.scores(outputs)
    scores = np.hstack([-scores, scores]) / 2 if len(head.bias) == 1 else scores
    chances = np.exp(scores - scores.max(1, keepdims=True))
    return chances / chances.sum(1, keepdims=True)
