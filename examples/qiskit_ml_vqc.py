"""A fitted VQC in, and a shorter fitted VQC out. Needs the qiskit-ml extra."""

import numpy as np
from qiskit.circuit.library import real_amplitudes, z_feature_map
from qiskit_machine_learning.algorithms import VQC
from qiskit_machine_learning.optimizers import COBYLA

import qnnc

X = np.random.default_rng(0).uniform(0, 1, (140, 3))
y = np.where(X[:, 0] > X[:, 2], "left", "right")
vqc = VQC(
    feature_map=z_feature_map(3, reps=1),
    ansatz=real_amplitudes(3, reps=4),
    optimizer=COBYLA(maxiter=25),
    initial_point=np.ones(15),
).fit(X[:20], y[:20])

result = qnnc.compress(qnnc.from_vqc(vqc), target="fake_manila", data=(X[:100], y[:100]), recipe="fast")
shorter = qnnc.to_vqc(result)

for name, model, circuit in (("before", vqc, result.teacher), ("after", shorter, result.model)):
    print(f"{name}: {circuit.two_qubit_count} two-qubit gates, accuracy {model.score(X[100:], y[100:]):.2f}")
