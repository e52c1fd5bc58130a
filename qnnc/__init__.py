"""qnnc distils trained quantum neural networks into short native circuits."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Imported on first use, because every Qiskit `transpile` call and `qnnc --help` load this file.
_EXPORTS = {
    "CompressPass": "qnnc.integrations.qiskit.compress_pass",
    "Dataset": "qnnc.model",
    "Head": "qnnc.model",
    "InputError": "qnnc.errors",
    "Model": "qnnc.model",
    "Observable": "qnnc.model",
    "Result": "qnnc.api.result",
    "ValidationError": "qnnc.errors",
    "ansatz_costs": "qnnc.api.devices",
    "check": "qnnc.api.checking",
    "compress": "qnnc.api.compressing",
    "cost": "qnnc.api.devices",
    "describe_target": "qnnc.api.devices",
    "evaluate": "qnnc.api.evaluating",
    "export": "qnnc.api.revising",
    "feature_file": "qnnc.api.features",
    "from_qnn": "qnnc.integrations.qiskit_ml",
    "from_qnode": "qnnc.integrations.pennylane",
    "from_vqc": "qnnc.integrations.qiskit_ml",
    "head_from_arrays": "qnnc.integrations.heads",
    "head_to_arrays": "qnnc.integrations.heads",
    "inspect": "qnnc.api.reading",
    "list_targets": "qnnc.api.devices",
    "load": "qnnc.api.reading",
    "load_result": "qnnc.api.revising",
    "load_target": "qnnc.targets",
    "predict": "qnnc.api.reading",
    "retune": "qnnc.api.revising",
    "run_primitive": "qnnc.integrations.qiskit.primitives",
    "run_study": "qnnc.study.running",
    "to_cirq": "qnnc.integrations.cirq_transformer",
    "to_estimator_qnn": "qnnc.integrations.qiskit_ml",
    "to_qiskit": "qnnc.integrations.qiskit.primitives",
    "to_qiskit_observables": "qnnc.integrations.qiskit.primitives",
    "to_qnode": "qnnc.integrations.pennylane",
    "to_sampler_qnn": "qnnc.integrations.qiskit_ml",
    "to_vqc": "qnnc.integrations.qiskit_ml",
    "train": "qnnc.api.training",
    "transformer": "qnnc.integrations.cirq_transformer",
}
# `import *` and `help` touch every listed name, so those that need an extra are left out.
__all__ = [name for name, module in _EXPORTS.items() if not module.endswith(("pennylane", "qiskit_ml"))]


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module 'qnnc' has no attribute {name!r}")
    return getattr(import_module(_EXPORTS[name]), name)


def __dir__() -> list[str]:
    return sorted([*globals(), *__all__])
