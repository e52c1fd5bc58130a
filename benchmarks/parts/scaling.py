"""Each command and interface on generated models, as the qubits, the rows and the device grow."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from qiskit import transpile

import qnnc
from benchmarks.cases import DEVICE
from benchmarks.compressing import compress_call, compress_command, flags
from benchmarks.harness.tables import Rows, cell, figure, table
from benchmarks.harness.task import Row, Task
from benchmarks.harness.timing import command, timed
from benchmarks.scoring.devices import backend
from benchmarks.wide_teachers import brickwork
from qnnc.formats.qasm.writer import dumps
from qnnc.formats.qiskit_circuits import to_qiskit

TITLE = "Scaling"
WIDTHS, COUNTS = (2, 4, 8, 16), (50, 1000, 10_000, 100_000)
TARGETS = {"fake_manila": 5, "fake_almaden": 20, "fake_sherbrooke": 127, "fake_fez": 156}
_LAYERS, _CLASSES, _TOLERANCE = 6, 3, 0.01
_INTERFACES = {"cli": "CLI", "python": "Python", "cirq": "Cirq transformer", "qiskit": "Qiskit `transpile`"}
_BY_WIDTH, _BY_ROWS, _BY_TARGET = (
    ("compress", "predict"),
    ("compress", "predict", "evaluate"),
    ("compress", "cost"),
)


def tasks() -> Iterator[Task]:
    for count in COUNTS:
        for name in _BY_ROWS:
            run = partial(_command, name, count=count)
            yield Task(f"rows-{count}", name, run, cap=60, extra=count == 1000)
    for target in TARGETS:
        for name in _BY_TARGET:
            yield Task(target, name, partial(_command, name, target=target), cap=60, extra=target == DEVICE)
    for width in WIDTHS:
        for name in _INTERFACES:
            yield Task(f"qubits-{width}", name, partial(_unitary, name, width), cap=60, extra=width == 8)
    for width in WIDTHS:
        for name in _BY_WIDTH:
            yield Task(
                f"qubits-{width}", name, partial(_command, name, width=width), cap=90, extra=width == 8
            )


def _teacher_file(width: int, folder: Path) -> Path:
    (folder / "teacher.qasm").write_text(dumps(brickwork(width, _LAYERS), physical=False))
    return folder / "teacher.qasm"


def _command(name: str, folder: Path, *, width: int = 4, count: int = 1000, target: str = DEVICE) -> Row:
    """On a classifier whose labels are its own answers."""
    rng, teacher = np.random.default_rng(0), brickwork(width, _LAYERS)
    features, weights = rng.uniform(0, np.pi, (count, width)), rng.normal(0, 5, (_CLASSES, width))
    logits = qnnc.predict(teacher, features).outputs @ weights.T
    files, bias = {"head": folder / "head.json", "data": folder / "rows.csv"}, -logits.mean(0)
    files["head"].write_text(json.dumps({"weights": weights.tolist(), "bias": bias.tolist()}))
    rows = pd.DataFrame(features, columns=teacher.inputs).assign(label=(logits + bias).argmax(1))
    rows.to_csv(files["data"], index=False)
    if name == "compress":
        return compress_command(_teacher_file(width, folder), folder, target=target, **files)
    options = {"predict": files, "evaluate": files | {"target": target}, "cost": {"target": target}}[name]
    return command(name, _teacher_file(width, folder), *flags(options))


def _unitary(interface: str, width: int, folder: Path) -> Row:
    teacher, options = brickwork(width, _LAYERS), {"keep": "unitary", "tolerance": _TOLERANCE}
    if interface == "cli":
        return compress_command(_teacher_file(width, folder), folder, target=DEVICE, **options)
    if interface == "python":
        return compress_call(teacher, folder, target=DEVICE, **options)
    if interface == "cirq":
        found, seconds = timed(lambda: qnnc.transformer(teacher.circuit, **options))
        return {"seconds": seconds, "two_qubit": sum(len(op.qubits) == 2 for op in found.all_operations())}
    settings = {"init_method": "qnnc", "unitary_synthesis_plugin_config": options, "seed_transpiler": 0}
    found, seconds = timed(partial(transpile, to_qiskit(teacher), backend(DEVICE), **settings))
    return {"seconds": seconds, "two_qubit": found.num_nonlocal_gates()}


def tables(rows: dict[str, Rows]) -> list[str]:
    def grid(
        caption: str, corner: str, cases: dict[str, str], methods: dict[str, str], show: Callable
    ) -> str:
        lines = ([label, *(show(rows["scaling"].get((c, m))) for m in methods)] for c, label in cases.items())
        return table(caption, [corner, *methods.values()], lines)

    def commands(caption: str, corner: str, cases: dict[str, str], names: tuple[str, ...]) -> str:
        return grid(
            caption, corner, cases, {n: f"`qnnc {n}`" for n in names}, partial(_time_and, "megabytes", "MB")
        )

    widths = {f"qubits-{width}": str(width) for width in WIDTHS}
    targets = {name: f"`{name}` ({size} qubits)" for name, size in TARGETS.items()}
    unitary = f"`--keep unitary --tolerance {_TOLERANCE}`. Only the CLI's time includes the imports."
    return [
        commands(
            "By rows, on 4 qubits.", "Rows", {f"rows-{count}": f"{count:,}" for count in COUNTS}, _BY_ROWS
        ),
        commands("By device, on 4 qubits and 1,000 rows.", "Target", targets, _BY_TARGET),
        commands("By width, on 1,000 rows.", "Qubits", widths, _BY_WIDTH),
        grid(unitary, "Qubits", widths, _INTERFACES, partial(_time_and, "two_qubit", "gates")),
    ]


def _time_and(name: str, unit: str, row: Row | None) -> str:
    seconds = cell(row, "seconds")
    return seconds if figure(row, "seconds") is None else f"{seconds} s, {cell(row, name)} {unit}"
