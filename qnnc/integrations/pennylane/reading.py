"""A live QNode as a model."""

from collections.abc import Mapping, Sequence
from typing import Any

import cirq
import numpy as np
import pennylane as qml

from qnnc.errors import InputError
from qnnc.fitting.simulate import outputs
from qnnc.formats import loading, modifiers
from qnnc.formats.limits import check_nesting
from qnnc.formats.standard_gates import STANDARD_GATES
from qnnc.integrations.outcomes import indicators
from qnnc.integrations.pennylane.amplitudes import embedded_tape, embedding_gates
from qnnc.integrations.pennylane.calls import Call, probe
from qnnc.integrations.pennylane.tracing import angle_of, is_traced, traced
from qnnc.model import Model, Observable
from qnnc.model.angles import angle_values, is_symbolic
from qnnc.model.naming import MAX_MATRIX_QUBITS, named_gates

MAX_CHECKED_WIRES = 16
_SAME_NAME = (
    "RX",
    "RY",
    "RZ",
    "CRX",
    "CRY",
    "CRZ",
    "CZ",
    "CY",
    "SWAP",
    "CSWAP",
    "ISWAP",
    "SX",
    "S",
    "T",
    "U3",
)
_NAMES = {name: name.lower() for name in _SAME_NAME} | {
    **{f"Pauli{axis}": axis.lower() for axis in "XYZ"},
    **{f"Ising{axis * 2}": "r" + axis.lower() * 2 for axis in "XYZ"},
    "Hadamard": "h",
    "CNOT": "cx",
    "Toffoli": "ccx",
    "PhaseShift": "p",
    "ControlledPhaseShift": "cp",
}
_IDLE = ("Barrier", "Identity", "Snapshot", "WireCut")


def from_qnode(
    qnode: Any,
    weights: Any = None,
    *,
    inputs: int | Sequence[str] | None = None,
    argument: str | None = None,
    head: Any = None,
    embedding: bool = True,
) -> Model:
    """The model whose outputs are the QNode's expectation values and probabilities, flattened.

    Args:
        weights: the value of the QNode's other argument, or a dict of its other arguments by name.
        inputs: the number of features, or their names. By default, as many as the QNode uses.
        argument: the name of the argument that takes one row of features, if that is not evident.
        head: a dense layer on the outputs, in any form that `qnnc.load` takes.
        embedding: False leaves out a leading amplitude embedding. The rest is then kept as a unitary.
    """
    if not isinstance(qnode, qml.QNode):
        raise InputError(f"a {type(qnode).__name__} is no QNode; give the function that qml.qnode returned")
    call = Call.of(qnode, weights, argument)
    names = _input_names(call, inputs)
    embedded = embedded_tape(call, len(names))
    if embedded is None and not embedding:
        raise InputError("the QNode does not start with an amplitude embedding; leave out embedding=False")
    tape = call.tape(traced(names)) if embedded is None else embedded
    number = _wire_numbers(qnode, tape, [] if embedded is None else tape[0].wires)
    gates = list(named_gates(_to_cirq(tape.operations[embedded is not None :], number)))
    if embedded is not None and embedding:
        gates = embedding_gates(call, names, [number[wire] for wire in tape[0].wires]) + gates
    wires = qnode.device.wires or _sorted_if_standard(tape.wires)
    observables = tuple(o for process in tape.measurements for o in _observables(process, number, wires))
    model = Model.from_gates(gates, names if embedding else (), len(number)).with_fields(
        observables=observables
    )
    if embedding:
        _check_against(call, model, wires)
    return loading.load(model, head=head).model.with_fields(measured=embedding)


def _input_names(call: Call, inputs: int | Sequence[str] | None) -> tuple[str, ...]:
    if call.argument is None:
        return ()
    if inputs is None or isinstance(inputs, int | np.integer):
        return tuple(f"x{k}" for k in range(inputs or call.input_count()))
    names = tuple(map(str.strip, inputs.split(",")) if isinstance(inputs, str) else map(str, inputs))
    if len(set(names)) < len(names):
        raise InputError("inputs= holds a name twice; list each feature once")
    return names


def _wire_numbers(qnode: Any, tape: Any, first: Sequence[Any]) -> dict[Any, int]:
    """Embedded wires come first. Idle wires of the device count only if a measurement covers them all."""
    reads_all = any(not process.wires for process in tape.measurements)
    known = [wire for wire in qnode.device.wires or () if reads_all or wire in tape.wires]
    ordered = dict.fromkeys([*first, *known, *_sorted_if_standard(tape.wires)])
    return {wire: k for k, wire in enumerate(ordered)}


def _sorted_if_standard(wires: Sequence[Any]) -> list[Any]:
    return sorted(wires) if set(wires) == set(range(len(wires))) else list(wires)


def _to_cirq(operations: Sequence[Any], number: Mapping[Any, int], depth: int = 0) -> list[cirq.Operation]:
    """Global phases are kept, because they matter under control."""
    check_nesting(depth)
    kept = (operation for operation in operations if operation.name not in _IDLE)
    return [part for operation in kept for part in _converted(operation, number, depth)]


def _converted(operation: Any, number: Mapping[Any, int], depth: int) -> Sequence[cirq.Operation]:
    qubits = [cirq.LineQubit(number[wire]) for wire in operation.wires]
    is_numeric = not any(map(is_traced, operation.data))
    if isinstance(operation, qml.operation.Channel | qml.ops.Conditional) or "Measure" in operation.name:
        raise InputError(f"{operation.name} is not a unitary gate; remove noise and mid-circuit measurements")
    if operation.name == "GlobalPhase":
        return [modifiers.GlobalPhase(-angle_of(operation.data[0])).on()]
    if operation.name in _NAMES:
        return STANDARD_GATES[_NAMES[operation.name]].build(list(map(angle_of, operation.data)), qubits)
    if isinstance(operation, qml.ops.Controlled) and not is_numeric:
        values = list(map(int, operation.control_values))
        return modifiers.controlled(
            _to_cirq([operation.base], number, depth + 1), qubits[: len(values)], values
        )
    if (parts := _parts(operation)) is not None and all(set(part.wires) <= number.keys() for part in parts):
        return _to_cirq(parts, number, depth + 1)
    if is_numeric and operation.has_matrix and len(qubits) <= MAX_MATRIX_QUBITS:
        return [_matrix_gate(operation).on(*qubits)]
    raise InputError(f"cannot write {operation.name} as rotations; rewrite it in standard gates")


def _parts(operation: Any) -> list[Any] | None:
    try:
        return None if isinstance(operation, qml.QubitUnitary) else operation.decomposition()
    except Exception:  # there is none, or it computes with the angles' values
        return None


def _matrix_gate(operation: Any) -> cirq.Gate:
    matrix = np.asarray(operation.matrix())
    if not cirq.is_unitary(matrix):
        raise InputError(f"{operation.name} is not a single unitary gate; rewrite it in standard gates")
    return cirq.MatrixGate(matrix)


def _observables(process: Any, number: Mapping[Any, int], wires: Sequence[Any]) -> list[Observable]:
    if isinstance(process, qml.measurements.ProbabilityMP) and process.obs is None:
        bits = [number[wire] for wire in process.wires or wires][::-1]  # the first wire is the highest bit
        found = indicators(range(2 ** len(bits)), 2 ** len(bits))
        return [_on([(c, [(bits[k], p) for k, p in product]) for c, product in o.terms]) for o in found]
    if not isinstance(process, qml.measurements.ExpectationMP) or process.obs is None:
        raise InputError(f"the QNode returns {process}; return only qml.expval(...) and qml.probs(wires=...)")
    if any(map(is_traced, process.obs.data)):
        raise InputError("an observable depends on the features; apply that factor to the outputs instead")
    sentence = process.obs.pauli_rep
    if sentence is None:
        sentence = qml.pauli_decompose(qml.matrix(process.obs), wire_order=process.obs.wires, pauli=True)
    return [_on([(c, [(number[wire], p) for wire, p in word.items()]) for word, c in sentence.items()])]


def _on(terms: list[tuple[Any, list[tuple[int, str]]]]) -> Observable:
    return Observable(
        tuple((float(np.real(c)), tuple(sorted(product))) for c, product in terms) or ((0.0, ()),)
    )


def _check_against(call: Call, model: Model, wires: Sequence[Any]) -> None:
    """Runs the QNode's own tapes, transforms included, on a simulator: never on the user's device."""
    row = probe(len(model.inputs), seed=4)
    angles = [angle for gate in model.gates for angle in gate.angles if is_symbolic(angle)]
    if len(model.qubits) > MAX_CHECKED_WIRES or np.isnan(angle_values(angles, model.inputs, row[None])).any():
        return
    tapes, combine = qml.workflow.construct_batch(call.qnode, level="user")(**call.arguments(row))
    reads_all = any(not process.wires for tape in tapes for process in tape.measurements)
    device = qml.device("default.qubit", wires=wires if reads_all else None)
    try:
        (answer,) = combine(qml.execute([tape.copy(shots=None) for tape in tapes], device, diff_method=None))
    except qml.exceptions.DeviceError:
        answer = np.nan
    expected = np.hstack(
        [np.ravel(part) for part in (answer if isinstance(answer, tuple | list) else [answer])]
    )
    found = outputs(model, row[None])[0]
    if expected.shape != found.shape or not np.allclose(found, expected, rtol=1e-6, atol=1e-6):
        raise InputError(
            "the traced circuit does not give the QNode's outputs; "
            "remove whatever is random in it, and any transform that adds noise or changes its meaning"
        )
