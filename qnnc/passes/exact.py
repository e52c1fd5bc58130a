"""The exact compile: simplified, routed, placed and native. It is the baseline and the fallback."""

from collections.abc import Iterable, Iterator, Sequence

from qnnc.model import Gate, Layout, Model
from qnnc.model.cones import light_cone, observed_qubits
from qnnc.model.gates import elementary
from qnnc.passes.lower import phase_blind_qubits
from qnnc.passes.place import best_qubits, check_width, moved
from qnnc.targets import Target
from qnnc.targets.lowering import lower_gates
from qnnc.targets.peephole import merged, simplified, with_swaps_as_cx
from qnnc.targets.placement import embeds
from qnnc.targets.routing import Routed, routed
from qnnc.targets.synthesis import entangler_count
from qnnc.targets.target import PHASES


def exact_compile(model: Model, target: Target, *, keep_unitary: bool, seed: int = 0) -> Model:
    """A native model with the same outputs for every input, and a `readout` that follows its qubits.

    With `keep_unitary` it has the same unitary too, between the qubits of `layout.initial` and those
    of `layout.final`. Any further qubits that routing passes through start and end in |0>. Without,
    gates that no observable can see are dropped.
    """
    gates = [step for gate in model.gates for step in (elementary([gate]) if gate.name == "ecr" else [gate])]
    qubits = list(model.qubits)
    if not keep_unitary:
        gates = _visible(gates, model)
        used = {qubit for gate in gates for qubit in gate.qubits}.union(model.readout)
        qubits = [qubit for qubit in qubits if qubit in used]
    check_width(len(qubits), target)
    wire = {qubit: k for k, qubit in enumerate(qubits)}
    result = _shortest([gate.on(wire) for gate in gates], len(qubits), target, seed)
    result = _placed(result, moved(observed_qubits(model), wire), target)
    start, end = (dict(zip(qubits, places, strict=True)) for places in (result.initial, result.final))
    original = model.layout or Layout(model.qubits, model.qubits)
    blind = () if keep_unitary else moved(phase_blind_qubits(model) & end.keys(), end)
    return model.with_gates(
        lower_gates(result.gates, target, drop_leading_phases=not keep_unitary, measured=blind),
        qubits=tuple(sorted(_qubits(result))),
        readout=moved(model.readout, end),
        layout=Layout(moved(original.initial, start), moved(original.final, end)) if keep_unitary else None,
    )


def _shortest(gates: list[Gate], width: int, target: Target, seed: int) -> Routed:
    """Routes the circuit with its own swaps undone, and also as it is if it then fits the device."""
    native = target.entangler
    gates = simplified(gates, "cz")  # towards CX even for iSWAP, since routing may add a swap to any block
    options = [(gates, list(range(width)))]
    if any(gate.name == "swap" for gate in gates):
        relabelled, ends = _without_swaps(gates, width)
        fits = embeds({gate.qubits for gate in gates if len(gate.qubits) == 2}, width, target)
        options = [(simplified(relabelled, "cz"), ends), *(options if fits else [])]
    results = []
    for option, ends in options:
        result = routed(option, width, target, seed=seed)
        # Routing priced the merged blocks, but a swap's own CX gates sometimes cancel further away.
        forms = [merged(result.gates, native)]
        if native != "iswap" and any(gate.name == "swap" for gate in result.gates):
            forms.append(list(with_swaps_as_cx(result.gates)))
        final = list(moved(ends, result.final))
        results += [Routed(simplified(form, native), result.initial, final) for form in forms]
    return min(results, key=lambda result: entangler_count(result.gates, native))


def _without_swaps(gates: list[Gate], width: int) -> tuple[list[Gate], list[int]]:
    """The gates with each swap replaced by renaming, and the wire on which each qubit ends."""
    place, kept = list(range(width)), []
    for gate in gates:
        if gate.name == "swap":
            a, b = gate.qubits
            place[a], place[b] = place[b], place[a]
        else:
            kept.append(gate.on(place))
    return kept, place


def _placed(result: Routed, read: Sequence[int], target: Target) -> Routed:
    """Routing counts gates alone; this moves its result to the least noisy qubits of the same shape."""
    qubit_of = best_qubits(result.gates, sorted(_qubits(result)), moved(read, result.final), target)
    assert qubit_of is not None  # where it is now is one answer
    initial, final = (list(moved(places, qubit_of)) for places in (result.initial, result.final))
    return Routed([gate.on(qubit_of) for gate in result.gates], initial, final)


def _qubits(result: Routed) -> set[int]:
    return {qubit for gate in result.gates for qubit in gate.qubits}.union(result.initial, result.final)


def _visible(gates: list[Gate], model: Model) -> list[Gate]:
    """The gates that can change an observable, when the circuit starts from |0...0>."""
    observed = observed_qubits(model)
    gates = light_cone(list(_acting(gates, set(model.qubits))), observed)[0]
    return light_cone(list(_seen(reversed(gates), phase_blind_qubits(model)))[::-1], observed)[0]


def _acting(gates: Iterable[Gate], zeros: set[int]) -> Iterator[Gate]:
    """Drops the phases on qubits that are still |0>, and the gates that those qubits control."""
    for gate in gates:
        controls = gate.qubits if gate.name in ("cz", *PHASES) else gate.qubits[: gate.name == "cx"]
        if zeros.isdisjoint(controls):
            zeros.difference_update(gate.qubits)
            yield gate


def _seen(backwards: Iterable[Gate], blind: set[int]) -> Iterator[Gate]:
    """Drops the diagonal gates that only permutations of bits separate from a reading in the Z basis."""
    for gate in backwards:
        unseen = blind.issuperset(gate.qubits)
        if gate.name in ("cz", *PHASES):
            if unseen:
                continue
        elif not (unseen and gate.name in ("cx", "swap", "x")):
            blind.difference_update(gate.qubits[gate.name == "cx" :])
        yield gate
