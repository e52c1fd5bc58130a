"""IBM's device snapshots, and Aer's noise model of them."""

from functools import cache
from typing import Any

import numpy as np
from qiskit.quantum_info import PTM
from qiskit.transpiler import Target
from qiskit_aer.noise.device import basic_device_gate_errors, basic_device_readout_errors
from qiskit_ibm_runtime import fake_provider

_SNAPSHOTS = {"fake_almaden": "FakeAlmadenV2", "fake_fez": "FakeFez"}


@cache
def backend(name: str) -> Any:
    return getattr(fake_provider, _SNAPSHOTS[name])()


class Noise:
    def __init__(self, target: Target) -> None:
        self._gates = {
            (name, tuple(on)): error for name, on, error in basic_device_gate_errors(target=target)
        }
        self._readout = {on[0]: error for on, error in basic_device_readout_errors(target=target)}
        self._transfers: dict[tuple[str, tuple[int, ...]], np.ndarray] = {}

    def after(self, name: str, qubits: tuple[int, ...]) -> np.ndarray:
        """The Pauli transfer matrix of the error that follows a gate."""
        if (site := (name, qubits)) not in self._transfers:
            error = self._gates.get(site)
            transfer = np.eye(4 ** len(qubits)) if error is None else PTM(error.to_quantumchannel()).data
            self._transfers[site] = transfer.real
        return self._transfers[site]

    def confusion(self, qubit: int) -> np.ndarray:
        """[bit read, true bit]."""
        return self._readout[qubit].probabilities.T if qubit in self._readout else np.eye(2)


@cache
def noise_of(name: str) -> Noise:
    return Noise(backend(name).target)
