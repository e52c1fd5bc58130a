"""Rows after a fixed encoder of up to four qubits, condensed for `engine.quadratic`."""

from __future__ import annotations

import itertools
from dataclasses import dataclass
from functools import cache, reduce

import numpy as np

from qnnc.engine.circuit import Circuit, Readout
from qnnc.engine.matrix import matrix_program
from qnnc.engine.quadratic import SIZE, SPARE_REGISTERS, Quadratic
from qnnc.engine.simd import allocate
from qnnc.engine.statevector import assemble
from qnnc.fitting.simulate import run

WIDTH = 4
_LETTERS = np.array(list(itertools.product(range(4), repeat=WIDTH)))


@dataclass(frozen=True, eq=False)
class GramSummary:
    """Its loss leaves out the part that no circuit after the encoder could remove."""

    contrasts: np.ndarray
    grams: np.ndarray
    best: np.ndarray

    @classmethod
    def of(
        cls, states: np.ndarray, targets: np.ndarray, contrasts: np.ndarray, weights: np.ndarray
    ) -> GramSummary:
        """The loss Σ weights[row, u] * (contrasts[u] · (scores[row] - targets[row]))²."""
        grams = allocate(len(contrasts) * SIZE**3, np.float32).reshape(-1, SIZE**2, SIZE**2)
        best = np.empty((len(contrasts), SIZE**2), np.float32)
        for u, contrast in enumerate(contrasts):
            root = np.sqrt(weights[:, u])
            rows, wanted = states * root[:, None], targets @ contrast * root
            grams[u] = gram = rows.T @ rows
            ridge = 1e-10 * np.trace(gram) + 1e-30
            best[u] = np.linalg.solve(gram + ridge * np.eye(len(gram)), rows.T @ wanted)
        return cls(np.array(contrasts, float), grams, best)

    def problem(self, circuit: Circuit, readout: Readout) -> Quadratic:
        """For the gates after the encoder. Both are on WIDTH wires."""
        program = matrix_program(circuit, readout)[0]
        return Quadratic(
            program, self.contrasts, self.grams, self.best, program.memory(np.float32, SPARE_REGISTERS)
        )


def listed_states(encoder: Circuit, theta: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Re ρ + Im ρ of each row's state, flattened."""
    every_pauli = Readout(_LETTERS, np.arange(len(_LETTERS)), np.ones(len(_LETTERS)), len(_LETTERS))
    return run(assemble(encoder._replace(width=WIDTH), every_pauli, 0), theta, values) @ _listed_paulis()


@cache
def _listed_paulis() -> np.ndarray:
    paulis = np.array([[[1, 0], [0, 1]], [[0, 1], [1, 0]], [[1, 0], [0, -1]], [[0, -1j], [1j, 0]]])
    products = np.array([reduce(np.kron, paulis[letters]).ravel() for letters in _LETTERS])
    return (products.real + products.imag) / SIZE
