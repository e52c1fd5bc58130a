"""From the means of Pauli products to a model's outputs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from qnnc.model import Model, Pauli
from qnnc.validation.parts import Plan


@dataclass(frozen=True, eq=False)
class Simulated:
    """A model's outputs, observables on the last axis.

    Attributes:
        method: how they were found, in words for the report.
        unchecked: the reason for each observable, by position, that could not be simulated. Its
            outputs are NaN.
    """

    outputs: np.ndarray
    method: str
    unchecked: Mapping[int, str] = field(default_factory=dict)

    @classmethod
    def of(cls, outputs: np.ndarray, methods: Sequence[str], reason: str) -> Simulated:
        """A result whose observables with any NaN are unchecked for `reason`."""
        missing = np.isnan(outputs).any(axis=tuple(range(outputs.ndim - 1)))
        method = ", ".join(dict.fromkeys(methods)) or "no simulation"
        return cls(outputs, method, dict.fromkeys(np.flatnonzero(missing).tolist(), reason))


def products_of(model: Model) -> list[Pauli]:
    """The distinct products in the model's observables, indexed by qubit rather than by classical bit."""
    terms = (product for observable in model.observables for _, product in observable.terms)
    return list(dict.fromkeys(_on_qubits(product, model) for product in terms))


def observable_values(model: Model, means: np.ndarray) -> np.ndarray:
    """outputs[..., observable] from means[..., k] of `products_of(model)`."""
    column = {product: k for k, product in enumerate(products_of(model))}
    outputs = np.zeros((*means.shape[:-1], len(model.observables)))
    for k, observable in enumerate(model.observables):
        for coefficient, product in observable.terms:
            outputs[..., k] += coefficient * means[..., column[_on_qubits(product, model)]]
    return outputs


def product_means(plan: Plan, found: Mapping[Pauli, np.ndarray], rows: int) -> np.ndarray:
    """means[row, product] from the factors that were simulated. The others give NaN."""
    means = np.ones((rows, len(plan.factors)))
    for k, factors in enumerate(plan.factors):
        for factor in factors:
            means[:, k] *= found.get(factor, np.nan)
    return means


def parities(probabilities: np.ndarray) -> np.ndarray:
    """The Walsh-Hadamard transform of the last axis: entry m is the mean of Z on the bits set in m."""
    values, size = np.array(probabilities, dtype=float, order="C"), probabilities.shape[-1]
    for bit in range(size.bit_length() - 1):
        pairs = values.reshape(-1, 2, 1 << bit)
        pairs[:, 0], pairs[:, 1] = pairs[:, 0] + pairs[:, 1], pairs[:, 0] - pairs[:, 1]
    return values


def bit_masks(products: Sequence[Pauli], qubits: Sequence[int]) -> list[int]:
    """Each product's entry in `parities`, where bit k of an outcome is `qubits[k]`."""
    return [sum(1 << qubits.index(qubit) for qubit, _ in product) for product in products]


def qubits_of(products: Sequence[Pauli]) -> list[int]:
    return sorted({qubit for product in products for qubit, _ in product})


def _on_qubits(product: Pauli, model: Model) -> Pauli:
    """Two classical bits may read one qubit, and then their letters cancel."""
    letters: set[tuple[int, str]] = set()
    for k, axis in product:
        letters ^= {(model.readout[k], axis)}
    return tuple(sorted(letters))
