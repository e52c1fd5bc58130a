"""Targets from Qiskit backends, and from the snapshots behind IBM's fake backends."""

import importlib.util
import itertools
import json
from collections import Counter
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from qnnc.errors import InputError
from qnnc.targets.calibration import GateFigures, QubitFigures
from qnnc.targets.target import PHASES, Site, Target, native_basis

_SECONDS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "µs": 1e-6, "ns": 1e-9}


@cache
def fake_names() -> list[str]:
    return sorted(f"fake_{path.parent.name}" for path in _snapshots().glob("*/conf_*.json"))


def from_fake_backend(name: str) -> Target:
    """Reads the backend's own JSON files, since importing qiskit_ibm_runtime takes most of a second."""
    stem = name.removeprefix("fake_")
    configuration, properties = (
        json.loads((_snapshots() / stem / f"{kind}_{stem}.json").read_bytes()) for kind in ("conf", "props")
    )
    size = configuration["n_qubits"]
    basis, entanglers = native_basis(configuration["basis_gates"], size, name)
    records = [_values(record) for record in properties["qubits"][:size]]
    sites = _snapshot_sites(configuration, properties, {*basis, *entanglers}.difference(PHASES))
    faulty = {q for q, record in enumerate(records) if not record.get("operational", True)}
    sites = {site: figures for site, figures in sites.items() if faulty.isdisjoint(site[1])}
    fields = ("T1", "T2", "readout_error", "readout_length")
    return Target(
        name,
        basis,
        _commonest_first(entanglers, sites),
        {q: QubitFigures(*map(record.get, fields)) for q, record in enumerate(records)},
        sites,
        vendor="ibm",
        description=f"A snapshot of IBM's {stem.title()}",
        source=f"{name} in qiskit-ibm-runtime",
        calibration_date=properties["last_update_date"][:10],
    )


def from_qiskit(backend: Any) -> Target:
    """The target of a Qiskit backend or `Target`, as it is now: a user may have changed its figures."""
    from qiskit.transpiler import Target as QiskitTarget

    device = getattr(backend, "target", backend)
    if not isinstance(device, QiskitTarget):
        raise InputError(
            f"a {type(backend).__name__} is not a target; give a name, a TOML file, "
            "a Qiskit backend or Target, or a cirq.Device"
        )
    name = getattr(backend, "name", None) or device.description or "qiskit-target"
    basis, entanglers = native_basis(device.operation_names, device.num_qubits, name)
    used = [gate for gate in basis + entanglers if gate in device and gate not in PHASES]
    if not device.num_qubits:
        return Target(name, basis, entanglers)
    sites = {
        (gate, qubits): GateFigures(*(getattr(figures, key, None) for key in GateFigures._fields))
        for gate in used
        for qubits, figures in _placements(device, gate).items()
    }
    qubits = {q: _qubit_figures(device, q) for q in range(device.num_qubits)}
    return _dated(Target(name, basis, _commonest_first(entanglers, sites), qubits, sites), backend)


def _snapshots() -> Path:
    package = importlib.util.find_spec("qiskit_ibm_runtime")
    assert package is not None and package.origin is not None
    return Path(package.origin).parent / "fake_provider" / "backends"


def _values(entries: list[dict[str, Any]]) -> dict[str, float]:
    return {entry["name"]: entry["value"] * _SECONDS.get(entry["unit"], 1.0) for entry in entries}


def _snapshot_sites(configuration: Any, properties: Any, names: set[str]) -> dict[Site, GateFigures]:
    sites = {
        (gate["name"], tuple(qubits)): GateFigures()
        for gate in configuration["gates"]
        if gate["name"] in names
        for qubits in gate.get("coupling_map") or ()
    }
    for gate in properties["gates"]:
        if gate["gate"] in names:
            site, values = (gate["gate"], tuple(gate["qubits"])), _values(gate["parameters"])
            sites[site] = GateFigures(values.get("gate_error"), values.get("gate_length"))
            if not values.get("operational", True):
                del sites[site]
    return sites


def _placements(device: Any, gate: str) -> dict[tuple[int, ...], Any]:
    """Qiskit lists a gate that runs anywhere under the key None."""
    if None not in device[gate]:
        return dict(device[gate])
    arity = device.operation_from_name(gate).num_qubits
    return dict.fromkeys(itertools.permutations(range(device.num_qubits), arity), device[gate][None])


def _qubit_figures(device: Any, qubit: int) -> QubitFigures:
    times = device.qubit_properties[qubit] if device.qubit_properties else None
    readout = device["measure"].get((qubit,)) if "measure" in device else None
    return QubitFigures(
        *(getattr(times, key, None) for key in ("t1", "t2")),
        *(getattr(readout, key, None) for key in ("error", "duration")),
    )


def _commonest_first(entanglers: tuple[str, ...], sites: dict[Site, GateFigures]) -> tuple[str, ...]:
    counts = Counter(name for name, _ in sites)
    return tuple(sorted(entanglers, key=lambda name: -counts[name]))


def _dated(target: Target, backend: Any) -> Target:
    """A fake backend that still holds its snapshot's figures is that snapshot."""
    if target.name in fake_names():
        snapshot = from_fake_backend(target.name)
        if _rounded(snapshot) == _rounded(target):
            return snapshot
    return replace(target, description=f"A Qiskit {type(backend).__name__}")


def _rounded(target: Target) -> dict[Any, list[str]]:
    figures: dict[Any, Any] = {**target.qubits, **target.sites}
    return {key: [f"{value or 0:.9e}" for value in values] for key, values in figures.items()}
