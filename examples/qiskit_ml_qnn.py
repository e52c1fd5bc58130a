"""An EstimatorQNN and a SamplerQNN, each replaced by a shorter one. Needs the qiskit-ml extra."""

import numpy as np
from qiskit.circuit.library import real_amplitudes, z_feature_map
from qiskit_machine_learning.neural_networks import EstimatorQNN, SamplerQNN

import qnnc

features, ansatz, rng = z_feature_map(2, reps=1), real_amplitudes(2, reps=8), np.random.default_rng(0)
weights, X = rng.normal(size=ansatz.num_parameters), rng.uniform(0, 1, (5, 2))
parts = {
    "circuit": features.compose(ansatz),
    "input_params": features.parameters,
    "weight_params": ansatz.parameters,
}

network = EstimatorQNN(**parts, default_precision=0)
result = qnnc.compress(qnnc.from_qnn(network, weights), target="fake_manila")
shorter, new_weights = qnnc.to_estimator_qnn(result, default_precision=0)
error = abs(shorter.forward(X, new_weights) - network.forward(X, weights)).max()
print(f"estimator: 8 CX became {result.model.two_qubit_count}, and outputs moved by {error:.1g}")

network = SamplerQNN(**parts, interpret=lambda outcome: outcome.bit_count() % 2, output_shape=2)
result = qnnc.compress(qnnc.from_qnn(network, weights), target="fake_manila")
shorter, new_weights = qnnc.to_sampler_qnn(result)
error = abs(shorter.forward(X, new_weights) - network.forward(X, weights)).max()
print(f"sampler: 8 CX became {result.model.two_qubit_count}, and outputs moved by {error:.1g}")
