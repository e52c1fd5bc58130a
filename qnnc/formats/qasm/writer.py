"""A model as OpenQASM 3."""

import re
from collections.abc import Collection

from qnnc.formats.formulas import FUNCTIONS, Printer, check_functions
from qnnc.formats.names import safe_names
from qnnc.model import Gate, Model
from qnnc.model.gates import elementary

_NOT_IN_STDGATES = ("ecr", "iswap", "sqrt_iswap", "syc")


def dumps(model: Model, *, physical: bool = True) -> str:
    """The model's gates, then `readout[k]` measured into bit k. Inputs are named by `safe_names`.

    With `physical`, qubit n is written `$n`. Otherwise `model.qubits` become one register, in order.
    """
    check_functions(model.gates, "OpenQASM 3")
    printer = _printer(model)
    inputs, used = list(printer.names.values()), {gate.name for gate in model.gates}
    register, bits = _unused("q", inputs), _unused("c", inputs)
    operands = {q: f"${q}" if physical else f"{register}[{k}]" for k, q in enumerate(model.qubits)}
    readout = model.readout if model.measured else ()

    lines = ["OPENQASM 3.0;", 'include "stdgates.inc";']
    lines += [_definition(name, printer) for name in _NOT_IN_STDGATES if name in used]
    if inputs != sorted(inputs):
        lines.append("// Bind the inputs by name: Qiskit sorts them as text, which is not their order here.")
    lines += [f"input float[64] {name};" for name in inputs]
    if not physical:
        lines.append(f"qubit[{len(model.qubits)}] {register};")
    if readout:
        lines.append(f"bit[{len(readout)}] {bits};")
    lines += [_statement(gate, operands, printer) for gate in model.gates]
    lines += [f"{bits}[{k}] = measure {operands[qubit]};" for k, qubit in enumerate(readout)]
    return "\n".join(lines) + "\n"


def caveat(model: Model) -> str | None:
    """Why Qiskit's reader will reject the valid file that `dumps` gives, if it will."""
    check_functions(model.gates, "OpenQASM 3")
    printer = _printer(model)
    texts = {printer.text(angle) for gate in model.gates if gate.is_symbolic for angle in gate.angles}
    for text in sorted(texts):
        if re.search(r"\*\*|\w\(", text):
            return (
                f"Qiskit's OpenQASM 3 reader cannot load functions or powers, as in the angle {text}; "
                "for Qiskit, write QPY instead"
            )
    return None


def _printer(model: Model) -> Printer:
    return Printer(safe_names(model.inputs, "qasm"), FUNCTIONS["OpenQASM 3"], "**")


def _definition(name: str, printer: Printer) -> str:
    body = (_statement(step, {0: "a", 1: "b"}, printer) for step in elementary([Gate(name, (0, 1))]))
    return f"gate {name} a, b {{ {' '.join(body)} }}"


def _statement(gate: Gate, operands: dict[int, str], printer: Printer) -> str:
    angles = f"({', '.join(map(printer.text, gate.angles))})" if gate.angles else ""
    return f"{gate.name}{angles} {', '.join(operands[qubit] for qubit in gate.qubits)};"


def _unused(name: str, taken: Collection[str]) -> str:
    return _unused(name + "_", taken) if name in taken else name
