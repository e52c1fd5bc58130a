"""Compiled models as networks and classifiers.

Without a primitive, or with a state-vector one, the circuit's qubits are renumbered from 0.
With any other it stays on the device's qubits, and needs no pass manager.
"""

from typing import Any

import numpy as np
from qiskit import QuantumCircuit
from qiskit.circuit import ParameterVector
from qiskit_machine_learning.neural_networks import EstimatorQNN, SamplerQNN

from qnnc.errors import InputError
from qnnc.integrations.models import trainable, with_head_folded
from qnnc.integrations.outcomes import tabulated
from qnnc.integrations.qiskit.primitives import circuit_of, model_for, operators_of
from qnnc.integrations.qiskit_ml.classifiers import CompiledVQC, HeadedQNN
from qnnc.model import Head, Model


def to_estimator_qnn(
    result: Any, *, estimator: Any = None, **options: Any
) -> tuple[EstimatorQNN, np.ndarray]:
    """A network and its weights. Its outputs are the head's scores, or the observables if there is no head.

    `options` go to `EstimatorQNN`.
    """
    model = with_head_folded(model_for(result, estimator))
    parts, weights = _network_parts(model, measure=False)
    observables = operators_of(model, parts["circuit"].num_qubits)
    return EstimatorQNN(estimator=estimator, observables=observables, **parts, **options), weights


def to_sampler_qnn(result: Any, *, sampler: Any = None, **options: Any) -> tuple[SamplerQNN, np.ndarray]:
    """A network and its weights, where the outputs are probabilities. `options` go to `SamplerQNN`."""
    model = model_for(result, sampler)
    scores = tabulated(with_head_folded(model).observables, len(model.readout))
    if not _is_partition(scores):
        raise InputError(
            "the model's outputs are not probabilities of outcomes, as happens when its head is retrained; "
            "use to_vqc or to_estimator_qnn, or compress with freeze_head=True"
        )
    return _sampled(model, scores.argmax(1), scores.shape[1], sampler=sampler, **options)


def to_vqc(result: Any, *, sampler: Any = None, one_hot: bool = False) -> CompiledVQC:
    """A fitted `VQC` that predicts as the result does, in labels or, with `one_hot`, in rows of 0 and 1.

    Where the head was retrained, `predict_proba` is the softmax of its scores.
    """
    model = model_for(result, sampler)
    if model.head is None or not model.head.is_classifier:
        raise InputError("the model is no classifier, as it has no head with classes; use to_estimator_qnn")
    scores = tabulated(with_head_folded(model).observables, len(model.readout))
    if scores.shape[1] == 1:
        scores = np.column_stack([np.zeros(len(scores)), scores])
    labels = np.array(model.head.labels)
    scores = scores[:, labels.argsort()]  # scikit-learn's encoder sorts them
    network, weights = _classifying(model, scores, sampler)
    return CompiledVQC(network, weights, _halves(network), None if one_hot else labels)


def _classifying(model: Model, scores: np.ndarray, sampler: Any) -> tuple[SamplerQNN | HeadedQNN, np.ndarray]:
    if _is_partition(scores):
        return _sampled(model, scores.argmax(1), scores.shape[1], sampler=sampler)
    distinct, kinds = np.unique(scores, axis=0, return_inverse=True)
    network, weights = _sampled(model, kinds.ravel(), len(distinct), sampler=sampler)
    return HeadedQNN(network, Head(distinct.T, np.zeros(scores.shape[1]))), weights


def _is_partition(scores: np.ndarray) -> bool:
    """Whether each outcome counts for exactly one output."""
    return np.allclose(scores, scores.argmax(1)[:, None] == np.arange(scores.shape[1]), rtol=0, atol=1e-12)


def _sampled(model: Model, classes: np.ndarray, count: int, **options: Any) -> tuple[SamplerQNN, np.ndarray]:
    parts, weights = _network_parts(model, measure=True)
    return SamplerQNN(interpret=classes.tolist().__getitem__, output_shape=count, **parts, **options), weights


def _network_parts(model: Model, *, measure: bool) -> tuple[dict[str, Any], np.ndarray]:
    gates, names, weights = trainable(model)
    inputs, angles = list(ParameterVector("x", len(model.inputs))), list(ParameterVector("θ", len(names)))
    freed = model.with_gates(gates, inputs=(*model.inputs, *names))
    circuit = circuit_of(freed, [*inputs, *angles], measure=measure)
    return {"circuit": circuit, "input_params": inputs, "weight_params": angles}, weights


def _halves(network: SamplerQNN | HeadedQNN) -> list[QuantumCircuit]:
    """The feature map, which is all that leads up to an input, and the ansatz."""
    sampled = network.network if isinstance(network, HeadedQNN) else network
    halves = [QuantumCircuit(sampled.circuit.num_qubits) for _ in range(2)]
    inputs, reached = set(sampled.input_params), set[Any]()
    for step in reversed(sampled.circuit.remove_final_measurements(inplace=False).data):
        uploads = any(inputs & getattr(angle, "parameters", set()) for angle in step.params)
        if encodes := uploads or not reached.isdisjoint(step.qubits):
            reached.update(step.qubits)
        halves[not encodes].append(step)
    return [half.reverse_ops() for half in halves]
