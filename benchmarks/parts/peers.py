"""Other compilers on the suite. They keep the encoder and the head, and choose on training rows."""

import shutil
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from qiskit import QuantumCircuit, qasm3
from qiskit.quantum_info import Operator

from benchmarks import scoring
from benchmarks.cases import C15, DEVICE, PAIR, PAPER, SHAPES, STRONG, SUITE
from benchmarks.harness.tables import Rows, cells, headings, ratio, table
from benchmarks.harness.task import Row, Task
from benchmarks.harness.timing import timed, use_one_core
from benchmarks.peers import compilers, synthesis
from benchmarks.scoring.devices import backend

TITLE = "Other compilers"
AGREEMENT, DISTANCE = 0.97, 0.01
_COUNTS = range(32, 68, 4)
_SWEEPS = {"qfactor": synthesis.qfactor, "squander": synthesis.squander, "aqc": synthesis.aqc}
_AGREEING = {
    "qiskit": "Qiskit level 3",
    "pytket": "pytket",
    "qfactor": "BQSKit's QFactor, sweep",
    "squander": "SQUANDER, sweep",
    "aqc": "Qiskit AQC, sweep",
}


def tasks() -> Iterator[Task]:
    def task(case: str, method: str, run: Callable, *, extra: bool = False) -> Task:
        return Task(case, method, partial(run, case), partial(scoring.score, case), cap=75, extra=extra)

    for case in PAPER + STRONG + SHAPES:
        yield task(case, "qiskit", qiskit)
    for case in C15:
        yield task(case, "aqc-unitary", _unitary_sweep, extra=case not in C15[::3])
    for case in PAPER:
        yield task(case, "pytket", _pytket, extra=case not in PAIR)
        for tool, fit in _SWEEPS.items():
            yield task(case, tool, partial(_agreement_sweep, fit), extra=case not in PAIR or tool == "aqc")


def qiskit(case: str, folder: Path, *, device: str = DEVICE) -> Row:
    return {"seconds": _write(scoring.read_teacher(case), case, folder, device)}


def _pytket(case: str, folder: Path) -> Row:
    block, rebuild = _trained_block(case)
    shorter, seconds = timed(partial(compilers.pytket_peephole, block))
    return {"seconds": seconds + _write(rebuild(shorter), case, folder)}


def _unitary_sweep(case: str, folder: Path) -> Row:
    return _sweep(synthesis.aqc, case, folder, lambda circuit, distance: distance <= DISTANCE)


def _agreement_sweep(fit: Callable, case: str, folder: Path) -> Row:
    _, taught = scoring.teacher_classes(case, "train")

    def agrees(circuit: QuantumCircuit, distance: float) -> bool:
        found = scoring.classes_under_teachers_head(scoring.plain(circuit), case, "train")
        return np.mean(found == taught) >= AGREEMENT

    return _sweep(fit, case, folder, agrees)


def _sweep(fit: Callable, case: str, folder: Path, passes: Callable[[QuantumCircuit, float], bool]) -> Row:
    """The first count of CX that passes, or else the last. Only the fits are timed."""
    use_one_core()
    (block, rebuild), total = _trained_block(case), 0.0
    target = Operator(block)
    for count in _COUNTS:
        fitted, seconds = timed(partial(fit, target, count))
        distance = float(1 - abs(np.vdot(target.data, Operator(fitted).data)) / len(target.data))
        total += seconds
        print(f"{count} CX: d = {distance:.3g} in {seconds:.1f} s", flush=True)
        if passes(rebuild(fitted), distance):
            break
    _write(rebuild(fitted), case, folder)
    return {"seconds": total, "last_fit_seconds": seconds, "measured": distance}


def _trained_block(case: str) -> tuple[QuantumCircuit, Callable[[QuantumCircuit], QuantumCircuit]]:
    """The gates after the encoder's barrier, and a function that puts others in their place."""
    teacher = scoring.read_teacher(case)
    start = [item.name for item in teacher.data].index("barrier")
    encoder, readings = teacher.copy_empty_like(), teacher.copy_empty_like()
    block = QuantumCircuit(teacher.qubits)
    for k, item in enumerate(teacher.data):
        if item.name != "barrier":
            (encoder if k < start else readings if item.name == "measure" else block).append(item)
    return QuantumCircuit(block.num_qubits).compose(block), lambda new: encoder.compose(new).compose(readings)


def _write(circuit: QuantumCircuit, case: str, folder: Path, device: str = DEVICE) -> float:
    """Returns the seconds that Qiskit took to make the circuit native."""
    native, seconds = timed(partial(compilers.level_3, circuit, backend(device).target))
    (folder / "out").mkdir()
    (folder / "out" / "circuit.qasm").write_text(qasm3.dumps(native))
    shutil.copy(SUITE / case / "head.json", folder / "out")
    return seconds


def tables(rows: dict[str, Rows]) -> list[str]:
    unitary = {"aqc-unitary": "Qiskit AQC, sweep"}
    return [
        _table(f"Fewest gates at an agreement of {AGREEMENT}.", rows, "unlabelled", _AGREEING, "agreement"),
        _table(f"Fewest gates at a distance d of {DISTANCE}.", rows, "unitary", unitary, "measured"),
    ]


def _table(caption: str, rows: dict[str, Rows], method: str, tools: dict[str, str], measure: str) -> str:
    names, lines = ("two_qubit", measure, "seconds"), []
    for case in PAPER:
        found = {tool: rows["peers"][case, tool] for tool in tools if (case, tool) in rows["peers"]}
        if set(found) - {"qiskit"}:
            ours = rows["suite"].get((case, method))
            lines.append([f"`{case}`", "**qnnc**", *cells(ours, names), ""])
            lines += [["", tools[tool], *cells(row, names), ratio(row, ours)] for tool, row in found.items()]
    return table(caption, ["Case", "Tool", *headings(names), "Time against qnnc's"], lines)
