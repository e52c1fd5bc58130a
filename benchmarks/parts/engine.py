"""One loss and gradient on one core. A peer's time counts only if its values equal ours."""

import itertools
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from scipy.stats import unitary_group

from benchmarks.harness.tables import Rows, cell, figure, ratio, table
from benchmarks.harness.task import Row, Task
from benchmarks.harness.timing import fastest, timed, use_one_core
from benchmarks.peers import kernels
from benchmarks.peers.kernels import CLASSES, LAYERS, Evaluation
from qnnc.engine.circuit import CX, PAULI_Z, RY, RZ, Circuit, Readout, Step
from qnnc.engine.objective import evaluate
from qnnc.engine.overlap import Overlap
from qnnc.engine.statevector import assemble
from qnnc.fitting.examples import Examples

TITLE = "The engine"
STEPS = {4: 600, 8: 600, 12: 64}  # rows, by qubits
DISTANCES = {3: 6, 4: 12, 5: 16, 6: 20}  # CX, by qubits
_STEP_TOOLS = {"qnnc": "qnnc", "pennylane": "PennyLane with `jax.jit`", "qulacs": "Qulacs"}
_DISTANCE_TOOLS = {"qnnc": "qnnc", "jax": "Hand-written JAX"}


def tasks() -> Iterator[Task]:
    for width, tool in itertools.product(DISTANCES, _DISTANCE_TOOLS):
        yield Task(f"distance-{width}", tool, partial(_distance, width, tool))
    for width, tool in itertools.product(STEPS, _STEP_TOOLS):
        yield Task(f"step-{width}", tool, partial(_step, width, tool), cap=120)


def _step(width: int, tool: str, folder: Path) -> Row:
    rng, rows = np.random.default_rng(0), STEPS[width]
    problem = rng.normal(size=(rows, width)), np.eye(CLASSES)[rng.integers(CLASSES, size=rows)]
    build = {"qnnc": _our_step, "pennylane": kernels.pennylane_step, "qulacs": kernels.qulacs_step}[tool]
    return _measured(build, _our_step, problem, rng.normal(size=CLASSES * (width + 1) + LAYERS * width))


def _distance(width: int, tool: str, folder: Path) -> Row:
    rng, links = np.random.default_rng(0), [k % (width - 1) for k in range(DISTANCES[width])]
    build = {"qnnc": _our_distance, "jax": kernels.jax_distance}[tool]
    problem = unitary_group.rvs(2**width, random_state=rng), links
    return _measured(build, _our_distance, problem, rng.normal(size=3 * (width + 2 * len(links))))


def _measured(build: Callable, reference: Callable, problem: tuple, theta: np.ndarray) -> Row:
    use_one_core()
    call = partial(build(*problem), theta)
    found, first = timed(call)
    gap = float(abs(np.hstack(found) - np.hstack(reference(*problem)(theta))).max())
    if not gap < 1e-9:
        raise ValueError(f"the loss or gradient differs from qnnc's by {gap:.2g}")
    return {"microseconds": fastest(call) * 1e6, "first_seconds": first, "gap": gap}


def _our_step(features: np.ndarray, targets: np.ndarray) -> Evaluation:
    (rows, width), wires = features.shape, range(features.shape[1])
    numbers = itertools.count(CLASSES * (width + 1))
    steps = [Step(RY, wire, wire, column=wire, factor=1) for wire in wires]
    for _ in range(LAYERS):
        steps += [Step(RY, wire, wire, next(numbers), factor=1) for wire in wires]
        steps += [Step(CX, wire, (wire + 1) % width) for wire in wires]
    readout = Readout.of([[(1.0, [(wire, PAULI_Z)])] for wire in wires], width)
    examples = Examples.of(features, targets, softmax=True, dtype=np.float64)
    return partial(_evaluated, examples.problem(assemble(Circuit.of(steps, width), readout, rows)))


def _our_distance(target: np.ndarray, links: list[int]) -> Evaluation:
    width, numbers = len(target).bit_length() - 1, itertools.count()

    def turns(*wires: int) -> list[Step]:
        return [Step(kind, wire, wire, next(numbers), factor=1) for wire in wires for kind in (RZ, RY, RZ)]

    steps = turns(*range(width))
    for link in links:
        steps += [Step(CX, link, link + 1), *turns(link, link + 1)]
    return partial(_evaluated, Overlap.of(Circuit.of(steps, width), target))


def _evaluated(problem: object, theta: np.ndarray) -> tuple[float, np.ndarray]:
    gradient = np.zeros(len(theta))
    return evaluate(problem, theta, gradient), gradient


def tables(rows: dict[str, Rows]) -> list[str]:
    steps = {f"step-{width}": f"{width} qubits, {count} rows" for width, count in STEPS.items()}
    distances = {f"distance-{width}": f"{width} qubits, {count} CX" for width, count in DISTANCES.items()}
    return [
        _table("One training step, in µs.", rows["engine"], steps, _STEP_TOOLS),
        _table("One Hilbert-Schmidt cost and gradient, in µs.", rows["engine"], distances, _DISTANCE_TOOLS),
    ]


def _table(caption: str, rows: Rows, cases: dict[str, str], tools: dict[str, str]) -> str:
    def line(case: str) -> list[str]:
        ours, *peers = found = [rows.get((case, tool)) for tool in tools]
        best = min(peers, key=lambda row: figure(row, "microseconds") or np.inf)
        times = (cell(row, "microseconds", ",.1f") for row in found)
        return [
            cases[case],
            *times,
            ratio(best, ours, "microseconds"),
            cell(peers[0], "first_seconds", ".1f"),
        ]

    header = ["Size", *tools.values(), "Speed-up on the fastest peer", "JAX's compilation, s"]
    return table(caption, header, map(line, cases))
