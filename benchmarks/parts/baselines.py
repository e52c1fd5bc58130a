"""Simpler methods that could make qnnc needless."""

import itertools
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd

import qnnc
from benchmarks.cases import PAPER, STRONG, SUITE, TRIO, read_rows
from benchmarks.compressing import by_call, recipe_file
from benchmarks.harness.tables import ACCURACY, Rows, comparison, select
from benchmarks.harness.task import Row, Task
from benchmarks.scoring import score
from qnnc.model import Gate

TITLE = "Baselines"
_SIZES = {"30": 30, "100": 100, "all": None}


def tasks() -> Iterator[Task]:
    for case in PAPER + STRONG:
        yield Task(case, "logistic", partial(_logistic, case))
        yield Task(case, "refitted", partial(refitted, case), partial(score, case))
        yield Task(case, "zero", partial(by_call, case, max_two_qubit=0), partial(score, case))
    for case, size in itertools.product(PAPER + STRONG, _SIZES):
        for name, taught in (("taught", True), ("untaught", False))[size == "all" :]:
            run = partial(_on_few_rows, case, _SIZES[size], taught)
            yield Task(case, f"{name}-{size}", run, partial(score, case), extra=case not in TRIO)


def refitted(case: str, folder: Path, **options: str) -> Row:
    return by_call(
        case, folder, recipe=recipe_file(folder, [{"name": "finetune", "angles": False}]), **options
    )


def _logistic(case: str, folder: Path) -> Row:
    from sklearn.linear_model import LogisticRegression

    (columns, labels), (test_columns, test_labels) = (read_rows(case, split) for split in ("train", "test"))
    fitted = LogisticRegression(max_iter=5000).fit(pd.DataFrame(columns), labels)
    return {"ideal_accuracy": float(fitted.score(pd.DataFrame(test_columns), test_labels))}


def _on_few_rows(case: str, count: int | None, taught: bool, folder: Path) -> Row:
    data = folder / "rows.csv"
    pd.read_csv(SUITE / case / "train.csv").sample(frac=1, random_state=0)[:count].to_csv(data, index=False)
    if taught:
        return by_call(case, folder, data=data)
    teacher = qnnc.load(SUITE / case / "teacher.qasm", head=SUITE / case / "head.json").model
    head = qnnc.Head(0 * teacher.head.weights, 0 * teacher.head.bias, tuple(range(teacher.head.class_count)))
    blank = teacher.with_gates(map(partial(_redrawn, np.random.default_rng(0)), teacher.gates), head=head)
    # This teacher has seen no row, and a correction for having seen them would handicap the baseline.
    with mock.patch("qnnc.passes.course.syllabus.Syllabus._load", return_value=0.0):
        return by_call(case, folder, model=blank, head=None, data=data)


def _redrawn(rng: np.random.Generator, gate: Gate) -> Gate:
    angles = tuple(rng.uniform(-np.pi, np.pi, len(gate.angles)).tolist())
    return gate if gate.is_symbolic else gate._replace(angles=angles)


def tables(rows: dict[str, Rows]) -> list[str]:
    methods = {
        "qnnc": ("suite", "default"),
        "qnnc, `--max-two-qubit 0`": ("baselines", "zero"),
        "Exact compile, head refitted under noise": ("baselines", "refitted"),
        "Qiskit level 3": ("peers", "qiskit"),
        "Logistic regression": ("baselines", "logistic"),
    }
    by_rows = {
        f"{size} rows, {words} the teacher".capitalize(): ("baselines", f"{name}-{size}")
        for size in _SIZES
        for name, words in (("taught", "with"), ("untaught", "without"))
    } | {"All rows, with the teacher": ("suite", "default")}

    def compared(caption: str, chosen: dict[str, tuple[str, str]], cases: list[str]) -> str:
        groups = {label: select(rows[part], method, cases) for label, (part, method) in chosen.items()}
        return comparison(caption, groups, ACCURACY)

    return [
        compared("The paper group.", methods, PAPER),
        compared("The strong group.", methods, STRONG),
        compared("What the teacher adds to the search, by labelled rows.", by_rows, PAPER + STRONG),
    ]
