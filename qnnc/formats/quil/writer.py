"""A model as Quil."""

from collections import Counter
from collections.abc import Iterable

from qnnc.formats.formulas import FUNCTIONS, Printer, check_functions
from qnnc.formats.names import safe_names, split_element
from qnnc.model.gates import Gate, elementary
from qnnc.model.model import Model

_IN_QUIL = ("rx", "ry", "rz", "h", "cx", "cz", "iswap", "swap")


def dumps(model: Model) -> str:
    """The inputs as declared memory, the gates, then `readout[k]` measured into ro[k].

    A model in Rigetti's native gates comes out gate for gate. Inputs are named by `safe_names`.
    """
    check_functions(model.gates, "Quil")
    elements = {name: split_element(new) for name, new in safe_names(model.inputs, "quil").items()}
    references = {name: f"{region}[{index or 0}]" for name, (region, index) in elements.items()}
    printer = Printer(references, FUNCTIONS["Quil"], "^")
    readout = model.readout if model.measured else ()

    sizes = Counter(region for region, _ in elements.values())
    lines = [f"DECLARE {region} REAL[{size}]" for region, size in sizes.items()]
    if readout:
        lines.append(f"DECLARE ro BIT[{len(readout)}]")
    lines += [_instruction(part, printer) for gate in model.gates for part in _in_quil(gate)]
    if not readout:  # Quil declares no qubits, so an idle one would drop out of the numbering
        busy = {qubit for gate in model.gates for qubit in gate.qubits}
        lines += [f"I {qubit}" for qubit in model.qubits if qubit not in busy]
    lines += [f"MEASURE {qubit} ro[{bit}]" for bit, qubit in enumerate(readout)]
    return "\n".join(lines) + "\n"


def _in_quil(gate: Gate) -> Iterable[Gate]:
    return [gate] if gate.name in _IN_QUIL else elementary([gate])


def _instruction(gate: Gate, printer: Printer) -> str:
    name = "CNOT" if gate.name == "cx" else gate.name.upper()
    angles = f"({', '.join(map(printer.text, gate.angles))})" if gate.angles else ""
    return f"{name}{angles} {' '.join(map(str, gate.qubits))}"
