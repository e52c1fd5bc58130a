"""Scores circuit.qasm and head.json on a case's test rows. It imports nothing from qnnc."""

import json
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from qiskit import QuantumCircuit, qasm3, transpile

from benchmarks.cases import DEVICE, SUITE, read_rows
from benchmarks.harness.task import Row
from benchmarks.scoring import rules
from benchmarks.scoring.devices import backend, noise_of
from benchmarks.scoring.outcomes import Listing, probabilities

SHOTS, DRAWS, MOST_NOISY_QUBITS = 1024, 16, 8


def score(case: str, folder: Path, *, device: str | None = DEVICE) -> Row:
    """Of the result in the folder's `out`. Without a device there is no noise, and any gate will do."""
    student = Listing.of(qasm3.loads((folder / "out" / "circuit.qasm").read_text()))
    head, (columns, labels) = _head(folder / "out"), read_rows(case, "test")
    teacher, taught = teacher_classes(case, "test")
    rules.check_head(head, _head(SUITE / case), len(student.read))
    rules.check_encoder(student, teacher, columns)
    noisy, ideal = None, classes(probabilities(student, columns), head)
    if device is not None:
        rules.check_native(student, backend(device).target)
        if len(student.active) <= MOST_NOISY_QUBITS:
            chances = probabilities(student, columns, noise_of(device))
            counts = np.random.default_rng(0).multinomial(SHOTS, chances, (DRAWS, len(labels)))
            noisy = float(np.mean(classes(counts / SHOTS, head) == labels))
    return {
        "two_qubit": sum(len(step.qubits) == 2 for step in student.steps),
        "depth": _depth(student),
        "agreement": float(np.mean(ideal == taught)),
        "teacher_accuracy": float(np.mean(taught == labels)),
        "ideal_accuracy": float(np.mean(ideal == labels)),
        "noisy_accuracy": noisy,
        "test_rows": len(labels),
    }


def read_teacher(case: str) -> QuantumCircuit:
    return qasm3.loads((SUITE / case / "teacher.qasm").read_text())


def plain(circuit: QuantumCircuit) -> Listing:
    """In rotations by one angle each, as the rule for encoders counts them."""
    return Listing.of(
        transpile(circuit, basis_gates=["h", "rx", "ry", "rz", "cx", "cz"], optimization_level=0)
    )


@cache
def teacher_classes(case: str, split: str) -> tuple[Listing, np.ndarray]:
    teacher = plain(read_teacher(case))
    return teacher, classes_under_teachers_head(teacher, case, split)


def classes_under_teachers_head(listing: Listing, case: str, split: str) -> np.ndarray:
    return classes(probabilities(listing, read_rows(case, split)[0]), _head(SUITE / case))


def classes(frequencies: np.ndarray, head: dict[str, Any]) -> np.ndarray:
    """From frequencies[..., outcome]."""
    masks = np.zeros(len(head["observables"]), int)
    for k, observable in enumerate(head["observables"]):
        for factor in observable.split("*"):
            masks[k] ^= 1 << int(factor.removeprefix("Z"))
    signs = (-1.0) ** np.bitwise_count(np.arange(frequencies.shape[-1])[:, None] & masks)
    return np.argmax(frequencies @ signs @ np.transpose(head["weights"]) + head["bias"], axis=-1)


def _head(folder: Path) -> dict[str, Any]:
    return json.loads((folder / "head.json").read_text())


def _depth(listing: Listing) -> int:
    """Z rotations take no time."""
    levels = dict.fromkeys(listing.active, 0)
    for operation, qubits in listing.steps:
        levels |= dict.fromkeys(qubits, max(map(levels.get, qubits)) + (operation.name not in ("rz", "u1")))
    return max(levels.values())
