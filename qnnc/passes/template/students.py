"""The pass: synthesis block by block, fine-tuning, and the exact compile of each student."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from qnnc.ansatz import Template, Weights, circuit_gates, layered, parse_circuit
from qnnc.errors import InputError
from qnnc.fitting import unitaries
from qnnc.fitting.adam import Adam
from qnnc.fitting.optimisers import Optimiser
from qnnc.fitting.training import FullBatch
from qnnc.model import Model
from qnnc.passes.exact import exact_compile
from qnnc.passes.finetune import finetune
from qnnc.passes.job import Candidate, Job
from qnnc.passes.template.costs import cheapest_ansatz
from qnnc.passes.template.stages import Stage, stages
from qnnc.passes.template.tuning import training_set_for, tuned

_FULL_EFFORT_QUBITS = 5  # each further qubit costs four times as much, and gets a quarter of the starts


class _Synthesised(NamedTuple):
    """`errors` holds U†V of each block, or is None if one was too wide to fit."""

    student: Template
    weights: np.ndarray
    errors: list[np.ndarray] | None


def template(
    job: Job,
    candidates: Sequence[Candidate],
    *,
    ansatz: str = "auto",
    layers: Sequence[int] = (1, 2, 3, 4, 6, 8),
    optimiser: str = "lbfgs",
    distance: str = "hilbert-schmidt",
    starts: int = 32,
    calls: int = 1000,
    epochs: int | None = None,
    rate: float = 0.2,
    batch: int = 32,
) -> list[Candidate]:
    """Adds a student for each count of `layers`, before and after fine-tuning.

    Args:
        ansatz: used unless `--ansatz` names one. "auto" is the cheapest on the target.
        layers: used unless `--layers` is given.
        optimiser: one of `qnnc.fitting.optimisers.METHODS`, with its `starts` and `calls`.
        distance: "hilbert-schmidt", "l1" or "l2".
        epochs: fine-tune as the paper does, by Adam at this `rate` and `batch` size, with the encoder
            frozen. By default, L-BFGS tunes from several starts and may rescale the inputs, and the
            head is then refitted to the device's noise.
    """
    search, parts = Optimiser(optimiser, starts, calls), list(stages(job.teacher))
    trainer = FullBatch() if epochs is None else Adam(epochs=epochs, rate=rate, batch=batch)
    name, counts = _shape(job, parts, job.options.ansatz or ansatz, layers)
    training_set = None if job.certified else training_set_for(job)

    def students(count: int) -> Iterator[Candidate]:
        rng, title = np.random.default_rng([job.options.seed, count]), f"{name} x {count}"
        found = _synthesised(job, parts, name, count, search, distance, rng)
        if found.errors is not None:
            origin = f"{title} by synthesis (d = {_distance(found.errors):.3g})"
            bound = _bound(job, found.errors) if job.certified else None
            yield Candidate(_native(job, found.student.bind(found.weights)), origin, bound, len(counts) == 1)
        if training_set is not None:
            free = epochs is None  # the paper's student is left as Adam made it
            rescale = free and job.rescales_inputs
            model = tuned(job, training_set, *found[:2], trainer, rng, restarts=3 * free, rescale=rescale)
            origin = f"{title} after fine-tuning"
            yield Candidate(_native(job, model), origin, shown=len(counts) == 1, fitted=free)

    result: list[Candidate] = []
    for done, count in enumerate(counts):
        job.clock.report(f"Fitting {name}", done / len(counts))
        if not (done and job.clock.expired()):
            result += students(count)
    adapted = finetune(job, [student for student in result if student.fitted], angles=False)
    return [*candidates, *(student for student in result if not student.fitted), *adapted]


def _shape(job: Job, parts: list[Stage], name: str, layers: Sequence[int]) -> tuple[str, Sequence[int]]:
    """The ansatz, and the counts of layers to try. `c15x2` names both."""
    width = max((len(stage.qubits) for stage in parts), default=0)
    if not width:
        raise InputError(
            "the model has no trained block without inputs, so an ansatz has nothing to replace; "
            "use the default recipe without --ansatz"
        )
    if width > unitaries.MAX_QUBITS and job.certified:
        raise InputError(
            f"an ansatz is fitted to unitaries of up to {unitaries.MAX_QUBITS} qubits, and this one has "
            f"{width}; give --data to train it on, or use the default recipe without --ansatz"
        )
    if name.lower() == "auto":
        name = cheapest_ansatz(job.target, width)
    if (named := parse_circuit(name)) and named[0] != name.strip().lower():
        name, layers = named[0], named[1:]
    if not layers:
        raise InputError("the recipe's list of layers is empty; give counts such as [2, 4]")
    return name.strip().lower(), layers if job.options.layers is None else [job.options.layers]


def _synthesised(
    job: Job,
    parts: list[Stage],
    name: str,
    layers: int,
    search: Optimiser,
    distance: str,
    rng: np.random.Generator,
) -> _Synthesised:
    weights, gates, values, errors = Weights(), [], [], []
    for kept, block, qubits in parts:
        gates += kept
        if not qubits:
            continue
        gates += circuit_gates(name, qubits, layers, weights)
        circuit = layered(name, len(qubits), layers)
        if len(qubits) > unitaries.MAX_QUBITS:
            values.append(rng.normal(0, 0.1, len(circuit.weights)))
            continue
        target = unitaries.unitary_of(block, qubits)
        starts = max(1, search.starts >> 2 * max(0, len(qubits) - _FULL_EFFORT_QUBITS))
        problem = unitaries.distance_problem(circuit, target, distance)
        fit = replace(search, starts=starts).run(problem, len(circuit.weights), rng, job.clock.expired)
        values.append(fit.theta)
        errors.append(target.conj().T @ circuit.bind(fit.theta).circuit.unitary())
    student = Template(job.teacher.with_gates(gates), tuple(weights.symbols))
    return _Synthesised(student, np.concatenate(values), errors if len(errors) == len(values) else None)


def _native(job: Job, model: Model) -> Model:
    return exact_compile(model, job.target, keep_unitary=job.keep == "unitary", seed=job.options.seed)


def _distance(errors: list[np.ndarray]) -> float:
    """A bound on d for the whole circuit, exact for one block: √d obeys the triangle inequality."""
    roots = (math.sqrt(unitaries.hilbert_schmidt(np.eye(len(error)), error)) for error in errors)
    return min(1.0, sum(roots) ** 2)


def _bound(job: Job, errors: list[np.ndarray]) -> float:
    """A block turns any state by at most half the arc of U†V's eigenvalues, and such angles add."""
    if job.keep == "unitary":
        return _distance(errors)
    phases = [np.sort(np.angle(np.linalg.eigvals(error))) for error in errors]
    angle = sum(math.tau - np.diff(arc, append=arc[0] + math.tau).max() for arc in phases) / 2
    norm = max(sum(abs(c) for c, product in each.terms if product) for each in job.teacher.observables)
    return 2 * norm * math.sin(min(angle, math.pi / 2))
