"""qnnc as a Qiskit transpiler pass."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import networkx as nx
from qiskit.circuit import CircuitInstruction, QuantumCircuit
from qiskit.converters import circuit_to_dag, dag_to_circuit
from qiskit.dagcircuit import DAGCircuit
from qiskit.transpiler import Layout, PassManager, TransformationPass, generate_preset_pass_manager
from qiskit.transpiler import Target as QiskitTarget
from qiskit.transpiler.passes import ElidePermutations

from qnnc.errors import InputError
from qnnc.formats.qiskit_circuits import keep_parameters
from qnnc.integrations.qiskit.pieces import gates_of, is_gate, replacement, two_qubit_count, unrolled
from qnnc.integrations.rewriting import (
    Rewrite,
    anywhere,
    for_outputs,
    in_place,
    is_worth_a_search,
    onto_wires,
)
from qnnc.integrations.stretches import checked, shared_out, stretches
from qnnc.model import Gate
from qnnc.targets import Target, load_target
from qnnc.targets.synthesis import entangler_count

METADATA_KEY = "qnnc"


@dataclass(frozen=True, eq=False)
class Surroundings:
    """What is known of the passes that follow.

    Attributes:
        rest: stands for them, to tell whether a rewritten circuit ends up shorter.
        places: the physical qubit that each of the circuit's qubits is bound to get.
    """

    target: Target | None
    rest: PassManager | None = None
    places: Layout | Sequence[int] | None = None


class CompressPass(TransformationPass):
    """Fewer two-qubit gates for the same unitary, or with `keep="outputs"` the same expectation values.

    Barriers, measurements, resets and control flow are boundaries that stay. Before layout, the result
    fits the target's couplers once it is placed. After layout, it stays on its physical qubits.

    Args:
        target: a backend, a Qiskit `Target`, or any other target. Without one, all qubits count as coupled.
        options: those of `qnnc.compress`. `keep` defaults to "unitary" and `permute` to False. The dict
            `circuit.metadata["qnnc"]` overrides them.
    """

    def __init__(self, target: Any = None, **options: Any) -> None:
        super().__init__()
        self.options = options
        self.surroundings = target if isinstance(target, Surroundings) else _surroundings(target, options)

    def run(self, dag: DAGCircuit) -> DAGCircuit:
        metadata = dict(dag.metadata or {})
        options = checked({**self.options, **_own_options(metadata)})
        dag.metadata = metadata  # without the data, which QPY could not save
        original = dag_to_circuit(dag)
        rewrite = self._for_unitary if options["keep"] == "unitary" else self._for_outputs
        if (shorter := rewrite(original, options)) is None:
            return dag
        target = self.surroundings.target
        keep_parameters(shorter, original.parameters, target.one_qubit_gates[0] if target else "rz", 0)
        if "max_two_qubit" not in options and not self._pays(original, shorter):
            return dag
        return self._elided(shorter, options)

    @property
    def _is_physical(self) -> bool:
        return self.property_set["layout"] is not None

    def _for_unitary(self, circuit: QuantumCircuit, options: Mapping[str, Any]) -> QuantumCircuit | None:
        flat = unrolled(circuit)
        parts = stretches(flat.data, is_gate)
        pieces = [gates_of(part.gates, flat) for part in parts]
        sizes = [entangler_count(gates, "cx") * is_worth_a_search(gates, options) for gates in pieces]
        result, changed = flat.copy_empty_like(), False
        for part, gates, size, share in zip(parts, pieces, sizes, shared_out(options, sizes), strict=True):
            found = self._rewrite(gates, flat, share) if size else None
            if found is not None and self._is_gain(found, part.gates, gates, alone=size == sum(sizes)):
                result.compose(replacement(found, flat, part.gates), inplace=True)
                changed = True
            else:
                _extend(result, part.gates)
            _extend(result, part.boundaries)
        return result if changed else None

    def _rewrite(self, gates: list[Gate], circuit: QuantumCircuit, options: Mapping[str, Any]) -> Rewrite:
        target = self.surroundings.target
        if self._is_physical:
            if target is None:
                raise InputError("after layout, CompressPass must know the couplers; give it the backend")
            return Rewrite(in_place(gates, target, options), {}, False)
        if target is None or (place := self._places(gates, circuit, target)) is None:
            return anywhere(gates, target or load_target("ibm"), options)
        wire = {qubit: k for k, qubit in place.items()}
        placed = in_place([gate.on(place) for gate in gates], target, options)
        return Rewrite([gate.on(wire) for gate in placed], {}, False)

    def _places(self, gates: list[Gate], circuit: QuantumCircuit, target: Target) -> dict[int, int] | None:
        """Where the gates' wires will be, if that is settled and they are connected there."""
        if (places := self.surroundings.places) is None or target.size is None:
            return None
        keys = circuit.qubits if isinstance(places, Layout) else range(circuit.num_qubits)
        place = {k: places[keys[k]] for gate in gates for k in gate.qubits}
        linked = {place[k] for gate in gates if len(gate.qubits) == 2 for k in gate.qubits}
        is_live = target.live_qubits.issuperset(place.values())
        return place if is_live and nx.is_connected(target.graph().subgraph(linked)) else None

    def _is_gain(
        self, found: Rewrite, steps: list[CircuitInstruction], gates: list[Gate], *, alone: bool
    ) -> bool:
        """The new count includes routing and the old one may not, so a tie with the exact compile is open."""
        count, target = sum(len(gate.qubits) == 2 for gate in found.gates), self.surroundings.target
        if target is None:
            return count < max(two_qubit_count(steps), 1)
        is_fewer = count < entangler_count(gates, target.entangler)
        return is_fewer or (not self._is_physical and (alone or found.is_shorter))

    def _for_outputs(self, circuit: QuantumCircuit, options: Mapping[str, Any]) -> QuantumCircuit:
        flat = unrolled(circuit)
        parts = stretches(flat.data, is_gate)
        last = [step for part in parts for step in part.boundaries]
        if (
            self._is_physical
            or len(parts) > 1
            or any(step.name not in ("measure", "barrier") for step in last)
        ):
            raise InputError(
                f'keep="{options["keep"]}" refits the whole circuit, so it must come before layout, with '
                "barriers and measurements only at the end; remove the others, as RemoveBarriers does"
            )
        teacher, student = for_outputs(flat, self.surroundings.target or load_target("ibm"), options)
        result = flat.copy_empty_like()
        result.compose(replacement(Rewrite(onto_wires(student, teacher), {}, True), flat, None), inplace=True)
        _extend(result, last)
        return result

    def _pays(self, original: QuantumCircuit, shorter: QuantumCircuit) -> bool:
        if (rest := self.surroundings.rest) is None or self._is_physical:
            return True
        ours = rest.run(ElidePermutations()(shorter, {}) if "permutation" in shorter.count_ops() else shorter)
        return two_qubit_count(ours.data) < two_qubit_count(rest.run(original).data)

    def _elided(self, circuit: QuantumCircuit, options: Mapping[str, Any]) -> DAGCircuit:
        """Moves the permutations out of the circuit and into its layout."""
        if not options["permute"] or self._is_physical:
            return circuit_to_dag(circuit)
        elision = ElidePermutations()
        elision.property_set = self.property_set
        return elision.run(circuit_to_dag(circuit))


def _surroundings(spec: Any, options: Mapping[str, Any]) -> Surroundings:
    checked(options)
    if spec is None:
        return Surroundings(None)
    device = getattr(spec, "target", spec)
    if not isinstance(device, QiskitTarget):
        return Surroundings(load_target(spec))
    rest = generate_preset_pass_manager(3, target=device, seed_transpiler=options.get("seed") or 0)
    return Surroundings(load_target(spec), rest)


def _own_options(metadata: dict[str, Any]) -> Mapping[str, Any]:
    options = metadata.pop(METADATA_KEY, {})
    if not isinstance(options, Mapping):
        raise InputError(
            f'circuit.metadata["qnnc"] is {options!r}; give a dict such as {{"tolerance": 0.01}}'
        )
    return options


def _extend(circuit: QuantumCircuit, steps: Sequence[CircuitInstruction]) -> None:
    for step in steps:
        circuit.append(step, copy=False)
