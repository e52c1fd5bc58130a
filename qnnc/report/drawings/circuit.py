"""A circuit diagram. Of a large circuit, only the top left corner is drawn."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import networkx as nx

from qnnc.model import Gate, Model
from qnnc.model.angles import is_symbolic
from qnnc.report.drawings.canvas import Canvas
from qnnc.targets.target import PHASES

_WIRES, _COLUMNS, _GATES = 16, 120, 600
_LEFT, _STEP, _ROW = 44, 32, 36


def draw_circuit(model: Model) -> Canvas:
    used = _wire_order(model)
    rows = {qubit: k for k, qubit in enumerate(used[:_WIRES])}
    placed = list(_placed(model.gates, rows))[:_GATES]
    end = _LEFT + _STEP * (max((column for column, _ in placed), default=0) + 1)
    canvas, is_whole = Canvas(end + 56, _ROW * len(rows)), len(placed) == len(model.gates)
    bits = {qubit: bit for bit, qubit in enumerate(model.readout) if model.measured}
    for qubit, row in rows.items():
        y = _ROW * (row + 0.5)
        canvas.text("tick end", _LEFT - 8, y, f"q{qubit}")
        canvas.line("wire", (_LEFT - 4, y), (end + 4, y))
        if not is_whole or qubit in bits:
            canvas.text("tick start", end + 8, y, f"bit {bits[qubit]}" if is_whole else "…")
    for column, gate in placed:
        _draw_gate(
            canvas, gate, _LEFT + _STEP * (column + 0.5), [_ROW * (rows[q] + 0.5) for q in gate.qubits]
        )
    if not is_whole or len(rows) < len(used):
        canvas.caption = (
            f"Only the start is drawn: {len(placed)} of {len(model.gates)} gates, "
            f"on {len(rows)} of {len(used)} qubits."
        )
    return canvas


def _wire_order(model: Model) -> list[int]:
    """By number or, where the couplings form no loop, along them, so that few gates cross a wire."""
    graph = nx.empty_graph(sorted({q for gate in model.gates for q in gate.qubits}.union(model.readout)))
    graph.add_edges_from(gate.qubits for gate in model.gates if len(gate.qubits) == 2)
    if not graph or not nx.is_forest(graph):
        return list(graph)
    ends = (min(sorted(piece), key=graph.degree) for piece in nx.connected_components(graph))
    return [qubit for end in ends for qubit in nx.dfs_preorder_nodes(graph, end)]


def _in_layers(gates: tuple[Gate, ...]) -> list[Gate]:
    """Each as early as its qubits allow."""
    depths, layers = Counter[int](), []
    for gate in gates:
        layers.append(max(depths[qubit] for qubit in gate.qubits) + 1)
        for qubit in gate.qubits:
            depths[qubit] = layers[-1]
    return [gates[k] for k in sorted(range(len(gates)), key=layers.__getitem__)]


def _placed(gates: tuple[Gate, ...], rows: Mapping[int, int]) -> Iterator[tuple[int, Gate]]:
    """Each gate's column: the first that is free on all the wires that it crosses."""
    free = [0] * len(rows)
    for gate in _in_layers(gates):
        if all(qubit in rows for qubit in gate.qubits):
            low, high = min(rows[q] for q in gate.qubits), max(rows[q] for q in gate.qubits) + 1
            column = max(free[low:high])
            free[low:high] = [column + 1] * (high - low)
            if column < _COLUMNS:
                yield column, gate


def _draw_gate(canvas: Canvas, gate: Gate, x: float, ys: list[float]) -> None:
    tip = gate.name + (f"({', '.join(map(_angle_text, gate.angles))})" if gate.angles else "")
    if len(ys) == 2:
        _draw_coupling(canvas, gate.name, x, ys)
    elif gate.is_symbolic:
        canvas.box("gate input", x, ys[0], 29, 28, tip)
        canvas.text("name", x, ys[0] - 6, gate.name)
        canvas.text("name small", x, ys[0] + 6, _inputs_text(gate.angles))
    else:
        canvas.box("gate phase" if gate.name in PHASES else "gate", x, ys[0], 26, 22, tip)
        canvas.text("name", x, ys[0], gate.name)


def _draw_coupling(canvas: Canvas, name: str, x: float, ys: list[float]) -> None:
    canvas.line("link", (x, ys[0]), (x, ys[1]))
    for end, y in enumerate(ys):
        if name == "cz" or (name, end) == ("cx", 0):
            canvas.circle("control", x, y, 4, name)
        elif name == "cx":
            canvas.circle("link", x, y, 8, name)
            canvas.line("link", (x - 8, y), (x + 8, y), (x, y), (x, y - 8), (x, y + 8))
        else:
            canvas.box("gate pair", x, y, 30, 22, name)
            canvas.text("name small", x, y, name.replace("sqrt_iswap", "√isw"))


def _inputs_text(angles: tuple[Any, ...]) -> str:
    text = ",".join(sorted({s.name for angle in angles if is_symbolic(angle) for s in angle.free_symbols}))
    return text if len(text) <= 5 else text[:4] + "…"


def _angle_text(angle: Any) -> str:
    return str(angle.evalf(4))[:200] if is_symbolic(angle) else f"{angle:.4g}"
