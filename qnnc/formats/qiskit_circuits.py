"""Qiskit circuits to and from qnnc's."""

from collections.abc import Iterable, Mapping

from qiskit.circuit import Instruction, Parameter, QuantumCircuit

from qnnc.formats.qiskit_angles import new_parameters, to_parameter_expression, to_sympy
from qnnc.formats.qiskit_reader import STANDARD_CLASSES, from_qiskit
from qnnc.model import Gate, Model
from qnnc.model.gates import elementary

__all__ = [
    "append_gates",
    "from_qiskit",
    "keep_parameters",
    "to_parameter_expression",
    "to_qiskit",
    "to_sympy",
]


def to_qiskit(
    model: Model,
    *,
    parameters: Mapping[str, Parameter] | None = None,
    width: int | None = None,
    measure: bool = True,
) -> QuantumCircuit:
    """The model's gates, with qubit n at index n.

    Args:
        parameters: the object to use for each input. New ones are made for inputs that it lacks.
        width: the number of qubits; by default, the highest one's index plus 1.
        measure: whether to end by measuring `model.readout[k]` into bit k.
    """
    parameters = {**new_parameters(model.inputs), **(parameters or {})}
    readout = model.readout if measure else ()
    circuit = QuantumCircuit(width or max(model.qubits) + 1, len(readout), name="qnnc")
    append_gates(circuit, model.gates, parameters)
    phase = "u1" if any(gate.name in ("u1", "u2", "u3") for gate in model.gates) else "rz"
    keep_parameters(circuit, [parameters[name] for name in model.inputs], phase, model.qubits[0])
    for bit, qubit in enumerate(readout):
        circuit.measure(qubit, bit)
    return circuit


def append_gates(circuit: QuantumCircuit, gates: Iterable[Gate], parameters: Mapping[str, Parameter]) -> None:
    """Appends each gate as the Qiskit gate of the same name."""
    for gate in gates:
        angles = [to_parameter_expression(angle, parameters) for angle in gate.angles]
        operation = (
            STANDARD_CLASSES[gate.name](*angles) if gate.name in STANDARD_CLASSES else _custom(gate.name)
        )
        circuit.append(operation, gate.qubits, copy=False)


def keep_parameters(circuit: QuantumCircuit, parameters: Iterable[Parameter], phase: str, qubit: int) -> None:
    """Starts with a null `phase` gate for each unused parameter, so that whole rows still bind by position.

    The global phase cannot hold them, since the runtime's estimator drops it.
    """
    used, holder = set(circuit.parameters), QuantumCircuit(1)
    for parameter in parameters:
        if parameter not in used:
            holder.append(STANDARD_CLASSES[phase](0 * parameter), [0])
    if holder.data:
        circuit.compose(holder, [qubit], front=True, inplace=True)


def _custom(name: str) -> Instruction:
    """A native two-qubit gate that Qiskit has no class for, such as syc."""
    definition = QuantumCircuit(2, name=name)
    append_gates(definition, elementary([Gate(name, (0, 1))]), {})
    return definition.to_gate()
