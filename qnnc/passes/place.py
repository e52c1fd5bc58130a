"""Move a model that needs no routing onto the target's best qubits."""

from collections.abc import Iterable, Mapping, Sequence

from qnnc.errors import InputError
from qnnc.model import Gate, Layout, Model
from qnnc.model.cones import observed_qubits
from qnnc.targets import Target
from qnnc.targets.placement import best_placement


def place(model: Model, target: Target) -> Model:
    """The same gates on other qubits. The k-th of `model.qubits` stays the k-th."""
    check_width(len(model.qubits), target)
    qubit_of = best_qubits(model.gates, model.qubits, observed_qubits(model), target)
    if qubit_of is None:
        raise InputError(f"the circuit does not fit the live couplers of {target.name}; route it first")
    layout = model.layout and Layout(
        moved(model.layout.initial, qubit_of), moved(model.layout.final, qubit_of)
    )
    return model.with_gates(
        (gate.on(qubit_of) for gate in model.gates),
        qubits=moved(model.qubits, qubit_of),
        readout=moved(model.readout, qubit_of),
        layout=layout,
    )


def best_qubits(
    gates: Iterable[Gate], qubits: Sequence[int], read: Iterable[int], target: Target
) -> dict[int, int] | None:
    """Where each of `qubits` should go. None if the gates need routing."""
    wire = {qubit: k for k, qubit in enumerate(qubits)}
    on_wires = (gate.on(wire) for gate in gates)
    found = best_placement(on_wires, len(qubits), moved(read, wire), target, current=qubits)
    return None if found is None else dict(zip(qubits, found, strict=True))


def moved(qubits: Iterable[int], qubit_of: Mapping[int, int] | Sequence[int]) -> tuple[int, ...]:
    return tuple(qubit_of[qubit] for qubit in qubits)


def check_width(width: int, target: Target) -> None:
    live = len(target.live_qubits)
    if target.size is not None and width > live:
        have = f"{live}" if live == target.size else f"{live} live ones out of {target.size}"
        raise InputError(
            f"the model is wider than the device: it needs {width} qubits, and {target.name} has {have}; "
            "choose a larger target"
        )
