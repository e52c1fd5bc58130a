"""A QNode with amplitude embedding in, and a shorter QNode out. Needs the pennylane extra."""

import numpy as np
import pennylane as qml

import qnnc


@qml.qnode(qml.device("default.qubit"))
def circuit(inputs, weights):
    qml.AmplitudeEmbedding(inputs, wires=range(2), normalize=True)
    qml.StronglyEntanglingLayers(weights, wires=range(2))
    return [qml.expval(qml.Z(wire)) for wire in range(2)]


weights, row = np.random.default_rng(0).normal(size=(6, 2, 3)), np.array([0.2, -1.0, 0.0, 0.7])

result = qnnc.compress(qnnc.from_qnode(circuit, weights), target="ibm-heron")
shorter, new_weights = qnnc.to_qnode(result)

print(f"{result.teacher.two_qubit_count} two-qubit gates:", np.round(circuit(row, weights), 3))
print(f"{result.model.two_qubit_count} two-qubit gates:", np.round(shorter(row, new_weights), 3))
