"""qnnc distils trained quantum neural networks into short native circuits."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Imported on first use, because every Qiskit `transpile` call and `qnnc --help` load this file.
_EXPORTS = {
    "Dataset": "qnnc.model",
    "Head": "qnnc.model",
    "InputError": "qnnc.errors",
    "Model": "qnnc.model",
    "Observable": "qnnc.model",
    "ValidationError": "qnnc.errors",
    "ansatz_costs": "qnnc.api.devices",
    "check": "qnnc.api.checking",
    "cost": "qnnc.api.devices",
    "describe_target": "qnnc.api.devices",
    "feature_file": "qnnc.api.features",
    "inspect": "qnnc.api.reading",
    "list_targets": "qnnc.api.devices",
    "load": "qnnc.api.reading",
    "load_target": "qnnc.targets",
    "predict": "qnnc.api.reading",
    "run_study": "qnnc.study.running",
    "train": "qnnc.api.training",
}
__all__ = list(_EXPORTS)


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module 'qnnc' has no attribute {name!r}")
    return getattr(import_module(_EXPORTS[name]), name)


def __dir__() -> list[str]:
    return sorted([*globals(), *_EXPORTS])
