"""Scores any pass with the teacher-student measures: a compiled model is its teacher's student."""

import math
from typing import Any

import numpy as np

from qnnc.ansatz import Template
from qnnc.api.features import FEATURE_SETS
from qnnc.api.reading import load
from qnnc.errors import InputError
from qnnc.fitting.simulate import outputs
from qnnc.fitting.training import Network, TrainingSet, probabilities
from qnnc.model import Dataset, Head, Model
from qnnc.study.contenders import Contender, contenders
from qnnc.study.figures import expressivity as figures
from qnnc.study.measures import PICTURE_SIDE, grid, picture, relative_entropy, signs
from qnnc.study.methods import SHOTS, trained_teacher
from qnnc.study.roles import Role, cast, distinct_names, listed_specs
from qnnc.study.study import Row, Study, Task, digest
from qnnc.study.teacher_student import MEASURES, POINTS, TRAINER
from qnnc.targets import Target, load_target
from qnnc.targets.cost import cost
from qnnc.validation import affordable_rows, noisy_outputs

_NOISE_SECONDS = 2.0
_RELEARNING_STARTS = 4  # so that a local minimum is not taken for a limit of the shape


def passes(
    *,
    passes: Any = "paper,default,blocks",
    teacher: Any = "c2x6",
    qubits: int = 4,
    target: Any = "fake_almaden",
    seeds: int = 3,
    ansatz: str | None = None,
    layers: int | None = None,
    keep: str | None = None,
    tolerance: float | None = None,
    max_two_qubit: int | None = None,
    data: Any = None,
    validation: Any = None,
    inputs: Any = None,
    weights: Any = None,
    observables: Any = None,
    head: Any = None,
    label: str | None = None,
) -> Study:
    """Compiles random or trained teachers with each pass, and scores what is left of them."""
    limits = {"keep": keep, "tolerance": tolerance, "max_two_qubit": max_two_qubit}
    entrants, device = (
        contenders(listed_specs(passes, "--passes"), ansatz, layers, limits),
        load_target(target),
    )
    options = {"inputs": inputs, "weights": weights, "observables": observables, "head": head, "label": label}
    specs = listed_specs(teacher, "--teacher")
    subjects = [Subject(spec, data, validation, options | {"qubits": qubits}) for spec in specs]
    names = distinct_names([subject.role.name for subject in subjects], specs)
    return Study(
        name="passes",
        title=f"Passes on {device.name}",
        tasks=[
            Task(_evaluated, name=name, subject=subject, contender=contender, target=device, seed=seed)
            for name, subject in zip(names, subjects, strict=True)
            for contender in entrants
            for seed in range(seeds)
        ],
        index=("teacher", "pass"),
        measures=(
            *MEASURES,
            "label_accuracy",
            "two_qubit",
            "depth",
            "noisy_loss",
            "noisy_accuracy",
            "relearning_loss",
        ),
        draw=figures.passes,
    )


class Subject:
    """A source of teachers: a role, or `DATASET:ANSATZ` for one that each seed trains on a shipped set."""

    def __init__(self, spec: Any, data: Any, validation: Any, options: dict[str, Any]) -> None:
        dataset, _, shape = spec.lower().partition(":") if isinstance(spec, str) else ("", "", "")
        self.recipe = (dataset, shape) if dataset in FEATURE_SETS and shape else None
        if self.recipe and (data is not None or validation is not None):
            raise InputError(f"the teacher {spec} brings its own rows; leave out --data and --validation")
        if self.recipe:
            self.role = Role(spec, Template.loosened(trained_teacher(*self.recipe, 0)[0]))
        else:
            (self.role,) = cast([spec], data=data, **options)
        self.rows = _given_rows(self.role, data, validation, options["label"])
        tables = [[np.asarray(part).tolist() for part in vars(rows).values()] for rows in self.rows]
        self.fingerprint = digest([self.role, self.recipe, tables])

    def draw(self, seed: int, rng: np.random.Generator) -> tuple[Model, Dataset, Dataset]:
        """A teacher, rows for the pass, and rows for scoring that the pass never sees."""
        if self.recipe:
            return trained_teacher(*self.recipe, seed)
        rows = self.rows or [Dataset(rng.uniform(-math.pi, math.pi, (2 * POINTS, len(self.role.inputs))))]
        if len(rows) == 1:
            rows = [rows[0][half] for half in np.array_split(rng.permutation(len(rows[0])), 2)]
        return self.role.teacher(rows[0].features, rng), rows[0], rows[1]


def _given_rows(role: Role, data: Any, validation: Any, label: str | None) -> list[Dataset]:
    if data is None and validation is not None:
        raise InputError("--validation scores what the passes make of --data; give that too")
    model = role.trained or role.template.bind(np.zeros(len(role.template.weights)))
    given = [rows for rows in load(model, data=data, validation=validation, label=label)[1:] if rows]
    if len(given) == 1 and len(given[0]) < 2:
        raise InputError("--data has one row, and half of its rows are kept for scoring; give more")
    return given


def _evaluated(name: str, subject: Subject, contender: Contender, target: Target, seed: int) -> list[Row]:
    rng = np.random.default_rng(seed)
    teacher, rows, unseen = subject.draw(seed, rng)
    student = contender.compile(teacher, rows, target, seed)
    low, high = unseen.features.min(0), unseen.features.max(0)
    wanted, found = (_predictions(model, unseen.features) for model in (teacher, student))
    if wanted.shape != found.shape:
        raise InputError(
            f"the pass {contender.name} changed the number of predictions; it must keep them all"
        )
    row = {
        "teacher": name,
        "pass": contender.name,
        "relative_entropy": relative_entropy(*(_predictions(m, grid(low, high)) for m in (teacher, student))),
        "two_qubit": student.two_qubit_count,
        "depth": cost(student, target).depth,
        **_closeness(teacher, wanted, found),
        **_under_noise(teacher, student, target, unseen.features, seed),
        **_relearning(subject.role, student, rows.features, rng),
    }
    if unseen.labels is not None and teacher.head is not None and teacher.head.is_classifier:
        row["label_accuracy"] = np.mean(found.argmax(1) == unseen.labels)
    if seed == 0:
        row["map"] = picture(_predictions(student, grid(low, high, PICTURE_SIDE)))
        row["box"] = np.resize(np.column_stack([low, high]), 4).tolist()
    return [row]


def _predictions(model: Model, features: np.ndarray, values: np.ndarray | None = None) -> np.ndarray:
    """Class probabilities, the head's value, or without a head the outputs, which `values` may give."""
    values = outputs(model, features) if values is None else values
    if model.head is None:
        return values
    return probabilities(model.head, values) if model.head.is_classifier else model.head.scores(values)


def _closeness(teacher: Model, wanted: np.ndarray, found: np.ndarray) -> Row:
    """Accuracy is agreement with the teacher's class, or with the signs of its predictions."""
    has_classes = teacher.head is not None and teacher.head.is_classifier
    agree = wanted.argmax(1) == found.argmax(1) if has_classes else signs(wanted) == signs(found)
    return {"loss": np.mean((found - wanted) ** 2), "accuracy": np.mean(agree)}


def _under_noise(teacher: Model, student: Model, target: Target, features: np.ndarray, seed: int) -> Row:
    features = features[: max(20, affordable_rows(student, target, _NOISE_SECONDS))]
    (values,) = noisy_outputs(student, target, features, shots=SHOTS, draws=1, seed=seed).outputs
    found = _closeness(teacher, _predictions(teacher, features), _predictions(student, features, values))
    return {f"noisy_{name}": math.nan if np.isnan(values).any() else value for name, value in found.items()}


def _relearning(role: Role, student: Model, features: np.ndarray, rng: np.random.Generator) -> Row:
    """Expressive power: how well the compiled circuit's shape learns a new teacher of the old shape."""
    features = features[rng.permutation(len(features))[:POINTS]]
    training_set = TrainingSet(features, role.network.outputs(role.random_weights(features, rng), features))
    network, size = Network(Template.loosened(student)), training_set.targets.shape[1]
    # A pass may change the observables under a head, so such a student gets a new linear layer too.
    head = student.head and Head(np.eye(size, len(student.observables)), np.zeros(size))
    starts = [network.template.random_weights(rng) for _ in range(_RELEARNING_STARTS)]
    fits = (
        network.fit(training_set, start, TRAINER, rng, head=head, train_head=head is not None)
        for start in starts
    )
    weights, dense, losses = min(fits, key=lambda fit: fit.losses[-1])
    errors = dense.scores(network.outputs(weights, features)) - training_set.targets
    return {"relearning_loss": np.mean(errors**2), "curve": [loss / size for loss in losses]}
