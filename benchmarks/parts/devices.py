"""Devices whose noise is much weaker than Almaden's, or of another kind."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import qnnc
from benchmarks.cases import PAPER, STRONG, SUITE, TRIO
from benchmarks.compressing import by_call, recipe_file
from benchmarks.harness.tables import ACCURACY, Rows, comparison, select
from benchmarks.harness.task import Row, Task
from benchmarks.parts.baselines import refitted
from benchmarks.parts.peers import qiskit
from benchmarks.scoring import DRAWS, SHOTS, score
from qnnc.validation import check_native, noiseless_outputs, noisy_outputs

TITLE = "Other devices"
_IBM, _RIGETTI = "fake_fez", "rigetti-cepheus"
_METHODS = {
    "default": "qnnc",
    "refitted": "Exact compile, head refitted under noise",
    "exact": "Exact compile",
    "qiskit": "Qiskit level 3",
}


def tasks() -> Iterator[Task]:
    for case in PAPER + STRONG:
        for device, scorer, method, baseline in (
            (_IBM, partial(score, device=_IBM), "qiskit", partial(qiskit, device=_IBM)),
            (_RIGETTI, _by_validation, "exact", _exact),
        ):
            runs = {"default": partial(by_call, target=device), "refitted": partial(refitted, target=device)}
            for name, run in (runs | {method: baseline}).items():
                yield Task(
                    case,
                    f"{device}-{name}",
                    partial(run, case),
                    partial(scorer, case),
                    extra=case not in TRIO,
                )


def _exact(case: str, folder: Path) -> Row:
    idle = recipe_file(folder, [{"name": "blocks", "when": ["unitary"]}])  # this job is about accuracy
    return by_call(case, folder, target=_RIGETTI, recipe=idle)


def _by_validation(case: str, folder: Path) -> Row:
    """Aer has no model of a Rigetti device, so this uses qnnc's own, from the published calibration."""
    model, rows, _ = qnnc.load(folder / "out", data=SUITE / case / "test.csv")
    target = qnnc.load_target(_RIGETTI)
    check_native(model, target)
    runs = {
        "ideal_accuracy": noiseless_outputs(model, rows.features),
        "noisy_accuracy": noisy_outputs(model, target, rows.features, shots=SHOTS, draws=DRAWS),
    }
    return {
        name: float(np.mean(model.head.predict(run.outputs) == rows.labels)) for name, run in runs.items()
    }


def tables(rows: dict[str, Rows]) -> list[str]:
    def compared(device: str, caption: str) -> str:
        groups = {
            label: select(rows["devices"], f"{device}-{m}", PAPER + STRONG) for m, label in _METHODS.items()
        }
        return comparison(f"`{device}`{caption}.", groups, ACCURACY)

    return [compared(_IBM, ""), compared(_RIGETTI, ", scored by `qnnc.validation`, which is our own")]
