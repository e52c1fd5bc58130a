"""Qiskit's entry points. Every `transpile` call loads this file, so the work is imported late."""

from typing import Any

from qiskit.transpiler.passes.synthesis.plugin import UnitarySynthesisPlugin
from qiskit.transpiler.preset_passmanagers.plugin import PassManagerStagePlugin


class InitStage(PassManagerStagePlugin):
    """`init_method="qnnc"`: compression, and then Qiskit's own init stage."""

    def pass_manager(self, pass_manager_config: Any, optimization_level: int | None = None) -> Any:
        from qnnc.integrations.qiskit.stages import init_stage

        return init_stage(pass_manager_config, 2 if optimization_level is None else optimization_level)


class Synthesis(UnitarySynthesisPlugin):
    """`unitary_synthesis_method="qnnc"`. Qiskit's own method is optimal on fewer qubits."""

    min_qubits, max_qubits = 3, 4
    supports_basis_gates = supports_coupling_map = supports_target = True
    supports_natural_direction = supports_pulse_optimize = False
    supports_gate_lengths = supports_gate_errors = False
    supported_bases = None

    def run(self, unitary: Any, **options: Any) -> Any:
        from qnnc.integrations.qiskit.stages import synthesised

        return synthesised(unitary, options)
