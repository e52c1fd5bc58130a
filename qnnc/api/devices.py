"""Describing targets, and what a model costs on one."""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import median
from typing import Any

from qnnc.api.reading import load
from qnnc.model import Gate, Model
from qnnc.targets import Target, TargetSpec, load_target, registry_names
from qnnc.targets.cost import Cost
from qnnc.targets.cost import cost as native_cost
from qnnc.targets.ibm_backends import fake_names


@dataclass(frozen=True)
class TargetSummary:
    """Figures are medians over the live qubits and couplers, with times in seconds. None means unknown."""

    name: str
    description: str
    gates: tuple[str, ...]
    qubits: int | None
    dead_qubits: tuple[int, ...]
    couplers: tuple[tuple[int, int], ...] | None
    dead_couplers: tuple[tuple[int, ...], ...]
    noisy: bool
    two_qubit_error: float | None
    two_qubit_duration: float | None
    one_qubit_error: float | None
    one_qubit_duration: float | None
    readout_error: float | None
    t1: float | None
    t2: float | None
    calibration_date: str | None
    source: str


def list_targets(*, backends: bool = False) -> list[str]:
    """The registry's names, followed on request by those of IBM's fake backends."""
    return registry_names() + (fake_names() if backends else [])


def describe_target(target: TargetSpec) -> TargetSummary:
    device: Target = load_target(target)
    couplings = [gate for pair in device.couplers if (gate := device.entangler_on(*pair))]
    pulses = [Gate(device.one_qubit_gates[1], (qubit,)) for qubit in device.live_qubits]
    qubits = [device.qubits[qubit] for qubit in device.live_qubits]
    pairs = {tuple(sorted(on)) for _, on in device.sites if len(on) == 2}
    return TargetSummary(
        name=device.name,
        description=device.description,
        gates=device.one_qubit_gates + device.two_qubit_gates,
        qubits=device.size,
        dead_qubits=tuple(sorted(device.qubits.keys() - device.live_qubits)),
        couplers=None if device.size is None else tuple(sorted(device.couplers)),
        dead_couplers=tuple(sorted(pairs - device.couplers)),
        noisy=device.is_noisy,
        two_qubit_error=_median(map(device.gate_error, couplings)),
        two_qubit_duration=_median(map(device.duration, couplings)),
        one_qubit_error=_median(map(device.gate_error, pulses)),
        one_qubit_duration=_median(map(device.duration, pulses)),
        readout_error=_median(qubit.readout_error for qubit in qubits),
        t1=_median(qubit.t1 for qubit in qubits),
        t2=_median(qubit.t2 for qubit in qubits),
        calibration_date=device.calibration_date,
        source=device.source,
    )


def cost(model: Any, target: TargetSpec, *, seed: int = 0, **options: Any) -> Cost:
    """Depth, gate counts, duration and expected fidelity. `qnnc.load` lists the other options.

    A model that already runs on the target is taken as it stands; any other is first compiled exactly.
    """
    device = load_target(target)
    return native_cost(native(load(model, **options).model, device, seed), device)


def ansatz_costs(ansatz: str, target: TargetSpec, *, qubits: int = 4, layers: int = 1) -> dict[str, Cost]:
    """The cost at generic angles of "all" the circuits c1 to c19, or of those listed with commas."""
    from qnnc.ansatz import CIRCUITS
    from qnnc.passes.template.costs import ansatz_cost

    names = CIRCUITS if ansatz.lower() == "all" else map(str.strip, ansatz.lower().split(","))
    return {name: ansatz_cost(name, load_target(target), qubits=qubits, layers=layers) for name in names}


def native(model: Model, target: Target, seed: int) -> Model:
    """The model itself if the target runs it as it stands, or else its exact compile."""
    is_placed = target.size is None or target.live_qubits.issuperset(model.readout)
    if is_placed and all(map(target.supports, model.gates)):
        return model
    from qnnc.passes.exact import exact_compile  # which imports Qiskit

    return exact_compile(model, target, keep_unitary=not model.measured, seed=seed)


def _median(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return median(known) if known else None
