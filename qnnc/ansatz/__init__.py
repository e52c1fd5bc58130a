"""Circuits whose weights are still symbols: the 19 layered circuits, encoders and perceptrons."""

from qnnc.ansatz.circuits import CIRCUITS, circuit_gates, layered, parse_circuit
from qnnc.ansatz.perceptrons import PERCEPTRONS, perceptron
from qnnc.ansatz.template import Template, Weights

__all__ = [
    "CIRCUITS",
    "PERCEPTRONS",
    "Template",
    "Weights",
    "circuit_gates",
    "layered",
    "parse_circuit",
    "perceptron",
]
