"""The device's coupling graph, with the qubits and couplers that a model takes."""

from collections import Counter
from itertools import chain, islice

import networkx as nx
import numpy as np

from qnnc.model import Model
from qnnc.report.drawings.canvas import Canvas
from qnnc.targets import Target

_QUBITS, _COUPLERS, _NAMED = 200, 800, 16
_EDGE, _MARGIN, _MOST_WIDTH = 52, 18, 760
_ROUNDS = 40


def draw_placement(model: Model, target: Target) -> Canvas:
    uses = Counter(tuple(sorted(gate.qubits)) for gate in model.gates if len(gate.qubits) == 2)
    used = {qubit for gate in model.gates for qubit in gate.qubits}.union(model.readout)
    whole = nx.empty_graph(sorted(target.qubits or used))
    whole.add_edges_from([*(on for _, on in target.sites if len(on) == 2), *uses])
    graph = whole.subgraph(islice(chain.from_iterable(nx.bfs_layers(whole, sorted(used))), _QUBITS))
    graph = whole if len(whole) <= _QUBITS else graph.copy()
    places = _layout(graph)
    canvas, at = Canvas(*(places.max(0) + _MARGIN)), dict(zip(graph, map(tuple, places), strict=True))
    is_dense = graph.number_of_edges() > _COUPLERS
    for pair in (tuple(sorted(edge)) for edge in graph.edges):
        if pair in uses or not is_dense:
            state = "used" if pair in uses else "" if pair in target.couplers else "dead"
            canvas.line(f"coupler {state}", at[pair[0]], at[pair[1]])
    for qubit, (x, y) in at.items():
        state = "used" if qubit in used else "" if qubit in target.live_qubits else "dead"
        tip = f"qubit {qubit}, readout error {target.readout_error(qubit):.1%}"
        canvas.circle(f"qubit {state}", x, y, 11 if qubit in used else 9, tip)
        canvas.text(f"name small {state}", x, y, str(qubit))
    canvas.caption = _caption(target, sorted(used), len(graph))
    return canvas


def _caption(target: Target, used: list[int], drawn: int) -> str:
    if target.size is None:
        return f"{target.name} couples any two qubits. Only those in use are drawn."
    part = f" The {drawn} nearest are drawn." if drawn < target.size else ""
    names = f" ({', '.join(map(str, used))})" if len(used) <= _NAMED else ""
    return (
        f"Green: the {len(used)} of {target.size} qubits in use{names}, and their couplers. "
        f"Dashed red: dead.{part} Positions follow the graph, not the chip."
    )


def _layout(graph: nx.Graph) -> np.ndarray:
    """Classical scaling of the distances in hops, then stress majorisation."""
    hops = _hops(graph)
    squares = hops**2 - (hops**2).mean(0)
    values, vectors = np.linalg.eigh(-(squares - squares.mean(1, keepdims=True)) / 2)
    places = np.random.default_rng(0).normal(0, 0.05, (len(hops), 2))  # parts qubits that would coincide
    places[:, : len(hops)] += (vectors * np.sqrt(values.clip(0)))[:, ::-1][:, :2]
    weights = np.divide(1, hops**2, out=np.zeros_like(hops), where=hops > 0)
    inverse = np.linalg.inv(np.diag(weights.sum(1)) - weights + 1)
    for _ in range(_ROUNDS):
        points = places @ [1, 1j]
        pulls = weights * hops / abs(points[:, None] - points).clip(1e-9)
        places = inverse @ (pulls.sum(1)[:, None] * places - pulls @ places)
    places -= places.min(0)
    return _MARGIN + places * min(_EDGE, _MOST_WIDTH / max(places.max(), 1))


def _hops(graph: nx.Graph) -> np.ndarray:
    """Qubits that no path joins count as one hop further than any that are joined."""
    index = {qubit: k for k, qubit in enumerate(graph)}
    hops = np.full((len(index), len(index)), -1.0)
    for qubit, lengths in nx.all_pairs_shortest_path_length(graph):
        hops[index[qubit], [index[other] for other in lengths]] = list(lengths.values())
    return np.where(hops < 0, hops.max() + 1, hops)
