"""Every mode on the trained teachers, as whole processes."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from benchmarks.cases import C15, DEVICE, PAPER, SHAPES, STRONG
from benchmarks.compressing import by_command
from benchmarks.harness.tables import Rows, cell, cells, figure, headings, mean, means, select, table
from benchmarks.harness.task import Row, Task
from benchmarks.scoring import score

TITLE = "The suite"
METHODS = {
    "default": {},
    "unlabelled": {"labelled": False, "tolerance": 0.03},
    "unitary": {"data": None, "keep": "unitary", "tolerance": 0.01},
    "frozen": {"freeze_encoder": True},
    "frozen-5": {"freeze_encoder": True, "max_two_qubit": 5},
    "ibm": {"target": "ibm"},
    "rigetti": {"target": "rigetti"},
}
_NOISELESS = ("ibm", "rigetti")


class Goal(NamedTuple):
    words: str
    is_met: Callable[[list[Row]], bool]


def _mean_goal(name: str, words: str, *, least: float = 0, most: float = float("inf")) -> Goal:
    return Goal(words.format(least or most), lambda rows: least <= mean(rows, name) <= most)


def _gates(most: int) -> Goal:
    return _mean_goal("two_qubit", "≤ {} gates", most=most)


def _noisy(least: float) -> Goal:
    return _mean_goal("noisy_accuracy", "noisy ≥ {}", least=least)


def _each(name: str, most: int, unit: str) -> Goal:
    return Goal(f"each ≤ {most} {unit}", lambda rows: all(row[name] <= most for row in rows))


def _is_near_teacher(row: Row) -> bool:
    allowance = 0.02 + (row["test_rows"] < 200) / row["test_rows"]
    return row["ideal_accuracy"] >= row["teacher_accuracy"] - allowance


_QUICK = [_each("seconds", 10, "s"), _each("megabytes", 1000, "MB")]
_AGREEING = [
    _mean_goal("agreement", "agreement ≥ {}", least=0.97),
    Goal("none under 0.955", lambda rows: all(row["agreement"] >= 0.955 for row in rows)),
]
_SHAPES = [
    Goal("each within 0.02 of its teacher", lambda rows: all(map(_is_near_teacher, rows))),
    _each("seconds", 60, "s"),
    _each("megabytes", 2000, "MB"),
]
_AS_TEACHER = Goal(
    "the teachers' accuracy", lambda rows: mean(rows, "ideal_accuracy") >= mean(rows, "teacher_accuracy")
)
RUNS = (
    ("Paper group", "default", PAPER, [_gates(10), _noisy(0.94), *_QUICK]),
    ("Strong group", "default", STRONG, [_gates(16), _noisy(0.825), *_QUICK]),
    ("Shapes group", "default", SHAPES, _SHAPES),
    (
        "Paper group, no labels, `--tolerance 0.03`",
        "unlabelled",
        PAPER,
        [_gates(30), *_AGREEING, _each("seconds", 15, "s")],
    ),
    ("`c15x7`, `--keep unitary --tolerance 0.01`", "unitary", C15, [_gates(43)]),
    ("Paper group, `--freeze-encoder`", "frozen", PAPER, [_gates(14), _noisy(0.875)]),
    ("Paper group, `--freeze-encoder --max-two-qubit 5`", "frozen-5", PAPER, [_noisy(0.865)]),
    *((f"Paper group, `--target {name}`", name, PAPER, [_gates(12), _AS_TEACHER]) for name in _NOISELESS),
)


def tasks() -> Iterator[Task]:
    for _, method, cases, _ in RUNS:
        device = None if method in _NOISELESS else DEVICE
        for k, case in enumerate(cases):
            run, is_extra = partial(by_command, case, **METHODS[method]), device is None and k % 5 > 0
            yield Task(case, method, run, partial(score, case, device=device), extra=is_extra)


def tables(rows: dict[str, Rows]) -> list[str]:
    names = ("two_qubit", "teacher_accuracy", "ideal_accuracy", "noisy_accuracy", "agreement", "seconds")
    found = [(label, select(rows["suite"], method, cases), goals) for label, method, cases, goals in RUNS]
    lines = ([label, *means(runs, names), _verdicts(runs, goals)] for label, runs, goals in found if runs)
    header = ["Run", "Cases", *headings(names), "Goals"]
    return [table("Means on the test rows. A goal that is missed is in bold.", header, lines), _by_case(rows)]


def _verdicts(rows: list[Row], goals: list[Goal]) -> str:
    is_complete = all(row["status"] == "done" for row in rows)
    return "; ".join(g.words if is_complete and g.is_met(rows) else f"**missed: {g.words}**" for g in goals)


def _by_case(rows: dict[str, Rows]) -> str:
    names = ("two_qubit", "teacher_accuracy", "ideal_accuracy", "noisy_accuracy", "seconds", "megabytes")

    def line(case: str) -> list[str]:
        ours, theirs = rows["suite"].get((case, "default")), rows["peers"].get((case, "qiskit"))
        qiskit = [cell(theirs, "two_qubit"), cell(theirs, "noisy_accuracy")]
        return [f"`{case}`", *cells(ours, names), *qiskit, _losses(ours, theirs)]

    header = ["Case", *headings(names), "Qiskit: gates", "Qiskit: noisy", "Where qnnc loses"]
    return table("Each case with default options.", header, map(line, PAPER + STRONG + SHAPES))


def _losses(ours: Row | None, theirs: Row | None) -> str:
    def exceeds(first: float | None, second: float | None, factor: int = 1) -> bool:
        return first is not None and second is not None and first * factor > second

    checks = {
        "below the teacher": exceeds(figure(ours, "teacher_accuracy"), figure(ours, "ideal_accuracy")),
        "below Qiskit under noise": exceeds(figure(theirs, "noisy_accuracy"), figure(ours, "noisy_accuracy")),
        "over a third of Qiskit's gates": exceeds(figure(ours, "two_qubit"), figure(theirs, "two_qubit"), 3),
    }
    return "; ".join(words for words, holds in checks.items() if holds) or "-"
