"""The distillation paper's width experiment, up to 12 qubits: c2x6 in the gates of c2x4."""

import itertools
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.harness.tables import Rows, cell, mean, table
from benchmarks.harness.task import Row, Task
from benchmarks.harness.timing import timed
from qnnc.ansatz import layered
from qnnc.fitting.unitaries import MAX_QUBITS
from qnnc.study.methods import default_student, fixed_students
from qnnc.study.synthesis import _state
from qnnc.validation import unitary_distance

TITLE = "Global synthesis against blocks, by width"
_METHODS = {"paper": "Global, dual annealing", "global": "Global, L-BFGS", "blocks": "Blocks"}
_WIDTHS, _SEEDS = range(2, 13), range(3)


def tasks() -> Iterator[Task]:
    for seed, width, method in itertools.product(_SEEDS, _WIDTHS, _METHODS):
        if method == "blocks" or width <= MAX_QUBITS:
            run, is_extra = partial(_fit, width, seed, method), seed > 0 or width % 2 == 1
            yield Task(f"c2x6-{width}-seed{seed}", method, run, cap=25, extra=is_extra)


def _fit(width: int, seed: int, method: str, folder: Path) -> Row:
    circuit = layered("c2", width, 6)
    teacher = circuit.bind(circuit.random_weights(np.random.default_rng([width, seed])))
    if method == "blocks":
        options = {"recipe": "blocks", "keep": "unitary", "max_two_qubit": _gates(width)}
        student, seconds = timed(lambda: default_student(teacher, seed, **options))
    else:
        student, seconds = timed(
            lambda: fixed_students(teacher, "c2x4", seed, paper=method == "paper")[0].model
        )
    return {
        "two_qubit": student.two_qubit_count,
        "fidelity": float(abs(np.vdot(_state(teacher), _state(student))) ** 2),
        "measured": unitary_distance(teacher, student, np.empty((1, 0))),
        "seconds": seconds,
    }


def _gates(width: int) -> int:
    return 4 * (width - 1)


def tables(rows: dict[str, Rows]) -> list[str]:
    def runs(width: int, method: str) -> list[Row]:
        return [row for seed in _SEEDS if (row := rows["width"].get((f"c2x6-{width}-seed{seed}", method)))]

    def summary(width: int, method: str) -> str:
        found = runs(width, method)
        if not found:
            return "too wide" if method != "blocks" and width > MAX_QUBITS else "-"
        if unfinished := [row for row in found if row["status"] != "done"]:
            return cell(unfinished[0], "seconds")
        return "{:.3f}, {:.3f}, {:.1f}".format(*(mean(found, n) for n in ("fidelity", "measured", "seconds")))

    teachers = {width: max(len(runs(width, method)) for method in _METHODS) for width in _WIDTHS}
    lines = ([w, _gates(w), n, *(summary(w, m) for m in _METHODS)] for w, n in teachers.items() if n)
    header = ["Qubits", "Most gates", "Teachers", *_METHODS.values()]
    return [table("Each cell has the state fidelity, d and the seconds on one core.", header, lines)]
