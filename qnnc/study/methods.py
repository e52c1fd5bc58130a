"""The teachers of the distillation studies, and the ways of compressing them that are compared."""

from functools import lru_cache
from typing import Any

import numpy as np

from qnnc.api.compressing import compress
from qnnc.api.features import feature_file
from qnnc.api.training import train
from qnnc.compiler.recipe import read_recipe, run_recipe
from qnnc.formats import loading
from qnnc.model import Dataset, Model
from qnnc.passes.job import Candidate, Job
from qnnc.passes.options import Options
from qnnc.targets import Target, load_target
from qnnc.tasks import Pool
from qnnc.validation import noisy_outputs

SHOTS = 1024
NOISY_ROWS = 300


@lru_cache(maxsize=64)
def trained_teacher(dataset: str, shape: str, seed: int) -> tuple[Model, Dataset, Dataset]:
    """A teacher such as `c15x7`, trained as in the paper, with its training rows and its test rows."""
    model = train(dataset, ansatz=shape, seed=seed).model
    _, rows, test = loading.load(model, data=feature_file(dataset), validation=feature_file(dataset, "test"))
    assert rows is not None and test is not None
    return model, rows, test


def fixed_students(
    teacher: Model,
    shape: str,
    seed: int,
    *,
    rows: Dataset | None = None,
    target: str = "ibm",
    paper: bool = True,
) -> list[Candidate]:
    """The template pass alone: the synthesised student and, given `rows`, the fine-tuned one.

    It is run by the paper's recipe or by the default one. Without rows it keeps the unitary.
    """
    ansatz, _, layers = shape.partition("x")
    options = Options(ansatz=ansatz, layers=int(layers), seed=seed)
    job = Job(teacher, load_target(target), options, "accuracy" if rows else "unitary", None, Pool(), rows)
    return run_recipe(read_recipe("paper" if paper else "default"), job, [])


def default_student(teacher: Model, seed: int, *, target: str = "ibm", **options: Any) -> Model:
    return compress(teacher, target=target, seed=seed, jobs=1, **options).model


def noisy_accuracy(model: Model, target: Target, rows: Dataset, seed: int) -> float:
    """On a seeded sample of the rows, the same for every model."""
    assert model.head is not None
    rows = rows[np.random.default_rng(seed).permutation(len(rows))[:NOISY_ROWS]]
    found = noisy_outputs(model, target, rows.features, shots=SHOTS, draws=4, seed=seed).outputs
    return float(np.mean(model.head.predict(found) == rows.labels))
