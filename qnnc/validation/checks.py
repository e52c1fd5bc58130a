"""The checks that an emitted circuit must pass before anything is written."""

import numpy as np

from qnnc.errors import ValidationError
from qnnc.model import Model
from qnnc.model.naming import named_gates
from qnnc.targets import Target
from qnnc.validation.noiseless import noiseless_outputs
from qnnc.validation.noisy import affordable_rows
from qnnc.validation.outputs import Simulated

AGREEMENT = 1e-6


def check_native(model: Model, target: Target) -> None:
    """Raises ValidationError unless the device can run the circuit as it stands."""
    for operation in model.circuit.all_operations():
        gates = list(named_gates([operation]))
        if len(gates) != 1 or not target.supports(gates[0]):
            raise ValidationError(
                f"{target.name} cannot run {operation}: it is not native, or not live there"
            )
    if target.size is not None and (dead := set(model.readout) - target.live_qubits):
        raise ValidationError(
            f"the circuit reads the qubits {sorted(dead)}, which are not live on {target.name}"
        )


def check_agreement(
    model: Model, features: np.ndarray, expected_outputs: np.ndarray, *, seconds: float = 2.0
) -> Simulated:
    """Raises ValidationError if Cirq's outputs differ from the engine's.

    Where all rows would take longer than about `seconds`, an evenly spread sample is compared.
    Returns Cirq's outputs on those rows, with the method and the observables left unchecked.
    """
    if expected_outputs.shape != (len(features), len(model.observables)):
        raise ValidationError(
            f"the engine gave outputs of shape {expected_outputs.shape} for {len(features)} rows "
            f"and {len(model.observables)} observables"
        )
    count = min(len(features), max(1, affordable_rows(model, None, seconds)))
    rows = np.linspace(0, len(features) - 1, count).round().astype(int)
    found = noiseless_outputs(model, features[rows])
    # Rounding grows with an observable's coefficients. NaN from the engine is a disagreement.
    scales = [max(1.0, sum(abs(coefficient) for coefficient, _ in o.terms)) for o in model.observables]
    agrees = abs(found.outputs - expected_outputs[rows]) <= AGREEMENT * np.array(scales)
    for row, k in np.argwhere(~agrees & ~np.isnan(found.outputs))[:1]:
        raise ValidationError(
            f"the emitted circuit gives {found.outputs[row, k]:.9g} for {model.observables[k]} on row "
            f"{rows[row] + 1} ({found.method}), but the engine gave {expected_outputs[rows[row], k]:.9g}"
        )
    return found
