"""The distillation paper's accuracies: Tables I and II, and Fig. 7.

A column such as `c15x2` is the student after synthesis, and `c15x2_tuned` after two epochs more.
`default_frozen` and `default_free` are the default recipe with and without `--freeze-encoder`.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

from qnnc.api.features import FEATURE_SETS, IMAGE_SETS
from qnnc.api.training import score
from qnnc.errors import InputError
from qnnc.model import Dataset, Model
from qnnc.passes.exact import exact_compile
from qnnc.study import published
from qnnc.study.figures import distillation as figures
from qnnc.study.methods import default_student, fixed_students, noisy_accuracy, trained_teacher
from qnnc.study.roles import listed_specs
from qnnc.study.study import Row, Study, Task
from qnnc.targets import load_target

DEVICES = ("fake_melbourne", "fake_almaden")
DEFAULTS = {"default_frozen": True, "default_free": False}


def retargeting(*, seeds: int = 3, compress_seeds: int = 2, datasets: Any = IMAGE_SETS) -> Study:
    """Two layers of c6 to six of c2 or c9 (Table I)."""
    students = ("c2x6", "c9x6")
    tasks = _tasks("c6x2", students, "ibm", datasets, seeds, compress_seeds)
    return _table(
        "retargeting", "Retargeting c6x2 (Table I)", tasks, students, published.RETARGETING, datasets
    )


def compression(*, seeds: int = 3, compress_seeds: int = 2, datasets: Any = IMAGE_SETS) -> Study:
    """Seven layers of c15 to two, four or five (Table II)."""
    students = ("c15x2", "c15x4", "c15x5")
    tasks = _tasks("c15x7", students, DEVICES[1], datasets, seeds, compress_seeds)  # shared with `noise`
    return _table(
        "compression", "Compressing c15x7 (Table II)", tasks, students, published.COMPRESSION, datasets
    )


def noise(*, seeds: int = 3, compress_seeds: int = 2, datasets: Any = IMAGE_SETS) -> Study:
    """Accuracy on fake_melbourne and fake_almaden with 1,024 shots, over all the data sets (Fig. 7)."""
    students = ("c15x2", "c15x4")
    return Study(
        name="noise",
        title="Accuracy of c15x7 and its students under noise (Fig. 7)",
        tasks=[t for on in DEVICES for t in _tasks("c15x7", students, on, datasets, seeds, compress_seeds)],
        index=("device", "subset"),
        measures=_measures(students),
        draw=partial(figures.accuracy, by="device"),
        paper=published.NOISE,
        where={"noisy": True},
        pooled="device",
    )


def _table(
    name: str, title: str, tasks: list[Task], students: Sequence[str], paper: list[Row], datasets: Any
) -> Study:
    return Study(
        name=name,
        title=title,
        tasks=tasks,
        index=("dataset", "subset"),
        measures=_measures(students),
        draw=partial(figures.accuracy, by="dataset"),
        paper=[row for row in paper if row["dataset"] in _datasets(datasets)],
        where={"noisy": False},
        pooled="dataset",
    )


def _measures(students: Sequence[str]) -> list[str]:
    models = ["teacher", *(student + stage for student in students for stage in ("", "_tuned")), *DEFAULTS]
    return [*models, *(f"{name}_gates" for name in ("teacher", *students, *DEFAULTS))]


def _datasets(datasets: Any) -> list[str]:
    names = [name.lower() for name in listed_specs(datasets, "--datasets")]
    for name in sorted(set(names).difference(FEATURE_SETS)):
        raise InputError(f"the data set {name!r} is unknown; choose from {', '.join(FEATURE_SETS)}")
    return names


def _tasks(
    teacher: str, students: Sequence[str], device: str, datasets: Any, seeds: int, compress_seeds: int
) -> list[Task]:
    return [
        Task(_scored, dataset=dataset, teacher=teacher, method=method, device=device, seed=seed)
        for dataset in _datasets(datasets)
        for method in ("teacher", *students, *DEFAULTS)
        for seed in range(min(seeds, compress_seeds) if method in DEFAULTS else seeds)
    ]


def _scored(dataset: str, teacher: str, method: str, device: str, seed: int) -> list[Row]:
    """The test rows are used here alone, after every choice is made."""
    model, rows, test = trained_teacher(dataset, teacher, seed)
    students, target = _compiled(model, rows, method, device, seed), load_target(device)
    return [
        {"dataset": dataset, "device": device, "subset": subset, "noisy": noisy}
        | {f"{method}_gates": students[method].two_qubit_count}
        | {
            name: noisy_accuracy(student, target, part, seed) if noisy else score(student, part)
            for name, student in students.items()
        }
        for subset, part in (("train", rows), ("test", test))
        for noisy in sorted({False, target.is_noisy})
    ]


def _compiled(teacher: Model, rows: Dataset, method: str, device: str, seed: int) -> dict[str, Model]:
    if method == "teacher":
        return {method: exact_compile(teacher, load_target(device), keep_unitary=False, seed=seed)}
    if method in DEFAULTS:
        return {
            method: default_student(teacher, seed, target=device, data=rows, freeze_encoder=DEFAULTS[method])
        }
    before, after = fixed_students(teacher, method, seed, rows=rows, target=device)
    return {method: before.model, f"{method}_tuned": after.model}
