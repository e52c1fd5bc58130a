"""Qiskit Machine Learning's networks and trained models, to and from qnnc's."""

from qnnc.integrations.extras import require

require("qiskit_machine_learning", "qiskit-ml")

from qnnc.integrations.qiskit_ml.reading import from_qnn, from_vqc  # noqa: E402
from qnnc.integrations.qiskit_ml.writing import to_estimator_qnn, to_sampler_qnn, to_vqc  # noqa: E402

__all__ = ["from_qnn", "from_vqc", "to_estimator_qnn", "to_sampler_qnn", "to_vqc"]
