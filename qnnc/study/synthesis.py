"""The distillation paper's studies of cost (Fig. 5), distance (Fig. 6) and width (Section VI)."""

from typing import Any

import cirq
import numpy as np

from qnnc.ansatz import CIRCUITS, layered
from qnnc.api.training import score
from qnnc.errors import InputError
from qnnc.fitting.unitaries import MAX_QUBITS
from qnnc.model import Layout, Model
from qnnc.passes.template.costs import ansatz_cost
from qnnc.study import published
from qnnc.study.accuracy import DEFAULTS
from qnnc.study.figures import distillation as figures
from qnnc.study.methods import default_student, fixed_students, trained_teacher
from qnnc.study.study import Row, Study, Task
from qnnc.targets import load_target
from qnnc.validation import unitary_distance

_NATIVE = {"ibm": "c2", "rigetti": "c9"}
_PAIRS = (("c6x2", "c2"), ("c6x2", "c9"), ("c6x2", "c12"), ("c15x10", "c15"), ("c2x10", "c2"))
_COMPARED_LAYERS = 4  # the default recipe gets as many two-qubit gates as a student with this many layers


def cost(*, qubits: int = 4, layers: int = 1) -> Study:
    """Depth and gates of c1 to c19 on IBM's and Rigetti's gates, also relative to c2 and c9 (Fig. 5)."""
    return Study(
        name="cost",
        title="The cost of each ansatz (Fig. 5)",
        tasks=[Task(_costs, target=target, qubits=qubits, layers=layers) for target in _NATIVE],
        index=("target", "ansatz"),
        measures=("two_qubit", "depth", "gates", "relative_depth", "relative_gates"),
        draw=figures.cost,
        paper=published.COST if (qubits, layers) == (4, 1) else (),
    )


def distance(*, seeds: int = 3, compress_seeds: int = 2, layers: int = 8) -> Study:
    """The distance from Iris teachers to students of more and more layers (Fig. 6)."""
    if layers < 1:
        raise InputError(f"--layers is {layers}; give 1 or more")
    compared = min(layers, _COMPARED_LAYERS)
    tasks = [
        Task(_by_layers, teacher=teacher, student=student, layers=count, scored=count == compared, seed=seed)
        for teacher, student in _PAIRS
        for count in range(1, layers + 1)
        for seed in range(seeds)
    ]
    tasks += [
        Task(_by_default, teacher=teacher, layers=compared, seed=seed)
        for teacher in dict(_PAIRS)
        for seed in range(min(seeds, compress_seeds))
    ]
    return Study(
        name="distance",
        title="Distance against layers, on Iris (Fig. 6)",
        tasks=tasks,
        index=("teacher", "student", "layers"),
        measures=(
            "two_qubit",
            "distance",
            "distance_lbfgs",
            "distance_default",
            "accuracy",
            "tuned",
            *DEFAULTS,
        ),
        draw=figures.distance,
        paper=published.DISTANCE,
    )


def width(*, seeds: int = 40, compress_seeds: int = 2, qubits: int = 6) -> Study:
    """State fidelity between c2x6 with random angles and its c2x4 student, by width (Section VI)."""
    if not 2 <= qubits <= MAX_QUBITS:
        raise InputError(f"--qubits is {qubits}; give the greatest width, from 2 to {MAX_QUBITS}")
    counts = {"": seeds, "_lbfgs": seeds, "_default": min(seeds, compress_seeds)}
    return Study(
        name="width",
        title="c2x6 to c2x4, by width (Section VI)",
        tasks=[
            Task(_by_width, qubits=size, method=method, seed=seed)
            for size in range(2, qubits + 1)
            for method, count in counts.items()
            for seed in range(count)
        ],
        index=("qubits",),
        measures=[name + method for name in ("fidelity", "distance") for method in counts],
        draw=figures.width,
        paper=published.WIDTH,
    )


def _costs(target: str, qubits: int, layers: int) -> list[Row]:
    costs = {name: ansatz_cost(name, load_target(target), qubits=qubits, layers=layers) for name in CIRCUITS}
    gates, unit = {name: sum(found.gates.values()) for name, found in costs.items()}, _NATIVE[target]
    return [
        {
            "target": target,
            "ansatz": name,
            "two_qubit": found.two_qubit,
            "depth": found.depth,
            "gates": gates[name],
        }
        | {"relative_depth": found.depth / costs[unit].depth, "relative_gates": gates[name] / gates[unit]}
        for name, found in costs.items()
    ]


def _by_layers(teacher: str, student: str, layers: int, scored: bool, seed: int) -> list[Row]:
    (model, rows, test), shape = trained_teacher("iris", teacher, seed), f"{student}x{layers}"
    (annealed,), (descended,) = (fixed_students(model, shape, seed, paper=paper) for paper in (True, False))
    row = {
        "teacher": teacher,
        "student": student,
        "layers": layers,
        "two_qubit": annealed.model.two_qubit_count,
    }
    row |= {"distance": annealed.bound, "distance_lbfgs": descended.bound}
    if scored:
        before, after = fixed_students(model, shape, seed, rows=rows)
        row |= {"accuracy": score(before.model, test), "tuned": score(after.model, test)}
    return [row]


def _by_default(teacher: str, layers: int, seed: int) -> list[Row]:
    """A teacher's students all have as many two-qubit gates a layer, so they share these results."""
    model, rows, test = trained_teacher("iris", teacher, seed)
    cap = layered(dict(_PAIRS)[teacher], 4, layers).model.two_qubit_count
    closest = default_student(model, seed, keep="unitary", max_two_qubit=cap)
    found: dict[str, Any] = {"distance_default": unitary_distance(model, closest, rows.features[:8])}
    for name, frozen in DEFAULTS.items():
        found[name] = score(
            default_student(model, seed, data=rows, max_two_qubit=cap, freeze_encoder=frozen), test
        )
    return [{"teacher": teacher, "student": s, "layers": layers, **found} for t, s in _PAIRS if t == teacher]


def _by_width(qubits: int, method: str, seed: int) -> list[Row]:
    circuit = layered("c2", qubits, 6)
    teacher = circuit.bind(circuit.random_weights(np.random.default_rng([qubits, seed])))
    if method == "_default":
        student = default_student(teacher, seed, keep="unitary", max_two_qubit=4 * (qubits - 1))
    else:
        student = fixed_students(teacher, "c2x4", seed, paper=not method)[0].model
    fidelity = abs(np.vdot(_state(teacher), _state(student))) ** 2
    gap = unitary_distance(teacher, student, np.empty((1, 0)))
    return [{"qubits": qubits, "fidelity" + method: fidelity, "distance" + method: gap}]


def _state(model: Model) -> np.ndarray:
    order = (model.layout or Layout(model.qubits, model.qubits)).final
    return model.circuit.final_state_vector(qubit_order=list(map(cirq.LineQubit, order)))
