"""Small random changes to a circuit's table. Each is followed by a fit of all the angles."""

import math
from typing import NamedTuple

import numpy as np

from qnnc.engine.jit import inner
from qnnc.engine.synthesis.rows import COLUMNS, FINAL, FIRST, HEADER, INITIAL, LINK, NO_LINK, SECOND, Y


class Space(NamedTuple):
    """The circuits that a search may visit.

    Attributes:
        edges: the pairs of wires that may be linked.
        link: the kind of link.
        loose: loose[end, wire] is 1 for the wires that may trade their qubits at INITIAL or FINAL.
        seed: the state of the random numbers.
    """

    edges: np.ndarray
    link: int
    loose: np.ndarray
    seed: np.ndarray


@inner
def uniform(space: Space) -> float:
    """In [0, 1), from the top bits of Knuth's 64-bit linear congruential generator."""
    space.seed[0] = space.seed[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return float(space.seed[0] >> np.uint64(11)) / 2.0**53


@inner
def below(space: Space, count: int) -> int:
    return int(uniform(space) * count)


@inner
def shake(table: np.ndarray, space: Space, first: int, last: int, amount: float) -> None:
    for row in range(max(first, HEADER), min(last + 1, len(table))):
        for column in range(Y, COLUMNS):
            table[row, column] += amount * (2 * uniform(space) - 1)


@inner
def spaced(table: np.ndarray, gap: int) -> np.ndarray:
    """A copy with an empty row inserted at `gap`."""
    result = np.zeros((len(table) + 1, COLUMNS))
    for row in range(len(table)):
        for column in range(COLUMNS):
            result[row + (row >= gap), column] = table[row, column]
    result[gap, SECOND] = 1
    return result


@inner
def link(table: np.ndarray, space: Space, row: int, edge: int, amount: float) -> None:
    table[row, FIRST], table[row, SECOND] = space.edges[edge, 0], space.edges[edge, 1]
    table[row, LINK] = space.link
    shake(table, space, row, row, amount)


@inner
def twin(table: np.ndarray, row: int) -> int:
    """The next row that links the same wires, or 0."""
    a, b = table[row, FIRST], table[row, SECOND]
    for later in range(row + 1, len(table)):
        c, d = table[later, FIRST], table[later, SECOND]
        if table[later, LINK] != NO_LINK and min(a, b) == min(c, d) and max(a, b) == max(c, d):
            return later
    return 0


@inner
def _trade(table: np.ndarray, space: Space, end: int, a: int, b: int) -> bool:
    """Exchanges the qubits on two wires at one end of the circuit, if that is allowed."""
    if space.loose[end, a] * space.loose[end, b] == 0:
        return False
    for qubit in range(space.loose.shape[1]):
        if table[end, qubit] == a or table[end, qubit] == b:
            table[end, qubit] = a + b - table[end, qubit]
    return True


@inner
def _edge_of(table: np.ndarray, space: Space, row: int) -> int:
    a, b = table[row, FIRST], table[row, SECOND]
    for edge in range(len(space.edges)):
        if space.edges[edge, 0] == min(a, b) and space.edges[edge, 1] == max(a, b):
            return edge
    return 0


@inner
def mutated(table: np.ndarray, space: Space, links: int) -> np.ndarray:
    """A neighbour with as many links: two qubits trade places, angles are shaken, or a link is moved.

    In a long circuit only gentle moves are ever accepted, above all a link sliding past a few others.
    """
    bold = uniform(space) * (links + 1) < 5
    kind, edge, row = uniform(space), below(space, len(space.edges)), HEADER + below(space, links)
    end = INITIAL if uniform(space) < 0.5 else FINAL
    gap = max(HEADER, min(HEADER + links, row + below(space, 8) - 3))
    if bold:
        gap = HEADER + (end * links if kind < 0.3 else below(space, links + 1))
    result = spaced(table, gap)
    row += row >= gap
    if bold and kind < 0.3 and _trade(result, space, end, space.edges[edge, 0], space.edges[edge, 1]):
        if kind < 0.15 or links == 0:
            shake(result, space, gap - 3, gap + 3, math.pi)
            return result
    elif kind > 0.72 or links == 0:
        reach, amount = (len(result), 0.8) if kind > 0.86 else (3, 1.5)
        shake(result, space, row - reach, row + reach, math.pi if bold else amount)
        return result
    elif kind < 0.55 and not bold:
        edge = _edge_of(result, space, row)
    result[row, LINK] = NO_LINK
    link(result, space, gap, edge, 0.3 if uniform(space) < 0.5 else math.pi)
    return result
