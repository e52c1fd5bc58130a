"""A fitted VQC around a compiled circuit, and the network that gives it a dense head."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from qiskit import QuantumCircuit
from qiskit_machine_learning.algorithms import VQC, NeuralNetworkClassifier
from qiskit_machine_learning.neural_networks import NeuralNetwork, SamplerQNN
from qiskit_machine_learning.optimizers import OptimizerResult
from scipy.special import softmax

from qnnc.model import Head


class HeadedQNN(NeuralNetwork):
    """softmax(head(probabilities)). No `interpret` can do this, since it gives each shot to one class."""

    def __init__(self, network: SamplerQNN, head: Head) -> None:
        super().__init__(network.num_inputs, network.num_weights, False, len(head.bias))
        self.network, self.head = network, head

    def _forward(self, input_data: Any, weights: Any) -> np.ndarray:
        return softmax(self.head.scores(self.network.forward(input_data, weights)), axis=-1)

    def _backward(self, input_data: Any, weights: Any) -> Any:
        self.network.input_gradients = self.input_gradients
        chances = self._forward(input_data, weights)
        slopes = chances[:, :, None] * (self.head.weights - (chances @ self.head.weights)[:, None, :])
        return tuple(
            None if part is None else slopes @ part for part in self.network.backward(input_data, weights)
        )


class CompiledVQC(VQC):
    """A VQC that is fitted already. `fit` goes on from its weights.

    VQC's own constructor would measure every qubit of the device, and has no place for a head.
    """

    def __init__(
        self,
        network: SamplerQNN | HeadedQNN,
        weights: np.ndarray,
        halves: Sequence[QuantumCircuit],
        labels: np.ndarray | None,
    ) -> None:
        NeuralNetworkClassifier.__init__(self, network, "cross_entropy", one_hot=True, warm_start=True)
        sampled = network.network if isinstance(network, HeadedQNN) else network
        self._feature_map, self._ansatz = halves
        self._circuit, self.interpret = sampled.circuit, sampled.interpret
        self._num_classes = self.output_shape = network.output_shape[0]
        self._fit_result = OptimizerResult()
        self._fit_result.x = weights
        if labels is not None:
            self._target_encoder.fit(labels[:, None])
