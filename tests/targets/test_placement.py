import itertools

import networkx as nx
import numpy as np
import pytest

from qnnc.model.gates import Gate
from qnnc.targets import load_target
from qnnc.targets.placement import best_placement, embeds, regions


def entanglers(edges):
    return [Gate("cz", tuple(edge)) for edge in edges]


def test_embeds_agrees_with_networkx():
    target = load_target("fake_melbourne")
    answers = set()
    for seed in range(40):
        pattern = nx.gnm_random_graph(6, 3 + seed % 4, seed=seed)
        expected = nx.isomorphism.GraphMatcher(target.graph(), pattern).subgraph_is_monomorphic()
        assert embeds(pattern.edges, 6, target) == expected
        assert (best_placement(entanglers(pattern.edges), 6, [], target) is not None) == expected
        answers.add(expected)
    assert answers == {True, False}
    assert not embeds([], 16, target)
    assert embeds(nx.complete_graph(30).edges, 30, load_target("ibm"))


def test_the_placement_matches_an_exhaustive_search():
    target = load_target("fake_lagos")
    gates = [*entanglers([(0, 1), (1, 2), (1, 2), (1, 2)]), Gate("sx", (3,)), Gate("sx", (0,))]

    def signal(qubits):
        moved = [gate.on(qubits) for gate in gates]
        native = [g if g.name == "sx" else target.entangler_on(*sorted(g.qubits)) for g in moved]
        if None in native:
            return 0
        kept = [1 - target.infidelity(g) * (2 if g.name == "sx" else 4 / 3) for g in native]
        return np.prod(kept) * np.prod([1 - 2 * target.readout_error(qubits[wire]) for wire in (2, 3)])

    best = max(map(signal, itertools.permutations(range(7), 4)))
    assert signal(best_placement(gates, 4, [2, 3], target)) == pytest.approx(best)


@pytest.mark.parametrize(("name", "width"), [("fake_fez", 12), ("fake_fez", 80), ("rigetti-cepheus", 100)])
def test_long_chains_land_on_live_couplers(name, width):
    target, chain = load_target(name), list(itertools.pairwise(range(width - 2)))
    qubits = best_placement(entanglers(chain), width, range(width), target)
    assert len(set(qubits)) == width and set(qubits) <= target.live_qubits
    assert all(target.entangler_on(qubits[a], qubits[b]) for a, b in chain)


def test_a_device_without_couplers_takes_lone_wires_only():
    target = load_target("fake_kyoto")
    assert best_placement(entanglers([(0, 1)]), 2, [0], target) is None
    assert len(set(best_placement([Gate("h", (0,))], 3, [0], target))) == 3
    assert regions(target, 2, 3) == ()


@pytest.mark.parametrize("name", ["fake_melbourne", "ibm-heron", "rigetti-aspen", "rigetti-ankaa"])
@pytest.mark.parametrize("width", [4, 12])
def test_regions_are_connected_live_and_differ_in_shape(name, width):
    target = load_target(name)
    found = regions(target, width, 2)
    graphs = [nx.Graph(region.edges) for region in found]
    assert not nx.is_isomorphic(*graphs)
    for region, graph in zip(found, graphs, strict=True):
        assert len(graph) == width and nx.is_connected(graph)
        assert all(target.entangler_on(region.qubits[a], region.qubits[b]) for a, b in region.edges)
