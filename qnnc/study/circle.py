"""Points labelled by whether they lie inside a centred circle: what the encoding and the labels decide."""

import math
from dataclasses import replace
from itertools import product

import numpy as np

from qnnc.ansatz import Template, perceptron
from qnnc.ansatz.perceptrons import INPUTS, encoding_gates
from qnnc.errors import InputError
from qnnc.fitting.simulate import outputs
from qnnc.fitting.training import Network
from qnnc.model import Gate, Model, Observable
from qnnc.study.figures import expressivity as figures
from qnnc.study.measures import PICTURE_SIDE, grid, picture, signs
from qnnc.study.study import Row, Study, Task
from qnnc.study.teacher_student import POINTS, learn

RADIUS = 2.0  # the paper gives none; QP's published 0.64 inside the circle points to about this
_EDGE = np.full(2, math.pi)
_LABELLINGS = {"inside -1": (1, False), "inside +1": (-1, False), "inside +1, X gate": (-1, True)}


def encoding(*, seeds: int = 10, radius: float = RADIUS) -> Study:
    """PCA of the encoded states' probabilities, and how well QP learns after each encoding (Fig. 6)."""
    return Study(
        name="encoding",
        title="The circle after each encoding",
        tasks=[
            Task(_encoded, name=name, radius=radius, seed=seed)
            for name in ("rx", "rot")
            for seed in range(seeds)
        ],
        index=("encoding",),
        measures=("explained_variance", "separable", "loss", "accuracy"),
        draw=figures.encoding,
    )


def label_flip(*, seeds: int = 10, radius: float = RADIUS) -> Study:
    """QP with the labels either way round, and with an X before its measurement (Fig. 11)."""
    return Study(
        name="label-flip",
        title="QP on the circle, by which class is -1",
        tasks=[
            Task(_labelled, labels=labels, radius=radius, seed=seed)
            for labels in _LABELLINGS
            for seed in range(seeds)
        ],
        index=("labels",),
        measures=("loss", "accuracy", "p1_on_minus"),
        draw=figures.label_flip,
        paper=[{"labels": "inside -1", "p1_on_minus": 0.64}, {"labels": "inside +1", "p1_on_minus": 0.06}],
    )


def _encoded(name: str, radius: float, seed: int) -> list[Row]:
    """`separable` is the accuracy of the least-squares quadratic boundary in the plane of the PCA."""
    rng = np.random.default_rng(seed)
    points = rng.uniform(-_EDGE, _EDGE, (POINTS, 2))
    labels, chances = _outside(points, radius), _basis_probabilities(name, points)
    left, strengths, _ = np.linalg.svd(chances - chances.mean(0), full_matrices=False)
    u, v = (left * strengths)[:, :2].T
    terms = np.column_stack([np.ones(POINTS), u, v, u * u, u * v, v * v])
    row = {
        "encoding": name,
        "explained_variance": (strengths[:2] ** 2).sum() / (strengths**2).sum(),
        "separable": np.mean(signs(terms @ np.linalg.lstsq(terms, labels, rcond=1e-9)[0]) == labels),
        **_learnt(perceptron("qp", encoding=name), points, labels, rng),
    }
    return [row | ({} if seed else {"points": np.column_stack([u, v, labels]).round(4).tolist()})]


def _labelled(labels: str, radius: float, seed: int) -> list[Row]:
    rng, (sign, flipped), student = np.random.default_rng(seed), _LABELLINGS[labels], perceptron("qp")
    if flipped:
        model = student.model
        student = replace(student, model=model.with_gates([*model.gates, Gate("x", model.readout)]))
    points = rng.uniform(-_EDGE, _EDGE, (POINTS, 2))
    wanted = picture(sign * _outside(grid(-_EDGE, _EDGE, PICTURE_SIDE), radius))
    row = {"labels": labels, **_learnt(student, points, sign * _outside(points, radius), rng)}
    return [row | ({} if seed else {"teacher_map": wanted})]


def _learnt(student: Template, points: np.ndarray, labels: np.ndarray, rng: np.random.Generator) -> Row:
    """`p1_on_minus` is the mean chance of measuring 1 on the points labelled -1."""
    network = Network(student)
    weights = learn(network, points, labels, rng).weights
    found = network.outputs(weights, points)
    return {
        "loss": np.mean((found - labels) ** 2),
        "accuracy": np.mean(signs(found) == labels),
        "p1_on_minus": np.mean((1 - found[labels < 0]) / 2),
        "map": picture(network.outputs(weights, grid(-_EDGE, _EDGE, PICTURE_SIDE))),
    }


def _outside(points: np.ndarray, radius: float) -> np.ndarray:
    if not 0.5 <= radius <= 4:
        raise InputError(f"--radius is {radius}; give from 0.5 to 4, so that both classes have points")
    return signs(np.linalg.norm(points, axis=1, keepdims=True) - radius)


def _basis_probabilities(name: str, points: np.ndarray) -> np.ndarray:
    """Of 00, 01, 10 and 11: each projector is (1 ± Z0)(1 ± Z1) / 4."""
    model = Model.from_gates(encoding_gates(name), INPUTS, 2)
    means = outputs(model.with_fields(observables=(*model.observables, Observable.z(0, 1))), points)
    return (1 + means @ np.array([(a, b, a * b) for a, b in product((1, -1), repeat=2)]).T) / 4
