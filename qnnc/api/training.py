"""Training a network from scratch, so that anyone can make a teacher."""

import json
import math
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import sympy

from qnnc.ansatz import parse_circuit
from qnnc.ansatz.encoders import encoder_gates, network
from qnnc.api.features import FEATURE_SETS, feature_file
from qnnc.errors import InputError
from qnnc.fitting.adam import Adam
from qnnc.fitting.simulate import outputs
from qnnc.fitting.training import Network, TrainingSet
from qnnc.formats import loading
from qnnc.formats.data import LABEL, read_table, split_table
from qnnc.formats.documents import about
from qnnc.formats.labels import Label, distinct_labels, encode, label_values
from qnnc.model import Angle, Dataset, Head, Model
from qnnc.report.files import chosen_formats, model_files
from qnnc.report.folder import write_folder

MAX_QUBITS = 16
MAX_CLASSES = 100
_ONE_TO_ONE_FEATURES = 4


@dataclass(frozen=True)
class Training:
    """A trained model.

    Attributes:
        losses: each epoch's mean over its batches.
        metric: "accuracy", or "mean squared error" for a numeric target.
        scores: that metric on the "train" rows, and on any "validation" rows.
        rescaled: the inputs that spanned more than a turn. Their angles hold the scaling.
    """

    model: Model
    losses: list[float]
    metric: str
    scores: dict[str, float]
    rescaled: tuple[str, ...]

    @property
    def report(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "model"}

    def save(self, folder: str | os.PathLike[str], *, force: bool = False) -> Path:
        """Writes a folder that every command takes as MODEL."""
        files = model_files(self.model, None, chosen_formats(self.model, None))
        files["training.json"] = json.dumps(self.report, indent=2) + "\n"
        return write_folder(folder, files, force=force)


def train(
    data: Any,
    *,
    ansatz: str = "c15",
    layers: int | None = None,
    encoder: str | None = None,
    epochs: int = 10,
    rate: float = 0.2,
    batch: int = 32,
    seed: int = 0,
    validation: Any = None,
    label: str | None = None,
) -> Training:
    """An encoder, layers of an ansatz, Z on each qubit and a dense head, trained by Adam.

    Args:
        data: labelled rows as `qnnc.load` takes them, or the name of a shipped set such as "iris".
            Whole numbers and text are classes, for a softmax head. Other labels are a numeric target.
        ansatz: c1 to c19, or with its layers, as in "c15x7".
        encoder: see `qnnc.ansatz.encoders.encoder_gates`. Default: 1:1 up to four features, then 2:1.
        validation: rows that are only scored.
    """
    trainer = Adam(epochs=epochs, rate=rate, batch=batch)
    if seed < 0:
        raise InputError(f"--seed is {seed}; give a number from 0 up")
    inputs, rows, classes = _labelled_rows(data_source(data), label)
    angles = [_angle(name, column) for name, column in zip(inputs, rows.features.T, strict=True)]
    gates = encoder_gates(encoder or ("1:1" if len(inputs) <= _ONE_TO_ONE_FEATURES else "2:1"), angles)
    if (width := gates[-1].qubits[0] + 1) > MAX_QUBITS:
        raise InputError(
            f"{len(inputs)} features take {width} qubits, and at most {MAX_QUBITS} can be trained; "
            "reduce the features, or put more on each qubit with an encoder such as hzxzx"
        )
    name, count = parse_circuit(ansatz) or (ansatz, 1)
    template, rng = (
        network(gates, inputs, name, count if layers is None else layers),
        np.random.default_rng(seed),
    )
    head = _first_head(width, classes, rng)
    unseen = None if validation is None else _validation(template.model, head, validation, label)
    model, losses = _fitted(Network(template), head, rows, trainer, rng)
    scores = {part: score(model, found) for part, found in (("train", rows), ("validation", unseen)) if found}
    rescaled = tuple(name for name, angle in zip(inputs, angles, strict=True) if angle != sympy.Symbol(name))
    return Training(model, losses, "accuracy" if classes else "mean squared error", scores, rescaled)


def data_source(data: Any, part: str = "train") -> Any:
    """A shipped set's name stands for its file, unless a file has that name."""
    is_name = isinstance(data, str | Path) and str(data).lower() in FEATURE_SETS and not os.path.isfile(data)
    return feature_file(str(data).lower(), part) if is_name else data


def score(model: Model, rows: Dataset) -> float:
    """Noiseless accuracy, or mean squared error."""
    assert model.head is not None
    answers = model.head.predict(outputs(model, rows.features))
    return float(
        np.mean(answers == rows.labels if model.head.is_classifier else (answers - rows.labels) ** 2)
    )


def _labelled_rows(data: Any, label: str | None) -> tuple[list[str], Dataset, tuple[Label, ...] | None]:
    with about(data if isinstance(data, str | os.PathLike) else "the data"):
        table = read_table((data.features, data.labels) if isinstance(data, Dataset) else data, label)
        names = [column.name for column in table.columns if column.name and not column.is_index]
        if label is None and not table.has_header:
            names.pop()
        names = [name for name in names if name.casefold() != (label or LABEL).casefold()]
        inputs = [f"x{k}" for k in range(len(names))] if all(map(str.isdecimal, names)) else names
        if label is None and table.has_header and LABEL not in (c.name.casefold() for c in table.columns):
            raise InputError("there is no column called label; name the label column with --label")
        features, column = split_table(table, inputs, label=label, renamed={})
        if column is None or not inputs:
            raise InputError("training needs features and labels; give a column for each, and a header")
        values = label_values(column)
        classes = _classes(distinct_labels([values]))
    head = classes and Head(np.zeros((len(classes), 1)), np.zeros(len(classes)), classes)
    return inputs, Dataset(features, encode(values, head or None, ())), classes


def _classes(labels: tuple[Label, ...]) -> tuple[Label, ...] | None:
    if len(labels) < 2:
        raise InputError(f"every row has the label {labels[0]!r}; give rows of at least two classes")
    if len(labels) > 2 and any(isinstance(label, float) for label in labels):
        return None
    if len(labels) > MAX_CLASSES:
        raise InputError(
            f"there are {len(labels)} different labels, and the limit is {MAX_CLASSES} classes; "
            "check --label, or scale a numeric target to fractions between -1 and 1"
        )
    return labels


def _angle(name: str, values: np.ndarray) -> Angle:
    """A rotation repeats after one turn, so a wider feature is mapped to [-π/2, π/2]."""
    low, high = float(values.min()), float(values.max())
    if high - low <= math.tau + 0.01:
        return sympy.Symbol(name)
    return math.pi / (high - low) * (sympy.Symbol(name) - (low + high) / 2)


def _first_head(width: int, classes: tuple[Label, ...] | None, rng: np.random.Generator) -> Head:
    """Glorot's uniform start, as in Keras."""
    scores = len(classes) if classes else 1
    return Head(
        rng.uniform(-1, 1, (scores, width)) * math.sqrt(6 / (scores + width)), np.zeros(scores), classes
    )


def _validation(model: Model, head: Head, source: Any, label: str | None) -> Dataset:
    shell = model.with_gates((), head=head)
    rows = loading.load(shell, validation=data_source(source, "test"), label=label).validation
    if rows is None or rows.labels is None:
        raise InputError("the validation data has no labels; give it the same columns as the training data")
    return rows


def _fitted(
    model: Network, head: Head, rows: Dataset, trainer: Adam, rng: np.random.Generator
) -> tuple[Model, list[float]]:
    """A numeric target is standardised for the fit, and the head undoes that."""
    assert rows.labels is not None
    mean, spread = (0.0, 1.0) if head.classes else (rows.labels.mean(), rows.labels.std())
    targets = np.eye(len(head.bias))[rows.labels] if head.classes else (rows.labels[:, None] - mean) / spread
    training_set, start = (
        TrainingSet(rows.features, targets, head.is_classifier),
        model.template.random_weights(rng),
    )
    weights, head, losses = model.fit(training_set, start, trainer, rng, head=head, train_head=True)
    head = Head(spread * head.weights, spread * head.bias + mean, head.classes)
    return model.template.bind(weights).with_fields(head=head), losses
