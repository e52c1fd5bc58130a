"""What the plugins do: they turn the transpiler's settings into those of a CompressPass."""

import copy
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
from qiskit import QuantumCircuit
from qiskit.converters import circuit_to_dag
from qiskit.dagcircuit import DAGCircuit
from qiskit.transpiler import CouplingMap, PassManager, PassManagerConfig, preset_passmanagers
from qiskit.transpiler.preset_passmanagers.plugin import PassManagerStagePluginManager

from qnnc.errors import InputError
from qnnc.integrations.qiskit.compress_pass import CompressPass, Surroundings
from qnnc.integrations.rewriting import lattice
from qnnc.targets import Target, load_target
from qnnc.targets.target import ENTANGLERS, native_basis

SYNTHESIS_OPTIONS = ("tolerance", "seed", "time_limit", "jobs")


def init_stage(config: PassManagerConfig, level: int) -> PassManager:
    plain = copy.copy(config)
    plain.init_method = None
    is_ours = config.unitary_synthesis_method in ("default", "qnnc")
    options = {
        "seed": config.seed_transpiler,
        "permute": level >= 2 and config.routing_method != "none",  # as Qiskit's own init stage does
        **(config.unitary_synthesis_plugin_config or {} if is_ours else {}),
    }
    is_trivial = config.layout_method == "trivial" or (level == 0 and config.layout_method is None)
    places = config.initial_layout or (
        range(config.coupling_map.size()) if is_trivial and config.coupling_map else None
    )
    rest = getattr(preset_passmanagers, f"level_{level}_pass_manager")(plain)
    target = _target(config.target, config.basis_gates, config.coupling_map)
    stage = PassManager(CompressPass(Surroundings(target, rest, places), **options))
    default = PassManagerStagePluginManager().get_passmanager_stage("init", "default", plain, level)
    return stage if default is None else stage + default


def synthesised(unitary: np.ndarray, settings: Mapping[str, Any]) -> DAGCircuit:
    coupling, places = settings.get("coupling_map") or (None, None)
    circuit = QuantumCircuit(len(unitary).bit_length() - 1)
    circuit.unitary(unitary, circuit.qubits)
    target = _target(settings.get("target"), settings.get("basis_gates"), coupling)
    options = {name: (settings.get("config") or {}).get(name) for name in SYNTHESIS_OPTIONS}
    # Starts from Qiskit's own decomposition, which is therefore the worst that can come back.
    return CompressPass(Surroundings(target, None, places), **options).run(
        circuit_to_dag(circuit.decompose())
    )


def _target(device: Any, basis: Collection[str] | None, coupling: CouplingMap | None) -> Target:
    """Later stages translate, so a device whose gates qnnc does not know still lends its couplers."""
    if device is not None and device.num_qubits and device.operation_names:
        try:
            return load_target(device)
        except InputError:
            coupling = device.build_coupling_map()
    try:
        gates = Target("Qiskit's basis", *native_basis(basis or (), None, ""))
    except InputError:
        gates = Target(
            "Qiskit's basis", ("rz", "sx", "x"), (next((g for g in ENTANGLERS if g in (basis or ())), "cx"),)
        )
    return gates if coupling is None else lattice(gates, range(coupling.size()), coupling.get_edges())
