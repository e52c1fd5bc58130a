"""Runs of a Qiskit circuit's instructions, to and from named gates."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from qiskit.circuit import CircuitError, CircuitInstruction, QuantumCircuit
from qiskit.circuit import Gate as QiskitGate
from qiskit.circuit.library import PermutationGate, UnitaryGate
from qiskit.quantum_info import random_statevector

from qnnc.formats.limits import check_nesting
from qnnc.formats.qiskit_circuits import append_gates, from_qiskit
from qnnc.integrations.rewriting import Rewrite
from qnnc.model import Gate
from qnnc.model.naming import MAX_MATRIX_QUBITS, named_gates

MAX_PHASE_QUBITS = 12


def is_gate(step: CircuitInstruction) -> bool:
    """Whatever else is left after `unrolled` is a boundary."""
    is_matrix = isinstance(step.operation, UnitaryGate) and len(step.qubits) <= 2
    return bool(step.qubits) and (step.is_standard_gate() or is_matrix)


def unrolled(circuit: QuantumCircuit) -> QuantumCircuit:
    """With composite instructions opened, which shows the barriers and measurements inside them."""
    flat = circuit.copy_empty_like()
    _unroll(circuit.data, flat, 0)
    return flat


def gates_of(steps: Sequence[CircuitInstruction], circuit: QuantumCircuit) -> list[Gate]:
    part = QuantumCircuit.from_instructions(steps, qubits=circuit.qubits)
    return list(named_gates(from_qiskit(part).circuit.all_operations())) if steps else []


def replacement(
    found: Rewrite, circuit: QuantumCircuit, steps: Sequence[CircuitInstruction] | None
) -> QuantumCircuit:
    """The rewritten gates in the circuit's own parameters, with the global phase of `steps`, if given."""
    result = QuantumCircuit(circuit.qubits)
    append_gates(result, found.gates, {parameter.name: parameter for parameter in circuit.parameters})
    if wires := list(found.final):
        result.append(PermutationGate([wires.index(found.final[wire]) for wire in wires]), wires)
    if steps is not None:
        result.global_phase = _phase_between(result.data, steps)
    return result


def two_qubit_count(steps: Iterable[CircuitInstruction]) -> int:
    """As written, but for wider gates, which count as they decompose."""
    count = 0
    for step in steps:
        if step.is_control_flow():
            count += sum(two_qubit_count(block.data) for block in step.operation.blocks)
        elif isinstance(step.operation, QiskitGate) and len(step.qubits) > 1:
            is_wide = len(step.qubits) > 2 and step.operation.definition is not None
            count += two_qubit_count(step.operation.definition.data) if is_wide else 1
    return count


def _unroll(steps: Iterable[CircuitInstruction], flat: QuantumCircuit, depth: int) -> None:
    check_nesting(depth)
    for step in steps:
        if (body := _body(step)) is None:
            flat.append(step, copy=False)
            continue
        outer: dict[Any, Any] = dict(
            zip([*body.qubits, *body.clbits], [*step.qubits, *step.clbits], strict=True)
        )
        flat.global_phase += body.global_phase
        inner = (
            s.replace(qubits=[outer[q] for q in s.qubits], clbits=[outer[c] for c in s.clbits])
            for s in body.data
        )
        _unroll(inner, flat, depth + 1)


def _body(step: CircuitInstruction) -> QuantumCircuit | None:
    is_huge = isinstance(step.operation, UnitaryGate) and len(step.qubits) > MAX_MATRIX_QUBITS
    if is_gate(step) or is_huge or step.is_control_flow():
        return None
    body = getattr(step.operation, "definition", None)
    return None if body is None or any(inner.is_control_flow() for inner in body.data) else body


def _phase_between(new: Sequence[CircuitInstruction], old: Sequence[CircuitInstruction]) -> float:
    """Taken at one value of any parameters, and only where that is quick."""
    qubits = list(dict.fromkeys(qubit for step in (*old, *new) for qubit in step.qubits))
    if len(qubits) > MAX_PHASE_QUBITS:
        return 0.0
    start, ends = random_statevector(2 ** len(qubits), seed=0), []
    for steps in (new, old):
        part = QuantumCircuit.from_instructions(steps, qubits=qubits)
        try:
            ends.append(start.evolve(part.assign_parameters([0.5] * part.num_parameters)))
        except (TypeError, ZeroDivisionError, CircuitError):  # that value is outside an angle's domain
            return 0.0
    return float(np.angle(ends[0].inner(ends[1])))
