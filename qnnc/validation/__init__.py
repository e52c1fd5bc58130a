"""Runs of emitted circuits in Cirq and Aer, which share no code with the engine."""

from qnnc.validation.checks import check_agreement, check_native
from qnnc.validation.distance import Distance, measure_distance, unitary_distance
from qnnc.validation.noiseless import noiseless_outputs
from qnnc.validation.noisy import affordable_rows, noisy_expectations, noisy_outputs
from qnnc.validation.outputs import Simulated

__all__ = [
    "Distance",
    "Simulated",
    "affordable_rows",
    "check_agreement",
    "check_native",
    "measure_distance",
    "noiseless_outputs",
    "noisy_expectations",
    "noisy_outputs",
    "unitary_distance",
]
