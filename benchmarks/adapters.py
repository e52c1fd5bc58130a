"""What each adapter adds to the same job given straight to `qnnc.compress`.

    python benchmarks/adapters.py [--repeats 3] [NAME ...]

Times are CPU seconds on one core, the least of the repeats, after imports and a warm-up. An adapter's time
includes reading its object and writing one back; the Qiskit stage's includes the whole `transpile` call.
Needs the qiskit-ml and pennylane extras. Exits 1 if an adapter adds 10% or more.
"""

import argparse
import itertools
import sys
import time

import cirq
import numpy as np
import pennylane as qml
import sympy
from qiskit import QuantumCircuit, transpile
from qiskit.circuit.library import efficient_su2, z_feature_map
from qiskit.quantum_info import random_unitary
from qiskit_ibm_runtime.fake_provider import FakeManilaV2
from qiskit_machine_learning.algorithms import VQC
from qiskit_machine_learning.neural_networks import EstimatorQNN, SamplerQNN
from qiskit_machine_learning.optimizers import COBYLA

import qnnc

LIMIT = 0.10
RNG, BACKEND = np.random.default_rng(0), FakeManilaV2()
X = RNG.uniform(0, 1, (300, 4))
FEATURES, ANSATZ = z_feature_map(4, reps=1), efficient_su2(4, reps=6, entanglement="circular")
WEIGHTS = RNG.uniform(-3, 3, ANSATZ.num_parameters)
CIRCUIT = FEATURES.compose(ANSATZ.assign_parameters(WEIGHTS))
UNITARY = {"tolerance": 0.01, "jobs": 1}


def direct(model, **options):
    return lambda: qnnc.compress(model, **{"target": BACKEND, "keep": "unitary", **UNITARY, **options})


def cirq_transformer():
    qubits = cirq.LineQubit.range(4)
    circuit = cirq.Circuit(cirq.ry(sympy.Symbol(f"x{q.x}")).on(q) for q in qubits)
    for a, b in 5 * list(itertools.combinations(qubits, 2)):
        circuit += [cirq.CNOT(a, b), cirq.rx(RNG.normal()).on(a), cirq.ry(RNG.normal()).on(b)]
    return direct(circuit, target="rigetti", permute=False), lambda: qnnc.transformer(circuit, **UNITARY)


def qiskit_pass():
    return direct(CIRCUIT), lambda: qnnc.CompressPass(BACKEND, permute=True, **UNITARY)(CIRCUIT)


def qiskit_stage():
    options = {"init_method": "qnnc", "unitary_synthesis_plugin_config": UNITARY, "seed_transpiler": 0}
    return direct(CIRCUIT), lambda: transpile(CIRCUIT, BACKEND, **options)


def qiskit_synthesis():
    circuit = QuantumCircuit(3)
    circuit.unitary(random_unitary(8, seed=0), range(3))
    options = {"unitary_synthesis_method": "qnnc", "unitary_synthesis_plugin_config": UNITARY}
    return direct(circuit, target="ibm", permute=False), lambda: transpile(
        circuit, basis_gates=["rz", "sx", "x", "cx"], **options
    )


def live(read, write, data):
    def job(model):
        return qnnc.compress(model, target=BACKEND, data=data, jobs=1)

    model = read()
    return lambda: job(model), lambda: write(job(read()))


def vqc():
    labels = (X[:, 0] > X[:, 3]).astype(int)
    fitted = VQC(feature_map=FEATURES, ansatz=ANSATZ, optimizer=COBYLA(maxiter=60), initial_point=WEIGHTS)
    fitted.fit(X[:10], labels[:10])
    return live(lambda: qnnc.from_vqc(fitted), qnnc.to_vqc, (X, labels))


def network(kind, write, **options):
    parameters = {"input_params": FEATURES.parameters, "weight_params": ANSATZ.parameters}
    qnn = kind(circuit=FEATURES.compose(ANSATZ), **parameters, **options)
    return live(lambda: qnnc.from_qnn(qnn, WEIGHTS), write, X)


def qnode():
    @qml.qnode(qml.device("default.qubit"))
    def circuit(inputs, weights):
        qml.AngleEmbedding(inputs, range(4))
        qml.StronglyEntanglingLayers(weights, range(4))
        return [qml.expval(qml.Z(wire)) for wire in range(4)]

    weights = RNG.normal(size=(6, 4, 3))
    return live(lambda: qnnc.from_qnode(circuit, weights), qnnc.to_qnode, X)


JOBS = {
    "cirq": cirq_transformer,
    "qiskit-pass": qiskit_pass,
    "qiskit-stage": qiskit_stage,
    "qiskit-synthesis": qiskit_synthesis,
    "vqc": vqc,
    "estimator-qnn": lambda: network(EstimatorQNN, qnnc.to_estimator_qnn),
    "sampler-qnn": lambda: network(
        SamplerQNN, qnnc.to_sampler_qnn, interpret=lambda n: n % 2, output_shape=2
    ),
    "qnode": qnode,
}


def seconds(call):
    began = time.process_time()
    call()
    return time.process_time() - began


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(JOBS))
    parser.add_argument("--repeats", type=int, default=3)
    arguments, worst = parser.parse_args(), 0.0
    print(f"{'adapter':18}{'direct':>8}{'adapted':>9}{'added':>8}")
    for name in arguments.names or JOBS:
        calls = JOBS[name]()
        calls[1]()
        plain, adapted = np.min([list(map(seconds, calls)) for _ in range(arguments.repeats)], axis=0)
        worst = max(worst, adapted / plain - 1)
        print(f"{name:18}{plain:8.2f}{adapted:9.2f}{adapted / plain - 1:8.1%}", flush=True)
    return int(worst >= LIMIT)


if __name__ == "__main__":
    sys.exit(main())
