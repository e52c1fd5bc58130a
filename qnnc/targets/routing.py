"""Swaps that bring every two-qubit gate onto a live coupler."""

import itertools
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import networkx as nx
from qiskit import QuantumCircuit
from qiskit.transpiler import CouplingMap, PassManager
from qiskit.transpiler.passes import SabreLayout

from qnnc.errors import InputError
from qnnc.model.gates import Gate
from qnnc.targets.peephole import Block, pair_blocks
from qnnc.targets.placement import best_placement, regions
from qnnc.targets.swap_search import Route, Step, Task, searched_routes
from qnnc.targets.synthesis import SWAP, entangler_count
from qnnc.targets.target import Target

EXHAUSTIVE_WIDTH = 5
"""Up to this many wires, the search starts from every order on each shape of region."""
SEARCH_BLOCKS = 6_000
"""Larger circuits are left to SABRE."""
SEARCH_EFFORT = 800
"""Orders times blocks."""
SABRE_EFFORT = 100_000
"""Trials times blocks."""


class Routed(NamedTuple):
    """Gates on physical qubits. Wire k starts on initial[k] and ends on final[k]."""

    gates: list[Gate]
    initial: list[int]
    final: list[int]


def routed(gates: Sequence[Gate], width: int, target: Target, *, seed: int = 0) -> Routed:
    """The wires 0 to width - 1 on the device. Swaps may pass through qubits that no wire starts on."""
    blocks, tail = pair_blocks(gates)
    tasks = [Task(*block.qubits, *block.costs(target.entangler)) for block in blocks]  # type: ignore[call-arg]
    route = _unconstrained(tasks, width) if target.size is None else _on_lattice(tasks, width, target, seed)
    busy = {qubit for step in route.steps for qubit in step[:2]}
    spare = iter(sorted(target.live_qubits.difference(route.start.values()), key=lambda q: (q in busy, q)))
    initial = [route.start[wire] if wire in route.start else next(spare) for wire in range(width)]
    return _emitted(blocks, tail, initial, route.steps)


def _unconstrained(tasks: list[Task], width: int) -> Route:
    """Where all qubits are coupled, a swap is only ever used to make a block cheaper."""
    place, steps = list(range(width)), []
    for a, b, plain, swapped in tasks:
        steps.append(Step(place[a], place[b], False))
        if swapped < plain:
            steps.append(Step(place[a], place[b], True))
            place[a], place[b] = place[b], place[a]
    return Route({wire: wire for wire in range(width)}, steps)


def _on_lattice(tasks: list[Task], width: int, target: Target, seed: int) -> Route:
    pairs = [Gate(target.entangler, pair) for pair in sorted({task[:2] for task in tasks})]
    if (fit := best_placement(pairs, width, (), target)) is not None:
        routes = [Route(dict(enumerate(fit)), [Step(fit[task.a], fit[task.b], False) for task in tasks])]
        if any(task.swapped < task.plain for task in tasks):
            routes += _searched(tasks, [routes[0].start], target)
        return min(routes, key=lambda route: _price(route, tasks, target))
    whole = Route({}, [])
    for wires, qubits in _shares(tasks, target):
        part = _routed_part([task for task in tasks if task.a in wires], sorted(wires), qubits, target, seed)
        whole = Route(whole.start | part.start, whole.steps + part.steps)
    return whole


def _shares(tasks: list[Task], target: Target) -> list[tuple[set[int], set[int]]]:
    """Which wires go to which connected part of the device: the largest group first, where it fits."""
    parts, groups = (
        sorted(nx.connected_components(graph), key=len, reverse=True)
        for graph in (target.graph(), nx.Graph(task[:2] for task in tasks))
    )
    shares: list[tuple[set[int], set[int]]] = [(set(), part) for part in parts]
    for group in groups:
        room = next((wires for wires, part in shares if len(wires) + len(group) <= len(part)), None)
        if room is None:
            raise InputError(_no_room(len(group), len(parts[0]), target))
        room |= group
    return [share for share in shares if share[0]]


def _no_room(needed: int, largest: int, target: Target) -> str:
    if not target.couplers:
        return f"{target.name} has no live couplers, but the model has two-qubit gates; choose another target"
    room = f"at most {largest}" if needed > largest else "too few beside the model's other qubits"
    return (
        f"the model entangles {needed} qubits, but the live couplers of {target.name} connect {room}; "
        "choose a larger target"
    )


def _routed_part(tasks: list[Task], wires: list[int], qubits: set[int], target: Target, seed: int) -> Route:
    trials = max(1, min(20, SABRE_EFFORT // len(tasks) // 8))
    runs = max(1, min(8, SABRE_EFFORT // len(tasks) // 40))
    routes = [
        _sabre(tasks, wires, sorted(qubits), target, (8 * seed + k) % 2**63, trials) for k in range(runs)
    ]
    routes.sort(key=lambda route: _price(route, tasks, target))
    starts = [route.start for route in routes]
    for region in regions(target, len(wires), 6) if len(wires) <= EXHAUSTIVE_WIDTH else ():
        if qubits.issuperset(region.qubits):
            starts += [
                dict(zip(wires, order, strict=True)) for order in itertools.permutations(region.qubits)
            ]
    # The search takes the blocks in a fixed order. SABRE's suit the lattice, and the circuit's its layers.
    orders = [tuple(tasks[k] for _, k in _replayed(route, tasks) if k is not None) for route in routes]
    orders.insert(1, tuple(tasks))
    for order in list(dict.fromkeys(orders))[: max(2, SEARCH_EFFORT // len(tasks))]:
        routes += _searched(order, starts, target)
    return min(routes, key=lambda route: _price(route, tasks, target))


def _searched(tasks: Sequence[Task], starts: list[dict[int, int]], target: Target) -> list[Route]:
    if len(tasks) > SEARCH_BLOCKS:
        return []
    passes = 1 if len(starts[0]) <= EXHAUSTIVE_WIDTH or len(tasks) > SEARCH_BLOCKS / 10 else 2
    return searched_routes(tasks, starts, target, entangler_count([SWAP], target.entangler), passes)


def _sabre(
    tasks: list[Task], wires: list[int], qubits: list[int], target: Target, seed: int, trials: int
) -> Route:
    """Qiskit's SABRE on the bare pattern of blocks, so that no angle ever reaches it."""
    column, place = ({label: k for k, label in enumerate(labels)} for labels in (wires, qubits))
    pattern = QuantumCircuit(len(wires))
    for task in tasks:
        pattern.cz(column[task.a], column[task.b])
    lattice = CouplingMap([(place[a], place[b]) for a, b in sorted(target.couplers) if a in place])
    lattice.make_symmetric()
    layout = SabreLayout(lattice, seed=seed, max_iterations=4, swap_trials=trials, layout_trials=trials)
    result = PassManager(layout).run(pattern)
    physical = dict(zip(result.qubits, qubits, strict=True))
    first = result.layout.initial_index_layout(filter_ancillas=True)
    steps = [
        Step(physical[step.qubits[0]], physical[step.qubits[1]], step.name == "swap") for step in result.data
    ]
    return Route({wire: qubits[k] for wire, k in zip(wires, first, strict=True)}, _swaps_after_blocks(steps))


def _swaps_after_blocks(steps: list[Step]) -> list[Step]:
    """A lone swap just before a block on the same pair changes places with it, so that they merge."""
    latest: dict[int, int] = {}
    lone: set[int] = set()
    for k, (p, q, is_swap) in enumerate(steps):
        previous = latest.get(p) if latest.get(p) == latest.get(q) else None
        if is_swap and previous is None:
            lone.add(k)
        elif not is_swap and previous in lone:
            steps[previous], steps[k] = steps[k], steps[previous]
        latest[p] = latest[q] = k
    return steps


def _price(route: Route, tasks: list[Task], target: Target) -> tuple[int, int]:
    """The native two-qubit gates that the route will take, and then the qubits."""
    swap_cost = entangler_count([SWAP], target.entangler)
    total, latest = 0, dict[int, int | None]()
    for (p, q, _), k in _replayed(route, tasks):
        if k is not None:
            total += tasks[k].plain
        elif (block := latest.get(p)) is not None and block == latest.get(q):
            total += tasks[block].swapped - tasks[block].plain
        else:
            total += swap_cost
        latest[p] = latest[q] = k
    return total, len(latest)


def _replayed(route: Route, pairs: Sequence[Sequence[int]]) -> Iterator[tuple[Step, int | None]]:
    """Each step, with the index of the block that it runs, or None for a swap."""
    queues: dict[int | None, deque[int]] = defaultdict(deque)
    for k, pair in enumerate(pairs):
        queues[pair[0]].append(k)
        queues[pair[1]].append(k)
    wire_on: dict[int, int | None] = {qubit: wire for wire, qubit in route.start.items()}
    for step in route.steps:
        p, q, is_swap = step
        if is_swap:
            wire_on[p], wire_on[q] = wire_on.get(q), wire_on.get(p)
            yield step, None
        else:
            queues[wire_on[q]].popleft()
            yield step, queues[wire_on[p]].popleft()


def _emitted(blocks: list[Block], tail: list[Gate], initial: list[int], steps: list[Step]) -> Routed:
    gates, place = [], list(initial)
    for (p, q, _), k in _replayed(Route(dict(enumerate(initial)), steps), [block.qubits for block in blocks]):
        if k is None:
            gates.append(Gate("swap", (p, q)))
            place = [q if qubit == p else p if qubit == q else qubit for qubit in place]
        else:
            gates += [gate.on(place) for gate in blocks[k].lead + blocks[k].body]
    return Routed(gates + [gate.on(place) for gate in tail], initial, place)
