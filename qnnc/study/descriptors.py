"""Expressibility and entangling capability (Sim, Johnson and Aspuru-Guzik, arXiv:1905.10876)."""

import itertools
import math
from typing import Any

import numpy as np
import sympy

from qnnc.ansatz import CIRCUITS, Template, layered, parse_circuit
from qnnc.engine.circuit import NONE, PAULI_X, PAULI_Y, PAULI_Z, Circuit, Readout
from qnnc.errors import InputError
from qnnc.fitting import simulate
from qnnc.fitting.translate import translate
from qnnc.study import published
from qnnc.study.figures import distillation as figures
from qnnc.study.roles import Role, cast, listed_specs
from qnnc.study.study import Row, Study, Task

BINS = 75
SAMPLES = 5000
MAX_QUBITS = 8


def descriptors(
    *, ansatz: Any = "all", qubits: int = 4, layers: int = 1, seeds: int = 4, inputs: Any = None
) -> Study:
    """Expressibility and entangling capability of each ansatz, perceptron or model file."""
    specs = list(CIRCUITS) if ansatz == "all" else listed_specs(ansatz, "--ansatz")
    roles = [_role(spec, qubits, layers, inputs) for spec in specs]
    for role in roles:
        if not 1 <= len(role.template.model.qubits) <= MAX_QUBITS:
            raise InputError(f"{role.name}: the descriptors take up to {MAX_QUBITS} qubits; give fewer")
    return Study(
        name="expressibility",
        title="Expressibility (lower is more expressive) and entangling capability",
        tasks=[Task(_described, role=role, seed=seed) for role in roles for seed in range(seeds)],
        index=("ansatz",),
        measures=("weights", "expressibility", "entangling_capability"),
        draw=figures.descriptors,
        paper=published.DESCRIPTORS if (qubits, layers) == (4, 1) else (),
    )


def expressibility(template: Template, rng: np.random.Generator, samples: int = SAMPLES) -> float:
    """The KL divergence of the histogram of |<ψ|φ>|² for random pairs of states from that of Haar states."""
    first, values = _sampled(template, rng, 2 * samples)
    undone = Circuit(first.steps[::-1].copy(), -first.numbers[::-1], first.width)
    undone.steps[undone.steps[:, 4] != NONE, 4] += values.shape[1]
    both = Circuit(
        np.vstack([first.steps, undone.steps]), np.vstack([first.numbers, undone.numbers]), first.width
    )
    # The projector on |0...0> is the mean of all products of Z.
    products = itertools.product(*([(wire, 0), (wire, PAULI_Z)] for wire in range(first.width)))
    projector = [(0.5**first.width, product) for product in products]
    fidelities = _run(both, [projector], np.hstack(np.split(values, 2)))
    found = np.histogram(fidelities.clip(0, 1), BINS, (0, 1))[0] / samples
    # Haar states have P(F > f) = (1 - f)^(N - 1), which underflows unless it is kept as a logarithm.
    with np.errstate(divide="ignore"):
        tails = (2**first.width - 1) * np.log(np.linspace(1, 0, BINS + 1))
    haar, seen = tails[:-1] + np.log1p(-np.exp(np.diff(tails))), found > 0
    return float(found[seen] @ (np.log(found[seen]) - haar[seen]))


def entangling_capability(template: Template, rng: np.random.Generator, samples: int = SAMPLES) -> float:
    """The mean Meyer-Wallach measure, which is 1 less the mean squared length of the Bloch vectors."""
    circuit, values = _sampled(template, rng, samples)
    axes = [[(1.0, [pair])] for pair in itertools.product(range(circuit.width), (PAULI_X, PAULI_Y, PAULI_Z))]
    return max(0.0, 1 - 3 * float(np.mean(_run(circuit, axes, values) ** 2)))


def _role(spec: Any, qubits: int, layers: int, inputs: Any) -> Role:
    if not (isinstance(spec, str) and (named := parse_circuit(spec, layers))):
        return cast([spec], inputs=inputs)[0]
    return Role(spec.lower(), layered(named[0], qubits, named[1]))


def _described(role: Role, seed: int) -> list[Row]:
    rng, template = np.random.default_rng(seed), role.template
    found = {
        function.__name__: function(template, rng) for function in (expressibility, entangling_capability)
    }
    return [{"ansatz": role.name, "weights": len(template.weights), **found}]


def _sampled(template: Template, rng: np.random.Generator, rows: int) -> tuple[Circuit, np.ndarray]:
    """The circuit with its weights as further inputs, and its angles when all are uniform in [0, 2π)."""
    model = template.model
    names = {symbol: sympy.Symbol(f"\0{k}") for k, symbol in enumerate(template.weights)}
    gates = [
        gate._replace(angles=tuple(sympy.Tuple(*gate.angles).xreplace(names))) if gate.is_symbolic else gate
        for gate in model.gates
    ]
    inputs = (*model.inputs, *(symbol.name for symbol in names.values()))
    circuit, _, columns = translate(model.with_gates(gates, inputs=inputs))
    return circuit, columns.values(rng.uniform(0, math.tau, (rows, len(inputs))))


def _run(circuit: Circuit, sums: list[Any], values: np.ndarray) -> np.ndarray:
    program = simulate.assemble(circuit, Readout.of(sums, circuit.width), len(values))
    return simulate.run(program, np.zeros(0), values)
