"""Models that give what a network's `forward` gives."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from qiskit import QuantumCircuit
from qiskit.quantum_info import Pauli, SparseObservable, SparsePauliOp
from qiskit_machine_learning import QiskitMachineLearningError
from qiskit_machine_learning.algorithms import NeuralNetworkClassifier, TrainableModel
from qiskit_machine_learning.neural_networks import EstimatorQNN, SamplerQNN

from qnnc.errors import InputError
from qnnc.formats import loading
from qnnc.formats.qiskit_circuits import from_qiskit
from qnnc.integrations.heads import as_array
from qnnc.integrations.models import without_unread_bits
from qnnc.integrations.outcomes import check_table, indicators
from qnnc.integrations.qiskit_ml.classifiers import HeadedQNN
from qnnc.model import Head, Model


def from_vqc(trained: Any) -> Model:
    """The model of a fitted `VQC`, `VQR`, `NeuralNetworkClassifier` or `NeuralNetworkRegressor`.

    A classifier gets a head that picks the largest output, with the labels that it was fitted on.
    """
    if not isinstance(trained, TrainableModel):
        raise InputError(f"a {type(trained).__name__} is no trained model; for a network, use from_qnn")
    try:
        model = from_qnn(trained.neural_network, trained.weights)
    except QiskitMachineLearningError:
        raise InputError(f"the {type(trained).__name__} has no weights yet; fit it first") from None
    if not isinstance(trained, NeuralNetworkClassifier):
        return model
    count = len(model.observables)
    head = model.head or Head(np.eye(count), np.zeros(count))
    by_sign = (-1, 1) if len(head.bias) == 1 else None
    return model.with_fields(head=replace(head, classes=_labels(trained) or by_sign))


def from_qnn(network: Any, weights: Any = (), *, head: Any = None) -> Model:
    """The model whose outputs are an `EstimatorQNN`'s or a `SamplerQNN`'s, flattened, at these weights.

    `head` is a dense layer on those outputs, in any form that `qnnc.load` takes.
    """
    if isinstance(network, HeadedQNN) and head is None:
        return from_qnn(network.network, weights, head=network.head)
    kind = next((kind for kind in (EstimatorQNN, SamplerQNN) if isinstance(network, kind)), None)
    if kind is None or any(
        getattr(type(network), f) is not getattr(kind, f) for f in ("forward", "_forward")
    ):
        raise InputError(
            f"cannot tell what a {type(network).__name__} computes; "
            "give an EstimatorQNN or a SamplerQNN, or use from_vqc for a fitted model"
        )
    values = as_array(weights).ravel()
    if len(values) != network.num_weights:
        raise InputError(
            f"the network has {network.num_weights} weights but got {len(values)}; give them all"
        )
    circuit = network.circuit
    source = from_qiskit(circuit, f"the {kind.__name__}")
    if kind is SamplerQNN:
        source = replace(source, measured=_outcome_qubits(circuit))
    model = loading.load(
        source,
        inputs=[parameter.name for parameter in network.input_params],
        weights={p.name: value for p, value in zip(network.weight_params, values, strict=True)} or None,
        observables=_probabilities(network)
        if kind is SamplerQNN
        else list(map(_paulis, network.observables)),
        head=head,
    ).model
    return without_unread_bits(model)


def _labels(classifier: NeuralNetworkClassifier) -> tuple | None:
    """None if the targets were given already encoded."""
    encoder = classifier._target_encoder
    labels = encoder.categories_[0] if hasattr(encoder, "categories_") else getattr(encoder, "classes_", None)
    return None if labels is None else tuple(labels.tolist())


def _paulis(operator: Any) -> SparsePauliOp:
    if isinstance(operator, SparseObservable):
        return SparsePauliOp.from_sparse_observable(operator)
    if isinstance(operator, SparsePauliOp | Pauli | str):
        return SparsePauliOp(operator)
    raise InputError(f"an observable is a {type(operator).__name__}; give the network SparsePauliOps")


def _outcome_sources(circuit: QuantumCircuit) -> list[int | None]:
    """The qubit behind each bit of the number that `interpret` receives. None is a bit that stays 0."""
    sources: list[int | None] = list(range(circuit.num_qubits))
    if circuit.clbits:
        into = {
            step.clbits[0]: circuit.find_bit(step.qubits[0]).index
            for step in circuit.get_instructions("measure")
        }
        registers = [register for register in circuit.cregs if register.name == "meas"] or circuit.cregs
        sources = [into.get(bit) for register in registers for bit in register]
    if circuit.layout is None:
        return sources
    # SamplerQNN takes bit q of the count for physical qubit q, whatever was measured into that bit.
    return [sources[q] if q < len(sources) else None for q in circuit.layout.final_index_layout()]


def _outcome_qubits(circuit: QuantumCircuit) -> tuple[int, ...]:
    qubits = tuple(qubit for qubit in _outcome_sources(circuit) if qubit is not None)
    if not qubits:
        raise InputError(
            "the SamplerQNN reads none of the bits that its circuit measures, so its outputs are constant; "
            "transpile the circuit first and call measure_all() afterwards"
        )
    return qubits


def _probabilities(network: SamplerQNN) -> list[Any]:
    places = [k for k, qubit in enumerate(_outcome_sources(network.circuit)) if qubit is not None]
    shape = network.output_shape
    check_table(len(places), math.prod(shape))
    outcomes, cells = [0], np.arange(math.prod(shape)).reshape(shape)
    for place in places:
        outcomes += [outcome | 1 << place for outcome in outcomes]
    interpret: Any = network.interpret
    try:
        classes = [int(cells[tuple(np.atleast_1d(interpret(n)).astype(int))]) for n in outcomes]
    except IndexError:
        raise InputError(f"interpret gives an index outside the output shape {shape}; correct it") from None
    return list(indicators(classes, cells.size))
