"""`qnnc.compress` for a transpiler, which needs the result back on the wires that it gave."""

import itertools
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import networkx as nx

from qnnc.api.reading import load
from qnnc.compiler.compiling import Compilation, compile_model
from qnnc.errors import InputError, ValidationError
from qnnc.integrations.stretches import MODEL_OPTIONS
from qnnc.model import Gate, Layout, Model
from qnnc.passes.blocks.draft import Draft, unpermuted
from qnnc.passes.blocks.offers import LONE_LINK_DISTANCE
from qnnc.passes.options import Options
from qnnc.targets import Target
from qnnc.targets.calibration import GateFigures, QubitFigures
from qnnc.targets.lowering import lower_gates
from qnnc.targets.peephole import simplified
from qnnc.targets.placement import regions


class Rewrite(NamedTuple):
    """Native gates, after which what started on wire q is on `final.get(q, q)`.

    `is_shorter` says whether they beat the exact compile.
    """

    gates: list[Gate]
    final: dict[int, int]
    is_shorter: bool


def is_worth_a_search(gates: Sequence[Gate], options: Mapping[str, Any]) -> bool:
    """A single layer, in which no pair meets twice, has no gate to spare at a small tolerance."""
    pairs = [frozenset(gate.qubits) for gate in gates if len(gate.qubits) == 2]
    is_layer = len(set(pairs)) == len(pairs) <= len(frozenset().union(*pairs))
    is_rough = "max_two_qubit" in options or options["tolerance"] > LONE_LINK_DISTANCE
    return bool(pairs) and (is_rough or not is_layer)


def anywhere(gates: Sequence[Gate], target: Target, options: Mapping[str, Any]) -> Rewrite:
    """The same unitary on the same wires, in a form that some placement fits on the target without swaps."""
    model = _model_of(gates)
    result = _within_width(model, target, options)
    layout = result.model.layout
    assert layout is not None
    wire = dict(zip(layout.initial, model.qubits, strict=True))
    final = {q: wire[end] for q, end in zip(model.qubits, layout.final, strict=True) if wire[end] != q}
    return Rewrite([gate.on(wire) for gate in result.model.gates], final, _is_shorter(result))


def in_place(gates: Sequence[Gate], target: Target, options: Mapping[str, Any]) -> list[Gate]:
    """The same unitary, where the wires are the target's qubits. Swaps may pass through its other qubits."""
    options = {**options, "permute": False}
    gates = gates if target.size is None else _routed_in_place(gates, target)
    if not is_worth_a_search(gates, options):
        return lower_gates(gates, target)
    if target.size is None:
        return anywhere(gates, target, options).gates
    pairs = {gate.qubits for gate in gates if len(gate.qubits) == 2}
    # On just these couplers, any placement that the compiler picks is a symmetry that can be undone.
    own = lattice(target, {q for gate in gates for q in gate.qubits}, pairs)
    shorter = anywhere(gates, own, options).gates
    if not all(target.entangler_on(*gate.qubits) for gate in shorter if len(gate.qubits) == 2):
        shorter = _simplified_only(gates, target, options)
    return lower_gates(shorter, target)


def for_outputs(circuit: Any, target: Target, options: Mapping[str, Any]) -> tuple[Model, Model]:
    """The circuit's model, and a compiled one that is no wider and is read in the same way."""
    teacher, data, validation = load(circuit, **{name: options.get(name) for name in MODEL_OPTIONS})
    rest = {name: value for name, value in options.items() if name not in MODEL_OPTIONS}
    student = _within_width(teacher, target, rest, data=data, validation=validation).model
    if (student.observables, student.head) != (teacher.observables, teacher.head):
        raise ValidationError("the compiled circuit is read in another way than the original")
    return teacher, student


def onto_wires(student: Model, teacher: Model) -> list[Gate]:
    """The student's gates, with each qubit that is read on the wire where the teacher's is read."""
    wire = dict(zip(student.readout, teacher.readout, strict=True))
    spare = [qubit for qubit in teacher.qubits if qubit not in teacher.readout]
    wire |= zip([qubit for qubit in student.qubits if qubit not in wire], spare, strict=False)
    return [gate.on(wire) for gate in student.gates]


def lattice(like: Target, qubits: Collection[int], pairs: Iterable[Sequence[int]]) -> Target:
    """A noiseless target with the gates of `like`, and couplers that run both ways."""
    sites = [(like.entangler, way) for a, b in pairs for way in ((a, b), (b, a))]
    sites += [(name, (qubit,)) for name in like.one_qubit_gates[1:] for qubit in qubits]  # type: ignore[misc]
    figures = dict.fromkeys(sorted(qubits), QubitFigures())
    return Target(
        like.name, like.one_qubit_gates, (like.entangler,), figures, dict.fromkeys(sites, GateFigures())
    )


def _model_of(gates: Sequence[Gate]) -> Model:
    qubits = tuple(sorted({qubit for gate in gates for qubit in gate.qubits}))
    symbols = {s.name for gate in gates for angle in gate.angles for s in getattr(angle, "free_symbols", ())}
    model = Model.from_gates(gates, sorted(symbols), len(qubits))
    return model.with_fields(qubits=qubits, readout=qubits)


def _within_width(model: Model, target: Target, options: Mapping[str, Any], **rows: Any) -> Compilation:
    """A transpiler's circuit has no spare wire for swaps to pass through, so a result may use none."""
    result, width = compile_model(model, target, Options(**options), **rows), len(model.qubits)
    if len(result.model.qubits) <= width:
        return result
    patches = [region.qubits for region in sorted(regions(target, width, 2), key=lambda r: -len(r.edges))]
    inside = set(patches[0]) if patches else _largest_parts(target, width)
    sites = {site: figures for site, figures in target.sites.items() if inside.issuperset(site[1])}
    patch = replace(target, qubits={q: target.qubits[q] for q in sorted(inside)}, sites=sites)
    return compile_model(model, patch, Options(**options), **rows)


def _largest_parts(target: Target, width: int) -> set[int]:
    graph = target.graph()
    parts = sorted(nx.connected_components(graph), key=len, reverse=True)
    return set(itertools.islice((q for part in parts for q in nx.bfs_tree(graph, min(part))), width))


def _is_shorter(result: Compilation) -> bool:
    return result.model.two_qubit_count < result.report.teacher.cost.two_qubit


def _simplified_only(gates: Sequence[Gate], target: Target, options: Mapping[str, Any]) -> list[Gate]:
    if "max_two_qubit" in options:
        raise InputError("max_two_qubit cannot be met with every qubit in its place; use qnnc.compress")
    return simplified(gates, target.entangler)


def _routed_in_place(gates: Sequence[Gate], target: Target) -> list[Gate]:
    """With swaps that bring each gate onto a coupler, and in the end take every qubit home."""
    own = {qubit for gate in gates for qubit in gate.qubits}
    place, routed = {qubit: qubit for qubit in own}, []
    for gate in gates:
        if len(gate.qubits) == 2 and not target.entangler_on(*(ends := gate.on(place).qubits)):
            for a, b in itertools.pairwise(_path(ends[0], ends[1], own, target)[:-1]):
                place.setdefault(b, b)
                place = {q: b if at == a else a if at == b else at for q, at in place.items()}
                routed.append(Gate("swap", (a, b)))
        routed.append(gate.on(place))
    layout = Layout(tuple(place), tuple(place.values()))
    draft = unpermuted(Draft(routed, tuple(place), (), layout), target)
    assert draft is not None  # the swaps above lead back
    return list(draft.gates)


def _path(start: int, end: int, own: set[int], target: Target) -> list[int]:
    """The shortest that leaves the qubits in `own` least."""
    try:
        return nx.dijkstra_path(target.graph(), start, end, lambda a, b, _: 1 if b in own else len(own))
    except nx.NetworkXNoPath:
        raise InputError(
            f"no live couplers of {target.name} join its qubits {start} and {end}; move the circuit to others"
        ) from None
