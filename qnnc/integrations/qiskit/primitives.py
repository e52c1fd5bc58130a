"""Compiled models on Qiskit's samplers and estimators, with no further transpiling."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from qiskit.circuit import ClassicalRegister, Parameter, QuantumCircuit, QuantumRegister
from qiskit.primitives import BaseEstimatorV2, BaseSamplerV2, StatevectorEstimator, StatevectorSampler
from qiskit.quantum_info import SparsePauliOp

from qnnc.api.reading import Prediction, features_of, load, prediction_of
from qnnc.errors import InputError
from qnnc.formats import qiskit_circuits
from qnnc.formats.names import safe_names
from qnnc.formats.qiskit_angles import new_parameters
from qnnc.integrations.models import model_of, renumbered
from qnnc.integrations.outcomes import values_on
from qnnc.model import Model, Observable
from qnnc.targets import Target, load_target
from qnnc.targets.measuring import measured_circuits


def to_qiskit(result: Any, *, measure: bool = True) -> QuantumCircuit:
    """The circuit on the device's qubits. Its `parameters` are the inputs in feature order.

    With `measure`, bit k of the register `meas` is index k of the model's observables.
    """
    model = model_of(result)
    if measure and not all(observable.is_diagonal for observable in model.observables):
        raise InputError("the model reads X or Y; give measure=False for an estimator, or use run_primitive")
    return circuit_of(model, _parameters(model), measure=measure)


def to_qiskit_observables(result: Any) -> list[SparsePauliOp]:
    """The observables, on the qubits of `to_qiskit(result, measure=False)`."""
    model = model_of(result)
    return operators_of(model, max(model.qubits) + 1)


def run_primitive(result: Any, primitive: Any, data: Any = None, **run_options: Any) -> Prediction:
    """What `qnnc.predict` gives, from one job on a V2 sampler or estimator. `run_options` go to its `run`."""
    model, rows, _ = load(model_for(result, primitive), data=data)
    features = features_of(model, rows)
    if isinstance(primitive, BaseEstimatorV2):
        return prediction_of(model, _estimated(model, features, primitive, run_options))
    if isinstance(primitive, BaseSamplerV2):
        return prediction_of(model, _sampled(model, features, primitive, run_options))
    raise InputError(f"a {type(primitive).__name__} is no primitive; give a SamplerV2 or an EstimatorV2")


def model_for(result: Any, primitive: Any) -> Model:
    """A state-vector primitive would simulate every qubit of the device, so it gets only those in use."""
    is_local = primitive is None or isinstance(primitive, StatevectorSampler | StatevectorEstimator)
    return renumbered(model_of(result)) if is_local else model_of(result)


def circuit_of(model: Model, parameters: Sequence[Parameter], *, measure: bool) -> QuantumCircuit:
    named = dict(zip(model.inputs, parameters, strict=True))
    gates = qiskit_circuits.to_qiskit(model, parameters=named, measure=False)
    circuit = QuantumCircuit(QuantumRegister(gates.num_qubits, "q"), name="qnnc").compose(gates)
    if measure:  # SamplerQNN mixes up the rows of a batch under any other name
        circuit.add_register(bits := ClassicalRegister(len(model.readout), "meas"))
        circuit.measure(list(model.readout), bits)
    return circuit


def operators_of(model: Model, width: int) -> list[SparsePauliOp]:
    return [_operator(observable, model.readout, width) for observable in model.observables]


def _operator(observable: Observable, readout: Sequence[int], width: int) -> SparsePauliOp:
    terms = [
        ("".join(letter for _, letter in product), [readout[k] for k, _ in product], coefficient)
        for coefficient, product in observable.terms
    ]
    return SparsePauliOp.from_sparse_list(terms, width)


def _parameters(model: Model) -> list[Parameter]:
    return list(new_parameters(list(safe_names(model.inputs, "qpy").values())).values())


def _estimated(model: Model, features: np.ndarray, estimator: Any, options: dict[str, Any]) -> np.ndarray:
    circuit = circuit_of(model, _parameters(model), measure=False)
    operators = operators_of(model, circuit.num_qubits)
    nonzero = [k for k, operator in enumerate(operators) if operator.coeffs.any()]  # estimators refuse 0
    pub = (circuit, [[operators[k]] for k in nonzero], features)
    outputs = np.zeros((len(features), len(operators)))
    outputs[:, nonzero] = estimator.run([pub], **options).result()[0].data.evs.T
    return outputs


def _sampled(model: Model, features: np.ndarray, sampler: Any, options: dict[str, Any]) -> np.ndarray:
    parts = measured_circuits(model, _pulses(sampler))
    pubs = [(circuit_of(part, _parameters(part), measure=True), features) for part in parts]
    outputs = np.zeros((len(features), len(model.observables)))
    for part, answer in zip(parts, sampler.run(pubs, **options).result(), strict=True):
        signs = 1 - 2 * answer.data.meas.to_bool_array(order="little").astype(np.int8)
        outputs += np.column_stack([values_on(observable, signs).mean(-1) for observable in part.observables])
    return outputs


def _pulses(sampler: Any) -> Target:
    """A gate set for changes of basis: the sampler's backend's, or else one that simulators take."""
    backend = getattr(sampler, "backend", None)
    backend = backend() if callable(backend) else backend
    return load_target("ibm" if backend is None else backend)
