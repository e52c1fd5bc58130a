"""Functions of the measured bits, as tables and as sums of Z products. Bit k of an outcome is index k."""

from collections.abc import Sequence

import numpy as np

from qnnc.errors import InputError
from qnnc.model import Observable

MAX_BITS = 20
MAX_ENTRIES = 2**23
MAX_TERMS = 2**16


def check_table(bits: int, outputs: int) -> None:
    if bits > MAX_BITS or outputs << bits > MAX_ENTRIES:
        raise InputError(
            f"{outputs} outputs of {bits} measured bits are too many to tabulate; "
            "measure fewer qubits, or read expectation values instead"
        )


def indicators(classes: Sequence[int], count: int) -> tuple[Observable, ...]:
    """Observable c is the probability of the outcomes whose entry in `classes` is c."""
    bits = len(classes).bit_length() - 1
    check_table(bits, count)
    spectrum = (np.arange(count)[:, None] == np.asarray(classes)).astype(float)
    for bit in range(bits):  # the Walsh-Hadamard transform
        low, high = np.moveaxis(spectrum.reshape(count, -1, 2, 1 << bit), 2, 0)
        spectrum = np.stack([low + high, low - high], axis=2).reshape(count, -1) / 2
    if np.count_nonzero(spectrum) > MAX_TERMS:
        raise InputError(
            f"these probabilities take more than {MAX_TERMS:,} Z products; "
            "read fewer qubits, or read expectation values instead"
        )
    return tuple(_z_sum(row, bits) for row in spectrum)


def tabulated(observables: Sequence[Observable], bits: int) -> np.ndarray:
    """values[outcome, k] of observable k."""
    if not all(observable.is_diagonal for observable in observables):
        raise InputError("the model reads X or Y, which one sampled circuit cannot; use to_estimator_qnn")
    check_table(bits, len(observables))
    signs = 1 - 2 * (np.arange(1 << bits)[:, None] >> np.arange(bits) & 1).astype(np.int8)
    return np.column_stack([values_on(observable, signs) for observable in observables])


def values_on(observable: Observable, signs: np.ndarray) -> np.ndarray:
    """A sum of Z products on each row of `signs`, whose last axis holds 1 or -1 for each bit."""
    return np.sum([c * signs[..., [k for k, _ in product]].prod(-1) for c, product in observable.terms], 0)


def _z_sum(coefficients: np.ndarray, bits: int) -> Observable:
    terms = tuple(
        (float(coefficients[mask]), tuple((k, "Z") for k in range(bits) if mask >> k & 1))
        for mask in np.flatnonzero(coefficients)
    )
    return Observable(terms or ((0.0, ()),))
