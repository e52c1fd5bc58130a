"""Students learn the outputs of random teachers, with the settings of the authors' code."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from qnnc.errors import InputError
from qnnc.fitting.adam import Adam
from qnnc.fitting.simulate import outputs
from qnnc.fitting.training import Network, Trained, TrainingSet
from qnnc.study import published
from qnnc.study.figures import expressivity as figures
from qnnc.study.measures import PICTURE_SIDE, grid, picture, relative_entropy, signs
from qnnc.study.roles import Role, cast, listed_specs
from qnnc.study.study import Row, Study, Task

POINTS = 500
TRAINER = Adam(epochs=20, rate=0.1, batch=10, shuffle=False)
MEASURES = ("loss", "relative_entropy", "accuracy")


def teacher_student(
    *,
    teacher: Any = "ru",
    students: Any = "qp,ru",
    seeds: int = 10,
    qubits: int = 2,
    inputs: Any = None,
    weights: Any = None,
) -> Study:
    """Each student learns each teacher's first output, and then its sign (Figs. 2, 3, 5 and 7 to 9)."""
    master, *pupils = cast(
        [teacher, *listed_specs(students, "--students")], qubits, inputs=inputs, weights=weights
    )
    for pupil in pupils:
        if len(pupil.inputs) != len(master.inputs):
            raise InputError(
                f"the teacher {master.name} has {len(master.inputs)} inputs but the student {pupil.name} "
                f"has {len(pupil.inputs)}; give models with equally many"
            )
        if not pupil.template.weights:
            raise InputError(f"{pupil.name}: the model has no trained angles, so it cannot be a student")
    return Study(
        name=f"teacher-student-{master.name}",
        title=f"Students of {master.name}",
        tasks=_tasks(master, pupils, seeds, math.pi),
        index=("teacher", "student"),
        measures=MEASURES,
        draw=figures.teacher_student,
        paper=published.TEACHER_STUDENT,
        plain=True,
    )


def perceptron_variants(*, seeds: int = 10) -> Study:
    """Whether more gates or deferred measurements help QP to learn RU (Figs. 4, 5 and 10)."""
    study = teacher_student(students="qp,fig4a,fig4b,fig10,fig4c,ru", seeds=seeds)
    return replace(study, name="variants", title="Variants of QP as students of RU", plain=False)


def input_range(*, seeds: int = 10) -> Study:
    """The deep teacher on [-π, π] and on [-1, 1], where its structure is out of sight (Fig. 12)."""
    master, *pupils = cast(["deep", "qp", "ru"])
    return Study(
        name="input-range",
        title="Students of the deep teacher, by the range of the inputs",
        tasks=[task for span in (math.pi, 1.0) for task in _tasks(master, pupils, seeds, span)],
        index=("range", "student"),
        measures=MEASURES,
        draw=figures.input_range,
    )


def learn(network: Network, features: np.ndarray, labels: np.ndarray, rng: np.random.Generator) -> Trained:
    """From angles in [0, 1)."""
    return network.fit(TrainingSet(features, labels), rng.random(len(network.template.weights)), TRAINER, rng)


def _tasks(teacher: Role, students: list[Role], seeds: int, span: float) -> list[Task]:
    teacher, *students = map(_first_output, [teacher, *students])
    return [
        Task(_lesson, teacher=teacher, student=student, span=span, seed=seed)
        for student in students
        for seed in range(seeds)
    ]


def _first_output(role: Role) -> Role:
    template, trained = role.template, role.trained
    fields = {"observables": template.model.observables[:1], "head": None}
    template = replace(template, model=template.model.with_fields(**fields))
    return Role(role.name, template, trained and trained.with_fields(**fields))


def _lesson(teacher: Role, student: Role, span: float, seed: int) -> list[Row]:
    """A seed fixes the points and the teacher, so that every student meets the same ones."""
    rng, edge = np.random.default_rng(seed), np.full(len(teacher.inputs), span)
    points = rng.uniform(-edge, edge, (POINTS, len(edge)))
    model, cells, pixels = teacher.teacher(points, rng), grid(-edge, edge), grid(-edge, edge, PICTURE_SIDE)
    labels, network = outputs(model, points), student.network
    smooth, binary = (learn(network, points, targets, rng) for targets in (labels, signs(labels)))
    row = {
        "teacher": teacher.name,
        "student": student.name,
        "range": "±π" if span == math.pi else f"±{span:g}",
        "loss": np.mean((network.outputs(smooth.weights, points) - labels) ** 2),
        "relative_entropy": relative_entropy(outputs(model, cells), network.outputs(smooth.weights, cells)),
        "accuracy": np.mean(signs(network.outputs(binary.weights, points)) == signs(labels)),
        "curve": smooth.losses,
        "binary_curve": binary.losses,
    }
    if seed == 0:
        row["span"], row["teacher_map"] = span, picture(outputs(model, pixels))
        row["map"], row["binary_map"] = (
            picture(network.outputs(f.weights, pixels)) for f in (smooth, binary)
        )
    return [row]
