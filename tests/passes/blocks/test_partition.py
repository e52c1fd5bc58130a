import networkx as nx
import numpy as np
import pytest
import sympy

from qnnc.model import Gate
from qnnc.passes.blocks.partition import partition


@pytest.mark.parametrize("backwards", [False, True])
@pytest.mark.parametrize("width", [2, 3, 4])
def test_pieces_keep_each_qubits_order_and_leave_symbols_outside(width, backwards):
    random, gates = np.random.default_rng(width), []
    for k in range(400):
        a, b = random.permutation(7)[:2].tolist()
        angle = sympy.Symbol(f"x{k}") if k % 17 == 0 else float(k)
        gates.append(Gate("cx", (a, b)) if random.random() < 0.5 else Gate("ry", (a,), (angle,)))
    pieces = partition(gates, width, backwards=backwards)
    joined = [gate for piece in pieces for gate in piece.gates]
    for qubit in range(7):
        assert [g for g in joined if qubit in g.qubits] == [g for g in gates if qubit in g.qubits]
    for block in (piece for piece in pieces if piece.is_block):
        graph = nx.Graph(gate.qubits for gate in block.gates if len(gate.qubits) == 2)
        assert set(graph) == set(block.qubits) and len(graph) <= width and nx.is_connected(graph)
        assert not any(gate.is_symbolic for gate in block.gates)


def test_a_narrow_circuit_is_one_block_even_if_it_starts_as_two_pairs():
    gates = [Gate("cz", pair) for pair in [(0, 1), (2, 3), (1, 2)] * 3]
    assert len(partition(gates, 4)) == len(partition(gates, 4, backwards=True)) == 1
