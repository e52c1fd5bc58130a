"""Soft targets that know the labels: the teacher's scores stacked with kernel ridge regression.

A short circuit fitted to a few hundred labels overfits them. The coach is smoother than the labels and
often more accurate than the teacher, and it labels any number of synthetic rows. It is never emitted.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

_LANDMARKS = 300
_BANDWIDTHS = (0.5, 1.0, 2.0)  # in units of the square root of the number of features
_MOST_LOAD, _MOST_PULL = 0.2, 3.0  # the teacher may have had more rows than we are given
_RIDGES = 10.0 ** np.arange(-4, 1.1, 0.5)


@dataclass(frozen=True, eq=False)
class Kernel:
    """Gaussian kernel ridge regression on Nyström landmarks.

    Attributes:
        left_out: each training row's prediction by a fit without that row.
    """

    centre: np.ndarray
    scale: np.ndarray
    landmarks: np.ndarray
    weights: np.ndarray
    mean: np.ndarray
    left_out: np.ndarray

    @classmethod
    def fit(cls, features: np.ndarray, targets: np.ndarray) -> Kernel:
        """On shuffled rows, with the bandwidth and ridge of least leave-one-out error."""
        fits = (cls._fit(features, targets, bandwidth) for bandwidth in _BANDWIDTHS)
        return min(fits, key=lambda fit: np.sum((fit.left_out - targets) ** 2))

    @classmethod
    def _fit(cls, features: np.ndarray, targets: np.ndarray, bandwidth: float) -> Kernel:
        centre, mean, spread = features.mean(0), targets.mean(0), features.std(0)
        scale = np.where(spread > 0, spread, 1) * bandwidth * np.sqrt(features.shape[1])
        rows, wanted = (features - centre) / scale, targets - mean
        similar = _similarity(rows, rows[:_LANDMARKS])
        values, vectors = np.linalg.eigh(similar[:_LANDMARKS])
        useful = values > 1e-8 * values[-1]
        basis = vectors[:, useful] / np.sqrt(values[useful])
        design = similar @ basis
        values, vectors = np.linalg.eigh(design.T @ design)
        basis, design = basis @ vectors, design @ vectors

        def solve(ridge: float) -> tuple[np.ndarray, np.ndarray]:
            weights = design.T @ wanted / (values + ridge)[:, None]
            leverage = (design**2 @ (1 / (values + ridge)))[:, None]
            return weights, (design @ weights - leverage * wanted) / (1 - leverage)

        weights, left_out = min(map(solve, _RIDGES), key=lambda found: np.sum((found[1] - wanted) ** 2))
        return cls(centre, scale, rows[:_LANDMARKS], basis @ weights, mean, left_out + mean)

    def __call__(self, features: np.ndarray) -> np.ndarray:
        return _similarity((features - self.centre) / self.scale, self.landmarks) @ self.weights + self.mean


@dataclass(frozen=True, eq=False)
class Coach:
    """Its scores are shares[0] * the kernel's + shares[1] * the teacher's + bias."""

    kernel: Kernel
    shares: np.ndarray
    bias: np.ndarray

    @classmethod
    def fit(
        cls, features: np.ndarray, labels: np.ndarray, taught: np.ndarray, *, classifies: bool, load: float
    ) -> Coach:
        """From the teacher's scores on the rows. `load` is its number of parameters for each training row.

        Both voters are weighed by how they would do on new rows, so the teacher's scores are first
        moved back to where they would be had it not been trained on the row.
        """
        targets = np.eye(taught.shape[1])[labels] if classifies else labels[:, None]
        kernel, load = Kernel.fit(features, targets), min(load, _MOST_LOAD)
        left_out = (
            _left_out_logits(taught, targets, load)
            if classifies
            else targets + (taught - targets) / (1 - load)
        )
        stack = _stacked_logits if classifies else _stacked_values
        return cls(kernel, *stack(np.stack([kernel.left_out, left_out], axis=-1), targets))

    def __call__(self, features: np.ndarray, taught: np.ndarray) -> np.ndarray:
        return self.shares[0] * self.kernel(features) + self.shares[1] * taught + self.bias


def _similarity(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.exp(rows @ others.T - (rows**2).sum(1)[:, None] / 2 - (others**2).sum(1) / 2)


def _left_out_logits(logits: np.ndarray, targets: np.ndarray, load: float) -> np.ndarray:
    """Training pulls a row's logits along its residual, by `load` nats of loss on average (Akaike)."""
    (_, factor), bias = _stacked_logits(np.stack([0 * logits, logits], axis=-1), targets)
    residual = targets - softmax(factor * logits + bias, axis=1)
    # That estimate is for noisy labels. A teacher that never errs is taken at its word.
    load = min(load, 4 * np.mean(logits.argmax(1) != targets.argmax(1)))
    pull = min(load / max((residual**2).sum(1).mean(), 1e-12), _MOST_PULL)
    return logits - pull * residual / factor if factor > 0 else logits


def _stacked_logits(votes: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Logistic regression on votes[row, class, voter], with a Gaussian prior that favours the teacher."""
    units = 3 / (votes - votes.mean(1, keepdims=True)).std((0, 1)).clip(1e-9)
    prior = np.r_[0.0, 1.0, np.zeros(targets.shape[1])]
    firmness = np.r_[1.0, 0.03, np.ones(targets.shape[1])]

    def loss(theta: np.ndarray) -> tuple[float, np.ndarray]:
        chances = log_softmax(votes @ (theta[:2] * units) + theta[2:], axis=1)
        error, pull = np.exp(chances) - targets, (theta - prior) * firmness
        slopes = np.r_[np.einsum("rc,rcv->v", error, votes) * units, error.sum(0)]
        return pull @ (theta - prior) / 2 - np.sum(targets * chances), slopes + pull

    theta = minimize(loss, prior, jac=True, method="L-BFGS-B").x
    return theta[:2] * units, theta[2:]


def _stacked_values(votes: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The best mean of the two voters."""
    gap, miss = votes[..., 0] - votes[..., 1], targets - votes[..., 1]
    share = np.clip(np.sum(gap * miss) / max(np.sum(gap**2), 1e-300), 0, 1)
    return np.array([share, 1 - share]), np.zeros(1)
