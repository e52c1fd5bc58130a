"""Which physical qubits a circuit's wires should take, when it needs no routing."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

import networkx as nx
import numpy as np
import rustworkx as rx

from qnnc.model.gates import Gate
from qnnc.targets.losses import Losses, losses
from qnnc.targets.regions import Region, regions
from qnnc.targets.target import PHASES, Target

__all__ = ["Region", "best_placement", "embeds", "regions"]

Edges = frozenset[tuple[int, int]]
BEAM = 600
MATCH_STEPS = 100_000
"""The subgraph search gives up after this many steps, and the graph then counts as not fitting."""


def embeds(edges: Iterable[Sequence[int]], width: int, target: Target) -> bool:
    """Whether wires 0 to width - 1 can be placed so that every edge lies on a live coupler."""
    if target.size is None:
        return True
    pairs = frozenset((a, b) if a < b else (b, a) for a, b in edges)
    return width <= len(target.live_qubits) and _match(pairs, target.couplers) is not None


def best_placement(
    gates: Iterable[Gate],
    width: int,
    readout: Iterable[int],
    target: Target,
    *,
    current: Sequence[int] | None = None,
) -> list[int] | None:
    """The physical qubit of each wire, for the least expected error. None if the gates need routing.

    A beam search places one wire at a time. Where it is too narrow to hold every partial placement,
    the result is good rather than optimal, but never worse than the `current` placement.
    """
    if target.size is None:
        return list(range(width))
    if width > len(target.live_qubits):
        return None
    uses = Counter(tuple(sorted(gate.qubits)) for gate in gates if gate.name not in PHASES)
    pattern = nx.empty_graph(width)
    pattern.add_weighted_edges_from(
        (*wires, count) for wires, count in sorted(uses.items()) if len(wires) == 2
    )
    loss, read = losses(target), set(readout)
    alone = np.array([uses[wire,] * loss.pulse + (wire in read) * loss.readout for wire in range(width)])
    found = [_beam_search(pattern, alone, loss, {})]
    if current is not None and target.live_qubits.issuperset(current):
        found.append(_beam_search(pattern, alone, loss, dict(enumerate(current))))
    # A long chain can wall itself in, which a backtracking search gets out of.
    if not any(found) and (match := _match(frozenset(pattern.edges), target.couplers)) is not None:
        found.append(_beam_search(pattern, alone, loss, match))
    best = min(filter(None, found), default=None)
    return None if best is None else [loss.qubits[k] for k in best[1]]


def _beam_search(
    pattern: nx.Graph, alone: np.ndarray, loss: Losses, fixed: dict[int, int]
) -> tuple[float, list[int]] | None:
    """(loss, place of each wire in `loss.qubits`). `alone[wire, place]` is the loss without couplers,
    and `fixed` holds some wires to given physical qubits.
    """
    order = _wire_order(pattern, alone)
    column = {wire: k for k, wire in enumerate(order)}
    places, totals = np.zeros((1, 0), dtype=np.intp), np.zeros(1)
    taken, everywhere = np.zeros((1, len(loss.qubits)), dtype=bool), np.arange(len(loss.qubits))
    for k, wire in enumerate(order):
        placed = [
            (column[other], edge["weight"]) for other, edge in pattern[wire].items() if column[other] < k
        ]
        if wire in fixed:
            options = np.full((len(places), 1), loss.qubits.index(fixed[wire]))
        elif placed:
            options = loss.neighbours[places[:, placed[0][0]]]
        else:
            options = np.broadcast_to(everywhere, taken[: BEAM // 10].shape)
        rows = np.arange(len(options))[:, None]
        scores = totals[rows] + alone[wire][options]
        for other, count in placed:
            scores += count * loss.coupler[places[rows, other], options]
        scores[taken[rows, options] | (loss.degree[options] < len(pattern[wire]))] = math.inf
        usable = np.flatnonzero(np.isfinite(scores))
        if not len(usable):
            return None
        row, option = np.divmod(
            usable[np.argsort(scores.flat[usable], kind="stable")[:BEAM]], scores.shape[1]
        )
        places, totals, taken = (
            np.column_stack([places[row], options[row, option]]),
            scores[row, option],
            taken[row],
        )
        taken[np.arange(len(row)), places[:, -1]] = True
    return float(totals[0]), [int(places[0, column[wire]]) for wire in pattern]


def _wire_order(pattern: nx.Graph, alone: np.ndarray) -> list[int]:
    """Large pieces first, each outwards from its busiest wire; then lone wires, the most sensitive first."""
    order = []
    for piece in sorted(nx.connected_components(pattern), key=lambda p: (-len(p), -alone[min(p)].sum())):
        root = max(sorted(piece), key=lambda wire: (pattern.degree(wire), pattern.degree(wire, "weight")))
        order += [root, *(wire for _, wire in nx.bfs_edges(pattern, root))]
    return order


@lru_cache(maxsize=20_000)
def _match(edges: Edges, couplers: Edges) -> dict[int, int] | None:
    """Any placement of the coupled wires, by VF2."""
    if edges <= couplers:
        return {wire: wire for edge in edges for wire in edge}
    pattern, device = _graph(edges), _device_graph(couplers)
    if rx.is_bipartite(device) and not rx.is_bipartite(pattern):
        return None
    # Without this, a piece that fits nowhere is retried for every placement of the other pieces.
    pieces = [{pattern[node] for node in piece} for piece in rx.connected_components(pattern)]
    if len(pieces) > 1 and not all(
        _match(frozenset(e for e in edges if e[0] in p), couplers) for p in pieces
    ):
        return None
    matches = rx.vf2_mapping(
        device, pattern, subgraph=True, induced=False, id_order=False, call_limit=MATCH_STEPS
    )
    match = next(matches, None)
    return None if match is None else {pattern[wire]: device[qubit] for qubit, wire in match.items()}


def _graph(edges: Edges) -> rx.PyGraph:
    graph = rx.PyGraph()
    node = {label: graph.add_node(label) for label in sorted({label for edge in edges for label in edge})}
    graph.add_edges_from_no_data([(node[a], node[b]) for a, b in sorted(edges)])
    return graph


_device_graph = lru_cache(maxsize=16)(_graph)
